"""Conflict-driven search on neurons themselves, for the many small questions of a sweep.

A general SAT solver spends more on being handed such a question than on answering it. This one reads
the miter in place. A neuron propagates by bounds on its sum, and is explained as a clause only when
a conflict asks. It joins the search when it first gets a value, and decisions go only to the fan-ins
of neurons whose values are not yet justified, so a question touches no more than it needs.

Every learnt clause goes to a log with its hints, in the form that `evidence.lemmas` checks. A reason
is a neuron's signal, or -1 - the place of a clause in `arena`. Level 1 holds the two assumptions.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.lemmas import LEMMA, Log
from threshlogic.evidence.miter import Flat
from threshlogic.kernels import kernel

Ints = NDArray[np.int32]

NONE = 0  # as a reason, a conflict or a place in `arena`
SATISFIABLE, REFUTED, GAVE_UP, PAUSED = range(4)
# The columns of `Search.state`
LEVEL, REASON, POSITION, SEEN, ACTIVE, READER, SLOT, PHASE = range(8)
# The entries of `Search.count`
TOP, HEAD, DEPTH, QUEUED, ACTIVATED, ARENA, WORK, CONFLICTS, LOGGED, STEPS, LITERALS, HINTS, PENDING = range(
    13
)
# A clause in `arena`: its step in the log, its size, the next clause for each watch, its literals
_STEP, _SIZE, _NEXT, _BODY = 0, 1, 2, 4

_END = -1
_ARENA_SIZE = 1 << 23
_LOG_SIZE = 1 << 20
_RESTART = 64
_DECAY = 0.95


class Search(NamedTuple):
    true: NDArray[np.int8]  # (2 * signals,)
    state: Ints  # (signals, 8)
    links: Ints  # (terms, 2) the next term that reads the same signal, and this one's neuron
    watch: Ints  # (2 * signals,) the first clause that watches a literal
    arena: Ints
    lists: Ints  # (6, signals + 2)
    activity: NDArray[np.float64]  # (signals,); the entry of signal 0 is the size of a bump
    count: NDArray[np.int64]
    log: Log


# The rows of `Search.lists`
TRAIL, _LEVEL_START, _HEAP, _ACTIVATED, _BECAUSE, _LEARNT = range(6)


def new_search(flat: Flat) -> Search:
    signals, room = len(flat.need), _LOG_SIZE + 8 * len(flat.need)
    search = Search(
        np.zeros(2 * signals, np.int8),
        np.zeros((signals, 8), np.int32),
        np.zeros((len(flat.literal), 2), np.int32),
        np.zeros(2 * signals, np.int32),
        np.zeros(_ARENA_SIZE + room, np.int32),
        np.zeros((6, max(signals, len(flat.literal)) + 2), np.int32),
        np.zeros(signals),
        np.zeros(13, np.int64),
        Log(np.zeros((room, 3), np.int32), np.zeros(room, np.int32), np.zeros(room, np.int32)),
    )
    search.state[:, READER] = _END
    search.true[1] = search.count[ARENA] = search.activity[0] = 1
    return search


def drain_log(s: Search) -> Log:
    """Take the steps that were logged since the last call."""
    part = Log(*(array[: s.count[end]].copy() for array, end in zip(s.log, (STEPS, LITERALS, HINTS))))
    s.count[STEPS : HINTS + 1] = 0
    return part


@kernel
def log_is_full(s: Search) -> bool:
    return bool(max(s.count[STEPS], s.count[LITERALS], s.count[HINTS]) > _LOG_SIZE)


@kernel
def log_literal(s: Search, literal: int) -> None:
    s.log.literals[s.count[LITERALS]] = literal
    s.count[LITERALS] += 1


@kernel
def log_hint(s: Search, hint: int) -> None:
    s.log.hints[s.count[HINTS]] = hint
    s.count[HINTS] += 1
    s.count[PENDING] += 1


@kernel
def log_step(s: Search, kind: int, literals: int) -> None:
    """End a step that has the last few literals, and the hints since the step before."""
    step = s.log.steps[s.count[STEPS]]
    step[0], step[1], step[2] = kind, literals, s.count[PENDING]
    s.count[PENDING] = 0
    s.count[STEPS] += 1
    s.count[LOGGED] += 1


@kernel
def _log_reason(s: Search, reason: int) -> None:
    log_hint(s, reason if reason > 0 else -1 - s.arena[-1 - reason + _STEP])


@kernel
def solve(flat: Flat, s: Search, a: int, b: int, conflicts: int, work: int) -> int:
    """Can two literals both be true? Stops when the counts of conflicts or of work reach their limits.

    After SATISFIABLE, the trail holds values that justify both, until `backtrack` is called. After
    REFUTED, the last step of the log is the lemma that one of the two is false.
    """
    restart = s.count[CONFLICTS] + _RESTART
    while True:
        conflict = _propagate(flat, s)
        if conflict != NONE and s.count[DEPTH] > 1:
            _learn(flat, s, conflict)
            s.count[CONFLICTS] += 1
            if s.count[CONFLICTS] >= conflicts or s.count[ARENA] > _ARENA_SIZE:
                return GAVE_UP
            if s.count[WORK] >= work or log_is_full(s):
                return PAUSED
            if s.count[CONFLICTS] >= restart and s.count[DEPTH] > 1:
                restart = s.count[CONFLICTS] + _RESTART
                backtrack(s, 1)
        elif conflict != NONE or (s.count[DEPTH] == 0 and (s.true[a ^ 1] or s.true[b ^ 1] or a == b ^ 1)):
            _refute(flat, s, conflict, a, b)
            return REFUTED
        elif s.count[DEPTH] == 0:
            _open_level(s)
            _assign(s, a, NONE)
            _assign(s, b, NONE)
        elif not _decide(flat, s):
            return SATISFIABLE


@kernel
def forget(s: Search) -> None:
    """Drop all clauses, values and activities, so that the next question starts small."""
    for at in range(s.count[TOP]):
        s.true[s.lists[TRAIL, at]] = 0
        _reset(s, s.lists[TRAIL, at] >> 1)
    for at in range(s.count[ACTIVATED]):
        _reset(s, s.lists[_ACTIVATED, at])
    s.count[TOP] = s.count[HEAD] = s.count[DEPTH] = s.count[QUEUED] = s.count[ACTIVATED] = 0
    s.count[ARENA] = s.activity[0] = 1


@kernel
def _reset(s: Search, signal: int) -> None:
    s.state[signal, ACTIVE] = s.state[signal, SLOT] = s.watch[2 * signal] = s.watch[2 * signal + 1] = 0
    s.state[signal, READER] = _END


@kernel
def backtrack(s: Search, level: int) -> None:
    if s.count[DEPTH] > level:
        start = s.lists[_LEVEL_START, level]
        for at in range(start, s.count[TOP]):
            literal = s.lists[TRAIL, at]
            s.true[literal] = 0
            if level:
                _enqueue(s, literal >> 1)
        s.count[TOP] = s.count[HEAD] = start
        s.count[DEPTH] = level


@kernel
def _open_level(s: Search) -> None:
    s.lists[_LEVEL_START, s.count[DEPTH]] = s.count[TOP]
    s.count[DEPTH] += 1


@kernel
def _assign(s: Search, literal: int, reason: int) -> None:
    if s.true[literal]:
        return
    state = s.state[literal >> 1]
    s.true[literal] = 1
    state[LEVEL], state[REASON], state[POSITION], state[PHASE] = s.count[DEPTH], reason, s.count[TOP], literal
    s.lists[TRAIL, s.count[TOP]] = literal
    s.count[TOP] += 1
    if s.count[DEPTH] == 0 and reason != NONE:
        _log_reason(s, reason)
        log_literal(s, literal)
        log_step(s, LEMMA, 1)


@kernel
def _propagate(flat: Flat, s: Search) -> int:
    """Assign what is forced. Returns the reason of a conflict, or NONE."""
    conflict = NONE
    while conflict == NONE and s.count[HEAD] < s.count[TOP]:
        literal = s.lists[TRAIL, s.count[HEAD]]
        signal = literal >> 1
        s.count[HEAD] += 1
        if s.state[signal, ACTIVE] < 2:
            _activate(flat, s, signal)
        neuron, term = signal, s.state[signal, READER]
        while conflict == NONE:
            if neuron >= flat.first:
                conflict = _visit(flat, s, neuron)
            if term == _END:
                break
            neuron, term = s.links[term, 1], s.links[term, 0]
        if conflict == NONE and s.watch[literal ^ 1]:
            conflict = _visit_clauses(s, literal ^ 1)
    return conflict


@kernel
def _activate(flat: Flat, s: Search, signal: int) -> None:
    """Let a signal's fan-ins know that it reads them."""
    _touch(s, signal)
    s.state[signal, ACTIVE] = 2
    for term in range(flat.start[signal], flat.start[signal + 1]):
        source = flat.literal[term] >> 1
        if source:
            _touch(s, source)
            s.links[term, 0], s.links[term, 1] = s.state[source, READER], signal
            s.state[source, READER] = term


