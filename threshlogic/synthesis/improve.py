"""Shrink a draft by sweeps of the engine, without changing its overall structure."""

from __future__ import annotations

import numpy as np

from threshlogic.synthesis.draft import Draft
from threshlogic.synthesis.engine.moves import PUSH, REMOVE, SHAKE, TIDY
from threshlogic.synthesis.sweeps import Sweep, swept


def improved(draft: Draft, rounds: int, rng: np.random.Generator) -> Draft:
    """Remove neurons, and shake up the rest between rounds. A draft within the limits stays so."""
    max_depth = draft.job.limits.max_depth
    for done in range(rounds):
        if draft.job.deadline.passed:
            break
        moves = (SHAKE, PUSH, REMOVE) if done else (REMOVE,)
        draft = swept(draft, Sweep(moves, max_depth or draft.depth, may_deepen=max_depth is None), rng)
    return draft


def tidied(draft: Draft, rng: np.random.Generator) -> Draft:
    """With each neuron's weights as small as its don't-cares allow."""
    return swept(draft, Sweep((TIDY,), draft.depth), rng).simplified()
