"""Exact search as a part of compile: the catalogue, and a small, repeatable effort on small functions."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from threshlogic.evidence.shapes import Task
from threshlogic.exact.catalogue import look_up
from threshlogic.network.metrics import Metrics
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification
from threshlogic.synthesis.draft import Job
from threshlogic.synthesis.objective import OBJECTIVES
from threshlogic.threshold.effort import Effort, Spent

_MOST_INPUTS = 8
_MOST_OUTPUTS = 8
_MOST_NEURONS = 10  # in the best network so far; a larger one is out of reach
_EFFORT = {"fast": 0, "normal": 4_000, "high": 50_000}


def catalogued(specification: Specification, job: Job) -> Network | None:
    """A network that is known to have the fewest neurons, if those are the objective and it fits."""
    if (
        job.objective != "neurons"
        or len(specification.outputs) > 1
        or len(specification.inputs) > _MOST_INPUTS
    ):
        return None
    network = look_up(Task.of(specification.table))
    return None if network is None or job.limits.broken_by(network) else network


def suits(specification: Specification, job: Job, best: Metrics | None) -> bool:
    small = len(specification.inputs) <= _MOST_INPUTS and 0 < len(specification.outputs) <= _MOST_OUTPUTS
    return small and _EFFORT[job.effort] > 0 and (best is None or best.neurons <= _MOST_NEURONS)


def searched(
    specification: Specification, job: Job, best: Network | None, offer: Callable[[Network], None]
) -> tuple[float, str | None]:
    """Offer a better network if one turns up.

    Returns a proved bound on the objective's figure, and the claim that no network exists if that is proved.
    """
    from threshlogic.exact.cubes import Decider
    from threshlogic.exact.minimiser import Minimiser

    decider = Decider(Effort(job.deadline, _EFFORT[job.effort]), progress=job.progress)
    minimiser = Minimiser(specification.table, job.limits, OBJECTIVES[job.objective], decider, job.seed)
    if best:
        minimiser.offer(best)
    with suppress(Spent):
        minimiser.run()
    decider.effort = Effort(job.deadline, _EFFORT[job.effort])  # as much again, to find without proving
    with suppress(Spent):
        minimiser.descend(_EFFORT[job.effort])
        if minimiser.best != best:
            minimiser.polish()
    if minimiser.best and minimiser.best != best:
        offer(minimiser.best)
    return minimiser.at_least, str(minimiser.proof) if minimiser.at_least == float("inf") else None
