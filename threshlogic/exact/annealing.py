"""Local search for a network of a given size: simulated annealing on small integer weights.

Signals are -1 and 1, so that a change of one weight leaves a neuron's middle where it was. The energy is
the number of wrong output bits. It finds networks that are beyond SAT, and proves nothing.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.pacing import OutOfTime, Pace
from threshlogic.evidence.shapes import Shape, Task
from threshlogic.exact.constrained import SignedNeuron
from threshlogic.exact.fitting import Sketch, assemble, lightened
from threshlogic.kernels import inlined, kernel
from threshlogic.logic.bits import rows_of
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron
from threshlogic.threshold.effort import Effort, Spent

Integers = NDArray[np.int32]

_MOST_CELLS = 1 << 15  # rows times neurons
_MOVES_PER_WEIGHT = 8_000
_CELLS_PER_UNIT = 100_000
_COLDEST = 0.2
_MOST_WEIGHT = 72
_NEXT, _ENERGY = range(2)


class _Walk(NamedTuple):
    signals: Integers  # (2, 1 + inputs + neurons, rows) now and on trial; the first is the constant 1
    sums: Integers  # (2, neurons, rows)
    weights: Integers  # (neurons, 1 + inputs + neurons)
    caps: Integers  # the same shape: the most that each may be in magnitude
    allowed: Integers  # for each weight, from -_MOST_WEIGHT up, whether the limits allow it
    wanted: Integers  # (neurons, rows) -1 or 1 where a neuron is an output, else 0
    moves: Integers  # (moves, 6) a neuron, two of its signals, a step for each, and the rise to allow
    state: NDArray[np.int64]  # the next move, and the energy


def suits(task: Task, shape: Shape) -> bool:
    bounds = shape.binding(task.width)
    sparse = bounds.max_fanin or bounds.max_wires or bounds.max_weight_sum
    others = shape.hardware.without("weights", "non_negative", "layered", "tolerance").given
    return not (sparse or others) and len(task.outputs) <= shape.neurons <= _MOST_CELLS // len(task.rows)


def anneal(task: Task, shape: Shape, rng: np.random.Generator, effort: Effort, pace: Pace) -> Network:
    """Start afresh until a network is found. Raises `Spent`."""
    while True:
        drivers = (shape.neurons - 1 - rng.permutation(len(task.outputs))).tolist()
        walk = _start(task, shape, drivers, rng)
        work = len(walk.moves) * walk.wanted.size
        pace.expect(work)
        while walk.state[_ENERGY] and walk.state[_NEXT] < len(walk.moves):
            try:
                pace.run(_anneal_weights, walk)
            except OutOfTime:
                raise Spent from None
        if not walk.state[_ENERGY] and (network := _refitted(task, shape, walk, drivers, effort)):
            return network
        effort.spend(work / _CELLS_PER_UNIT + len(walk.moves) / 1000)


def _refitted(task: Task, shape: Shape, walk: _Walk, drivers: list[int], effort: Effort) -> Network | None:
    """The walk's network with lighter weights. The walk knows nothing of a tolerance, so it may fail that."""
    lines = walk.weights[:, 1:] if not shape.is_plain else walk.caps[:, 1:]
    fanins, effort = [np.flatnonzero(line).tolist() for line in lines], Effort(effort.deadline)
    sketch, neurons = Sketch((walk.signals[0, 1:].T > 0).astype(np.uint8), fanins, drivers), []
    for j, (bias, *weights) in enumerate(walk.weights.tolist()):
        if shape.is_plain:
            neuron = sketch.neuron(j, shape.max_weight, effort)
        else:
            own = Neuron(tuple(fanins[j]), tuple(filter(None, weights)), -((bias - sum(weights)) // 2))
            neuron = SignedNeuron(sketch, j, np.sign(weights).tolist(), shape).fit(own)
        if neuron is None:
            return None
        neurons.append(neuron)
    network = assemble(task, neurons, drivers)
    return lightened(network) if shape.is_plain else None if shape.hardware.broken_by(network) else network


def _start(task: Task, shape: Shape, drivers: list[int], rng: np.random.Generator) -> _Walk:
    count, first, rows = shape.neurons, 1 + task.width, len(task.rows)
    caps, sizes = _caps(task, shape, drivers, rng), range(-_MOST_WEIGHT, _MOST_WEIGHT + 1)
    allowed = np.array([shape.hardware.allows_weight(weight) for weight in sizes])
    start = np.minimum(caps, 1 + caps[0, 1] // 4)
    weights = rng.integers(-start, start + 1)
    weights[:, 1:] *= allowed[weights[:, 1:] + _MOST_WEIGHT]
    signals, sums = np.ones((first + count, rows), np.int64), np.zeros((count, rows), np.int64)
    signals[1:first] = 2 * rows_of(task.rows, task.width).T.astype(np.int64) - 1
    for j in range(count):
        sums[j] = weights[j] @ signals
        signals[first + j] = np.where(sums[j] >= 0, 1, -1)
    wanted = np.zeros((count, rows), np.int64)
    wanted[drivers] = np.array([-1, 1, 0])[task.values[:, task.rows]]
    arrays = (
        [signals, signals],
        [sums, sums],
        weights,
        caps,
        allowed,
        wanted,
        _moves(caps, allowed, rows, rng),
    )
    state = np.array([0, np.count_nonzero(wanted * signals[first:] < 0)], np.int64)
    return _Walk._make([*(np.array(array, np.int32, order="C") for array in arrays), state])


def _caps(task: Task, shape: Shape, drivers: list[int], rng: np.random.Generator) -> NDArray[np.int64]:
    """Bounds on the weights, for a random scale and, where the limits ask for them, random levels."""
    count, limits, depth = shape.neurons, shape.hardware, shape.max_depth or shape.neurons
    scale = int(rng.choice((1, 2, 3) if limits.tolerance else (3, 6, 12, 12, 24)))
    depth = min(depth, int(rng.choice((2, 2, 3)))) if limits.layered else depth
    levels = np.arange(count)
    if depth < count or limits.layered:
        levels = np.sort(rng.integers(depth - 1 or 1, size=count))
        levels[drivers] = min(depth - 1, levels.max() + 1)
    gaps = levels[:, None] - np.concatenate([np.full(1 + task.width, -1), levels])
    wired = gaps == 1 if limits.layered else gaps > 0
    scales = np.where(np.arange(gaps.shape[1]) > task.width, 3 * scale, scale)
    caps: NDArray[np.int64] = np.minimum(scales * wired, min(shape.max_weight or 3 * scale, 3 * scale))
    caps[:, 0] = caps.sum(axis=1)
    return caps


def _moves(
    caps: NDArray[np.int64], allowed: NDArray[np.bool_], rows: int, rng: np.random.Generator
) -> Integers:
    neurons, signals = np.nonzero(caps)
    count = min(_MOVES_PER_WEIGHT * len(neurons), 1 << 20)
    gaps = sorted({1, 2, *np.diff(np.flatnonzero(allowed)).tolist()})
    chosen, step = (
        rng.integers(len(neurons), size=count),
        rng.choice([*(-g for g in gaps[::-1]), *gaps], count),
    )
    neuron, degrees = neurons[chosen], np.bincount(neurons)
    other = (degrees.cumsum() - degrees)[neuron] + rng.integers(degrees[neuron])
    other_step = step * rng.choice((-1, 0, 0, 1), count) * (other != chosen)
    temperature = np.geomspace(_COLDEST * (1.5 + rng.random() * rows / 40), _COLDEST, count)
    rise = temperature * rng.exponential(size=count)
    return np.stack([neuron, signals[chosen], signals[other], step, other_step, rise], axis=1).astype(
        np.int32
    )


@kernel
def _anneal_weights(walk: _Walk, work: int) -> None:
    weights, state = walk.weights, walk.state
    while work > 0 and state[_ENERGY] and state[_NEXT] < len(walk.moves):
        move = walk.moves[state[_NEXT]]
        j, a, b, step_a, step_b = move[0], move[1], move[2], move[3], move[4]
        state[_NEXT] += 1
        work -= walk.wanted.size // 4 + 1
        if _may_step(walk, j, a, step_a) and _may_step(walk, j, b, step_b):
            rise = _try(walk, j, a, b, step_a, step_b)
            if rise <= move[5]:
                weights[j, a] += step_a
                weights[j, b] += step_b
                state[_ENERGY] += rise
                _accept(walk, j)


@inlined
def _may_step(walk: _Walk, j: int, signal: int, step: int) -> bool:
    weight = walk.weights[j, signal] + step
    return bool(abs(weight) <= walk.caps[j, signal] and (signal == 0 or walk.allowed[weight + _MOST_WEIGHT]))


@kernel
def _try(walk: _Walk, j: int, a: int, b: int, step_a: int, step_b: int) -> int:
    """Work out the trial sums and signals from one neuron on, and return the change of energy."""
    neurons, rows = walk.wanted.shape
    first, now, trial, rise = walk.weights.shape[1] - neurons, walk.signals[0], walk.signals[1], 0
    for k in range(j, neurons):
        sums = walk.sums[1, k]
        for row in range(rows):
            sums[row] = walk.sums[0, k, row] + (k == j) * (step_a * now[a, row] + step_b * now[b, row])
        for source in range(first + j, first + k):
            weight = walk.weights[k, source]
            for row in range(rows):
                sums[row] += weight * (trial[source, row] - now[source, row])
        for row in range(rows):
            trial[first + k, row] = 1 if sums[row] >= 0 else -1
        for row in range(rows):
            rise += walk.wanted[k, row] * (now[first + k, row] - trial[first + k, row])
    return rise // 2


@kernel
def _accept(walk: _Walk, j: int) -> None:
    neurons, rows = walk.wanted.shape
    first = walk.weights.shape[1] - neurons
    for k in range(j, neurons):
        for row in range(rows):
            walk.sums[0, k, row] = walk.sums[1, k, row]
        for row in range(rows):
            walk.signals[0, first + k, row] = walk.signals[1, first + k, row]
