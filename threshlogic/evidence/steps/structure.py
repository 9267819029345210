"""The stage that tidies a network: it may share, invert and drop neurons, and fold trivial ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from threshlogic.errors import ProofError
from threshlogic.evidence.steps.flat import Flat
from threshlogic.network.neuron import FIRST_INPUT, Neuron


@dataclass(frozen=True, eq=False)
class StructuralStage:
    neurons: Sequence[Neuron]
    sinks: Sequence[int]

    def apply(self, flat: Flat) -> Flat:
        forms: dict[tuple[object, ...], int] = {}
        before = _canonical(flat.first, flat.neurons(), flat.sinks.tolist(), forms)
        if _canonical(flat.first, self.neurons, self.sinks, forms) != before:
            raise ProofError("a stage that should only tidy the network changes an output")
        return Flat.of_neurons(flat.first, self.neurons, self.sinks)


def _canonical(
    first: int, neurons: Sequence[Neuron], sinks: Sequence[int], forms: dict[tuple[object, ...], int]
) -> list[int]:
    """A code for each sink; equal codes mean equal functions. Code 0 is false, and bit 0 inverts."""
    codes = [0, 1, *range(2 * FIRST_INPUT, 2 * first, 2)]
    for fanins, weights, threshold in neurons:
        if len(fanins) != len(weights) or not all(FIRST_INPUT <= fanin < len(codes) for fanin in fanins):
            raise ProofError("a stage has a neuron that reads no earlier signal")
        sums: dict[int, int] = {}
        for fanin, weight in zip(fanins, weights):
            code = codes[fanin]
            if code & 1:
                threshold, weight = threshold - weight, -weight
            sums[code & ~1] = sums.get(code & ~1, 0) + weight
        terms = sorted([term for term in sums.items() if term[0] and term[1]])
        inverted = int(bool(terms) and terms[0][1] < 0)
        if inverted:
            terms, threshold = [(code, -weight) for code, weight in terms], 1 - threshold
        if threshold <= sum([weight for _, weight in terms if weight < 0]):
            code = 1
        elif threshold > sum([weight for _, weight in terms if weight > 0]):
            code = 0
        elif len(terms) == 1:
            code = terms[0][0]
        else:
            code = forms.setdefault((threshold, *terms), 2 * (first + len(forms)))
        codes.append(code ^ inverted)
    if not all(0 <= sink < len(codes) for sink in sinks):
        raise ProofError("a stage has an output that reads no signal")
    return [codes[sink] for sink in sinks]
