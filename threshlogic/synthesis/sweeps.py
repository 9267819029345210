"""Run the engine over a whole network, in regions that are worked on at the same time.

A region is a stretch of a topological order. It may look at earlier regions, but may read only
those of their neurons that already have readers outside, and these keep their functions. So the
regions' logs are valid one after another, last region first. The regions depend only on the
network, never on the number of workers.
"""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.steps.flat import Arrays, Flat
from threshlogic.solvers.threads import map_in_threads
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.engine import work as roles
from threshlogic.synthesis.engine.chance import MODULUS
from threshlogic.synthesis.engine.fit import Fitter, new_fitter
from threshlogic.synthesis.engine.moves import MAX_CANDIDATES, PREPARE, REMOVE, Engine, optimise_neurons
from threshlogic.synthesis.engine.patterns import MAX_ROWS
from threshlogic.synthesis.engine.work import NONE, WIDEST, Work

_REGION_SIZE = 1500
_MAX_REGIONS = 16
_STRIDE = 64  # the kernel returns after this many neurons, so that a deadline is noticed
_MAX_WEIGHT = 1 << 20

_per_thread = threading.local()
TUNE = dict(
    window=100,
    candidates=36,
    affected=6,
    readers=12,
    blocks=4,
    rounds=20,
    conflicts=300,
    pivots=600,
    bans=20,
    cost=150.0,
    helpers=2,
)
X = [4, 0.3, 0.3, 0.5, 5, 0.15, 1, 0.2, 0, 2] + [0] * 6
STATS = np.zeros(32, np.int64)


@dataclass(frozen=True)
class Sweep:
    moves: Sequence[int]  # each is tried on every neuron, in turn
    depth: int  # the depth that sets the required levels
    may_deepen: bool = False  # whether removing a neuron is worth passing that depth


def swept(draft: Draft, sweep: Sweep, rng: np.random.Generator) -> Draft:
    flat = draft.flat
    regions = min(_MAX_REGIONS, 2 * -(-flat.neuron_count // (2 * _REGION_SIZE)))
    cuts = np.linspace(flat.first, flat.signal_count, 2 if flat.neuron_count < 400 else regions + 1).astype(
        int
    )
    level, height = draft.levels
    required = np.maximum(level, sweep.depth - height)
    # A signal that crosses regions is due at a level between its two bounds, so that both sides may plan.
    due = (level + (rng.random() if len(cuts) > 2 else 1) * (required - level)).astype(np.int64)
    due[: flat.first] = 0
    owner = np.repeat(np.arange(flat.signal_count), flat.arrays.fanin_count)
    region = np.searchsorted(cuts, np.arange(flat.signal_count), side="right")
    exported = np.zeros(flat.signal_count, bool)
    exported[flat.arrays.source[region[owner] != region[flat.arrays.source]]] = True
    pinned = exported.copy()
    pinned[flat.sinks] = True

    def run(task: tuple[tuple[int, int], np.random.Generator]) -> NDArray[np.int32]:
        (low, high), region_rng = task
        work = _working_copy(flat, low, high, _max_fanin(draft.job))
        work.role[:low] = np.where(exported[:low], roles.FIXED, roles.CONTEXT)
        work.role[: flat.first] = roles.FIXED
        work.role[low:] = np.where(pinned[low:high], roles.PINNED, roles.FREE)
        work.level[:low], work.level[low:] = due[:low], level[low:high]
        work.required[low:] = np.where(exported[low:high], due[low:high], required[low:high])
        return _run_region(draft.job, work, flat.first, low, sweep, region_rng)

    tasks = list(zip(pairwise(cuts.tolist()), rng.spawn(len(cuts) - 1)))
    logs = map_in_threads(run, tasks, draft.job.workers if draft.job.use_numba else 1, draft.job.deadline)
    return draft.after_log(np.concatenate(logs[::-1]), rng=rng)


def _max_fanin(job: Job) -> int:
    return min(job.limits.max_fanin or WIDEST, WIDEST)


def _working_copy(flat: Flat, low: int, high: int, max_fanin: int) -> Work:
    """The signals before `high`, with room for those from `low` on to widen."""
    counts = flat.arrays.fanin_count[:high].copy()
    room = counts.copy()
    room[low:] = np.maximum(room[low:], max_fanin)
    start = np.cumsum(room) - room
    edges = np.repeat(start - flat.arrays.start[:high], counts) + np.arange(counts.sum())
    source, weight = np.zeros((2, room.sum()), np.int64)
    source[edges], weight[edges] = flat.arrays.source[: len(edges)], flat.arrays.weight[: len(edges)]
    role, level, required, fanout, stack, stacked = np.zeros((6, high), np.int64)
    first_reader, local = np.full((2, high), NONE)
    net = Arrays(start, counts, flat.arrays.threshold[:high].copy(), source, weight)
    links = np.zeros((len(source), 3), np.int64)
    return Work(net, role, level, required, fanout, first_reader, local, stack, stacked, links)


def _run_region(
    job: Job, work: Work, first: int, low: int, sweep: Sweep, rng: np.random.Generator
) -> NDArray[np.int32]:
    engine, fitter = _engine(job, sweep, rng)
    optimise = job.kernel(optimise_neurons)
    optimise(engine, work, fitter, PREPARE, np.arange(first, len(work.role)))
    logs = [np.zeros(0, np.int32)]
    for move in sweep.moves:
        signals = low + rng.permutation(len(work.role) - low)
        if move == REMOVE:
            signals = signals[np.argsort(work.fanout[signals], kind="stable")]
        done = 0
        while done < len(signals) and not job.deadline.passed:
            done += optimise(engine, work, fitter, move, signals[done : done + _STRIDE])
            logs.append(engine.log.words[: engine.log.length].astype(np.int32))
            engine.log.length = 0
    STATS[:] += engine.stats
    engine.stats[:] = 0
    return np.concatenate(logs)


def _engine(job: Job, sweep: Sweep, rng: np.random.Generator) -> tuple[Engine, Fitter]:
    """This thread's scratch space, set up for a sweep."""
    spaces = vars(_per_thread)
    key = f"compiled={job.use_numba}"
    if key not in spaces:
        spaces[key] = Engine.new(for_compiled=job.use_numba), new_fitter(MAX_CANDIDATES + 1, MAX_ROWS)
    engine, fitter = spaces[key]
    engine.dice.state = int(rng.integers(1, MODULUS))
    engine.sample.noise[:] = rng.integers(0, 2, len(engine.sample.noise))
    settings = engine.settings
    settings.max_fanin = _max_fanin(job)
    settings.max_weight = min(job.limits.max_weight or _MAX_WEIGHT, _MAX_WEIGHT)
    settings.may_deepen = int(sweep.may_deepen)
    for name, value in TUNE.items():
        setattr(settings, name, value)
    settings.x[:] = X
    return engine, fitter
