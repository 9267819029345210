"""The engine's moves, all built on one question: can this neuron be computed from other signals?"""

from __future__ import annotations

from threshlogic.evidence.steps.flat import OPAQUE, Integers
from threshlogic.kernels import Record, kernel, zeros
from threshlogic.synthesis.engine.chance import Dice, roll, uniform
from threshlogic.synthesis.engine.fit import BIAS, Bounds, Fitter, fit
from threshlogic.synthesis.engine.patterns import (
    BLOCK,
    MAX_ROWS,
    Patterns,
    add_neighbours,
    add_random_block,
    find_targets,
    start_patterns,
)
from threshlogic.synthesis.engine.prover import PROVED, REFUTED, Prover, prove
from threshlogic.synthesis.engine.window import (
    ONE,
    TARGET,
    Window,
    close_window,
    define_twin,
    gather,
    twin,
    unwire_partner,
)
from threshlogic.synthesis.engine.work import (
    FIXED,
    FREE,
    LOG_SIZE,
    NEXT,
    NONE,
    OWNER,
    PINNED,
    WIDEST,
    Definition,
    Log,
    Work,
    define,
    drop_unread,
    prepare,
    read_definition,
)
from threshlogic.threshold.simplex import Rows, restart

PREPARE, REMOVE, SHAKE, LOWER, TIDY, PUSH = range(6)
MAX_CANDIDATES = 128
MAX_READERS = 32
UNBOUNDED = 1 << 40


class Settings(Record):
    max_fanin: int = 0
    max_weight: int = 0
    may_deepen: int = 0  # whether a move that saves a neuron may pass the required levels
    window: int = 0
    candidates: int = 0
    affected: int = 0
    readers: int = 0  # the most readers that a neuron may have for its removal to be tried
    blocks: int = 0
    helpers: int = 0
    rounds: int = 0
    conflicts: int = 0
    pivots: int = 0
    bans: int = 0
    cost: float = 0.0
    x: Integers = zeros(16, dtype=float)


class Engine(Record):
    settings: Settings = Settings()
    dice: Dice = Dice()
    found: Definition = Definition()
    old: Definition = Definition()
    win: Window = Window()
    sat: Prover = Prover()
    sample: Patterns = Patterns()
    reader: Integers = zeros(MAX_READERS)
    undos: int = 0
    undo_signal: Integers = zeros(2 * MAX_READERS)
    undo_size: Integers = zeros(2 * MAX_READERS)
    undo_threshold: Integers = zeros(2 * MAX_READERS)
    undo_source: Integers = zeros(2 * MAX_READERS, WIDEST)
    undo_weight: Integers = zeros(2 * MAX_READERS, WIDEST)
    stats: Integers = zeros(32)
    log: Log = Log()


@kernel
def optimise_neurons(engine: Engine, work: Work, fitter: Fitter, move: int, signals: Integers) -> int:
    """Try a move on each signal, and stop early if the log needs emptying. Returns how many were done."""
    if move == PREPARE:
        prepare(work, signals)
        return len(signals)
    for done in range(len(signals)):
        signal = signals[done]
        if engine.log.length > LOG_SIZE // 4:
            return done
        if work.role[signal] >= PINNED:
            _try_move(engine, work, fitter, move, signal)
    return len(signals)


@kernel
def _is_editable(work: Work, signal: int) -> bool:
    return bool(work.net.fanin_count[signal] <= WIDEST and work.net.threshold[signal] < OPAQUE)


@kernel
def _try_move(engine: Engine, work: Work, fitter: Fitter, move: int, signal: int) -> None:
    """Re-express the neuron or, to remove it, all its readers. If one of them resists, undo the others."""
    victim = signal if move == REMOVE else NONE
    count = _list_targets(engine, work, signal, victim)
    logged, engine.undos = engine.log.length, 0
    for i in range(count):
        if not _free_reader(engine, work, fitter, move, engine.reader[i], victim):
            _undo(engine, work)
            engine.log.length = logged
            return
    for i in range(engine.undos):
        for j in range(engine.undo_size[i]):
            drop_unread(work, engine.log, engine.undo_source[i, j])


