"""Compile a specification with no delays: choose the routes, keep the best result, and prove it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from threshlogic.budget import Deadline
from threshlogic.equivalence.verdict import Verdict, answer
from threshlogic.errors import ProofError
from threshlogic.evidence.equivalence import Evidence
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.question import Question
from threshlogic.evidence.steps.stored import Steps
from threshlogic.kernels import is_cached
from threshlogic.logic.table import DONT_CARE, MAX_TABLE_INPUTS, CubeTable, TruthTable
from threshlogic.network.metrics import Metrics
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification
from threshlogic.solvers.threads import run_until
from threshlogic.synthesis import bounds, exactly
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.engine.sweep import optimise_neurons
from threshlogic.synthesis.objective import rank
from threshlogic.synthesis.pipeline import optimise
from threshlogic.synthesis.singles import separations, with_single_neurons
from threshlogic.synthesis.tables.route import fitted
from threshlogic.threshold.single import Separation

_TABLE_ROUTE_INPUTS = 16
_PLAIN_SIZE = 64  # wires, or a table's cells: up to here a job ends before numba would have loaded
_PLAIN_SIZE_IF_COLD = 160  # and up to here, before it would have compiled
_PROOF_ROUNDS = 3


class Proof(StrEnum):
    WHOLE = "whole"
    STEPWISE = "stepwise"


@dataclass(frozen=True, eq=False)
class Proved:
    network: Network
    proof: Proof
    evidence: tuple[Evidence | Steps, ...]  # a chain from the source to the network
    optimal: bool


@dataclass(frozen=True)
class Failure:
    impossible: bool  # whether it is proved that no network is within the limits
    reason: str


@dataclass(frozen=True, eq=False)
class _Candidate:
    metrics: Metrics
    found: Network | Draft
    start_evidence: tuple[Evidence, ...] = ()  # that a draft's start meets the specification

    @property
    def network(self) -> Network:
        return self.found.network if isinstance(self.found, Draft) else self.found


@dataclass
class _Search:
    """Looks for networks. Another thread may take `best` at any moment."""

    specification: Specification
    job: Job
    sample: bounds.Sample
    separations: dict[int, Separation] = field(default_factory=dict)
    best: _Candidate | None = None  # within the limits on fan-in and weight, but perhaps too deep
    impossibility: str | None = None
    at_least: float = 0  # what exact search proved of the objective's own figure

    def offer(self, found: Network | Draft, start_evidence: tuple[Evidence, ...] = ()) -> None:
        metrics, objective, limits = found.metrics, self.job.objective, self.job.limits
        if replace(limits, max_depth=None).violations(metrics):
            return
        if not self.best or rank(metrics, objective, limits) <= rank(self.best.metrics, objective, limits):
            self.best = _Candidate(metrics, found, start_evidence)

    def is_optimal(self) -> bool:
        """Whether no network beats the best on the objective's own figure."""
        if not self.best or self.job.limits.violations(self.best.metrics):
            return False
        if rank(self.best.metrics, self.job.objective, self.job.limits)[1] <= self.at_least:
            return True
        if self.job.objective == "depth":
            return self.best.metrics.depth <= bounds.least_depth(self.sample, self.separations)
        return self.best.metrics.neurons <= (self.floor if self.job.objective == "neurons" else 0)

    @property
    def floor(self) -> int:
        return bounds.fewest_neurons(self.sample, self.separations)

    def run(self) -> None:
        specification, job = self.specification, self.job
        self.separations = separations(specification, job)
        self.impossibility = bounds.impossibility(self.sample, self.separations, job.limits)
        if self.impossibility:
            return
        start, evidence = self._single_neurons()
        if start and start.metrics.depth <= 1 and self.is_optimal() and job.objective == "neurons":
            return
        if job.limits.max_fanin == 1:
            return
        if known := exactly.catalogued(specification, job):
            self.offer(known)
            self.at_least = len(known.neurons)
            return
        by_rows = _suits_table_route(specification)
        if start or not by_rows or _is_written_as_logic(specification):
            optimise(start or specification.network, job, lambda d: self.offer(d, evidence), self.floor)
        if by_rows and not (self.is_optimal() and job.objective == "neurons"):
            self._fit_rows()
        if not self.is_optimal() and exactly.suits(specification, job, self.best and self.best.metrics):
            best = self.best and self.best.network
            self.at_least, self.impossibility = exactly.searched(specification, job, best, self.offer)

    def _single_neurons(self) -> tuple[Network | None, tuple[Evidence, ...]]:
        network = with_single_neurons(self.specification, self.separations)
        evidence = network and _prove_whole(self.specification, network, self.job.deadline)
        if network is None or evidence is None:
            return None, ()
        self.offer(Draft.of(network, self.job), (evidence,))
        return network, (evidence,)

    def _fit_rows(self) -> None:
        starts = [self.best.network] if self.best else []
        fitted(self.specification, self.job, starts, self.offer, self.floor)


