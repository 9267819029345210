"""Build a network gate by gate.

The builder works in *literals*, so that inversion is free until an output needs it: 0 is false,
1 is true, and `literal ^ 1` is the inverse of any literal.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy

from threshlogic.errors import InputError
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Delay, Neuron


class Builder:
    """Collects inputs, delays, neurons and outputs in any order, as long as a neuron follows its fan-ins.

    With `simplify`, equal neurons are shared, constant and one-input neurons become literals, and
    neurons that reach no output are dropped. Without it, every neuron asked for is kept.
    """

    def __init__(self, *, simplify: bool = True) -> None:
        self._simplify = simplify
        self._nodes: list[Neuron | None] = [None]  # node n has the literal 2n; node 0 is false
        self._inputs: dict[str, int] = {}
        self._delays: dict[int, tuple[str, int]] = {}
        self._next: dict[int, int] = {}
        self._outputs: dict[str, int] = {}
        self._labels: dict[int, str] = {}
        self._shared: dict[Neuron, int] = {}

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(self._inputs)

    def input(self, name: str) -> int:
        """The literal of an input, which is created on first use."""
        if name not in self._inputs:
            self._inputs[name] = self._add(None)
        return 2 * self._inputs[name]

    def delay(self, name: str, initial: int = 0) -> int:
        """The literal of a new delay. `feed` must give it a source."""
        node = self._add(None)
        self._delays[node] = name, initial
        return 2 * node

    def feed(self, delay: int, source: int) -> None:
        self._next[delay >> 1] = source

    def output(self, name: str, literal: int) -> None:
        if name in self._outputs:
            raise InputError(f"more than one output is named {name!r}")
        self._outputs[name] = literal

    def neuron(
        self, literals: Iterable[int], weights: Iterable[int], threshold: int, label: str | None = None
    ) -> int:
        """The literal of "the weighted sum of these literals is at least the threshold"."""
        terms: dict[int, int] = {}
        for literal, weight in zip(literals, weights, strict=True):
            if literal & 1:
                threshold -= weight
                weight = -weight
            if literal > 1:
                terms[literal >> 1] = terms.get(literal >> 1, 0) + weight
        if self._simplify:
            fanins = tuple(sorted([node for node, weight in terms.items() if weight]))
            literal = self._share(Neuron(fanins, tuple([terms[node] for node in fanins]), threshold))
        else:
            literal = 2 * self._add(Neuron(tuple(terms), tuple(terms.values()), threshold))
        if label is not None and self._nodes[literal >> 1] and not literal & 1:
            self._labels.setdefault(literal >> 1, label)
        return literal

    def at_least(self, count: int, literals: Sequence[int]) -> int:
        return self.neuron(literals, [1] * len(literals), count)

    def and_(self, *literals: int) -> int:
        return self.at_least(len(literals), literals)

    def or_(self, *literals: int) -> int:
        return self.at_least(1, literals)

    def xor(self, *literals: int) -> int:
        """Parity, as a balanced tree of two-neuron XORs."""
        queue = list(literals) or [0]
        for at in range(0, 2 * len(queue) - 2, 2):
            a, b = sorted(queue[at : at + 2])
            queue.append(a ^ b if a < 2 else self.neuron((a, b, self.and_(a, b)), (1, 1, -2), 1))
        return queue[-1]

    def ite(self, condition: int, then: int, otherwise: int) -> int:
        return self.or_(self.and_(condition, then), self.and_(condition ^ 1, otherwise))

    def include(self, network: Network, literals: Sequence[int]) -> list[int]:
        """Copy a network's neurons, given literals for its inputs and then its delays.

        Returns the literal of each of its signals.
        """
        signals = [0, 1, *literals]
        assert len(signals) == network.first_neuron
        for fanins, weights, threshold in network.neurons:
            signals.append(self.neuron([signals[fanin] for fanin in fanins], weights, threshold))
        return signals

    def build(self, inputs: Sequence[str] | None = None) -> Network:
        """The network. `inputs` gives the order of the inputs, and may add some that nothing reads."""
        for name in inputs or ():
            self.input(name)
        names = self.inputs if inputs is None else tuple(inputs)
        if missing := self._inputs.keys() - set(names):
            raise InputError(f"the input {min(missing)} is used but not declared")
        for node in self._delays.keys() - self._next.keys():
            raise InputError(f"nothing drives the delay {self._delays[node][0]}")
        sinks = [*self._outputs.values(), *self._next.values()]
        # A neuron whose sinks all want its inverse is stored inverted, which saves an inverter.
        plain = {literal >> 1 for literal in sinks if not literal & 1}
        flipped = {literal >> 1 for literal in sinks if self._nodes[literal >> 1]} - plain
        kept = self._kept(sinks)
        ports = [*(self._inputs[name] for name in names), *self._delays]
        signal = [0] * len(self._nodes)
        for number, node in enumerate([*ports, *kept], FIRST_INPUT):
            signal[node] = number
        neurons = [_renumbered(neuron, node, signal, flipped) for node, neuron in kept.items()]
        labels = [None if node in flipped else self._labels.get(node) for node in kept]
        sources = {0: 0, 1: 1}
        for literal in sinks:
            if literal in sources:
                continue
            sources[literal] = signal[literal >> 1]
            if literal & 1 and literal >> 1 not in flipped:
                neurons.append(Neuron((sources[literal],), (-1,), 0))
                labels.append(None)
                sources[literal] = FIRST_INPUT + len(ports) + len(neurons) - 1
        outputs = {name: sources[literal] for name, literal in self._outputs.items()}
        delays = [Delay(name, sources[self._next[n]], start) for n, (name, start) in self._delays.items()]
        return Network(names, neurons, outputs, delays, labels if self._labels else None)

    def variant(self, outputs: Sequence[str], sinks: Sequence[int]) -> Network:
        """The network with these literals at some outputs and then at the delays. More may be built after."""
        other = copy(self)
        other._outputs = dict(zip(outputs, sinks))
        other._next = dict(zip(self._delays, sinks[len(outputs) :], strict=True))
        return other.build()

    def _add(self, neuron: Neuron | None) -> int:
        self._nodes.append(neuron)
        return len(self._nodes) - 1

    def _share(self, neuron: Neuron) -> int:
        if (known := self._shared.get(neuron)) is not None:
            return known
        least, greatest = neuron.sum_range()
        if not least < neuron.threshold <= greatest:
            return int(neuron.threshold <= least)
        if len(neuron.fanins) == 1:
            return 2 * neuron.fanins[0] + (neuron.weights[0] < 0)
        literal = self._shared[neuron] = 2 * self._add(neuron)
        self._shared[neuron.complement()] = literal ^ 1
        return literal

    def _kept(self, sinks: list[int]) -> dict[int, Neuron]:
        live = [not self._simplify] * len(self._nodes)
        if self._simplify:
            for literal in sinks:
                live[literal >> 1] = True
            for node in reversed(range(len(live))):
                if live[node] and (neuron := self._nodes[node]):
                    for fanin in neuron.fanins:
                        live[fanin] = True
        return {node: neuron for node, neuron in enumerate(self._nodes) if neuron and live[node]}


def _renumbered(neuron: Neuron, node: int, signal: list[int], flipped: set[int]) -> Neuron:
    fanins, weights, threshold = neuron.complement() if node in flipped else neuron
    if not flipped.isdisjoint(fanins):
        threshold -= sum(w for fanin, w in zip(fanins, weights) if fanin in flipped)
        weights = tuple([-w if fanin in flipped else w for fanin, w in zip(fanins, weights)])
    return Neuron(tuple([signal[fanin] for fanin in fanins]), weights, threshold)
