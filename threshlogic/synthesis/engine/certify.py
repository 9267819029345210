"""Prove changes that another pass proposes, each on the cone between a neuron and given leaves."""

from __future__ import annotations

from threshlogic.evidence.steps.flat import Arrays, Integers
from threshlogic.kernels import Record, kernel
from threshlogic.synthesis.engine.chance import Dice
from threshlogic.synthesis.engine.prover import PROVED, REFUTED, UNDECIDED, Prover, prove
from threshlogic.synthesis.engine.window import (
    MAX_VARIABLES,
    TARGET,
    Window,
    add_twins,
    close_window,
    define_twin,
    expand,
    include,
    open_window,
)
from threshlogic.synthesis.engine.work import LOG_SIZE, Definition, Log

WRONG = -1
_CONFLICTS = 4000
_HUNCH_CONFLICTS = 300
_SMALL, _LARGE = 32, MAX_VARIABLES - 1
_STRIDE = 256


class Certifier(Record):
    is_whole: int = 0  # whether the last window reached its leaves everywhere
    dice: Dice = Dice()
    found: Definition = Definition()
    win: Window = Window()
    sat: Prover = Prover()
    log: Log = Log()


@kernel
def certify_changes(
    tools: Certifier, net: Arrays, first: int, local: Integers, changes: Integers, at: int
) -> int:
    """Prove and log some changes from `at` on. Returns where the next one starts, or WRONG.

    A change is: signal, n, threshold, n pairs of fan-in and weight, m, m leaves. With no leaves it is
    a *hunch*: it may be wrong, and if it is right it is made in `net` at once, to help the next.
    """
    for _ in range(_STRIDE):
        if at == len(changes) or tools.log.length > LOG_SIZE // 4:
            break
        start = at + 4 + 2 * changes[at + 1]
        change, leaves = changes[at : start - 1], changes[start : start + changes[start - 1]]
        if len(leaves) == 0:
            _try_hunch(tools, net, first, local, change, leaves)
        elif _prove_change(tools, net, first, local, change, leaves, _LARGE) == REFUTED and tools.is_whole:
            return WRONG
        at = start + len(leaves)
    return at


@kernel
def _try_hunch(
    tools: Certifier, net: Arrays, first: int, local: Integers, change: Integers, leaves: Integers
) -> None:
    signal, start = change[0], net.start[change[0]]
    for most in (_SMALL, _LARGE):
        if _prove_change(tools, net, first, local, change, leaves, most) == PROVED:
            if change[1] <= net.fanin_count[signal]:
                net.fanin_count[signal], net.threshold[signal] = change[1], change[2]
                for i in range(change[1]):
                    net.source[start + i], net.weight[start + i] = change[3 + 2 * i], change[4 + 2 * i]
            return
        if tools.is_whole:
            return


@kernel
def _prove_change(
    tools: Certifier, net: Arrays, first: int, local: Integers, change: Integers, leaves: Integers, most: int
) -> int:
    """Try a proof on a window of at most so many variables, which stops at the leaves."""
    win, found = tools.win, tools.found
    open_window(win, local, change[0])
    for leaf in leaves:
        include(win, local, leaf, 1)
    variable, found.size, found.threshold = win.size, change[1], change[2]
    for i in range(found.size):
        found.source[i], found.weight[i] = include(win, local, change[3 + 2 * i], 1), change[4 + 2 * i]
    is_open = tools.is_whole = expand(win, local, net, TARGET, _LARGE)
    while variable < win.size:
        if win.signal[variable] >= first and not expand(win, local, net, variable, most):
            tools.is_whole = 0
        variable += 1
    add_twins(win)
    close_window(win, local)
    define_twin(win, found)
    conflicts = _CONFLICTS if len(leaves) else _HUNCH_CONFLICTS
    return prove(tools.sat, win, tools.log, tools.dice, conflicts) if is_open else UNDECIDED
