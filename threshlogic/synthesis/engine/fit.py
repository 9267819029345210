"""Fit one neuron to sample rows: solve the LP, drop signals until the fan-in fits, round to integers."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from threshlogic.evidence.steps.flat import Integers
from threshlogic.kernels import kernel
from threshlogic.synthesis.engine.work import NONE, Definition
from threshlogic.threshold.simplex import EPSILON, SOLVED, ZERO, Rows, Simplex, new_simplex, solve

BIAS = 0  # the LP's first variable weighs a column of ones
_SCALES = 12


class Fitter(NamedTuple):
    lp: Simplex
    saved: Simplex  # a copy to go back to
    essential: Integers  # (variables,) whether the rows have been seen to need it


class Bounds(NamedTuple):
    fanin: int
    weight: int
    cost: float  # the LP's objective, beyond which the search is dropped
    pivots: int
    bans: int  # how many signals to try dropping


def new_fitter(variables: int, rows: int) -> Fitter:
    return Fitter(new_simplex(variables, rows), new_simplex(variables, 0), np.zeros(variables, np.int64))


@kernel
def fit(
    fitter: Fitter, variables: int, rows: Rows, row_count: int, bounds: Bounds, found: Definition
) -> bool:
    """Find a neuron that is right on the rows. The LP goes on from where it stands."""
    lp = fitter.lp
    if solve(lp, variables, rows, row_count, bounds.cost, bounds.pivots) != SOLVED:
        return False
    for j in range(variables):
        fitter.essential[j] = 0
    essentials = 0
    for attempt in range(bounds.bans + 1):
        support, lightest = _support(fitter, variables)
        if support <= bounds.fanin:
            return _round(lp, variables, rows, row_count, bounds.weight, found)
        if essentials > bounds.fanin or support - bounds.fanin > bounds.bans - attempt:
            break
        _copy(lp, fitter.saved, variables)
        held, lp.banned[lightest] = lp.banned[lightest], ZERO
        if solve(lp, variables, rows, row_count, bounds.cost, bounds.pivots) != SOLVED:
            _copy(fitter.saved, lp, variables)
            lp.banned[lightest], fitter.essential[lightest] = held, 1
            essentials += 1
    return False


@kernel
def _support(fitter: Fitter, variables: int) -> tuple[int, int]:
    """How many signals have a weight, and the one that looks easiest to do without."""
    lp, support, lightest, least = fitter.lp, 0, NONE, np.inf
    for j in range(BIAS + 1, variables):
        if abs(lp.weight[j]) > EPSILON:
            support += 1
            if not fitter.essential[j] and abs(lp.weight[j]) / lp.cost[j] < least:
                lightest, least = j, abs(lp.weight[j]) / lp.cost[j]
    return support, lightest


@kernel
def _copy(lp: Simplex, to: Simplex, variables: int) -> None:
    for j in range(variables):
        to.weight[j], to.sign[j], to.holder[j], to.slope[j] = (
            lp.weight[j],
            lp.sign[j],
            lp.holder[j],
            lp.slope[j],
        )
        if lp.sign[j]:
            for slot in range(variables):
                to.tableau[j, slot] = lp.tableau[j, slot]


@kernel
def _round(lp: Simplex, variables: int, rows: Rows, row_count: int, most: int, found: Definition) -> bool:
    """Try multiples of the LP's weights, rounded and heaviest first, until one separates the rows."""
    for scale in range(1, _SCALES + 1):
        found.size = 0
        for j in range(BIAS + 1, variables):
            weight = int(np.floor(scale * lp.weight[j] + 0.5))
            if abs(weight) > most:
                return False
            if weight:
                place = found.size
                while place and abs(found.weight[place - 1]) < abs(weight):
                    found.source[place], found.weight[place] = (
                        found.source[place - 1],
                        found.weight[place - 1],
                    )
                    place -= 1
                found.source[place], found.weight[place] = lp.signal[j], weight
                found.size += 1
        if find_threshold(lp, rows, row_count, found):
            return True
    return False


@kernel
def find_threshold(lp: Simplex, rows: Rows, row_count: int, found: Definition) -> bool:
    """Set the threshold of least magnitude that separates the rows, if any does. The sums are exact."""
    sums, least, greatest = lp.sums, 0, 0
    for row in range(row_count):
        sums[row] = 0.0
    for i in range(found.size):
        weight, bits = float(found.weight[i]), rows.bits[found.source[i]]
        least, greatest = least + min(found.weight[i], 0), greatest + max(found.weight[i], 0)
        for row in range(row_count):
            sums[row] += weight * bits[row]
    low, high = least, greatest + 1
    for row in range(row_count):
        low = max(low, int(sums[row]) + 1 if rows.target[row] == 0 else least)
        high = min(high, int(sums[row]) if rows.target[row] == 1 else greatest + 1)
    found.threshold = min(max(low, 0), high)
    return low <= high
