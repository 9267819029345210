"""Weights for given products. The floating-point simplex proposes, and integers decide.

The simplex sees a few of the rows, and is handed those that its weights get most wrong until there
are none. Where it finds no weights, the exact simplex turns its last few rows into a witness.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from threshlogic.budget import Progress
from threshlogic.evidence.separability import Witness
from threshlogic.kernels import compiled, is_loaded
from threshlogic.logic.table import DONT_CARE
from threshlogic.network.limits import Limits
from threshlogic.network.variants import SigmaPi, Term
from threshlogic.threshold import simplex, single
from threshlogic.threshold.branching import Relaxation
from threshlogic.threshold.effort import Effort, Spent
from threshlogic.threshold.problem import Problem, Row
from threshlogic.threshold.sigma_pi.listing import Listing, products
from threshlogic.threshold.simplex import Floats, Integers, Rows, Simplex

_ALL_ROWS = 256  # so few are all handed over at once
_CELLS_PER_UNIT = 400_000
_CELLS_PER_CALL = 50_000_000
_PLAIN_CELLS = 1_000_000  # about what plain Python does in the time that numba takes to load
_CALLS_PER_FIT = 5000  # rounding errors could make the simplex go round in circles
_SLACK = 1e-5
_MOST_POLISHED_TERMS = 48
_EXACT_FLOAT = 2.0**52


class Fitter:
    """Fits subsets of `terms`, which it takes and gives by their places."""

    def __init__(self, listing: Listing, terms: Sequence[Term], progress: Progress) -> None:
        self.listing, self.terms = listing, terms
        self._progress, self._cells = progress, 0
        self._lp = simplex.new_simplex(len(terms) + 1, 0)
        self._chosen: list[int] = []
        self._numbers = np.zeros(0, np.int64)
        self._rows = Rows(np.zeros((len(terms) + 1, 0), np.uint8), np.zeros(0, np.uint8))
        self._costs = 1 + np.random.default_rng(0).random(len(terms) + 1) / 1000  # so that pivots do not tie
        self._costs[-1] /= 100  # the threshold's
        cared = np.flatnonzero(listing.values != DONT_CARE)
        self._complete = len(cared) <= max(_ALL_ROWS, 2 * len(terms))
        if self._complete:
            self._add_rows(cared)

    def fits(self, chosen: Sequence[int], effort: Effort) -> bool:
        """Whether some terms seem to be enough."""
        self._chosen, size = list(chosen), len(chosen) + 1
        self._lp.signal[:size] = *chosen, len(self.terms)
        self._lp.cost[:size] = self._costs[self._lp.signal[:size]]
        simplex.restart(self._lp, size)
        return self._settle(effort)

    def used(self) -> list[int]:
        """After a fit, the terms that have a weight, lightest first."""
        sizes = np.abs(self._lp.weight[: len(self._chosen)])
        return [self._chosen[j] for j in np.argsort(sizes, kind="stable").tolist() if sizes[j] > _SLACK]

    def drop(self, term: int, effort: Effort) -> bool:
        """After a fit, go on without one of its terms if the others are enough."""
        before, dropped = Simplex._make(array.copy() for array in self._lp), False
        self._lp.banned[self._chosen.index(term)] = 1
        try:
            dropped = self._settle(effort)
        finally:
            if not dropped:
                self._lp = before._replace(sums=self._lp.sums)
        return dropped

    def _settle(self, effort: Effort) -> bool:
        size = len(self._chosen) + 1
        for _ in range(_CALLS_PER_FIT):
            cells = size * (size + len(self._numbers))
            pivots = min(2 * size, 1 + _CELLS_PER_CALL // cells)
            effort.spend(1 + pivots * cells / _CELLS_PER_UNIT)
            self._cells += pivots * cells
            plain = self._cells < _PLAIN_CELLS and not is_loaded(simplex.solve)
            solve = simplex.solve if plain else compiled(simplex.solve, self._progress)
            status = solve(self._lp, size, self._rows, len(self._numbers), np.inf, pivots)
            if status == simplex.INFEASIBLE:
                return False
            if status == simplex.SOLVED and (self._complete or not self._add_failing_rows(effort)):
                return True
        raise Spent

    def _add_failing_rows(self, effort: Effort) -> bool:
        *weights, bias = self._lp.weight[: len(self._chosen) + 1]
        terms = [self.terms[j] for j in self._chosen]
        failing = self._failing(self.listing.sums(terms, np.array(weights), effort), -bias, -bias - 1)
        failing = np.setdiff1d(failing, self._numbers)
        self._add_rows(failing)
        return bool(len(failing))

    def _failing(self, sums: Floats, least: float, most: float) -> Integers:
        """A few rows whose sums are below `least` if true, or above `most` if false. Each is the worst of
        a stretch of rows, as the very worst are too much alike.
        """
        values = self.listing.values
        numbers = np.flatnonzero(
            (sums < least - _SLACK) & (values == 1) | (sums > most + _SLACK) & (values == 0)
        )
        length = 1 + len(numbers) // (len(self._chosen) + 20)
        stretches = np.resize(numbers, (-(-len(numbers) // length), length))
        return stretches[range(len(stretches)), np.abs(sums[stretches] - (least + most) / 2).argmax(axis=1)]

    def _add_rows(self, numbers: Integers) -> None:
        self._numbers = np.concatenate([self._numbers, numbers])
        bits = products(self.listing.rows(numbers), [*self.terms, ()])
        self._rows = Rows(np.hstack([self._rows.bits, bits]), self.listing.values[self._numbers])
        self._lp = self._lp._replace(sums=np.zeros(len(self._numbers)))

    def last_rows(self) -> Integers:
        """After a fit has failed, the few rows that seem to contradict each other."""
        size = len(self._chosen) + 1
        tight = self._lp.tight[: size + 1][np.append(self._lp.holder[:size] == simplex.ROW, True)]
        return np.unique(tight)

    def group(self, chosen: Sequence[int], rows: Integers, effort: Effort) -> Witness:
        """A witness among some `last_rows` that balances the terms chosen. Raises `Spent` if none does."""
        problem = self._problem(chosen, rows)
        witness = Relaxation.of(problem).solve(effort)
        if witness is None:
            raise Spent
        bits, values = (array.tolist() for array in problem.rows())
        texts = map(self.listing.text, self.listing.rows(self._numbers[rows]).tolist())
        source = {(problem.text(row), value): text for row, value, text in zip(bits, values, texts)}
        sides = (witness.true_counts, 1), (witness.false_counts, 0)
        return Witness.of(*({source[row, value]: n for row, n in side.items()} for side, value in sides))

    def _problem(self, chosen: Sequence[int], rows: Integers) -> Problem:
        problem = Problem(len(chosen), range(len(chosen)))
        problem.add_rows(self._rows.bits[list(chosen)][:, rows].T, self._rows.target[rows])
        return problem

    def rounded(self, effort: Effort) -> SigmaPi:
        """After a fit, its weights scaled up until they can be rounded. Sums of such integers are exact."""
        real = self._lp.weight[: len(self._chosen)]
        terms, values = [self.terms[j] for j in self._chosen], self.listing.values
        known, scale = self._rows.bits[self._chosen].astype(np.float64), 1.0
        while np.abs(weights := np.round(real * scale)).sum() < _EXACT_FLOAT and scale < 8 * len(real):
            sums = weights @ known
            if sums[self._rows.target == 1].min() > sums[self._rows.target == 0].max():
                sums = self.listing.sums(terms, weights, effort)
                least, most = int(sums[values == 1].min()), int(sums[values == 0].max())
                if least > most:
                    return _neuron(terms, list(map(int, weights)), min(max(0, most + 1), least))
            scale *= 1.125
        raise Spent

    def polished(self, neuron: SigmaPi, effort: Effort) -> SigmaPi:
        """A neuron with the same terms and the least weights that a short exact search finds."""
        if len(neuron.terms) > _MOST_POLISHED_TERMS:
            return neuron

        def oracle(
            weights: Sequence[int], least: int, most: int, effort: Effort
        ) -> Iterator[tuple[Row, int]]:
            if sum(map(abs, (*weights, least, most))) >= _EXACT_FLOAT:
                raise Spent
            sums = self.listing.sums(neuron.terms, np.array(weights, np.float64), effort)
            failing = self._failing(sums, least, most)
            bits = products(self.listing.rows(failing), neuron.terms)
            return zip(bits.T.tolist(), self.listing.values[failing].tolist())

        problem = self._problem([self.terms.index(t) for t in neuron.terms], np.arange(len(self._numbers)))
        problem.oracle = None if self._complete else oracle
        with suppress(Spent):
            found = single.solve(problem, Limits(), effort, polish=None)
            if found.weights and _weight_sum(found.weights, found.threshold) < _weight_sum(*neuron[1:]):
                return _neuron(neuron.terms, found.weights, found.threshold)
        return neuron


def _weight_sum(weights: Sequence[int], threshold: int) -> int:
    return sum(map(abs, weights)) + abs(threshold)


def _neuron(terms: Sequence[Term], weights: Sequence[int], threshold: int) -> SigmaPi:
    kept = {term: weight for term, weight in zip(terms, weights) if weight}
    return SigmaPi(tuple(kept), tuple(kept.values()), threshold)
