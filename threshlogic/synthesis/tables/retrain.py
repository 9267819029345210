"""Retrain one neuron to lower the penalty, with the rest of the network held still.

A step may drop a fan-in, and then changes the threshold and the weight of one signal. That amounts
to a threshold for the rows where the signal is 0 and another for those where it is 1. So one pass
over the rows, in order of their margins, finds the best step for every signal at once. Ties are
broken at random, which lets a network drift while it stays right.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from threshlogic.kernels import kernel
from threshlogic.network.neuron import FALSE, FIRST_INPUT
from threshlogic.synthesis.engine.chance import roll, uniform
from threshlogic.synthesis.tables.board import (
    APART,
    MAX_TOTAL,
    NONE,
    Board,
    State,
    Vector,
    Wiring,
    commit,
    measure_paths,
    probe,
)

_STEPS = 4
_DROP_SHARE = 0.4  # of the steps of a neuron that has room for another fan-in
_REACHES = 3  # a step moves a threshold by up to the greatest weight, its half or its quarter


class Lesson(NamedTuple):
    """The rows on which a neuron matters. All arrays are int32."""

    row: Vector  # (rows,)
    gain: Vector  # (rows,) the penalty saved by firing
    margin: Vector  # (rows,)
    trial: Vector  # (rows,) the margin during a step
    link: Vector  # (rows,) the next entry with the same trial margin
    head: Vector  # (4 * max_weight,) the first entry with each trial margin
    ranked: Vector  # (rows,) the entries within reach, by trial margin
    lost: Vector  # (signals,) the gain so far of the rows where a signal is 1
    least: Vector  # (2, signals) the least gain lost by any threshold, where a signal is 0 and 1


def new_lesson(signals: int, rows: int, max_weight: int) -> Lesson:
    shapes = (rows, rows, rows, rows, rows, 4 * max_weight + 4, rows, signals, (2, signals))
    return Lesson(*(np.zeros(shape, np.int32) for shape in shapes))


@kernel
def retrain(state: State, net: Wiring, board: Board, lesson: Lesson, neuron: int) -> int:
    """Take a few steps, and give up the banned signal. Returns the penalty saved."""
    probe(state, net, board, neuron)
    if state.max_depth:
        measure_paths(state, net, board)
    count = _gather(state, board, lesson, neuron)
    before = _earned(lesson, lesson.margin, count)
    if count:
        _reset_if_constant(net, lesson, neuron, count)
        _rescale(state, net, board, lesson, neuron, count)
    for _ in range(_STEPS + net.size[neuron] // 8 if count else 1):
        size, dropped = net.size[neuron], _position(net, neuron, state.banned)
        if dropped == NONE and size and (size == net.source.shape[1] or uniform(state.dice) < _DROP_SHARE):
            dropped = roll(state.dice, size)
        _step(state, net, board, lesson, neuron, count, dropped)
    commit(state, net, board, neuron)
    return _earned(lesson, lesson.margin, count) - before


@kernel
def _gather(state: State, board: Board, lesson: Lesson, neuron: int) -> int:
    count, gain = 0, board.gain
    for row in range(len(gain)):
        lesson.row[count] = row
        count += int(gain[row] != 0)
    ones = 0
    for k in range(count):
        row = lesson.row[k]
        lesson.gain[k], lesson.margin[k] = gain[row] * board.change[neuron, row], board.margin[neuron, row]
        ones += int(lesson.gain[k] > 0)
    state.harm = min(ones, count - ones)
    state.ticks += len(gain) // 2 + 3 * count + 200
    return count


@kernel
def _earned(lesson: Lesson, margin: Vector, count: int) -> int:
    total = 0
    for k in range(count):
        total += int(lesson.gain[k]) * int(margin[k] >= 0)
    return total


@kernel
def _position(net: Wiring, neuron: int, signal: int) -> int:
    for i in range(net.size[neuron]):
        if net.source[neuron, i] == signal:
            return i
    return NONE


@kernel
def magnitudes(net: Wiring, neuron: int) -> tuple[int, int]:
    """The greatest of a neuron's weights, and their total."""
    greatest, total = 0, 0
    for i in range(net.size[neuron]):
        weight = abs(int(net.weight[neuron, i]))
        greatest, total = max(greatest, weight), total + weight
    return greatest, total


