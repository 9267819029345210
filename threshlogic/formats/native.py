"""Our own JSON format, which holds any network exactly. docs/formats.md describes it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from threshlogic.errors import InputError
from threshlogic.formats.json_text import json_block, json_document, json_member
from threshlogic.formats.native_radial import ratio, ratio_text, squared_radius
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.text import excerpt
from threshlogic.logic.names import check_names
from threshlogic.logic.table import TruthTable
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Delay, Neuron
from threshlogic.network.specification import Specification
from threshlogic.network.variants import Radial, SigmaPi, Variant, VariantNetwork

FORMAT, VERSION = "threshlogic-network", 1
TIMED_FORMAT = "threshlogic-timed"
_EXACT = 1 << 53  # many JSON parsers round numbers from here on, so those are written as hexadecimal text


def write(specification: Specification) -> bytes:
    network = specification.variant or specification.network
    members = [f'"format": "{FORMAT}"', f'"version": {VERSION}', *_members(network)]
    if not specification.named:
        members.append('"named": false')
    if specification.dont_cares:
        members.append(f'"dont_cares": {json_block("{}", _members(specification.dont_cares))}')
    return (json_block("{}", members) + "\n").encode()


def _members(network: Network | VariantNetwork) -> list[str]:
    names = ["false", "true", *map(json.dumps, network.names[FIRST_INPUT:])]
    delays = [
        f'{{"name": {json.dumps(name)}, "source": {names[source]}, "initial": {int(initial)}}}'
        for name, source, initial in network.delays
    ]
    made: Sequence[Neuron | Variant] = network.neurons
    labels = names[len(names) - len(made) :]
    neurons = [f'{{"name": {name}, {_neuron_members(n, names)}}}' for name, n in zip(labels, made)]
    for at, physical in enumerate(network.physical if isinstance(network, Network) else ()):
        neurons[at] = f'{neurons[at][:-1]}, "physical_threshold": {ratio_text(physical)}}}'
    outputs = [f'{{"name": {json.dumps(name)}, "source": {names[s]}}}' for name, s in network.outputs.items()]
    return [
        f'"inputs": {json.dumps(network.inputs)}',
        f'"delays": {json_block("[]", delays)}',
        f'"neurons": {json_block("[]", neurons)}',
        f'"outputs": {json_block("[]", outputs)}',
    ]


def _neuron_members(neuron: Neuron | Variant, names: list[str]) -> str:
    if isinstance(neuron, Neuron):
        terms = ", ".join([f"{names[f]}: {_number(w)}" for f, w in zip(neuron.fanins, neuron.weights)])
        return f'"weights": {{{terms}}}, "threshold": {_number(neuron.threshold)}'
    if isinstance(neuron, Radial):
        centre = ", ".join([f"{names[f]}: {ratio_text(c)}" for f, c in zip(neuron.fanins, neuron.centre)])
        return f'"centre": {{{centre}}}, "squared_radius": {ratio_text(neuron.squared_radius)}'
    products = [
        f'{{"of": [{", ".join([names[signal] for signal in term])}], "weight": {_number(weight)}}}'
        for term, weight in zip(neuron.terms, neuron.weights)
    ]
    return f'"products": {json_block("[]", products)}, "threshold": {_number(neuron.threshold)}'


def _number(value: int) -> str:
    return str(value) if -_EXACT < value < _EXACT else f'"{value:#x}"'


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    document = json_document(data, origin, Decimal)
    if isinstance(document, dict) and document.keys() == {"inputs", "outputs"}:
        return Specification(_table(document))
    if isinstance(document, dict) and document.get("format") == TIMED_FORMAT:
        raise InputError(f"{origin} holds timed cells, which only `analog` and `train --target` take")
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'{origin}: expected a JSON object with "format": "{FORMAT}"')
    if (version := json_member(document, "version", int, "the file")) != VERSION:
        raise InputError(f"{origin}: this file has version {version}, but this release reads only {VERSION}")
    exdc = _network(document["dont_cares"]) if "dont_cares" in document else None
    exdc = exdc.lowered if isinstance(exdc, VariantNetwork) else exdc
    network, named = _network(document), json_member(document, "named", bool, "the file", True)
    if isinstance(network, VariantNetwork):
        return Specification(network.lowered, exdc, named, variant=network)
    return Specification(network, exdc, named)


def _names(document: Any) -> list[str]:
    inputs: list[str] = json_member(document, "inputs", list, "the file")
    if not all(isinstance(name, str) for name in inputs):
        raise InputError('"inputs" must be a list of names')
    return inputs


def _table(document: dict[str, Any]) -> TruthTable:
    """What `threshlogic table --json` prints."""
    outputs = json_member(document, "outputs", dict, "the file")
    columns = {name: json_member(outputs, name, str, 'a table\'s "outputs"') for name in outputs}
    return TruthTable.from_strings(_names(document), columns)


def _network(document: Any) -> Network | VariantNetwork:
    inputs = _names(document)
    delays = json_member(document, "delays", list, "the network", [])
    entries = json_member(document, "neurons", list, "the network")
    states = [json_member(delay, "name", str, "every delay") for delay in delays]
    labels = [json_member(entry, "name", str, "every neuron") for entry in entries]
    signals = {name: signal for signal, name in enumerate([*inputs, *states, *labels], FIRST_INPUT)}

    def signal_of(source: Any, reader: str) -> int:
        if isinstance(source, bool):
            return int(source)
        if not isinstance(source, str) or source not in signals:
            raise InputError(f"{reader} reads {excerpt(str(source))}, which is no input, delay or neuron")
        return signals[source]

    neurons: list[Any] = []
    for name, entry in zip(labels, entries):
        if "products" in entry or "centre" in entry:
            neurons.append(_variant(entry, name, signal_of))
            continue
        terms = json_member(entry, "weights", dict, f"neuron {name}")
        fanins = tuple([signals.get(source) or signal_of(source, name) for source in terms])
        weights = tuple([w if type(w) is int else _whole(w, f"a weight of {name}") for w in terms.values()])
        neurons.append(Neuron(fanins, weights, _whole(entry.get("threshold"), f"the threshold of {name}")))
    outputs = json_member(document, "outputs", list, "the network")
    check_names([json_member(output, "name", str, "every output") for output in outputs], "output")
    closed = [
        Delay(name, signal_of(delay.get("source"), name), json_member(delay, "initial", int, f"delay {name}"))
        for name, delay in zip(states, delays)
    ]
    sinks = {
        output["name"]: signal_of(output.get("source"), f"output {output['name']}") for output in outputs
    }
    if all(type(neuron) is Neuron for neuron in neurons):
        given = [
            (name, e["physical_threshold"]) for name, e in zip(labels, entries) if "physical_threshold" in e
        ]
        physical = [ratio(value, f"the physical threshold of {name}") for name, value in given]
        return Network(inputs, neurons, sinks, closed, labels, physical)
    variants = [SigmaPi.of(neuron) if isinstance(neuron, Neuron) else neuron for neuron in neurons]
    return VariantNetwork(inputs, variants, sinks, closed, labels)


def _variant(entry: dict[str, Any], name: str, signal_of: Callable[[Any, str], int]) -> Variant:
    if len(entry.keys() & {"weights", "products", "centre"}) > 1:
        raise InputError(f'neuron {name} may have only one of "weights", "products" and "centre"')
    if "centre" in entry:
        given = json_member(entry, "centre", dict, f"neuron {name}")
        centre = tuple([ratio(c, f"a coordinate of {name}") for c in given.values()])
        return Radial(tuple([signal_of(s, name) for s in given]), centre, squared_radius(entry, centre, name))
    products = json_member(entry, "products", list, f"neuron {name}")
    factors = [json_member(product, "of", list, f"every product of {name}") for product in products]
    return SigmaPi(
        tuple([tuple([signal_of(source, name) for source in term]) for term in factors]),
        tuple([_whole(product.get("weight"), f"a weight of {name}") for product in products]),
        _whole(entry.get("threshold"), f"the threshold of {name}"),
    )


def _whole(value: Any, what: str) -> int:
    if isinstance(value, str) and re.fullmatch("-?0x[0-9a-fA-F]+", value):
        return int(value, 16)
    if type(value) is not int:
        raise InputError(f"{what} must be a whole number, got {excerpt(str(value))}")
    return value
