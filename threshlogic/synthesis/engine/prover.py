"""Prove a proposed change on its window, or find a row on which it fails.

This is conflict-driven clause learning in which a neuron is a constraint of its own, propagated
from the bounds of its sum. A proof takes microseconds, far less than handing the window to a
general SAT solver would, and it is written to the log as it is found, for `evidence.steps.replay`.

Literal 2v + b says that variable v is b. A reason is a neuron's variable, or -1 - i for clause i.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.steps.flat import Integers
from threshlogic.evidence.steps.replay import CHANGE, END, KEEP
from threshlogic.kernels import Record, inlined, kernel, zeros
from threshlogic.synthesis.engine.chance import Dice, roll
from threshlogic.synthesis.engine.window import LEAF, MAX_EDGES, MAX_VARIABLES, TARGET, Window, twin
from threshlogic.synthesis.engine.work import LOG_SIZE, NONE, Log, write

PROVED, REFUTED, UNDECIDED = range(3)
UNSET = -1
NO_REASON = MAX_VARIABLES
MAX_CLAUSES = 4096
MAX_LITERALS = 1 << 16


class Prover(Record):
    conflicts_left: int = 0
    active: int = 0  # how many variables matter to the goal
    assigned: int = 0
    propagated: int = 0
    logged: int = 0  # how much of the trail's level 0 is in the log
    depth: int = 0
    clauses: int = 0
    bump: float = 0.0
    variable: Integers = zeros(MAX_VARIABLES)  # those that matter
    value: Integers = zeros(MAX_VARIABLES)  # after REFUTED, the failing row
    phase: Integers = zeros(MAX_VARIABLES)
    activity: NDArray[np.float64] = zeros(MAX_VARIABLES, dtype=np.float64)
    reason: Integers = zeros(MAX_VARIABLES)
    place: Integers = zeros(MAX_VARIABLES)  # on the trail
    level: Integers = zeros(MAX_VARIABLES)
    seen: Integers = zeros(MAX_VARIABLES)
    trail: Integers = zeros(MAX_VARIABLES)
    hints: Integers = zeros(MAX_VARIABLES + 1)
    causes: Integers = zeros(MAX_VARIABLES)
    least: Integers = zeros(MAX_VARIABLES)  # the bounds of each neuron's sum, less its threshold
    greatest: Integers = zeros(MAX_VARIABLES)
    heaviest: Integers = zeros(MAX_VARIABLES)
    first_use: Integers = zeros(MAX_VARIABLES)  # the head of a list of the edges that read it
    next_use: Integers = zeros(MAX_EDGES, dtype=np.int32)
    user: Integers = zeros(MAX_EDGES, dtype=np.int32)
    clause_start: Integers = zeros(MAX_CLAUSES + 1)
    literal: Integers = zeros(MAX_LITERALS + MAX_VARIABLES, dtype=np.int32)
    first_watch: Integers = zeros(2 * MAX_VARIABLES)  # watch 2i + j is on literal j of clause i
    next_watch: Integers = zeros(2 * MAX_CLAUSES, dtype=np.int32)


@kernel
def prove(sat: Prover, win: Window, log: Log, dice: Dice, conflicts: int) -> int:
    """Decide whether the target's twin may replace it. If so, the step is in the log."""
    before, outcome = log.length, PROVED
    _write_change(win, log)
    sat.conflicts_left = conflicts
    first = roll(dice, 2)
    for changed in (win.partner, TARGET):
        for old in (first, 1 - first):
            if outcome == PROVED and changed != NONE:
                outcome = _prove_flip_harmless(sat, win, log, dice, 2 * changed + old)
    write(log, END)
    if outcome == PROVED and log.length > LOG_SIZE:
        outcome = UNDECIDED
    if outcome != PROVED:
        log.length = before
    return outcome


@kernel
def write_definition(win: Window, log: Log, variable: int) -> None:
    write(log, win.fanin_count[variable])
    write(log, win.threshold[variable])
    for edge in range(win.start[variable], win.start[variable] + win.fanin_count[variable]):
        write(log, win.signal[win.source[edge]])
        write(log, win.weight[edge])


@kernel
def _write_change(win: Window, log: Log) -> None:
    write(log, CHANGE)
    write(log, 1 + win.affected)
    for variable in range(TARGET, TARGET + 1 + win.affected):
        write(log, win.signal[variable])
        if variable == TARGET or variable == win.partner:
            write_definition(win, log, twin(win, variable))
        else:
            write(log, KEEP)