@kernel
def _touch(s: Search, signal: int) -> None:
    if not s.state[signal, ACTIVE]:
        s.state[signal, ACTIVE] = 1
        s.activity[signal] = signal * 1e-12  # before any conflict, stay near the top
        s.lists[_ACTIVATED, s.count[ACTIVATED]] = signal
        s.count[ACTIVATED] += 1


@kernel
def _bounds(flat: Flat, s: Search, neuron: int) -> tuple[int, int]:
    """By how much a neuron's least and greatest sums exceed what it needs."""
    least = -flat.need[neuron]
    greatest = least + flat.total[neuron]
    for term in range(flat.start[neuron], flat.start[neuron + 1]):
        least += flat.weight[term] * s.true[flat.literal[term]]
        greatest -= flat.weight[term] * s.true[flat.literal[term] ^ 1]
    s.count[WORK] += flat.start[neuron + 1] - flat.start[neuron]
    return least, greatest


@kernel
def _visit(flat: Flat, s: Search, neuron: int) -> int:
    least, greatest = _bounds(flat, s, neuron)
    if least >= 0 or greatest < 0:
        if s.true[2 * neuron + (least >= 0)]:
            return int(neuron)
        _assign(s, 2 * neuron + (least < 0), neuron)
    elif s.true[2 * neuron] or s.true[2 * neuron + 1]:
        silent = s.true[2 * neuron + 1]
        spare = -1 - least if silent else greatest
        for term in range(flat.start[neuron], flat.start[neuron + 1]):
            literal = flat.literal[term] ^ silent
            if not s.true[literal] and not s.true[literal ^ 1]:
                if flat.weight[term] > spare:
                    _assign(s, literal, neuron)
                else:
                    _enqueue(s, literal >> 1)
    return NONE


