"""Networks for functions that are linear at heart, fitted by linear programs.

In a *cascade*, each output is one neuron that reads the inputs and the outputs before it. In a
*ladder*, all outputs are functions of one weighted sum, as those of a symmetric function or of a
quantised neuron are, so that the sum can be shared where the fan-in is limited.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from threshlogic.constructions.heap import signed_digits
from threshlogic.evidence.steps.flat import Integers
from threshlogic.logic.bits import Bits
from threshlogic.logic.table import DONT_CARE
from threshlogic.network.builder import Builder
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.synthesis.draft import Job
from threshlogic.synthesis.tables.rows import Task
from threshlogic.synthesis.tables.words import sum_bits
from threshlogic.threshold.simplex import SOLVED, Floats, Rows, new_simplex, restart, solve

_MOST_SIGNALS = 256  # in one linear program
_MOST_LAYERS = 24  # also how many earlier outputs a neuron of a cascade may read
_MOST_CLASSES = 32
_MOST_STEPS = 64
_FINEST_PLACE = 14  # evenly spaced cuts are less than 2^14 apart
_DITHERS = 60  # roundings to try where the scale is fixed
_SCALES = np.unique(np.concatenate([np.arange(1, 8), np.geomspace(1, 2 * _MOST_SIGNALS, 160)]))
"""Rounding moves a sum by half the fan-in at most, so the greatest of these keeps any gap open."""


class Cascade(NamedTuple):
    network: Network  # an output that no neuron was found for has a constant neuron of its own
    is_complete: bool


def cascade(task: Task, job: Job) -> Cascade:
    first = FIRST_INPUT + len(task.inputs)
    twins = {wanted.tobytes(): output for output, wanted in enumerate(task.wanted)}
    pending, columns = list(twins.values()), dict(enumerate(task.bits, FIRST_INPUT))
    neurons, sinks = list[Neuron](), dict[int, int]()
    for _ in range(min(job.limits.max_depth or _MOST_LAYERS, _MOST_LAYERS)):
        signals = [*range(FIRST_INPUT, first), *list(sinks.values())[-_MOST_LAYERS:]]
        bits = np.array([columns[signal] for signal in signals], np.uint8).reshape(len(signals), task.rows)
        for output in pending:
            cares = task.wanted[output] != DONT_CARE
            if found := _neuron(bits.compress(cares, axis=1), task.wanted[output, cares], job):
                weights, threshold = found
                sinks[output], read = first + len(neurons), np.flatnonzero(weights)
                columns[sinks[output]] = (weights @ bits >= threshold).astype(np.uint8)
                neurons.append(
                    Neuron(tuple(signals[i] for i in read), tuple(weights[read].tolist()), threshold)
                )
        if sinks.keys().isdisjoint(pending):
            break
        pending = [output for output in pending if output not in sinks]
    sinks |= {output: signal for signal, output in enumerate(pending, first + len(neurons))}
    outputs = {name: sinks[twins[wanted.tobytes()]] for name, wanted in zip(task.outputs, task.wanted)}
    return Cascade(Network(task.inputs, neurons + [Neuron((), (), 1)] * len(pending), outputs), not pending)


def _neuron(bits: Bits, target: Bits, job: Job) -> tuple[Integers, int] | None:
    if not target.any() or target.all():
        return np.zeros(len(bits), np.int64), int(not target.any())
    for weights in _roundings(_separating(bits, target, job)):
        sums = weights @ bits
        if (threshold := int(sums[target == 1].min())) > sums[target == 0].max():
            return weights, threshold
    return None


def _separating(bits: Bits, target: Bits, job: Job) -> Floats | None:
    """Light weights that separate the rows. The program sees a sample, to which wrong rows are added."""
    if len(bits) > _MOST_SIGNALS:
        return None
    variables = len(bits) + 1
    batch, room = 2 * variables, min(len(target), 100 * variables)
    rows = Rows(np.ones((variables, room), np.uint8), np.zeros(room, np.uint8))
    lp, count, rng = new_simplex(variables, room), 0, np.random.default_rng(0)
    lp.signal[:], lp.cost[0] = range(variables), 1e-3
    restart(lp, variables)
    wrong = np.arange(len(target))
    while len(wrong):
        added = rng.choice(wrong, min(batch, len(wrong)), replace=False)
        if count + len(added) > room or job.deadline.passed:
            return None
        rows.bits[1:, count : count + len(added)] = bits[:, added]
        rows.target[count : count + len(added)] = target[added]
        count += len(added)
        if job.kernel(solve)(lp, variables, rows, count, 1e9, 40 * variables) != SOLVED:
            return None
        sums = sum((weight * column for weight, column in zip(lp.weight[1:], bits)), lp.weight[0])
        wrong = np.flatnonzero(np.where(target, sums < -1e-3, sums > 1e-3 - 1))
    return lp.weight[1:]


def _roundings(weights: Floats | None) -> Iterator[Integers]:
    if weights is not None:
        yield from (np.rint(scale * weights).astype(np.int64) for scale in _SCALES)


class Ladder(NamedTuple):
    weights: list[int]
    outputs: list[tuple[int, list[int]]]  # the value at the least sum, and the sums at which it changes

    @classmethod
    def of(cls, task: Task, weights: Integers, origin: int = 0, unit: int = 1) -> Ladder | None:
        """None unless the sum, in whole units from the origin, decides each output in a few steps."""
        sums, rung = np.unique((weights @ task.bits - origin) // unit * unit + origin, return_inverse=True)
        outputs = []
        for wanted in task.wanted:
            seen = np.zeros((DONT_CARE + 1, len(sums)), bool)
            seen[wanted, rung] = True
            said = np.flatnonzero(seen[0] | seen[1])
            values = seen[1, said]
            steps = sums[said[1:][values[1:] != values[:-1]]]
            if (seen[0] & seen[1]).any() or len(steps) > _MOST_STEPS:
                return None
            outputs.append((int(values[:1].sum()), steps.tolist()))
        return cls(weights.tolist(), outputs)

    def direct(self, task: Task) -> Network:
        """With neurons that each read every input."""
        builder, inputs = task.builder()
        return task.built(builder, [_steps(builder, inputs, self.weights, *one) for one in self.outputs])

    def counted(self, task: Task, limits: Limits) -> Network:
        """With the sum written out in binary first. Low bits that no step depends on are left out."""
        builder, inputs = task.builder()
        least, greatest = sum(w for w in self.weights if w < 0), sum(w for w in self.weights if w > 0)
        first, *others = [step for _, steps in self.outputs for step in steps] or [0]
        spacing = math.gcd(*(step - first for step in others))
        unit = max(1, spacing & -spacing)
        offset = (least - first) % unit - least
        top, low = (greatest + offset) // unit, unit.bit_length() - 1
        places = range(low, low + top.bit_length())
        bits = sum_bits(builder, [*zip(inputs, self.weights), (1, offset)], places, limits)
        powers, outputs = [1 << place for place in range(len(bits))], []
        for start, steps in self.outputs:
            steps = [(step + offset) // unit for step in steps]
            if (
                steps
                and steps[0] in powers
                and steps == list(range(steps[0], top + 1, steps[0])[: _MOST_STEPS + 1])
            ):
                outputs.append(bits[powers.index(steps[0])] ^ start)
            else:
                outputs.append(_steps(builder, bits, powers, start, steps))
        return task.built(builder, outputs)


def _steps(builder: Builder, literals: list[int], weights: list[int], start: int, steps: list[int]) -> int:
    """A function of a sum: each second step has a neuron, which takes the sum back below the first step."""
    if not steps:
        return start
    rises = [*steps[::2], 1 + sum(w for w in weights if w > 0)]
    falls = [builder.neuron(literals, weights, step) for step in steps[1::2]]
    drops = [rises[i] - rises[i + 1] for i in range(len(falls))]
    return builder.neuron(literals + falls, weights + drops, steps[0]) ^ start


def ladder(task: Task, job: Job) -> Ladder | None:
    """A sum that decides all outputs: a count of literals, or else one that ranks the output patterns."""
    if found := _counting_ladder(task):
        return found
    rung = _ranked_patterns(task)
    return None if rung is None else _even_ladder(task, rung) or _uneven_ladder(task, rung, job)


def _counting_ladder(task: Task) -> Ladder | None:
    if found := Ladder.of(task, np.ones(len(task.inputs), np.int64)):
        return found
    if task.rows != 1 << len(task.inputs):
        return None
    cube = task.wanted.reshape(-1, *[2] * len(task.inputs))
    used = [axis for axis in range(1, cube.ndim) if (cube.take(0, axis) != cube.take(1, axis)).any()]
    weights = np.zeros(len(task.inputs), np.int64)
    for axis in used:
        weights[axis - 1] = 1 if np.array_equal(cube, cube.swapaxes(used[0], axis)) else -1
    return Ladder.of(task, weights)


def _ranked_patterns(task: Task) -> Integers | None:
    """For each row, the place of its pattern of outputs along the main axis of the patterns' mean rows."""
    if DONT_CARE in task.wanted or len(task.outputs) > 62 or len(task.inputs) > _MOST_SIGNALS:
        return None
    _, pattern = np.unique((1 << np.arange(len(task.outputs))) @ task.wanted, return_inverse=True)
    sizes = np.bincount(pattern)
    if not 2 < len(sizes) <= _MOST_CLASSES:
        return None
    means = np.array([np.bincount(pattern, column) for column in task.bits]) / sizes
    means -= task.bits.mean(axis=1, keepdims=True)
    axis = np.linalg.svd(means * np.sqrt(sizes), full_matrices=False).U[:, 0]
    axis *= np.sign(axis[np.argmax(abs(axis) > 1e-6)])
    return np.argsort(np.argsort((axis @ means).round(9), kind="stable"))[pattern]


