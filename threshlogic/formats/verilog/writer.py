"""Write Verilog-2001, with one comparison for each neuron.

Terms with negative weights go on the right, so that everything is unsigned. Verilog works out a
comparison at the width of its widest operand, so each has a constant wide enough for both sides.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from threshlogic.errors import InputError
from threshlogic.formats.spelling import spell
from threshlogic.formats.verilog.expressions import MAX_WIDTH
from threshlogic.formats.verilog.keywords import KEYWORDS
from threshlogic.formats.verilog.tokens import IDENTIFIER
from threshlogic.logic.names import bus_bits, fresh_names
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.network.specification import Specification

# An escaped name may be any printable ASCII, but preprocessors act on these before they see the escape.
_FORBIDDEN = r"""[^!-~]|[`"\\]|(?<=/)[/*]|(?<=\()\*|\A[#*]\Z"""
_TERMS_PER_LINE = 12


def write(specification: Specification) -> bytes:
    network = specification.network
    spelling = spell(network, _FORBIDDEN, sharing=range(network.first_neuron, network.signal_count))
    first_delay = FIRST_INPUT + len(network.inputs)
    inputs, spelt = spelling.signals[FIRST_INPUT:first_delay], {*spelling.signals, *spelling.outputs}
    buses = _buses(inputs, spelt) | _buses(spelling.outputs, spelt)

    def written(name: str) -> str:
        return name if name in buses else _escaped(name)

    names = ["1'b0", "1'b1", *map(written, spelling.signals[FIRST_INPUT:])]
    outputs = dict(zip(map(written, spelling.outputs), network.outputs.values()))
    states = dict(zip(names[first_delay:], network.delays))
    taken = {*names, *outputs, *[bit.partition("[")[0] for bit in buses]}
    clock = next(fresh_names("clk", taken)) if "clk" in taken else "clk"
    ports = [
        f"  input wire {buses.get(n, n)}" for n in [clock] * bool(states) + names[FIRST_INPUT:first_delay]
    ]
    ports += [f"  output wire {buses.get(name, name)}" for name in outputs]
    text = [f"// {spelling.comment}", "module network (", ",\n".join(dict.fromkeys(ports)), ");"]
    text += [f"  reg {name} = 1'b{int(delay.initial)};" for name, delay in states.items()]
    for name, neuron in zip(names[network.first_neuron :], network.neurons):
        text.append(
            f"  {'assign' if name in outputs else 'wire'} {name} = {_comparison(neuron, names, name)};"
        )
    text += [
        f"  assign {name} = {names[signal]};" for name, signal in outputs.items() if names[signal] != name
    ]
    text += [
        f"  always @(posedge {clock}) {name} <= {names[delay.source]};" for name, delay in states.items()
    ]
    return "\n".join([*text, "endmodule", ""]).encode()


def _buses(ports: Sequence[str], names: set[str]) -> dict[str, str]:
    """For each port that can be a bit of a bus, the bus's declaration, such as `[3:0] k`.

    The bits must stand together and low first, as our reader gives them, and no other name may look alike.
    """
    place, declared = {name: at for at, name in enumerate(ports)}, dict[str, str]()
    stems = Counter([name.partition("[")[0] for name in names])
    for bus, bits in bus_bits(ports).items():
        low, high = min(bits), max(bits)
        in_a_row = len({place[name] - index for index, name in bits.items()}) == 1
        if in_a_row and high - low + 1 == len(bits) == stems[bus] <= MAX_WIDTH and _escaped(bus) == bus:
            declared |= dict.fromkeys(bits.values(), f"[{high}:{low}] {bus}")
    return declared


def _escaped(name: str) -> str:
    return name if IDENTIFIER.fullmatch(name) and name not in KEYWORDS else f"\\{name} "


def _comparison(neuron: Neuron, names: Sequence[str], name: str) -> str:
    fanins, weights, threshold = neuron
    least, greatest = neuron.sum_range()
    width = max(1, greatest + max(0, -threshold), max(0, threshold) - least).bit_length()
    width += width == 32  # see `values`: our reader takes 32 bits for a signed integer
    if width > MAX_WIDTH:
        raise InputError(f"neuron {name} needs {width:,} bits, but Verilog tools may stop at {MAX_WIDTH:,}")

    def constant(value: int) -> str:
        return f"{width}'d{value}" if value < 1 << 64 else f"{width}'h{value:x}"

    left: list[str] = []
    right: list[str] = []
    for fanin, weight in zip(fanins, weights):
        term = names[fanin] if abs(weight) == 1 else f"{constant(abs(weight))}*{names[fanin]}"
        (right if weight < 0 else left).append(term)
    (left if threshold < 0 else right).append(constant(abs(threshold)))
    return f"{_sum(left) or constant(0)} >= {_sum(right) or constant(0)}"


def _sum(terms: list[str]) -> str:
    """Long sums are grouped, a line at a time, which also keeps tools' parse trees shallow."""
    if len(terms) <= _TERMS_PER_LINE:
        return " + ".join(terms)
    starts = range(0, len(terms), _TERMS_PER_LINE)
    return "\n    + ".join(f"({' + '.join(terms[at : at + _TERMS_PER_LINE])})" for at in starts)
