"""The optimiser under limits that go beyond fan-in, weight and depth.

Mapping and the other passes that choose a structure treat inversion and relays as free. They run first,
on a *sketch*: a job whose fan-in, weights and objective lead to gates that the hardware can mostly build.
Its result is laid out within the limits. The engine then shrinks that very network, relays and all,
and makes no move that would break a limit. A fresh layout between its rounds moves what it cannot:
polarities, and the layer of each neuron.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from math import sqrt

import numpy as np

from threshlogic.logic.bits import rows_of
from threshlogic.logic.table import TruthTable
from threshlogic.network.builder import Builder
from threshlogic.network.limits import Limits
from threshlogic.network.metrics import Metrics
from threshlogic.network.network import Network
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.engine.moves import LOWER, PULL, PUSH, REMOVE, SHAKE, SLIM, SWAP, TIDY, Move
from threshlogic.synthesis.hardware.gates import Gates
from threshlogic.synthesis.hardware.layout import laid_out
from threshlogic.synthesis.objective import rank
from threshlogic.synthesis.sweeps import PLAIN_REACH, QUICK_REACH, Reach, Sweep, swept

_ROUNDS = {"fast": (45, 1, 3), "normal": (200, 4, 12), "high": (4000, 12, 200)}
"""By effort: rounds times the root of the neurons, then the least and the most rounds."""
_RELAYOUT = 4  # rounds between layouts
_TINY = 48  # up to this many neurons, a draft may well be worked on uncompiled
_THRESHOLD_PRICE = 0.3
_FEW_READERS = 4  # up to this fan-out, wires cost so many relays that a sketch should save those


def sketches(job: Job) -> Iterator[Job]:
    """Plain jobs whose results suit the hardware, the most promising first."""
    limits, objective = job.limits, job.objective
    box = reduce(Limits.__and__, _boxes(limits), limits.envelope)
    if objective == "neurons" and limits.layered:
        objective = "depth"
    elif objective == "neurons" and limits.max_fanout and limits.max_fanout <= _FEW_READERS:
        objective = "wires"
    yield replace(job, limits=box, objective=objective)
    if limits.max_depth:
        yield from (
            replace(job, limits=plain, objective="depth") for plain in dict.fromkeys([box, limits.envelope])
        )


def _boxes(limits: Limits) -> Iterator[Limits]:
    if limits.weights:
        magnitudes = {abs(weight) for weight in limits.weights if weight and limits.allows_weight(weight)}
        unit = min(magnitudes, default=1)
        yield Limits(
            max_weight=next(m for m in range(1, len(magnitudes) + 2) if (m + 1) * unit not in magnitudes)
        )
    reaches = [] if limits.max_threshold is None else [limits.max_threshold + 1]
    if limits.tolerance:
        reaches.append(int(1 / (4 * limits.tolerance)))
    for reach in reaches:
        yield Limits(max(2, reach + 1), max(1, reach // 2))
    if limits.max_fanout:
        yield Limits(max(4, 2 * limits.max_fanout))


def shrunk(draft: Draft, gates: Gates, rng: np.random.Generator, floor: int) -> Iterator[Draft]:
    """Ever better drafts from one that is laid out. No network has fewer neurons than `floor`."""
    # The engine reads its bounds on fan-in and weight from the job, so implied ones are spelled out.
    job = replace(draft.job, limits=draft.job.limits & draft.job.limits.envelope)
    best = draft = replace(draft, job=job)
    scale, least, most = _ROUNDS[job.effort]
    rounds = max(least, min(most, int(scale / sqrt(draft.flat.neuron_count + 1))))
    if draft.flat.neuron_count <= _TINY and job.effort != "high":
        rounds = least
    for done in range(rounds + 1):
        is_least = job.objective == "neurons" and _rank(best)[:2] <= (0, floor)
        if job.deadline.passed or (is_least and done < rounds):
            continue
        job.progress(f"{figures(best).neurons:,} neurons within the limits", done / (rounds + 1))
        if done == rounds:
            draft = _swept(best, (TIDY,), rng) if job.effort != "fast" or job.objective != "neurons" else best
        else:
            draft = _swept(draft, _moves(draft, done), rng)
            if done % _RELAYOUT == 0 or done == rounds - 1:
                draft = min(draft, laid_out(draft, job, gates) or draft, key=_rank)
        if _rank(draft) < _rank(best):
            yield (best := draft)


def figures(draft: Draft) -> Metrics:
    """The metrics of a laid out draft, without its rails."""
    metrics = draft.metrics
    if not draft.job.limits.non_negative or not metrics.depth:
        return metrics
    rails = draft.levels[0] == 1
    count, copies = int(rails.sum()), int(draft.flat.arrays.threshold[rails].sum())
    return metrics._replace(
        neurons=metrics.neurons - count,
        depth=metrics.depth - 1,
        wires=metrics.wires - count,
        weight_sum=metrics.weight_sum - count - copies,
    )


def _rank(draft: Draft) -> tuple[int, ...]:
    return rank(figures(draft), draft.job.objective, draft.job.limits)


def _moves(draft: Draft, done: int) -> tuple[Move, ...]:
    job = draft.job
    moves: tuple[Move, ...] = (SLIM if done % 2 else SHAKE, SWAP, PUSH, REMOVE) if done else (REMOVE,)
    if done % 4 == 3:
        moves = (SLIM, PULL, REMOVE)
    if job.limits.layered and not done:
        moves = (SLIM, REMOVE)
    if job.objective in ("wires", "weights"):
        allowance = {"wires": 0} if job.objective == "wires" else {"weight_sum": 0}
        moves = tuple(
            [move if move is SLIM else replace(move, **allowance) for move in (SLIM, SHAKE, REMOVE)]
        )
    is_late = job.objective == "depth" or _rank(draft)[0] > 0
    return (LOWER, *moves) if is_late and not job.limits.layered else moves


def _swept(draft: Draft, moves: tuple[Move, ...], rng: np.random.Generator) -> Draft:
    job, limits = draft.job, draft.job.limits
    if limits.tolerance or limits.max_threshold is not None:
        moves = tuple([replace(m, threshold_price=max(m.threshold_price, _THRESHOLD_PRICE)) for m in moves])
    is_bound = limits.layered or job.objective == "depth"
    depth = draft.depth if is_bound or not limits.max_depth else limits.max_depth + limits.non_negative
    is_tiny = draft.flat.neuron_count <= _TINY
    reach = QUICK_REACH if job.effort == "fast" else PLAIN_REACH if is_tiny else Reach()
    return swept(draft, Sweep(moves, depth, not (is_bound or limits.max_depth), reach), rng)


def monotone_cover(table: TruthTable) -> Network:
    """Each output as the OR of its least true rows. That is right wherever a monotone function is."""
    builder, count = Builder(), len(table.inputs)
    inputs, rows = [builder.input(name) for name in table.inputs], rows_of(np.arange(1 << count), count)
    for name, values in zip(table.outputs, table.values):
        closed, above = values == 1, np.zeros(len(values), bool)
        for position in range(count):
            halves = closed.reshape(1 << position, 2, -1)
            halves[:, 1] |= halves[:, 0]
        for position in range(count):
            above.reshape(1 << position, 2, -1)[:, 1] |= closed.reshape(1 << position, 2, -1)[:, 0]
        products = [
            builder.and_(*(inputs[at] for at in np.flatnonzero(row))) for row in rows[closed & ~above]
        ]
        builder.output(name, builder.or_(*products))
    return builder.build()
