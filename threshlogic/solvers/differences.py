"""Linear programs whose constraints are differences. Their vertices are whole numbers."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from threshlogic.budget import Deadline

Integers = NDArray[np.int64]


def cheapest(
    cost: Integers, low: Integers, high: Integers, gaps: Integers, deadline: Deadline
) -> Integers | None:
    """The x from `low` to `high` with the least `cost @ x`, or None if the deadline comes first.

    Each row (i, j, d) of `gaps` asks that x[i] - x[j] >= d.
    """
    import highspy

    solver, rows = highspy.Highs(), len(gaps)
    for option, value in (("output_flag", False), ("threads", 1), ("time_limit", deadline.remaining)):
        solver.setOptionValue(option, value)
    solver.addVars(len(cost), low.astype(float), high.astype(float))
    solver.changeColsCost(len(cost), np.arange(len(cost), dtype=np.int32), cost.astype(float))
    starts, columns = np.arange(0, 2 * rows, 2, dtype=np.int32), gaps[:, :2].astype(np.int32).ravel()
    signs = np.tile([1.0, -1.0], rows)
    solver.addRows(rows, gaps[:, 2].astype(float), np.full(rows, np.inf), 2 * rows, starts, columns, signs)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return np.array(np.rint(solver.getSolution().col_value), np.int64)
