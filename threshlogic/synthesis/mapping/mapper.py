"""Threshold-aware mapping: replace cones of small gates by the neurons that compute them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.steps.flat import Arrays, Flat, Integers
from threshlogic.network.neuron import Neuron
from threshlogic.synthesis.draft import Draft
from threshlogic.synthesis.engine.fit import new_fitter
from threshlogic.synthesis.engine.order import depth_first_order
from threshlogic.synthesis.mapping.cover import ANY_TIME, EXACT, FLOW, Cover, choose_cuts
from threshlogic.synthesis.mapping.cuts import OWN, Cuts, Estimates, Lister, list_cuts
from threshlogic.synthesis.mapping.tables import VARIABLES
from threshlogic.synthesis.mapping.weights import ROWS
from threshlogic.synthesis.mapping.writing import Rows, write_neurons
from threshlogic.synthesis.rewriting import rewritten_packed

_STRIDE = 2048  # the kernel returns after this many signals, so that a deadline is noticed
_HEAVIEST = 255  # eight inputs never need more


class Breadth(NamedTuple):
    """How many cuts each neuron keeps by each rank, and whether they may take two levels."""

    by_arrival: int
    by_flow: int
    by_size: int
    use_groups: bool


SMALL = 80
"""Up to this many neurons, a draft may well be worked on uncompiled, so it gets less effort."""
_QUICK, _THOROUGH = Breadth(0, 5, 3, False), Breadth(3, 7, 2, True)


def mapped(draft: Draft) -> Draft:
    """With cones replaced by single neurons within the limits on fan-in and weight. Depth may change."""
    effort = draft.job.effort
    is_quick = effort == "fast" or (effort == "normal" and draft.flat.neuron_count <= SMALL)
    mapping = Mapping(draft, _QUICK if is_quick else _THOROUGH)
    mapping.choose(ANY_TIME, (FLOW, FLOW, EXACT, EXACT))
    return min(mapping.applied(), draft, key=lambda result: result.flat.neuron_count)


class Mapping:
    """The cuts of a draft, and a choice among them. Past the deadline, no more cuts are listed."""

    def __init__(self, draft: Draft, breadth: Breadth, outputs: NDArray[np.bool_] | None = None) -> None:
        """With a mask of `outputs`, the rest of the draft is ignored, and the choice cannot be applied."""
        flat, job, count = draft.flat, draft.job, draft.flat.signal_count
        sinks = flat.sinks if outputs is None else flat.sinks[outputs]
        self.draft, self._net = draft, _with_sorted_fanins(flat)
        self._lister, self._fitter = _new_lister(draft, breadth), new_fitter(VARIABLES + 1, ROWS)
        self.cuts = _room_for_cuts(flat, sum(breadth[:3]))
        readers = np.bincount(np.concatenate([self._net.source, flat.sinks]), minlength=count)
        self.guess = Estimates(np.zeros(count, np.int64), np.zeros(count), np.maximum(readers, 1.0))
        wanted = np.zeros(count, np.uint8)
        wanted[cone_of(draft, sinks)] = 1
        for low in range(0, count, _STRIDE):
            if job.deadline.passed:
                wanted[:] = 0
            high = min(count, low + _STRIDE)
            job.kernel(list_cuts)(
                self._lister, self._fitter, self._net, self.cuts, self.guess, wanted, low, high
            )
        self.size = int(np.count_nonzero(wanted))
        self.arrivals = self.guess.arrival[sinks]  # the earliest that each output can be
        self.depth = int(self.arrivals.max(initial=0))
        self.cover = Cover(
            cut=self.cuts.first[:-1].copy(),
            uses=np.zeros(count, np.int64),
            required=np.full(count, ANY_TIME),
            queue=np.zeros((2, count + 1), np.int64),
            sinks=sinks,
        )

    def choose(self, depth: int, goals: tuple[int, ...]) -> None:
        for goal in goals:
            self.draft.job.kernel(choose_cuts)(self.cuts, self.guess, self.cover, goal, depth)

    def rows(self, signals: Integers) -> Rows:
        """The neurons of some signals' chosen cuts."""
        cut = self.cover.cut[signals]
        count = int(self.cuts.area[cut].sum(dtype=np.int64))
        source, weight = np.zeros((2, count, VARIABLES), np.int64)
        rows = Rows(
            signals, cut, np.zeros((len(cut), VARIABLES), np.int64), source, weight, np.zeros(count, np.int64)
        )
        scratch = np.zeros((2, len(self.cover.cut)), np.int64)
        self.draft.job.kernel(write_neurons)(
            self._lister.matcher, self._fitter, self._net, self.cuts, rows, scratch
        )
        return rows

    def applied(self) -> Draft:
        if self.draft.job.deadline.passed:
            return self.draft
        changed = (self.cover.uses > 0) & (self.cover.cut > self.cuts.first[:-1] + OWN)
        rows = self.rows(np.flatnonzero(changed)[::-1].copy())
        helpers = _share_helpers(rows, self.draft.flat.signal_count)
        return rewritten_packed(self.draft, _packed(rows), helpers)


