"""An order of signals from top to bottom in which few wires cross.

A signal runs level from its neuron to its last reader, so one order serves every column and long
wires never cross each other. Each signal in turn moves to the place where it is crossed least: global
sifting, after Bachmaier, Brandenburg, Brunner and Hübner (2011). Sweeps of barycentres order each column
by itself, which lets long wires weave.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

Segment = tuple[int, int]  # the items at a wire's left and right ends; the same for one that runs level
Places = NDArray[np.int64]

_WORK = 6_000_000  # in looks at a pair of segments
_WORK_PER_MOVE = 1500
_MOST_SWEEPS_IDLE = 3
_TRIES_PER_ITEM = 4


class _Sifter:
    def __init__(self, items: int, gaps: Sequence[Sequence[Segment]]) -> None:
        quads = [np.zeros((4, 0), np.int16)]
        for gap in filter(None, gaps):
            left, right = np.array(gap, np.int16).T
            one, two = np.triu_indices(len(gap), 1)
            slanted = (left != right)[one] | (left != right)[two]
            apart = slanted & (left[one] != left[two]) & (right[one] != right[two])
            quads.append(np.stack([left[one], left[two], right[one], right[two]])[:, apart])
        self._pairs = pairs = np.concatenate(quads, axis=1)
        # Seen from each end: the item, its rival on that side, and the two items at the far ends.
        views = np.concatenate([pairs[[end, end ^ 1, end ^ 2, end ^ 3]] for end in range(4)], axis=1)
        views[2] = np.where(views[2] == views[0], views[1], views[2])
        views = views[:, np.argsort(views[0], kind="stable")]
        self._views = np.split(views[1:], np.searchsorted(views[0], range(1, items + 1)), axis=1)
        self._items, self._rng = items, random.Random(0)
        self.work, self.work_to_count = 0, 4 * _WORK_PER_MOVE + pairs.shape[1]

    def crossings(self, place: Places) -> int:
        one, two, far_one, far_two = place[self._pairs]
        return int(np.count_nonzero((one < two) != (far_one < far_two)))

    def sift(self, place: Places, wander: bool) -> None:
        """Improve in place. With `wander`, items also move among equally good places."""
        idle = 0
        while idle < (_MOST_SWEEPS_IDLE if wander else 1) and self.work < _WORK:
            gains = [self._move(item, place, wander) for item in range(self._items)]
            idle = 0 if any(gains) else idle + 1

    def _move(self, item: int, place: Places, wander: bool) -> bool:
        rival, far, far_rival = place[self._views[item]]
        self.work += _WORK_PER_MOVE + len(rival)
        passing = np.bincount(rival + 1, np.sign(far_rival - far), self._items + 2)
        cost, now = passing[: self._items + 1].cumsum(), int(place[item])
        best = np.flatnonzero(cost == cost.min())
        slot = int(self._rng.choice(best.tolist()) if wander else best[np.abs(best - now).argmin()])
        _put(place, item, slot - (slot > now))
        return bool(cost[slot] < cost[now])

    def shaken(self, place: Places) -> Places:
        """A copy in which a run of neighbours is moved elsewhere, or turned over."""
        order = np.argsort(place[:-1]).tolist()
        start, stop = sorted(self._rng.sample(range(self._items + 1), 2))
        run, rest = order[start:stop][:: self._rng.choice((1, -1))], order[:start] + order[stop:]
        at = self._rng.choice((start, self._rng.randint(0, len(rest))))
        return np.argsort([*rest[:at], *run, *rest[at:], self._items])


def _put(place: Places, item: int, to: int) -> None:
    place -= place > place[item]
    place += place >= to
    place[item] = to


def untangled(
    starts: Sequence[Sequence[int]], gaps: Sequence[Sequence[Segment]], kept: Sequence[int]
) -> list[int]:
    """The best order found from some starting orders of the items 0 to n - 1. Item n stays below them all.

    `gaps` has the segments between each two columns. Other things being equal, the items `kept` stay in
    that order, and wires are short.
    """
    items = len(starts[0])
    sifter = _Sifter(items, gaps)
    left, right = np.array([(0, 0), *(segment for gap in gaps for segment in gap)]).T

    def score(place: Places) -> tuple[int, int, int]:
        disorder = int(np.count_nonzero(np.diff(place[list(kept)]) < 0))
        return sifter.crossings(place), disorder, int(np.square(place[left] - place[right]).sum())

    found = []
    for start in starts:
        place = np.argsort([*start, items])
        sifter.work = _WORK - _WORK // len(starts)
        sifter.sift(place, wander=False)
        found.append((score(place), place))
    least, best = min(found, key=lambda pair: pair[0])
    sifter.work = 0
    for attempt in range(_TRIES_PER_ITEM * items * (items > 1)):
        if sifter.work >= _WORK:
            break
        place = sifter.shaken(best) if attempt % 4 else best.copy()
        sifter.sift(place, wander=not attempt % 4)
        if (scored := score(place)) <= least:
            least, best = scored, place
    for upper, lower in islice(combinations(kept, 2), _WORK // sifter.work_to_count):
        if best[upper] > best[lower]:
            place = best.copy()
            place[[upper, lower]] = best[[lower, upper]]
            if (scored := score(place))[0] <= least[0]:
                least, best = scored, place
    order: list[int] = np.argsort(best[:-1]).tolist()
    return order
