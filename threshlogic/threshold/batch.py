"""Many truth tables at once: the optimiser's simplex proposes, and integers decide.

A proposal counts only with its proof. Weights must be right on every row that matters, and the
simplex's multipliers, rounded to integers, must add rows up to a bound that the weights meet. A no
needs multipliers that make an exact witness. The few tables left over go to the exact search.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.budget import Deadline, Progress, silent
from threshlogic.evidence.separability import Witness
from threshlogic.kernels import compiled, kernel
from threshlogic.logic.bits import Bits
from threshlogic.logic.table import DONT_CARE, TruthTable
from threshlogic.network.limits import Limits
from threshlogic.network.specification import Specification
from threshlogic.threshold.posing import NO_ROW, narrow
from threshlogic.threshold.simplex import (
    INFEASIBLE,
    ROW,
    SOLVED,
    Integers,
    Rows,
    Simplex,
    new_simplex,
    restart,
    solve,
)
from threshlogic.threshold.single import Separable, find_neuron

OPEN, YES, NO = range(3)
_CELLS_PER_STEP = 1 << 19
_WORTH_COMPILING = 1 << 13  # tables times the root of their length; about a second of exact search
_MOST_COST = 1 << 24
_SCALE = 1 << 30  # of multipliers, which stay below _MOST_COST, so that sums of 26 fit in 64 bits
_MOST_REPEATS = 64
_PIVOTS_PER_VARIABLE = 100


class _Answers(NamedTuple):
    verdict: Bits  # (tables,) OPEN, YES or NO
    weights: Integers  # (tables, inputs + 1) the last is the negated threshold
    rows: Integers  # (tables, slots) the row numbers of a witness
    counts: Integers  # (tables, slots) how often each counts: positive if true, negative if false


@dataclass(frozen=True, eq=False)
class Separations:
    """An answer for each table. Weights and thresholds are 0 where it is not separable."""

    separable: NDArray[np.bool_]  # (tables,)
    weights: Integers  # (tables, inputs)
    thresholds: Integers  # (tables,)
    minimal: NDArray[np.bool_]  # (tables,) whether the weight sum is proved least
    _answers: _Answers
    _witnesses: dict[int, Witness]

    def witness(self, table: int) -> Witness | None:
        """Why a table is not separable, or None if it is."""
        table = range(len(self.separable))[table]
        if self._answers.verdict[table] != NO:
            return self._witnesses.get(table)
        sides: tuple[list[str], list[str]] = [], []
        for row, times in zip(self._answers.rows[table].tolist(), self._answers.counts[table].tolist()):
            sides[times < 0].extend([f"{row:0{self.weights.shape[1]}b}"] * abs(times))
        return Witness.of(*sides)


def separate_tables(tables: Bits, progress: Progress = silent) -> Separations:
    """Decide (tables, 2^inputs) values, each 0, 1 or DONT_CARE."""
    count, inputs = len(tables), tables.shape[1].bit_length() - 1
    answers = _Answers(
        np.zeros(count, np.uint8), *(np.zeros((count, inputs + more), np.int64) for more in (1, 3, 3))
    )
    if inputs and count << inputs // 2 >= _WORTH_COMPILING:
        step = max(1, _CELLS_PER_STEP >> inputs)
        for start in range(0, count, step):
            part = slice(start, start + step)
            _propose(tables[part], _Answers._make(array[part] for array in answers), progress)
            progress("separating", start / count)
    separable, minimal, witnesses = answers.verdict == YES, answers.verdict == YES, {}
    answers.weights[~separable] = 0
    names = tuple(f"x{j}" for j in range(inputs))
    for table in np.flatnonzero(answers.verdict == OPEN).tolist():
        specification = Specification(TruthTable(names, ("f",), tables[table, None]))
        found = find_neuron(specification, 0, Limits(), Deadline())
        separable[table], minimal[table] = found.verdict is Separable.YES, found.minimal
        if found.witness:
            witnesses[table] = found.witness
        else:
            answers.weights[table] = *found.weights, -found.threshold
        progress("separating exactly", table / count)
    weights, thresholds = answers.weights[:, :-1], -answers.weights[:, -1]
    return Separations(separable, weights, thresholds, minimal, answers, witnesses)


def _propose(tables: Bits, answers: _Answers, progress: Progress) -> None:
    inputs, values = answers.weights.shape[1] - 1, np.ascontiguousarray(tables.T)
    needed = values != DONT_CARE
    pairs = [narrow(values, needed, variable) for variable in range(inputs)]
    for variable, true_rows in enumerate(pairs):
        flip = 1 << inputs - 1 - variable
        side, table = np.nonzero(true_rows != NO_ROW)
        needed[true_rows[side, table], table] = needed[true_rows[side, table] ^ flip, table] = True
        both = (true_rows != NO_ROW).all(axis=0)
        answers.verdict[both] = NO
        answers.rows[both, :4] = np.concatenate([true_rows, true_rows ^ flip]).T[both]
        answers.counts[both, :4] = 1, 1, -1, -1
    most = int(needed.sum(axis=0).max(initial=1))
    lp = new_simplex(inputs + 1, most)
    lp.signal[:] = range(inputs + 1)
    rows = Rows(np.ones((inputs + 1, most), np.uint8), np.zeros(most, np.uint8))
    wanted = np.ascontiguousarray(np.where(needed, values, np.uint8(DONT_CARE)).T)
    compiled(_separate_tables, progress)(wanted, lp, rows, np.zeros(most, np.int64), answers)


@kernel
def _separate_tables(tables: Bits, lp: Simplex, rows: Rows, numbers: Integers, answers: _Answers) -> None:
    size = len(lp.weight)
    for table in range(len(tables)):
        if answers.verdict[table] != OPEN:
            continue
        count = _gather(tables[table], rows, numbers)
        restart(lp, size)
        status = solve(lp, size, rows, count, _MOST_COST, _PIVOTS_PER_VARIABLE * size)
        weights, used, counts = answers.weights[table], answers.rows[table], answers.counts[table]
        if status == SOLVED:
            total = _round(lp, weights)
            if _separates(weights, rows, count) and total <= _least_total(lp, rows, used, counts):
                answers.verdict[table] = YES
        elif status == INFEASIBLE and _find_witness(lp, rows, used, counts):
            answers.verdict[table] = NO
            for slot in range(size + 1):
                used[slot] = numbers[used[slot]]


@kernel
def _gather(values: Bits, rows: Rows, numbers: Integers) -> int:
    """List the rows that matter, and return how many they are. The last signal stays 1."""
    count, inputs = 0, len(rows.bits) - 1
    for number in range(len(values)):
        if values[number] != DONT_CARE:
            numbers[count], rows.target[count] = number, values[number]
            for j in range(inputs):
                rows.bits[j, count] = number >> (inputs - 1 - j) & 1
            count += 1
    return count


@kernel
def _round(lp: Simplex, weights: Integers) -> int:
    total = 0
    for j in range(len(weights)):
        weights[j] = round(lp.weight[j])
        total += abs(weights[j])
    return total


@kernel
def _separates(weights: Integers, rows: Rows, count: int) -> bool:
    for row in range(count):
        total = 0
        for j in range(len(weights)):
            total += weights[j] * rows.bits[j, row]
        if (total >= 0) != (rows.target[row] == 1):
            return False
    return True


@kernel
def _least_total(lp: Simplex, rows: Rows, used: Integers, counts: Integers) -> int:
    """A lower bound on the weight sum, which holds whatever the multipliers are."""
    for slot in range(len(lp.weight) + 1):
        _take(lp, rows, used, counts, slot, lp.slope[slot] * _SCALE if slot < len(lp.weight) else 0.0)
    steepest, falses = _add_up(rows, used, counts)
    return -(-falses // max(steepest, 1))


@kernel
def _find_witness(lp: Simplex, rows: Rows, used: Integers, counts: Integers) -> bool:
    """Scale the sum of tight rows that cancels the last row, until it does so in integers."""
    size = len(lp.weight)
    for times in range(1, _MOST_REPEATS):
        for slot in range(size + 1):
            _take(lp, rows, used, counts, slot, times * (-lp.pivot_row[slot] if slot < size else 1.0))
        steepest, falses = _add_up(rows, used, counts)
        if steepest == 0 and 0 < falses < _MOST_COST:
            return True
    return False


@kernel
def _take(lp: Simplex, rows: Rows, used: Integers, counts: Integers, slot: int, times: float) -> None:
    """Count the row in a slot, if it holds one, a whole number of times."""
    used[slot] = counts[slot] = 0
    if (slot == len(lp.weight) or lp.holder[slot] == ROW) and 0.5 < times < _MOST_COST * _SCALE:
        used[slot] = lp.tight[slot]
        counts[slot] = round(times) if rows.target[used[slot]] == 1 else -round(times)


@kernel
def _add_up(rows: Rows, used: Integers, counts: Integers) -> tuple[int, int]:
    """The largest coefficient in a sum of rows, and how many of the rows are false."""
    steepest = falses = 0
    for j in range(len(rows.bits)):
        total = 0
        for slot in range(len(used)):
            total += counts[slot] * rows.bits[j, used[slot]]
        steepest = max(steepest, abs(total))
    for slot in range(len(used)):
        falses -= min(counts[slot], 0)
    return steepest, falses
