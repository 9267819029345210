"""Tell the engine of the limits on a laid out draft."""

from __future__ import annotations

import numpy as np

from threshlogic.network.limits import Limits
from threshlogic.synthesis.draft import Draft
from threshlogic.synthesis.engine.moves import ANY
from threshlogic.synthesis.engine.rules import MAX_CHOICES, Rules
from threshlogic.synthesis.engine.work import CONTEXT, FIXED, PINNED, Work


def set_rules(rules: Rules, limits: Limits) -> None:
    rules.active = not limits.is_plain
    if not rules.active:
        return
    rules.non_negative, rules.layered, rules.majority = (
        not limits.may_be_negative,
        limits.layered,
        limits.majority,
    )
    rules.max_threshold = ANY if limits.max_threshold is None else min(limits.max_threshold, ANY)
    rules.max_fanout, rules.tolerance = min(limits.max_fanout or ANY, ANY), float(limits.tolerance or 0)
    choices = sorted((w for w in limits.weights or () if w and limits.allows_weight(w)), key=abs)
    choices = [weight for weight in choices[:MAX_CHOICES] if abs(weight) < ANY] or [ANY] * bool(
        limits.weights
    )
    rules.choices, rules.unit = len(choices), abs(choices[0]) if choices else 1
    rules.choice[: len(choices)] = choices


def restrain(work: Work, draft: Draft) -> None:
    """Set up the working copy of a draft that is one region."""
    flat, limits = draft.flat, draft.job.limits
    np.add.at(work.fanout, flat.sinks, 1)
    if limits.layered:  # only the ends of a chain of relays are worth an attempt
        is_relay = flat.arrays.fanin_count == 1
        relays = np.flatnonzero(is_relay)
        sources = flat.arrays.source[flat.arrays.start[relays]]
        inner = np.intersect1d(sources, relays[is_relay[sources]])
        work.role[inner[np.bincount(flat.arrays.source)[inner] == 1]] = PINNED
    if limits.non_negative:
        work.role[: flat.first], work.role[np.flatnonzero(draft.levels[0] == 1)] = CONTEXT, FIXED
