"""Conflict-driven search on neurons themselves, for the many small questions of a sweep.

A general SAT solver spends more on being handed such a question than on answering it. This one reads
the miter in place. A neuron propagates by bounds on its sum, and is explained as a clause only when
a conflict asks. Decisions go only to the fan-ins of neurons whose values are not yet justified.

A question starts in a *window*: the neurons below just one of its two signals. The signals that they
read are free, and the window widens only when that lets the question be satisfied. Learnt clauses
outlive their question, which is what carries a proof across stretches with no equal signals, but they
assign nothing outside the window.

Every learnt clause goes to a log with its hints, in the form that `evidence.lemmas` checks.
"""

from __future__ import annotations

from threshlogic.evidence.miter import Flat
from threshlogic.kernels import inlined
from threshlogic.solvers.learning import learn, refute
from threshlogic.solvers.search import (
    ARENA,
    BODY,
    BORDER,
    CONFLICTS,
    DEPTH,
    HEAD,
    INSIDE,
    KEPT,
    LEVEL,
    LEVEL_START,
    NEXT,
    NO_TERM,
    NONE,
    OUTSIDE,
    PHASE,
    QUEUED,
    READER,
    REDUCE_EVERY,
    SCOPE,
    SEEN,
    SIZE,
    SLOT,
    TOP,
    TOUCHED,
    TRAIL,
    WIDENED,
    WINDOW,
    WORK,
    Search,
    add_watch,
    assign,
    backtrack,
    dequeue,
    enqueue,
    log_is_full,
    open_level,
    reduce,
    touch,
)

SATISFIABLE, REFUTED, GAVE_UP, PAUSED = range(4)
_FIRST_WINDOW = 300  # neurons
_WIDENINGS = 30  # after which every neuron that gets a value joins the window
_RESTART = 64


@inlined
def solve(flat: Flat, s: Search, a: int, b: int, conflicts: int, work: int) -> int:
    """Can two literals both be true? Stops when the counts of conflicts or of work reach their limits.

    After SATISFIABLE, the trail holds values that justify both, until `backtrack` is called. After
    REFUTED, the last step of the log is the lemma that one of the two is false.
    """
    restart = s.tally[CONFLICTS] + _RESTART
    while True:
        conflict = _propagate(flat, s)
        if conflict != NONE and s.tally[DEPTH] > 1:
            learn(flat, s, conflict)
            s.tally[CONFLICTS] += 1
            if s.tally[WORK] >= work or log_is_full(s):
                return PAUSED
            if s.tally[CONFLICTS] >= conflicts:
                return GAVE_UP
            if s.tally[ARENA] > s.tally[KEPT] + REDUCE_EVERY:
                backtrack(s, 0)
            elif s.tally[CONFLICTS] >= restart:
                restart = s.tally[CONFLICTS] + _RESTART
                backtrack(s, 1)
        elif conflict != NONE or (s.tally[DEPTH] == 0 and (s.true[a ^ 1] or s.true[b ^ 1] or a == b ^ 1)):
            refute(flat, s, conflict, a, b)
            return REFUTED
        elif s.tally[DEPTH] == 0:
            if s.tally[ARENA] > s.tally[KEPT] + REDUCE_EVERY:
                reduce(s)
            open_level(s)
            assign(s, a, NONE)
            assign(s, b, NONE)
        elif not _decide(flat, s) and not _widen(flat, s):
            return SATISFIABLE


@inlined
def open_window(flat: Flat, s: Search, a: int, b: int) -> None:
    """Start a question about two signals. Going down from both, stop at the signals that both reach."""
    for at in range(s.tally[TOUCHED]):
        state = s.state[s.lists[WINDOW, at]]
        state[SCOPE], state[SLOT], state[READER] = OUTSIDE, 0, NO_TERM
    s.tally[QUEUED] = s.tally[TOUCHED] = s.tally[WIDENED] = 0
    s.activity[0] = 1
    _reach(s, a, 1)
    _reach(s, b, 2)
    room = _FIRST_WINDOW
    while s.tally[QUEUED]:
        signal = dequeue(s)
        sides, s.state[signal, SEEN] = s.state[signal, SEEN], 0
        s.activity[signal] += 0.5
        if room and (sides != 3 or signal in (a, b)):
            room -= 1
            _activate(flat, s, signal)
            for term in range(flat.start[signal], flat.start[signal + 1]):
                _reach(s, flat.literal[term] >> 1, sides)


@inlined
def _reach(s: Search, signal: int, sides: int) -> None:
    if signal:
        touch(s, signal)
        enqueue(s, signal)
        s.state[signal, SEEN] |= sides


