"""Evidence that one neuron can or cannot compute an output, and its check in exact integers.

Everything rests on one fact. A neuron has `w . x >= t` on a true row and `w . x <= t - 1` on a
false row, so any sum of such rows is an inequality that its weights obey. Rows are bit strings.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from threshlogic.errors import InputError, ProofError
from threshlogic.evidence.formula import Clause, Formula
from threshlogic.logic.bits import Bits
from threshlogic.network.specification import Specification

MAX_LISTED_ROWS = 100_000

Range = tuple[float, float]  # the least and the greatest value: integers, or infinite


@dataclass(frozen=True)
class RowSum:
    """True rows and false rows, each with the number of times that it counts."""

    true_counts: Mapping[str, int]
    false_counts: Mapping[str, int]

    def inequality(self, width: int) -> tuple[list[int], int]:
        """The coefficients of the weights and then of the threshold, and the least value of that sum."""
        true, false = (column_sums(counts, width) for counts in (self.true_counts, self.false_counts))
        trues, falses = sum(self.true_counts.values()), sum(self.false_counts.values())
        return [*(a - b for a, b in zip(true, false)), falses - trues], falses


class Witness(RowSum):
    """As many true rows as false rows, with equal column sums: no neuron can tell them apart."""

    @classmethod
    def of(cls, true: Iterable[str], false: Iterable[str]) -> Witness:
        """The witness of some rows or counts of rows, in lowest terms and in order."""
        sides = Counter(true), Counter(false)
        divisor = math.gcd(*sides[0].values(), *sides[1].values())
        return cls(*({row: side[row] // divisor for row in sorted(side)} for side in sides))

    @property
    def size(self) -> int:
        """The number of rows a side, repeats included."""
        return sum(self.true_counts.values())

    @property
    def true_rows(self) -> list[str]:
        return self._listed(self.true_counts)

    @property
    def false_rows(self) -> list[str]:
        return self._listed(self.false_counts)

    def _listed(self, counts: Mapping[str, int]) -> list[str]:
        if self.size > MAX_LISTED_ROWS:
            raise InputError("this witness repeats rows too often to list; use true_counts and false_counts")
        return list(Counter(counts).elements())


class Pair(NamedTuple):
    """Two rows that differ in one input, whose weight is therefore not zero and has a known sign."""

    true_row: str
    false_row: str


class Claim(NamedTuple):
    """No neuron within these limits computes the output. None is no limit."""

    max_weight: int | None = None
    max_fanin: int | None = None
    max_weight_sum: int | None = None

    def __str__(self) -> str:
        names = "weights", "fan-in", "weight sum"
        limits = [f"{name} at most {most}" for name, most in zip(names, self) if most is not None]
        return " with ".join(filter(None, ("no neuron", " and ".join(limits))))


class Split(NamedTuple):
    """Two cases: a variable is at most `at`, or it is more. The last variable is the threshold."""

    variable: int
    at: int
    lower: int  # the step that deals with each case
    upper: int


class Exclusion(NamedTuple):
    """A claim proved by cases, from step 0. Each case ends in a sum of rows that no weights in it obey."""

    claim: Claim
    pairs: tuple[Pair, ...]
    steps: tuple[Split | RowSum, ...]


class Refutation(NamedTuple):
    """A claim proved by SAT: the lemmas refute the `weights_formula` of these rows."""

    claim: Claim
    true_rows: tuple[str, ...]
    false_rows: tuple[str, ...]
    lemmas: Sequence[Clause]


def complete_weight(inputs: int) -> int:
    """A weight that no neuron of so many inputs needs to exceed: (n + 1)^((n + 1) / 2) / 2^n.

    The bound is due to Muroga, Toda and Takasu (1961).
    """
    return math.isqrt((inputs + 1) ** (inputs + 1)) >> inputs


def column_sums(counts: Mapping[str, int], width: int) -> list[int]:
    sums: list[int] = (np.array([*counts.values()], object) @ _bits(list(counts), width)).tolist()
    return sums


def _bits(rows: Sequence[str], width: int) -> Bits:
    for row in rows:
        if len(row) != width or row.strip("01"):
            raise ProofError(f"expected a row of {width} bits, got {row[:80]!r}")
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), width) & 1


def _check_rows(specification: Specification, output: int, true: Iterable[str], false: Iterable[str]) -> None:
    said = [*((row, 1) for row in dict.fromkeys(true)), *((row, 0) for row in dict.fromkeys(false))]
    values = specification.evaluate_batch(_bits([row for row, _ in said], len(specification.inputs)))
    for (row, value), actual in zip(said, values[:, output].tolist()):
        if actual != value:
            raise ProofError(f"{specification.outputs[output]} is not {value} on the row {row}")


def _check_sums(specification: Specification, output: int, sums: Sequence[RowSum]) -> None:
    for counts in (side for each in sums for side in (each.true_counts, each.false_counts)):
        if not all(type(times) is int and times > 0 for times in counts.values()):
            raise ProofError("each row must count a positive whole number of times")
    true, false = [r for s in sums for r in s.true_counts], [r for s in sums for r in s.false_counts]
    _check_rows(specification, output, true, false)


def check_witness(specification: Specification, output: int, witness: Witness) -> None:
    _check_sums(specification, output, [witness])
    coefficients, least = witness.inequality(len(specification.inputs))
    if any(coefficients) or not least:
        raise ProofError("a witness needs as many true rows as false rows, with equal column sums")


def check_exclusion(specification: Specification, output: int, exclusion: Exclusion) -> None:
    claim, pairs, steps = exclusion
    width = len(specification.inputs)
    _check_rows(specification, output, [p.true_row for p in pairs], [p.false_row for p in pairs])
    _check_sums(specification, output, [step for step in steps if isinstance(step, RowSum)])
    pending, visited = [(0, _first_ranges(claim, pairs, width))], set()
    while pending:
        number, ranges = pending.pop()
        if number in visited or not 0 <= number < len(steps):
            raise ProofError(f"step {number} is missing or serves two cases")
        visited.add(number)
        if isinstance(step := steps[number], Split):
            j, at, lower, upper = step
            if type(at) is not int or not 0 <= j <= width:
                raise ProofError(f"step {number} must split a weight or the threshold at a whole number")
            low, high = ranges[j]
            for following, part in ((lower, (low, min(high, at))), (upper, (max(low, at + 1), high))):
                pending.append((following, [*ranges[:j], part, *ranges[j + 1 :]]))
        elif not _rules_out(*step.inequality(width), ranges, claim):
            raise ProofError(f"the rows of step {number} do not rule out its case")


def _first_ranges(claim: Claim, pairs: Iterable[Pair], width: int) -> list[Range]:
    cap = math.inf if claim.max_weight is None else claim.max_weight
    ranges = [(-cap, cap)] * width + [(-math.inf, math.inf)]
    for true_row, false_row in pairs:
        j, *others = (j for j in range(width) if true_row[j] != false_row[j])
        if others:
            raise ProofError(f"the rows {true_row} and {false_row} differ in more than one input")
        ranges[j] = (1, ranges[j][1]) if true_row[j] == "1" else (ranges[j][0], -1)
    return ranges


def _rules_out(coefficients: list[int], least: int, ranges: list[Range], claim: Claim) -> bool:
    """Whether no point within the ranges and the claim has `coefficients . point >= least`.

    The sum is greatest when each variable starts nearest to zero, and then the steepest move first.
    """
    if any(low > high for low, high in ranges):
        return True
    start = [int(min(max(0, low), high)) for low, high in ranges]
    if claim.max_fanin is not None and sum(map(bool, start[:-1])) > claim.max_fanin:
        return True
    spare = math.inf if claim.max_weight_sum is None else claim.max_weight_sum - sum(map(abs, start))
    if spare < 0:
        return True
    total = sum(slope * z for slope, z in zip(coefficients, start))
    for slope, z, (low, high) in sorted(zip(coefficients, start, ranges), key=lambda term: -abs(term[0])):
        end = high if slope > 0 else low if slope else z
        move = spare if abs(end) == math.inf else min(spare, abs(end - z))
        if move == math.inf:
            return False
        total += abs(slope) * int(move)
        spare = spare if spare == math.inf else spare - move
    return total < least


class WeightsFormula:
    """CNF that says "some neuron within a claim's limits is right on the rows required so far".

    Each weight, and last the threshold, is a two's-complement number. With no limit on weights they
    get the `complete_weight`. An input outside the support is taken to be 0 on every row.
    """

    def __init__(self, claim: Claim, support: Sequence[int]) -> None:
        self.formula = formula = Formula()
        self.support = support
        cap = complete_weight(min(len(support), claim.max_fanin or len(support)))
        cap = cap if claim.max_weight is None else min(cap, claim.max_weight)
        self.numbers = [self._number(most) for most in [cap] * len(support) + [cap * len(support) + 1]]
        if claim.max_fanin is not None:
            used = [formula.at_least(list(bits), [1] * len(bits), 1) for bits in self.numbers[:-1]]
            formula.add(-formula.at_least(used, [1] * len(used), claim.max_fanin + 1))

    def _number(self, most: int) -> dict[int, int]:
        """The variables of a number from -most to most, each with its place value."""
        places = [*(1 << bit for bit in range(most.bit_length())), -1 << most.bit_length()]
        bits = [self.formula.variable() for _ in places]
        self.formula.add(self.formula.at_least(bits, places, -most))
        self.formula.add(-self.formula.at_least(bits, places, most + 1))
        return dict(zip(bits, places))

    def require(self, row: str, value: int) -> None:
        terms = {bit: -place for bit, place in self.numbers[-1].items()}
        for position, number in zip(self.support, self.numbers):
            terms |= number if row[position] == "1" else {}
        fires = self.formula.at_least(list(terms), list(terms.values()), 0)
        self.formula.add(fires if value else -fires)
