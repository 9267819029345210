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
    MAX_PENALTY,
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


@kernel
def walk_over_rows(state: State, net: Wiring, best: Wiring, board: Board, lesson: Lesson, until: int) -> bool:
    """Work until so many ticks have passed. False once there is no more to do."""
    if not state.ticks:
        simulate(state, net, board)
    while state.ticks < until:
        if not state.wrong:
            if state.signals != state.saved:
                state.failures = 0
            victim = _weakest(state, net, board, lesson)
            copy_wiring(net, best, state.signals)
            state.saved = state.signals
            if victim == NONE or state.signals <= state.fewest:
                return False
            _forgive(state, board, 0)
            _remove(state, net, board, lesson, victim)
            state.failures += 1
            state.patience = state.x[5] * (state.failures & -state.failures)
            state.least_wrong = state.wrong
        elif state.patience > 0:
            _repair(state, net, board, lesson)
        elif state.saved:
            state.signals = state.saved
            copy_wiring(best, net, state.signals)
            simulate(state, net, board)
        elif state.signals < len(net.size):
            _forgive(state, board, state.x[14])
            _grow(state, net, board, lesson)
            state.patience, state.least_wrong = state.x[6], state.wrong
        else:
            return False
    return True


@kernel
def _any_neuron(state: State) -> int:
    return state.first + roll(state.dice, state.signals - state.first)


@kernel
def _weakest(state: State, net: Wiring, board: Board, lesson: Lesson) -> int:
    """Let some neurons drift, and pick one that few rows need and that is no output."""
    found, least, draws = NONE, 0, 0
    while draws < state.x[7] or (found == NONE and draws < 8 * state.signals):
        neuron = _any_neuron(state)
        retrain(state, net, board, lesson, neuron, state.nobody)
        harm = state.harm * (100 + roll(state.dice, state.x[8]))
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
    for reader in range(state.first, state.signals):
        for i in range(net.size[reader]):
            if net.source[reader, i] == victim:
                retrain(state, net, board, lesson, reader, victim)
                break
    state.signals -= 1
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
    if roll(state.dice, 100) < state.x[9]:
        neuron = _any_neuron(state)
    else:
        neuron, _ = _culprit(state, net, board)
    saved = retrain(state, net, board, lesson, neuron, state.nobody)
    state.patience -= 1
    if state.wrong < state.least_wrong:
        state.least_wrong = state.wrong
        state.patience = max(state.patience, state.x[5] if state.saved else state.x[6])
    if saved <= 0 and state.wrong:
        rows = len(board.gain)
        for _ in range(min(state.wrong, state.x[15])):
            cell = board.wrong[roll(state.dice, state.wrong)]
            penalty = board.penalty[cell // rows, cell % rows]
            if abs(penalty) < MAX_PENALTY:
                board.penalty[cell // rows, cell % rows] += 1 if penalty > 0 else -1
        state.bumps += 1
        if state.bumps % state.x[10] == 0:
            _forgive(state, board, 192)


@kernel
def _forgive(state: State, board: Board, kept: int) -> None:
    """Keep so many 256ths of what the penalties have risen."""
    base = state.x[11]
    for output in range(len(board.penalty)):
        penalty = board.penalty[output]
        for row in range(len(penalty)):
            size = base + (max(0, abs(int(penalty[row])) - base) * kept >> 8)
            penalty[row] = size if penalty[row] > 0 else -size if penalty[row] < 0 else 0
    state.ticks += board.penalty.size // 2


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
            return (neuron if roll(state.dice, 100) < state.x[13] else found), row
        neuron, length = following, length + 1
        if not roll(state.dice, length):
            found = neuron


@kernel
def _grow(state: State, net: Wiring, board: Board, lesson: Lesson) -> None:
    """Give a neuron that could mend a wrong cell a new neuron to read."""
    reader, row = _culprit(state, net, board)
    new, size, widest = state.signals, net.size[reader], net.source.shape[1]
    if state.max_depth:
        measure_paths(state, net, board)
    room = state.max_depth - board.height[reader] - 1 if state.max_depth else state.signals
    unit = max(1, state.max_weight // 8)
    net.size[new], net.threshold[new] = 0, (unit + 1) // 2
    if (
        size < widest
        and room > 0
        and (state.first - FIRST_INPUT <= widest or not size)
        and roll(state.dice, 100) < state.x[16]
    ):
        for signal in range(FIRST_INPUT, min(state.first, FIRST_INPUT + widest)):
            add_weight(net, new, signal, unit if board.by_row[row, signal] else -unit)
            net.threshold[new] += unit * int(board.by_row[row, signal])
        net.threshold[new] -= unit
        greatest, total = magnitudes(net, reader)
        margin = int(board.margin[reader, row])
        weight = min(state.max_weight, MAX_TOTAL - total, abs(margin) + 1 + roll(state.dice, greatest + 1))
        add_weight(net, reader, new, weight if margin < 0 else -weight)
    elif size and roll(state.dice, 100) < state.x[17]:
        at = roll(state.dice, size)
        source = int(net.source[reader, at])
        if state.max_depth and board.level[source] >= room:
            return
        add_weight(net, new, source, unit)
        net.source[reader, at] = new
    else:
        if state.max_depth and board.level[reader] > room:
            return
        copy_neuron(net, reader, net, new)
        net.size[reader], net.threshold[reader] = 0, (unit + 1) // 2
        add_weight(net, reader, new, unit)
    at = state.signals
    while net.order[at - 1] != reader:
        net.order[at] = net.order[at - 1]
        at -= 1
    net.order[at - 1], net.order[at] = new, reader
    state.signals += 1
    simulate(state, net, board)
    retrain(state, net, board, lesson, new, state.nobody)
