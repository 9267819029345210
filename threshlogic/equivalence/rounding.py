"""Give a wide neuron small weights where its own are multiples of one unit, give or take some noise.

Weights that were scaled and rounded look like that. Two such copies of one neuron are slow to compare
with each other, but a bound at once shows each equal to the small original.
"""

from __future__ import annotations

import numpy as np

from threshlogic.equivalence.wide import is_wide, relax
from threshlogic.evidence.miter import Miter
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.stages import Rounding
from threshlogic.evidence.weights import form_of, knapsack, slack
from threshlogic.network.neuron import Neuron

_LARGEST = 256  # of the small weights


def round_weights(miter: Miter, pace: Pace) -> Rounding:
    literals, neurons = miter.literals, {}
    for signal, neuron in enumerate(miter.neurons, miter.first_neuron):
        pace.check()
        if is_wide(neuron) and (small := _rounded(neuron)):
            a, b = form_of(neuron, literals), form_of(small, literals)
            bounds = [(problem, *relax(problem)[:2]) for problem in (knapsack(a, b), knapsack(b, a))]
            if all(slack(problem, p, q) < 0 for problem, p, q in bounds):
                ratios = [number for _, p, q in bounds for number in (p, q)]
                neurons[signal] = (*ratios, small.threshold, *small.weights)
    return Rounding(neurons)


def _rounded(neuron: Neuron) -> Neuron | None:
    """The neuron in the largest unit for which all its noise adds up to less than one."""
    largest = max(map(abs, neuron.weights))  # as it is no gate, its threshold is of a like size
    shares = np.array([weight / largest for weight in neuron.weights])
    small = np.rint(np.arange(1, min(_LARGEST, largest // 4) + 1)[:, None] * shares)
    units = small @ shares / (small * small).sum(axis=1)
    noise = shares / units[:, None] - small
    for best in np.flatnonzero(np.abs(noise).sum(axis=1) < 1)[:1]:
        threshold = neuron.threshold / largest / units[best] - noise[best].sum() / 2
        return Neuron(neuron.fanins, tuple(map(int, small[best])), int(np.ceil(threshold)))
    return None
