"""`search`: provably smallest networks. Also their trade-offs, their variety, and weights for a wiring."""

from __future__ import annotations

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from threshlogic.api.compile import Outcome
from threshlogic.api.options import BuildOptions
from threshlogic.api.search_run import Objective, Place, Run, check_network, conclude, read_small
from threshlogic.arguments import check_choice, whole
from threshlogic.budget import Deadline, Progress, silent
from threshlogic.errors import InputError, ThreshlogicError
from threshlogic.evidence.minimality import Absence
from threshlogic.evidence.shapes import Task
from threshlogic.exact.minimiser import Minimiser
from threshlogic.exact.variety import distinct_networks, front
from threshlogic.exact.wiring import Wiring
from threshlogic.formats.sources import Source
from threshlogic.network.limits import Limits, take_limits
from threshlogic.network.margins import Hardware, hardware_under, with_physical
from threshlogic.network.network import Network
from threshlogic.synthesis.objective import OBJECTIVES

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True)
class SearchResult:
    """The answer to `search` or `fit_weights`. It is true if the network asked for was found."""

    outcome: Outcome
    found: Network | None  # the best network known, even if it has more neurons than were asked for
    at_least: int | None  # a proved bound on the objective; None if no network exists, or for a wiring
    optimal: bool  # whether `found` meets that bound
    proved: str | None  # the claim that was proved, if the bound is more than a count of outputs
    stopped: str | None  # why the search ended before it had an answer
    notes: tuple[str, ...] = ()
    hardware: Hardware | None = None  # given if there are limits beyond fan-in, weight and depth

    @property
    def network(self) -> Network:
        """The network that was found. If there is none, this raises an error that says why."""
        if self.found is None:
            raise ThreshlogicError(self.stopped or self.proved or "no network was found")
        return self.found

    def _repr_html_(self) -> str:
        from threshlogic.pictures.notebook import result_html

        return result_html(self.found, self.stopped or self.proved, self.optimal)

    def __bool__(self) -> bool:
        return self.outcome is Outcome.FOUND


@dataclass(frozen=True)
class ParetoResult:
    networks: tuple[Network, ...]  # none is as good as another in neurons, depth and largest weight at once
    stopped: str | None  # None if it is proved that every network is matched or beaten by one of them
    notes: tuple[str, ...] = ()

    def _repr_html_(self) -> str:
        from threshlogic.pictures.notebook import front_html

        return front_html(self.networks, self.stopped)


def search(
    source: Source,
    *,
    objective: Objective = "neurons",
    neurons: int | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    jobs: int | None = 1,
    scheduler: str | Executor | None = None,
    resume: Place | None = None,
    proof: Place | None = None,
    progress: Progress = silent,
    **options: Unpack[BuildOptions],
) -> SearchResult:
    """The provably best network within some limits, or with `neurons`, any that has at most so many.

    After `time_limit` seconds or Ctrl-C, the result holds the best network and bound so far. A hard question
    is split among `jobs` processes or a `scheduler`, and its finished parts are kept in the file `resume`.
    """
    deadline, (limits, reading) = Deadline(time_limit), take_limits(options)
    check_choice(objective, "the objective", OBJECTIVES)
    neurons = None if neurons is None else whole(neurons, "neurons", 0)
    if neurons is not None and objective != "neurons":
        raise InputError(
            f"a number of neurons is a question of yes or no, so it takes no objective {objective}"
        )
    seed = whole(seed, "the seed", 0)
    specification = read_small(source, reading, proof)
    with Run(deadline, jobs, scheduler, resume, proof is not None, progress) as run:
        minimiser = Minimiser(specification.table, limits, OBJECTIVES[objective], run.decider, seed)
        with run.stoppable():
            run.minimise(minimiser, specification, objective, seed, neurons)
    best, lower, upper = minimiser.best, minimiser.at_least, minimiser.upper
    asked = math.inf if neurons is None else neurons
    outcome = Outcome.FOUND if best and upper <= asked else Outcome.UNKNOWN
    outcome = Outcome.IMPOSSIBLE if lower > asked or lower == math.inf else outcome
    settled = lower == upper or (neurons is not None and outcome is not Outcome.UNKNOWN)
    conclude(specification, best, limits, minimiser.proof, proof)
    found = best and with_physical(best, limits.tolerance)
    return SearchResult(
        outcome,
        found,
        None if lower == math.inf else int(lower),
        best is not None and lower == upper,
        run.clash or (minimiser.proof and str(minimiser.proof)),
        None if settled else run.stopped,
        specification.notes + ("a clash of limits has no evidence to save",) * bool(run.clash and proof),
        hardware_under(limits, found),
    )


