"""Write AIGER. A neuron becomes the gates of `network.gates`, so a wide one stays small."""

from __future__ import annotations

import numpy as np

from threshlogic.formats.spelling import spell
from threshlogic.network.gates import lower
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.network.specification import Specification


class _Graph:
    """A network's AND gates, each stored once, in AIGER's literals."""

    def __init__(self, network: Network) -> None:
        self.first = network.first_neuron - 1  # the first gate's variable
        self.gates: dict[tuple[int, int], int] = {}
        self.literals = literals = [0, 1, *range(2, 2 * self.first, 2)]  # of each signal
        operations = self._and, self._or, self._xor
        for fanins, weights, threshold in network.neurons:
            literals.append(
                lower([literals[fanin] for fanin in fanins], weights, threshold, (0, 1), operations)
            )

    def _and(self, a: int, b: int) -> int:
        if a < b:
            a, b = b, a
        if b == 0 or a == b ^ 1:
            return 0
        return a if b in (1, a) else self.gates.setdefault((a, b), 2 * (self.first + len(self.gates)))

    def _or(self, a: int, b: int) -> int:
        return self._and(a ^ 1, b ^ 1) ^ 1

    def _xor(self, a: int, b: int) -> int:
        return a ^ b if a < 2 or b < 2 else self._and(self._or(a, b), self._and(a, b) ^ 1)


def write(specification: Specification) -> bytes:
    network = specification.network
    graph = _Graph(network)
    text = [_header("aig", network, graph), *_latches(network, graph), *_outputs(network, graph), ""]
    return "\n".join(text).encode() + _deltas(graph) + _symbols(specification)


def write_ascii(specification: Specification) -> bytes:
    network = specification.network
    graph, first_latch = _Graph(network), len(network.inputs) + 1
    text = [_header("aag", network, graph), *map(str, range(2, 2 * first_latch, 2))]
    text += [f"{2 * variable} {rest}" for variable, rest in enumerate(_latches(network, graph), first_latch)]
    text += _outputs(network, graph)
    text += [f"{own} {a} {b}" for (a, b), own in graph.gates.items()]
    return "\n".join([*text, ""]).encode() + _symbols(specification)


def _header(kind: str, network: Network, graph: _Graph) -> str:
    ports = f"{len(network.inputs)} {len(network.delays)} {len(network.outputs)}"
    return f"{kind} {graph.first - 1 + len(graph.gates)} {ports} {len(graph.gates)}"


def _latches(network: Network, graph: _Graph) -> list[str]:
    return [f"{graph.literals[delay.source]}{' 1' * delay.initial}" for delay in network.delays]


def _outputs(network: Network, graph: _Graph) -> list[str]:
    return [str(graph.literals[signal]) for signal in network.outputs.values()]


def _deltas(graph: _Graph) -> bytes:
    """Each gate as two differences, in 7-bit groups with the high bit set on all but the last."""
    literals = np.array([(own, a, b) for (a, b), own in graph.gates.items()], np.int64).reshape(-1, 3)
    rest = -np.diff(literals).reshape(-1, 1) >> np.arange(0, 35, 7)
    present = (rest > 0) | (np.arange(5) == 0)
    return bytes((rest & 0x7F | (rest > 0x7F) << 7)[present].astype(np.uint8))


def _symbols(specification: Specification) -> bytes:
    """ABC refuses an output with the name of an input or a latch, unless it reads just that."""
    network = specification.network
    names, outputs, comment = spell(
        network, r"[\x00-\x1f]|\A\s|\s\Z", sharing=range(FIRST_INPUT, network.signal_count)
    )
    first_delay = FIRST_INPUT + len(network.inputs)
    kinds = {
        "i": names[FIRST_INPUT:first_delay],
        "l": names[first_delay : network.first_neuron],
        "o": outputs,
    }
    symbols = [f"{kind}{index} {name}" for kind, group in kinds.items() for index, name in enumerate(group)]
    return "\n".join([*symbols * specification.named, "c", comment, ""]).encode()
