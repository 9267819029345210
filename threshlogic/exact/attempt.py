"""Decide one shape: SAT chooses each neuron's values, and linear programming judges them.

Weights stay out of the formula unless the user bounds them. SAT soon learns to keep each neuron's order
of rows consistent, and that is nearly all that makes a threshold function. Whatever still has no weights
yields an integer witness, which goes back into the formula as a step. Rows join on demand too.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Self

import numpy as np

from threshlogic.errors import ProofError
from threshlogic.evidence.existence import Balance, Existence, Rise, Weigh
from threshlogic.evidence.formula import Clause
from threshlogic.evidence.hardware import Fragile
from threshlogic.evidence.pacing import OutOfTime, Pace
from threshlogic.evidence.rup import check_refutation
from threshlogic.evidence.shapes import Shape, Task
from threshlogic.exact.constrained import SignedNeuron, fragile_steps
from threshlogic.exact.fitting import Sketch, assemble, lightened, simulate
from threshlogic.logic.bits import Bits, rows_of
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron
from threshlogic.solvers.sat import Answer, Solver
from threshlogic.threshold.effort import Effort, Spent

_SLICE = 200  # conflicts
_CLAUSES_PER_UNIT = 40_000  # in a larger formula, a conflict costs more
_FIRST_ROWS = 64
_MORE_ROWS = 8
_FIRST_RISES = 1100  # for each neuron
_MORE_RISES = 64
_RISES_PER_ROW = 16
_WEIGHED_AT_ONCE = 2  # a bound on weights so tight that the relaxation says little
_MOST_WEIGHT = 64  # that is written in unary
_MOST_CLAUSES = 8_000_000
_MOST_DOUBTS = 100
_AMPLE = 1 << 50


class TooLarge(Spent):
    """The formula would take more memory than a search that could ever end."""


class Unbounded(TooLarge):
    """Real weights exist, but no integers within the limits were found, and nothing bounds the search."""


class Attempt:
    """A search for a network of one shape, which can be paused and resumed."""

    def __init__(
        self,
        task: Task,
        shape: Shape,
        pace: Pace,
        cube: str = "",
        *,
        mirrors: bool = True,
        prove: bool = True,
    ) -> None:
        """Without `prove`, a refutation goes unchecked, and is only a reason to stop."""
        if (shape.max_weight_sum or 0) > _MOST_WEIGHT:
            raise TooLarge
        self.existence = Existence(task, shape, mirrors=mirrors)
        self.existence.restrict(cube)
        self.network: Network | None = None
        self.lemmas: list[Clause] | None = None  # a refutation that has passed the check
        self._task, self._max_weight, self._pace = task, shape.max_weight, pace
        self._solver, self._sent = Solver(proof=prove), 0
        self._prove, self._doubts = prove, 0  # the models that were dropped without a proof
        self._taken: set[Rise | Weigh | Fragile] = set()
        self._rows: list[int] = []
        bounds = self.existence.shape
        tight = bounds.max_weight_sum or 0 < (bounds.largest_weight or 0) <= _WEIGHED_AT_ONCE
        self._weighed = set(self.existence.neurons if tight else ())
        self._add_rows(task.rows[:_FIRST_ROWS])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._solver.__exit__()

    def advance(self, effort: Effort) -> None:
        """Search until `network` or `lemmas` is set. Raises `Spent` if the effort runs out first."""
        clauses = self.existence.formula.clauses
        while self.network is None and self.lemmas is None:
            unsent, self._sent = clauses[self._sent :], len(clauses)
            self._solver.add(unsent)
            effort.spend(len(unsent) / 50)
            answer = self._solver.solve(conflicts=_SLICE, deadline=effort.deadline)
            if answer is Answer.SAT:
                judging = Effort(effort.deadline, _AMPLE)  # not cut short, so that no model is lost
                self._judge(judging)
                if self.network is None:
                    effort.spend(_AMPLE - judging.left + self.existence.formula.variables / 200)
            elif answer is Answer.UNSAT:
                if self._doubts:
                    raise Unbounded
                self.lemmas = self._checked_lemmas() if self._prove else []
            else:
                effort.spend(_SLICE * max(1, len(clauses) / _CLAUSES_PER_UNIT))

    def exclude_found(self) -> Bits:
        """Go on to a network whose neurons have other values. Returns the last (rows, neurons) values."""
        literals = [literal for row in self._rows for literal in self.existence.on_row(row)]
        values = self._solver.values(literals)
        self.existence.formula.add(*(-x if value else x for x, value in zip(literals, values)))
        self.network = None
        return np.array(values, np.uint8).reshape(len(self._rows), -1)

    def leave_unread(self, inputs: Iterable[int]) -> None:
        """Look only among the networks that do without some of the task's inputs."""
        lines = *self.existence.reads, *self.existence.passes
        self.existence.formula.clauses += [(-line[i],) for i in inputs for line in lines]

    def require_all_rows(self) -> None:
        self._add_rows(sorted(set(self._task.rows) - set(self._rows)))

    def _checked_lemmas(self) -> list[Clause]:
        lemmas = self._solver.lemmas()
        try:
            check_refutation(self.existence.formula.clauses, lemmas, self._pace)
        except OutOfTime:
            raise Spent from None
        return lemmas

    def _take(self, steps: Iterable[Rise | Weigh | Fragile]) -> None:
        for step in steps:
            if step not in self._taken:
                self._taken.add(step)
                self.existence.take(step)
                if len(self.existence.formula.clauses) > _MOST_CLAUSES:
                    raise TooLarge
                if self._pace.deadline.passed:
                    raise Spent

    def _add_rows(self, rows: Sequence[int]) -> None:
        """Add rows, each tied to its nearest neighbours."""
        known = len(self._rows)
        self._rows += rows
        numbers = np.array(self._rows, np.int64)
        distance = np.bitwise_count(numbers[known:, None] ^ numbers)
        affordable = _RISES_PER_ROW * len(rows) if known else _FIRST_RISES
        radius = max(1, np.count_nonzero(np.bincount(distance.ravel()).cumsum() <= affordable) - 1)
        near = [
            (rows[a], self._rows[b]) for a, b in np.argwhere((distance > 0) & (distance <= radius)).tolist()
        ]
        for j in self.existence.neurons:
            self._take(Rise(j, *pair) for a, b in near for pair in ((a, b), (b, a)))
            self._take(Weigh(j, row) for row in rows if j in self._weighed)
        for row in rows:  # each is named by a step, from which a checker makes its variables
            if row not in self.existence.values and self.existence.neurons:
                self._take([Rise(0, row, row)])

    def _judge(self, effort: Effort) -> None:
        """Find weights for the solver's model, or else take steps that rule it out."""
        sketch, signs = self._model()
        neurons, before = self.existence.neurons, len(self.existence.steps)
        for j in neurons:
            self._take(self._broken_rises(sketch, j, signs[j]))
        if len(self.existence.steps) > before:
            return
        for j in neurons:
            if counts := sketch.witness(j, effort):
                self.existence.take(self._balance(sketch, j, signs[j], counts))
        if len(self.existence.steps) > before:
            return
        if not self.existence.shape.is_plain:
            self._judge_hardware(sketch, signs, effort)
            return
        least = self.existence.shape.max_weight_sum is not None
        fitted = [sketch.neuron(j, self._max_weight, effort, least) for j in neurons]
        for j in (j for j in neurons if fitted[j] is None):
            self._weigh(j)
        if None not in fitted:
            self._try_all_rows([neuron for neuron in fitted if neuron], sketch.drivers)

    def _weigh(self, j: int) -> None:
        if (self.existence.shape.largest_weight or 0) > _MOST_WEIGHT:
            raise TooLarge
        self._weighed.add(j)
        self._take(Weigh(j, row) for row in self._rows)

    def _judge_hardware(self, sketch: Sketch, signs: list[list[int]], effort: Effort) -> None:
        existence, shape, before = self.existence, self.existence.shape, len(self.existence.steps)
        signed = [SignedNeuron(sketch, j, signs[j], shape) for j in existence.neurons]
        numbers = {j: self._modelled(j) for j in sorted(self._weighed)}
        for j, neuron in enumerate(signed):
            for loose in [False] * (j not in numbers) + [True] * bool(shape.hardware.tolerance):
                if counts := neuron.witness(loose, effort):
                    existence.take(self._balance(sketch, j, signs[j], counts, loose))
                    break
        if len(existence.steps) > before:
            return
        fitted = [neuron.fit(numbers.get(j)) for j, neuron in enumerate(signed)]
        effort.spend(10 * len(fitted))
        for j in (j for j, neuron in enumerate(fitted) if neuron is None):
            if j in numbers:
                self._take(fragile_steps(j, numbers[j], shape.hardware))
                assert len(existence.steps) > before, "only the tolerance is left out of a weighed neuron"
            elif 0 < (shape.largest_weight or 0) <= _MOST_WEIGHT:
                self._weigh(j)
            else:
                self._doubt(sketch, j, signs[j])
        if None not in fitted:
            self._try_all_rows([neuron for neuron in fitted if neuron], sketch.drivers)

    def _modelled(self, j: int) -> Neuron:
        """The model's own weights for a neuron that is weighed."""
        numbers = self.existence.numbers(j)
        bits = iter(self._solver.values([x for number in numbers for x in number.above]))
        *weights, threshold = (number.low + sum(islice(bits, len(number.above))) for number in numbers)
        terms = {signal: weight for signal, weight in enumerate(weights) if weight}
        return Neuron(tuple(terms), tuple(terms.values()), threshold)

    def _doubt(self, sketch: Sketch, j: int, signs: list[int]) -> None:
        """Drop a neuron for which no weights turned up. A network may still be found, but no refutation."""
        self._doubts += 1
        if self._doubts > _MOST_DOUBTS:
            raise Unbounded
        existence, width = self.existence, self._task.width
        seen = [i for i in (*sketch.fanins[j], width + j) if i >= width]
        clause = [
            positive if sign <= 0 else -positive for sign, (positive, _) in zip(signs, existence.signs[j])
        ]
        clause += [
            negative if sign >= 0 else -negative for sign, (_, negative) in zip(signs, existence.signs[j])
        ]
        for row, values in zip(self._rows, sketch.signals.tolist()):
            clause += [(1 - 2 * values[i]) * existence.on_row(row)[i - width] for i in seen]
        existence.formula.add(*clause)

    def _model(self) -> tuple[Sketch, list[list[int]]]:
        """The solver's model, with the sign of each weight."""
        existence, count = self.existence, self.existence.shape.neurons
        groups: list[Sequence[Sequence[int]]] = [[*map(existence.on_row, self._rows)]]
        groups.append([[*passes, *drives] for passes, drives in zip(existence.passes, existence.drives)])
        groups += existence.signs
        values = iter(self._solver.values([x for group in groups for line in group for x in line]))
        fires, drives, *sides = ([[next(values) for _ in line] for line in group] for group in groups)
        signs = [[positive - negative for positive, negative in side] for side in sides]
        inputs = rows_of(self._rows, self._task.width)
        signals = np.hstack([inputs, np.array(fires, np.uint8).reshape(len(fires), count)])
        fanins = [[i for i, sign in enumerate(line) if sign] for line in signs]
        return Sketch(signals, fanins, [line.index(1) - self._task.width for line in drives]), signs

    def _broken_rises(self, sketch: Sketch, j: int, signs: list[int]) -> Iterator[Rise]:
        """Pairs of rows that need a direction to rise against the signs, or both it and its opposite."""
        width, rows = self._task.width, np.array(self._rows, np.int64)
        fires = sketch.signals[:, width + j] == 1
        with_sign = (sketch.signals[:, : width + j] == (np.array(signs) > 0)) & (np.array(signs) != 0)
        gains = with_sign[fires].astype(np.float32), (~with_sign[~fires]).astype(np.float32).T
        true, false = np.nonzero(gains[0][:, width:] @ gains[1][width:] == 0)
        against = (gains[0][:, :width] @ gains[1][:width])[true, false] == 0
        true, false = rows[fires][true], rows[~fires][false]
        plus, minus = true & ~false, false & ~true
        codes, first = np.unique(plus << width | minus, return_index=True)
        opposite = (minus << width | plus)[first]
        broken = first[against[first] | np.isin(opposite, codes)]
        order = np.lexsort(((plus | minus)[broken], np.bitwise_count((plus | minus)[broken])))
        pairs = zip(true[broken[order]].tolist(), false[broken[order]].tolist())
        fresh = [step for pair in pairs if (step := Rise(j, *pair)) not in self._taken]
        yield from fresh[:_MORE_RISES]

    def _balance(
        self, sketch: Sketch, j: int, signs: list[int], counts: dict[int, int], loose: bool = False
    ) -> Balance:
        width, rows = self._task.width, [self._rows[at] for at in counts]
        earlier = sketch.signals[list(counts), width : width + j].T.tolist()
        return Balance(j, rows, list(counts.values()), earlier, signs[width:], loose)

    def _try_all_rows(self, neurons: list[Neuron], drivers: Sequence[int]) -> None:
        task = self._task
        outputs = simulate(task, neurons)[:, [task.width + j for j in drivers]]
        wrong = np.flatnonzero((outputs + task.values[:, task.rows].T == 1).any(axis=1))
        if len(wrong):
            self._add_rows([task.rows[at] for at in wrong[:_MORE_ROWS]])
        else:
            network = assemble(task, neurons, drivers)
            if broken := self.existence.shape.hardware.broken_by(network):
                raise ProofError(f"the network found breaks a limit: {broken[0]}")
            self.network = lightened(network) if self.existence.shape.is_plain else network
