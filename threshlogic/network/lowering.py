"""Tables as plain networks, with no attempt to make them small."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from threshlogic.logic.bits import Bits, pack
from threshlogic.logic.table import DONT_CARE, CubeTable, TruthTable
from threshlogic.network.builder import Builder
from threshlogic.network.network import Network


def where_equal(table: TruthTable | CubeTable, value: int) -> Network:
    """The network whose outputs fire on just the rows where the table has `value` (1 or DONT_CARE)."""
    builder = Builder()
    inputs = [builder.input(name) for name in table.inputs]
    if isinstance(table, TruthTable):
        known: dict[tuple[int, int], int] = {}
        literals = [
            shannon(builder, inputs, column, known) for column in pack(np.equal(table.values.T, value))
        ]
    else:
        cubes = [_cube(builder, inputs, cube) for cube in table.cubes.tolist()]
        literals = [_cover(builder, cubes, said, value, table.default) for said in table.values.T]
    for name, literal in zip(table.outputs, literals):
        builder.output(name, literal)
    return builder.build()


def shannon(
    builder: Builder, inputs: Sequence[int], column: int, known: dict[tuple[int, int], int] | None = None
) -> int:
    """The literal of a full column over some literals, the first of which is the row's high bit.

    It is a decision diagram of multiplexers. Calls on the same inputs may share `known`.
    """
    known = {} if known is None else known
    rows = 1 << len(inputs)
    if column & 1:
        return shannon(builder, inputs, column ^ ((1 << rows) - 1), known) ^ 1
    if column and (rows, column) not in known:
        halves = column >> rows // 2, column & ((1 << rows // 2) - 1)
        on, off = (shannon(builder, inputs[1:], half, known) for half in halves)
        known[rows, column] = on if on == off else builder.ite(inputs[0], on, off)
    return known[rows, column] if column else 0


def _cube(builder: Builder, inputs: Sequence[int], cube: Sequence[int]) -> int:
    return builder.and_(*(literal ^ 1 ^ bit for literal, bit in zip(inputs, cube) if bit != DONT_CARE))


def _cover(builder: Builder, cubes: Sequence[int], said: Bits, value: int, default: int) -> int:
    def any_of(*values: int) -> int:
        return builder.or_(*(cubes[i] for i in np.flatnonzero(np.isin(said, values)).tolist()))

    wins = any_of(value)
    if default == value:
        wins = builder.or_(wins, any_of(*range(value)) ^ 1)
    return wins if value == DONT_CARE else builder.and_(wins, any_of(DONT_CARE) ^ 1)
