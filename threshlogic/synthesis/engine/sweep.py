"""Try one move on each neuron of a region. A move that changes several neurons succeeds or fails whole."""

from __future__ import annotations

from threshlogic.evidence.steps.flat import OPAQUE, Integers
from threshlogic.kernels import kernel
from threshlogic.synthesis.engine.candidates import add_cofactors, add_guesses, choose_candidates
from threshlogic.synthesis.engine.chance import roll
from threshlogic.synthesis.engine.fit import Fitter
from threshlogic.synthesis.engine.moves import ANY, ELIMINATE, PREPARE, UNWIRE
from threshlogic.synthesis.engine.patterns import add_random_block, start_patterns
from threshlogic.synthesis.engine.rules import obeys
from threshlogic.synthesis.engine.search import growth, guess_taken, plan_unwiring, search
from threshlogic.synthesis.engine.state import Engine
from threshlogic.synthesis.engine.window import TARGET, add_twins, close_window, gather, twin
from threshlogic.synthesis.engine.work import (
    ABSENT,
    FREE,
    LOG_SIZE,
    NEXT,
    NONE,
    OWNER,
    PINNED,
    WIDEST,
    Work,
    define,
    drop_unread,
    prepare,
)

_HELPER_READERS = 2  # a fan-in with more readers is rarely free to change


@kernel
def optimise_neurons(engine: Engine, work: Work, fitter: Fitter, signals: Integers) -> int:
    """Try the move on each signal, and stop early if the log needs emptying. Returns how many were done."""
    if engine.settings.kind == PREPARE:
        prepare(work, signals)
        return len(signals)
    for done in range(len(signals)):
        if engine.log.length > LOG_SIZE // 4:
            return done
        signal = signals[done]
        for _ in range(max(1, engine.settings.pulls)):
            spare = engine.spare
            if work.role[signal] >= PINNED:
                _try_move(engine, work, fitter, signal)
            if engine.spare == spare:
                break
            signal = spare  # it has taken the neuron's place
    return len(signals)


@kernel
def _try_move(engine: Engine, work: Work, fitter: Fitter, signal: int) -> None:
    victim = signal if engine.settings.kind == ELIMINATE else NONE
    logged, engine.history.length = engine.log.length, 0
    _set_allowance(engine, work, victim)
    for i in range(_list_targets(engine, work, signal, victim)):
        if not _change(engine, work, fitter, engine.reader[i], victim) or not _is_legal(engine, work, victim):
            _undo(engine, work)
            engine.log.length = logged
            return
    for i in range(engine.history.length):
        for j in range(engine.history.fanin_count[i]):
            drop_unread(work, engine.log, engine.history.source[i, j])
    if work.role[engine.spare] == FREE:
        drop_unread(work, engine.log, engine.spare)
        engine.spare = victim


@kernel
def _is_legal(engine: Engine, work: Work, victim: int) -> bool:
    """Whether what the present move has changed so far is within the hardware's limits."""
    if not engine.rules.active:
        return True
    for i in range(engine.history.length):
        if not obeys(engine.rules, work, engine.history.signal[i], victim):
            return False
    return work.role[engine.spare] != FREE or obeys(engine.rules, work, engine.spare, victim)


@kernel
def _set_allowance(engine: Engine, work: Work, victim: int) -> None:
    """The move's own allowance of wires and weight, plus what the victim will give back."""
    engine.wires_left, engine.weight_left, net = engine.settings.wires, engine.settings.weight_sum, work.net
    if victim != NONE:
        engine.wires_left += net.fanin_count[victim]
        engine.weight_left += abs(net.threshold[victim])
        for edge in range(net.start[victim], net.start[victim] + net.fanin_count[victim]):
            engine.weight_left += abs(net.weight[edge])


@kernel
def _is_editable(work: Work, signal: int) -> bool:
    return bool(work.net.fanin_count[signal] <= WIDEST and work.net.threshold[signal] < OPAQUE)


@kernel
def _list_targets(engine: Engine, work: Work, signal: int, victim: int) -> int:
    """List in `reader` the neurons to re-express, lowest first. Returns how many, or 0 if hopeless."""
    if victim == NONE:
        engine.reader[0] = signal
        return 1 if work.net.fanin_count[signal] > 1 and _is_editable(work, signal) else 0
    if work.role[victim] != FREE or work.fanout[victim] > engine.settings.readers:
        return 0
    count, edge = 0, work.first_reader[victim]
    while edge != NONE:
        reader, place = work.links[edge, OWNER], count
        if not _is_editable(work, reader):
            return 0
        while place and work.level[engine.reader[place - 1]] > work.level[reader]:
            engine.reader[place] = engine.reader[place - 1]
            place -= 1
        engine.reader[place] = reader
        count, edge = count + 1, work.links[edge, NEXT]
    return count


