"""Write BLIF. A narrow neuron is one cover, its prime implicants; a wide one becomes two-input gates."""

from __future__ import annotations

from functools import lru_cache, partial

from threshlogic.formats.spelling import Spelling, spell
from threshlogic.logic.names import fresh_names
from threshlogic.network.gates import lower
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.network.specification import Specification

_FORBIDDEN = r"[\s#\\\x00-\x1f]"
_RESERVED = _FALSE, _TRUE, _ = "$false", "$true", "$undef"
_MAX_COVER_FANIN = 12  # the most that Yosys reads
_MAX_CUBES = 70  # any neuron of 8 inputs fits


def write(specification: Specification) -> bytes:
    network = specification.network
    dont_cares = None if network.delays else specification.dont_cares
    # An output that is also an input could have no don't-cares of its own.
    first_shared = network.first_neuron if dont_cares else FIRST_INPUT
    spelling = spell(network, _FORBIDDEN, _RESERVED, range(first_shared, network.signal_count))
    text = [f"# {spelling.comment}", ".model network", *_body(network, spelling)]
    if dont_cares:
        ports = spelling.signals[: network.first_neuron]
        fresh = fresh_names("n", {*ports, *spelling.outputs})
        names = ports + [next(fresh) for _ in dont_cares.neurons]
        text += [".exdc", *_body(dont_cares, spelling._replace(signals=names))]
    return "\n".join([*text, ".end", ""]).encode()


def _body(network: Network, spelling: Spelling) -> list[str]:
    names, first_delay = [_FALSE, _TRUE, *spelling.signals[FIRST_INPUT:]], FIRST_INPUT + len(network.inputs)
    text = [" ".join([".inputs", *names[FIRST_INPUT:first_delay]]), " ".join([".outputs", *spelling.outputs])]
    for name, delay in zip(names[first_delay : network.first_neuron], network.delays):
        text.append(f".latch {names[delay.source]} {name} {int(delay.initial)}")
    text += [_copy(names[s], names[s]) for s in sorted({d.source for d in network.delays} & {0, 1})]
    fresh = fresh_names("g", {*names, *spelling.outputs})

    def gate(rows: str, a: str, b: str) -> str:
        net = next(fresh)
        inverted = a if b == _TRUE else b if a == _TRUE else None  # only XOR reads a constant
        text.append(f".names {inverted} {net}\n0 1" if inverted else f".names {a} {b} {net}\n{rows}")
        return net

    operations = [partial(gate, rows) for rows in ("11 1", "1- 1\n-1 1", "10 1\n01 1")]
    for name, (fanins, weights, threshold) in zip(names[network.first_neuron :], network.neurons):
        reads = [names[fanin] for fanin in fanins]
        if len(fanins) <= _MAX_COVER_FANIN and (rows := _primes(weights, threshold)):
            text.append(f".names {' '.join(reads)} {name}\n{rows}")
        else:
            text.append(_copy(lower(reads, weights, threshold, (_FALSE, _TRUE), operations), name))
    sinks = zip(spelling.outputs, network.outputs.values())
    return text + [_copy(names[signal], name) for name, signal in sinks if names[signal] != name]


def _copy(source: str, net: str) -> str:
    if source in (_FALSE, _TRUE):
        return f".names {net}" + "\n1" * (source == _TRUE)
    return f".names {source} {net}\n1 1"


@lru_cache(maxsize=1 << 12)
def _primes(weights: tuple[int, ...], threshold: int) -> str | None:
    """The rows of a neuron's cover, or None if it is constant or has too many."""
    least, greatest = Neuron((), weights, threshold).sum_range()
    if not least < threshold <= greatest:
        return None
    order = sorted(range(len(weights)), key=lambda at: -abs(weights[at]))
    rows: list[str] = []
    # Take or leave each fan-in, heaviest first. `spare` is the weight that may still be left out.
    pending = [(0, threshold - least, greatest - threshold, "-" * len(weights))]
    while pending and len(rows) <= _MAX_CUBES:
        depth, need, spare, cube = pending.pop()
        if need <= 0:
            rows.append(f"{cube} 1")
        elif spare >= 0:
            at = order[depth]
            taken = cube[:at] + "01"[weights[at] > 0] + cube[at + 1 :]
            pending.append((depth + 1, need, spare - abs(weights[at]), cube))
            pending.append((depth + 1, need - abs(weights[at]), spare, taken))
    return "\n".join(rows) if len(rows) <= _MAX_CUBES else None
