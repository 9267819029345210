"""Which signals a neuron may read in its new definition, and at what price."""

from __future__ import annotations

from threshlogic.kernels import kernel
from threshlogic.synthesis.engine.chance import roll, uniform
from threshlogic.synthesis.engine.fit import BIAS
from threshlogic.synthesis.engine.moves import ANY, UNWIRE
from threshlogic.synthesis.engine.rules import may_read
from threshlogic.synthesis.engine.state import Engine
from threshlogic.synthesis.engine.window import MAX_GUESSES, ONE, TARGET, Window
from threshlogic.synthesis.engine.work import FIXED, FREE, WIDEST, Work
from threshlogic.threshold.simplex import Simplex

MAX_STRANGERS = 64
MAX_CANDIDATES = 2 * WIDEST + 1 + MAX_STRANGERS + MAX_GUESSES


@kernel
def _due(win: Window, work: Work) -> int:
    """The level that the target may have without making anything later."""
    return int(max(work.required[win.signal[TARGET]], work.level[win.signal[TARGET]]))


@kernel
def choose_candidates(engine: Engine, work: Work, lp: Simplex, victim: int) -> int:
    """Give the LP a variable and a price for each candidate, nearest first. Returns how many."""
    win, settings = engine.win, engine.settings
    latest = due = _due(win, work)
    if settings.levels:
        latest = ANY if settings.levels > 0 else work.level[win.signal[TARGET]] - 1
    lp.signal[BIAS], lp.cost[BIAS], variables, strangers = ONE, settings.threshold_price, 1, 0
    for variable in range(TARGET + 1 + win.affected, win.first_guess):
        signal = win.signal[variable]
        if variable >= win.core and strangers == settings.strangers:
            break
        readable = work.role[signal] >= FIXED and (signal != victim or settings.kind == UNWIRE)
        if engine.rules.active:
            readable = readable and may_read(
                engine.rules, work, win.signal[TARGET], signal, variable < win.core
            )
        if readable and win.below[variable] and work.level[signal] < latest:
            lp.signal[variables] = variable
            lp.cost[variables] = _price(engine, work, variable) * (2 if work.level[signal] >= due else 1)
            variables, strangers = variables + 1, strangers + (variable >= win.core)
    for variable in range(win.first_guess, win.first_twin):
        lp.signal[variables], lp.cost[variables] = variable, 1 + uniform(engine.dice)
        variables += 1
    return variables


@kernel
def _price(engine: Engine, work: Work, variable: int) -> float:
    win, settings, signal = engine.win, engine.settings, engine.win.signal[variable]
    is_fanin = variable <= TARGET + win.affected + win.fanin_count[TARGET]
    price = 1 + settings.noise * uniform(engine.dice) ** 2
    if work.role[signal] == FREE:
        price *= 1 + settings.lonely_price / (work.fanout[signal] + (-0.5 if is_fanin else 0.5))
    if is_fanin and settings.evict_price and roll(engine.dice, win.fanin_count[TARGET]) == 0:
        return price * settings.evict_price
    return price * settings.core_price if variable < win.core else price


@kernel
def add_guesses(engine: Engine, work: Work, victim: int) -> None:
    """Add neurons that do not exist yet: each an AND, OR or majority of two or three core literals."""
    win, dice, due = engine.win, engine.dice, _due(engine.win, work)
    work.level[engine.spare] = ANY  # so that they are simulated last
    for _ in range(engine.settings.guesses):
        count = negated = 0
        for _ in range(3 if roll(dice, 3) == 0 and engine.settings.max_fanin > 2 else 2):
            pick = _pick_operand(engine, work)
            signal = win.signal[pick]
            usable = win.below[pick] and signal != victim and work.role[signal] >= FIXED
            for edge in range(win.edges, win.edges + count):
                usable = usable and win.source[edge] != pick
            if usable and work.level[signal] + 1 < due:
                negative = 0 if engine.rules.active and engine.rules.non_negative else roll(dice, 2)
                win.source[win.edges + count], win.weight[win.edges + count] = pick, 1 - 2 * negative
                count, negated = count + 1, negated + negative
        if count >= 2:
            guess = win.size
            win.signal[guess], win.start[guess], win.fanin_count[guess] = engine.spare, win.edges, count
            win.threshold[guess] = 2 + roll(dice, count - 1) - negated
            win.size, win.edges = guess + 1, win.edges + count


@kernel
def add_cofactors(engine: Engine, work: Work, victim: int) -> None:
    """Add as guesses the victim with its heaviest fan-in fixed at 0 and at 1."""
    win = engine.win
    start, count = win.start[victim], win.fanin_count[victim]
    heaviest = start
    for edge in range(start, start + count):
        if work.role[win.signal[win.source[edge]]] < FIXED:
            return
        if abs(win.weight[edge]) > abs(win.weight[heaviest]):
            heaviest = edge
    work.level[engine.spare] = ANY
    for value in range(2 if 2 < count <= engine.settings.max_fanin else 0):
        guess, win.size = win.size, win.size + 1
        win.signal[guess], win.start[guess], win.fanin_count[guess] = engine.spare, win.edges, count - 1
        win.threshold[guess] = win.threshold[victim] - value * int(win.weight[heaviest])
        for edge in range(start, start + count):
            if edge != heaviest:
                win.source[win.edges], win.weight[win.edges] = win.source[edge], win.weight[edge]
                win.edges += 1


@kernel
def _pick_operand(engine: Engine, work: Work) -> int:
    """A core variable. Busy signals are preferred, as a neuron over them is likelier to be shared."""
    win, dice, first = engine.win, engine.dice, TARGET + 1 + engine.win.affected
    one, other = first + roll(dice, win.core - first), first + roll(dice, win.core - first)
    return other if work.fanout[win.signal[other]] > work.fanout[win.signal[one]] and roll(dice, 2) else one