@kernel
def _change(engine: Engine, work: Work, fitter: Fitter, neuron: int, victim: int) -> bool:
    """Re-express a neuron without the victim: by itself, or else by having one of its fan-ins take over."""
    start, count, tries = work.net.start[neuron], work.net.fanin_count[neuron], engine.settings.helpers
    if engine.settings.kind == UNWIRE:
        victim = work.net.source[start + roll(engine.dice, count)]
    elif _reexpress(engine, work, fitter, neuron, victim, NONE):
        return True
    offset = roll(engine.dice, count)
    for i in range(count):
        helper = work.net.source[start + (i + offset) % count]
        is_private = work.role[helper] == FREE and work.fanout[helper] <= _HELPER_READERS
        if tries and helper != victim and is_private and _is_editable(work, helper):
            tries -= 1
            if _reexpress(engine, work, fitter, helper, victim, neuron):
                return True
    return False


@kernel
def _reexpress(engine: Engine, work: Work, fitter: Fitter, target: int, victim: int, partner: int) -> bool:
    """Give the target a new definition with which it, or else its reader `partner`, needs no victim."""
    win, settings = engine.win, engine.settings
    gather(win, work, target, victim, settings.window, settings.affected)
    if settings.guesses and work.role[engine.spare] == ABSENT:
        add_guesses(engine, work, victim)
    if settings.pulls and win.fanin_count[TARGET] < settings.max_fanin:
        add_cofactors(engine, work, work.local[victim])
    add_twins(win)
    win.partner = NONE if partner == NONE else work.local[partner]
    close_window(win, work.local)
    if partner != NONE and win.is_root[TARGET]:
        return False
    start_patterns(engine.sample, win, work.level)
    for _ in range(settings.blocks):
        add_random_block(engine.sample, win, engine.dice)
    if partner != NONE and not plan_unwiring(engine, victim):
        return False
    if not search(engine, fitter, choose_candidates(engine, work, fitter.lp, victim)):
        return False
    _commit(engine, work)
    return True


@kernel
def _commit(engine: Engine, work: Work) -> None:
    """Carry out the change that has just been proved on the window."""
    win, spare = engine.win, engine.spare
    guess = guess_taken(win, engine.found)
    if guess != NONE:
        work.role[spare], work.required[spare], work.net.fanin_count[spare] = FREE, ANY, 0
        _install(engine, work, guess)
    for variable in (win.partner, TARGET):
        if variable != NONE:
            wires, weight = growth(win, variable)
            engine.wires_left, engine.weight_left = engine.wires_left - wires, engine.weight_left - weight
            _remember(engine, variable)
            _install(engine, work, twin(win, variable))


@kernel
def _install(engine: Engine, work: Work, variable: int) -> None:
    """Give a variable's signal the definition that the variable has in the window."""
    win, definition, start = engine.win, engine.found, engine.win.start[variable]
    definition.size, definition.threshold = win.fanin_count[variable], win.threshold[variable]
    for i in range(definition.size):
        definition.source[i], definition.weight[i] = win.signal[win.source[start + i]], win.weight[start + i]
    define(work, win.signal[variable], definition)


@kernel
def _remember(engine: Engine, variable: int) -> None:
    win, past, i, start = engine.win, engine.history, engine.history.length, engine.win.start[variable]
    past.signal[i], past.length = win.signal[variable], i + 1
    past.fanin_count[i], past.threshold[i] = win.fanin_count[variable], win.threshold[variable]
    for j in range(past.fanin_count[i]):
        past.source[i, j], past.weight[i, j] = win.signal[win.source[start + j]], win.weight[start + j]


@kernel
def _undo(engine: Engine, work: Work) -> None:
    past, definition = engine.history, engine.found
    for i in range(past.length - 1, -1, -1):
        definition.size, definition.threshold = past.fanin_count[i], past.threshold[i]
        for j in range(definition.size):
            definition.source[j], definition.weight[j] = past.source[i, j], past.weight[i, j]
        define(work, past.signal[i], definition)
    if work.role[engine.spare] == FREE:
        definition.size = 0
        define(work, engine.spare, definition)
        work.role[engine.spare] = ABSENT