@kernel
def _visit_clauses(s: Search, false: int) -> int:
    conflict, clause, arena = NONE, s.watch[false], s.arena
    s.watch[false] = NONE
    while clause != NONE:
        side = int(arena[clause + _BODY] != false)
        following, other = arena[clause + _NEXT + side], arena[clause + _BODY + 1 - side]
        s.count[WORK] += 2
        if conflict == NONE and not s.true[other]:
            for at in range(clause + _BODY + 2, clause + _BODY + arena[clause + _SIZE]):
                if not s.true[arena[at] ^ 1]:
                    arena[clause + _BODY + side], arena[at] = arena[at], false
                    break
            else:
                if s.true[other ^ 1]:
                    conflict = -1 - clause
                else:
                    _assign(s, other, -1 - clause)
        _watch(s, clause, side)
        clause = following
    return conflict


@kernel
def _watch(s: Search, clause: int, side: int) -> None:
    literal = s.arena[clause + _BODY + side]
    s.arena[clause + _NEXT + side] = s.watch[literal]
    s.watch[literal] = clause


@kernel
def _decide(flat: Flat, s: Search) -> bool:
    """Set the most active signal that an unjustified neuron reads, so as to help that neuron."""
    while s.count[QUEUED]:
        signal = _dequeue(s)
        term = _END if s.true[2 * signal] or s.true[2 * signal + 1] else s.state[signal, READER]
        while term != _END:
            neuron = s.links[term, 1]
            if (s.true[2 * neuron] or s.true[2 * neuron + 1]) and s.state[neuron, LEVEL]:
                least, greatest = _bounds(flat, s, neuron)
                if least < 0 <= greatest:
                    _open_level(s)
                    _assign(s, flat.literal[term] ^ s.true[2 * neuron + 1], NONE)
                    return True
            term = s.links[term, 0]
    return False


