"""Dual-rail inputs: an input or delay named `~a` carries the inverse of the one named `a`."""

from __future__ import annotations

from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Neuron


def rail_name(name: str) -> str:
    return f"~{name}"


def rails(network: Network) -> tuple[str, ...]:
    """The inputs that carry the inverse of another."""
    inverses = set(map(rail_name, network.inputs))
    return tuple([name for name in network.inputs if name in inverses])


def dual_rail(network: Network) -> Network:
    """With each inverter of an input made an input itself, after the others. Delays are left alone."""
    ports, signal = len(network.inputs), list(range(network.signal_count))
    inverted = {
        at: neuron.fanins[0]
        for at, neuron in enumerate(network.neurons, network.first_neuron)
        if neuron[1:] == ((-1,), 0) and neuron.fanins[0] < FIRST_INPUT + ports
    }
    sources = {source: at for at, source in enumerate(sorted(set(inverted.values())), FIRST_INPUT + ports)}
    kept = [at for at in signal[FIRST_INPUT + ports :] if at not in inverted]
    for new, old in enumerate(kept, FIRST_INPUT + ports + len(sources)):
        signal[old] = new
    for old, source in inverted.items():
        signal[old] = sources[source]
    inputs = [*network.inputs, *(rail_name(network.inputs[source - FIRST_INPUT]) for source in sources)]
    neurons = [network.neurons[at - network.first_neuron] for at in kept if at >= network.first_neuron]
    return _rewired(network, inputs, [], neurons, signal)


def single_rail(network: Network) -> Network:
    """With each input `~a` replaced by an inverter of `a`: the network as the source knows it."""
    inverse = set(rails(network))
    if not inverse:
        return network
    inputs = [name for name in network.inputs if name not in inverse]
    place = {name: at for at, name in enumerate(inputs, FIRST_INPUT)}
    first, inverters = FIRST_INPUT + len(inputs) + len(network.delays), []
    for name in sorted(inverse, key=lambda name: (len(name), name)):
        place[name] = first + len(inverters)
        inverters.append(Neuron((place[name[1:]],), (-1,), 0))
    signal = [0, 1, *(place[name] for name in network.inputs), *range(FIRST_INPUT + len(inputs), first)]
    signal += range(network.first_neuron, network.signal_count)
    return _rewired(network, inputs, inverters, list(network.neurons), signal)


def _rewired(
    network: Network, inputs: list[str], new: list[Neuron], old: list[Neuron], signal: list[int]
) -> Network:
    for fanins, weights, threshold in old:
        terms: dict[int, int] = {}
        for fanin, weight in zip(fanins, weights):
            terms[signal[fanin]] = terms.get(signal[fanin], 0) + weight
        new.append(Neuron(tuple(terms), tuple(terms.values()), threshold))
    outputs = {name: signal[source] for name, source in network.outputs.items()}
    return Network(inputs, new, outputs, [d._replace(source=signal[d.source]) for d in network.delays])
