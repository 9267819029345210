"""A user's networkx graph as the shape of a question."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from threshlogic.errors import InputError
from threshlogic.evidence.shapes import Shape, Task
from threshlogic.exact.fitting import with_ports
from threshlogic.logic.names import listing
from threshlogic.logic.table import TruthTable
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.network.ordering import topological_order

if TYPE_CHECKING:
    import networkx as nx


class Wiring(NamedTuple):
    task: Task
    shape: Shape
    labels: tuple[str, ...]

    @classmethod
    def of(cls, graph: nx.DiGraph[Any], table: TruthTable, limits: Limits) -> Wiring:
        import networkx as nx

        if not isinstance(graph, nx.DiGraph):
            raise InputError(f"expected a networkx DiGraph, got a {type(graph).__name__}")
        task = Task.whole(table, limits)
        for node in graph:
            if (node in task.ports) == bool(graph.pred[node]):
                fault = "is an input, but has edges" if graph.pred[node] else "is no input, and has no edge"
                raise InputError(f"node {node!r} {fault} into it; the inputs are {listing(task.ports)}")
        order = topological_order({node: graph.pred[node] for node in graph if node not in task.ports})
        signals = {node: signal for signal, node in enumerate([*task.ports, *order])}
        ends = [node for node in order if not graph.succ[node]]
        nodes = {name: name for name in table.outputs if name in order} | graph.graph.get("outputs", {})
        if len(ends) == len(table.outputs) == 1:
            nodes.setdefault(table.outputs[0], ends[0])
        if missing := [name for name in table.outputs if nodes.get(name) not in order]:
            raise InputError(f"no neuron of the graph is named as the output {listing(missing)}")
        wiring = tuple([tuple(sorted(signals[fanin] for fanin in graph.pred[node])) for node in order])
        drivers = tuple([order.index(nodes[name]) for name in table.outputs])
        shape = Shape.of(len(order), limits)._replace(wiring=wiring, drivers=drivers)
        return cls(task, shape, tuple(map(str, order)))

    def named(self, network: Network) -> Network:
        network = with_ports(network, self.task)
        return Network(network.inputs, network.neurons, network.outputs, labels=self.labels)
