"""Decide separability with SAT alone: the weights are bits, and each row that fails joins the formula.

Small weights are tried first. Only a refutation at the complete bound, or at the limit, is a no.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from operator import mul

from threshlogic.evidence.claims import Claim, WeightsFormula
from threshlogic.evidence.separability import Exclusion, Pair, Refutation, RowSum
from threshlogic.network.limits import Limits
from threshlogic.solvers.sat import Solver
from threshlogic.threshold.effort import Effort, Spent
from threshlogic.threshold.oracles import CLAUSES_PER_UNIT, decide
from threshlogic.threshold.problem import Problem
from threshlogic.threshold.single import UNKNOWN, Separable, Separation, descend, largest_weight


def solve_by_sat(
    problem: Problem, limits: Limits, effort: Effort, polish: float | None, flattest: bool = False
) -> Separation:
    """The same question and answer as `single.solve`."""
    claim = Claim(limits.max_weight, limits.max_fanin)
    rows = _rows_of([problem.witness] if problem.witness else [], problem.pairs.values())
    enough, cap = claim.largest_weight(len(problem.support)), 1
    while True:
        found = _attempt(problem, claim._replace(max_weight=cap) if cap < enough else claim, rows, effort)
        if found.verdict is not Separable.NO or cap >= enough:
            break
        cap = 2 * cap * cap + 1
    if found.verdict is not Separable.YES:
        return found
    effort = effort.part(polish)

    def within(**tighter: int) -> Separation:
        return _attempt(problem, claim._replace(**tighter), rows, effort)

    if flattest:
        found = descend(found, largest_weight, lambda cap: within(max_weight=cap))
        claim = claim._replace(max_weight=largest_weight(found))
    best = descend(found, _weight_sum, lambda most: within(max_weight_sum=most))
    if best.weights == found.weights and best.threshold == found.threshold:
        return best
    return replace(best, minimal=best.minimal and found.minimal, proofs=found.proofs + best.proofs)


def refute(problem: Problem, limits: Limits, no: Separation, effort: Effort) -> Separation:
    """A no with a SAT refutation added, from the rows that its other evidence uses, if one is found."""
    exclusions = [proof for proof in no.proofs if isinstance(proof, Exclusion)]
    sums = [step for proof in exclusions for step in proof.steps if isinstance(step, RowSum)]
    rows = _rows_of([no.witness] if no.witness else sums, problem.pairs.values() if exclusions else ())
    found = _attempt(problem, Claim(limits.max_weight, limits.max_fanin), rows, effort)
    assert found.verdict is not Separable.YES
    return replace(no, proofs=no.proofs + found.proofs)


def _weight_sum(found: Separation) -> int:
    return sum(map(abs, found.weights)) + abs(found.threshold)


def _rows_of(sums: Iterable[RowSum], pairs: Iterable[Pair]) -> dict[str, int]:
    """The value of each row that some evidence uses."""
    rows = {row: value for pair in pairs for row, value in zip(pair, (1, 0))}
    for each in sums:
        rows |= dict.fromkeys(each.true_counts, 1) | dict.fromkeys(each.false_counts, 0)
    return rows


def _attempt(problem: Problem, claim: Claim, rows: dict[str, int], effort: Effort) -> Separation:
    """A neuron within a claim's limits, or the claim's refutation. New rows are added to `rows`."""
    weights, given = WeightsFormula(claim, problem.support), 0
    clauses, fresh = weights.formula.clauses, dict(rows)
    try:
        with Solver(proof=True) as solver:
            while True:
                for row, value in fresh.items():
                    before = len(clauses)
                    weights.require(row, value)
                    effort.spend((len(clauses) - before) / CLAUSES_PER_UNIT)
                solver.add(clauses[given:])
                given = len(clauses)
                if not decide(solver, effort):
                    refutation = Refutation(claim, tuple(problem.support), dict(rows), solver.lemmas())
                    return Separation(Separable.NO, proofs=(refutation,))
                point = [sum(map(mul, solver.values(bits), bits.values())) for bits in weights.numbers]
                failing = problem.violated(point, 1, effort)
                if failing is None:
                    return Separation(Separable.YES, problem.widened(point[:-1]), point[-1], minimal=True)
                [bits], [value] = (array.tolist() for array in problem.rows([failing.row]))
                fresh = {problem.text(bits): value}
                rows |= fresh
    except Spent:
        return UNKNOWN