@kernel
def _explain(flat: Flat, s: Search, reason: int, implied: int) -> int:
    """Put the true literals that forced `implied` in the list _BECAUSE; 0 stands for a conflict."""
    size, because = 0, s.lists[_BECAUSE]
    if reason < 0:
        clause = -1 - reason
        for at in range(clause + _BODY, clause + _BODY + s.arena[clause + _SIZE]):
            if s.arena[at] != implied:
                because[size] = s.arena[at] ^ 1
                size += 1
        return size
    # The neuron is taken to have the value that leads to a conflict, and its heaviest terms show it.
    silent = s.true[2 * reason + 1] ^ (implied >> 1 == reason)
    spare = flat.need[reason] - 1 if silent else flat.total[reason] - flat.need[reason]
    before = s.state[implied >> 1, POSITION] if implied else s.count[TOP]
    if implied >> 1 != reason:
        because[0], size = 2 * reason + silent, 1
    for term in range(flat.start[reason], flat.start[reason + 1] if implied else 0):
        if flat.literal[term] ^ silent == implied:
            spare -= flat.weight[term]
            break
    for term in range(flat.start[reason], flat.start[reason + 1]):
        harm = flat.literal[term] ^ silent ^ 1
        if spare >= 0 and s.true[harm] and (harm == 1 or s.state[harm >> 1, POSITION] < before):
            spare -= flat.weight[term]
            because[size] = harm
            size += 1
    return size


@kernel
def _refute(flat: Flat, s: Search, conflict: int, a: int, b: int) -> None:
    """Log that two assumptions cannot both hold, given the conflict that they led to."""
    if conflict != NONE:
        _resolve(flat, s, conflict, 0)
    log_literal(s, a ^ 1)
    log_literal(s, b ^ 1)
    log_step(s, LEMMA, 2)


@kernel
def _resolve(flat: Flat, s: Search, conflict: int, keep: int) -> int:
    """Resolve until `keep` literals of this level are left. Returns the size of the clause in _LEARNT."""
    size, pending, at = 1, 0, s.count[TOP]
    reason, literal = conflict, 0
    while True:
        if reason != NONE:
            _log_reason(s, reason)
            for index in range(_explain(flat, s, reason, literal)):
                cause = s.lists[_BECAUSE, index]
                if s.state[cause >> 1, LEVEL] and not s.state[cause >> 1, SEEN]:
                    s.state[cause >> 1, SEEN] = 1
                    _bump(s, cause >> 1)
                    if s.state[cause >> 1, LEVEL] == s.count[DEPTH]:
                        pending += 1
                    else:
                        s.lists[_LEARNT, size] = cause ^ 1
                        size += 1
        if pending == 0:
            return size
        at -= 1
        while not s.state[s.lists[TRAIL, at] >> 1, SEEN]:
            at -= 1
        literal = s.lists[TRAIL, at]
        reason, s.state[literal >> 1, SEEN] = s.state[literal >> 1, REASON], 0
        if pending == keep:
            s.lists[_LEARNT, 0] = literal ^ 1
            return size
        pending -= 1


