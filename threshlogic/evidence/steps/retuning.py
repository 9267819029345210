"""The stage that gives neurons other weights and thresholds, with which each has the same function."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from threshlogic.errors import ProofError
from threshlogic.evidence.steps.cones import Diagrams, Gate, normal
from threshlogic.evidence.steps.flat import Flat
from threshlogic.network.neuron import FIRST_INPUT, Neuron

_Tuning = tuple[tuple[int, ...], int]


@dataclass(frozen=True, eq=False)
class RetuningStage:
    neurons: Sequence[Neuron]

    def apply(self, flat: Flat) -> Flat:
        if len(self.neurons) != flat.neuron_count:
            raise ProofError("a stage that should only retune neurons changes their number")
        for old, new in zip(flat.neurons(), self.neurons):
            if old != new and not (old.fanins == new.fanins and _agree(old[1:], new[1:])):
                raise ProofError("a stage that should only retune a neuron changes its function")
        return Flat.of_neurons(flat.first, self.neurons, flat.sinks.tolist())


@lru_cache(maxsize=1 << 12)
def _agree(old: _Tuning, new: _Tuning) -> bool:
    if len(old[0]) != len(new[0]):
        return False
    leaves = range(FIRST_INPUT, FIRST_INPUT + len(old[0]))
    left, right = (Gate(tuple([2 * leaf for leaf in leaves]), *tuning) for tuning in (old, new))
    gates = {leaves.stop: left, leaves.stop + 1: right}
    return normal(left) == normal(right) or Diagrams(gates.get).equal(
        2 * leaves.stop, 2 * leaves.stop + 2, leaves, {}
    )
