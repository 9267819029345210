"""Prove changes that another pass proposes, each on the cone between a neuron and given leaves."""

from __future__ import annotations

from threshlogic.evidence.steps.flat import Arrays, Integers
from threshlogic.kernels import Record, kernel
from threshlogic.synthesis.engine.chance import Dice
from threshlogic.synthesis.engine.prover import PROVED, REFUTED, Prover, prove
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
_STRIDE = 256


class Certifier(Record):
    skipped: int = 0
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

    A change is: signal, n, threshold, n pairs of fan-in and weight, m, m leaves.
    """
    win, found = tools.win, tools.found
    for _ in range(_STRIDE):
        if at == len(changes) or tools.log.length > LOG_SIZE // 4:
            break
        open_window(win, local, changes[at])
        found.size, found.threshold = changes[at + 1], changes[at + 2]
        leaves = at + 4 + 2 * found.size
        for leaf in changes[leaves : leaves + changes[leaves - 1]]:
            include(win, local, leaf, 1)
        variable = win.size
        for i in range(found.size):
            found.source[i] = include(win, local, changes[at + 3 + 2 * i], 1)
            found.weight[i] = changes[at + 4 + 2 * i]
        whole = expand(win, local, net, TARGET, MAX_VARIABLES - 1)
        while variable < win.size:
            if win.signal[variable] >= first and not expand(win, local, net, variable, MAX_VARIABLES - 1):
                whole = False
            variable += 1
        add_twins(win)
        close_window(win, local)
        define_twin(win, found)
        outcome = prove(tools.sat, win, tools.log, tools.dice, _CONFLICTS) if whole else -1
        if outcome == REFUTED:
            return WRONG
        tools.skipped += outcome != PROVED
        at = leaves + changes[leaves - 1]
    return at
