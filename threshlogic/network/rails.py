"""Dual-rail inputs: an input or delay named `~a` carries the inverse of the one named `a`."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence

from threshlogic.errors import InputError
from threshlogic.logic.names import fresh_names
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Delay, Neuron


def rail_name(name: str) -> str:
    return f"~{name}"


def check_rail_names(inputs: Sequence[str]) -> None:
    for name in rails(inputs):
        raise InputError(
            f"--non-negative needs the name {name} for the inverse of {name[1:]}, but it is taken"
        )


def rails(inputs: Sequence[str]) -> tuple[str, ...]:
    """The inputs that carry the inverse of another."""
    inverses = set(map(rail_name, inputs))
    return tuple([name for name in inputs if name in inverses])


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
    return _rewired(inputs, [], neurons, network.outputs, network.delays, signal)


def single_rail(network: Network) -> Network:
    """With each input `~a` replaced by an inverter of `a`: the network as the source knows it."""
    inverse = set(rails(network.inputs))
    if not inverse:
        return network
    inputs = [name for name in network.inputs if name not in inverse]
    place = {name: at for at, name in enumerate(inputs, FIRST_INPUT)}
    first = FIRST_INPUT + len(inputs) + len(network.delays)
    inverters: list[Neuron] = []
    for name in sorted(inverse, key=lambda name: (len(name), name)):
        place[name] = first + len(inverters)
        inverters.append(Neuron((place[name[1:]],), (-1,), 0))
    signal = [0, 1, *(place[name] for name in network.inputs), *range(FIRST_INPUT + len(inputs), first)]
    signal += range(network.first_neuron, network.signal_count)
    return _rewired(inputs, inverters, network.neurons, network.outputs, network.delays, signal)


def with_inverse_states(cut: Network, states: int, inverting: bool = True) -> Network:
    """Give a network whose delays are cut one more output for each: the inverse of its next state.

    Without `inverting` they are copies, which suits a network of don't-cares.
    """
    neurons, outputs = list(cut.neurons), dict(cut.outputs)
    for name, source in list(outputs.items())[len(outputs) - states :]:
        if inverting and source >= FIRST_INPUT:
            neurons.append(Neuron((source,), (-1,), 0))
            source = cut.first_neuron + len(neurons) - 1
        outputs[_unused(rail_name(name), outputs)] = source ^ (inverting and source < FIRST_INPUT)
    return Network(cut.inputs, neurons, outputs)


def closed_rails(cut: Network, inputs: Sequence[str], delays: Sequence[Delay]) -> Network:
    """Close the loops of a dual-rail network that has the outputs of `with_inverse_states`.

    Each inverse state that is read becomes a delay. What only the others need is dropped.
    """
    ports, place = list(cut.outputs.items()), {name: at for at, name in enumerate(cut.inputs, FIRST_INPUT)}
    outputs = dict(ports[: -2 * len(delays)])
    both = [*delays, *(Delay(rail_name(name), 0, 1 - initial) for name, _, initial in delays)]
    fed = zip(both, ports[len(outputs) :])
    states = {place[d.name]: d._replace(source=source) for d, (_, source) in fed if d.name in place}
    needed, stack = set[int](), [*outputs.values(), *(place[delay.name] for delay in delays)]
    while stack:
        if (signal := stack.pop()) not in needed:
            needed.add(signal)
            stack += cut.neurons[signal - cut.first_neuron].fanins if signal >= cut.first_neuron else ()
            stack += [states[signal].source] if signal in states else ()
    names = [
        name for name in cut.inputs if place[name] not in states and (name in inputs or place[name] in needed)
    ]
    kept = [signal for signal in sorted(needed) if signal >= cut.first_neuron]
    closed = [signal for signal in states if signal in needed]
    new = [0] * cut.signal_count
    for at, signal in enumerate([0, 1, *map(place.__getitem__, names), *closed, *kept]):
        new[signal] = at
    neurons = [cut.neurons[signal - cut.first_neuron] for signal in kept]
    return _rewired(names, [], neurons, outputs, [states[signal] for signal in closed], new)


def _unused(name: str, taken: Container[str]) -> str:
    return next(fresh_names(name, taken)) if name in taken else name


def _rewired(
    inputs: list[str],
    new: list[Neuron],
    old: Iterable[Neuron],
    outputs: Mapping[str, int],
    delays: Iterable[Delay],
    signal: list[int],
) -> Network:
    for fanins, weights, threshold in old:
        terms: dict[int, int] = {}
        for fanin, weight in zip(fanins, weights):
            terms[signal[fanin]] = terms.get(signal[fanin], 0) + weight
        new.append(Neuron(tuple(terms), tuple(terms.values()), threshold))
    outputs = {name: signal[source] for name, source in outputs.items()}
    return Network(inputs, new, outputs, [d._replace(source=signal[d.source]) for d in delays])
