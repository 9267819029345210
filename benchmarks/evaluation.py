"""The rivals of `Network.evaluate_batch` in `commands.py`: a matrix product for each layer.

The matrices are built before the clock starts, rows go in blocks that fit the processor's cache, and a
dense layer has columns only for the signals that it reads. The quickest rival found is a sparse one in
the narrowest integers that hold the sums.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike

import threshlogic as tl
from threshlogic.network.metrics import levels
from threshlogic.network.neuron import FIRST_INPUT

BLOCK = 1024
RIVALS = "numpy, float32", "scipy.sparse, float32", "scipy.sparse, narrowest integers"


class Layer(NamedTuple):
    signals: np.ndarray
    reads: np.ndarray | slice
    weights: Any
    thresholds: np.ndarray


def sparse_layers(network: tl.Network, kind: DTypeLike) -> list[Layer]:
    level, layers = np.array(levels(network)), []
    for depth in range(1, level.max() + 1):
        signals = np.flatnonzero(level == depth)
        neurons = [network.neurons[signal - network.first_neuron] for signal in signals]
        fanins, weights, thresholds = zip(*neurons)
        matrix = (
            np.concatenate(weights).astype(kind),
            np.concatenate(fanins),
            np.cumsum([0, *map(len, fanins)]),
        )
        shape = len(signals), network.signal_count
        layers.append(
            Layer(
                signals,
                slice(None),
                scipy.sparse.csr_array(matrix, shape),
                np.array(thresholds, kind)[:, None],
            )
        )
    return layers


def dense(layer: Layer) -> Layer:
    reads = np.unique(layer.weights.indices)
    return layer._replace(reads=reads, weights=layer.weights[:, reads].toarray())


def by_layers(network: tl.Network, layers: list[Layer], rows: np.ndarray) -> np.ndarray:
    outputs = list(network.outputs.values())
    result = np.empty((len(outputs), len(rows)), np.uint8)
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK].T
        values = np.empty((network.signal_count, block.shape[1]), layers[0].weights.dtype)
        values[0], values[1], values[FIRST_INPUT : network.first_neuron] = 0, 1, block
        for signals, reads, weights, thresholds in layers:
            values[signals] = weights @ values[reads] >= thresholds
        result[:, start : start + BLOCK] = values[outputs]
    return result.T


def evaluators(network: tl.Network, count: int) -> list[Callable[[], np.ndarray]]:
    """Ours, and then the `RIVALS`, on the same random rows, once they are seen to agree."""
    rows = np.random.default_rng(0).integers(0, 2, (count, len(network.inputs)), np.uint8)
    narrowest = np.min_scalar_type(-1 - max(neuron.weight_sum for neuron in network.neurons))
    floats, integers = sparse_layers(network, np.float32), sparse_layers(network, narrowest)
    ours = partial(network.evaluate_batch, rows)
    rivals = [
        partial(by_layers, network, each, rows) for each in (list(map(dense, floats)), floats, integers)
    ]
    assert all(np.array_equal(rival(), ours()) for rival in rivals)
    return [ours, *rivals]
