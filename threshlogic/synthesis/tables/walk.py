"""Take a neuron out of a right network, and retrain the others until it is right again.

Each repair starts from a wrong cell and retrains a neuron that could mend it. Where that saves
nothing, the wrong cells' penalties rise, until mending them is worth breaking others (Morris, "The
Breakout Method for Escaping from Local Minima", 1993). An attempt that runs out of patience goes
back to the last right network or, if there is none yet, adds a neuron.
"""

from __future__ import annotations

from threshlogic.kernels import kernel
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.synthesis.engine.chance import roll
from threshlogic.synthesis.tables.board import (
    MAX_TOTAL,
    NONE,
    Board,
    State,
    Wiring,
    copy_neuron,
    copy_wiring,
    measure_paths,
    simulate,
    simulate_neuron,
)
from threshlogic.synthesis.tables.retrain import Lesson, add_weight, magnitudes, retrain

BASE_PENALTY = 4
_MAX_PENALTY = 30000
_RAISED_CELLS = 20  # the most whose penalties rise at a time
_PATIENCE = 40  # repairs without a new least number of wrong cells; failures earn multiples of it
_DRAWS = 24  # neurons looked at to find a weak one
_RAISE_ODDS = 3  # near a right network, penalties rise after only one vain repair in so many


@kernel
def walk_over_rows(state: State, net: Wiring, best: Wiring, board: Board, lesson: Lesson, until: int) -> bool:
    """Work until so many ticks have passed. False once there is no more to do."""
    if not state.ticks:
        simulate(state, net, board)
        state.patience, state.least_wrong = state.growth_patience, state.wrong
    while state.ticks < until:
        if not state.wrong:
            if not _next_attempt(state, net, best, board, lesson):
                return False
        elif state.patience > 0:
            _repair(state, net, board, lesson)
        elif state.saved:
            state.signals = state.saved
            copy_wiring(best, net, state.signals)
            simulate(state, net, board)
        elif state.signals < len(net.size):
            _grow(state, net, board, lesson)
            state.patience, state.least_wrong = state.growth_patience, state.wrong
        else:
            return False
    return True


