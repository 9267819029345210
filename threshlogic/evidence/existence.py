"""A formula that every network of some shape satisfies, whatever the size of its weights.

Its variables are each neuron's value on each row, the sign of each weight, and for each *direction* d
over the inputs, whether the neuron's weights w have `w . d > 0`. It starts as a loose relaxation and is
tightened by *steps*. Each step is a fact about all neurons, checked here in integers, so a search may
choose any steps that it likes, and a refutation of the result is still a proof.

The formula assumes that no network of the shape has fewer neurons (see `symmetry`), so a proof must refute
each smaller number too.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations
from typing import NamedTuple

from threshlogic.errors import ProofError
from threshlogic.evidence import hardware
from threshlogic.evidence.formula import FALSE, TRUE, Formula
from threshlogic.evidence.hardware import Fragile
from threshlogic.evidence.shapes import Direction, Shape, Task
from threshlogic.evidence.symmetry import break_symmetries
from threshlogic.evidence.unary import ZERO, Unary, count, require
from threshlogic.logic.table import DONT_CARE

_MOST_CHAINED = 6  # inputs of a direction that is tied to all of its parts


class Rise(NamedTuple):
    """If a neuron fires on one row and not on another, then its sum is greater there."""

    neuron: int
    true_row: int
    false_row: int


class Balance(NamedTuple):
    """No neuron fires on some rows and not on as many others whose signals weigh as much or more.

    A bound on the threshold, or with `loose` the tolerance, lets the two sides differ a little.
    """

    neuron: int
    rows: Sequence[int]
    counts: Sequence[int]  # how often each row counts: above 0 where the neuron fires, and else below
    earlier: Sequence[Sequence[int]]  # each earlier neuron's value on each of the rows
    signs: Sequence[int]  # for each earlier neuron: 1 if its weight is at least 0, -1 at most 0, 0 both
    loose: bool = False


class Weigh(NamedTuple):
    """On one row, a neuron compares the sum of its bounded weights with its threshold."""

    neuron: int
    row: int


Step = Rise | Balance | Weigh | Fragile
STEPS: dict[str, type[Step]] = {kind.__name__: kind for kind in (Rise, Balance, Weigh, Fragile)}


class Existence:
    """With `mirrors` off, networks that differ by a symmetry of the function itself are all kept."""

    def __init__(self, task: Task, shape: Shape, *, mirrors: bool = True) -> None:
        self.task, self.shape, self.formula = task, shape.binding(task.width), Formula()
        self.steps: list[Step] = []
        self.values: dict[int, list[int]] = {}  # for each row met so far, the literal of each neuron
        self.neurons = range(shape.neurons)
        # With no limits, weights can be scaled up and nudged, so that none is 0 and no direction is level.
        self.generic = self.shape == Shape(shape.neurons)
        self.passes = [
            [self.formula.variable() if i in equal else FALSE for i in range(task.width)]
            for equal in task.passes
        ]  # (outputs, inputs) whether the output is that input
        self.drives = self._drivers()  # (outputs, neurons)
        self.is_output = [self._any([drives[j] for drives in self.drives]) for j in self.neurons]
        self.signs = [[self._sign(j, signal) for signal in range(task.width + j)] for j in self.neurons]
        self.reads = [[self.formula.or_(*sign) for sign in signs] for signs in self.signs]
        self._directions: list[dict[Direction, int]] = [{(0, 0): FALSE} for _ in self.neurons]
        self._numbers: dict[int, list[Unary]] = {}
        self._sums: dict[tuple[int, int], Unary] = {}
        self._subset_sums: dict[int, list[dict[int, int]]] = {}
        self._limit()
        if shape.wiring is None:
            break_symmetries(self, mirrors)

    def take(self, step: Step) -> None:
        if step.neuron not in self.neurons:
            raise ProofError(f"a step speaks of neuron {step.neuron}, which does not exist")
        if isinstance(step, Rise):
            self._rise(*step)
        elif isinstance(step, Balance):
            self._balance(*step)
        elif isinstance(step, Fragile):
            hardware.forbid(self, step)
        else:
            self._weigh(*step)
        self.steps.append(step)

    @property
    def splits(self) -> list[int]:
        """The variables by which a hard question is split into cubes, in order."""
        wires = [wire for reads in self.reads for wire in reads] if self.shape.max_fanin else []
        signs = [positive for signs in self.signs for positive, _ in signs]
        return [literal for literal in wires + signs if abs(literal) != TRUE]

    def restrict(self, cube: str) -> None:
        """Keep only the networks in which the first `splits` have the values of a string of bits."""
        if len(cube) > len(self.splits) or cube.strip("01"):
            raise ProofError(f"expected a cube of at most {len(self.splits)} bits, got {cube[:80]!r}")
        self.formula.clauses += [(x if bit == "1" else -x,) for x, bit in zip(self.splits, cube)]

    def on_row(self, row: int) -> list[int]:
        """The literal of each neuron on a row."""
        if row not in self.values:
            if type(row) is not int or not 0 <= row < 1 << self.task.width:
                raise ProofError(f"a step speaks of row {row}, which does not exist")
            wanted = [
                (d, v) for d, v in zip(self.drives, self.task.values[:, row].tolist()) if v != DONT_CARE
            ]
            known = {drives.index(TRUE): TRUE if v else FALSE for drives, v in wanted if TRUE in drives}
            values = self.values[row] = [known.get(j) or self.formula.variable() for j in self.neurons]
            for drives, value in wanted:
                for driver, fires in zip(drives, values):
                    require(self.formula, -driver, fires if value else -fires)
        return self.values[row]

    def _any(self, literals: Sequence[int]) -> int:
        return reduce(self.formula.or_, literals, FALSE)

    def _drivers(self) -> list[list[int]]:
        outputs, fixed = len(self.task.outputs), self.shape.drivers
        if fixed is None and outputs == 1 and not any(self.task.passes):
            fixed = (self.shape.neurons - 1,)
        if fixed is not None:
            return [[TRUE if j == driver else FALSE for j in self.neurons] for driver in fixed]
        drives = [[self.formula.variable() for _ in self.neurons] for _ in range(outputs)]
        for passes, neurons in zip(self.passes, drives):
            choices = [*(literal for literal in passes if literal != FALSE), *neurons]
            self.formula.clauses += [choices, *((-a, -b) for a, b in combinations(choices, 2))]
        return drives

    def _sign(self, j: int, signal: int) -> tuple[int, int]:
        """The literals of "this weight is positive" and "it is negative"."""
        formula, shape, source = self.formula, self.shape, signal - self.task.width
        if shape.wiring is not None and signal not in shape.wiring[j]:
            return FALSE, FALSE
        if self.generic:  # a hidden neuron is inverted if need be, to excite the last
            hidden = source >= 0 and j == shape.neurons - 1 and self.is_output[source] == FALSE
            positive = TRUE if hidden else formula.variable()
            return positive, -positive
        positive, negative = (formula.variable() if shape.has_sign(sign) else FALSE for sign in (1, -1))
        formula.add(-positive, -negative)
        return positive, negative

    def at_most(self, literals: Sequence[int], most: int | None) -> None:
        if most is not None and most < len(literals):
            count(self.formula, literals, most)

    def _limit(self) -> None:
        formula, shape, width = self.formula, self.shape, self.task.width
        for reads in self.reads:
            self.at_most(reads, shape.max_fanin)
        self.at_most([wire for reads in self.reads for wire in reads], shape.max_wires)
        if shape.hardware.max_fanout:
            hardware.limit_fanout(self, shape.hardware.max_fanout)
        if shape.hardware.layered:
            hardware.require_layers(self)
        elif shape.max_depth:
            levels = [Unary.new(formula, 1, shape.max_depth) for _ in self.neurons]
            for i, j in combinations(self.neurons, 2):
                for level in levels[i].values:
                    below, above = levels[i].at_least(level), levels[j].at_least(level + 1)
                    require(formula, -self.reads[j][width + i], -below, above)
        if (most := shape.max_weight_sum) is not None:
            sizes = [number.magnitude(formula) for j in self.neurons for number in self.numbers(j)]
            reduce(lambda a, b: a.plus(formula, b, most), sizes, ZERO)

    def rises(self, j: int, direction: Direction) -> int:
        """The literal of "a neuron's weights, times a direction, give more than 0"."""
        known, formula = self._directions[j], self.formula
        if direction in known:
            return known[direction]
        plus, minus = direction
        moves = [(1 << at, signs) for at, signs in enumerate(self.signs[j][: self.task.width][::-1])]
        parts = [(bit, up, down) if plus & bit else (bit, down, up) for bit, (up, down) in moves]
        parts = [part for part in parts if (plus | minus) & part[0]]
        if len(parts) == 1:
            _, up, down = parts[0]
        else:
            up = formula.variable()
            down = -up if self.generic else formula.variable()
            formula.add(-up, *(part[1] for part in parts))
            formula.add(-down, *(part[2] for part in parts))
            if not self.generic:
                formula.add(-up, -down)
            if self.generic and 2 < len(parts) <= _MOST_CHAINED:
                for bit, part, _ in parts:
                    rest = self.rises(j, (plus & ~bit, minus & ~bit))
                    formula.clauses += (-up, part, rest), (up, -part, -rest)
        known[plus, minus], known[minus, plus] = up, down
        return up

    def _rise(self, j: int, true_row: int, false_row: int) -> None:
        formula, high, low = self.formula, self.on_row(true_row), self.on_row(false_row)
        causes = [self.rises(j, (true_row & ~false_row, false_row & ~true_row))]
        for a, b, (positive, negative) in zip(high, low, self.signs[j][self.task.width :]):
            if positive != FALSE or negative != FALSE:
                helps = formula.variable()
                causes.append(helps)
                if negative != TRUE:
                    formula.clauses += (-helps, negative, a), (-helps, negative, -b)
                if positive != TRUE:
                    formula.clauses += (-helps, positive, -a), (-helps, positive, b)
        formula.add(-high[j], low[j], *causes)

    def _balance(
        self,
        j: int,
        rows: Sequence[int],
        counts: Sequence[int],
        earlier: Sequence[Sequence[int]],
        signs: Sequence[int],
        loose: bool,
    ) -> None:
        """The counted sum of the neuron's sums is above 0. The clause lists the ways in which it can be."""
        width, values, limits = self.task.width, [self.on_row(row) for row in rows], self.shape.hardware
        sizes = {len(rows), len(counts), *map(len, earlier)}
        if len(sizes) > 1 or {len(earlier), len(signs)} != {j} or {type(n) for n in counts} != {int}:
            raise ProofError("a balance needs a whole count for each row, and each earlier neuron's values")
        error = (limits.tolerance or 0) if loose else 0

        def tips(sign: int, bits: Iterable[int]) -> bool:
            """Whether a weight of one sign, on a signal with these values, is sure to add something."""
            return sum(sign * n - error * abs(n) for bit, n in zip(bits, counts) if bit) > 0

        level = not any(tips(sign, counts) for sign in (1, -1))
        if not loose and limits.max_threshold is not None:  # each false row falls short by 1 or more
            level = limits.max_threshold * abs(sum(counts)) < -sum(n for n in counts if n < 0)
        if not level or not all(counts):
            raise ProofError("a balance needs as many true rows as false rows")
        clause = [-on_row[j] if n > 0 else on_row[j] for on_row, n in zip(values, counts)]
        for i, literals in enumerate(self.signs[j][:width]):
            column = [row >> (width - 1 - i) & 1 for row in rows]
            clause += [literal for sign, literal in zip((1, -1), literals) if tips(sign, column)]
        for i, (bits, sign, (positive, negative)) in enumerate(zip(earlier, signs, self.signs[j][width:])):
            if sign not in (-1, 0, 1) or tips(sign, bits):
                raise ProofError("an earlier neuron tips a balance")
            clause += [negative] if sign > 0 else [positive] if sign < 0 else [positive, negative]
            for on_row, bit, n in zip(values, bits, counts):
                if sign and bool(bit) != (sign * n > 0):
                    clause.append(-on_row[i] if bit else on_row[i])
        require(self.formula, *clause)

    def _reach(self, j: int) -> int:
        """A bound on the magnitude of a neuron's sum."""
        if self.shape.largest_weight is None:
            raise ProofError("weights can be added up only if they are bounded")
        reach = self.shape.largest_weight * min(
            self.shape.max_fanin or len(self.signs[j]), len(self.signs[j])
        )
        return min(reach, self.shape.max_weight_sum or reach)

    def numbers(self, j: int) -> list[Unary]:
        """A neuron's bounded weights, and last its threshold."""
        if j not in self._numbers:
            formula, reach, most = self.formula, self._reach(j), self.shape.largest_weight or 0
            low, high = (sign * most * self.shape.has_sign(sign) for sign in (-1, 1))
            weights = [Unary.new(formula, low, high) for _ in self.signs[j]]
            for weight, (positive, negative) in zip(weights, self.signs[j]):
                for a, b in ((positive, weight.at_least(1)), (negative, -weight.at_least(0))):
                    formula.clauses += (-a, b), (a, -b)
            self._numbers[j] = [*weights, Unary.new(formula, -reach, reach + 1)]
            hardware.limit_numbers(self, j, weights, self._numbers[j][-1])
        return self._numbers[j]

    def subset_sums(self, j: int) -> list[dict[int, int]]:
        """Those of a neuron's positive weights, and of its negative ones."""
        if j not in self._subset_sums:
            weights = self.numbers(j)[:-1]
            self._subset_sums[j] = [hardware.subset_sums(self.formula, weights, sign) for sign in (1, -1)]
        return self._subset_sums[j]

    def _input_sum(self, j: int, row: int) -> Unary:
        if row and (j, row) not in self._sums:
            weight = self.numbers(j)[self.task.width - (row & -row).bit_length()]
            rest = row & (row - 1)
            total = self._input_sum(j, rest).plus(self.formula, weight, self._reach(j)) if rest else weight
            self._sums[j, row] = total
        return self._sums[j, row] if row else ZERO

    def _weigh(self, j: int, row: int) -> None:
        formula, values, (*weights, threshold) = self.formula, self.on_row(row), self.numbers(j)
        total = self._input_sum(j, row)
        for weight, fires, wire in zip(weights[self.task.width :], values, self.reads[j][self.task.width :]):
            if wire != FALSE:
                total = total.plus(formula, weight.times(formula, fires), self._reach(j))
        total.compare(formula, threshold, values[j])
