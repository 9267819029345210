"""Can one neuron compute an output, and with which weights?"""

from __future__ import annotations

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
    """A yes has weights. A no has a witness, an exclusion or a refutation."""

    verdict: Separable
    weights: tuple[int, ...] = ()  # one for each input
    threshold: int = 0
    minimal: bool = False  # whether no neuron within the limits is better, as the exclusions prove
    witness: Witness | None = None  # no neuron exists, whatever the limits
    exclusions: tuple[Exclusion, ...] = ()  # none exists within the limits, or none that is better
    refutation: Refutation | None = None  # none exists within the limits, by SAT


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
    return _flattest(relaxation, found, limits, effort, polish) if flattest and found.weights else found


def _cheapest(relaxation: Relaxation, limits: Limits, effort: Effort, polish: float | None) -> Separation:
    search = Search(relaxation, limits)
    complete = search.run(effort, polish)
    exclusions = (search.exclusion(),) if complete else ()
    if search.best is None:
        return Separation(Separable.NO, exclusions=exclusions) if complete else UNKNOWN
    weights = relaxation.problem.widened(search.best[:-1])
    return Separation(Separable.YES, weights, search.best[-1], complete, exclusions=exclusions)


def _flattest(
    relaxation: Relaxation, best: Separation, limits: Limits, effort: Effort, polish: float | None
) -> Separation:
    """Bisect on the largest weight. The cheapest neuron is mostly the flattest too, so start just below."""
    too_low, failure = 0, None
    cap = max(map(abs, best.weights)) - 1
    while cap > too_low:
        found = _cheapest(relaxation, replace(limits, max_weight=cap), effort.part(polish), polish)
        if found.verdict is Separable.YES:
            best = found
        else:
            too_low, failure = cap, found
        cap = (too_low + max(map(abs, best.weights))) // 2
    if failure is None:
        return best
    minimal = best.minimal and failure.verdict is Separable.NO
    return replace(best, minimal=minimal, exclusions=best.exclusions + failure.exclusions)
