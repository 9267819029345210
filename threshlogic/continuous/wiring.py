"""A timed network in flat arrays, and its values at rest.

Signal 0 is the constant 1; then come the inputs, and the cells in the network's order. A cell's first
wire reads the constant with the weight −h, so that a threshold is spread and learnt like any weight.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from threshlogic.continuous.activations import Activation, Identity
from threshlogic.continuous.reals import Indices, Reals
from threshlogic.errors import InputError
from threshlogic.logic.names import listing
from threshlogic.network.ordering import LoopError, topological_order

if TYPE_CHECKING:
    from threshlogic.continuous.timed import TimedNetwork

_BATCH_VALUES = 1 << 21


class Wiring:
    def __init__(self, network: TimedNetwork) -> None:
        cells = network.cells
        self.names = ["", *network.inputs, *(cell.name for cell in cells)]
        self.signal = {name: signal for signal, name in enumerate(self.names) if signal}
        self.first_cell = first = 1 + len(network.inputs)
        self.reads = {s: [self.signal[x] for x in cell.weights] for s, cell in enumerate(cells, first)}
        self.output_names = tuple(network.outputs)
        self.outputs = np.array([self.signal[name] for name in network.outputs.values()], np.intp)
        # For each signal:
        self.activations: list[Activation] = [*[Identity()] * first, *(cell.activation for cell in cells)]
        self.tau = np.array([0.0] * first + [cell.tau for cell in cells])
        self.initial = {s: cell.initial for s, cell in enumerate(cells, first) if cell.initial is not None}
        counts = [0] * first + [1 + len(cell.weights) for cell in cells]
        self.start = np.cumsum([0, *counts])  # signal s owns the wires start[s]:start[s + 1]
        # For each wire:
        self.reader = np.repeat(np.arange(len(counts)), counts)
        self.source = np.array([x for reads in self.reads.values() for x in (0, *reads)], np.intp)
        self.weight = np.array([w for cell in cells for w in (-cell.threshold, *cell.weights.values())])
        self.batch = max(16, _BATCH_VALUES // len(self.names))  # how many cases to evaluate at once

    @cached_property
    def in_loops(self) -> list[int]:
        """The cells that can reach themselves."""
        try:
            topological_order(self.reads)
        except LoopError:
            import networkx as nx

            groups = nx.strongly_connected_components(nx.DiGraph(self.reads))
            return sorted(
                s for group in groups for s in group if len(group) > 1 or s in self.reads.get(s, ())
            )
        return []

    def refuse_feedback(self, wanted: str) -> None:
        if self.in_loops:
            raise InputError(
                f"{wanted} needs a network without feedback, and there is a loop through "
                f"{listing(self.names[s] for s in self.in_loops)}; drive it with waveforms instead"
            )

    def levels(self, signals: Indices) -> Reals:
        """The (2, signals) values that stand for false and true."""
        return np.array([self.activations[signal].levels for signal in signals]).T

    def kinds(self, signals: Indices) -> dict[Activation, list[int]]:
        """For each activation, the positions in `signals` of those that have it."""
        kinds = defaultdict(list)
        for at, signal in enumerate(signals.tolist()):
            kinds[self.activations[signal]].append(at)
        return kinds

    def activities(self, signals: Indices, potentials: Reals) -> Reals:
        """The values of some signals, from their potentials. The first axis is that of the signals."""
        values = np.empty_like(potentials)
        for activation, at in self.kinds(signals).items():
            values[at] = activation(potentials[at])
        return values

    @cached_property
    def _order(self) -> list[int]:
        return topological_order(self.reads)

    def at_rest(self, inputs: Reals, weights: Reals | None = None) -> Reals:
        """The (signals, ...) values on (inputs, ...) values and (wires, ...) weights, which broadcast."""
        return self._sweep(self._order, inputs, self.weight if weights is None else weights, {})[1]

    def starting_potentials(self, inputs: Reals, weights: Reals, from_rest: bool) -> Reals:
        """The (signals, ...) potentials at time 0. `from_rest` ignores the cells' initial values."""
        held = {signal: 0.0 for signal in self.in_loops if self.tau[signal]}
        if not from_rest:
            held |= self.initial
        order = topological_order({s: () if s in held else reads for s, reads in self.reads.items()})
        return self._sweep(order, inputs, weights, held)[0]

    def _sweep(
        self, order: list[int], inputs: Reals, weights: Reals, held: dict[int, float]
    ) -> tuple[Reals, Reals]:
        shape = (len(self.names), *np.broadcast_shapes(inputs.shape[1:], weights.shape[1:]))
        potentials, values = np.ones(shape), np.ones(shape)
        potentials[1 : self.first_cell] = values[1 : self.first_cell] = inputs
        for signal in order:
            if signal in held:
                potentials[signal] = held[signal]
            else:
                wires = slice(self.start[signal], self.start[signal + 1])
                potentials[signal] = np.einsum("i...,i...->...", weights[wires], values[self.source[wires]])
            values[signal] = self.activations[signal](potentials[signal])
        return potentials, values