@kernel
def _free_reader(engine: Engine, work: Work, fitter: Fitter, move: int, reader: int, victim: int) -> bool:
    """Re-express a neuron without the victim: by itself, or else by having one of its fan-ins take over."""
    start, count = work.net.start[reader], work.net.fanin_count[reader]
    if move == PUSH:
        victim = work.net.source[start + roll(engine.dice, count)]
    elif _reexpress(engine, work, fitter, move, reader, victim, NONE):
        return True
    tries, offset = (
        engine.settings.helpers if move == REMOVE else 1 if move == PUSH else 0,
        roll(engine.dice, count),
    )
    for i in range(count):
        helper = work.net.source[start + (i + offset) % count]
        if (
            tries
            and helper != victim
            and work.role[helper] == FREE
            and work.fanout[helper] <= engine.settings.x[9]
            and _is_editable(work, helper)
        ):
            tries -= 1
            engine.stats[22] += 1
            if _reexpress(engine, work, fitter, move, helper, victim, reader):
                engine.stats[23 + (move == PUSH)] += 1
                return True
    return False


@kernel
def _list_targets(engine: Engine, work: Work, signal: int, victim: int) -> int:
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
def _redefine(engine: Engine, work: Work, variable: int) -> None:
    """Give a neuron of the window the definition of its twin, and remember its old one."""
    win, old, i, new = engine.win, engine.old, engine.undos, twin(engine.win, variable)
    read_definition(work.net, win.signal[variable], old)
    engine.undo_signal[i], engine.undo_size[i], engine.undo_threshold[i] = (
        win.signal[variable],
        old.size,
        old.threshold,
    )
    for j in range(old.size):
        engine.undo_source[i, j], engine.undo_weight[i, j] = old.source[j], old.weight[j]
    engine.undos += 1
    old.size, old.threshold = win.fanin_count[new], win.threshold[new]
    for j in range(old.size):
        old.source[j], old.weight[j] = (
            win.signal[win.source[win.start[new] + j]],
            win.weight[win.start[new] + j],
        )
    define(work, win.signal[variable], old)


@kernel
def _undo(engine: Engine, work: Work) -> None:
    old = engine.old
    for i in range(engine.undos - 1, -1, -1):
        old.size, old.threshold = engine.undo_size[i], engine.undo_threshold[i]
        for j in range(old.size):
            old.source[j], old.weight[j] = engine.undo_source[i, j], engine.undo_weight[i, j]
        define(work, engine.undo_signal[i], old)


@kernel
def _reexpress(
    engine: Engine, work: Work, fitter: Fitter, move: int, target: int, victim: int, partner: int
) -> bool:
    """Give the target a new, proved definition that does not read the victim, nor need the partner to."""
    win, settings, sample = engine.win, engine.settings, engine.sample
    gather(win, work, target, victim, settings.window, settings.affected)
    win.partner = NONE if partner == NONE else work.local[partner]
    close_window(win, work.local)
    if partner != NONE and win.is_root[TARGET]:
        return False
    start_patterns(sample, win, work.level)
    if partner != NONE and not _unwire(engine, victim):
        return False
    if not _search(engine, fitter, move, _choose_candidates(engine, work, fitter, move, victim)):
        return False
    if partner != NONE:
        _redefine(engine, work, win.partner)
    _redefine(engine, work, TARGET)
    return True


@kernel
def _unwire(engine: Engine, victim: int) -> bool:
    """Find a way for the partner to drop the victim that the target could make up for on the first rows."""
    win, sample, offset = engine.win, engine.sample, roll(engine.dice, 4)
    for _ in range(engine.settings.blocks):
        add_random_block(sample, win, engine.dice)
    for i in range(4):
        way = (i + offset) % 4
        unwire_partner(win, victim, way & 1, (way >> 1) * (1 - 2 * (way & 1)))
        sample.impossible = 0
        for first in range(0, sample.rows, BLOCK):
            if not sample.impossible:
                find_targets(sample, win, first)
        if not sample.impossible and _is_within_limits(engine, twin(win, win.partner)):
            return True
    return False


