"""Integer weights of least `weight_sum` within limits, by branch and bound on the exact simplex.

Ranges of weights are split until each part is ruled out by a sum of rows. Those splits and sums are
an `Exclusion`, which proves that nothing cheaper exists, or with no neuron found that none does.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from threshlogic.evidence.claims import Claim, complete_weight
from threshlogic.evidence.separability import Exclusion, RowSum, Split, Witness
from threshlogic.network.limits import Limits
from threshlogic.threshold.effort import Effort, Spent
from threshlogic.threshold.exact import BOUND, Combination, Constraint, Vertex, jittered, on_variable
from threshlogic.threshold.problem import Problem

Ranges = list[tuple[float, float]]  # the least and the greatest value of each variable; ints or infinite

_NODES_PER_DIVE = 50
_FIRST_SCALE = 64


@dataclass
class Relaxation:
    """The problem without limits and with fractions allowed, which alone decides separability."""

    problem: Problem
    vertex: Vertex
    unit: int  # the most that a weight of 1 adds to `vertex.cost`
    ranges: Ranges

    @classmethod
    def of(cls, problem: Problem) -> Relaxation:
        size = len(problem.support) + 1
        costs, unit = jittered([1] * size, 2 * size * complete_weight(size - 1))
        signs = [*problem.signs, 0]
        start = [on_variable(size, j, sign, 1) if sign else None for j, sign in enumerate(signs)]
        ranges = [(1 if sign > 0 else -math.inf, -1 if sign < 0 else math.inf) for sign in signs]
        return cls(problem, Vertex(costs, start), unit, ranges)

    def solve(self, effort: Effort) -> Witness | None:
        """Move to the cheapest real weights, or return the witness that there are none."""
        contradiction = self.settle(self.vertex, self.ranges, None, effort)
        if contradiction is None:
            return None
        summed = _row_sum(self.problem, contradiction)
        true, false = Counter(summed.true_counts), Counter(summed.false_counts)
        for times, constraint in contradiction:
            if constraint.row == BOUND:
                pair = self.problem.pairs[constraint.variable]
                true[pair.true_row] += times
                false[pair.false_row] += times
        return Witness.of(true, false)

    def settle(self, vertex: Vertex, ranges: Ranges, most: int | None, effort: Effort) -> Combination | None:
        """Pivot until nothing is violated, or return why no point in the ranges costs `most` or less."""
        while most is None or vertex.cost <= most * self.unit * vertex.denominator:
            broken = [*_outside(vertex, ranges), *vertex.crossed_kinks()]
            if row := self.problem.violated(
                vertex.point, vertex.denominator, effort, known_only=bool(broken)
            ):
                broken.append(row)
            if not broken:
                return None
            effort.spend(vertex.pivot_work)
            if contradiction := vertex.enter(max(broken, key=vertex.shortfall)):
                return contradiction
        return vertex.reasons()


def _outside(vertex: Vertex, ranges: Ranges) -> Iterator[Constraint]:
    for j, (z, (least, greatest)) in enumerate(zip(vertex.point, ranges)):
        if z // vertex.denominator < least:
            yield on_variable(len(ranges), j, 1, int(least))
        if -(-z // vertex.denominator) > greatest:
            yield on_variable(len(ranges), j, -1, -int(greatest))


def _row_sum(problem: Problem, combination: Combination) -> RowSum:
    """The rows of a combination. What it says of single variables, the checker takes from the ranges."""
    used = [(times, constraint.row) for times, constraint in combination if constraint.row >= 0]
    sides: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    for (times, _), bits, value in zip(used, *(a.tolist() for a in problem.rows([row for _, row in used]))):
        sides[value][problem.text(bits)] += times
    return RowSum(sides[1], sides[0])


class _Node(NamedTuple):
    priority: int
    step: int  # its place in the exclusion
    vertex: Vertex
    ranges: Ranges


class Search:
    """Call `run`, then read `best`: the weights and last the threshold, or None."""

    def __init__(self, relaxation: Relaxation, limits: Limits) -> None:
        self.best: list[int] | None = None
        self._relaxation, self._problem, self._limits = relaxation, relaxation.problem, limits
        self._most: int | None = None  # the greatest weight sum that would improve on `best`
        self._steps: list[Split | Combination] = [[]]
        cap, (*weights, threshold) = limits.max_weight or math.inf, relaxation.ranges
        ranges = [(max(least, -cap), min(greatest, cap)) for least, greatest in weights]
        self._open = [_Node(0, 0, relaxation.vertex, [*ranges, threshold])]

    def run(self, effort: Effort, polish: float | None) -> bool:
        """Search, with `polish` more units once there is a neuron. True if the search is complete."""
        try:
            for visit in count():
                if not self._open:
                    break
                had_none, node = self.best is None, heapq.heappop(self._open)
                self._visit(node, node.priority < 0 or visit % _NODES_PER_DIVE == 0, effort)
                if had_none and self.best is not None:
                    effort = effort.part(polish)
        except Spent:
            return False
        return True

    def exclusion(self) -> Exclusion:
        """After a complete search, the proof that no neuron within the limits beats `best`."""
        problem = self._problem
        positions = [*problem.support, problem.width]
        steps = [
            step._replace(variable=positions[step.variable])
            if isinstance(step, Split)
            else _row_sum(problem, step)
            for step in self._steps
        ]
        claim = Claim(self._limits.max_weight, self._limits.max_fanin, self._most)
        return Exclusion(claim, tuple(problem.pairs.values()), tuple(steps))

    def _visit(self, node: _Node, diving: bool, effort: Effort) -> None:
        fanin = self._limits.max_fanin
        if fanin is not None and sum(not low <= 0 <= high for low, high in node.ranges[:-1]) > fanin:
            return
        vertex = node.vertex.copy()
        effort.spend(1 + len(node.ranges) / 20)
        reasons = self._relaxation.settle(vertex, node.ranges, self._most, effort)
        if reasons is None:
            self._round(vertex, effort)
            reasons = self._relaxation.settle(vertex, node.ranges, self._most, effort)
        if reasons is not None:
            self._steps[node.step] = reasons
            return
        j, at, upper_is_nearer = self._split(vertex, node.ranges)
        first, bound = len(self._steps), vertex.cost // vertex.denominator
        self._steps[node.step] = Split(j, at, first, first + 1)
        self._steps += [], []
        least, greatest = node.ranges[j]
        for upper, part in enumerate([(least, at), (at + 1, greatest)]):
            ranges = [*node.ranges[:j], part, *node.ranges[j + 1 :]]
            priority = -1 if diving and upper == upper_is_nearer else bound
            heapq.heappush(self._open, _Node(priority, first + upper, vertex, ranges))

    def _split(self, vertex: Vertex, ranges: Ranges) -> tuple[int, int, bool]:
        """A variable, the value after which to cut its range, and whether the upper part is likelier."""
        point, denominator = vertex.point, vertex.denominator
        used = [j for j, z in enumerate(point[:-1]) if z]
        if len(used) > (self._limits.max_fanin or math.inf):
            j = min((j for j in used if ranges[j][0] <= 0 <= ranges[j][1]), key=lambda j: abs(point[j]))
            return j, 0 if point[j] > 0 else -1, point[j] < 0
        j = min((j for j, z in enumerate(point) if z % denominator), key=lambda j: abs(point[j]))
        return j, point[j] // denominator, 2 * (point[j] % denominator) >= denominator

    def _round(self, vertex: Vertex, effort: Effort) -> None:
        """Scale the weights up until they can be rounded, or until they are no use."""
        real, whole = vertex.point[:-1], _FIRST_SCALE * vertex.denominator
        if sum(map(bool, real)) > (self._limits.max_fanin or math.inf):
            return
        weights: list[int] | None = None
        for scale in _scales(growth=64 if self.best is None else 4):
            last, weights = weights, [(2 * z * scale + whole) // (2 * whole) for z in real]
            if weights == last:
                continue
            total = sum(map(abs, weights))
            too_heavy = max(map(abs, weights), default=0) > (self._limits.max_weight or math.inf)
            if too_heavy or (self._most is not None and total > self._most):
                return
            threshold = self._problem.threshold_for(weights, effort)
            if threshold is not None:
                if self._most is None or total + abs(threshold) <= self._most:
                    self.best, self._most = [*weights, threshold], total + abs(threshold) - 1
                return


def _scales(growth: int) -> Iterator[int]:
    """Factors times `_FIRST_SCALE`, from 1 up. Rounding cannot fail once one is the number of weights."""
    scale = _FIRST_SCALE
    while True:
        yield scale
        scale += scale // growth
