"""A dual simplex in integers of any size, which decides what floating point may only propose.

It minimises the sum of `cost[j] * |z[j]|` under constraints that the caller hands in one at a time,
each when it is violated. A vertex is where as many constraints are tight as there are variables.
The inverse of their matrix is kept times its determinant, so that every division is exact
(Edmonds, "Systems of Distinct Representatives and Linear Algebra", 1967).

A variable of unknown sign is not split in two. It rests at a *kink*, the tight constraint
`sign * z >= 0`, whose multiplier may rise only to twice the cost; there the sign flips.
"""

from __future__ import annotations

import copy
import random
from collections.abc import Sequence
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Exact = NDArray[Any]  # int64 where that is known to fit, and else Python integers

BOUND, KINK = -1, -2
_JITTER = 1 << 24
_MACHINE_INTEGERS_FROM = 12  # variables; for fewer, watching for overflow costs more than it saves


class Constraint(NamedTuple):
    """`coefficients . z >= least`."""

    coefficients: NDArray[np.int64]
    least: int
    row: int = BOUND  # the caller's number for it, or BOUND or KINK for a constraint on one variable

    @property
    def variable(self) -> int:
        return int(self.coefficients.nonzero()[0][0])


Combination = list[tuple[int, Constraint]]
"""Constraints to add up, each times a positive integer."""


def on_variable(size: int, variable: int, sign: int, least: int, row: int = BOUND) -> Constraint:
    """`sign * z[variable] >= least`."""
    coefficients = np.zeros(size, np.int64)
    coefficients[variable] = sign
    return Constraint(coefficients, least, row)


def jittered(costs: Sequence[int], largest_total: int) -> tuple[list[int], int]:
    """Costs scaled up and slightly raised, so that pivots do not tie; and the most that 1 became.

    The rise is too small to change the order of two integer totals up to `largest_total`. The last
    cost does not rise, so a threshold wins a tie against a weight.
    """
    rng, scale = random.Random(0), _JITTER * (largest_total + 1)
    rises = [*(rng.randrange(1, _JITTER) for _ in costs[1:]), 0]
    return [cost * scale + rise for cost, rise in zip(costs, rises)], scale + _JITTER


class Vertex:
    """The cheapest point under the constraints entered so far. It is `point / denominator`."""

    def __init__(self, costs: Sequence[int], start: Sequence[Constraint | None]) -> None:
        """`start[j]` is a bound on variable j that keeps it on one side of zero, or None."""
        size = len(costs)
        self.tight = [bound or on_variable(size, j, 1, 0, KINK) for j, bound in enumerate(start)]
        self.denominator = 1
        self._costs = costs
        signs = [int(constraint.coefficients[j]) for j, constraint in enumerate(self.tight)]
        self._signs = {j: 1 for j, bound in enumerate(start) if bound is None}
        self._inverse: Exact = np.diag(signs)  # column k: how the point moves as tight[k] slackens
        self._multipliers = list(costs)
        self.point = [sign * constraint.least for sign, constraint in zip(signs, self.tight)]

    def copy(self) -> Vertex:
        """Cheap, since a pivot replaces the lists and arrays that it changes."""
        return copy.copy(self)

    @property
    def cost(self) -> int:
        """A lower bound on the cost of every feasible point, times the denominator."""
        return sum([multiplier * tight.least for multiplier, tight in zip(self._multipliers, self.tight)])

    @property
    def pivot_work(self) -> float:
        """What a pivot costs now, in units of `Effort`."""
        cost_per_entry = 1 / 400 + self.denominator.bit_length() / 40_000
        return 1 + self._inverse.size * (cost_per_entry if self._inverse.dtype == object else 1 / 10_000)

    def reasons(self) -> Combination:
        """The constraints whose sum proves `cost`."""
        return [(count, tight) for count, tight in zip(self._multipliers, self.tight) if count]

    def crossed_kinks(self) -> list[Constraint]:
        """The kinks of variables on the wrong side of zero. They are entered like other constraints."""
        crossed = [(j, sign) for j, sign in self._signs.items() if sign * self.point[j] < 0]
        return [on_variable(len(self.point), j, sign, 0, KINK) for j, sign in crossed]

    def shortfall(self, constraint: Constraint) -> int:
        """How far the point is from meeting a constraint, times the denominator."""
        reached: int = sum(map(mul, constraint.coefficients.tolist(), self.point))
        return constraint.least * self.denominator - reached

    def enter(self, constraint: Constraint) -> Combination | None:
        """Take in a violated constraint. If no point is left, return a sum that reads 0 >= 1 or more."""
        self._choose_integers(constraint)
        rates: list[int] = (constraint.coefficients @ self._inverse).tolist()
        slot, room = self._ratio_test(rates)
        if constraint.row == KINK:
            j = constraint.variable
            if slot is None or room >= 2 * self._costs[j] * abs(rates[slot]):
                self._signs = self._signs | {j: -self._signs[j]}
                self._multipliers = [m - 2 * self._costs[j] * r for m, r in zip(self._multipliers, rates)]
                return None
        if slot is None:
            return [(self.denominator, constraint), *((-r, t) for r, t in zip(rates, self.tight) if r)]
        if rates[slot] < 0:
            j = self.tight[slot].variable
            self._signs = self._signs | {j: -self._signs[j]}
        self._pivot(constraint, rates, slot, room)
        return None

    def _choose_integers(self, constraint: Constraint) -> None:
        """Use machine integers just when the next pivot cannot overflow them."""
        size, inverse = len(self.point), self._inverse
        small = size >= _MACHINE_INTEGERS_FROM and self.denominator < 1 << 20
        small = (
            small and int(np.abs(inverse).max()) * int(np.abs(constraint.coefficients).sum() + size) < 1 << 30
        )
        self._inverse = inverse.astype(np.int64 if small else object, copy=False)

    def _ratio_test(self, rates: list[int]) -> tuple[int | None, int]:
        """The tight constraint whose multiplier first meets a limit, and how far off that limit is."""
        found, least_room, its_rate = None, 1, 0
        for slot, rate in enumerate(rates):
            if rate > 0:
                room = self._multipliers[slot]
            elif rate and self.tight[slot].row == KINK:
                room = 2 * self._costs[self.tight[slot].variable] * self.denominator - self._multipliers[slot]
            else:
                continue
            if room * its_rate < least_room * abs(rate):
                found, least_room, its_rate = slot, room, abs(rate)
        return found, least_room

    def _pivot(self, constraint: Constraint, rates: list[int], slot: int, room: int) -> None:
        old, new = self.denominator, abs(rates[slot])
        column = self._inverse[:, slot] if rates[slot] > 0 else -self._inverse[:, slot]
        gap = self.shortfall(constraint)
        self.point = [(z * new + gap * move) // old for z, move in zip(self.point, column.tolist())]
        self._multipliers = [(m * new - room * rate) // old for m, rate in zip(self._multipliers, rates)]
        self._multipliers[slot] = room
        self._inverse = (self._inverse * new - column[:, None] * np.array(rates, column.dtype)) // old
        self._inverse[:, slot] = column
        self.tight = [*self.tight[:slot], constraint, *self.tight[slot + 1 :]]
        self.denominator = new
