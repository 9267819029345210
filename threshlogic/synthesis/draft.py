"""A network on its way through the optimiser, with the proof that it still equals its start.

A pass never builds the next network. It writes a stage of the proof, and the checker's result of
applying that stage *is* the next network, so an unproved change cannot get through.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from threshlogic.budget import Deadline, Progress, silent
from threshlogic.evidence.steps.flat import Flat, Integers
from threshlogic.evidence.steps.local import LocalStage, reordered, replayed
from threshlogic.evidence.steps.stored import Stage
from threshlogic.evidence.steps.structure import StructuralStage
from threshlogic.kernels import compiled
from threshlogic.network.builder import Builder
from threshlogic.network.limits import Limits
from threshlogic.network.metrics import Metrics, levels
from threshlogic.network.network import Network
from threshlogic.synthesis.engine.order import depth_first_order, find_levels
from threshlogic.synthesis.objective import rank

Function = TypeVar("Function", bound=Callable[..., Any])


EFFORTS = ("fast", "normal", "high")
MOST_UNCOMPILED = 160  # wires, or a table's cells: up to here a job ends before numba would have compiled


@dataclass(frozen=True)
class Job:
    """What every pass of one compile shares."""

    limits: Limits = field(default_factory=Limits)
    objective: str = "neurons"
    effort: str = "normal"
    seed: int = 0
    workers: int = 1
    deadline: Deadline = field(default_factory=Deadline)
    progress: Progress = silent
    use_numba: bool = True  # the results are the same either way
    keep_stages: bool = False  # they are checked in any case

    @property
    def threads(self) -> int:
        """Only compiled kernels gain from threads."""
        return self.workers if self.use_numba else 1

    def kernel(self, function: Function) -> Function:
        return compiled(function, self.progress) if self.use_numba else function


@dataclass(frozen=True, eq=False)
class Draft:
    job: Job
    start: Network  # it has no delays
    flat: Flat
    stages: tuple[Stage, ...] = ()
    origin: Integers | None = None  # after a log: the signal that each neuron had before it

    @classmethod
    def of(cls, network: Network, job: Job) -> Draft:
        return cls(job, network, Flat.of(network))

    @cached_property
    def network(self) -> Network:
        return self.flat.network(self.start)

    @cached_property
    def levels(self) -> tuple[Integers, Integers]:
        """For each signal, the most neurons on a path up to it (itself included), and after it."""
        level, height = np.zeros((2, self.flat.signal_count), np.int64)
        self.job.kernel(find_levels)(self.flat.arrays, self.flat.first, level, height)
        return level, height

    @property
    def depth(self) -> int:
        return int(self.levels[0][self.flat.sinks].max(initial=0))

    @cached_property
    def metrics(self) -> Metrics:
        """The same as `network.metrics`, but quicker where that network is not yet built."""
        if self.flat.huge or not self.job.use_numba or not self.flat.neuron_count:
            return self.network.metrics
        _, counts, thresholds, _, weights = self.flat.arrays
        weight_sum = int(abs(weights).sum() + abs(thresholds).sum())
        widest, heaviest = int(counts.max(initial=0)), int(abs(weights).max(initial=0))
        return Metrics(self.flat.neuron_count, self.depth, len(weights), weight_sum, widest, heaviest)

    def rank(self) -> tuple[int, ...]:
        return rank(self.metrics, self.job.objective, self.job.limits)

    def after(self, stage: Stage) -> Draft:
        """Check a stage and apply it."""
        return self._next(stage, stage.apply(self.flat))

    def after_log(
        self,
        log: NDArray[np.int32],
        room: int = 0,
        rng: np.random.Generator | None = None,
        keep: Sequence[int] = (),
    ) -> Draft:
        """Check and apply a log of local steps, and drop what neither an output nor `keep` needs.

        The neurons are numbered anew, in an order that `rng` varies.
        """
        flat, run = self.flat, replayed(self.flat, log, room)
        roots = np.concatenate([flat.sinks, np.array(keep, np.int64)])
        if rng is not None and len(roots):
            roots = np.roll(roots[:: rng.choice((-1, 1))], rng.integers(len(roots)))
        order, scratch = np.zeros(len(run.state), np.int64), np.zeros((2, len(run.state)), np.int64)
        order = order[: self.job.kernel(depth_first_order)(run.net, flat.first, roots, order, scratch)]
        return self._next(LocalStage(log, room, order), reordered(flat, run, order), order)

    def simplified(self) -> Draft:
        """With equal neurons shared, and constant, one-input and unread ones gone."""
        builder = Builder()
        signals = builder.include(self.network, [builder.input(name) for name in self.start.inputs])
        for name, signal in self.network.outputs.items():
            builder.output(name, signals[signal])
        network = builder.build()
        neurons, first = list(network.neurons), network.first_neuron
        if (max_depth := self.job.limits.max_depth) and network.metrics.depth > max_depth:
            # An inverter that would be too deep gives way to the complement of the neuron that it reads.
            for index, level in enumerate(levels(network)[first:]):
                if level > max_depth and neurons[index][1:] == ((-1,), 0):
                    neurons[index] = neurons[neurons[index].fanins[0] - first].complement()
        return self.after(StructuralStage(neurons, network.sinks))

    def _next(self, stage: Stage, flat: Flat, origin: Integers | None = None) -> Draft:
        stages = (*self.stages, stage) if self.job.keep_stages else ()
        return Draft(self.job, self.start, flat, stages, origin)
