"""A network as layers of matrices, for numpy and ONNX.

Layer n holds the neurons of level n. A neuron may read any earlier level, so each layer also
passes on the signals that a later layer or an output still needs.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.errors import InputError
from threshlogic.formats.bounds import MAX_MATRIX_CELLS
from threshlogic.network.metrics import levels
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Neuron


class Layer(NamedTuple):
    """Maps the columns `x` to `x[kept]` followed by `x[reads] @ weights >= thresholds`."""

    kept: list[int]
    reads: list[int]
    weights: NDArray[np.int64]  # (reads, neurons)
    thresholds: NDArray[np.int64]


def greatest_sum(network: Network) -> int:
    """A bound on the magnitude of every partial sum, with or without the threshold."""
    return max((neuron.weight_sum for neuron in network.neurons), default=0)


def layered(network: Network, form: str) -> tuple[list[Layer], list[int]]:
    """The layers, and the column of each output after the last. `form` names the format in messages."""
    if network.delays:
        raise InputError(f"{form} cannot hold delays; --cut-latches turns them into ports")
    if not network.inputs or not network.outputs:
        raise InputError(f"{form} needs at least one input and one output")
    if (bits := greatest_sum(network).bit_length()) > 63:
        raise InputError(f"{form} cannot hold this network exactly: its sums need {bits + 1} bits, not 64")
    columns = list(range(FIRST_INPUT, network.first_neuron))
    layers, cells = [], 0
    for neurons, finished in _levels(network):
        column = {signal: at for at, signal in enumerate(columns)}
        reads = sorted({fanin for neuron in neurons.values() for fanin in neuron.fanins}) or columns[:1]
        kept = [signal for signal in columns if signal not in finished]
        cells += len(kept) + len(reads) * len(neurons)
        check_cells(cells, form)
        row = {signal: at for at, signal in enumerate(reads)}
        weights = np.zeros((len(reads), len(neurons)), np.int64)
        for at, neuron in enumerate(neurons.values()):
            weights[[row[fanin] for fanin in neuron.fanins], at] = neuron.weights
        thresholds = np.array([neuron.threshold for neuron in neurons.values()], np.int64)
        layers.append(Layer([column[s] for s in kept], [column[s] for s in reads], weights, thresholds))
        columns = kept + list(neurons)
    column = {signal: at for at, signal in enumerate(columns)}
    return layers, [column[signal] for signal in network.outputs.values()]


def check_cells(cells: int, form: str) -> None:
    if cells > MAX_MATRIX_CELLS:
        raise InputError(f"as {form}, this network would need more than {MAX_MATRIX_CELLS:,} matrix cells")


def _levels(network: Network) -> Iterator[tuple[dict[int, Neuron], set[int]]]:
    """For each level, its neurons by signal, and the earlier signals that nothing after it needs."""
    level = levels(network)
    depth = max(1, *level)
    groups: list[dict[int, Neuron]] = [{} for _ in range(depth + 1)]
    needed = [own + 1 for own in level]
    for signal, neuron in enumerate(network.neurons, network.first_neuron):
        groups[level[signal]][signal] = neuron
        for fanin in neuron.fanins:
            needed[fanin] = max(needed[fanin], level[signal])
    for signal in network.outputs.values():
        needed[signal] = depth + 1
        if signal < FIRST_INPUT:
            groups[depth][signal] = Neuron((), (), 1 - signal)
    finished: list[set[int]] = [set() for _ in range(depth + 2)]
    for signal, last in enumerate(needed):
        finished[last].add(signal)
    return zip(groups[1:], finished[1:])
