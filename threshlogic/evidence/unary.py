"""Small integers in a formula, with a literal for each "is at least"."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from threshlogic.evidence.formula import FALSE, TRUE, Formula


class Unary(NamedTuple):
    low: int
    above: Sequence[int]  # above[i] says that the number exceeds low + i

    @classmethod
    def new(cls, formula: Formula, low: int, high: int) -> Unary:
        above = [formula.variable() for _ in range(low, high)]
        formula.clauses += [(less, -more) for less, more in pairwise(above)]
        return cls(low, above)

    @property
    def values(self) -> range:
        return range(self.low, self.low + len(self.above) + 1)

    def at_least(self, value: int) -> int:
        place = value - self.low - 1
        return TRUE if place < 0 else self.above[place] if place < len(self.above) else FALSE

    def times(self, formula: Formula, bit: int) -> Unary:
        """This number if a literal is true, and else 0, which must be among its values."""
        gates = zip(self.values[1:], self.above)
        return Unary(self.low, [formula.and_(bit, x) if v > 0 else formula.or_(-bit, x) for v, x in gates])

    def magnitude(self, formula: Formula) -> Unary:
        sizes = range(1, max(-self.low, self.values[-1]) + 1)
        return Unary(0, [formula.or_(self.at_least(size), -self.at_least(1 - size)) for size in sizes])

    def plus(self, formula: Formula, other: Unary, most: int) -> Unary:
        """The sum, which is required to be at most `most` in magnitude."""
        low, high = self.low + other.low, self.values[-1] + other.values[-1]
        total = Unary.new(formula, max(low, -most), min(high, most))
        theirs = [(b, other.at_least(b), other.at_least(b + 1)) for b in other.values]
        for a in self.values:
            reaches, exceeds = self.at_least(a), self.at_least(a + 1)
            for b, other_reaches, other_exceeds in theirs:
                require(formula, -reaches, -other_reaches, total.at_least(a + b))
                require(formula, exceeds, other_exceeds, -total.at_least(a + b + 1))
        return total

    def compare(self, formula: Formula, other: Unary, reaches: int) -> None:
        """Require a literal to say whether this number is at least the other."""
        for a in self.values:
            require(formula, -self.at_least(a), other.at_least(a + 1), reaches)
            require(formula, self.at_least(a + 1), -other.at_least(a + 1), -reaches)


ZERO = Unary(0, ())


def count(formula: Formula, literals: Sequence[int], most: int) -> Unary:
    """How many literals are true, which is required to be at most `most`."""
    return reduce(lambda total, literal: total.plus(formula, Unary(0, [literal]), most), literals, ZERO)


def require(formula: Formula, *literals: int) -> None:
    """Add a clause, unless a constant makes it true."""
    if TRUE not in literals:
        formula.clauses.append(literals)
