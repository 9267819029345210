"""Can one neuron compute an output, and with which weights?"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from threshlogic.budget import Deadline
from threshlogic.evidence.separability import Exclusion, Refutation, Witness
from threshlogic.network.limits import Limits
from threshlogic.network.specification import Specification
from threshlogic.threshold.branching import Relaxation, Search
from threshlogic.threshold.effort import Effort, Spent
from threshlogic.threshold.posing import one_output, pose
from threshlogic.threshold.problem import Problem

POLISH = 30_000
"""The effort spent on smaller weights once a neuron is known. Proving them least can take for ever."""


class Separable(StrEnum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Separation:
    """A yes has weights. A no has a witness, or proofs that the limits cannot be met."""

    verdict: Separable
    weights: tuple[int, ...] = ()  # one for each input
    threshold: int = 0
    minimal: bool = False  # whether no neuron within the limits is better, as `proofs` show
    witness: Witness | None = None  # no neuron exists, whatever the limits
    proofs: tuple[Exclusion | Refutation, ...] = ()  # none exists within the limits, or none is better


UNKNOWN = Separation(Separable.UNKNOWN)


def find_neuron(
    specification: Specification,
    output: int,
    limits: Limits,
    deadline: Deadline,
    conflicts: int | None = None,
) -> Separation:
    """The neuron of least `weight_sum` for one output of a specification without delays.

    `conflicts` caps the whole effort repeatably, in units of about 0.1 ms.
    """
    function, support = one_output(specification, output)
    problem, effort = Problem(len(specification.inputs), support), Effort(deadline, conflicts)
    try:
        pose(function, problem, effort)
    except Spent:
        return UNKNOWN
    return solve(problem, limits, effort)


def solve(
    problem: Problem, limits: Limits, effort: Effort, polish: float | None = POLISH, flattest: bool = False
) -> Separation:
    """Decide a posed problem. With `flattest`, the largest weight counts before the sum."""
    if problem.witness:
        return Separation(Separable.NO, witness=problem.witness)
    relaxation = Relaxation.of(problem)
    try:
        if witness := relaxation.solve(effort):
            return Separation(Separable.NO, witness=witness)
    except Spent:
        return UNKNOWN
    found = _cheapest(relaxation, limits, effort, polish)
    if not (flattest and found.weights):
        return found
    return descend(
        found,
        largest_weight,
        lambda cap: _cheapest(relaxation, replace(limits, max_weight=cap), effort.part(polish), polish),
        floor=1,
    )


def _cheapest(relaxation: Relaxation, limits: Limits, effort: Effort, polish: float | None) -> Separation:
    search = Search(relaxation, limits)
    complete = search.run(effort, polish)
    proofs = (search.exclusion(),) if complete else ()
    if search.best is None:
        return Separation(Separable.NO, proofs=proofs) if complete else UNKNOWN
    weights = relaxation.problem.widened(search.best[:-1])
    return Separation(Separable.YES, weights, search.best[-1], complete, proofs=proofs)


def largest_weight(found: Separation) -> int:
    return max(map(abs, found.weights), default=0)


def descend(
    best: Separation, size: Callable[[Separation], int], attempt: Callable[[int], Separation], floor: int = 0
) -> Separation:
    """Bisect for the least size that `attempt` can meet. `best` mostly has it, so start just below."""
    failure, cap = None, size(best) - 1
    while floor <= cap:
        found = attempt(cap)
        if found.verdict is Separable.YES:
            best = found
        else:
            floor, failure = cap + 1, found
        cap = (floor + size(best) - 1) // 2
    if failure is None:
        return best
    minimal = best.minimal and failure.verdict is Separable.NO
    return replace(best, minimal=minimal, proofs=best.proofs + failure.proofs)


def voting_game(weights: Iterable[int], threshold: int) -> str:
    """Text such as `[3; 2, 1, 1]`, which is also a source."""
    return f"[{threshold}; {', '.join(map(str, weights))}]"
