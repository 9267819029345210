"""One output as listed rows, with what can be read off them without a linear program.

A term is a tuple of positions among the inputs that matter.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.separability import Witness
from threshlogic.logic.bits import Bits, rows_of
from threshlogic.logic.table import DONT_CARE, CubeTable
from threshlogic.network.specification import Specification
from threshlogic.network.variants import SigmaPi, Term
from threshlogic.threshold.effort import Effort
from threshlogic.threshold.posing import lists_rows
from threshlogic.threshold.simplex import Floats, Integers

MAX_TERMS = 4096  # the simplex holds their square
_CELLS_PER_UNIT = 50_000


def products(rows: Bits, terms: Sequence[Term]) -> Bits:
    """The (terms, rows) values of some products on (rows, inputs) bits."""
    missing = np.zeros((len(terms), rows.shape[1]), np.float32)
    for line, term in zip(missing, terms):
        line[list(term)] = 1
    return np.equal(missing @ (1 - rows.T).astype(np.float32), 0).view(np.uint8)


class Subcube(NamedTuple):
    """The rows that vary in the inputs `free`, and have a 1 in `ones` and a 0 elsewhere."""

    free: Term
    ones: Term


class Listing:
    """A full table less the inputs that never matter, or else the rows that a sparse table lists."""

    def __init__(self, function: Specification, support: Sequence[int], width: int) -> None:
        self.width = width  # of the specification
        self._listed: Bits | None = None
        if lists_rows(function) and len(support) > 16:
            assert isinstance(function.logic, CubeTable)
            self._listed = np.unique(function.logic.cubes, axis=0)
            self.values, self.support = function.evaluate_batch(self._listed)[:, 0], list(support)
            return
        self.values, self.support = function.table.values[0], []
        for position in support:
            halves = self.values.reshape(1 << len(self.support), 2, -1)
            if np.array_equal(halves[:, 0], halves[:, 1]):
                self.values = halves[:, 0].ravel()
            else:
                self.support.append(position)

    def rows(self, numbers: Integers) -> Bits:
        return rows_of(numbers, len(self.support)) if self._listed is None else self._listed[numbers]

    def face(self, position: int, bit: int) -> Listing:
        """The same rows, of which only those matter that have this bit in one input."""
        face = copy.copy(self)
        face.values = self.values.copy()
        if self._listed is None:
            face.values.reshape(1 << position, 2, -1)[:, 1 - bit] = DONT_CARE
        else:
            face.values[self._listed[:, position] != bit] = DONT_CARE
        return face

    def text(self, row: Sequence[int]) -> str:
        """A row as the specification has it, with zeros for the inputs that never matter."""
        bits = dict(zip(self.support, row))
        return "".join(["01"[bits.get(position, 0)] for position in range(self.width)])

    def sums(self, terms: Sequence[Term], weights: Floats, effort: Effort) -> Floats:
        """The weighted sum on each row. In a table, a product is one of high bits times one of low bits."""
        effort.spend(1 + len(self.values) * (10 + len(terms) / 10) / _CELLS_PER_UNIT)
        if self._listed is not None:
            return weights @ products(self._listed, terms)
        half = len(self.support) // 2
        highs, lows = dict[Term, int](), dict[Term, int]()
        across = [highs.setdefault(tuple([j for j in term if j < half]), len(highs)) for term in terms]
        down = [lows.setdefault(tuple([j - half for j in term if j >= half]), len(lows)) for term in terms]
        matrix = np.zeros((len(highs), len(lows)))
        matrix[across, down] = weights
        high, low = (
            products(rows_of(range(1 << size), size), list(parts)).astype(np.float64)
            for size, parts in ((half, highs), (len(self.support) - half, lows))
        )
        return (high.T @ matrix @ low).ravel()

    def polynomial(self) -> SigmaPi | None:
        """The neuron whose sum is the output itself, by the Möbius transform; if it has few enough terms."""
        if self._listed is not None:
            return None
        inputs, weights = len(self.support), (self.values == 1).astype(np.int32)
        for position in range(inputs):
            halves = weights.reshape(1 << position, 2, -1)
            halves[:, 1] -= halves[:, 0]
        numbers = np.flatnonzero(weights[1:]) + 1
        if len(numbers) > MAX_TERMS:
            return None
        terms = [tuple(np.flatnonzero(row).tolist()) for row in rows_of(numbers, inputs)]
        return SigmaPi(tuple(terms), tuple(weights[numbers].tolist()), 1 - int(weights[0]))

    def parities(self, most: int, effort: Effort) -> Iterator[Subcube]:
        """For each set of up to `most` inputs, the lowest subcube on which the output is their parity."""

        def extend(free: Term, signs: NDArray[np.int8]) -> Iterator[Subcube]:
            for position in range(free[-1] + 1 if free else 0, len(self.support)):
                effort.spend(0.2 + len(signs) / _CELLS_PER_UNIT)
                halves = signs.reshape(1 << position - len(free), 2, -1)
                kept = (halves[:, 0] * (halves[:, 0] == -halves[:, 1])).ravel()
                if len(places := np.flatnonzero(kept)):
                    wider, place = (*free, position), int(places[np.bitwise_count(places).argmin()])
                    others = [j for j in reversed(range(len(self.support))) if j not in wider]
                    yield Subcube(wider, tuple([j for bit, j in enumerate(others) if place >> bit & 1]))
                    if len(wider) < most:
                        yield from extend(wider, kept)

        if self._listed is None:
            yield from extend((), np.array([-1, 1, 0], np.int8)[self.values])

    def group(self, subcube: Subcube) -> Witness:
        """The rows of one of the `parities`. Only a product of all its free inputs is unbalanced on them."""
        rows = np.zeros((1 << len(subcube.free), len(self.support)), np.uint8)
        rows[:, list(subcube.ones)] = 1
        rows[:, list(subcube.free)] = rows_of(range(len(rows)), len(subcube.free))
        values = self.values.reshape((2,) * len(self.support))[tuple(rows.T)]
        return Witness.of(*(map(self.text, rows[values == value].tolist()) for value in (1, 0)))

    def constant(self) -> int | None:
        """The output's value, if it has only one."""
        seen = [value for value in range(DONT_CARE) if (self.values == value).any()]
        return None if len(seen) == 2 else sum(seen)
