"""A network that may be wrong, simulated on every row of its table.

Signals are numbered as in a `Network`, but `order` alone says which neuron comes first. Each cell
of the table has a *penalty* for being wrong. The loops over rows are written so that they compile
to vector instructions, which is why margins have 16 bits: a neuron's weights total `MAX_TOTAL` at most.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.steps.flat import Integers
from threshlogic.kernels import Record, kernel
from threshlogic.logic.bits import Bits
from threshlogic.synthesis.engine.chance import Dice

Vector = NDArray[Any]

NONE = -1
MAX_TOTAL = 15000


class Wiring(NamedTuple):
    size: Integers  # (signals,) fan-in
    source: Vector  # (signals, widest) int16
    weight: Vector  # (signals, widest) int16
    threshold: Integers  # (signals,)
    order: Integers  # (signals,) a topological order, in which constants and inputs keep their places
    sink: Integers  # (outputs,)


class Board(NamedTuple):
    value: Bits  # (signals, rows)
    by_row: Bits  # (rows, signals) the same
    margin: Vector  # (signals, rows) int16: the weighted sum less the threshold
    penalty: Vector  # (outputs, rows) int16: positive where 1 is wanted, negative for 0, 0 for either
    wrong: Vector  # (cells,) the wrong cells, each as output * rows + row
    place: Vector  # (cells,) where a cell is in `wrong`, or NONE
    # What flipping one neuron on every row would do:
    cone: Integers  # (signals,) APART, STILL, STIRRED or MOVED
    members: Integers  # (signals,) the cone, in order
    change: Vector  # (signals, rows) int8: to the value of a MOVED signal
    flipped: Vector  # (signals, rows) int16: the margin of a MOVED or STIRRED signal
    gain: Vector  # (rows,) int32: the penalty saved
    rows: Vector  # (rows,) scratch
    level: Integers  # (signals,) the most neurons on a path up to a signal
    height: Integers  # (signals,) and after it


APART, STILL, STIRRED, MOVED = range(4)  # outside the cone; same margins; same values; other values


class State(Record):
    dice: Dice = Dice()
    first: int = 0  # the first neuron
    signals: int = 0
    wrong: int = 0  # how many cells are
    ticks: int = 0  # work done, in about nanoseconds
    max_weight: int = 0
    max_depth: int = 0  # 0 for any
    fewest: int = 0  # stop at this many signals
    saved: int = 0  # the signals of the best right network, or 0 if there is none yet
    patience: int = 0  # repairs left until this attempt ends
    failures: int = 0  # attempts since the last success
    growth_patience: int = 0
    least_wrong: int = 0  # during this attempt
    lanes: int = 0  # `Board.by_row` is read in whole multiples of this
    harm: int = 0  # the rows that a constant would get wrong in place of the neuron last retrained
    banned: int = 0  # a neuron that is being removed, or NONE


@kernel
def copy_wiring(wiring: Wiring, to: Wiring, signals: int) -> None:
    for signal in range(signals):
        copy_neuron(wiring, signal, to, signal)
        to.order[signal] = wiring.order[signal]
    for output in range(len(wiring.sink)):
        to.sink[output] = wiring.sink[output]


@kernel
def copy_neuron(wiring: Wiring, neuron: int, to: Wiring, place: int) -> None:
    to.size[place], to.threshold[place] = wiring.size[neuron], wiring.threshold[neuron]
    for i in range(wiring.size[neuron]):
        to.source[place, i], to.weight[place, i] = wiring.source[neuron, i], wiring.weight[neuron, i]


@kernel
def simulate(state: State, net: Wiring, board: Board) -> None:
    """Bring the whole board up to date."""
    for at in range(state.first, state.signals):
        simulate_neuron(state, net, board, net.order[at])
    for output in range(len(net.sink)):
        for row in range(len(board.gain)):
            _judge(state, board, output, row, board.value[net.sink[output], row])
    state.ticks += 2 * board.penalty.size


@kernel
def simulate_neuron(state: State, net: Wiring, board: Board, neuron: int) -> None:
    for i in range(_add_up(state, net, board, neuron)):
        _flip(board, neuron, board.rows[i])


@kernel
def _add_up(state: State, net: Wiring, board: Board, neuron: int) -> int:
    """Compute a neuron's margins. List the rows on which its value is out of date, and count them."""
    margin, value, start = board.margin[neuron], board.value[neuron], -net.threshold[neuron]
    for row in range(len(margin)):
        margin[row] = start
    for i in range(net.size[neuron]):
        _add(margin, net.weight[neuron, i], board.value[net.source[neuron, i]])
    state.ticks += (net.size[neuron] + 2) * (len(margin) // 24 + 8)
    stale, count = np.uint8(0), 0
    for row in range(len(margin)):
        stale = np.uint8(stale | (np.uint8(margin[row] >= 0) ^ value[row]))
    if stale:
        for row in range(len(margin)):
            board.rows[count] = row
            count += int((margin[row] >= 0) != value[row])
        state.ticks += len(margin) + 3 * count
    return count


@kernel
def _add(sums: Vector, weight: int, values: Vector) -> None:
    for row in range(len(sums)):
        sums[row] += weight * values[row]


@kernel
def _flip(board: Board, signal: int, row: int) -> None:
    board.value[signal, row] ^= 1
    board.by_row[row, signal] = board.value[signal, row]


@kernel
def _judge(state: State, board: Board, output: int, row: int, value: int) -> None:
    """Keep a cell on the list of wrong ones just if it is wrong."""
    penalty, cell = board.penalty[output, row], output * len(board.gain) + row
    is_wrong, place = penalty < 0 if value else penalty > 0, board.place[cell]
    if is_wrong and place == NONE:
        board.wrong[state.wrong], board.place[cell] = cell, state.wrong
        state.wrong += 1
    elif not is_wrong and place != NONE:
        state.wrong -= 1
        last = board.wrong[state.wrong]
        board.wrong[place], board.place[last] = last, place
        board.place[cell] = NONE


@kernel
def probe(state: State, net: Wiring, board: Board, neuron: int) -> None:
    """Find what flipping a neuron would do on each row, and put it and its cone last in the order."""
    cone, gain, change, value = board.cone, board.gain, board.change[neuron], board.value[neuron]
    for signal in range(state.signals):
        cone[signal] = APART
    for row in range(len(gain)):
        change[row], gain[row] = 1 - 2 * np.int8(value[row]), 0
    apart, inside, members = state.first, 0, board.members
    for at in range(state.first, state.signals):
        signal = net.order[at]
        if signal == neuron:
            cone[signal] = MOVED
        elif inside:
            cone[signal] = _pass_on(state, net, board, signal)
        if cone[signal] == APART:
            net.order[apart] = signal
            apart += 1
        else:
            members[inside] = signal
            inside += 1
    for i in range(inside):
        net.order[apart + i] = members[i]
    for output in range(len(net.sink)):
        if cone[net.sink[output]] == MOVED:
            penalty, moved = board.penalty[output], board.change[net.sink[output]]
            for row in range(len(gain)):
                gain[row] += penalty[row] * moved[row]
            state.ticks += len(gain) // 8
    state.ticks += len(gain) // 8 + 3 * state.signals


@kernel
def _pass_on(state: State, net: Wiring, board: Board, neuron: int) -> int:
    """How the flip reaches a neuron."""
    margin, flipped, change = board.margin[neuron], board.flipped[neuron], board.change[neuron]
    reached, passes = APART, 0
    for i in range(net.size[neuron]):
        source, weight = net.source[neuron, i], net.weight[neuron, i]
        if board.cone[source] == MOVED:
            moved = board.change[source]
            if passes:
                _add(flipped, weight, moved)
            else:
                for row in range(len(margin)):
                    flipped[row] = margin[row] + weight * moved[row]
            passes += 1
        elif board.cone[source] != APART:
            reached = STILL
    state.ticks += net.size[neuron]
    if not passes:
        return reached
    state.ticks += (passes + 2) * (len(margin) // 20 + 8)
    any_moved = np.int8(0)
    for row in range(len(margin)):
        step = np.int8(np.int8(flipped[row] >= 0) - np.int8(margin[row] >= 0))
        change[row], any_moved = step, np.int8(any_moved | step)
    return MOVED if any_moved else STIRRED


@kernel
def commit(state: State, net: Wiring, board: Board, neuron: int) -> None:
    """Bring the board up to date after a change to the neuron that was last probed."""
    count, rows = _add_up(state, net, board, neuron), board.rows
    for i in range(count):
        _flip(board, neuron, rows[i])
    for signal in range(state.first, state.signals if count else 0):
        if board.cone[signal] >= STIRRED and signal != neuron:
            margin, flipped, change = board.margin[signal], board.flipped[signal], board.change[signal]
            for i in range(count):
                row = rows[i]
                margin[row] = flipped[row]
                if change[row]:
                    _flip(board, signal, row)
            state.ticks += 2 * count + 5
    for output in range(len(net.sink)):
        sink = net.sink[output]
        for i in range(count if board.cone[sink] == MOVED else 0):
            if board.change[sink, rows[i]]:
                _judge(state, board, output, rows[i], board.value[sink, rows[i]])


@kernel
def measure_paths(state: State, net: Wiring, board: Board) -> None:
    """Set `level` and `height`."""
    for at in range(state.first, state.signals):
        neuron, level = net.order[at], 0
        for i in range(net.size[neuron]):
            level = max(level, board.level[net.source[neuron, i]])
        board.level[neuron], board.height[neuron] = level + 1, 0
        state.ticks += 3 * net.size[neuron]
    for at in range(state.signals - 1, state.first - 1, -1):
        neuron = net.order[at]
        for i in range(net.size[neuron]):
            source = net.source[neuron, i]
            board.height[source] = max(board.height[source], board.height[neuron] + 1)
