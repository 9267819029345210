"""Find a proved definition for a window's target: fit sample rows, and add the rows on which it fails."""

from __future__ import annotations

from threshlogic.evidence.steps.replay import ADD
from threshlogic.kernels import kernel
from threshlogic.synthesis.engine.chance import roll
from threshlogic.synthesis.engine.fit import BIAS, Bounds, Fitter, fit
from threshlogic.synthesis.engine.patterns import BLOCK, MAX_ROWS, add_neighbours, find_targets
from threshlogic.synthesis.engine.prover import PROVED, REFUTED, prove, write_definition
from threshlogic.synthesis.engine.rules import conform
from threshlogic.synthesis.engine.state import Engine
from threshlogic.synthesis.engine.window import TARGET, Window, define_twin, twin, unwire_partner
from threshlogic.synthesis.engine.work import NONE, WIDEST, Definition, write
from threshlogic.threshold.simplex import NON_NEGATIVE, ZERO, Rows, Simplex, restart


@kernel
def search(engine: Engine, fitter: Fitter, variables: int) -> bool:
    """Whether a definition was found. It is then the twin's, and its step is in the log."""
    win, settings, sample, found = engine.win, engine.settings, engine.sample, engine.found
    rows = Rows(sample.bits[:], sample.target[:])
    bounds = Bounds(settings.max_fanin, settings.max_weight, settings.cost, settings.pivots, settings.bans)
    restart(fitter.lp, variables)
    rules = engine.rules
    for j in range(BIAS + 1, variables if rules.active and rules.non_negative else 0):
        fitter.lp.banned[j] = NON_NEGATIVE
    for _ in range(settings.rounds):
        if sample.impossible or not fit(fitter, variables, rows, sample.rows, bounds, found):
            return False
        if rules.active and not conform(rules, fitter.lp, variables, rows, sample.rows, bounds.weight, found):
            return False
        if _ban_further_guesses(win, found, fitter.lp, variables):
            continue
        define_twin(win, found)
        wires, weight = growth(win, TARGET)
        if wires > engine.wires_left or weight > engine.weight_left:
            return False
        outcome = _prove_proposal(engine)
        if outcome != REFUTED or sample.rows == MAX_ROWS:
            return outcome == PROVED
        add_neighbours(sample, win, engine.sat.value[:], engine.dice)
    return False


@kernel
def growth(win: Window, variable: int) -> tuple[int, int]:
    """By how much a twin has more wires, and a larger weight sum, than its original."""
    weight = 0
    for neuron, sign in ((twin(win, variable), 1), (variable, -1)):
        weight += sign * abs(win.threshold[neuron])
        for edge in range(win.start[neuron], win.start[neuron] + win.fanin_count[neuron]):
            weight += sign * abs(int(win.weight[edge]))
    return win.fanin_count[twin(win, variable)] - win.fanin_count[variable], weight


@kernel
def guess_taken(win: Window, found: Definition) -> int:
    """The heaviest guess that a definition reads, or NONE."""
    for i in range(found.size):
        if found.source[i] >= win.first_guess:
            return int(found.source[i])
    return NONE


@kernel
def _ban_further_guesses(win: Window, found: Definition, lp: Simplex, variables: int) -> bool:
    """If a definition reads several guesses, ban all but one."""
    guess, several = guess_taken(win, found), False
    for i in range(found.size):
        several = several or (found.source[i] >= win.first_guess and found.source[i] != guess)
    for j in range(variables if several else 0):
        if lp.signal[j] >= win.first_guess and lp.signal[j] != guess:
            lp.banned[j] = ZERO
    return several


@kernel
def _prove_proposal(engine: Engine) -> int:
    win, log = engine.win, engine.log
    logged, guess = log.length, guess_taken(win, engine.found)
    if guess != NONE:
        write(log, ADD)
        write(log, engine.spare)
        write_definition(win, log, guess)
    outcome = prove(engine.sat, win, log, engine.dice, engine.settings.conflicts)
    if outcome != PROVED:
        log.length = logged
    return outcome


@kernel
def plan_unwiring(engine: Engine, victim: int) -> bool:
    """Find a way for the partner to drop the victim, which the target could make up for on the sample.

    In the victim's place the partner reads 0, 1, the target or its inverse.
    """
    win, sample, offset = engine.win, engine.sample, roll(engine.dice, 4)
    for i in range(4):
        way = (i + offset) % 4
        unwire_partner(win, victim, way & 1, (way >> 1) * (1 - 2 * (way & 1)))
        sample.impossible = 0
        for first in range(0, sample.rows, BLOCK):
            if not sample.impossible:
                find_targets(sample, win, first)
        if not sample.impossible and _is_light(win, twin(win, win.partner), engine.settings.max_weight):
            return True
    return False


@kernel
def _is_light(win: Window, variable: int, max_weight: int) -> bool:
    for edge in range(win.start[variable], win.start[variable] + win.fanin_count[variable]):
        if abs(win.weight[edge]) > max_weight:
            return False
    return bool(abs(win.threshold[variable]) <= WIDEST * max_weight)
