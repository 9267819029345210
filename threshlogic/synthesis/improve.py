"""Shrink a draft by sweeps of the engine, without changing its overall structure."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from threshlogic.synthesis.draft import Draft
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
from threshlogic.synthesis.sweeps import Reach, Sweep, swept

_LIGHTEN = replace(TIDY, strangers=SLIM.strangers, noise=SLIM.noise)
_ROUNDS: dict[str, tuple[Move, ...]] = {
    "neurons": (SHAKE, SWAP, PUSH, REMOVE),
    "wires": (replace(SHAKE, wires=0), replace(PUSH, wires=1), SLIM, replace(REMOVE, wires=0)),
    "weights": (replace(SHAKE, weight_sum=0), _LIGHTEN, replace(REMOVE, weight_sum=0)),
}
"""By objective, the moves of one round. The last removes neurons, and the others prepare for it."""
_ROUNDS["depth"] = _ROUNDS["neurons"]

_QUICK = Reach(window=64, blocks=2, rounds=12, conflicts=100, bans=10)
_USUAL = Reach()
_FAR = Reach(window=250, affected=8, rounds=28, conflicts=800, bans=20, cost=200.0)
_DIRECT = Reach(window=0, affected=0, blocks=1, rounds=40, cost=10_000.0)
_NARROW = 12  # a fan-in up to which a usual window finds every way to absorb a neuron
_PLAIN = Reach(window=48, blocks=1, rounds=10, conflicts=100, bans=6)
TINY = 32
"""Up to this many neurons, a draft may well be worked on uncompiled, so it gets less effort."""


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
    for done in range(rounds):
        if job.deadline.passed:
            break
        moves = _ROUNDS[job.objective][-1 if fresh and not done else 0 :]
        reach = _reach(draft, done)
        if reach is _FAR:  # too dear for the random moves
            moves = (SLIM, replace(PULL, wires=moves[-1].wires, weight_sum=moves[-1].weight_sum), moves[-1])
        sweep = Sweep(moves, max_depth or draft.depth, max_depth is None, reach)
        draft = swept(draft, sweep, rng)
        if (job.limits.max_fanin or WIDEST) > _NARROW and job.objective in ("neurons", "depth"):
            draft = swept(draft, replace(sweep, moves=(PULL, ABSORB), reach=_DIRECT), rng)
        best = min(draft, best, key=Draft.rank)
        if watch and watch(draft):
            break
    return best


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
        return _QUICK
    if draft.flat.neuron_count <= TINY and draft.job.effort != "high":
        return _PLAIN
    return _FAR if done % 4 == 3 else _USUAL
