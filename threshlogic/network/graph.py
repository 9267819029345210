"""A network as a networkx `DiGraph`, both ways.

A node is a signal's name, and its `kind` is "input", "neuron" or "delay". A neuron has a
`threshold`, and each edge into it a `weight`. A delay has an `initial` value and one edge in, or
else a `constant` that it reads. `graph.graph["outputs"]` maps each output's name to a node, or to
`False` or `True` for a constant. A neuron's `physical_threshold`, if any, is text such as "3/2".
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from numbers import Real
from typing import TYPE_CHECKING, Any, cast

from threshlogic.errors import InputError
from threshlogic.network.neuron import FIRST_INPUT, Delay, Neuron
from threshlogic.network.ordering import topological_order
from threshlogic.network.parts import Parts
from threshlogic.network.tolerance import is_safe

if TYPE_CHECKING:
    import networkx as nx


def graph_of(network: Parts, names: Sequence[str]) -> nx.DiGraph[str]:
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.graph["outputs"] = {
        name: bool(signal) if signal < FIRST_INPUT else names[signal]
        for name, signal in network.outputs.items()
    }
    graph.add_nodes_from(network.inputs, kind="input")
    for delay in network.delays:
        graph.add_node(delay.name, kind="delay", initial=delay.initial)
    for name, neuron in zip(names[network.first_neuron :], network.neurons):
        graph.add_node(name, kind="neuron", threshold=neuron.threshold)
        for fanin, weight in zip(neuron.fanins, neuron.weights):
            graph.add_edge(names[fanin], name, weight=weight)
    for name, physical in zip(names[network.first_neuron :], network.physical):
        graph.nodes[name]["physical_threshold"] = str(physical)
    for delay in network.delays:
        if delay.source < FIRST_INPUT:
            graph.nodes[delay.name]["constant"] = delay.source
        else:
            graph.add_edge(names[delay.source], delay.name)
    nx.freeze(graph)
    return graph


def parts_of(graph: nx.DiGraph[Any]) -> Parts:
    """Read a graph. A node with no `kind` is a neuron if it has a threshold, and else an input.

    With no `outputs`, each neuron that nothing reads is one.
    """
    if not graph.is_directed() or graph.is_multigraph():
        raise InputError(f"expected a networkx DiGraph, got a {type(graph).__name__}")
    nodes: dict[str, list[Any]] = {"input": [], "delay": [], "neuron": []}
    for node, data in graph.nodes(data=True):
        kind = data.get("kind", "neuron" if "threshold" in data else "input")
        if kind not in nodes:
            raise InputError(f"node {node!r}: the kind must be input, neuron or delay, got {kind!r}")
        if kind == "input" and graph.pred[node]:
            raise InputError(f"node {node!r} has edges into it, so it needs to be a neuron with a threshold")
        nodes[kind].append(node)
    order = topological_order({node: graph.pred[node] for node in nodes["neuron"]})
    signals = {node: i for i, node in enumerate(nodes["input"] + nodes["delay"] + order, FIRST_INPUT)}
    outputs = {}
    for name, node in graph.graph.get("outputs", {n: n for n in order if not graph.succ[n]}).items():
        if not isinstance(node, bool) and node not in signals:
            raise InputError(f"output {name} reads {node!r}, which is no node of the graph")
        outputs[str(name)] = int(node) if isinstance(node, bool) else signals[node]
    neurons = tuple(_neuron(graph, node, signals) for node in order)
    given = [(graph.nodes[node].get("physical_threshold"), n, node) for n, node in zip(neurons, order)]
    return Parts(
        inputs=tuple(map(str, nodes["input"])),
        neurons=neurons,
        outputs=outputs,
        delays=tuple(_delay(graph, node, signals) for node in nodes["delay"]),
        labels=tuple(map(str, order)),
        physical=tuple(_physical(*each) for each in given if each[0] is not None),
    )


def _neuron(graph: nx.DiGraph[Any], node: Any, signals: dict[Any, int]) -> Neuron:
    edges = graph.pred[node]
    weights = [_whole(data.get("weight"), f"the weight of {u!r} -> {node!r}") for u, data in edges.items()]
    threshold = _whole(graph.nodes[node].get("threshold"), f"the threshold of {node!r}")
    return Neuron(tuple(signals[fanin] for fanin in edges), tuple(weights), threshold)


def _physical(value: Any, neuron: Neuron, node: Any) -> Fraction:
    """An edit to a neuron must not leave it with the physical threshold of another."""
    with suppress(ValueError, ZeroDivisionError):
        if is_safe(neuron, Fraction(0), physical := Fraction(str(value))):
            return physical
    raise InputError(f"the physical threshold {value!r} does not suit {node!r}; mend it, or remove them all")


def _delay(graph: nx.DiGraph[Any], node: Any, signals: dict[Any, int]) -> Delay:
    data = graph.nodes[node]
    sources = [signals[source] for source in graph.pred[node]]
    if data.get("constant") in (0, 1):
        sources.append(int(data["constant"]))
    if len(sources) != 1:
        raise InputError(f"delay {node!r} must read exactly one signal, but reads {len(sources)}")
    return Delay(str(node), sources[0], _whole(data.get("initial", 0), f"the initial value of {node!r}"))


def _whole(value: Any, what: str) -> int:
    if not isinstance(value, Real) or value % 1 != 0:
        raise InputError(f"{what} must be a whole number, got {value!r}")
    return int(cast(float, value))
