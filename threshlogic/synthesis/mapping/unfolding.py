"""Unfold the late neurons of a mapping into two-input gates, with the latest signals entering last.

A neuron becomes its decision diagram, `off | x & on` or `on & (x | off)` for its latest input x.
Both cofactors are neurons of earlier signals, so the next mapping can compute them early, and fit
several such steps into one neuron. Repeated, this turns a ripple carry into a lookahead tree.
"""

from __future__ import annotations

from functools import cache
from heapq import heappop, heappush

import numpy as np

from threshlogic.evidence.steps.flat import Integers
from threshlogic.network.neuron import Neuron
from threshlogic.synthesis.draft import Draft
from threshlogic.synthesis.mapping.cuts import OWN
from threshlogic.synthesis.mapping.mapper import Mapping, neurons_of
from threshlogic.synthesis.mapping.matches import PARITY, SINGLE
from threshlogic.synthesis.rewriting import Change, rewritten


def unfolded(mapping: Mapping, signals: Integers, rng: np.random.Generator) -> Draft:
    """The mapping's draft, with each of these neurons computed from its chosen cut by two-input gates."""
    draft, cuts, cut = mapping.draft, mapping.cuts, mapping.cover.cut[signals]
    gates, changes = _Gates(mapping.guess.arrival, rng), []
    is_own, is_wide = cut == cuts.first[signals] + OWN, draft.flat.arrays.fanin_count[signals] > 2
    for signal in signals[is_own & is_wide & (cuts.recipe[cut] == SINGLE)].tolist():
        neuron = draft.network.neurons[signal - draft.flat.first]
        changes.append(Change(signal, gates.definition(gates.diagram(neuron)), neuron.fanins))
    rows = mapping.rows(signals[~is_own])
    neurons = neurons_of(rows)
    gates.helpers = dict(enumerate(map(gates.diagram, neurons[len(rows.cut) :]), draft.flat.signal_count))
    for signal, chosen, top, leaves in zip(rows.signal.tolist(), rows.cut, neurons, rows.leaf.tolist()):
        if cuts.recipe[chosen] == PARITY:
            terms = slice(cuts.start[chosen], cuts.start[chosen + 1])
            root = gates.parity(cuts.leaf[terms][cuts.lag[terms] > 0].tolist()) ^ int(
                cuts.table[chosen, 0] & 1
            )
        else:
            root = gates.diagram(top)
        changes.append(Change(signal, gates.definition(root), [leaf for leaf in leaves if leaf]))
    return rewritten(draft, changes, gates.added)


class _Gates:
    """Shared AND gates over literals: twice a signal, plus one if it is inverted."""

    def __init__(self, arrival: Integers, rng: np.random.Generator) -> None:
        self.added: list[Neuron] = []
        self.helpers: dict[int, int] = {}  # the literal of each fan-in that is not in the draft
        self._first, self._rng = len(arrival), rng
        self._arrival: list[float] = (arrival + rng.random(len(arrival)) / 2).tolist()
        self._shared: dict[tuple[int, int], int] = {}

    def diagram(self, neuron: Neuron) -> int:
        """The literal of a neuron. Which of two forms it takes, and the order of ties, are left to chance."""
        is_dual = self._rng.random() < 0.5
        terms = [
            (self.helpers.get(fanin, 2 * fanin) ^ (weight < 0), abs(weight))
            for fanin, weight in zip(neuron.fanins, neuron.weights)
        ]
        terms.sort(key=lambda term: (int(self._arrival[term[0] >> 1]), term[1], self._arrival[term[0] >> 1]))

        @cache
        def reaches(need: int, count: int, total: int) -> int:
            """Whether the first `count` terms, whose weights add up to `total`, reach `need`."""
            if not 0 < need <= total:
                return int(need <= 0)
            literal, weight = terms[count - 1]
            off, on = (reaches(need - part, count - 1, total - weight) for part in (0, weight))
            if off == on:
                return off
            if is_dual:
                return self._and(on, self._and(literal ^ 1, off ^ 1) ^ 1)
            return self._and(off ^ 1, self._and(literal, on) ^ 1) ^ 1

        least, greatest = neuron.sum_range()
        root = reaches(neuron.threshold - least, len(terms), greatest - least)
        if root >> 1 >= self._first:
            self._arrival[root >> 1] = self._arrival[terms[-1][0] >> 1] + 1
        return root

    def parity(self, signals: list[int]) -> int:
        """A tree of XORs that joins the earliest signals first."""
        heap = sorted((self._arrival[signal], 2 * signal) for signal in signals)
        while len(heap) > 1:
            (_, a), (time, b) = heappop(heap), heappop(heap)
            heappush(heap, (time + 1, self._and(self._and(a, b) ^ 1, self._and(a ^ 1, b ^ 1) ^ 1)))
        return heap[0][1]

    def definition(self, literal: int) -> Neuron:
        """A neuron that computes a literal without reading its gate."""
        signal = literal >> 1
        if signal >= self._first:
            neuron = self.added[signal - self._first]
        else:
            neuron = Neuron((signal,), (1,), 1) if signal else Neuron((), (), 1)
        return neuron.complement() if literal & 1 else neuron

    def _and(self, a: int, b: int) -> int:
        a, b = min(a, b), max(a, b)
        if a < 2 or a >> 1 == b >> 1:
            return b if a in (1, b) else 0
        if (a, b) not in self._shared:
            self._shared[a, b] = 2 * (self._first + len(self.added))
            self.added.append(
                Neuron((a >> 1, b >> 1), (1 - 2 * (a & 1), 1 - 2 * (b & 1)), 2 - (a & 1) - (b & 1))
            )
            self._arrival.append(0.0)
        return self._shared[a, b]