@kernel
def _learn(flat: Flat, s: Search, conflict: int) -> None:
    """Learn a clause from a conflict, go back to where it forces a literal, and assign that."""
    learnt, found = s.lists[_LEARNT], _resolve(flat, s, conflict, 1)
    clause = s.count[ARENA]
    body = s.arena[clause + _BODY :]
    body[0], size, level = learnt[0], 1, 0
    for index in range(1, found):
        if not _is_redundant(flat, s, learnt[index] ^ 1):
            body[size] = learnt[index]
            if s.state[body[size] >> 1, LEVEL] > level:
                level = s.state[body[size] >> 1, LEVEL]
                body[1], body[size] = body[size], body[1]
            size += 1
    for index in range(1, found):
        s.state[learnt[index] >> 1, SEEN] = 0
    for index in range(size):
        log_literal(s, body[index])
    s.arena[clause + _STEP], s.arena[clause + _SIZE] = s.count[LOGGED], size
    log_step(s, LEMMA, size)
    backtrack(s, level)
    if size > 1:
        s.count[ARENA] += _BODY + size
        _watch(s, clause, 0)
        _watch(s, clause, 1)
    _assign(s, body[0], -1 - clause if size > 1 else NONE)
    _decay(s)


@kernel
def _is_redundant(flat: Flat, s: Search, literal: int) -> bool:
    """Whether the rest of the learnt clause forces a literal; if so, its reason becomes a hint."""
    reason = s.state[literal >> 1, REASON]
    if reason == NONE:
        return False
    for index in range(_explain(flat, s, reason, literal)):
        cause = s.lists[_BECAUSE, index] >> 1
        if s.state[cause, LEVEL] and not s.state[cause, SEEN]:
            return False
    _log_reason(s, reason)
    return True


@kernel
def _bump(s: Search, signal: int) -> None:
    s.activity[signal] += s.activity[0]
    if s.state[signal, SLOT]:
        _sift_up(s, signal, s.state[signal, SLOT])


@kernel
def _decay(s: Search) -> None:
    s.activity[0] /= _DECAY
    if s.activity[0] > 1e100:
        s.activity[0] *= 1e-100
        for at in range(s.count[ACTIVATED]):
            s.activity[s.lists[_ACTIVATED, at]] *= 1e-100


@kernel
def _enqueue(s: Search, signal: int) -> None:
    if not s.state[signal, SLOT]:
        s.count[QUEUED] += 1
        _sift_up(s, signal, s.count[QUEUED])


@kernel
def _sift_up(s: Search, signal: int, slot: int) -> None:
    heap = s.lists[_HEAP]
    while slot > 1 and s.activity[heap[slot >> 1]] < s.activity[signal]:
        heap[slot] = heap[slot >> 1]
        s.state[heap[slot], SLOT] = slot
        slot >>= 1
    heap[slot], s.state[signal, SLOT] = signal, slot


@kernel
def _dequeue(s: Search) -> int:
    """Take the most active signal off the heap, whose slots count from 1."""
    heap, size, slot = s.lists[_HEAP], s.count[QUEUED] - 1, 1
    first, last = heap[1], heap[size + 1]
    while 2 * slot <= size:
        child = 2 * slot + (2 * slot < size and s.activity[heap[2 * slot + 1]] > s.activity[heap[2 * slot]])
        heap[slot] = heap[child]
        s.state[heap[slot], SLOT] = slot
        slot = child
    _sift_up(s, last, slot)
    s.state[first, SLOT], s.count[QUEUED] = 0, size
    return int(first)
