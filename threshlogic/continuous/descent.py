"""Gradient descent on a layered network of smooth cells.

The loss is the cross-entropy of the outputs' potentials. Its gradient there is the plain error, so a
saturated output that is wrong still learns at full speed. Steps follow Adam (Kingma and Ba, 2015).
A smooth network can be right while its hardened twin is wrong, so the hidden cells' gain rises as it learns.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import deepcopy
from itertools import pairwise

import numpy as np

from threshlogic.budget import Deadline, Progress
from threshlogic.continuous.activations import Logistic, soft_step
from threshlogic.continuous.reals import Reals
from threshlogic.continuous.timed import TimedCell, TimedNetwork
from threshlogic.logic.bits import Bits
from threshlogic.logic.names import fresh_names
from threshlogic.logic.table import DONT_CARE

_BATCH = 256
_DECAYS = 0.9, 0.99
_FLOOR = 1e-12
_GAIN_GROWTH = 1.005
_MOST_GAIN = 100.0
_PATIENCE = 100  # epochs in which the loss must fall by 1%
_OUTPUT = Logistic()


class Descent:
    """Signals count as −1 to +1. Each of `layers` is (below + 1, cells) weights; the last row is the bias."""

    def __init__(self, sizes: Sequence[int], shape: str, rate: float, rng: np.random.Generator) -> None:
        self._shape, self._rate, self._rng, self.gain = shape, rate, rng, 1.0
        self.layers = [
            rng.standard_normal((below + 1, cells)) / (below + 1) ** 0.5 for below, cells in pairwise(sizes)
        ]
        self._means = [np.zeros_like(layer) for layer in self.layers]
        self._squares = [np.zeros_like(layer) for layer in self.layers]
        self._steps = 0

    def gradients(self, rows: Bits, wanted: Bits) -> tuple[float, list[Reals]]:
        """The mean loss of a row, and its gradient by each layer's weights."""
        activation, signals, potentials = soft_step(self._shape, self.gain), [2.0 * rows - 1], []
        for layer in self.layers:
            potentials.append(signals[-1] @ layer[:-1] + layer[-1])
            if layer is not self.layers[-1]:
                signals.append(2 * activation(potentials[-1]) - 1)
        signs = np.where(wanted == DONT_CARE, 0, 2.0 * wanted - 1)
        lead = signs * potentials.pop()
        loss = float((np.abs(signs) * np.logaddexp(0, -lead)).sum()) / len(rows)
        error, gradients = -signs * _OUTPUT(-lead) / len(rows), []
        for layer in reversed(self.layers):
            gradients.append(np.vstack([signals.pop().T @ error, error.sum(axis=0)]))
            if potentials:
                slopes = activation.derivative(potentials.pop())
                error = (error @ layer[:-1].T) * 2 * np.where(np.isnan(slopes), 0, slopes)
        return loss, gradients[::-1]

    def epoch(self, rows: Bits, wanted: Bits) -> float:
        """Go through the rows once, in random batches. Returns the mean loss."""
        order, total = self._rng.permutation(len(rows)), 0.0
        for at in range(0, len(rows), _BATCH):
            batch = order[at : at + _BATCH]
            loss, gradients = self.gradients(rows[batch], wanted[batch])
            self._step(gradients)
            total += loss * len(batch)
        return total / len(rows)

    def cells(self, inputs: Sequence[str], outputs: Sequence[str]) -> TimedNetwork:
        """The same network over signals from 0 to 1, as instant cells."""
        fresh, below, cells = fresh_names("n", {*inputs, *outputs}), list(inputs), []
        for layer in self.layers:
            activation = _OUTPUT if layer is self.layers[-1] else soft_step(self._shape, self.gain)
            for *weights, bias in layer.T.tolist():
                doubled = {name: 2 * weight for name, weight in zip(below, weights)}
                cells.append(TimedCell(next(fresh), doubled, sum(weights) - bias, 0.0, activation))
            below = [cell.name for cell in cells[-layer.shape[1] :]]
        return TimedNetwork(inputs, cells, dict(zip(outputs, below)))

    def sharpen(self) -> None:
        self.gain = min(self.gain * _GAIN_GROWTH, _MOST_GAIN)

    def _step(self, gradients: list[Reals]) -> None:
        self._steps += 1
        first, second = (1 - decay**self._steps for decay in _DECAYS)
        for layer, mean, square, gradient in zip(self.layers, self._means, self._squares, gradients):
            mean += (1 - _DECAYS[0]) * (gradient - mean)
            square += (1 - _DECAYS[1]) * (gradient**2 - square)
            layer -= self._rate * mean / first / (np.sqrt(square / second) + _FLOOR)


def hard_mistakes(layers: Sequence[Reals], rows: Bits, wanted: Bits) -> int:
    """On how many rows the network is wrong, with steps for activations."""
    signals = 2.0 * rows - 1
    for layer in layers:
        signals = np.where(signals @ layer[:-1] + layer[-1] >= 0, 1.0, -1.0)
    return int(((signals < 0) == wanted).any(axis=1).sum())


def descend(
    starts: Iterable[Descent], rows: Bits, wanted: Bits, epochs: int, deadline: Deadline, progress: Progress
) -> tuple[Descent, int, int]:
    """Train from each start until the hardened network is right, or the loss stalls.

    Returns the best state that was seen, and how many epochs and starts that took in all.
    """
    best, fewest, used = None, len(rows) + 1, 0
    for attempt, descent in enumerate(starts, 1):
        losses: list[float] = []
        while len(losses) < epochs and not _has_stalled(losses):
            losses.append(descent.epoch(rows, wanted))
            used += 1
            if (mistakes := hard_mistakes(descent.layers, rows, wanted)) < fewest:
                best, fewest = deepcopy(descent), mistakes
            if best and (not mistakes or deadline.passed):
                return best, used, attempt
            if losses[-1] < mistakes / len(rows):  # the smooth network does better than its hardened twin
                descent.sharpen()
            progress(f"attempt {attempt}: {mistakes:,} rows wrong", len(losses) / epochs)
    assert best
    return best, used, attempt


def _has_stalled(losses: list[float]) -> bool:
    recent, earlier = losses[-_PATIENCE:], losses[-2 * _PATIENCE : -_PATIENCE]
    return len(earlier) == _PATIENCE and min(recent) > 0.99 * min(earlier)