@kernel
def add_weight(net: Wiring, neuron: int, signal: int, amount: int) -> None:
    at = _position(net, neuron, signal)
    if at == NONE:
        at = net.size[neuron]
        net.source[neuron, at], net.weight[neuron, at] = signal, 0
        net.size[neuron] += 1
    net.weight[neuron, at] += amount
    if not net.weight[neuron, at]:
        net.size[neuron] -= 1
        last = net.size[neuron]
        net.source[neuron, at], net.weight[neuron, at] = net.source[neuron, last], net.weight[neuron, last]


@kernel
def _reset_if_constant(net: Wiring, lesson: Lesson, neuron: int, count: int) -> None:
    """Clear a neuron that gives the same value on all its rows, which may all be out of a step's reach."""
    firing = 0
    for k in range(count):
        firing += int(lesson.margin[k] >= 0)
    if not firing or firing == count:
        net.size[neuron], net.threshold[neuron] = 0, int(not firing)
        for k in range(count):
            lesson.margin[k] = -net.threshold[neuron]


@kernel
def _rescale(state: State, net: Wiring, board: Board, lesson: Lesson, neuron: int, count: int) -> None:
    """Keep the weights large enough for fine steps, and small enough for bold ones."""
    greatest, total = magnitudes(net, neuron)
    fullness = max(greatest / state.max_weight, total / MAX_TOTAL)
    if not greatest or 0.2 < fullness <= 0.6 or (fullness > 0.6 and roll(state.dice, 4)):
        return
    factor = float(int(0.4 / fullness)) if fullness <= 0.2 else 0.6 + roll(state.dice, 30) / 100
    threshold, trial = int(np.ceil((net.threshold[neuron] - 0.5) * factor)), lesson.trial
    for k in range(count):
        trial[k] = -threshold
    for i in range(net.size[neuron]):
        weight, value = int(np.rint(net.weight[neuron, i] * factor)), board.value[net.source[neuron, i]]
        for k in range(count):
            trial[k] += weight * int(value[np.uint32(lesson.row[k])])
    state.ticks += count * net.size[neuron] // 2
    if _earned(lesson, trial, count) >= _earned(lesson, lesson.margin, count):
        net.threshold[neuron] = threshold
        for i in range(net.size[neuron] - 1, -1, -1):
            weight = int(net.weight[neuron, i])
            add_weight(net, neuron, int(net.source[neuron, i]), int(np.rint(weight * factor)) - weight)
        for k in range(count):
            lesson.margin[k] = trial[k]


