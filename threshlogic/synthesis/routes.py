"""Look for a network within limits on fan-in, weight and depth, by each route that suits the source."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from threshlogic.budget import Deadline
from threshlogic.equivalence.verdict import Verdict, answer
from threshlogic.errors import ProofError
from threshlogic.evidence.equivalence import Evidence
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.question import Question
from threshlogic.logic.table import DONT_CARE, MAX_TABLE_INPUTS, CubeTable, TruthTable
from threshlogic.network.metrics import Metrics
from threshlogic.network.network import Network
from threshlogic.network.rails import dual_rail
from threshlogic.network.specification import Specification
from threshlogic.synthesis import bounds, exactly
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.objective import rank
from threshlogic.synthesis.pipeline import optimise
from threshlogic.synthesis.singles import separations, with_single_neurons
from threshlogic.threshold.single import Separation

TABLE_ROUTE_INPUTS = 16
_PROOF_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Candidate:
    metrics: Metrics
    found: Network | Draft
    start_evidence: tuple[Evidence, ...] = ()  # that a draft's start meets the specification
    dual_rail: bool = False  # whether the inverters of inputs stand for inputs

    @property
    def network(self) -> Network:
        return self.found.network if isinstance(self.found, Draft) else self.found

    @property
    def result(self) -> Network:
        """The network as the user gets it."""
        return dual_rail(self.network) if self.dual_rail else self.network


@dataclass
class Search:
    """Looks for networks. Another thread may take `best` at any moment."""

    specification: Specification
    job: Job
    sample: bounds.Sample
    separations: dict[int, Separation] = field(default_factory=dict)
    best: Candidate | None = None  # within the limits on fan-in and weight, but perhaps too deep
    impossibility: str | None = None
    at_least: float = 0  # what exact search proved of the objective's own figure

    def offer(self, found: Network | Draft, start_evidence: tuple[Evidence, ...] = ()) -> None:
        if not replace(self.job.limits, max_depth=None).violations(found.metrics):
            self.keep(Candidate(found.metrics, found, start_evidence))

    def keep(self, candidate: Candidate) -> None:
        metrics, objective, limits = candidate.metrics, self.job.objective, self.job.limits
        if not self.best or rank(metrics, objective, limits) <= rank(self.best.metrics, objective, limits):
            self.best = candidate

    def fall_back(self) -> None:
        """Make do with what takes no search."""
        self.offer(Draft.of(self.specification.network, replace(self.job, use_numba=False)))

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
        start, evidence = self._single_neurons(rounds=1)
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
            self._optimise(start, evidence)
        if by_rows and not (self.is_optimal() and job.objective == "neurons"):
            self._fit_rows()
        self._search_exactly()

    def _search_exactly(self) -> None:
        specification, job = self.specification, self.job
        metrics = self.best.metrics if self.best else None
        if not self.is_optimal() and exactly.suits(specification, job, metrics):
            best = self.best.result if self.best else None
            self.at_least, self.impossibility = exactly.searched(specification, job, best, self.offer)

    def _optimise(self, start: Network | None, evidence: tuple[Evidence, ...]) -> None:
        optimise(start or self.specification.network, self.job, lambda d: self.offer(d, evidence), self.floor)
        if not start and not self.is_optimal():
            # Single neurons that are hard to prove come last, as rebuilding sums often finds them sooner.
            singles, proof = self._single_neurons(_PROOF_ROUNDS)
            if singles and not self.is_optimal():
                self._optimise(singles, proof)

    def _single_neurons(self, rounds: int) -> tuple[Network | None, tuple[Evidence, ...]]:
        network = with_single_neurons(self.specification, self.separations)
        evidence = prove_whole(self.specification, network, self.job.deadline, rounds) if network else None
        if network is None or evidence is None:
            return None, ()
        self.offer(Draft.of(network, self.job), (evidence,))
        return network, (evidence,)

    def _fit_rows(self) -> None:
        from threshlogic.synthesis.tables.route import fitted  # a job that the catalogue ends starts sooner

        starts = [self.best.network] if self.best else []
        fitted(self.specification, self.job, starts, self.offer, self.floor)


def _lists_its_rows(specification: Specification) -> bool:
    logic = specification.logic
    return logic.lists_rows if isinstance(logic, CubeTable) else isinstance(logic, TruthTable)


def _is_written_as_logic(specification: Specification) -> bool:
    """Whether the source has a structure that is worth starting from."""
    logic = specification.logic
    return isinstance(logic, Network) or (isinstance(logic, CubeTable) and DONT_CARE in logic.cubes)


def _suits_table_route(specification: Specification) -> bool:
    inputs = len(specification.inputs)
    if inputs <= TABLE_ROUTE_INPUTS or _lists_its_rows(specification):
        return True
    return inputs <= MAX_TABLE_INPUTS and not _is_written_as_logic(specification)


def prove_whole(
    specification: Specification, network: Network, deadline: Deadline, rounds: int = _PROOF_ROUNDS
) -> Evidence | None:
    """The checker's evidence that the network meets the specification, or None if it gave up."""
    question = Question(specification, Specification(network), None, False, False)
    result = answer(question, Pace(deadline), max_rows=1, rounds=rounds)
    if result.verdict is Verdict.DIFFERENT:
        raise ProofError(f"the optimiser's result is wrong on the row {result.counterexample}")
    return result.evidence
