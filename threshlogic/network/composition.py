"""Make networks from networks: wire them together, fix inputs, take cones, cut and close loops."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from threshlogic.errors import InputError
from threshlogic.logic.bits import as_bits
from threshlogic.logic.names import check_names, listing
from threshlogic.network.builder import Builder
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Delay, Neuron
from threshlogic.network.ordering import topological_order


def compose(*networks: Network, outputs: Sequence[str] | None = None) -> Network:
    """Wire networks together: an input reads another network's output of the same name, if there is one.

    Other inputs of one name are shared. The outputs are those that no other network reads, unless
    `outputs` lists them. Networks may feed each other, provided that each loop has a delay.
    """
    check_names([name for network in networks for name in network.outputs], "output")
    driver = {name: (i, signal) for i, n in enumerate(networks) for name, signal in n.outputs.items()}
    builder = Builder()
    literal: dict[tuple[int, int], int] = {}
    reads: dict[tuple[int, int], list[tuple[int, int]]] = {}
    wires = set()
    for part, network in enumerate(networks):
        literal[part, 0], literal[part, 1] = 0, 1
        for signal, name in enumerate(network.inputs, FIRST_INPUT):
            if name in driver and driver[name][0] != part:
                reads[part, signal] = [driver[name]]
                wires.add(name)
            else:
                literal[part, signal] = builder.input(name)
        for signal, delay in enumerate(network.delays, FIRST_INPUT + len(network.inputs)):
            literal[part, signal] = builder.delay(delay.name, delay.initial)
        for signal, neuron in enumerate(network.neurons, network.first_neuron):
            reads[part, signal] = [(part, fanin) for fanin in neuron.fanins]
    for part, signal in topological_order(reads, lambda key: networks[key[0]].names[key[1]]):
        operands = [literal[key] for key in reads[part, signal]]
        index = signal - networks[part].first_neuron
        _, weights, threshold = networks[part].neurons[index] if index >= 0 else ((), (1,), 1)
        literal[part, signal] = builder.neuron(operands, weights, threshold)
    for part, network in enumerate(networks):
        for signal, delay in enumerate(network.delays, FIRST_INPUT + len(network.inputs)):
            builder.feed(literal[part, signal], literal[part, delay.source])
    _check_known(outputs or (), driver, "output")
    for name in [name for name in driver if name not in wires] if outputs is None else outputs:
        builder.output(name, literal[driver[name]])
    return builder.build()


def rename(network: Network, names: Mapping[str, str]) -> Network:
    """The same network with some inputs, outputs or delays renamed."""
    _check_known(names, [*network.inputs, *network.outputs, *(d.name for d in network.delays)], "port")
    outputs = [names.get(name, name) for name in network.outputs]
    check_names(outputs, "output")
    return Network(
        [names.get(name, name) for name in network.inputs],
        network.neurons,
        dict(zip(outputs, network.outputs.values())),
        [delay._replace(name=names.get(delay.name, delay.name)) for delay in network.delays],
        physical=network.physical,
    )


def fix(network: Network, values: Mapping[str, int] | None = None, /, **more: int) -> Network:
    """The network with some inputs tied to 0 or 1, less the neurons that this makes constant."""
    given = {**(values or {}), **more}
    _check_known(given, network.inputs, "input")
    bits = dict(zip(given, as_bits(list(given.values()), "input values").tolist()))
    opened, builder = cut_delays(network), Builder()
    signals = builder.include(opened, [bits[n] if n in bits else builder.input(n) for n in opened.inputs])
    for name, signal in opened.outputs.items():
        builder.output(name, signals[signal])
    return restore_delays(builder.build(), network.delays)


def cone(network: Network, *outputs: str) -> Network:
    """The part of a network that some outputs depend on, with only the inputs that it reads."""
    _check_known(outputs, network.outputs, "output")
    first_delay = FIRST_INPUT + len(network.inputs)
    pending, seen = [network.outputs[name] for name in outputs], {0, 1}
    while pending:
        signal = pending.pop()
        if signal not in seen:
            seen.add(signal)
            if signal >= network.first_neuron:
                pending += network.neurons[signal - network.first_neuron].fanins
            elif signal >= first_delay:
                pending.append(network.delays[signal - first_delay].source)
    new = {signal: number for number, signal in enumerate(sorted(seen))}
    neurons = [n for signal, n in enumerate(network.neurons, network.first_neuron) if signal in new]
    return Network(
        [name for signal, name in enumerate(network.inputs, FIRST_INPUT) if signal in new],
        _renumbered(neurons, new),
        {name: new[network.outputs[name]] for name in outputs},
        [d._replace(source=new[d.source]) for s, d in enumerate(network.delays, first_delay) if s in new],
        [label for signal, label in enumerate(network.labels, network.first_neuron) if signal in new],
        [value for signal, value in enumerate(network.physical, network.first_neuron) if signal in new],
    )


def cut_delays(network: Network) -> Network:
    """Turn each delay `q` into a last input `q` and a last output `next(q)`. Signals keep their numbers."""
    if not network.delays:
        return network
    outputs = [*network.outputs, *(f"next({delay.name})" for delay in network.delays)]
    check_names(outputs, "output")
    inputs = [*network.inputs, *(delay.name for delay in network.delays)]
    return Network(
        inputs, network.neurons, dict(zip(outputs, network.sinks)), (), network.labels, network.physical
    )


def restore_delays(network: Network, delays: Sequence[Delay]) -> Network:
    """The inverse of `cut_delays`, for a network with the ports that it gave."""
    if not delays:
        return network
    outputs = list(network.outputs.items())
    closed = [delay._replace(source=signal) for delay, (_, signal) in zip(delays, outputs[-len(delays) :])]
    inputs = network.inputs[: -len(delays)]
    return Network(
        inputs, network.neurons, dict(outputs[: -len(delays)]), closed, network.labels, network.physical
    )


def _renumbered(neurons: Iterable[Neuron], new: Mapping[int, int]) -> list[Neuron]:
    return [Neuron(tuple([new[fanin] for fanin in fanins]), w, t) for fanins, w, t in neurons]


def _check_known(names: Iterable[str], known: Iterable[str], kind: str) -> None:
    if unknown := sorted(set(names).difference(known)):
        raise InputError(f"no {kind} is named {listing(unknown)}; there are {listing(known)}")