@kernel
def _step(
    state: State,
    net: Wiring,
    board: Board,
    lesson: Lesson,
    neuron: int,
    count: int,
    dropped: int,
) -> None:
    gone = FALSE if dropped == NONE else int(net.source[neuron, dropped])
    weight = 0 if dropped == NONE else int(net.weight[neuron, dropped])
    greatest, total = magnitudes(net, neuron)
    reach = 1 + ((greatest or state.max_weight // 4) >> roll(state.dice, _REACHES))
    low, high = min(0, -weight) - reach, max(0, -weight) + reach
    near = _rank(lesson, count, board.value[gone], weight, low, high)
    _scan(state, board, lesson, near)
    signal = _choose(state, board, lesson, neuron)
    off = _best_threshold(state, lesson, near, board.value[signal], 0, signal, low, high)
    on = (
        off
        if signal == FALSE
        else _best_threshold(state, lesson, near, board.value[signal], 1, signal, low, high)
    )
    state.ticks += 4 * count + (high - low) + near * (14 + state.signals // 10) + 4 * state.signals + 150
    at = _position(net, neuron, signal)
    had = 0 if at == NONE or signal == gone else int(net.weight[neuron, at])
    most = min(state.max_weight, MAX_TOTAL - total + abs(weight) + abs(had))
    amount = max(-most, min(most, had + off - on)) - had
    if amount != off - on and roll(state.dice, 2):
        off = on + amount
    value, trial = board.value[signal], lesson.trial
    for k in range(count):
        trial[k] += amount * int(value[np.uint32(lesson.row[k])]) - off
    if gone == state.banned or _earned(lesson, trial, count) >= _earned(lesson, lesson.margin, count):
        if weight:
            add_weight(net, neuron, gone, -weight)
        if amount:
            add_weight(net, neuron, signal, amount)
        net.threshold[neuron] = max(-MAX_TOTAL, min(MAX_TOTAL + 1, net.threshold[neuron] + off))
        for k in range(count):
            lesson.margin[k] = trial[k]


@kernel
def _rank(lesson: Lesson, count: int, value: Vector, weight: int, low: int, high: int) -> int:
    """Take a weight out of the margins, and sort the entries from `low` to below `high`. Count them."""
    head, link, span = lesson.head, lesson.link, high - low
    for bucket in range(span + 1):
        head[bucket] = NONE
    for k in range(count):
        margin = int(lesson.margin[k]) - weight * int(value[np.uint32(lesson.row[k])])
        lesson.trial[k] = margin
        if low <= margin < high:
            link[k], head[margin - low] = head[margin - low], k
    near = 0
    for bucket in range(span):
        k = head[bucket]
        while k != NONE:
            lesson.ranked[near], k = k, link[k]
            near += 1
    return near


@kernel
def _scan(state: State, board: Board, lesson: Lesson, near: int) -> None:
    """Raise the thresholds past each entry in turn, and note the least gain that this loses."""
    lost, off, on = lesson.lost, lesson.least[0], lesson.least[1]
    width, total = -(-state.signals // state.lanes) * state.lanes, np.int32(0)
    for signal in range(width):
        lost[signal] = off[signal] = on[signal] = 0
    for at in range(near):
        k = lesson.ranked[at]
        gain, values = lesson.gain[k], board.by_row[lesson.row[k]]
        total = np.int32(total + gain)
        if at + 1 < near and lesson.trial[lesson.ranked[at + 1]] == lesson.trial[k]:
            for signal in range(width):
                lost[signal] += gain if values[signal] else np.int32(0)
        else:
            for signal in range(width):
                here = np.int32(lost[signal] + (gain if values[signal] else np.int32(0)))
                lost[signal] = here
                on[signal] = min(on[signal], here)
                off[signal] = min(off[signal], np.int32(total - here))


@kernel
def _choose(state: State, board: Board, lesson: Lesson, neuron: int) -> int:
    """A signal whose step loses the least. FALSE stands for a step of the threshold alone.

    An input wins a tie with a neuron, since each reader of a neuron makes it harder to change.
    """
    off, on = lesson.least[0], lesson.least[1]
    best, least, ties, frugal = FALSE, off[FALSE], 1, roll(state.dice, 2)
    for signal in range(FIRST_INPUT, state.signals):
        loss = off[signal] + on[signal]
        if loss > least or board.cone[signal] != APART or signal == state.banned:
            continue
        if state.max_depth and board.level[signal] + board.height[neuron] >= state.max_depth:
            continue
        if loss < least:
            best, least, ties = signal, loss, 1
        elif not (frugal if best == FALSE else best < state.first <= signal):
            ties += 1
            if not roll(state.dice, ties):
                best = signal
    return best


@kernel
def _best_threshold(
    state: State, lesson: Lesson, near: int, value: Vector, side: int, signal: int, low: int, high: int
) -> int:
    """The middle of a range of thresholds that lose the least on the rows where the signal is `side`."""
    least, lost, start, ties, first, last = lesson.least[side, signal], 0, low, 0, low, high
    for at in range(near + 1):
        k = lesson.ranked[min(at, near - 1)]
        if at < near and value[lesson.row[k]] != side:
            continue
        end = int(lesson.trial[k]) if at < near else high
        if lost == least and start <= end:
            ties += 1
            if not roll(state.dice, ties):
                first, last = start, end
        lost, start = lost + int(lesson.gain[k]), end + 1
    if first == low and last == high:
        return 0
    slack = (high - low) // 3  # where no row bounds one side, stay near the other
    if first == low:
        first = max(low, last - slack)
    elif last == high:
        last = min(high, first + slack)
    return (first + last + roll(state.dice, 2)) // 2
