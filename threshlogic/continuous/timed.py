"""A graph of timed cells. Each obeys τ·du/dt = −u + Σ w·x − h, and shows f(u). Loops are allowed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from threshlogic.continuous.activations import Activation, Logistic, soft_step
from threshlogic.continuous.gaps import gap_of
from threshlogic.continuous.reals import Reals, positive, real, reals
from threshlogic.continuous.wiring import Wiring
from threshlogic.errors import InputError
from threshlogic.logic.names import check_names, fresh_names, listing
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.network.ordering import LoopError, topological_order

if TYPE_CHECKING:
    import networkx as nx

Taus = float | Mapping[str, float]
"""One τ for all cells, or a τ for each of some. The name `*` stands for all others."""

MOST_SUM_BITS = 40  # beyond that, a float's rounding eats into a margin of 1/2


@dataclass(frozen=True)
class TimedCell:
    name: str
    weights: Mapping[str, float]  # by the name of an input or a cell
    threshold: float = 0.0  # h
    tau: float = 1.0  # 0 is instant
    activation: Activation = field(default_factory=Logistic)
    initial: float | None = None  # u at time 0. By default the cell is at rest, or at 0 if it is in a loop.

    def __post_init__(self) -> None:
        name = self.name
        if not isinstance(self.weights, Mapping):
            raise InputError(f"the weights of {name} must map names to numbers")
        if not isinstance(self.activation, Activation):
            raise InputError(f"the activation of {name} must be an Activation, got {self.activation!r}")
        checked = {
            "weights": {x: real(w, f"the weight of {x} in {name}") for x, w in self.weights.items()},
            "threshold": real(self.threshold, f"the threshold of {name}"),
            "tau": _tau(self.tau, f"the τ of {name}"),
            "initial": None if self.initial is None else real(self.initial, f"the initial value of {name}"),
        }
        for key, value in checked.items():
            object.__setattr__(self, key, value)
        if self.tau == 0 and self.initial is not None:
            raise InputError(f"{name} has τ = 0, so it has no state and can have no initial value")


class TimedNetwork:
    """Named inputs, timed cells in any order, and outputs: names of signals, or a mapping to them.

    With no `outputs`, they are the cells that no cell reads, or all cells if there are none such.
    """

    def __init__(
        self,
        inputs: Iterable[str],
        cells: Iterable[TimedCell],
        outputs: Mapping[str, str] | Iterable[str] | None = None,
    ) -> None:
        self.inputs, self.cells = tuple(inputs), tuple(cells)
        names = [cell.name for cell in self.cells]
        check_names([*self.inputs, *names], "input or cell")
        if outputs is None:
            read = {source for cell in self.cells for source in cell.weights}
            outputs = [name for name in names if name not in read] or names
        check_names(outputs := outputs if isinstance(outputs, Mapping) else list(outputs), "output")
        self.outputs = MappingProxyType(
            dict(outputs) if isinstance(outputs, Mapping) else {x: x for x in outputs}
        )
        if not self.outputs:
            raise InputError("a timed network needs at least one output")
        self._check_wires({*self.inputs, *names})

    def _check_wires(self, known: set[str]) -> None:
        wires = [(cell.name, source) for cell in self.cells for source in cell.weights]
        for reader, source in [*wires, *((f"output {name}", x) for name, x in self.outputs.items())]:
            if not isinstance(source, str) or source not in known:
                raise InputError(f"{reader} reads {source!r}, which is no input or cell")
        try:
            topological_order({cell.name: cell.weights for cell in self.cells if cell.tau == 0})
        except LoopError as error:
            raise InputError(
                f"every τ is 0 on the loop through {listing(error.loop)}; one must be above 0"
            ) from None

    @classmethod
    def from_network(
        cls, network: Network, gain: float, tau: Taus = 1.0, activation: str = "logistic"
    ) -> TimedNetwork:
        """Smooth each neuron, with its threshold midway between its nearest false and true sums."""
        if network.delays:
            raise InputError("timed cells have no clock; cut_delays turns a network's delays into ports")
        function, names, cells = soft_step(activation, positive(gain, "the gain")), list(network.names), []
        for name, neuron in zip(names[network.first_neuron :], network.neurons):
            if sum(map(abs, neuron.weights)).bit_length() > MOST_SUM_BITS:
                raise InputError(
                    f"the weights of {name} add up to 2^{MOST_SUM_BITS} or more, which is too much to "
                    "simulate in floating point; compile with --max-weight"
                )
            weights = {names[fanin]: weight for fanin, weight in zip(neuron.fanins, neuron.weights)}
            cells.append(TimedCell(name, weights, gap_of(neuron).middle, 1.0, function))
        fresh = fresh_names("constant", {*names, *network.outputs})
        for bit in sorted(set(network.outputs.values()).intersection(range(FIRST_INPUT))):
            names[bit] = next(fresh)
            cells.append(TimedCell(names[bit], {}, 0.5 - bit, 1.0, soft_step("ramp", 4)))
        outputs = {name: names[signal] for name, signal in network.outputs.items()}
        return cls(network.inputs, cells, outputs).with_tau(tau)

    def with_tau(self, tau: Taus) -> TimedNetwork:
        """The same weights with other time constants. An output's name stands for its cell."""
        given = dict(tau) if isinstance(tau, Mapping) else {"*": tau}
        others = _tau(given.pop("*"), "τ") if "*" in given else None
        taus = {cell.name: cell.tau if others is None else others for cell in self.cells}
        for name, value in given.items():
            if (cell := name if name in taus else self.outputs.get(name)) not in taus:
                raise InputError(f"cannot set the τ of {name!r}: the cells are {listing(taus)}")
            taus[cell] = value
        cells = [
            cell if cell.tau == taus[cell.name] else replace(cell, tau=taus[cell.name]) for cell in self.cells
        ]
        return TimedNetwork(self.inputs, cells, self.outputs)

    @property
    def taus(self) -> dict[str, float]:
        return {cell.name: cell.tau for cell in self.cells}

    @cached_property
    def wiring(self) -> Wiring:
        return Wiring(self)

    def evaluate_batch(self, rows: ArrayLike) -> Reals:
        """The (rows, outputs) values at rest, on (rows, inputs) real numbers."""
        values, wiring = reals(rows, "the input values"), self.wiring
        if values.ndim != 2 or values.shape[1] != len(self.inputs):
            raise InputError(f"expected an array of shape (rows, {len(self.inputs)}), got {values.shape}")
        wiring.refuse_feedback("a value at rest")
        parts = np.array_split(values, 1 + len(values) // wiring.batch)
        return np.concatenate([wiring.at_rest(part.T)[wiring.outputs].T for part in parts])

    @property
    def graph(self) -> nx.DiGraph[str]:
        """A new networkx graph. A cell's node has its fields as attributes, and each edge a `weight`."""
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.graph["outputs"] = dict(self.outputs)
        graph.add_nodes_from(self.inputs)
        graph.add_nodes_from((c.name, {key: getattr(c, key) for key in _ATTRIBUTES}) for c in self.cells)
        graph.add_weighted_edges_from((x, c.name, w) for c in self.cells for x, w in c.weights.items())
        return graph

    @classmethod
    def from_networkx(cls, graph: nx.DiGraph[str]) -> TimedNetwork:
        """The inverse of `graph`. A node with no edge into it and none of a cell's fields is an input."""
        inputs, cells = [], []
        for node, data in graph.nodes(data=True):
            fields = {key: data[key] for key in _ATTRIBUTES if key in data}
            weights: dict[str, Any] = {
                source: edge.get("weight") for source, edge in graph.pred[node].items()
            }
            if fields or weights:
                cells.append(TimedCell(node, weights, **fields))
            else:
                inputs.append(node)
        return cls(inputs, cells, graph.graph.get("outputs"))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TimedNetwork):
            return NotImplemented
        return (self.inputs, self.cells, self.outputs) == (other.inputs, other.cells, other.outputs)

    def __reduce__(self) -> tuple[Any, ...]:
        return TimedNetwork, (self.inputs, self.cells, dict(self.outputs))

    def __repr__(self) -> str:
        return f"<TimedNetwork of {len(self.inputs)} inputs and {len(self.cells)} cells>"


_ATTRIBUTES = ("threshold", "tau", "activation", "initial")


def _tau(value: float, what: str) -> float:
    return positive(value, what) if real(value, what, 0) else 0.0
