"""Networks as CNF. A weighted sum alone is `Formula.at_least`."""

from __future__ import annotations

from collections.abc import Sequence

from threshlogic.evidence.formula import FALSE, TRUE, Formula
from threshlogic.network.parts import Parts


def encode_network(formula: Formula, network: Parts, literals: Sequence[int]) -> list[int]:
    """Add a network to a formula, given literals for its inputs and delays. Returns every signal's."""
    signals = [FALSE, TRUE, *literals]
    assert len(signals) == network.first_neuron
    for fanins, weights, threshold in network.neurons:
        signals.append(formula.at_least([signals[fanin] for fanin in fanins], weights, threshold))
    return signals
