"""Networks for functions that are linear at heart, fitted by linear programs.

In a *cascade*, each output is one neuron that reads the inputs and the outputs before it. In a
*ladder*, all outputs are functions of one weighted sum, as those of a symmetric function or of a
quantised neuron are, so that the sum can be shared where the fan-in is limited.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from threshlogic.constructions.circuit import Circuit
from threshlogic.constructions.heap import Heap, signed_digits
from threshlogic.evidence.steps.flat import Flat, Integers
from threshlogic.logic.bits import Bits
from threshlogic.logic.table import DONT_CARE
from threshlogic.network.builder import Builder
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.synthesis.draft import Job
from threshlogic.synthesis.tables.rows import Task
from threshlogic.threshold.simplex import SOLVED, Floats, Rows, new_simplex, restart, solve

_MOST_SIGNALS = 256  # in one linear program
_MOST_READ = 24  # earlier outputs that a neuron of a cascade may read
_TRIES_PER_OUTPUT = 12
_MOST_CLASSES = 32
_MOST_STEPS = 64
_SCALES = np.unique(np.concatenate([np.arange(1, 8), np.geomspace(1, 2 * _MOST_SIGNALS, 160)]))


class Cascade(NamedTuple):
    network: Network  # an output that no neuron was found for has a constant neuron of its own
    is_complete: bool


def cascade(task: Task, job: Job) -> Cascade:
    first = FIRST_INPUT + len(task.inputs)
    twins = {wanted.tobytes(): output for output, wanted in enumerate(task.wanted)}
    pending, columns = list(twins.values()), dict(enumerate(task.bits, FIRST_INPUT))
    neurons, sinks, misses = list[Neuron](), dict[int, int](), 0
    for _ in range(_TRIES_PER_OUTPUT * len(pending)):
        if misses == len(pending) or job.deadline.passed:
            break
        output = pending.pop(0)
        cares = task.wanted[output] != DONT_CARE
        signals = [*range(FIRST_INPUT, first), *list(sinks.values())[-_MOST_READ:]]
        bits = np.array([columns[signal] for signal in signals], np.uint8).reshape(-1, task.rows)
        if found := _neuron(bits[:, cares], task.wanted[output, cares], job):
            weights, threshold = found
            sinks[output], misses = first + len(neurons), 0
            columns[sinks[output]] = (weights @ bits >= threshold).astype(np.uint8)
            read = np.flatnonzero(weights)
            neurons.append(Neuron(tuple(signals[i] for i in read), tuple(weights[read].tolist()), threshold))
        else:
            pending.append(output)
            misses += 1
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
    def of(cls, task: Task, weights: Integers) -> Ladder | None:
        """None unless the sum decides each output, in a few steps."""
        sums, rung = np.unique(weights @ task.bits, return_inverse=True)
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
        """With the sum written out in binary first."""
        builder, inputs = task.builder()
        circuit = Circuit(Flat.of(Network(task.inputs, (), {})))
        width, least = sum(map(abs, self.weights)).bit_length(), sum(w for w in self.weights if w < 0)
        heap = Heap(circuit, limits, width, range(width))
        heap.add((2 * signal + (w < 0), abs(w)) for signal, w in enumerate(self.weights, FIRST_INPUT))
        bits, literals = heap.total(), [0, 1, *inputs]

        def translated(old: Sequence[int]) -> list[int]:
            return [literals[literal >> 1] ^ literal & 1 for literal in old]

        for block in circuit.blocks:
            made: list[int] = []  # the counter's bits, high bit first
            for place in reversed(range(block.width)):
                weights = [*block.weights, *(-1 << up for up in range(block.width - 1, place, -1))]
                need = (1 << place) - block.constant
                made.append(builder.neuron(translated(block.literals) + made, weights, need))
            literals += reversed(made)
        bits, powers = translated(bits), [1 << place for place in range(width)]
        outputs = []
        for start, steps in self.outputs:
            steps = [step - least for step in steps]
            periodic = [list(range(power, sum(map(abs, self.weights)) + 1, power)) for power in powers]
            plain = bits[periodic.index(steps)] ^ start if steps in periodic else None
            outputs.append(_steps(builder, bits, powers, start, steps) if plain is None else plain)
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
    return _counting_ladder(task) or _ranking_ladder(task, job)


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


def _ranking_ladder(task: Task, job: Job) -> Ladder | None:
    """Order the patterns along the main axis of their mean rows, and fit a threshold between each two."""
    if DONT_CARE in task.wanted or len(task.outputs) > 62:
        return None
    _, pattern = np.unique((1 << np.arange(len(task.outputs))) @ task.wanted, return_inverse=True)
    sizes = np.bincount(pattern)
    if not 2 < len(sizes) <= _MOST_CLASSES:
        return None
    means = np.array([np.bincount(pattern, column) for column in task.bits]) / sizes
    means -= task.bits.mean(axis=1, keepdims=True)
    axis = np.linalg.svd(means * np.sqrt(sizes), full_matrices=False).U[:, 0]
    axis *= np.sign(axis[np.argmax(abs(axis) > 1e-6)])
    rung = np.argsort(np.argsort((axis @ means).round(9), kind="stable"))[pattern]
    above, below = np.flatnonzero(rung > 0), np.flatnonzero(rung < len(sizes) - 1)
    cuts = np.concatenate([rung[above], rung[below] + 1]) == np.arange(2, len(sizes))[:, None]
    bits = np.vstack([task.bits[:, np.concatenate([above, below])], cuts])
    found = _separating(bits, np.repeat(np.uint8([1, 0]), [len(above), len(below)]), job)
    options = sorted(_roundings(found), key=lambda weights: _digits(weights[: len(task.inputs)]))
    order = np.argsort(rung, kind="stable")
    ranked, starts = task.bits[:, order], np.searchsorted(rung[order], range(len(sizes)))
    for weights in options:
        sums = weights[: len(task.inputs)] @ ranked
        if (np.maximum.reduceat(sums, starts)[:-1] < np.minimum.reduceat(sums, starts)[1:]).all():
            return Ladder.of(task, weights[: len(task.inputs)])
    return None


def _digits(weights: Integers) -> int:
    """About what it costs to add up such weights in binary."""
    sizes = np.abs(weights).tolist()
    return sum(len(signed_digits(size)) for size in sizes) + 3 * int(sum(sizes)).bit_length()
