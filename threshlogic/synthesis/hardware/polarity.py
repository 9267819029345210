"""Choose which neurons to build upright and which inverted.

Under most limits on signs, thresholds and tolerance, a gate cannot read a fan-in in either polarity,
and a signal that is wanted in both costs a second neuron. So each gate, from the outputs down, takes
the signs that ask for the fewest new literals. Later passes choose again, knowing what the others want.
"""

from __future__ import annotations

from threshlogic.evidence.steps.cones import Gate
from threshlogic.evidence.steps.flat import Flat
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.synthesis.hardware.gates import Gates, signed

_PASSES = 3
_NEW, _SHARED, _UNUSUAL = (
    8,
    2,
    1,
)  # prices: a second polarity, keeping one that few want, a first inverted one


def polarised(flat: Flat, gates: Gates, shallow: bool) -> tuple[list[Neuron], list[int]] | None:
    """Neurons that `gates` can tune, and the sinks; None if a literal cannot be had.

    With `shallow`, a second polarity is a gate of its own rather than an inverter. Under
    `non_negative`, the only inverters are those of inputs.
    """
    choice = _Choice(flat, gates, shallow)
    for _ in range(_PASSES):
        before = choice.wanted.copy()
        for signal in reversed(range(flat.first, flat.signal_count)):
            if not choice.choose(signal):
                return None
        if before == choice.wanted:
            break
    return choice.built()


class _Choice:
    def __init__(self, flat: Flat, gates: Gates, shallow: bool) -> None:
        self._flat, self._gates, self._shallow = flat, gates, shallow
        self._neurons = flat.neurons()
        self._ways: dict[int, Gate] = {}  # for each literal that is built, the literals that it reads
        self.wanted = [0] * (2 * flat.signal_count)  # how many readers each literal has
        for sink in flat.sinks.tolist():
            self.wanted[2 * sink] += 1

    def choose(self, signal: int) -> bool:
        """Decide how to build the wanted literals of a neuron. Returns whether that is possible."""
        literals, inverter = (2 * signal, 2 * signal + 1), self._gates.inverter
        for literal in literals:
            if way := self._ways.pop(literal, None):
                self._count(way, -1)
        for literal in [literal for literal in literals if self.wanted[literal]]:
            if literal in self._ways:
                continue
            is_second = literal ^ 1 in self._ways
            if (is_second and inverter and not self._shallow) or not self._build(literal):
                if not inverter or not (is_second or self._build(literal ^ 1)):
                    return False
                self._take(literal, Gate((literal ^ 1,), (-1,), 0))
        return True

    def _build(self, literal: int) -> bool:
        fanins, weights, threshold = self._neurons[(literal >> 1) - self._flat.first]
        if literal & 1:
            fanins, weights, threshold = Neuron(fanins, weights, threshold).complement()
        if len(fanins) == 1:  # an output's inverter, which the inverse literal may stand in for
            self._take(literal, Gate((2 * fanins[0] + (weights[0] < 0),), (), 1))
            return True
        terms = [2 * fanin + (weight < 0) for fanin, weight in zip(fanins, weights)]
        magnitudes, need = tuple(map(abs, weights)), threshold - sum([w for w in weights if w < 0])
        prices = tuple([(self._price(term), self._price(term ^ 1)) for term in terms])
        if (signs := self._gates.signs(magnitudes, need, prices)) is None:
            return False
        reads = tuple([term ^ sign for term, sign in zip(terms, signs)])
        self._take(literal, Gate(reads, *signed(magnitudes, need, signs)))
        return True

    def _price(self, literal: int) -> int:
        ours, others = self.wanted[literal], self.wanted[literal ^ 1]
        if literal < 2 * self._flat.first:
            if not literal & 1 or self._gates.limits.non_negative:
                return 0
            return _SHARED if ours else _NEW
        if not others:
            return 0 if ours else _UNUSUAL * (literal & 1)
        return _SHARED * (ours < others) if ours else _NEW

    def _take(self, literal: int, way: Gate) -> None:
        self._ways[literal] = way
        self._count(way, 1)

    def _count(self, way: Gate, step: int) -> None:
        for literal in way.literals:
            self.wanted[literal] += step

    def built(self) -> tuple[list[Neuron], list[int]] | None:
        first, neurons = self._flat.first, list[Neuron]()
        signal = {2 * port: port for port in range(first)}
        for port in range(FIRST_INPUT, first):
            if self.wanted[2 * port + 1]:
                if not (self._gates.inverter or self._gates.limits.non_negative):
                    return None
                signal[2 * port + 1] = first + len(neurons)
                neurons.append(Neuron((port,), (-1,), 0))
        for literal in sorted(self._ways, key=lambda x: (x >> 1, self._ways[x].literals == (x ^ 1,))):
            reads, weights, threshold = self._ways[literal]
            signal[literal] = first + len(neurons) if weights else signal[reads[0]]
            if weights:
                neurons.append(Neuron(tuple([signal[read] for read in reads]), weights, threshold))
        return neurons, [signal[2 * sink] for sink in self._flat.sinks.tolist()]
