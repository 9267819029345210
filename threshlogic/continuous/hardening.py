"""Turn real weights into small integers that fire on the same rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from threshlogic.continuous.reals import Reals
from threshlogic.logic.bits import Bits
from threshlogic.logic.table import DONT_CARE
from threshlogic.network.builder import Builder
from threshlogic.network.network import Network

_LARGEST_WEIGHTS = sorted({round(1.2**power) for power in range(115)})  # up to 2^30, so sums are exact


def harden(
    layers: Sequence[Reals], rows: Bits, wanted: Bits, inputs: Sequence[str], outputs: Sequence[str]
) -> Network:
    """`layers` are as in `Descent`. Neurons that turn out constant or unused are dropped."""
    builder, signals = Builder(), rows.astype(np.float64)
    literals = [builder.input(name) for name in inputs]
    for layer in layers:
        firing = (2 * signals - 1) @ layer[:-1] + layer[-1] >= 0
        matters = wanted != DONT_CARE if layer is layers[-1] else np.ones(firing.shape, bool)
        neurons = [
            _in_integers(weights, signals[rows_of_cell], fires[rows_of_cell])
            for weights, fires, rows_of_cell in zip(layer[:-1].T, firing.T, matters.T)
        ]
        literals = [builder.neuron(literals, weights, threshold) for weights, threshold in neurons]
        signals = firing.astype(np.float64)
    for name, literal in zip(outputs, literals):
        builder.output(name, literal)
    return builder.build(inputs)


def _in_integers(weights: Reals, signals: Reals, fires: NDArray[np.bool_]) -> tuple[list[int], int]:
    """Round at ever finer scales, until the sums of the rows that fire lie above those of the others."""
    if fires.all() or not fires.any():
        return [0] * len(weights), int(not fires.any())
    for largest in _LARGEST_WEIGHTS:
        whole = np.rint(weights * (largest / np.abs(weights).max()))
        sums = signals @ whole
        true, false = int(sums[fires].min()), int(sums[~fires].max())
        if false < true:
            break
    return [int(weight) for weight in whole], (false + true) // 2 + 1 if false < true else true
