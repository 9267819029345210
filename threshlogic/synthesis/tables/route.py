"""The optimiser for functions that are given by their rows.

It builds several starts, and then runs two lanes of search side by side. One shrinks the best start,
and the other grows a network from nothing. Work is counted in ticks, so the clock decides nothing.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from threshlogic.logic.table import DONT_CARE, CubeTable, TruthTable
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.network.simulation import truth_table
from threshlogic.network.specification import Specification
from threshlogic.solvers.threads import map_in_threads
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.improve import improved, tidied
from threshlogic.synthesis.legalise import legalised
from threshlogic.synthesis.mapping.mapper import mapped
from threshlogic.synthesis.objective import rank
from threshlogic.synthesis.tables.linear import cascade, ladder
from threshlogic.synthesis.tables.plain import cover, diagram
from threshlogic.synthesis.tables.rows import Task
from threshlogic.synthesis.tables.walker import Walker

_MOST_ROWS = 1 << 16  # of a full table; a larger one is sampled
_MOST_CELLS = 1 << 26  # of a walk: signals times rows
_TINY_CELLS = 128
_TINY_WIRES = 64
_TINY_TICKS = 150_000
_EFFORT = {"fast": 1 / 6, "normal": 1, "high": 10}
_ROUNDS = 12
_SWEEP_TICKS = 400_000  # for each neuron in a round of `improved`
LOG = lambda *a: None
Y = dict(share=0.3, scale=1.0)


def fitted(
    specification: Specification,
    job: Job,
    starts: Sequence[Network] = (),
    offer: Callable[[Network], None] = lambda network: None,
    floor: int = 0,
) -> Network | None:
    """The best network found within the job's limits, which is no worse than any of the `starts`.

    `offer` is told of each better one as it is found. The caller knows that none has under `floor` neurons.
    """
    logic, rng = specification.logic, np.random.default_rng(job.seed)
    table = None if _is_sparse(specification) else specification.table
    if table is None:
        assert isinstance(logic, CubeTable)
        task = Task.of_listed(logic)
    else:
        rows = np.flatnonzero((table.values != DONT_CARE).any(axis=0))
        task = Task.of_rows(table, rows if len(rows) <= _MOST_ROWS else rng.choice(rows, _MOST_ROWS, False))
    few_wires = isinstance(logic, Network) and logic.metrics.wires <= _TINY_WIRES
    tiny = job.effort != "high" and (task.wanted.size <= _TINY_CELLS or few_wires)
    job = replace(job, use_numba=job.use_numba or not tiny, keep_stages=False)
    search = _Search(task, table, job, rng, offer, floor, tiny)
    for start in starts:
        search.consider(start)
    search.run()
    return None if search.best is None or job.limits.violations(search.best.metrics) else search.best


def _is_sparse(specification: Specification) -> bool:
    logic = specification.logic
    listed = isinstance(logic, CubeTable) and logic.default == DONT_CARE and DONT_CARE not in logic.cubes
    return listed and 1 << len(specification.inputs) > _MOST_ROWS


@dataclass
class _Search:
    task: Task
    table: TruthTable | None
    job: Job
    rng: np.random.Generator
    offer: Callable[[Network], None]
    floor: int
    tiny: bool
    best: Network | None = None  # within the limits on fan-in and weight, but perhaps too deep

    def rank(self, network: Network) -> tuple[int, ...]:
        return rank(network.metrics, self.job.objective, self.job.limits)

    def consider(self, network: Network | None) -> None:
        if network is None or replace(self.job.limits, max_depth=None).violations(network.metrics):
            return
        if self.best is None or self.rank(network) < self.rank(self.best):
            self.best = network
            self.offer(network)

    @property
    def is_done(self) -> bool:
        at_floor = self.best is not None and self.rank(self.best)[:2] <= (0, self.floor)
        return self.job.deadline.passed or (at_floor and self.job.objective == "neurons")

    @property
    def size(self) -> float:
        """The neurons to beat."""
        return len(self.best.neurons) if self.best and not self.rank(self.best)[0] else math.inf

    def run(self) -> None:
        task, job = self.task, self.job
        seed, is_complete = cascade(task, job)
        if is_complete:
            self.start_from(seed)
        if not self.is_done and (steps := ladder(task, job)):
            self.start_from(steps.direct(task))
            self.start_from(steps.counted(task, job.limits))
        if not self.is_done and self.table:
            self.start_from(diagram(self.table, job.deadline), gates=True)
        if not self.is_done and not self.is_sampled:
            self.start_from(cover(task, 2 * self.size, job.deadline), gates=True)
        if not self.is_done and not self.is_sampled:
            self.walk(seed)
        if self.best and not job.deadline.passed:
            self.consider(tidied(Draft.of(self.best, job), self.rng).network)

    @property
    def is_sampled(self) -> bool:
        return (
            self.table is not None
            and np.count_nonzero((self.table.values != DONT_CARE).any(axis=0)) > self.task.rows
        )

    def start_from(self, network: Network | None, *, gates: bool = False) -> None:
        if network is None or self.is_done or len(network.neurons) > 6 * self.size:
            return
        if self.is_sampled and (truth_table(network).values + self.table.values == 1).any():
            return
        draft = legalised(Draft.of(network, self.job)).simplified()
        self.consider(draft.network)
        n0 = draft.flat.neuron_count
        if gates and not self.tiny:
            draft = mapped(draft)
        for reach in (4, 1.5):
            if not self.is_done and draft.flat.neuron_count <= reach * self.size:
                draft = improved(draft, 1, self.rng).simplified()
                self.consider(draft.network)
        LOG("start", len(network.neurons), n0, draft.flat.neuron_count)

    def walk(self, seed: Network) -> None:
        task, job = self.task, self.job
        size = min(self.size, task.wanted.size // 4 + len(task.outputs))
        ticks = min(6e9, 1.2e7 * size**0.6 * task.rows**0.45) * Y["scale"]
        ticks = (_TINY_TICKS if self.tiny else ticks) * _EFFORT[job.effort]
        room = int(min(1.5 * size + 8, _MOST_CELLS // task.rows - len(task.inputs)))
        lanes = [_Lane(task, job, rng) for rng in self.rng.spawn(2)]
        lanes[0].restart(seed, room)
        lanes[1].restart(self.best if self.size < math.inf else seed, room)
        for done in range(_ROUNDS):
            map_in_threads(lambda lane: lane.advance(ticks / _ROUNDS), lanes, job.workers, job.deadline)
            for lane in lanes:
                self.consider(lane.network)
            LOG(
                [
                    (
                        len(l.network.neurons)
                        if l.network
                        else (int(l.walker.state.signals), int(l.walker.state.wrong))
                    )
                    for l in lanes
                ]
            )
            if self.is_done:
                return
            for lane in lanes:
                behind = lane.size > self.size * (2 if done < 5 else 1.15 if done < 8 else 1)
                if self.size < math.inf and behind and (lane.network or done >= 5 or lane.walker.finished):
                    lane.restart(self.best, 0)


class _Lane:
    """Alternates between the walk and the sweeps of the netlist engine, whose moves are bolder."""

    def __init__(self, task: Task, job: Job, rng: np.random.Generator) -> None:
        self.task, self.job, self.rng = task, replace(job, workers=1), rng
        self.credit = 0.0

    def restart(self, start: Network, room: int) -> None:
        self.walker = Walker(self.task, start, room, self.job, self.rng)
        self.network: Network | None = None

    @property
    def size(self) -> float:
        return len(self.network.neurons) if self.network else math.inf

    def advance(self, ticks: float) -> None:
        share = Y["share"] if self.network else 0
        self.walker.run(int(ticks * (1 - share)))
        before = self.size
        self.network = network = self.walker.network
        self.credit += ticks * share
        if network and (rounds := min(8, int(self.credit / (_SWEEP_TICKS * self.size + 1)))):
            self.credit -= rounds * _SWEEP_TICKS * self.size
            swept = improved(Draft.of(network, self.job), rounds + 1, self.rng).simplified().network
            LOG(f"<{before} {self.size} {len(swept.neurons)} r{rounds}>")
            if len(swept.neurons) < self.size:
                self.restart(swept, 0)
                self.network = swept