def _gaps(
    task: Task, rung: Integers, options: Iterable[Integers]
) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Each set of weights, cheapest first, with the greatest sum below each cut and the least above it."""
    order = np.argsort(rung, kind="stable")
    ranked, starts = task.bits[:, order], np.searchsorted(rung[order], range(rung.max() + 1))
    for weights in sorted(options, key=_digits):
        sums = weights @ ranked
        yield weights, np.maximum.reduceat(sums, starts)[:-1], np.minimum.reduceat(sums, starts)[1:]


def _even_ladder(task: Task, rung: Integers) -> Ladder | None:
    """Cuts that are a power of two apart, so that only the high bits of the sum are needed."""
    cuts, found, dither = np.arange(rung.max()), _fit_rungs(task, rung), np.random.default_rng(0)
    if found is None:
        return None
    for unit in (1 << place for place in range(_FINEST_PLACE)):
        exact = found * unit
        noise = dither.uniform(-1, 1, (_DITHERS, len(exact))) * np.linspace(0, 1, _DITHERS)[:, None]
        for weights, below, above in _gaps(
            task, rung, np.unique(np.rint(exact + noise), axis=0).astype(np.int64)
        ):
            if (origin := int((above - cuts * unit).min())) > (below - cuts * unit).max():
                return Ladder.of(task, weights, origin, unit)
    return None


def _fit_rungs(task: Task, rung: Integers) -> Floats | None:
    """Weights whose sum, rounded down, is each row's rung: least squares on the rows that are nearly out."""
    rows = np.vstack([task.bits, np.ones(task.rows, np.uint8)]).T
    low, high = np.where(rung > 0, rung, -np.inf), np.where(rung < rung.max(), rung + 1, np.inf)
    weights = np.zeros(rows.shape[1])
    for clearance in np.geomspace(0.5, 2.0**-_FINEST_PLACE, 4 * _FINEST_PLACE):
        sums = rows @ weights
        error = np.clip(sums, low + clearance, high - clearance) - sums
        out = rows[error != 0].astype(float)
        weights += np.linalg.solve(out.T @ out + np.eye(len(weights)), error[error != 0] @ out)
    return weights[:-1].round(9) if abs(error).max() < 0.05 else None


def _uneven_ladder(task: Task, rung: Integers, job: Job) -> Ladder | None:
    """A linear program with a column for the threshold of each cut but the first."""
    above, below = np.flatnonzero(rung > 0), np.flatnonzero(rung < rung.max())
    cuts = np.concatenate([rung[above] - 1, rung[below]]) == np.arange(1, rung.max())[:, None]
    bits = np.vstack([task.bits[:, np.concatenate([above, below])], cuts])
    found = _separating(bits, np.repeat(np.array([1, 0], np.uint8), [len(above), len(below)]), job)
    for weights, below, above in _gaps(task, rung, (one[: len(task.inputs)] for one in _roundings(found))):
        if (below < above).all():
            return Ladder.of(task, weights)
    return None


def _digits(weights: Integers) -> int:
    """About what it costs to add up such weights in binary."""
    sizes = np.abs(weights).tolist()
    return sum(len(signed_digits(size)) for size in sizes) + 3 * int(sum(sizes)).bit_length()