def compiled_network(specification: Specification, job: Job) -> Proved | Failure:
    limits, job = job.limits, replace(job, limits=job.limits.envelope)
    size = _size(specification)
    plain = size <= _PLAIN_SIZE or (size <= _PLAIN_SIZE_IF_COLD and not is_cached(optimise_neurons))
    job = replace(job, use_numba=not plain)
    search = _Search(specification, job, bounds.Sample.of(specification, np.random.default_rng(job.seed)))
    run_until(search.run, job.deadline)
    if search.best is None and job.deadline.passed:
        search.offer(Draft.of(specification.network, replace(job, use_numba=False)))
    optimal, best = search.is_optimal(), search.best
    if best and not limits.broken_by(best.network):
        job.progress("proving", 1.0)
        return Proved(best.network, *_prove(specification, best, search.sample), optimal)
    if search.impossibility:
        return Failure(True, search.impossibility)
    if job.deadline.passed:
        return Failure(False, "the time limit was reached")
    return Failure(False, limits.broken_by(best.network)[0] if best else "the search gave up")


def _size(specification: Specification) -> int:
    logic = specification.logic
    if isinstance(logic, Network):
        return sum([len(neuron.fanins) for neuron in logic.neurons])
    return logic.values.size // 2 if isinstance(logic, TruthTable) else logic.cubes.size // 8


def _lists_its_rows(specification: Specification) -> bool:
    logic = specification.logic
    if isinstance(logic, CubeTable):
        return logic.default == DONT_CARE and DONT_CARE not in logic.cubes
    return isinstance(logic, TruthTable)


def _is_written_as_logic(specification: Specification) -> bool:
    """Whether the source has a structure that is worth starting from."""
    logic = specification.logic
    return isinstance(logic, Network) or (isinstance(logic, CubeTable) and DONT_CARE in logic.cubes)


def _suits_table_route(specification: Specification) -> bool:
    inputs = len(specification.inputs)
    if inputs <= _TABLE_ROUTE_INPUTS or _lists_its_rows(specification):
        return True
    return inputs <= MAX_TABLE_INPUTS and not _is_written_as_logic(specification)


def _prove_whole(specification: Specification, network: Network, deadline: Deadline) -> Evidence | None:
    """The checker's evidence that the network meets the specification, or None if it gave up."""
    question = Question(specification, Specification(network), None, False, False)
    result = answer(question, Pace(deadline), max_rows=1, rounds=_PROOF_ROUNDS)
    if result.verdict is Verdict.DIFFERENT:
        raise ProofError(f"the optimiser's result is wrong on the row {result.counterexample}")
    return result.evidence


def _prove(
    specification: Specification, candidate: _Candidate, sample: bounds.Sample
) -> tuple[Proof, tuple[Evidence | Steps, ...]]:
    found, network = candidate.found, candidate.network
    start = found.start if isinstance(found, Draft) and candidate.start_evidence else None
    if start and (network.neurons, network.sinks) == (start.neurons, start.sinks):
        return Proof.WHOLE, candidate.start_evidence
    is_small = isinstance(found, Network) or len(specification.inputs) <= _TABLE_ROUTE_INPUTS
    if is_small and (evidence := _prove_whole(specification, network, Deadline())):
        return Proof.WHOLE, (evidence,)
    if isinstance(found, Network):
        raise ProofError("the result could not be proved")
    if (sample.values + network.evaluate_batch(sample.rows) == 1).any():
        raise ProofError("the optimiser's result is wrong on a simulated row")
    return Proof.STEPWISE, (*candidate.start_evidence, Steps(found.start, found.stages, network))
