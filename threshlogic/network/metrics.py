"""The figures by which networks are compared."""

from __future__ import annotations

from itertools import chain
from typing import NamedTuple

from threshlogic.network.parts import Parts


class Metrics(NamedTuple):
    neurons: int
    depth: int  # the most neurons on a path to an output or a delay
    wires: int
    weight_sum: int  # the magnitudes of all weights and thresholds
    max_fanin: int
    max_weight: int  # thresholds are not counted


def levels(network: Parts) -> list[int]:
    """For each signal, the most neurons on a path that ends in it."""
    level = [0] * network.first_neuron
    level_of = level.__getitem__
    for fanins, _, _ in network.neurons:
        level.append(1 + max(map(level_of, fanins)) if fanins else 1)
    return level


def fanouts(network: Parts) -> list[int]:
    """For each signal, how many neurons, delays and outputs read it. The constants are free."""
    count = [0] * network.signal_count
    for signal in chain(network.sinks, *(neuron.fanins for neuron in network.neurons)):
        count[signal] += 1
    count[:2] = 0, 0
    return count


def relays(network: Parts) -> int:
    """How many neurons only pass on one signal, or its inverse."""
    return sum(len(neuron.fanins) == 1 for neuron in network.neurons)


def measure(network: Parts) -> Metrics:
    level = levels(network)
    magnitudes = list(map(abs, chain.from_iterable(neuron.weights for neuron in network.neurons)))
    return Metrics(
        neurons=len(network.neurons),
        depth=max((level[signal] for signal in network.sinks), default=0),
        wires=len(magnitudes),
        weight_sum=sum(magnitudes) + sum(abs(neuron.threshold) for neuron in network.neurons),
        max_fanin=max((len(neuron.fanins) for neuron in network.neurons), default=0),
        max_weight=max(magnitudes, default=0),
    )
