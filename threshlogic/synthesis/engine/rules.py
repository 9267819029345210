"""The limits of real hardware, as the engine keeps them: a move that would break one is not made."""

from __future__ import annotations

import math

import numpy as np

from threshlogic.evidence.steps.flat import Integers
from threshlogic.kernels import Record, kernel, zeros
from threshlogic.synthesis.engine.fit import BIAS, find_threshold
from threshlogic.synthesis.engine.work import NONE, Definition, Work
from threshlogic.threshold.simplex import EPSILON, Rows, Simplex

MAX_CHOICES = 256
_SCALES = 12
_SLACK = 1e-9  # far more than rounding can cost, so what passes here is safe in exact arithmetic


class Rules(Record):
    active: int = 0
    non_negative: int = 0
    layered: int = 0
    majority: int = 0
    max_threshold: int = 0
    max_fanout: int = 0
    tolerance: float = 0.0
    unit: int = 0  # the least magnitude of an allowed weight
    choices: int = 0  # how many weights are listed; 0 if any will do
    choice: Integers = zeros(MAX_CHOICES)


@kernel
def may_read(rules: Rules, work: Work, target: int, signal: int, loads_freed: int) -> bool:
    """Whether a signal is in the right layer for the target, and can bear one more reader."""
    if rules.layered and work.level[signal] != work.level[target] - 1:
        return False
    return bool(work.fanout[signal] - loads_freed < rules.max_fanout)


@kernel
def conform(
    rules: Rules, lp: Simplex, variables: int, rows: Rows, row_count: int, most: int, found: Definition
) -> bool:
    """Make a fitted neuron obey: try multiples of the LP's weights, each rounded to an allowed one."""
    if _is_allowed(rules, found.weight[: found.size], found.threshold):
        return True
    support = found.size
    for scale in range(1, _SCALES + 1 if rules.choices or rules.tolerance else 0):
        found.size = 0
        for j in range(BIAS + 1, variables):
            weight = _nearest(rules, scale * rules.unit * lp.weight[j]) if abs(lp.weight[j]) > EPSILON else 0
            if weight:
                if abs(weight) > most or found.size == support:
                    return False
                found.source[found.size], found.weight[found.size] = lp.signal[j], weight
                found.size += 1
        separates = find_threshold(lp, rows, row_count, found)
        if separates and _is_allowed(rules, found.weight[: found.size], found.threshold):
            return True
    return False


@kernel
def obeys(rules: Rules, work: Work, signal: int, victim: int) -> bool:
    """Whether a changed neuron is within the limits, once the victim is gone."""
    net = work.net
    start, end = net.start[signal], net.start[signal] + net.fanin_count[signal]
    for source in net.source[start:end]:
        if rules.layered and work.level[source] != work.required[signal] - 1:
            return False
        if work.fanout[source] - _reads(work, victim, source) > rules.max_fanout:
            return False
    return _is_allowed(rules, net.weight[start:end], net.threshold[signal])


@kernel
def _reads(work: Work, reader: int, signal: int) -> int:
    if reader != NONE:
        start = work.net.start[reader]
        for source in work.net.source[start : start + work.net.fanin_count[reader]]:
            if source == signal:
                return 1
    return 0


@kernel
def _nearest(rules: Rules, weight: float) -> int:
    """The nearest allowed weight of the same sign, or 0."""
    if not rules.choices:
        return int(np.floor(weight + 0.5))
    best = 0
    for i in range(rules.choices):
        choice = rules.choice[i]
        if choice * weight > 0 and (best == 0 or abs(choice - weight) < abs(best - weight)):
            best = choice
    return best


@kernel
def _is_allowed(rules: Rules, weights: Integers, threshold: int) -> bool:
    gains = losses = step = 0
    for weight in weights:
        if _nearest(rules, float(weight)) != weight:
            return False
        gains, losses, step = gains + max(weight, 0), losses - min(weight, 0), math.gcd(step, weight)
    if not -losses < threshold <= gains or abs(threshold) > rules.max_threshold:
        return False
    if (rules.non_negative and losses) or (rules.majority and len(weights) == 3 and threshold + losses != 2):
        return False
    lowest = -(-threshold // step) * step  # of the sums that fire
    room = _reached(rules, lowest, gains, losses) + _reached(rules, step - lowest, losses, gains)
    return bool(room > _SLACK * (gains + losses))


@kernel
def _reached(rules: Rules, total: int, gains: int, losses: int) -> float:
    """The highest physical threshold that this sum is sure to reach, as in `network.tolerance`.

    It assumes that the weights can make up the sum in the worst way, so it errs on the safe side.
    """
    error = rules.tolerance
    least = total - error * (total + 2 * min(losses, gains - total))
    return float(min(least / (1 + error), least / (1 - error), least - error))
