"""Make a network shallower, at the price of as few neurons as possible.

Each round maps for the earliest arrival. If that is too late, the late neurons are unfolded so
that their latest signals enter last, which gives the next round new cuts. Unfolding is partly
random and leaves alone what is in time, so the rounds climb out of most dead ends. The earliest
mapping then spends all its slack on area. What is still late gets neurons wider than a cut.
"""

from __future__ import annotations

import numpy as np

from threshlogic.synthesis.draft import Draft
from threshlogic.synthesis.engine.moves import LOWER, REMOVE
from threshlogic.synthesis.mapping.collapsing import absorbed, collapsed
from threshlogic.synthesis.mapping.cover import EARLIEST, EXACT, FLOW, ROOMY
from threshlogic.synthesis.mapping.mapper import Breadth, Mapping
from threshlogic.synthesis.mapping.tables import VARIABLES
from threshlogic.synthesis.mapping.unfolding import unfolded
from threshlogic.synthesis.sweeps import Sweep, swept

_BREADTH = Breadth(by_arrival=6, by_flow=5, by_size=1, use_groups=True)
_ATTEMPTS = 3  # at a target, with the engine's don't-cares in between
_PATIENCE = {"fast": 2, "normal": 3, "high": 10}  # rounds with no gain, where there is no target
_TARGET_PATIENCE = 24
_TARGET_WORK = 200_000  # rounds with no gain end sooner once they have mapped this many gates
_MAX_COLLAPSED = 20_000


def shallower(draft: Draft, target: int | None, rng: np.random.Generator) -> Draft:
    """The draft within the target depth or, failing that, as shallow as it gets.

    With no target, depth is worth a few times the neurons. The other limits stay met.
    """
    best = result = _attempt(draft, target, rng)
    for _ in range(_ATTEMPTS - 1):
        if best.depth <= (target or 1) or draft.job.deadline.passed:
            break
        result = _attempt(
            swept(result, Sweep((REMOVE, LOWER, REMOVE), target or result.depth), rng), target, rng
        )
        if result.depth < best.depth:
            best = result
        elif target is None:
            break
    return best if best.depth <= max(draft.depth, target or 0) else draft


def _attempt(draft: Draft, target: int | None, rng: np.random.Generator) -> Draft:
    mapping = _climbed(draft, target, rng)
    mapping.choose(target or mapping.depth, (EARLIEST, FLOW, FLOW, EXACT, EXACT))
    result = _widened(mapping.applied(), target or 1)
    if result.depth > (target or 1):
        most = _MAX_COLLAPSED if target else 4 * result.flat.neuron_count + 16
        flat = collapsed(result, target or min(2, result.depth - 1), most)
        if flat.depth < result.depth:
            return flat
    return result


def _climbed(draft: Draft, target: int | None, rng: np.random.Generator) -> Mapping:
    """The earliest mapping that rounds of unfolding reach."""
    best = mapping = Mapping(draft, _BREADTH)
    patience = min(_TARGET_PATIENCE if target else _PATIENCE[draft.job.effort], 1 + best.size // 12)
    stalls = work = 0
    while best.depth > (target or 1) and stalls < patience and not draft.job.deadline.passed:
        if stalls > 2 and work > _TARGET_WORK:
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
    """The shallowest draft that absorbing leads to, if neurons may be wider than a cut."""
    best, stalls = draft, 0
    while (draft.job.limits.max_fanin or VARIABLES + 1) > VARIABLES and best.depth > target and stalls < 2:
        if draft.job.deadline.passed:
            break
        draft, stalls = absorbed(draft, target), stalls + 1
        if draft.depth < best.depth:
            best, stalls = draft, 0
    return best
