"""One output as constraints on weights: the rows met so far, and a way to find those that fail.

The variables are a weight for each input that the output reads, and last the threshold. A true row
asks `w . x - t >= 0`, and a false row `t - w . x >= 1`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from operator import mul

import numpy as np

from threshlogic.evidence.separability import Pair, Witness
from threshlogic.logic.bits import Bits
from threshlogic.threshold.effort import Effort
from threshlogic.threshold.exact import Constraint

Row = Sequence[int]
Sides = Sequence[Sequence[Row]]  # true rows, then false rows
Oracle = Callable[[Sequence[int], int, int, Effort], Iterable[tuple[Row, int]]]
"""Given weights, the least sum for a true row and the most for a false row: rows that break that,
with their values. It gives none only if there are none."""

_EXACT_FLOAT_BITS = 52  # integers this small add up without rounding


class Problem:
    def __init__(self, width: int, support: Sequence[int]) -> None:
        self.width = width  # of the specification
        self.support = support  # the inputs that may matter; rows here leave out the others, as zeros
        self.signs = [0] * len(support)  # of each weight, where a pair of rows shows it
        self.pairs: dict[int, Pair] = {}
        self.witness: Witness | None = None  # set if posing the problem already shows one
        self.oracle: Oracle | None = None  # None where the rows held here decide everything
        self._count = 0
        self._slack = np.empty((0, len(support) + 2))  # times (weights, threshold, 1), each row's slack

    def widened(self, values: Sequence[int]) -> tuple[int, ...]:
        """A row or weights, with zeros for the inputs outside the support."""
        wide = [0] * self.width
        for position, value in zip(self.support, values):
            wide[position] = value
        return tuple(wide)

    def text(self, row: Row) -> str:
        return "".join(["01"[bit] for bit in self.widened(row)])

    def witness_of(self, sides: Sides) -> Witness:
        return Witness.of(*(map(self.text, rows) for rows in sides))

    def add_pair(self, variable: int, true_row: Row) -> None:
        """Note that flipping one input makes a true row false, which shows the sign of its weight."""
        sign = 1 if true_row[variable] else -1
        if self.signs[variable] == sign:
            return
        flipped = [bit ^ (j == variable) for j, bit in enumerate(true_row)]
        pair = Pair(self.text(true_row), self.text(flipped))
        if self.signs[variable]:
            self.witness = Witness.of(*zip(self.pairs[variable], pair))
        self.signs[variable], self.pairs[variable] = sign, pair

    def add_rows(self, rows: Bits, values: Bits) -> None:
        end = self._count + len(rows)
        if end > len(self._slack):
            self._slack = np.resize(self._slack, (max(end, 2 * self._count), self._slack.shape[1]))
        side, new = 2.0 * values - 1, self._slack[self._count : end]
        new[:, :-2], new[:, -2], new[:, -1] = rows * side[:, None], -side, values - 1.0
        self._count = end

    def rows(self, numbers: Sequence[int] | None = None) -> tuple[Bits, Bits]:
        """The bits and the values of some rows, or of all."""
        slack = self._slack[: self._count] if numbers is None else self._slack[list(numbers)]
        return (slack[:, :-2] != 0).astype(np.uint8), (slack[:, -2] < 0).astype(np.uint8)

    def violated(
        self, point: Sequence[int], denominator: int, effort: Effort, known_only: bool = False
    ) -> Constraint | None:
        """The constraint of a row that `point / denominator` breaks, if there is one."""
        found = self._worst_known([*point, denominator], effort)
        if found is None and self.oracle and not known_only:
            *weights, threshold = point
            failing = list(self.oracle(weights, threshold, threshold - denominator, effort))
            if failing:
                self.add_rows(*(np.array(part, np.uint8) for part in zip(*failing)))
                found = self._worst_known([*point, denominator], effort)
                assert found is not None
        return found

    def _worst_known(self, point: list[int], effort: Effort) -> Constraint | None:
        """Rank the rows by the leading bits of the point, and settle the doubtful ones in full."""
        known = self._slack[: self._count]
        effort.spend(known.size / 100_000)
        dropped = max(0, sum(map(abs, point)).bit_length() - _EXACT_FLOAT_BITS)
        slack = known @ np.array([z >> dropped for z in point], np.float64)
        doubtful = np.flatnonzero(slack < (len(point) if dropped else 0))
        while len(doubtful):
            worst = slack[doubtful].argmin()
            row = int(doubtful[worst])
            line = known[row].astype(np.int64)
            if sum(map(mul, line.tolist(), point)) < 0:
                return Constraint(line[:-1], -int(line[-1]), row)
            doubtful = np.delete(doubtful, worst)
        return None

    def threshold_for(self, weights: Sequence[int], effort: Effort) -> int | None:
        """The threshold nearest to zero with which some weights are right on every row, if any is."""
        threshold, direction = 0, 0
        while row := self.violated([*weights, threshold], 1, effort):
            *coefficients, side = row.coefficients.tolist()
            if side == -direction:
                return None
            threshold, direction = side * (row.least - sum(map(mul, coefficients, weights))), side
        return threshold