@kernel
def _prove_flip_harmless(sat: Prover, win: Window, log: Log, dice: Dice, flip: int) -> int:
    """Show that a changed neuron never flips from a literal, or else that no root flips when it does."""
    before, changed = log.length, flip >> 1
    outcome = _refute(sat, win, log, dice, flip, flip)
    if outcome != REFUTED or win.is_root[changed]:
        return outcome
    log.length = before
    for root_flip in range(2 * changed + 2, 2 * (TARGET + 1 + win.affected)):
        if win.is_root[root_flip >> 1]:
            outcome = _refute(sat, win, log, dice, flip, root_flip)
            if outcome != PROVED:
                return outcome
    return PROVED


@kernel
def _refute(sat: Prover, win: Window, log: Log, dice: Dice, flip: int, root_flip: int) -> int:
    """Try to refute one goal: that two literals hold before the change, and neither after it."""
    _load(sat, win, dice, flip >> 1, root_flip >> 1)
    for literal in (flip, root_flip):
        variable, value = literal >> 1, literal & 1
        write(log, win.signal[variable])
        write(log, value)
        if sat.value[variable] == UNSET:
            _assign(sat, win, variable, value, NO_REASON)
            _assign(sat, win, twin(win, variable), 1 - value, NO_REASON)
    conflict = NO_REASON
    for i in range(sat.active):
        if conflict == NO_REASON and win.fanin_count[sat.variable[i]] != LEAF:
            conflict = _propagate_neuron(sat, win, sat.variable[i])
    while True:
        if conflict == NO_REASON:
            conflict = _propagate(sat, win)
        if sat.depth == 0:
            _write_facts(sat, win, log, conflict)
        if conflict == NO_REASON:
            if not _decide(sat, win):
                return REFUTED
        elif sat.depth == 0:
            return PROVED
        elif (
            sat.conflicts_left <= 0
            or sat.clauses == MAX_CLAUSES
            or sat.clause_start[sat.clauses] > MAX_LITERALS
        ):
            return UNDECIDED
        else:
            _learn(sat, win, log, conflict)
            conflict = NO_REASON


@kernel
def _load(sat: Prover, win: Window, dice: Dice, changed: int, root: int) -> None:
    """Start afresh on the variables that two neurons and their twins depend on."""
    sat.active = sat.assigned = sat.propagated = sat.logged = sat.depth = sat.clauses = 0
    sat.bump = 1.0
    for variable in range(win.size):
        sat.value[variable], sat.seen[variable], sat.first_use[variable] = UNSET, 0, NONE
        sat.activity[variable] = 0.0
    for variable in (changed, twin(win, changed), root, twin(win, root)):
        _activate(sat, variable, 1.0)
    done = 0
    while done < sat.active:
        variable = sat.variable[done]
        done += 1
        least = greatest = -win.threshold[variable]
        heaviest, start = 0, win.start[variable]
        for edge in range(start, start + win.fanin_count[variable]):
            weight = int(win.weight[edge])
            least, greatest = least + min(weight, 0), greatest + max(weight, 0)
            heaviest = max(heaviest, abs(weight))
        for edge in range(start, start + win.fanin_count[variable]):
            source = win.source[edge]
            sat.next_use[edge], sat.user[edge], sat.first_use[source] = sat.first_use[source], variable, edge
            _activate(sat, source, sat.activity[variable] * abs(win.weight[edge]) / (greatest - least + 1))
        sat.least[variable], sat.greatest[variable], sat.heaviest[variable] = least, greatest, heaviest
    for i in range(sat.active):
        variable = sat.variable[i]
        sat.seen[variable], sat.phase[variable] = 0, roll(dice, 2)
        sat.first_watch[2 * variable] = sat.first_watch[2 * variable + 1] = NONE


@inlined
def _activate(sat: Prover, variable: int, influence: float) -> None:
    sat.activity[variable] += influence
    if not sat.seen[variable]:
        sat.seen[variable], sat.variable[sat.active] = 1, variable
        sat.active += 1


@inlined
def _shift_bounds(sat: Prover, win: Window, variable: int, sign: int) -> None:
    """Tighten (sign 1) or loosen (-1) the bounds of the neurons that read an assigned variable."""
    edge, value = sat.first_use[variable], sat.value[variable]
    while edge != NONE:
        weight, user = int(win.weight[edge]), sat.user[edge]
        sat.least[user] += sign * (weight * value - min(weight, 0))
        sat.greatest[user] += sign * (weight * value - max(weight, 0))
        edge = sat.next_use[edge]