def cone_of(draft: Draft, roots: Integers) -> Integers:
    """The neurons that some signals depend on, each after its fan-ins."""
    flat = draft.flat
    order, scratch = np.zeros(flat.signal_count, np.int64), np.zeros((2, flat.signal_count), np.int64)
    return order[: draft.job.kernel(depth_first_order)(flat.arrays, flat.first, roots, order, scratch)]


def _new_lister(draft: Draft, breadth: Breadth) -> Lister:
    lister, limits = Lister.new(for_compiled=draft.job.use_numba), draft.job.limits
    scales = lister.matcher.scales
    scales.max_fanin = min(limits.max_fanin or VARIABLES, VARIABLES)
    scales.max_weight = min(limits.max_weight or _HEAVIEST, _HEAVIEST)
    lister.max_leaves = min(VARIABLES, scales.max_fanin * (2 if breadth.use_groups else 1))
    lister.first_neuron, lister.keep[:], lister.use_groups = draft.flat.first, breadth[:3], breadth.use_groups
    return lister


def _with_sorted_fanins(flat: Flat) -> Arrays:
    net = flat.arrays
    owner = np.repeat(np.arange(flat.signal_count), net.fanin_count)
    order = np.argsort(owner * flat.signal_count + net.source, kind="stable")
    return net._replace(source=net.source[order], weight=net.weight[order])


def _room_for_cuts(flat: Flat, kept: int) -> Cuts:
    count = flat.signal_count * (kept + 2)
    leaves = flat.signal_count * (kept * VARIABLES + 1) + len(flat.arrays.source)
    return Cuts(
        first=np.zeros(flat.signal_count + 1, np.int64),
        start=np.zeros(count + 1, np.int64),
        leaf=np.zeros(leaves, np.int32),
        lag=np.zeros(leaves, np.int8),
        table=np.zeros((count, 4), np.int64),
        recipe=np.zeros(count, np.int8),
        area=np.zeros(count, np.int8),
    )


def neurons_of(rows: Rows, start: int = 0) -> list[Neuron]:
    counts = np.count_nonzero(rows.weight, axis=1)
    columns = (column[start:].tolist() for column in (rows.source, rows.weight, rows.threshold, counts))
    return [Neuron(tuple(s[:count]), tuple(w[:count]), threshold) for s, w, threshold, count in zip(*columns)]


def _share_helpers(rows: Rows, first: int) -> list[Neuron]:
    """The distinct helpers, to be numbered from `first`. The tops are changed to read those."""
    number: dict[Neuron, int] = {}
    helpers = neurons_of(rows, len(rows.signal))
    shared = np.array([number.setdefault(helper, first + len(number)) for helper in helpers], np.int64)
    is_helper = rows.source >= first
    rows.source[is_helper] = shared[rows.source[is_helper] - first]
    return list(number)


def _packed(rows: Rows) -> Integers:
    """The tops as `rewritten_packed` takes them."""
    tops = len(rows.signal)
    terms = np.stack([rows.source[:tops], rows.weight[:tops]], axis=2).reshape(tops, 2 * VARIABLES)
    fanins, leaves = np.count_nonzero(terms, axis=1) // 2, np.count_nonzero(rows.leaf, axis=1)
    words = np.column_stack([rows.signal, fanins, rows.threshold[:tops], terms, leaves, rows.leaf])
    wanted = words != 0
    wanted[:, :3] = wanted[:, 3 + 2 * VARIABLES] = True
    return np.extract(wanted, words)
