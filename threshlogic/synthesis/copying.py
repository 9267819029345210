"""Meet a limit on weights with copies: two equal neurons, each read with weight 1, count as weight 2."""

from __future__ import annotations

from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron


def with_copies(network: Network, max_weight: int | None, most: float) -> Network | None:
    """The network with each heavy wire spread over copies of the neuron that it reads.

    None if no wire needs that, or if it takes more than `most` neurons. Wires from inputs stay as they are.
    """
    if max_weight is None:
        return None
    first, counts = network.first_neuron, [1] * network.signal_count
    for fanins, weights, _ in network.neurons:
        for fanin, weight in zip(fanins, weights):
            if fanin >= first:
                counts[fanin] = max(counts[fanin], -(-abs(weight) // max_weight))
    if not len(network.neurons) < sum(counts[first:]) <= most:
        return None
    neurons: list[Neuron] = []
    place = list(range(first))
    for count, (fanins, weights, threshold) in zip(counts[first:], network.neurons):
        terms: dict[int, int] = {}
        for fanin, weight in zip(fanins, weights):
            parts = min(counts[fanin], -(-abs(weight) // max_weight))
            terms |= {place[fanin] + part: (weight + part) // parts for part in range(parts)}
        place.append(first + len(neurons))
        neurons += [Neuron(tuple(terms), tuple(terms.values()), threshold)] * count
    return Network(network.inputs, neurons, {name: place[signal] for name, signal in network.outputs.items()})
