"""Make a witness short enough to check by eye.

The simplex's witness has few distinct rows, but may repeat them very often. SAT looks for 2, 3, 4…
rows a side anywhere in the function. Where that gets too hard, an integer program looks among the
rows already met.
"""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from threshlogic.evidence.formula import Formula
from threshlogic.evidence.separability import Witness
from threshlogic.logic.table import CubeTable
from threshlogic.network.specification import Specification
from threshlogic.solvers.highs import least_total
from threshlogic.solvers.sat import Solver
from threshlogic.threshold.effort import Effort, Spent
from threshlogic.threshold.oracles import decide, encode_sides
from threshlogic.threshold.problem import Problem, values_of

_EFFORT = 20_000
_MOST_CELLS = 1 << 15  # of the rows that either search is given
_PROGRAM_SECONDS = 1.5  # short, since HiGHS does not hear Ctrl-C


def shorten(function: Specification, problem: Problem, witness: Witness, effort: Effort) -> Witness:
    """The witness with the fewest rows that a modest search finds."""
    if witness.size == 2:
        return witness
    if not isinstance(function.logic, CubeTable) or function.logic.cubes.size <= _MOST_CELLS:
        with suppress(Spent):
            effort = effort.part(_EFFORT)
            found = (_of_size(function, problem, size, effort) for size in range(2, witness.size))
            return next(filter(None, found), witness)
    found_among = _among_known_rows(problem, witness, min(_PROGRAM_SECONDS, effort.deadline.remaining))
    return found_among if found_among and found_among.size < witness.size else witness


def _of_size(function: Specification, problem: Problem, size: int, effort: Effort) -> Witness | None:
    formula = Formula()
    sides = [[[formula.variable() for _ in function.inputs] for _ in range(size)] for _ in range(2)]
    for value, rows in enumerate(sides):
        for row in rows:
            formula.add(encode_sides(formula, function, row, effort)[value])
    for column in zip(*sides[0], *sides[1]):
        for sign in (1, -1):
            formula.add(formula.at_least(column, [sign] * size + [-sign] * size, 0))
    with Solver(formula.clauses) as solver:
        if not decide(solver, effort):
            return None
        return Witness.of(*([problem.text(solver.values(row)) for row in rows] for rows in reversed(sides)))


def _among_known_rows(problem: Problem, witness: Witness, seconds: float) -> Witness | None:
    bits, values = (array[: _MOST_CELLS // len(problem.support)].tolist() for array in problem.rows())
    rows = dict(zip(map(problem.text, bits), values))
    rows |= values_of([witness], problem.pairs.values())
    true = np.array([*rows.values()])
    sums = np.array([[*map(int, row), 1] for row in rows]).T * (2 * true - 1)
    wanted = np.array([0] * len(sums) + [1.0])
    times = least_total(np.vstack([sums, true]), wanted, np.where(wanted, np.inf, 0), seconds)
    if times is None:
        return None
    counts = ({row: n for row, n in zip(rows, times) if n > 0 and rows[row] == value} for value in (1, 0))
    found = Witness.of(*counts)
    return found if found.size and not any(found.inequality(problem.width)[0]) else None
