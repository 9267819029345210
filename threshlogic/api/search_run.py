"""What the verbs of exact search share: the source, the workers, the upper bound and the last check."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np

from threshlogic.api.compile import Outcome, compile
from threshlogic.budget import Deadline, Progress
from threshlogic.equivalence.verdict import answer
from threshlogic.errors import InputError, ProofError
from threshlogic.evidence.folder import check_destination, write_folder
from threshlogic.evidence.minimality import Absence
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.question import Question
from threshlogic.evidence.shapes import Task
from threshlogic.exact.attempt import TooLarge, Unbounded
from threshlogic.exact.catalogue import look_up
from threshlogic.exact.cubes import Decider
from threshlogic.exact.minimiser import Minimiser
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.sources import Source, load
from threshlogic.logic.bits import rows_of
from threshlogic.logic.table import TruthTable
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.network.rails import single_rail
from threshlogic.network.specification import Specification
from threshlogic.solvers.executor import Workers
from threshlogic.solvers.journal import Journal
from threshlogic.threshold.effort import Effort, Spent

MAX_INPUTS = 16
# A small search is often over before the optimiser would be, so it gets a moment by itself first.
_MOST_CELLS_UNAIDED = 256

Objective = Literal["neurons", "depth", "wires", "weights"]
Place = str | os.PathLike[str]


class Run(Workers):
    """The workers of one call, and why it stopped early."""

    def __init__(
        self,
        deadline: Deadline,
        jobs: int | None,
        scheduler: str | Executor | None,
        resume: Place | None,
        keep_cases: bool,
        progress: Progress,
    ) -> None:
        self.decider = Decider(Effort(deadline), self, Journal(resume), keep_cases, progress)
        self.stopped: str | None = None
        self.clash: str | None = None  # why the limits leave no network, if the optimiser could tell
        super().__init__(jobs, scheduler)

    @contextmanager
    def stoppable(self) -> Iterator[None]:
        try:
            yield
        except Unbounded:
            self.stopped = "under these limits, a proof needs a bound on the weights of at most 64"
        except TooLarge:
            self.stopped = "the next question is too large to pose"
        except Spent:
            self.stopped = "the time limit was reached"
        except KeyboardInterrupt:
            self.decider.effort.deadline.expire()
            self.stopped = "the search was interrupted"

    def minimise(
        self,
        minimiser: Minimiser,
        specification: Specification,
        objective: Objective,
        seed: int,
        enough: int | None = None,
    ) -> None:
        """Start from the catalogue or the optimiser, but prove every bound anew."""
        task, deadline = minimiser.task, self.decider.effort.deadline
        settings: dict[str, Any] = {"objective": objective, "seed": seed, "jobs": 1}
        settings |= minimiser.limits.given | {"progress": self.decider.progress}
        # Hardware limits can rule out networks of every size at once, which SAT could never show.
        may_clash = not minimiser.limits.is_plain and (enough is None or not self.decider.keep_cases)

        def optimiser(effort: Literal["fast", "normal"]) -> Network | None:
            result = compile(specification, effort=effort, time_limit=deadline.remaining / 2, **settings)
            if may_clash and result.outcome is Outcome.IMPOSSIBLE:
                minimiser.at_least, self.clash = math.inf, result.message
            return result.found

        minimiser.optimisers = [lambda: optimiser("fast"), lambda: optimiser("normal")]
        if known := look_up(Task.of(task.table)):
            minimiser.offer(known)
        if may_clash or len(task.rows) * len(task.outputs) > _MOST_CELLS_UNAIDED:
            minimiser.consult()
        try:
            minimiser.run(enough)
        except (Spent, KeyboardInterrupt):
            minimiser.consult()
            raise
        if enough is None:
            minimiser.polish()


def check_network(table: TruthTable, network: Network, limits: Limits) -> None:
    """Raise `ProofError` unless a network is right on every row, and within the limits."""
    rows = rows_of(np.arange(table.values.shape[1]), len(table.inputs))
    if (_on_one_rail(network, limits).evaluate_batch(rows) + table.values.T == 1).any():
        raise ProofError("the network found is wrong on a row")
    if broken := limits.broken_by(network):
        raise ProofError(f"the network found breaks a limit: {broken[0]}")


def _on_one_rail(network: Network, limits: Limits) -> Network:
    return single_rail(network) if limits.non_negative else network


def read_small(source: Source, options: ReadOptions, proof: Place | None = None) -> Specification:
    if proof is not None:
        check_destination(proof)
    specification = load(source, **options)
    if (inputs := len(specification.inputs)) > MAX_INPUTS:
        raise InputError(
            f"exact search takes up to {MAX_INPUTS} inputs, got {inputs}; compile takes any number"
        )
    if not specification.outputs:
        raise InputError("the source has no outputs")
    return specification


def conclude(
    specification: Specification,
    network: Network | None,
    limits: Limits,
    absence: Absence | None,
    proof: Place | None,
) -> None:
    """Check the network, and save the evidence for both bounds."""
    links: list[Any] = [absence]
    if network:
        check_network(specification.table, network, limits)
    if network and proof is not None:
        question = Question(specification, Specification(_on_one_rail(network, limits)), None, False, False)
        links.insert(0, answer(question, Pace(), max_rows=1, rounds=None).evidence)
    if proof is not None and any(links):
        with write_folder(proof) as writer:
            for link in filter(None, links):
                link.store(writer)
