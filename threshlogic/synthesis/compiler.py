"""Compile a specification with no delays: choose the routes, keep the best result, and prove it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from threshlogic.budget import Deadline
from threshlogic.errors import ProofError
from threshlogic.evidence.equivalence import Evidence
from threshlogic.evidence.steps.stored import Steps
from threshlogic.kernels import is_cached
from threshlogic.logic.table import TruthTable
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification
from threshlogic.solvers.threads import run_until
from threshlogic.synthesis import bounds
from threshlogic.synthesis.draft import MOST_UNCOMPILED, Draft, Job
from threshlogic.synthesis.engine.sweep import optimise_neurons
from threshlogic.synthesis.hardware.clashes import blaming, clash
from threshlogic.synthesis.routes import TABLE_ROUTE_INPUTS, Candidate, Search, prove_whole

_PLAIN_SIZE = 64  # wires, or a table's cells: up to here a job ends before numba would have loaded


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


def compiled_network(specification: Specification, job: Job) -> Proved | Failure:
    limits, size = job.limits, _size(specification)
    plain = size <= _PLAIN_SIZE or (size <= MOST_UNCOMPILED and not is_cached(optimise_neurons))
    job = replace(job, use_numba=not plain)
    sample = bounds.Sample.of(specification, np.random.default_rng(job.seed))
    if limits.is_plain:
        search = Search(specification, replace(job, limits=limits.envelope), sample)
    else:
        from threshlogic.synthesis.hardware.search import HardwareSearch

        search = HardwareSearch(specification, job, replace(sample, dual_rail=limits.non_negative))
    run_until(search.run, job.deadline)
    if search.best is None and job.deadline.passed:
        search.fall_back()
    optimal, best = search.is_optimal(), search.best
    if best and not limits.violations(best.metrics):
        job.progress("proving", 1.0)
        return Proved(best.result, *_prove(specification, best, sample), optimal)
    if search.impossibility:
        reason = clash(search.sample, search.separations, limits)
        return Failure(True, reason or blaming(search.impossibility, limits))
    if job.deadline.passed:
        return Failure(False, "the time limit was reached")
    reason = f"the shallowest has depth {best.metrics.depth}" if best else "the search gave up"
    return Failure(False, blaming(reason, limits))


def _size(specification: Specification) -> int:
    logic = specification.logic
    if isinstance(logic, Network):
        return sum([len(neuron.fanins) for neuron in logic.neurons])
    return logic.values.size // 2 if isinstance(logic, TruthTable) else logic.cubes.size // 8


def _prove(
    specification: Specification, candidate: Candidate, sample: bounds.Sample
) -> tuple[Proof, tuple[Evidence | Steps, ...]]:
    found, network = candidate.found, candidate.network
    start = found.start if isinstance(found, Draft) and candidate.start_evidence else None
    if start and (network.neurons, network.sinks) == (start.neurons, start.sinks):
        return Proof.WHOLE, candidate.start_evidence
    is_small = isinstance(found, Network) or len(specification.inputs) <= TABLE_ROUTE_INPUTS
    if is_small and (evidence := prove_whole(specification, network, Deadline())):
        return Proof.WHOLE, (evidence,)
    if isinstance(found, Network):
        raise ProofError("the result could not be proved")
    if (sample.values + network.evaluate_batch(sample.rows) == 1).any():
        raise ProofError("the optimiser's result is wrong on a simulated row")
    return Proof.STEPWISE, (*candidate.start_evidence, Steps(found.start, found.stages, network))
