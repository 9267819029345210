"""Search noisy rows for the largest gain that still fails. The least safe gain lies above it."""

from __future__ import annotations

from decimal import ROUND_FLOOR
from functools import cached_property
from typing import NamedTuple

import numpy as np

from threshlogic.continuous.gain import bisect, rounded
from threshlogic.continuous.reals import Reals
from threshlogic.continuous.timed import MOST_SUM_BITS, TimedNetwork
from threshlogic.logic.bits import Bits, rows_of
from threshlogic.network.network import Network

_MOST_WORK = 1 << 22  # noisy rows times wires, for each gain that is tried
_MOST_NEURONS = 100
_SAMPLED_ROWS = 4096
_STEP = 2**0.25
_STEPS = 60
_ROUNDING = 1e-12  # a row must fail by more than this, times the weights


class Failure(NamedTuple):
    """A noisy row on which an output is wrong at some gain."""

    gain: float
    inputs: dict[str, float]
    output: str
    value: float


class NoisyRows:
    """Every row with its inputs at every corner of the noise, or for a larger network a sample of those."""

    def __init__(self, network: Network, shape: str, noise: float, tolerance: float, seed: int) -> None:
        self._network, self._shape, self._tolerance = network, shape, tolerance
        self._noise, self._seed = noise, seed
        self._width = len(network.inputs) * (2 if noise else 1)
        self._complete = (network.metrics.wires + len(network.inputs) + 1) << self._width <= _MOST_WORK
        self._can_simulate = network.metrics.weight_sum.bit_length() <= MOST_SUM_BITS
        self.is_small = self._complete and self._can_simulate and len(network.neurons) <= _MOST_NEURONS

    @cached_property
    def _cases(self) -> tuple[Reals, Bits]:
        """The noisy rows, and the right outputs."""
        if self._complete:
            choices = rows_of(np.arange(1 << self._width), self._width)
        else:
            choices = np.random.default_rng(self._seed).integers(0, 2, (_SAMPLED_ROWS, self._width), np.uint8)
        bits, signs = np.hsplit(choices, [len(self._network.inputs)])
        rows = bits.astype(np.float64)
        if self._noise:
            rows += np.where(signs, self._noise, -self._noise)
        return rows, self._network.evaluate_batch(bits)

    def failure(self, gain: float) -> Failure | None:
        """The worst of the rows, if it fails."""
        if not self._can_simulate:
            return None
        network, (rows, right) = self._network, self._cases
        values = TimedNetwork.from_network(network, gain, 0, self._shape).evaluate_batch(rows)
        is_cell = [signal >= network.first_neuron for signal in network.outputs.values()]
        errors = np.abs(values - right) * is_cell
        row, output = np.unravel_index(errors.argmax(), errors.shape)
        if errors[row, output] <= self._tolerance + _ROUNDING * network.metrics.max_weight:
            return None
        inputs = dict(zip(network.inputs, rows[row].tolist()))
        return Failure(gain, inputs, list(network.outputs)[output], float(values[row, output]))

    def largest_failure(self, safe: float) -> Failure | None:
        """Go down in steps from a gain that is safe, since the gains that fail need not be one range."""
        for step in range(1, _STEPS):
            if self.failure(gain := safe / _STEP**step):
                low, _ = bisect(lambda gain: not self.failure(gain), gain, gain * _STEP)
                return self.failure(rounded(low, ROUND_FLOOR)) or self.failure(low)
        return None
