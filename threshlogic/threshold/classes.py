"""Enumerate the threshold functions of n inputs, up to negating and permuting the inputs.

A function of n inputs is one half of a single self-dual function of n + 1, in which opposite rows
have opposite values, and it is a threshold function just when that one is. So it is enough to list
the weighted majorities of n + 1 voters, of which there are about 2n times fewer, and to read each
in every distinct way (Muroga, Tsuboi and Baugh, "Enumeration of Threshold Functions of Eight
Variables", 1970).

With weights in falling order, a true row stays true when a 1 is added or moved to the left. The
search decides one open row at a time, with all that follows from it. The exact simplex keeps weights
for the rows decided so far, so a branch ends as soon as there are none, and a child starts from its
parent's vertex. A set of rows is an integer with a bit for each.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from threshlogic.logic.bits import counting_columns, pack, rows_of
from threshlogic.threshold.exact import Constraint, Vertex, jittered, on_variable

_SUBTREES = 1000


class ThresholdClass(NamedTuple):
    weights: tuple[int, ...]  # of one member: falling, and none negative
    threshold: int
    functions: int  # the number of members


class Majority(NamedTuple):
    """A self-dual threshold function: true when the ones outweigh the zeros."""

    weights: tuple[int, ...]
    groups: tuple[int, ...]  # the sizes of the runs of interchangeable voters
    has_dummies: bool  # whether the last group has no say

    @property
    def classes(self) -> int:
        return 2 * len(self.groups) - self.has_dummies

    @property
    def functions(self) -> int:
        orders = math.factorial(len(self.weights)) // math.prod(map(math.factorial, self.groups))
        return orders << len(self.weights) - self.has_dummies * self.groups[-1]

    def halves(self) -> Iterator[ThresholdClass]:
        """The classes that are left when one voter is fixed at 0 or 1."""
        quota, end, functions = sum(self.weights) // 2 + 1, 0, self.functions
        for size in self.groups:
            end += size
            others = self.weights[: end - 1] + self.weights[end:]
            votes = (0,) if self.has_dummies and end == len(self.weights) else (0, 1)
            for vote in votes:
                members = functions * size // (len(self.weights) * len(votes))
                yield ThresholdClass(others, quota - vote * self.weights[end - 1], members)


class _Branch(NamedTuple):
    true: int  # the rows that are decided true
    open: int
    chosen: list[int]  # constraints that imply all of that
    vertex: Vertex


def _closures(inputs: int) -> tuple[list[int], list[int]]:
    """For each row, the rows that are true if it is, and those that are false if it is."""
    ones = rows_of(range(1 << inputs), inputs).cumsum(axis=1, dtype=np.int64)
    at_least = (ones[:, None] - ones[None]).min(axis=2, initial=0) == 0
    return pack(at_least), pack(at_least.T)


def count_regular(inputs: int) -> int:
    """The functions that stay true when a 1 is added or moved to the left, threshold or not."""
    above, below = _closures(inputs)

    @cache
    def ways(open_rows: int) -> int:
        total = 1
        while open_rows:
            row = open_rows.bit_length() - 1
            total += ways(open_rows & ~below[row])
            open_rows &= ~above[row]
        return total

    return ways((1 << (1 << inputs)) - 1)


class Majorities:
    """The search. Its variables are the steps down from each weight to the next, and from the last to 0."""

    def __init__(self, voters: int) -> None:
        self._voters, self._last_row = voters, (1 << voters) - 1
        self._above, self._below = _closures(voters)
        self._columns = counting_columns(voters)
        lead = (2 * rows_of(range(1 << voters), voters).astype(np.int64) - 1).cumsum(axis=1)
        self._steps = [on_variable(voters, j, 1, 0) for j in range(voters)]
        self._constraints = [Constraint(line, 1, row) for row, line in enumerate(lead)] + self._steps
        self._matrix = np.array([(*c.coefficients, -c.least) for c in self._constraints])

    @cached_property
    def branches(self) -> list[_Branch]:
        """The search, split into parts that are independent. They are the same on every machine."""
        roots = [self._root()]
        while len(roots) < _SUBTREES and any(root.open for root in roots):
            roots = [child for root in roots for child in (self._children(root) if root.open else [root])]
        return roots

    def search(self, first: int, end: int) -> Iterator[Majority]:
        """One majority of each class in a range of the branches."""
        pending = self.branches[first:end][::-1]
        while pending:
            if (branch := pending.pop()).open:
                pending += self._children(branch)
            else:
                yield self._majority(branch)

    def _root(self) -> _Branch:
        """The row 1010… is at least as heavy as its opposite, so it is true."""
        costs, _ = jittered(range(1, self._voters + 1), 1 << 20)
        steps = list(range(self._last_row + 1, len(self._constraints)))
        nothing = _Branch(0, (2 << self._last_row) - 1, steps, Vertex(costs, self._steps))
        root = self._with_true(nothing, (2 << self._voters) // 3)
        assert root is not None
        return root

    def _children(self, branch: _Branch) -> list[_Branch]:
        row = branch.open.bit_length() - 1
        return [child for true in (row, self._last_row - row) if (child := self._with_true(branch, true))]

    def _with_true(self, branch: _Branch, row: int) -> _Branch | None:
        chosen, vertex = [*branch.chosen, row], branch.vertex
        if vertex.shortfall(self._constraints[row]) > 0:
            vertex, matrix, worst = vertex.copy(), self._matrix[chosen], -1
            while True:
                if vertex.enter(self._constraints[chosen[worst]]):
                    return None
                slack = matrix @ np.array([*vertex.point, vertex.denominator], np.int64)
                if slack[worst := int(slack.argmin())] >= 0:
                    break
        decided = self._above[row] | self._below[self._last_row - row]
        return _Branch(branch.true | self._above[row], branch.open & ~decided, chosen, vertex)

    def _majority(self, leaf: _Branch) -> Majority:
        true, steps, voters = leaf.true, leaf.vertex.point, self._voters
        divisor = math.gcd(*steps)
        weights = tuple([sum(steps[j:]) // divisor for j in range(voters)])
        groups = [1]
        for j, (left, right) in enumerate(pairwise(self._columns)):
            if true & left & ~right == (true & right & ~left) << (1 << voters - 2 - j):
                groups[-1] += 1
            else:
                groups.append(1)
        last = self._columns[-1]
        return Majority(weights, tuple(groups), true & last == (true & ~last) << 1)
