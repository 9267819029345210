"""Shrink a draft by sweeps of the engine, without changing its overall structure."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from threshlogic.synthesis.draft import MOST_UNCOMPILED, Draft, Job
from threshlogic.synthesis.engine.moves import (
    ABSORB,
    LOWER,
    PULL,
    PUSH,
    REMOVE,
    SHAKE,
    SLIM,
    SWAP,
    TIDY,
    Move,
)
from threshlogic.synthesis.engine.work import WIDEST
from threshlogic.synthesis.legalise import legalised
from threshlogic.synthesis.sweeps import ONE_REGION, PLAIN_REACH, QUICK_REACH, Reach, Sweep, swept

_LIGHTEN = replace(TIDY, strangers=SLIM.strangers, noise=SLIM.noise)
_ROUNDS: dict[str, tuple[Move, ...]] = {
    "neurons": (SHAKE, SWAP, PUSH, REMOVE),
    "wires": (replace(SHAKE, wires=0), replace(PUSH, wires=1), SLIM, replace(REMOVE, wires=0)),
    "weights": (replace(SHAKE, weight_sum=0), _LIGHTEN, replace(REMOVE, weight_sum=0)),
}
"""By objective, the moves of one round. The last removes neurons, and the others prepare for it."""
_ROUNDS["depth"] = _ROUNDS["neurons"]

_USUAL = Reach()
_FAR = Reach(window=250, affected=8, rounds=28, conflicts=800, bans=20, cost=200.0)
_DIRECT = Reach(window=0, affected=0, blocks=1, rounds=40, cost=10_000.0)
_NARROW = 12  # a fan-in up to which a usual window finds every way to absorb a neuron
_KICK = 2
_LEAST_GAIN = 0.002  # of a round
_TINY = 32  # neurons


def improved(
    draft: Draft,
    rounds: int,
    rng: np.random.Generator,
    watch: Callable[[Draft], bool] | None = None,
    fresh: bool = True,
) -> Draft:
    """The best draft of some rounds. One that is within the limits stays so.

    `watch` sees each round's result, and may return True to stop. A `fresh` draft has neurons that
    can go at once, so its first round only removes.
    """
    job, best = draft.job, draft
    max_depth = job.limits.max_depth
    if job.objective == "depth":
        max_depth = min(draft.depth, max_depth or draft.depth)
    is_stale = False
    for done in range(rounds):
        if job.deadline.passed:
            break
        reach = _reach(draft, done)
        if is_stale and reach is not _FAR:
            continue
        moves = _ROUNDS[job.objective][-1 if fresh and not done else 0 :]
        if reach is _FAR:  # too dear for the random moves
            moves = (SLIM, replace(PULL, wires=moves[-1].wires, weight_sum=moves[-1].weight_sum), moves[-1])
        sweep = Sweep(moves, max_depth or draft.depth, max_depth is None, reach)
        draft = swept(draft, sweep, rng)
        if is_wide(job) and job.objective in ("neurons", "depth"):
            draft = swept(draft, replace(sweep, moves=(PULL, ABSORB), reach=_DIRECT), rng)
        is_stale = not (fresh and not done) and reach is not _FAR and stalled(best, draft)
        best = min(draft, best, key=Draft.rank)
        if watch and watch(draft):
            break
    return best


def kicked(draft: Draft, rng: np.random.Generator) -> Draft:
    """Shrunk under a looser limit on fan-in, then split to fit again. That leaves deeper local minima."""
    job = draft.job
    if is_wide(job) or not job.limits.is_plain:
        return draft
    looser = replace(job.limits, max_fanin=(job.limits.max_fanin or WIDEST) + _KICK)
    wider = improved(replace(draft, job=replace(job, limits=looser)), 4, rng, fresh=False)
    return legalised(replace(wider, job=job))


def is_tiny(draft: Draft) -> bool:
    """Whether the draft may well be worked on uncompiled, so that it gets less effort."""
    is_small = draft.flat.neuron_count <= _TINY and draft.start.metrics.wires <= MOST_UNCOMPILED
    return is_small and draft.job.effort != "high"


def is_wide(job: Job) -> bool:
    return (job.limits.max_fanin or WIDEST) > _NARROW


def stalled(before: Draft, after: Draft, rounds: int = 1) -> bool:
    """Whether more of the same is not worth its time. In a small draft, gains are too rare to tell."""
    if after.job.effort == "high" or after.flat.neuron_count < ONE_REGION:
        return False
    length = 3 if after.job.objective == "depth" else 2  # the rank's levels, and then the figure that counts
    old, new = before.rank()[:length], after.rank()[:length]
    return new[:-1] >= old[:-1] and new[-1] > (1 - _LEAST_GAIN * rounds) * old[-1]


def tidied(draft: Draft, rng: np.random.Generator) -> Draft:
    """With less depth, fewer wires and smaller weights, wherever that costs no neuron."""
    job = draft.job
    if job.effort != "fast" and job.objective in ("neurons", "depth") and draft.depth > 2:
        draft = swept(draft, Sweep((LOWER,), draft.depth, reach=_reach(draft, 0)), rng)
    moves = (TIDY,) if job.effort == "fast" else (_LIGHTEN, TIDY)
    if job.objective == "wires":
        moves = (TIDY,)
    return swept(draft, Sweep(moves, draft.depth, reach=_reach(draft, 0)), rng).simplified()


def _reach(draft: Draft, done: int) -> Reach:
    if draft.job.effort == "fast":
        return QUICK_REACH
    if is_tiny(draft):
        return PLAIN_REACH
    return _FAR if done % 4 == 3 else _USUAL
