"""A line of search, which alternates between the walk and the sweeps of the netlist engine.

The sweeps make bolder moves, and are better on large or structured networks. The walk gets past
their local minima. Whichever has lately removed more neurons for its work gets more of it.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from threshlogic.network.network import Network
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.improve import improved
from threshlogic.synthesis.tables.rows import Task
from threshlogic.synthesis.tables.walker import Walker

_SWEEP_TICKS = 200_000  # for each wire, in a round of `improved`
_LEAST_SHARE, _MOST_SHARE = 0.08, 0.8
_SPARE_NEURONS = 8
_PATIENCE_RANGE = (25, 400)


class Lane:
    def __init__(self, task: Task, job: Job, floor: int, rng: np.random.Generator) -> None:
        self._task, self._job, self._floor, self._rng = task, replace(job, workers=1), floor, rng
        self._share, self._credit = 0.3, 0.0  # of the sweeps
        self.network: Network | None = None  # the smallest since the lane last started
        self.idle = 0  # advances since that shrank

    def grow_from(self, seed: Network, room: int, ticks: float) -> None:
        """Start from a wrong network, and add neurons at a pace that would fill the room in so many ticks."""
        repair_ticks = 5000 + self._task.rows * (15 + room // 4)
        self._start(seed, room, int(np.clip(ticks / room / repair_ticks, *_PATIENCE_RANGE)))
        self.network, self.idle = None, 0

    def shrink_from(self, network: Network) -> None:
        self._start(network, len(network.neurons) + _SPARE_NEURONS, _PATIENCE_RANGE[1])
        self.network, self.idle = network, 0

    def _start(self, start: Network, room: int, patience: int) -> None:
        self._walker = Walker(self._task, start, room, self._job, self._rng)
        self._walker.state.fewest = start.first_neuron + self._floor
        self._walker.state.growth_patience = patience

    @property
    def size(self) -> float:
        return len(self.network.neurons) if self.network else math.inf

    @property
    def has_failed(self) -> bool:
        return self._walker.finished and self.network is None

    def advance(self, ticks: float) -> None:
        before, share = self.size, self._share if self.network else 0
        self._walker.run(int(ticks * (1 - share)))
        if (found := self._walker.network) and len(found.neurons) <= before:
            self.network = found
        self._credit += ticks * share
        walk_rate = (before - self.size) / (ticks * (1 - share))
        if self.network and self._credit >= (cost := _SWEEP_TICKS * self.network.metrics.wires) > 0:
            rounds, walked = min(8, int(self._credit / cost)), self.size
            self._credit -= rounds * cost
            self._sweep(self.network, rounds)
            factor = 2 if (walked - self.size) / (rounds * cost) > walk_rate else 0.6
            self._share = min(_MOST_SHARE, max(_LEAST_SHARE, self._share * factor))
        self.idle = self.idle + 1 if self.size == before < math.inf else 0

    def _sweep(self, network: Network, rounds: int) -> None:
        swept = improved(Draft.of(network, self._job), rounds, self._rng, fresh=False).simplified().network
        failures, idle = self._walker.state.failures, self.idle
        self.shrink_from(swept)
        self._walker.state.failures, self.idle = failures, idle
