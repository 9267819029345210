"""Prove that a gain keeps every output of a smoothed network on the right side.

A cell computes f(Σ w·x − h), with h in the middle of its gap, so on exact bits its potential is at
least its *margin*, half the gap, from 0. Suppose that each signal is within its *error* of its bit.
Then a cell has `room = margin − Σ |w|·error` left, and if that is positive, its own error is at most
f(−room). One sweep from the inputs bounds all rows at once. The bound only falls as gains rise, so it
holds for every larger gain too, and for each cell separately.

Margins are shrunk, and sums and errors enlarged, by the share `_SLACK`. A sum of n positive floats is
off by a share of at most n·2^-53, and f by a few 2^-53, so this covers rounding up to a fan-in of 2^28.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import NamedTuple

import numpy as np

from threshlogic.continuous.activations import soft_step
from threshlogic.continuous.gaps import gap_of
from threshlogic.continuous.reals import Indices, Reals
from threshlogic.errors import InputError
from threshlogic.network.metrics import levels
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT

RIGHT_SIDE = 0.5  # as a tolerance: an output only has to be nearer to its bit than to the other
_SLACK = 2.0**-24
_LEAST_ERROR = 2.0**-1000  # where f underflows
_MOST_WEIGHT_BITS = 900
_GAINS = 1e-90, 1e90
_DIGITS = 4


class NoiseLimit(NamedTuple):
    noise: float  # the largest for which a gain can be proved
    signal: int | None  # the cell that allows no more


class _Level(NamedTuple):
    signals: Indices  # (cells,)
    margins: Reals  # (cells,) rounded down
    readers: Indices  # (wires,) places in `signals`
    sources: Indices  # (wires,)
    sizes: Reals  # (wires,) |w|, rounded up


class Bounds:
    """The interval bounds of a network without delays, for outputs within `tolerance` of their bits.

    An output that is just an input has that input's noise, whatever the tolerance.
    """

    def __init__(self, network: Network, shape: str, tolerance: float) -> None:
        if network.metrics.max_weight.bit_length() > _MOST_WEIGHT_BITS:
            raise InputError(f"a smooth cell's weights may have at most {_MOST_WEIGHT_BITS} bits")
        self._network, self._shape, self._tolerance = network, shape, tolerance
        self._outputs = [signal for signal in network.outputs.values() if signal >= network.first_neuron]
        live, level = set(network.outputs.values()), levels(network)
        by_level = defaultdict(list)
        for signal in reversed(range(network.first_neuron, network.signal_count)):
            if signal in live:
                live.update(network.neurons[signal - network.first_neuron].fanins)
                by_level[level[signal]].append(signal)
        self._levels = [self._level(by_level[each]) for each in sorted(by_level)]

    def _level(self, signals: list[int]) -> _Level:
        neurons = [self._network.neurons[signal - self._network.first_neuron] for signal in signals]
        return _Level(
            np.array(signals),
            np.array([(gap.true - gap.false) / 2 for gap in map(gap_of, neurons)]) * (1 - _SLACK),
            np.repeat(np.arange(len(neurons)), [len(neuron.fanins) for neuron in neurons]),
            np.array([fanin for neuron in neurons for fanin in neuron.fanins], np.intp),
            np.array([float(abs(w)) for neuron in neurons for w in neuron.weights]) * (1 + _SLACK),
        )

    def _input_errors(self, noise: float) -> Reals:
        errors = np.zeros(self._network.signal_count)
        errors[FIRST_INPUT : self._network.first_neuron] = noise
        return errors

    def holds(self, gain: float, noise: float) -> bool:
        """Whether the bounds prove this gain, and so every larger one."""
        activation, errors = soft_step(self._shape, gain), self._input_errors(noise)
        for level in self._levels:
            room = level.margins - _losses(level, errors)
            with np.errstate(over="ignore"):
                bound = activation(-room) * (1 + _SLACK) + _LEAST_ERROR
            errors[level.signals] = np.where(room > 0, np.minimum(bound, RIGHT_SIDE), 1)
        return bool((errors[self._outputs] <= self._tolerance).all())

    def least_gain(self, noise: float) -> float | None:
        """The least that the bounds prove, rounded up. It is 0 if any will do, and None if none."""
        low, high = _GAINS
        if not self.holds(high, noise):
            return None
        if self.holds(low, noise):
            return 0.0
        gain = rounded(bisect(lambda gain: self.holds(gain, noise), low, high)[1], ROUND_CEILING)
        return gain if self.holds(gain, noise) else None

    def noise_limit(self) -> NoiseLimit:
        """With ever more gain the cells' errors vanish, and only the inputs' noise takes up the margins."""
        limits: list[tuple[float, int | None]] = [(RIGHT_SIDE, None)]
        errors = self._input_errors(1)
        for level in self._levels:
            with np.errstate(divide="ignore", over="ignore"):
                noises = level.margins / _losses(level, errors)
            limits.append((float(noises.min()), int(level.signals[noises.argmin()])))
        noise, signal = min(limits, key=lambda limit: limit[0])
        return NoiseLimit(rounded(noise * (1 - _SLACK), ROUND_FLOOR), signal)

    def hopeless_output(self, noise: float) -> str | None:
        """An output that no gain can save, as it reads only inputs and their noise outweighs its margin."""
        numerator, denominator = noise.as_integer_ratio()
        for name, signal in self._network.outputs.items():
            if signal >= self._network.first_neuron:
                neuron = self._network.neurons[signal - self._network.first_neuron]
                false, true, reached = gap_of(neuron)
                swamped = 2 * numerator * sum(map(abs, neuron.weights)) >= (true - false) * denominator
                if reached and swamped and all(map(self._is_input, neuron.fanins)):
                    return name
        return None

    def _is_input(self, signal: int) -> bool:
        return FIRST_INPUT <= signal < self._network.first_neuron


def _losses(level: _Level, errors: Reals) -> Reals:
    return np.asarray(np.bincount(level.readers, level.sizes * errors[level.sources], len(level.signals)))


def bisect(works: Callable[[float], bool], low: float, high: float) -> tuple[float, float]:
    """Narrow a gain that fails and a larger one that works, until they agree in the digits shown."""
    while high > low * (1 + 0.1**_DIGITS / 2):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if works(middle) else (middle, high)
    return low, high


def rounded(value: float, direction: str) -> float:
    return float(Context(_DIGITS, direction).create_decimal_from_float(value))
