"""A dual simplex that finds cheap weights to separate true rows from false ones.

It minimises the sum of `cost[j] * |w[j]|` so that `w . x >= 0` on each true row and `w . x <= -1`
on each false row. The threshold is the negated weight of a column of ones, which the caller lists.

All-zero weights are optimal for no rows at all. Each pivot then takes in the most violated row, so
only the few rows that decide the answer ever enter the tableau, rows may be added between calls,
and the objective only rises, which lets a hopeless problem be dropped early. A general LP solver
spends longer on setting up such a problem than this spends on solving it.

The arithmetic is floating point: an answer is a proposal, which the caller must check in integers.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.kernels import kernel
from threshlogic.logic.bits import Bits

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

SOLVED, INFEASIBLE, GAVE_UP = range(3)
NONE = -1
ROW = -1  # in `holder`: the slot holds the slack of a tight row
ZERO, NON_NEGATIVE = 1, 2  # in `banned`
EPSILON = 1e-7


class Rows(NamedTuple):
    bits: Bits  # (signals, rows) each signal's value on each row
    target: Bits  # (rows,) 0, 1, or anything else for a row that does not matter


class Simplex(NamedTuple):
    """The caller fills `signal` and `cost`, calls `restart`, then `solve`, and reads `weight`.

    Each *slot* holds a quantity that is now zero: a variable, or the slack of a tight row. The
    other variables are *basic*, and the tableau says how they move with each slot.
    """

    signal: Integers  # (variables,) the row of `Rows.bits` that each variable weighs
    cost: Floats  # (variables,)
    weight: Floats  # (variables,)
    sign: Integers  # (variables,) the side of zero that a basic variable is on; 0 for the others
    banned: Bits  # (variables,) what the next `solve` holds each to; NON_NEGATIVE only at a restart
    holder: Integers  # (slots,) the variable in each slot, or ROW
    tight: Integers  # (slots + 1,) the row in each ROW slot; after those in use, the row taken in last
    tableau: Floats  # (variables, slots)
    slope: Floats  # (slots,) how the basic variables' cost moves with each slot
    pivot_row: Floats  # (slots,)
    sums: Floats  # (rows,)


def new_simplex(variables: int, rows: int) -> Simplex:
    """Room for problems up to this size."""
    return Simplex(
        signal=np.zeros(variables, np.int64),
        cost=np.ones(variables),
        weight=np.zeros(variables),
        sign=np.zeros(variables, np.int64),
        banned=np.zeros(variables, np.uint8),
        holder=np.zeros(variables, np.int64),
        tight=np.zeros(variables + 1, np.int64),
        tableau=np.zeros((variables, variables)),
        slope=np.zeros(variables),
        pivot_row=np.zeros(variables),
        sums=np.zeros(rows),
    )


@kernel
def restart(lp: Simplex, variables: int) -> None:
    """Go back to all-zero weights, with nothing banned."""
    for j in range(variables):
        lp.weight[j] = 0.0
        lp.sign[j] = 0
        lp.banned[j] = 0
        lp.holder[j] = j
        lp.slope[j] = 0.0


@kernel
def solve(lp: Simplex, variables: int, rows: Rows, row_count: int, most_cost: float, most_pivots: int) -> int:
    """Pivot until the first `row_count` rows are separated. GAVE_UP means that a bound was passed."""
    for _ in range(most_pivots):
        leaving = _misplaced_variable(lp, variables)
        if leaving != NONE:
            gap = -lp.weight[leaving]
            for slot in range(variables):
                lp.pivot_row[slot] = lp.tableau[leaving, slot]
        else:
            if _total_cost(lp, variables) > most_cost:
                return GAVE_UP
            row, gap = _worst_row(lp, variables, rows, row_count)
            if row == NONE:
                return SOLVED
            lp.tight[variables] = row
            _express_row(lp, variables, rows, row)
        entering, ratio = _ratio_test(lp, variables, gap)
        if leaving != NONE and not lp.banned[leaving] and 2 * lp.cost[leaving] <= ratio:
            _cross_zero(lp, variables, leaving)
        elif entering == NONE:
            return INFEASIBLE
        else:
            _pivot(lp, variables, leaving, entering, gap)
    return GAVE_UP


@kernel
def _total_cost(lp: Simplex, variables: int) -> float:
    total = 0.0
    for j in range(variables):
        total += lp.cost[j] * abs(lp.weight[j])
    return total


@kernel
def _misplaced_variable(lp: Simplex, variables: int) -> int:
    """A basic variable that is banned, or else the one that is furthest on the wrong side of zero."""
    found, worst = NONE, -EPSILON
    for j in range(variables):
        if lp.banned[j] == ZERO and abs(lp.weight[j]) > EPSILON:
            return j
        if lp.sign[j] * lp.weight[j] < worst:
            found, worst = j, lp.sign[j] * lp.weight[j]
    return found


@kernel
def _worst_row(lp: Simplex, variables: int, rows: Rows, row_count: int) -> tuple[int, float]:
    """The most violated row, and by how much."""
    sums, target = lp.sums, rows.target
    for row in range(row_count):
        sums[row] = 0.0
    for j in range(variables):
        if lp.sign[j]:
            weight, bits = lp.weight[j], rows.bits[lp.signal[j]]
            for row in range(row_count):
                sums[row] += weight * bits[row]
    for row in range(row_count):
        short = -sums[row] if target[row] == 1 else sums[row] + 1
        sums[row] = short if target[row] <= 1 else 0.0
    found, worst = NONE, 10 * EPSILON
    for row in range(row_count):
        if sums[row] > worst:
            found, worst = row, sums[row]
    return found, worst


@kernel
def _express_row(lp: Simplex, variables: int, rows: Rows, row: int) -> None:
    """Set `pivot_row` to how the row's slack moves with each slot."""
    side, moves = 1.0 if rows.target[row] == 1 else -1.0, lp.pivot_row
    for slot in range(variables):
        j = lp.holder[slot]
        moves[slot] = 0.0 if j == ROW else side * rows.bits[lp.signal[j], row]
    for j in range(variables):
        if lp.sign[j] and rows.bits[lp.signal[j], row]:
            line = lp.tableau[j]
            for slot in range(variables):
                moves[slot] += side * line[slot]


