"""Integer programs, by HiGHS. It works in floating point: an answer is a proposal, to be checked."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

# On programs as small as ours, presolve and this heuristic take several times as long as the rest.
_OPTIONS = {
    "output_flag": False,
    "mip_rel_gap": 0.0,
    "presolve": "off",
    "mip_heuristic_run_feasibility_jump": False,
}


def least_total(
    matrix: NDArray[np.int64], low: ArrayLike, high: ArrayLike, seconds: float
) -> list[int] | None:
    """Whole numbers x >= 0 with `low <= matrix @ x <= high`: the least in total that was found in time."""
    import highspy

    (rows, columns), (row_of, column_of) = matrix.shape, np.nonzero(matrix)
    solver, every = highspy.Highs(), np.arange(columns, dtype=np.int32)
    for option, value in (_OPTIONS | {"time_limit": seconds}).items():
        solver.setOptionValue(option, value)
    solver.addVars(columns, np.zeros(columns), np.full(columns, np.inf))
    solver.changeColsCost(columns, every, np.ones(columns))
    solver.changeColsIntegrality(columns, every, np.ones(columns, np.uint8))
    starts = np.searchsorted(row_of, np.arange(rows))
    solver.addRows(rows, low, high, len(row_of), starts, column_of, matrix[row_of, column_of])
    solver.run()
    solution = solver.getSolution()
    return [round(value) for value in solution.col_value] if solution.value_valid else None