def pareto(
    source: Source,
    *,
    time_limit: float | None = None,
    seed: int = 0,
    jobs: int | None = 1,
    scheduler: str | Executor | None = None,
    resume: Place | None = None,
    progress: Progress = silent,
    **options: Unpack[BuildOptions],
) -> ParetoResult:
    """A network for each best trade-off of neurons, depth and largest weight."""
    deadline, (limits, reading) = Deadline(time_limit), take_limits(options)
    seed = whole(seed, "the seed", 0)
    specification = read_small(source, reading)
    boxes, searches = [limits], list[Minimiser]()
    with Run(deadline, jobs, scheduler, resume, False, progress) as run, run.stoppable():
        for box in boxes:  # what beats a box's smallest network must be shallower or lighter than it
            minimiser = Minimiser(
                specification.table, box, ("neurons", "depth", "max_weight"), run.decider, seed
            )
            for known in filter(None, [earlier.best for earlier in searches]):
                minimiser.offer(known)
            searches.append(minimiser)
            run.minimise(minimiser, specification, "neurons", seed)
            metrics = minimiser.best and minimiser.best.metrics
            parts = [box & Limits(max_depth=metrics.depth - 1)] if metrics and metrics.depth > 1 else []
            parts += (
                [box & Limits(max_weight=metrics.max_weight - 1)]
                if metrics and metrics.max_weight > 1
                else []
            )
            boxes += [part for part in parts if part not in boxes]
    networks = front([minimiser.best for minimiser in searches if minimiser.best])
    for network in networks:
        check_network(specification.table, network, limits)
    networks = tuple([with_physical(network, limits.tolerance) for network in networks])
    return ParetoResult(networks, run.stopped, specification.notes)


def smallest_networks(
    source: Source,
    **options: Unpack[BuildOptions],
) -> Iterator[Network]:
    """Every network with the fewest neurons, once for each set of functions that its neurons compute.

    Inverting or reordering neurons makes no new network, and neither do other weights.
    """
    limits, reading = take_limits(options)
    specification = read_small(source, reading)
    result = search(specification, **limits.given)
    if result.stopped:
        raise ThreshlogicError(result.stopped)
    if result.found:
        for network in distinct_networks(Task.of(specification.table, limits), limits, result.found):
            check_network(specification.table, network, limits)
            yield with_physical(network, limits.tolerance)


def fit_weights(
    source: Source,
    graph: nx.DiGraph[Any],
    *,
    time_limit: float | None = None,
    jobs: int | None = 1,
    scheduler: str | Executor | None = None,
    resume: Place | None = None,
    proof: Place | None = None,
    progress: Progress = silent,
    **options: Unpack[BuildOptions],
) -> SearchResult:
    """Weights with which a wiring computes a source, or a proof that there are none.

    Nodes that are named after the source's inputs are inputs, and the others are neurons. An output is the
    node of its name, unless `graph.graph["outputs"]` says otherwise. An edge may be left unused.
    """
    deadline, (limits, reading) = Deadline(time_limit), take_limits(options)
    specification = read_small(source, reading, proof)
    wiring = Wiring.of(graph, specification.table, limits)
    network, absence = None, None
    with Run(deadline, jobs, scheduler, resume, proof is not None, progress) as run, run.stoppable():
        decided = run.decider.decide(wiring.task, wiring.shape)
        if isinstance(decided, Network):
            network = with_physical(wiring.named(decided), limits.tolerance)
        else:
            absence = Absence(wiring.task, wiring.shape, decided)
    conclude(specification, network, limits, absence, proof)
    outcome = Outcome.FOUND if network else Outcome.IMPOSSIBLE if absence else Outcome.UNKNOWN
    return SearchResult(
        outcome, network, None, False, absence and str(absence), run.stopped, specification.notes
    )