@kernel
def _ratio_test(lp: Simplex, variables: int, gap: float) -> tuple[int, float]:
    """The slot that closes the gap at the least cost for each unit, and that cost."""
    found, least, steepest = NONE, np.inf, 0.0
    for slot in range(variables):
        rate = lp.pivot_row[slot] if gap > 0 else -lp.pivot_row[slot]
        j = lp.holder[slot]
        held = NON_NEGATIVE if j == ROW else lp.banned[j]
        if abs(rate) < EPSILON or held == ZERO or (held == NON_NEGATIVE and rate < 0):
            continue
        price = (lp.slope[slot] if rate > 0 else -lp.slope[slot]) + (0.0 if j == ROW else lp.cost[j])
        ratio = price / abs(rate)
        if ratio < least - 1e-11 or (ratio < least + 1e-11 and abs(rate) > steepest):
            found, least, steepest = slot, ratio, abs(rate)
    return found, least


@kernel
def _cross_zero(lp: Simplex, variables: int, j: int) -> None:
    """Accept that a basic variable has changed sign."""
    lp.sign[j] = -lp.sign[j]
    for slot in range(variables):
        lp.slope[slot] += 2 * lp.sign[j] * lp.cost[j] * lp.tableau[j, slot]


@kernel
def _pivot(lp: Simplex, variables: int, leaving: int, slot: int, gap: float) -> None:
    """Move what the slot holds until the gap is closed, and put the leaving variable or row there."""
    rate, entering = lp.pivot_row[slot], lp.holder[slot]
    if entering != ROW:
        for other in range(variables):
            lp.tableau[entering, other] = 0.0
        lp.tableau[entering, slot] = 1.0
        lp.sign[entering] = 1 if rate * gap > 0 else -1
        lp.slope[slot] += lp.sign[entering] * lp.cost[entering]
    for j in range(variables):
        if lp.sign[j] and lp.tableau[j, slot] != 0:
            lp.weight[j] += gap * _eliminate(lp.tableau[j], lp.pivot_row, variables, slot)
    _eliminate(lp.slope, lp.pivot_row, variables, slot)
    lp.holder[slot] = leaving
    lp.tight[slot] = lp.tight[variables]
    if leaving != NONE:
        lp.slope[slot] -= lp.sign[leaving] * lp.cost[leaving]
        lp.sign[leaving] = 0
        lp.weight[leaving] = 0.0


@kernel
def _eliminate(line: Floats, pivot_row: Floats, variables: int, slot: int) -> float:
    factor: float = line[slot] / pivot_row[slot]
    for other in range(variables):
        line[other] -= factor * pivot_row[other]
    line[slot] = factor
    return factor