@inlined
def _assign(sat: Prover, win: Window, variable: int, value: int, reason: int) -> None:
    sat.value[variable], sat.reason[variable], sat.level[variable] = value, reason, sat.depth
    sat.place[variable], sat.trail[sat.assigned] = sat.assigned, variable
    sat.assigned += 1
    _shift_bounds(sat, win, variable, 1)


@kernel
def _backtrack(sat: Prover, win: Window, depth: int) -> None:
    while sat.level[sat.trail[sat.assigned - 1]] > depth:
        sat.assigned -= 1
        variable = sat.trail[sat.assigned]
        _shift_bounds(sat, win, variable, -1)
        sat.phase[variable], sat.value[variable] = sat.value[variable], UNSET
    sat.depth, sat.propagated = depth, sat.assigned


@kernel
def _decide(sat: Prover, win: Window) -> bool:
    chosen, best = NONE, -1.0
    for i in range(sat.active):
        variable = sat.variable[i]
        score = sat.activity[variable] if sat.value[variable] == UNSET else -1.0
        chosen, best = variable if score > best else chosen, max(score, best)
    if chosen != NONE:
        sat.depth += 1
        _assign(sat, win, chosen, sat.phase[chosen], NO_REASON)
    return chosen != NONE


@kernel
def _propagate(sat: Prover, win: Window) -> int:
    """Assign all that is forced. Returns the constraint in conflict, or NO_REASON."""
    conflict = NO_REASON
    while conflict == NO_REASON and sat.propagated < sat.assigned:
        variable = sat.trail[sat.propagated]
        sat.propagated += 1
        conflict = _propagate_clauses(sat, win, 2 * variable + 1 - sat.value[variable])
        if conflict == NO_REASON and win.fanin_count[variable] != LEAF:
            conflict = _propagate_neuron(sat, win, variable)
        edge = sat.first_use[variable]
        while conflict == NO_REASON and edge != NONE:
            conflict = _propagate_neuron(sat, win, int(sat.user[edge]))
            edge = sat.next_use[edge]
    return conflict


@inlined
def _propagate_neuron(sat: Prover, win: Window, neuron: int) -> int:
    fires = sat.value[neuron]
    if fires == UNSET:
        if sat.least[neuron] >= 0 or sat.greatest[neuron] < 0:
            _assign(sat, win, neuron, 1 if sat.least[neuron] >= 0 else 0, neuron)
        return NO_REASON
    slack = sat.greatest[neuron] if fires else -1 - sat.least[neuron]
    if slack < 0:
        return neuron
    if slack < sat.heaviest[neuron] and slack < sat.greatest[neuron] - sat.least[neuron]:
        for edge in range(win.start[neuron], win.start[neuron] + win.fanin_count[neuron]):
            source, weight = int(win.source[edge]), win.weight[edge]
            if abs(weight) > slack and sat.value[source] == UNSET:
                _assign(sat, win, source, fires if weight > 0 else 1 - fires, neuron)
    return NO_REASON


@inlined
def _is_false(sat: Prover, literal: int) -> bool:
    return bool(sat.value[literal >> 1] == 1 - (literal & 1))


@inlined
def _watch(sat: Prover, watch: int, literal: int) -> None:
    sat.next_watch[watch], sat.first_watch[literal] = sat.first_watch[literal], watch


@kernel
def _propagate_clauses(sat: Prover, win: Window, false: int) -> int:
    """Visit the clauses that watch a literal which has just become false."""
    watch, conflict = int(sat.first_watch[false]), NO_REASON
    sat.first_watch[false] = NONE
    while watch != NONE:
        clause, after = watch >> 1, int(sat.next_watch[watch])
        start, end = sat.clause_start[clause], sat.clause_start[clause + 1]
        mine, other = start + (watch & 1), int(sat.literal[start + 1 - (watch & 1)])
        if conflict == NO_REASON and sat.value[other >> 1] != other & 1:
            at = start + 2
            while at < end and _is_false(sat, sat.literal[at]):
                at += 1
            if at < end:
                sat.literal[mine], sat.literal[at] = sat.literal[at], false
            elif _is_false(sat, other):
                conflict = -1 - clause
            else:
                _assign(sat, win, other >> 1, other & 1, -1 - clause)
        _watch(sat, watch, sat.literal[mine])
        watch = after
    return conflict


