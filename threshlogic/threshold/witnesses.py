"""Make a witness short enough to check by eye.

The simplex's witness has few distinct rows, but may repeat them very often. So look for 2, 3, 4…
rows a side: by listing all sums of so many rows while those are few, and then by SAT.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import accumulate
from math import comb

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.separability import Witness
from threshlogic.logic.bits import Bits, rows_of
from threshlogic.logic.table import DONT_CARE, TruthTable
from threshlogic.network.specification import Specification
from threshlogic.threshold.effort import Effort, Spent
from threshlogic.threshold.oracles import balanced_rows
from threshlogic.threshold.posing import lists_rows
from threshlogic.threshold.problem import Problem, Sides

_EFFORT = 10_000
_MOST_SUMS = 1 << 23
_SUMS_PER_UNIT = 5000
_MOST_ROWS = 4000  # whose pairs are fewer than _MOST_SUMS


def shorten(function: Specification, problem: Problem, witness: Witness, effort: Effort) -> Witness:
    """The witness with the fewest rows that a modest search finds."""
    if witness.size == 2:
        return witness
    sides, effort = _listed_sides(function, problem), effort.part(_EFFORT)
    with suppress(Spent):
        for size in range(2, witness.size):
            if sides and sum(comb(len(rows) + size - 1, size) for rows in sides) <= _MOST_SUMS:
                found = _by_sums(sides, size, effort)
            elif lists_rows(function):  # SAT could only guess its way through a list
                break
            else:
                found = balanced_rows(function, size, effort)
            if found:
                return problem.witness_of(found)
    return witness


def _listed_sides(function: Specification, problem: Problem) -> list[Bits]:
    """The true rows and the false rows, where a table has few; or the first ones of a long list."""
    if lists_rows(function):
        rows, values = (array[:_MOST_ROWS] for array in problem.rows())
    elif isinstance(function.logic, TruthTable):
        numbers = np.flatnonzero(function.logic.values[0] != DONT_CARE)
        if len(numbers) > _MOST_ROWS:
            return []
        rows, values = rows_of(numbers, len(function.inputs)), function.logic.values[0, numbers]
    else:
        return []
    sides = [rows[values == value] for value in (1, 0)]
    return sides if all(map(len, sides)) else []


def _by_sums(sides: list[Bits], size: int, effort: Effort) -> Sides | None:
    """Give each column a random key, so that rows with equal column sums have equal sums of keys."""
    keys = np.random.default_rng(0).integers(0, 1 << 64, sides[0].shape[1], np.uint64)
    sums = [_sums(rows @ keys, size) for rows in sides]
    effort.spend(sum(map(len, sums)) / _SUMS_PER_UNIT)
    few, many = sorted(map(np.sort, sums), key=len)
    for total in few[many[np.searchsorted(many, few) % len(many)] == few]:
        true, false = (rows[_terms(int((s == total).argmax()), size)] for rows, s in zip(sides, sums))
        if (false.sum(axis=0) == true.sum(axis=0)).all():
            return [true.tolist(), false.tolist()]
    return None


def _sums(keys: NDArray[np.uint64], size: int) -> NDArray[np.uint64]:
    """The sum of each choice of `size` keys, with repeats, in order of the last key chosen."""
    sums, ends = keys, list(range(1, len(keys) + 1))
    for _ in range(size - 1):
        sums, ends = np.concatenate([sums[:end] + key for end, key in zip(ends, keys)]), [*accumulate(ends)]
    return sums


def _terms(place: int, size: int) -> list[int]:
    """The keys that make up the sum at a place of `_sums`."""
    terms = []
    for left in range(size, 0, -1):
        last = 0
        while comb(last + left, left) <= place:
            last += 1
        place -= comb(last + left - 1, left)
        terms.append(last)
    return terms