@kernel
def _next_attempt(state: State, net: Wiring, best: Wiring, board: Board, lesson: Lesson) -> bool:
    """Save a right network, and remove a neuron from it, if any can go."""
    if state.signals < state.saved:
        state.failures = 0
    _forgive(state, board)
    victim = _weakest(state, net, board, lesson)
    if state.wrong:  # drifting ran into the bound on thresholds
        return True
    copy_wiring(net, best, state.signals)
    state.saved = state.signals
    if victim == NONE or state.signals <= state.fewest:
        return False
    _remove(state, net, board, lesson, victim)
    state.failures += 1
    doubling = max(1, (state.failures & -state.failures) // 2)  # 1, 1, 1, 2, 1, 1, 1, 4, ...
    state.patience, state.least_wrong = _PATIENCE * doubling, state.wrong
    return True


@kernel
def _weakest(state: State, net: Wiring, board: Board, lesson: Lesson) -> int:
    """Let some neurons drift, and pick one that few rows need and that is no output."""
    found, least, draws = NONE, 0, 0
    while draws < _DRAWS or (found == NONE and draws < 8 * state.signals):
        neuron = state.first + roll(state.dice, state.signals - state.first)
        retrain(state, net, board, lesson, neuron)
        harm = state.harm * (100 + roll(state.dice, 200))
        for output in range(len(net.sink)):
            if net.sink[output] == neuron:
                neuron = NONE
        if neuron != NONE and (found == NONE or harm < least):
            found, least = neuron, harm
            if not harm:
                break
        draws += 1
    return found


@kernel
def _remove(state: State, net: Wiring, board: Board, lesson: Lesson, victim: int) -> None:
    """Retrain a neuron's readers to do without it, and give its number to the last signal."""
    state.banned = victim
    for reader in range(state.first, state.signals):
        for i in range(net.size[reader]):
            if net.source[reader, i] == victim:
                retrain(state, net, board, lesson, reader)
                break
    state.signals, state.banned = state.signals - 1, NONE
    last, kept = state.signals, state.first
    copy_neuron(net, last, net, victim)
    for at in range(state.first, last + 1):
        neuron = net.order[at]
        if neuron != victim:
            net.order[kept] = victim if neuron == last else neuron
            kept += 1
    for neuron in range(state.first, last):
        for i in range(net.size[neuron]):
            if net.source[neuron, i] == last:
                net.source[neuron, i] = victim
    for output in range(len(net.sink)):
        if net.sink[output] == last:
            net.sink[output] = victim
    simulate_neuron(state, net, board, victim)


@kernel
def _repair(state: State, net: Wiring, board: Board, lesson: Lesson) -> None:
    saved = retrain(state, net, board, lesson, _culprit(state, net, board)[0])
    state.patience -= 1
    if state.wrong < state.least_wrong:
        state.least_wrong = state.wrong
        state.patience = max(state.patience, _PATIENCE if state.saved else state.growth_patience)
    if saved <= 0 and not (state.saved and roll(state.dice, _RAISE_ODDS)):
        _raise_penalties(state, board)


@kernel
def _raise_penalties(state: State, board: Board) -> None:
    rows = len(board.gain)
    for _ in range(min(state.wrong, _RAISED_CELLS)):
        cell = board.wrong[roll(state.dice, state.wrong)]
        penalty = board.penalty[cell // rows, cell % rows]
        if abs(penalty) < _MAX_PENALTY:
            board.penalty[cell // rows, cell % rows] += 1 if penalty > 0 else -1


@kernel
def _forgive(state: State, board: Board) -> None:
    for output in range(len(board.penalty)):
        penalty = board.penalty[output]
        for row in range(len(penalty)):
            penalty[row] = max(-BASE_PENALTY, min(BASE_PENALTY, penalty[row]))
    state.ticks += board.penalty.size // 8


@kernel
def _culprit(state: State, net: Wiring, board: Board) -> tuple[int, int]:
    """The row of some wrong cell, and a neuron on a path along which a flip would reach that cell."""
    cell = board.wrong[roll(state.dice, state.wrong)]
    neuron, row = net.sink[cell // len(board.gain)], cell % len(board.gain)
    found, length = neuron, 1
    while True:
        margin, following, ties = board.margin[neuron, row], NONE, 0
        for i in range(net.size[neuron]):
            source, weight = int(net.source[neuron, i]), net.weight[neuron, i]
            flipped = margin - weight if board.by_row[row, source] else margin + weight
            if source >= state.first and (flipped >= 0) != (margin >= 0):
                ties += 1
                if not roll(state.dice, ties):
                    following = source
        if following == NONE:
            return found, row
        neuron, length = following, length + 1
        if not roll(state.dice, length):
            found = neuron


@kernel
def _grow(state: State, net: Wiring, board: Board, lesson: Lesson) -> None:
    """Give a neuron that could mend a wrong cell a new neuron to read."""
    reader, row = _culprit(state, net, board)
    new, widest, may_copy, may_spot = state.signals, net.source.shape[1], True, True
    if state.max_depth:
        measure_paths(state, net, board)
        may_copy = board.level[reader] + board.height[reader] < state.max_depth
        may_spot = 1 + board.height[reader] < state.max_depth
    if may_spot and net.size[reader] < widest and (state.first - FIRST_INPUT <= widest or not may_copy):
        _spot_row(state, net, board, reader, row)
    elif may_copy:
        copy_neuron(net, reader, net, new)
        net.size[reader], net.threshold[reader] = 0, 1
        add_weight(net, reader, new, 1)
    else:
        state.ticks += 100
        return
    at = state.signals
    while net.order[at - 1] != reader:
        net.order[at] = net.order[at - 1]
        at -= 1
    net.order[at - 1], net.order[at] = new, reader
    state.signals += 1
    simulate(state, net, board)
    retrain(state, net, board, lesson, new)


@kernel
def _spot_row(state: State, net: Wiring, board: Board, reader: int, row: int) -> None:
    """Add a neuron that fires on one row alone, as far as its fan-in allows, and flips the reader."""
    new, inputs = state.signals, state.first - FIRST_INPUT
    net.size[new], net.threshold[new] = 0, 0
    offset = roll(state.dice, inputs)
    for i in range(min(inputs, net.source.shape[1])):
        signal = FIRST_INPUT + (offset + i) % inputs
        add_weight(net, new, signal, 1 if board.by_row[row, signal] else -1)
        net.threshold[new] += int(board.by_row[row, signal])
    greatest, total = magnitudes(net, reader)
    margin = int(board.margin[reader, row])
    weight = min(state.max_weight, MAX_TOTAL - total, abs(margin) + 1 + roll(state.dice, greatest + 1))
    add_weight(net, reader, new, weight if margin < 0 else -weight)