@kernel
def _explain(sat: Prover, win: Window, reason: int, implied: int) -> int:
    """List in `causes` the variables from which a constraint forced `implied`, or a conflict if NONE."""
    count = 0
    if reason < 0:
        for at in range(sat.clause_start[-1 - reason], sat.clause_start[-reason]):
            if sat.literal[at] >> 1 != implied:
                sat.causes[count] = sat.literal[at] >> 1
                count += 1
        return count
    before = sat.assigned if implied == NONE else sat.place[implied]
    fires = 1 - sat.value[reason] if implied == reason else sat.value[reason]
    if implied != reason:
        sat.causes[0], count = reason, 1
    # `spare` is by how much the fan-ins overshoot a conflict; light ones within it need no mention.
    side, start = 2 * fires - 1, win.start[reason]
    spare = side * win.threshold[reason] - fires
    for edge in range(start, start + win.fanin_count[reason]):
        source, weight = win.source[edge], side * int(win.weight[edge])
        if source == implied:
            spare -= weight * (1 - sat.value[source])
        elif sat.value[source] != UNSET and sat.place[source] < before:
            spare -= weight * sat.value[source]
        else:
            spare -= max(weight, 0)
    for edge in range(start + win.fanin_count[reason] - 1, start - 1, -1):
        source, weight = win.source[edge], side * int(win.weight[edge])
        if sat.value[source] == (0 if weight > 0 else 1) and sat.place[source] < before:
            if abs(weight) <= spare and sat.level[source] and not sat.seen[source]:
                spare -= abs(weight)
            else:
                sat.causes[count] = source
                count += 1
    return count


@kernel
def _learn(sat: Prover, win: Window, log: Log, conflict: int) -> None:
    """Resolve back to the first unique implication point, log that clause, and assert it."""
    start = sat.clause_start[sat.clauses]
    end, hints, pending, place, variable, reason = start + 1, 0, 0, sat.assigned, NONE, conflict
    while True:
        sat.hints[hints] = reason
        hints += 1
        for i in range(_explain(sat, win, reason, variable)):
            cause = sat.causes[i]
            if sat.level[cause] and not sat.seen[cause]:
                sat.seen[cause] = 1
                sat.activity[cause] += sat.bump
                if sat.level[cause] == sat.depth:
                    pending += 1
                else:
                    sat.literal[end] = 2 * cause + 1 - sat.value[cause]
                    end += 1
        place -= 1
        while not sat.seen[sat.trail[place]]:
            place -= 1
        variable, pending = sat.trail[place], pending - 1
        sat.seen[variable], reason = 0, sat.reason[variable]
        if pending == 0:
            break
    sat.literal[start] = 2 * variable + 1 - sat.value[variable]
    _write_lemma(sat, win, log, start, end, hints)
    _assert_clause(sat, win, start, end)


@kernel
def _assert_clause(sat: Prover, win: Window, start: int, end: int) -> None:
    """Keep a learnt clause, go back to where its first literal is forced, and assign that."""
    clause, depth = sat.clauses, 0
    for at in range(start + 1, end):
        literal = sat.literal[at]
        sat.seen[literal >> 1] = 0
        if sat.level[literal >> 1] > depth:
            depth = sat.level[literal >> 1]
            sat.literal[at], sat.literal[start + 1] = sat.literal[start + 1], literal
    if end - start > 1:
        for i in range(2):
            _watch(sat, 2 * clause + i, sat.literal[start + i])
    sat.clauses, sat.clause_start[clause + 1] = clause + 1, end
    sat.conflicts_left, sat.bump = sat.conflicts_left - 1, sat.bump * 1.05
    _backtrack(sat, win, depth)
    _assign(sat, win, int(sat.literal[start]) >> 1, int(sat.literal[start]) & 1, -1 - clause)


@inlined
def _logged_name(win: Window, reason: int) -> int:
    """A variable or a clause as the log names it."""
    return reason if reason < 0 else int(2 * win.signal[reason] + (reason >= win.first_twin))


@kernel
def _write_lemma(sat: Prover, win: Window, log: Log, start: int, end: int, hints: int) -> None:
    write(log, end - start)
    for at in range(start, end):
        write(log, 2 * _logged_name(win, sat.literal[at] >> 1) + (sat.literal[at] & 1))
    write(log, hints)
    for i in range(hints - 1, -1, -1):
        write(log, _logged_name(win, sat.hints[i]))


@kernel
def _write_facts(sat: Prover, win: Window, log: Log, conflict: int) -> None:
    """Log what the goal alone has forced since last time, and its conflict if there is one."""
    sat.hints[0], hints = conflict, 0 if conflict == NO_REASON else 1
    for place in range(sat.assigned - 1, sat.logged - 1, -1):
        if sat.reason[sat.trail[place]] != NO_REASON:
            sat.hints[hints] = sat.reason[sat.trail[place]]
            hints += 1
    sat.logged = sat.assigned
    if hints:
        _write_lemma(sat, win, log, 0, 0, hints)
