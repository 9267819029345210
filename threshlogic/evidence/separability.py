"""Evidence that no neuron, or none within some limits, computes an output; and its check in exact integers.

Everything rests on one fact. A neuron has `w . x >= t` on a true row and `w . x <= t - 1` on a
false row, so any sum of such rows is an inequality that its weights obey. Rows are bit strings.
"""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from threshlogic.errors import InputError, ProofError
from threshlogic.evidence.claims import Claim, WeightsFormula
from threshlogic.evidence.folder import Item, ProofWriter, read_specification, read_text
from threshlogic.evidence.formula import Clause, Formula, clause_lines, read_clauses
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.rup import check_refutation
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
    """A claim proved by SAT: the lemmas refute the `WeightsFormula` of these rows."""

    claim: Claim
    support: tuple[int, ...]
    rows: Mapping[str, int]  # each row's value, in the formula's order
    lemmas: Sequence[Clause]

    def formula(self) -> Formula:
        weights = WeightsFormula(self.claim, self.support)
        for row, value in self.rows.items():
            weights.require(row, value)
        return weights.formula


Proof = Witness | Exclusion | Refutation


def column_sums(counts: Mapping[str, int], width: int) -> list[int]:
    sums: list[int] = (np.array([*counts.values()], object) @ _bits(list(counts), width)).tolist()
    return sums


def _bits(rows: Sequence[str], width: int) -> Bits:
    for row in rows:
        if len(row) != width or row.strip("01"):
            raise ProofError(f"expected a row of {width} bits, got {row[:80]!r}")
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), width) - np.uint8(ord("0"))


def _check_rows(specification: Specification, output: int, true: Iterable[str], false: Iterable[str]) -> None:
    said = [*((row, 1) for row in dict.fromkeys(true)), *((row, 0) for row in dict.fromkeys(false))]
    values = specification.evaluate_batch(_bits([row for row, _ in said], len(specification.inputs)))
    for (row, value), actual in zip(said, values[:, output].tolist()):
        if actual != value:
            raise ProofError(f"{specification.outputs[output]} is not {value} on the row {row}")


def check_sums(specification: Specification, output: int, sums: Sequence[RowSum]) -> None:
    for counts in (side for each in sums for side in (each.true_counts, each.false_counts)):
        if not all(type(times) is int and times > 0 for times in counts.values()):
            raise ProofError("each row must count a positive whole number of times")
    true, false = [r for s in sums for r in s.true_counts], [r for s in sums for r in s.false_counts]
    _check_rows(specification, output, true, false)


def check_witness(specification: Specification, output: int, witness: Witness) -> None:
    check_sums(specification, output, [witness])
    coefficients, least = witness.inequality(len(specification.inputs))
    if any(coefficients) or not least:
        raise ProofError("a witness needs as many true rows as false rows, with equal column sums")


def check_exclusion(specification: Specification, output: int, exclusion: Exclusion) -> None:
    claim, pairs, steps = exclusion
    width = len(specification.inputs)
    _check_rows(specification, output, [p.true_row for p in pairs], [p.false_row for p in pairs])
    check_sums(specification, output, [step for step in steps if isinstance(step, RowSum)])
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


def check_by_sat(
    specification: Specification, output: int, refutation: Refutation, pace: Pace | None = None
) -> None:
    rows = refutation.rows
    _check_rows(specification, output, [r for r in rows if rows[r]], [r for r in rows if not rows[r]])
    ones = {position for row in rows for position, bit in enumerate(row) if bit == "1"}
    if not ones <= set(refutation.support):
        raise ProofError("the formula must have a weight for each input that is 1 on some row")
    check_refutation(refutation.formula().clauses, refutation.lemmas, pace)


def check(specification: Specification, output: int, proof: Proof, pace: Pace | None = None) -> str:
    """Raise `ProofError`, or say what is proved."""
    name = specification.outputs[output]
    if isinstance(proof, Witness):
        check_witness(specification, output, proof)
        return f"{Claim()} computes {name}, by a witness of {proof.size} rows a side"
    if isinstance(proof, Exclusion):
        check_exclusion(specification, output, proof)
        return f"{proof.claim} computes {name}, by sums of rows"
    check_by_sat(specification, output, proof, pace)
    return f"{proof.claim} computes {name}, by a DRAT proof"


def store(writer: ProofWriter, source: Item, output: int, proof: Proof) -> None:
    """Add a proof to a folder. `source` is what `add_specification` returned."""
    fields: Item
    if isinstance(proof, Witness):
        fields = {"witness": vars(proof)}
    elif isinstance(proof, Exclusion):
        steps = [step if isinstance(step, Split) else vars(step) for step in proof.steps]
        cases = json.dumps({"pairs": proof.pairs, "steps": steps})
        fields = {"claim": proof.claim._asdict(), "cases": writer.add_file("cases.json", cases)}
    else:
        dimacs = proof.formula().dimacs([f"unsatisfiable if {proof.claim} computes output {output}"])
        fields = {"claim": proof.claim._asdict(), "support": proof.support, "rows": dict(proof.rows)}
        fields["cnf"] = writer.add_file("no-neuron.cnf", dimacs)
        fields["drat"] = writer.add_file("no-neuron.drat", clause_lines([*proof.lemmas, ()]))
    writer.add_item("separability", source=source, output=output, **fields)


def recheck(item: Item, folder: Path) -> str:
    """Check what `store` wrote."""
    specification = read_specification(folder, item["source"])
    if specification.is_sequential:
        raise ProofError("separability is not defined for a network with delays")
    return check(specification, item["output"], _stored_proof(item, folder))


def _stored_proof(item: Item, folder: Path) -> Proof:
    if "witness" in item:
        return Witness(**item["witness"])
    claim = Claim(**item["claim"])
    if not all(most is None or type(most) is int for most in claim):
        raise ProofError("a claim's limits must be whole numbers")
    if "cases" in item:
        cases = json.loads(read_text(folder, item["cases"]))
        steps = [RowSum(**step) if isinstance(step, dict) else Split(*step) for step in cases["steps"]]
        return Exclusion(claim, tuple(Pair(*pair) for pair in cases["pairs"]), tuple(steps))
    clauses, lemmas = (read_clauses(read_text(folder, item[file])) for file in ("cnf", "drat"))
    refutation = Refutation(claim, tuple(item["support"]), item["rows"], lemmas)
    if clauses != [list(clause) for clause in refutation.formula().clauses]:
        raise ProofError(f"{item['cnf']} is not the formula of the claim")
    return refutation
