"""Run a network with delays, one tick after another."""

from __future__ import annotations

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.kernels import compiled, kernel
from threshlogic.logic.bits import Bits
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT

_PLAIN_TERMS = 2_000_000  # over all ticks; about what plain Python does in the time that numba takes to load
_SLICE_TERMS = 100_000_000  # Ctrl-C waits for a slice


class _Wiring(NamedTuple):
    start: NDArray[np.int64]  # (neurons + 1,) neuron n owns the terms start[n]:start[n + 1]
    source: NDArray[np.int64]  # (terms,)
    weight: NDArray[np.int64]  # (terms,) the caller checks that all sums fit
    threshold: NDArray[np.int64]  # (neurons,)
    sink: NDArray[np.int64]  # (outputs + delays,)


def run_ticks(network: Network, rows: Bits) -> tuple[Bits, Bits]:
    """The (ticks, outputs) and the (ticks, delays) values, from the initial state."""
    count, terms = len(network.outputs), network.metrics.wires + network.signal_count
    sinks = np.zeros((len(rows) + 1, len(network.sinks)), np.uint8)  # row t + 1 is what tick t gives
    sinks[0, count:] = [delay.initial for delay in network.delays]
    if len(rows) * terms > _PLAIN_TERMS and network.metrics.weight_sum < 1 << 62:
        wiring, signals, step = (
            _wiring(network),
            np.ones(network.signal_count, np.uint8),
            _SLICE_TERMS // terms + 1,
        )
        signals[0], rows = 0, np.array(rows, order="C")
        for start in range(0, len(rows), step):
            compiled(_run_ticks)(wiring, rows[start : start + step], sinks[start:], signals, count)
    else:
        reads = network.sinks
        for tick, row in enumerate(rows.tolist()):
            values = [0, 1, *row, *sinks[tick, count:].tolist()]
            for neuron in network.neurons:
                values.append(neuron.fires(values))
            sinks[tick + 1] = [values[signal] for signal in reads]
    return sinks[1:, :count], sinks[:-1, count:]


def _wiring(network: Network) -> _Wiring:
    neurons = network.neurons
    return _Wiring(
        np.cumsum([0, *(len(neuron.fanins) for neuron in neurons)], dtype=np.int64),
        np.fromiter(chain.from_iterable(neuron.fanins for neuron in neurons), np.int64),
        np.fromiter(chain.from_iterable(neuron.weights for neuron in neurons), np.int64),
        np.array([neuron.threshold for neuron in neurons], np.int64),
        np.array(network.sinks, np.int64),
    )


@kernel
def _run_ticks(net: _Wiring, rows: Bits, sinks: Bits, signals: Bits, outputs: int) -> None:
    first_delay, first_neuron = FIRST_INPUT + rows.shape[1], len(signals) - len(net.threshold)
    for tick in range(len(rows)):
        for signal in range(FIRST_INPUT, first_delay):
            signals[signal] = rows[tick, signal - FIRST_INPUT]
        for signal in range(first_delay, first_neuron):
            signals[signal] = sinks[tick, outputs + signal - first_delay]
        for neuron in range(len(net.threshold)):
            total = 0
            for term in range(net.start[neuron], net.start[neuron + 1]):
                total += net.weight[term] * signals[net.source[term]]
            signals[first_neuron + neuron] = total >= net.threshold[neuron]
        for at in range(len(net.sink)):
            sinks[tick + 1, at] = signals[net.sink[at]]
