"""Make a network shallower, at the price of as few neurons as possible.

Each round maps for the earliest arrival. If that is too late, the late neurons are unfolded so
that their latest signals enter last, which gives the next round new cuts. Unfolding is partly
random and leaves alone what is in time, so the rounds climb out of most dead ends. The earliest
mapping then spends all its slack on area. What is still late gets neurons wider than a cut.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from threshlogic.synthesis.draft import Draft
from threshlogic.synthesis.engine.moves import LOWER, REMOVE, SLIM
from threshlogic.synthesis.mapping.collapsing import absorbed, collapsed
from threshlogic.synthesis.mapping.cover import EARLIEST, EXACT, FLOW, ROOMY
from threshlogic.synthesis.mapping.mapper import SMALL, Breadth, Mapping
from threshlogic.synthesis.mapping.tables import VARIABLES
from threshlogic.synthesis.mapping.unfolding import unfolded
from threshlogic.synthesis.sweeps import Sweep, swept

_BREADTH = Breadth(by_arrival=6, by_flow=5, by_size=1, use_groups=True)
_LOWERING = (SLIM, LOWER, REMOVE)
_ATTEMPTS = 3
_PATIENCE = {"fast": 2, "normal": 2, "high": 8}  # rounds with no gain
_NEAR_PATIENCE = 24  # the same, when a target is near
_NEAR_WORK = 40_000  # those rounds also end once they have mapped this many gates
_MAX_UNMAPPED = 5000  # absorbing gate by gate is slow
_MAX_COLLAPSED = 20_000


def shallower(draft: Draft, target: int | None, rng: np.random.Generator) -> Draft:
    """The draft within the target depth or, failing that, as shallow as it gets.

    With no target, depth is worth a few times the neurons. The other limits stay met.
    """
    best = draft
    for result in _results(draft, target, rng):
        if result.depth - 1 == target:
            result = result.simplified()  # the last level may be just an output's inverter
        best = min(result, best, key=lambda found: (max(found.depth, target or 0), found.flat.neuron_count))
        if best.depth <= (target or 1) or draft.job.deadline.passed:
            break
    return best


def _results(draft: Draft, target: int | None, rng: np.random.Generator) -> Iterator[Draft]:
    """Drafts that may meet the target, from the cheapest methods on."""
    is_wide = (draft.job.limits.max_fanin or VARIABLES + 1) > VARIABLES
    for attempt in range(_ATTEMPTS):
        mapping = Mapping(draft, _BREADTH)
        if is_wide and target:
            yield _widened(_recovered(mapping, target), target)
        yield (result := _recovered(_climbed(mapping, target, rng), target))
        if is_wide:
            yield (result := _widened(result, target or 1))
            if not attempt and draft.flat.neuron_count < _MAX_UNMAPPED:
                yield _widened(draft, target or 1)
        most = _MAX_COLLAPSED if target else 4 * result.flat.neuron_count + 16
        yield (result := collapsed(result, target or min(2, result.depth - 1), most))
        if not (draft.job.effort == "high" or _is_near(result, result.depth, target)):
            return
        # The engine uses don't-cares, which mapping cannot see.
        yield (draft := swept(result, Sweep(_LOWERING, target or result.depth), rng))


def _is_near(draft: Draft, depth: int, target: int | None) -> bool:
    """Whether luck could close the gap. A small draft has too few structures for that."""
    return bool(target and target > 1 and depth <= 2 + target * 9 // 8 and draft.flat.neuron_count > SMALL)


def _recovered(mapping: Mapping, target: int | None) -> Draft:
    mapping.choose(target or mapping.depth, (EARLIEST, FLOW, FLOW, EXACT, EXACT))
    return mapping.applied()


def _climbed(mapping: Mapping, target: int | None, rng: np.random.Generator) -> Mapping:
    """The earliest mapping that rounds of unfolding reach."""
    best, draft, job = mapping, mapping.draft, mapping.draft.job
    stalls = work = 0
    while best.depth > (target or 2) and not job.deadline.passed:
        is_hopeful = _is_near(draft, best.depth, target) and work < _NEAR_WORK
        if stalls >= (_NEAR_PATIENCE if is_hopeful else _PATIENCE[job.effort]):
            break
        goal = target or best.depth * 3 // 4
        mapping.choose(goal - (int(rng.integers(3)) if stalls else 0), (ROOMY,))
        late = np.flatnonzero(mapping.cover.required < mapping.guess.arrival)
        draft = unfolded(mapping, late[late >= draft.flat.first], rng)
        # After a round with no gain, only the latest outputs are mapped until they gain.
        mapping = Mapping(draft, _BREADTH, best.arrivals == best.depth if stalls else None)
        if stalls and mapping.depth < best.depth:
            mapping = Mapping(draft, _BREADTH)
        stalls, work = stalls + 1, work + mapping.size
        if mapping.depth < best.depth:
            best, stalls, work = mapping, 0, 0
    return best


def _widened(draft: Draft, target: int) -> Draft:
    """The shallowest draft that absorbing leads to. A pass can halve the depth, so few are needed."""
    best = draft
    for _ in range(2 * draft.depth.bit_length()):
        if best.depth <= target or draft.job.deadline.passed or (wider := absorbed(draft, target)) is draft:
            break
        draft = wider
        best = draft if draft.depth < best.depth else best
    return best
