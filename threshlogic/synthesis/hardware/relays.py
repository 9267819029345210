"""Add the relays that a limit on fan-out, or layers, call for."""

from __future__ import annotations

from collections.abc import Iterable
from heapq import heapify, heappop, heappush

import numpy as np

from threshlogic.budget import Deadline
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.network.ordering import topological_order
from threshlogic.solvers.differences import cheapest

_MOST_WIRES = 60_000  # the levels of a larger network are not worth a linear program
_Load = tuple[int, int]  # a reader, and the place among its fan-ins; sinks are the fan-ins of `_SINKS`
_SINKS = -1


class Wiring:
    """Neurons that can be rewired. Those before `free` are ports, or rails that count as ports."""

    def __init__(self, first: int, free: int, neurons: Iterable[Neuron], sinks: Iterable[int]) -> None:
        self._first, self._free = first, free
        self._tunings = {at: neuron[1:] for at, neuron in enumerate(neurons, first)}
        self._fanins = {at: list(neuron.fanins) for at, neuron in enumerate(neurons, first)}
        self._fanins[_SINKS] = list(sinks)

    def finished(self) -> tuple[list[Neuron], list[int]]:
        """The neurons, of which the rails stay first, and the sinks."""
        order = [*range(self._first, self._free), *self._order()]
        new = dict(zip([*range(self._first), *order], range(self._first + len(order))))
        neurons = [
            Neuron(tuple([new[fanin] for fanin in self._fanins[at]]), *self._tunings[at]) for at in order
        ]
        return neurons, [new[sink] for sink in self._fanins[_SINKS]]

    def limit_fanout(self, most: int, inverting: bool) -> bool:
        """Give each busy signal a tree of relays, whose deep end serves the readers that can wait.

        The tree is Huffman's (Hoover, Klawe and Pippenger, 1984). With `inverting`, a relay is two
        inverters. Returns False if a tree is needed and `most` is 1.
        """
        loads, height = self._loads(), {_SINKS: 0}
        for signal in reversed([*range(FIRST_INPUT, self._free), *self._order()]):
            queue = [(height[load[0]], load) for load in loads.get(signal, ())]
            if len(queue) > most == 1:
                return False
            heapify(queue)
            while len(queue) > most:
                taken = [heappop(queue) for _ in range(min(most, len(queue) - most + 1))]
                last = first = self._relay(signal, inverting)
                if inverting:
                    last = self._relay(first, inverting)
                for _, (reader, place) in taken:
                    self._fanins[reader][place] = last
                height[first] = taken[-1][0] + 1 + inverting
                heappush(queue, (height[first], (first, 0)))
            height[signal] = 1 + max([0, *(waits for waits, _ in queue)])
        return True

    def layer(self, deadline: Deadline) -> None:
        """Put each neuron in the layer that makes the relays fewest, and add those."""
        loads = self._loads()
        level = self._levels(loads, deadline)
        for signal, readers in loads.items():
            chain = [signal]
            for reader, place in readers:
                while level[signal] + len(chain) < level[reader]:
                    chain.append(self._relay(chain[-1], False))
                self._fanins[reader][place] = chain[level[reader] - level[signal] - 1]

    def _levels(self, loads: dict[int, list[_Load]], deadline: Deadline) -> dict[int, int]:
        """A signal needs a relay in each layer after its own and before that of its last reader."""
        level = dict.fromkeys(range(self._free), 0)
        for signal in [*self._order(), _SINKS]:
            level[signal] = 1 + max([level[fanin] for fanin in self._fanins[signal]], default=0)
        wires = [(reader, signal) for signal, readers in loads.items() for reader, _ in readers]
        if len(wires) > _MOST_WIRES or all(level[reader] == level[signal] + 1 for reader, signal in wires):
            return level
        count = self._first + len(self._tunings) + 1  # the variables: each level, then each last reader's
        low, high, cost = np.zeros((3, 2 * count), np.int64)
        low[np.array(list(level)) % count], high[self._free :] = list(level.values()), level[_SINKS]
        cost[list(loads)], cost[count + np.array(list(loads))] = -1, 1
        readers, signals = np.array(wires).T % count
        after = np.column_stack([readers, signals, np.ones_like(readers)])
        until = np.column_stack([count + signals, readers, np.zeros_like(readers)])
        best = cheapest(cost, low, high, np.concatenate([after, until]), deadline)
        return level if best is None else {signal: int(best[signal % count]) for signal in level}

    def _relay(self, source: int, inverting: bool) -> int:
        signal = self._first + len(self._tunings)
        self._tunings[signal], self._fanins[signal] = ((-1,), 0) if inverting else ((1,), 1), [source]
        return signal

    def _order(self) -> list[int]:
        return topological_order({at: reads for at, reads in self._fanins.items() if at >= self._free})

    def _loads(self) -> dict[int, list[_Load]]:
        loads: dict[int, list[_Load]] = {}
        for reader, fanins in self._fanins.items():
            for place, fanin in enumerate(fanins if not 0 <= reader < self._free else ()):
                if fanin >= FIRST_INPUT:
                    loads.setdefault(fanin, []).append((reader, place))
        return loads
