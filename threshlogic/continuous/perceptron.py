"""The perceptron rule, in integers: add a true row that does not fire, and subtract a false row that does."""

from __future__ import annotations

import math

import numpy as np

from threshlogic.logic.bits import Bits
from threshlogic.network.neuron import FIRST_INPUT, Neuron

_BLOCK = 64  # rows in which to look for the next mistake; it doubles while there is none


class Perceptron:
    """Inputs count as −1 and +1, which needs far fewer corrections than 0 and 1, and the last is the bias."""

    def __init__(self, rows: Bits, wanted: Bits, rng: np.random.Generator) -> None:
        signed = np.column_stack([2 * rows.astype(np.int8) - 1, np.ones(len(rows), np.int8)])
        self._rows = np.where(wanted[:, None], signed, -signed)  # so each should have a positive sum
        self._rng, self._weights = rng, np.zeros(signed.shape[1], np.int64)
        self.epochs = 0
        self.converged = False

    def epoch(self) -> None:
        """Go through the rows once, in a random order."""
        rows, at, block = self._rng.permutation(self._rows), 0, _BLOCK
        self.converged = True
        while at < len(rows):
            wrong = rows[at : at + block] @ self._weights <= 0
            if wrong[first := int(wrong.argmax())]:
                self._weights += rows[at + first]
                self.converged = False
                at, block = at + first + 1, _BLOCK
            else:
                at, block = at + block, 2 * block
        self.epochs += 1

    @property
    def neuron(self) -> Neuron:
        """Σ w·(2x − 1) + bias > 0, over the signals of the inputs."""
        *weights, bias = self._weights.tolist()
        unit = math.gcd(*weights) or 1
        terms = {signal: weight // unit for signal, weight in enumerate(weights, FIRST_INPUT) if weight}
        return Neuron(tuple(terms), tuple(terms.values()), (sum(weights) - bias) // (2 * unit) + 1)
