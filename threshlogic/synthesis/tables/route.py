"""The optimiser for functions that are given by their rows.

It builds several starts, and then runs two lanes of search side by side. One shrinks the best start,
and the other grows a network from nothing. Work is counted in ticks, so the clock decides nothing.
Nothing here is proved: the caller checks the result against the table.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import methodcaller

import numpy as np

from threshlogic.kernels import is_loaded
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification
from threshlogic.solvers.threads import map_in_threads
from threshlogic.synthesis.copying import with_copies
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.improve import improved, tidied
from threshlogic.synthesis.legalise import legalised
from threshlogic.synthesis.mapping.mapper import mapped
from threshlogic.synthesis.objective import rank
from threshlogic.synthesis.pipeline import optimise
from threshlogic.synthesis.tables.lanes import Lane
from threshlogic.synthesis.tables.linear import Cascade, cascade, ladder
from threshlogic.synthesis.tables.plain import cover, diagram
from threshlogic.synthesis.tables.rows import Rows, Task
from threshlogic.synthesis.tables.walker import most_neurons
from threshlogic.synthesis.tables.words import polynomial
from threshlogic.threshold.simplex import solve

_TINY_CELLS = 128  # up to here, or so many wires in a netlist, a job ends before numba would have loaded
_TINY_WIRES = 64
_PLAIN_START_CELLS = 2560  # up to here the starts need no numba, and one of them often ends the search
_TINY_TICKS = 600_000
_TINY_ROWS = 32  # beyond which a tiny table gets a full search, unless its best start is within
_TINY_GAP = 5  # so many neurons of the floor
_MOST_TICKS = 6e9  # for each lane, at normal effort
_EFFORT = {"fast": 1 / 6, "normal": 1, "high": 10}
_ROUNDS = 16
_IDLE_ROUNDS = 3  # without gain, after which growth starts over
_STALE_ROUNDS = 9  # and after which the search ends
_LAST_GROWTH = 11  # the round by which growth must have caught up
_SAMPLINGS = 12
_MOST_SWEPT = 4000
_COVER_WORK = 1 << 22  # cubes times rows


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
    rows = Rows(specification, rng)
    search = _Search(rows, replace(job, keep_stages=False), rng, offer, floor)
    search.is_tiny_netlist = isinstance(logic, Network) and logic.metrics.wires <= _TINY_WIRES
    for start in starts:
        search.consider(start)
    search.run()
    return search.found


@dataclass
class _Search:
    rows: Rows
    job: Job
    rng: np.random.Generator
    offer: Callable[[Network], None]
    floor: int
    is_tiny_netlist: bool = False
    best: Network | None = None  # within the limits on fan-in and weight, but perhaps too deep

    @property
    def task(self) -> Task:
        return self.rows.task

    @property
    def found(self) -> Network | None:
        return self.best if self.best and not self.job.limits.violations(self.best.metrics) else None

    @property
    def size(self) -> float:
        return len(self.found.neurons) if self.found else math.inf

    @property
    def is_done(self) -> bool:
        return self.job.deadline.passed or self.size <= (self.floor if self.job.objective == "neurons" else 0)

    def within(self, factor: float) -> float:
        """The most neurons that a start may have to stand a chance."""
        return self.size * factor * (1 if self.job.objective == "neurons" else 20)

    def consider(self, network: Network | None) -> None:
        objective, limits = self.job.objective, self.job.limits
        if network is None or replace(limits, max_depth=None).violations(network.metrics):
            return
        if not self.best or rank(network.metrics, objective, limits) < rank(
            self.best.metrics, objective, limits
        ):
            self.best = network
            self.offer(network)

    @property
    def is_tiny(self) -> bool:
        """Whether to do no more than is quick uncompiled. That must not depend on `job.use_numba`."""
        is_easy = self.task.rows <= _TINY_ROWS or not self.floor + _TINY_GAP < self.size < math.inf
        is_small = self.is_tiny_netlist or (self.task.wanted.size <= _TINY_CELLS and is_easy)
        return is_small and self.job.effort != "high"

    def run(self) -> None:
        if not self.is_tiny:
            is_large = self.task.wanted.size > _PLAIN_START_CELLS
            self.job = replace(self.job, use_numba=is_large or is_loaded(solve))
        seed, drafts = self._cascade(), []
        for network, of_gates in self._starts(seed):
            if network and len(network.neurons) <= self.within(6):
                drafts.append((legalised(Draft.of(network, self.job)).simplified(), of_gates))
                self.consider(drafts[-1][0].network)
            if self.is_done:
                break
        if not (tiny := self.is_tiny) and not self.is_done:
            self.job = replace(self.job, use_numba=True)
            for draft, of_gates in sorted(drafts, key=lambda one: one[0].flat.neuron_count):
                self._sweep(replace(draft, job=self.job), of_gates)
        job, room = self.job, most_neurons(self.task)
        walks = (
            job.objective in ("neurons", "depth") and self.rows.is_whole and len(seed.network.neurons) <= room
        )
        if self.best and not self.is_done and not (walks and self.size <= room):
            optimise(self.best, job, lambda draft: self.consider(draft.network), self.floor)
        if walks and not self.is_done and (self.task.rows <= _TINY_CELLS or not tiny):
            self._walk(seed.network, tiny)
        if self.best and self.best.neurons and not job.deadline.passed:
            self.consider(tidied(Draft.of(self.best, job), self.rng).network)

    def _cascade(self) -> Cascade:
        """Here and for a ladder, a sample of the rows grows until what is fitted to it is right."""
        for _ in range(_SAMPLINGS):
            seed = cascade(self.task, self.job)
            if not seed.is_complete or self.rows.confirm(seed.network):
                return seed
        return seed._replace(is_complete=False)

    def _starts(self, seed: Cascade) -> Iterator[tuple[Network | None, bool]]:
        """Right networks, within the limits or not, and whether they are made of plain gates."""
        job = self.job
        yield seed.network if seed.is_complete else None, False
        for _ in range(_SAMPLINGS):
            if not (steps := ladder(self.task, job)):
                break
            if self.rows.confirm(direct := steps.direct(self.task)):
                yield steps.counted(self.task, job.limits), False
                yield direct, False
                self.consider(with_copies(direct, job.limits.max_weight, min(self.size, _MOST_SWEPT)))
                break
        yield polynomial(self.task, min(self.within(4), 4 * len(self.task.inputs) ** 2), job.limits), False
        if self.rows.table:
            yield diagram(self.rows.table, job.deadline), True
        if self.rows.is_whole:
            is_needed = not self.found or job.objective == "depth"
            affordable = math.inf if is_needed else _COVER_WORK / (1 + self.task.rows)
            yield cover(self.task, min(self.within(1), affordable), job.deadline), True

    def _sweep(self, draft: Draft, of_gates: bool) -> None:
        """Shrink a start for as long as it stands a chance. A large one is left to `optimise`."""
        if draft.flat.neuron_count > _MOST_SWEPT:
            return
        if of_gates and not self.is_done and draft.flat.neuron_count <= self.within(6):
            draft = mapped(draft)
        for factor in (3, 1.3):
            if not self.is_done and draft.flat.neuron_count <= self.within(factor):
                draft = improved(draft, 1, self.rng).simplified()
                self.consider(draft.network)

    def _walk(self, seed: Network, tiny: bool) -> None:
        """Where growth soon rivals the best, it starts over when stuck. Elsewhere both lanes shrink."""
        task, job = self.task, self.job
        size = min(self.size, task.wanted.size // 4 + len(task.outputs))
        ticks = _TINY_TICKS if tiny else min(_MOST_TICKS, 6e7 * size**0.5 * task.rows**0.25)
        ticks *= _EFFORT[job.effort]
        grower, shrinker = lanes = [
            Lane(task, one, self.floor, rng) for one, rng in zip(self._lane_jobs(), self.rng.spawn(2))
        ]

        def grow(lane: Lane, ticks: float) -> None:
            lane.grow_from(seed, min(int(1.5 * min(size, self.size)) + 8, most_neurons(task)), ticks)

        grow(grower, ticks / 4)
        if self.found and self.size <= most_neurons(task):
            shrinker.shrink_from(self.found)
        else:
            grow(shrinker, ticks / 2)
        regrows, last_gain = False, 0
        for done in range(1, _ROUNDS + 1):
            before = self.best
            map_in_threads(methodcaller("advance", ticks / _ROUNDS), lanes, job.workers, job.deadline)
            for lane in lanes:
                self.consider(lane.network)
            job.progress("fitting the table", done / _ROUNDS)
            last_gain = last_gain if self.best is before else done
            if self.is_done or (self.found and done - last_gain >= _STALE_ROUNDS):
                return
            if not self.found or self.size > most_neurons(task) or job.objective == "depth":
                continue
            regrows |= done <= _ROUNDS // 3 and grower.size <= 1.5 * self.size
            if regrows and (grower.has_failed or grower.idle >= _IDLE_ROUNDS):
                grow(grower, ticks / 8)
            elif not regrows and (
                grower.has_failed or (done >= _LAST_GROWTH and grower.size > 1.05 * self.size)
            ):
                grower.shrink_from(self.found)
            if shrinker.size > self.size:
                shrinker.shrink_from(self.found)

    def _lane_jobs(self) -> list[Job]:
        """For least depth, one lane tries to save a level, and the other keeps to the depth that is known."""
        if self.job.objective != "depth" or not self.found:
            return [self.job] * 2
        depth = self.found.metrics.depth
        depths = (depth - 1 if depth > 2 else depth), depth
        return [replace(self.job, limits=replace(self.job.limits, max_depth=max(1, one))) for one in depths]