@kernel
def _is_within_limits(engine: Engine, variable: int) -> bool:
    win = engine.win
    for edge in range(win.start[variable], win.start[variable] + win.fanin_count[variable]):
        if abs(win.weight[edge]) > engine.settings.max_weight:
            return False
    return abs(win.threshold[variable]) <= WIDEST * engine.settings.max_weight


@kernel
def _choose_candidates(engine: Engine, work: Work, fitter: Fitter, move: int, victim: int) -> int:
    """Give the LP a variable for each signal that the target may read, and a price. Returns how many."""
    win, settings, lp, x = engine.win, engine.settings, fitter.lp, engine.settings.x
    target = win.signal[TARGET]
    on_time = max(work.required[target], work.level[target])
    latest = work.level[target] - 1 if move == LOWER else on_time
    if move == REMOVE and settings.may_deepen:
        latest = UNBOUNDED
    lp.signal[BIAS], lp.cost[BIAS], variables = ONE, 1.0 if move == TIDY else 0.001, 1
    first = TARGET + 1 + win.affected
    own = first + win.fanin_count[TARGET]  # the target's present fan-ins come first
    for variable in range(first, own if move == TIDY else win.first_twin):
        signal = win.signal[variable]
        if variables > settings.candidates and variable >= own:
            break
        if (
            not win.below[variable]
            or work.role[signal] < FIXED
            or (signal == victim and move != PUSH)
            or work.level[signal] >= latest
        ):
            continue
        cost = 1.0
        if move != TIDY:
            cost += (x[0] if move == SHAKE else x[1]) * uniform(engine.dice) ** 2
            if work.role[signal] == FREE:
                cost *= 1 + x[2] / (max(work.fanout[signal] - (variable < own), 0) + x[3])
            if work.level[signal] >= on_time:
                cost *= 2
            if move == SHAKE and variable < own:
                cost *= x[4] if roll(engine.dice, win.fanin_count[TARGET]) < x[6] else x[7]
            if move != SHAKE and variable < win.core:
                cost *= x[5]
            if variable >= win.core and uniform(engine.dice) < x[8]:
                continue
        lp.signal[variables], lp.cost[variables] = variable, cost
        variables += 1
    return variables


@kernel
def _search(engine: Engine, fitter: Fitter, move: int, variables: int) -> bool:
    """Fit a neuron to sample rows, and add the rows on which it fails, until it is proved."""
    win, settings, sample, found = engine.win, engine.settings, engine.sample, engine.found
    rows = Rows(sample.bits[:], sample.target[:])
    bounds = Bounds(settings.max_fanin, settings.max_weight, settings.cost, settings.pivots, settings.bans)
    while sample.rows < settings.blocks * BLOCK:
        add_random_block(sample, win, engine.dice)
    restart(fitter.lp, variables)
    engine.stats[16] += 1
    engine.stats[21] += variables
    for _ in range(settings.rounds):
        engine.stats[17] += 1
        if sample.impossible or not fit(fitter, variables, rows, sample.rows, bounds, found):
            return False
        if not _is_welcome(engine, move):
            return False
        define_twin(win, found)
        outcome = prove(engine.sat, win, engine.log, engine.dice, settings.conflicts)
        engine.stats[18] += settings.conflicts - engine.sat.conflicts_left
        if outcome != REFUTED or sample.rows == MAX_ROWS:
            engine.stats[19] += outcome != PROVED
            return outcome == PROVED
        add_neighbours(sample, win, engine.sat.value[:], engine.dice)
    engine.stats[20] += 1
    return False


@kernel
def _is_welcome(engine: Engine, move: int) -> bool:
    """Whether a proposal would be worth its proof."""
    win, found = engine.win, engine.found
    if move != TIDY:
        return True
    saving = abs(win.threshold[TARGET]) - abs(found.threshold)
    for edge in range(win.start[TARGET], win.start[TARGET] + win.fanin_count[TARGET]):
        saving += abs(win.weight[edge])
    for i in range(found.size):
        saving -= abs(found.weight[i])
    return bool(saving > 0)