@inlined
def _widen(flat: Flat, s: Search) -> bool:
    """Take in the neurons on the border that have values, and start again. False if there are none."""
    widened = False
    for at in range(s.lists[LEVEL_START, 0], s.tally[TOP]):
        signal = s.lists[TRAIL, at] >> 1
        if signal >= flat.first and s.state[signal, SCOPE] == BORDER:
            _activate(flat, s, signal)
            widened = True
    if widened:
        s.tally[WIDENED] += 1
        backtrack(s, 0)
    return widened


@inlined
def _propagate(flat: Flat, s: Search) -> int:
    """Assign what is forced. Returns the reason of a conflict, or NONE."""
    conflict = NONE
    while conflict == NONE and s.tally[HEAD] < s.tally[TOP]:
        literal = s.lists[TRAIL, s.tally[HEAD]]
        signal = literal >> 1
        s.tally[HEAD] += 1
        if s.state[signal, SCOPE] == BORDER and s.tally[WIDENED] >= _WIDENINGS:
            _activate(flat, s, signal)
        neuron, term = signal, s.state[signal, READER]
        while conflict == NONE:
            if neuron >= flat.first and s.state[neuron, SCOPE] == INSIDE:
                conflict = _visit(flat, s, neuron)
            if term == NO_TERM:
                break
            neuron, term = s.links[term, 1], s.links[term, 0]
        if conflict == NONE and s.watch[literal ^ 1]:
            conflict = _visit_clauses(s, literal ^ 1)
    return conflict


@inlined
def _activate(flat: Flat, s: Search, signal: int) -> None:
    """Move a signal from the border into the window, where its fan-ins know that it reads them."""
    s.state[signal, SCOPE] = INSIDE
    for term in range(flat.start[signal], flat.start[signal + 1]):
        source = flat.literal[term] >> 1
        if source:
            touch(s, source)
            s.links[term, 0], s.links[term, 1] = s.state[source, READER], signal
            s.state[source, READER] = term


@inlined
def _bounds(flat: Flat, s: Search, neuron: int) -> tuple[int, int]:
    """By how much a neuron's least and greatest sums exceed what it needs."""
    least = -flat.need[neuron]
    greatest = least + flat.total[neuron]
    for term in range(flat.start[neuron], flat.start[neuron + 1]):
        least += flat.weight[term] * s.true[flat.literal[term]]
        greatest -= flat.weight[term] * s.true[flat.literal[term] ^ 1]
    s.tally[WORK] += flat.start[neuron + 1] - flat.start[neuron]
    return least, greatest


@inlined
def _visit(flat: Flat, s: Search, neuron: int) -> int:
    least, greatest = _bounds(flat, s, neuron)
    if least >= 0 or greatest < 0:
        if s.true[2 * neuron + (least >= 0)]:
            return int(neuron)
        assign(s, 2 * neuron + (least < 0), neuron)
    elif s.true[2 * neuron] or s.true[2 * neuron + 1]:
        silent = s.true[2 * neuron + 1]
        spare = -1 - least if silent else greatest
        for term in range(flat.start[neuron], flat.start[neuron + 1]):
            literal = flat.literal[term] ^ silent
            if not s.true[literal] and not s.true[literal ^ 1]:
                if flat.weight[term] > spare:
                    assign(s, literal, neuron)
                else:
                    enqueue(s, literal >> 1)
    return NONE


@inlined
def _visit_clauses(s: Search, false: int) -> int:
    conflict, clause, arena = NONE, s.watch[false], s.arena
    s.watch[false] = NONE
    while clause != NONE:
        side = int(arena[clause + BODY] != false)
        following, other = arena[clause + NEXT + side], arena[clause + BODY + 1 - side]
        s.tally[WORK] += 2
        if conflict == NONE and not s.true[other] and (s.state[other >> 1, SCOPE] or s.true[other ^ 1]):
            for at in range(clause + BODY + 2, clause + BODY + arena[clause + SIZE]):
                if not s.true[arena[at] ^ 1]:
                    arena[clause + BODY + side], arena[at] = arena[at], false
                    break
            else:
                if s.true[other ^ 1]:
                    conflict = -1 - clause
                else:
                    assign(s, other, -1 - clause)
        add_watch(s, clause, side)
        clause = following
    return conflict


@inlined
def _decide(flat: Flat, s: Search) -> bool:
    """Set the most active signal that an unjustified neuron reads: as it last was, or else to help."""
    while s.tally[QUEUED]:
        signal = dequeue(s)
        term = NO_TERM if s.true[2 * signal] or s.true[2 * signal + 1] else s.state[signal, READER]
        while term != NO_TERM:
            neuron = s.links[term, 1]
            if (s.true[2 * neuron] or s.true[2 * neuron + 1]) and s.state[neuron, LEVEL]:
                least, greatest = _bounds(flat, s, neuron)
                if least < 0 <= greatest:
                    open_level(s)
                    assign(s, s.state[signal, PHASE] or flat.literal[term] ^ s.true[2 * neuron + 1], NONE)
                    return True
            term = s.links[term, 0]
    return False
