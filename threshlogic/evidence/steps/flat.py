"""A network with no delays as flat arrays, the form on which the stages of a proof work."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron

Integers = NDArray[np.int64]

MAX_MAGNITUDE = 1 << 30
"""A bound on a neuron's `weight_sum`, below which its sums fit in 32 bits."""
OPAQUE = 1 << 40
"""A neuron above that bound has zero weights here, and this plus its place in `huge` as its threshold."""


class Arrays(NamedTuple):
    """Signals are numbered as in a `Network`. Those before the first neuron have no edges."""

    start: Integers  # (signals,) signal s owns the edges from start[s], count[s] of them
    fanin_count: Integers  # (signals,)
    threshold: Integers  # (signals,)
    source: Integers  # (edges,)
    weight: Integers  # (edges,)


class Flat(NamedTuple):
    """Neurons are in topological order, and their edges are packed in that order."""

    first: int  # the signal of the first neuron
    arrays: Arrays
    sinks: Integers  # (outputs,)
    huge: tuple[tuple[tuple[int, ...], int], ...]  # the weights and threshold of each opaque neuron

    @property
    def signal_count(self) -> int:
        return len(self.arrays.start)

    @property
    def neuron_count(self) -> int:
        return self.signal_count - self.first

    @classmethod
    def of(cls, network: Network) -> Flat:
        return cls.of_neurons(network.first_neuron, network.neurons, network.sinks)

    @classmethod
    def of_neurons(cls, first: int, neurons: Sequence[Neuron], sinks: Sequence[int]) -> Flat:
        fanins, weights, thresholds = map(list, zip(*neurons)) if neurons else ([], [], [])
        counts = np.array([0] * first + [*map(len, fanins)], np.int64)
        huge: list[tuple[tuple[int, ...], int]] = []
        largest = max(map(abs, chain(thresholds, *weights)), default=0)
        if largest * (int(counts.max()) + 1) >= MAX_MAGNITUDE:
            for index, neuron in enumerate(neurons):
                if neuron.weight_sum >= MAX_MAGNITUDE:
                    weights[index], thresholds[index] = (0,) * len(neuron.fanins), OPAQUE + len(huge)
                    huge.append((neuron.weights, neuron.threshold))
        arrays = Arrays(
            start=np.cumsum(counts) - counts,
            fanin_count=counts,
            threshold=np.array([0] * first + thresholds, np.int64),
            source=np.fromiter(chain.from_iterable(fanins), np.int64),
            weight=np.fromiter(chain.from_iterable(weights), np.int64),
        )
        return cls(first, arrays, np.array(sinks, np.int64), tuple(huge))

    def neurons(self) -> list[Neuron]:
        start, count, threshold = (array[self.first :].tolist() for array in self.arrays[:3])
        source, weight = tuple(self.arrays.source.tolist()), tuple(self.arrays.weight.tolist())
        return [
            Neuron(source[s : s + n], weight[s : s + n], t)
            if t < OPAQUE
            else Neuron(source[s : s + n], *self.huge[t - OPAQUE])
            for s, n, t in zip(start, count, threshold)
        ]

    def network(self, like: Network) -> Network:
        """This as a network, with the port names of another."""
        return Network(like.inputs, self.neurons(), dict(zip(like.outputs, self.sinks.tolist())))
