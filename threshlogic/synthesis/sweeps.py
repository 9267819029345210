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

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.steps.flat import Arrays, Flat
from threshlogic.solvers.threads import map_in_threads
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.engine import work as roles
from threshlogic.synthesis.engine.candidates import MAX_CANDIDATES
from threshlogic.synthesis.engine.chance import MODULUS
from threshlogic.synthesis.engine.fit import Fitter, new_fitter
from threshlogic.synthesis.engine.moves import ELIMINATE, PREPARE, Move
from threshlogic.synthesis.engine.patterns import MAX_ROWS
from threshlogic.synthesis.engine.state import Engine
from threshlogic.synthesis.engine.sweep import optimise_neurons
from threshlogic.synthesis.engine.work import NONE, WIDEST, Work
from threshlogic.synthesis.hardware.restraints import restrain, set_rules

ONE_REGION = 600  # fewer neurons are not split, as the pinned ones would cost too much
_REGION_SIZE = 1500
_MAX_REGIONS = 16
_STRIDE = 64  # the kernel returns after this many neurons, so that a deadline is noticed
_MAX_WEIGHT = 1 << 20

_per_thread = threading.local()


@dataclass(frozen=True)
class Reach:
    """How far one attempt to re-express a neuron goes."""

    window: int = 90  # signals
    affected: int = 5  # readers above the neuron, which give don't-cares
    blocks: int = 4  # of random rows to start from
    rounds: int = 20  # of fitting and refuting
    conflicts: int = 300  # in one proof
    pivots: int = 600  # in one LP
    bans: int = 10  # signals to try dropping, where the LP reads too many
    cost: float = 70.0  # of the LP's weights


QUICK_REACH = Reach(window=64, blocks=2, rounds=12, conflicts=100, bans=10)  # for fast effort
PLAIN_REACH = Reach(window=48, blocks=1, rounds=10, conflicts=100, bans=6)  # bearable uncompiled


@dataclass(frozen=True)
class Sweep:
    moves: Sequence[Move]  # each is tried on every neuron, in turn
    depth: int  # the depth that sets the required levels
    may_deepen: bool = False  # whether removing a neuron is worth passing that depth
    reach: Reach = Reach()


def swept(draft: Draft, sweep: Sweep, rng: np.random.Generator) -> Draft:
    flat = draft.flat
    regions = min(_MAX_REGIONS, 2 * -(-flat.neuron_count // (2 * _REGION_SIZE)))
    is_whole = flat.neuron_count < ONE_REGION or not draft.job.limits.is_plain
    cuts = np.linspace(flat.first, flat.signal_count, 2 if is_whole else regions + 1).astype(int)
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

    def run(task: tuple[int, np.random.Generator]) -> NDArray[np.int32]:
        index, region_rng = task
        (low, high), spare = cuts[index : index + 2].tolist(), flat.signal_count + index
        work = _working_copy(flat, low, high, spare, _max_fanin(draft.job))
        work.role[:low] = np.where(exported[:low], roles.FIXED, roles.CONTEXT)
        work.role[: flat.first] = roles.FIXED
        work.role[low:high] = np.where(pinned[low:high], roles.PINNED, roles.FREE)
        work.level[:low], work.level[low:high] = due[:low], level[low:high]
        work.required[low:high] = np.where(exported[low:high], due[low:high], required[low:high])
        if not draft.job.limits.is_plain:
            restrain(work, draft)
        return _run_region(draft.job, work, flat.first, range(low, high), sweep, region_rng)

    tasks = list(enumerate(rng.spawn(len(cuts) - 1)))
    logs = map_in_threads(run, tasks, draft.job.threads, draft.job.deadline)
    return draft.after_log(np.concatenate(logs[::-1]), len(tasks), rng)


def _max_fanin(job: Job) -> int:
    return min(job.limits.max_fanin or WIDEST, WIDEST)


def _working_copy(flat: Flat, low: int, high: int, spare: int, max_fanin: int) -> Work:
    """The signals before `high`, with room for those from `low` on to widen, and last a spare one."""
    role, level, required, fanout, stack, stacked, counts, thresholds = np.zeros((8, spare + 1), np.int64)
    counts[:high], thresholds[:high] = flat.arrays.fanin_count[:high], flat.arrays.threshold[:high]
    room = counts.copy()
    room[low:high], room[spare] = np.maximum(room[low:high], max_fanin), max_fanin
    start = np.cumsum(room) - room
    edges = np.repeat(start[:high] - flat.arrays.start[:high], counts[:high]) + np.arange(counts.sum())
    source, weight = np.zeros((2, room.sum()), np.int64)
    source[edges], weight[edges] = flat.arrays.source[: len(edges)], flat.arrays.weight[: len(edges)]
    first_reader, local = np.full((2, spare + 1), NONE)
    net = Arrays(start, counts, thresholds, source, weight)
    links = np.zeros((len(source), 3), np.int64)
    return Work(net, role, level, required, fanout, first_reader, local, stack, stacked, links)


def _run_region(
    job: Job, work: Work, first: int, own: range, sweep: Sweep, rng: np.random.Generator
) -> NDArray[np.int32]:
    engine, fitter = _scratch(job.use_numba)
    engine.dice.state, engine.spare = int(rng.integers(1, MODULUS)), len(work.role) - 1
    engine.sample.noise[:] = rng.integers(0, 2, len(engine.sample.noise))
    settings, optimise = engine.settings, job.kernel(optimise_neurons)
    settings.max_fanin, settings.kind = _max_fanin(job), PREPARE
    settings.max_weight = min(job.limits.max_weight or _MAX_WEIGHT, _MAX_WEIGHT)
    set_rules(engine.rules, job.limits)
    optimise(engine, work, fitter, np.arange(first, own.stop))
    logs = [np.zeros(0, np.int32)]
    for move in sweep.moves:
        for name, value in (vars(move) | vars(sweep.reach)).items():
            setattr(settings, name, value)
        settings.levels = min(move.levels, int(sweep.may_deepen))
        signals = rng.permutation(np.append(np.arange(own.start, own.stop), len(work.role) - 1))
        if move.kind == ELIMINATE:
            signals = signals[
                np.argsort(-work.level[signals] if move.pulls else work.fanout[signals], kind="stable")
            ]
        done, stride = 0, _STRIDE if job.use_numba else 1
        while done < len(signals) and not job.deadline.passed:
            engine.log.length = 0
            done += optimise(engine, work, fitter, signals[done : done + stride])
            logs.append(engine.log.words[: engine.log.length].astype(np.int32))
    return np.concatenate(logs)


def _scratch(use_numba: bool) -> tuple[Engine, Fitter]:
    """This thread's scratch space."""
    spaces: dict[bool, tuple[Engine, Fitter]] = vars(_per_thread).setdefault("spaces", {})
    if use_numba not in spaces:
        spaces[use_numba] = Engine.new(for_compiled=use_numba), new_fitter(MAX_CANDIDATES, MAX_ROWS)
    return spaces[use_numba]
