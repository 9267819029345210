"""The functions of gates. Each takes a builder and the literals of the fan-ins."""

from __future__ import annotations

from collections.abc import Sequence

from threshlogic.formats.netlist.model import Make
from threshlogic.network.builder import Builder
from threshlogic.network.lowering import shannon

MAX_LUT_INPUTS = 20

GATES: dict[str, Make] = {
    "buf": lambda builder, literals: literals[0],
    "not": lambda builder, literals: literals[0] ^ 1,
    "and": lambda builder, literals: builder.at_least(len(literals), literals),
    "nand": lambda builder, literals: builder.at_least(1, [literal ^ 1 for literal in literals]),
    "or": lambda builder, literals: builder.at_least(1, literals),
    "nor": lambda builder, literals: builder.and_(*[literal ^ 1 for literal in literals]),
    "xor": lambda builder, literals: builder.xor(*literals),
    "xnor": lambda builder, literals: builder.xor(*literals) ^ 1,
}
BUFFER = GATES["buf"]


def mux(builder: Builder, literals: Sequence[int]) -> int:
    """The second fan-in where the first is 1, and else the third."""
    return builder.ite(*literals)


def lut(bits: int) -> Make:
    """Bit r of `bits` is the value on row r, where the first fan-in is the row's low bit."""
    return lambda builder, literals: shannon(builder, literals[::-1], bits)


def cover(cubes: Sequence[str], value: bool = True) -> Make:
    """`value` inside any of the cubes, which are strings of 0, 1 and -."""
    terms = [[(at, int(bit == "0")) for at, bit in enumerate(cube) if bit != "-"] for cube in cubes]

    def make(builder: Builder, literals: Sequence[int]) -> int:
        inside = [
            literals[term[0][0]] ^ term[0][1]
            if len(term) == 1
            else builder.at_least(len(term), [literals[at] ^ flip for at, flip in term])
            for term in terms
        ]
        return (inside[0] if len(inside) == 1 else builder.at_least(1, inside)) ^ (not value)

    return make
