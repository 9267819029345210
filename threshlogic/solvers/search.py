"""The state of the search in `circuit`: its trail, its clauses, its heap of signals and its log.

A reason is a neuron's signal, or -1 - the place of a clause in `arena`. Level 1 holds the two assumptions.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.lemmas import LEMMA, Log
from threshlogic.evidence.miter import Flat
from threshlogic.kernels import inlined

Ints = NDArray[np.int32]

NONE = 0  # as a reason, a conflict or a place in `arena`
# The columns of `Search.state`. A signal's height is the length of its longest path from an input.
HEIGHT, LEVEL, REASON, POSITION, SEEN, SCOPE, READER, SLOT, PHASE = range(9)
OUTSIDE, BORDER, INSIDE = range(3)  # scopes
# The entries of `Search.tally`
TOP, WORK, CONFLICTS, LOGGED, _STEPS, _LITERALS, _HINTS, _PENDING = range(8)
HEAD, DEPTH, QUEUED, TOUCHED, ARENA, KEPT, WIDENED, _COUNTS = range(8, 16)
# The rows of `Search.lists`
TRAIL, LEVEL_START, _HEAP, WINDOW, BECAUSE, LEARNT = range(6)
# A clause in `arena`: its step in the log, the reductions it will survive, its size, the next clause
# for each watch, and its literals
STEP, LIFE, SIZE, NEXT, BODY = 0, 1, 2, 3, 5

NO_TERM = -1
REDUCE_EVERY = 30_000  # words of new clauses
_MOST_KEPT = 1 << 20
_SHORT, _SHORT_LIFE = 6, 20
_LOG_SIZE = 1 << 20
_DECAY = 0.92


class Search(NamedTuple):
    true: Ints  # (2 * signals,)
    state: Ints  # (signals, 9)
    links: Ints  # (terms, 2) the next term that reads the same signal, and this one's neuron
    watch: Ints  # (2 * signals,) the first clause that watches a literal
    arena: Ints
    lists: Ints  # (6, signals + 2)
    activity: NDArray[np.float64]  # (signals,); the entry of signal 0 is the size of a bump
    tally: NDArray[np.int64]
    log: Log


def new_search(flat: Flat) -> Search:
    signals, room = len(flat.need), _LOG_SIZE + 8 * len(flat.need)
    search = Search(
        np.zeros(2 * signals, np.int32),
        np.zeros((signals, 9), np.int32),
        np.zeros((len(flat.literal), 2), np.int32),
        np.zeros(2 * signals, np.int32),
        np.zeros(_MOST_KEPT + REDUCE_EVERY + room, np.int32),
        np.zeros((6, max(signals, len(flat.literal)) + 2), np.int32),
        np.zeros(signals),
        np.zeros(_COUNTS, np.int64),
        Log(np.zeros((room, 3), np.int32), np.zeros(room, np.int32), np.zeros(room, np.int32)),
    )
    search.state[:, READER] = NO_TERM
    search.true[1] = search.tally[ARENA] = search.activity[0] = 1
    return search


def drain_log(s: Search) -> Log:
    """Take the steps that were logged since the last call."""
    part = Log(*(array[: s.tally[end]].copy() for array, end in zip(s.log, (_STEPS, _LITERALS, _HINTS))))
    s.tally[_STEPS : _HINTS + 1] = 0
    return part


@inlined
def log_is_full(s: Search) -> bool:
    return bool(max(s.tally[_STEPS], s.tally[_LITERALS], s.tally[_HINTS]) > _LOG_SIZE)


@inlined
def log_literal(s: Search, literal: int) -> None:
    s.log.literals[s.tally[_LITERALS]] = literal
    s.tally[_LITERALS] += 1


@inlined
def log_hint(s: Search, hint: int) -> None:
    s.log.hints[s.tally[_HINTS]] = hint
    s.tally[_HINTS] += 1
    s.tally[_PENDING] += 1


@inlined
def log_step(s: Search, kind: int, literals: int) -> None:
    """End a step that has the last few literals, and the hints since the step before."""
    step = s.log.steps[s.tally[_STEPS]]
    step[0], step[1], step[2] = kind, literals, s.tally[_PENDING]
    s.tally[_PENDING] = 0
    s.tally[_STEPS] += 1
    s.tally[LOGGED] += 1


@inlined
def log_reason(s: Search, reason: int) -> None:
    if reason < 0:
        s.arena[-1 - reason + LIFE] = 2
        reason = -1 - s.arena[-1 - reason + STEP]
    log_hint(s, reason)


@inlined
def backtrack(s: Search, level: int) -> None:
    if s.tally[DEPTH] > level:
        start = s.lists[LEVEL_START, level]
        for at in range(start, s.tally[TOP]):
            literal = s.lists[TRAIL, at]
            s.true[literal] = 0
            if level and s.state[literal >> 1, SCOPE]:
                enqueue(s, literal >> 1)
        s.tally[TOP] = s.tally[HEAD] = start
        s.tally[DEPTH] = level


@inlined
def open_level(s: Search) -> None:
    s.lists[LEVEL_START, s.tally[DEPTH]] = s.tally[TOP]
    s.tally[DEPTH] += 1


@inlined
def assign(s: Search, literal: int, reason: int) -> None:
    if s.true[literal]:
        return
    state = s.state[literal >> 1]
    s.true[literal] = 1
    state[LEVEL], state[REASON], state[POSITION], state[PHASE] = s.tally[DEPTH], reason, s.tally[TOP], literal
    s.lists[TRAIL, s.tally[TOP]] = literal
    s.tally[TOP] += 1
    if s.tally[DEPTH] == 0 and reason != NONE:
        log_reason(s, reason)
        log_literal(s, literal)
        log_step(s, LEMMA, 1)


@inlined
def touch(s: Search, signal: int) -> None:
    if s.state[signal, SCOPE] == OUTSIDE:
        s.state[signal, SCOPE] = BORDER
        s.activity[signal] = s.state[signal, HEIGHT] * 1e-9  # before any conflict, stay near the top
        s.lists[WINDOW, s.tally[TOUCHED]] = signal
        s.tally[TOUCHED] += 1


@inlined
def add_watch(s: Search, clause: int, side: int) -> None:
    literal = s.arena[clause + BODY + side]
    s.arena[clause + NEXT + side] = s.watch[literal]
    s.watch[literal] = clause


@inlined
def reduce(s: Search) -> None:
    """At level 0, drop the clauses that no conflict has used for a while."""
    arena, clause, kept = s.arena, 1, 1
    while clause < s.tally[ARENA]:
        s.watch[arena[clause + BODY]] = s.watch[arena[clause + BODY + 1]] = NONE
        clause += BODY + arena[clause + SIZE]
    clause = 1
    while clause < s.tally[ARENA]:
        length = BODY + arena[clause + SIZE]
        arena[clause + LIFE] -= 1
        if (
            arena[clause + LIFE] >= (-_SHORT_LIFE if arena[clause + SIZE] <= _SHORT else 0)
            and kept < _MOST_KEPT
        ):
            for at in range(length):
                arena[kept + at] = arena[clause + at]
            add_watch(s, kept, 0)
            add_watch(s, kept, 1)
            kept += length
        clause += length
    s.tally[ARENA] = s.tally[KEPT] = kept


@inlined
def bump(s: Search, signal: int) -> None:
    touch(s, signal)
    s.activity[signal] += s.activity[0]
    if s.state[signal, SLOT]:
        _sift_up(s, signal, s.state[signal, SLOT])


@inlined
def decay(s: Search) -> None:
    s.activity[0] /= _DECAY
    if s.activity[0] > 1e100:
        s.activity[0] *= 1e-100
        for at in range(s.tally[TOUCHED]):
            s.activity[s.lists[WINDOW, at]] *= 1e-100


@inlined
def enqueue(s: Search, signal: int) -> None:
    if not s.state[signal, SLOT]:
        s.tally[QUEUED] += 1
        _sift_up(s, signal, s.tally[QUEUED])


@inlined
def _sift_up(s: Search, signal: int, slot: int) -> None:
    heap = s.lists[_HEAP]
    while slot > 1 and s.activity[heap[slot >> 1]] < s.activity[signal]:
        heap[slot] = heap[slot >> 1]
        s.state[heap[slot], SLOT] = slot
        slot >>= 1
    heap[slot], s.state[signal, SLOT] = signal, slot


@inlined
def dequeue(s: Search) -> int:
    """Take the most active signal off the heap, whose slots count from 1."""
    heap, size, slot = s.lists[_HEAP], s.tally[QUEUED] - 1, 1
    first, last = heap[1], heap[size + 1]
    while 2 * slot <= size:
        child = 2 * slot + (2 * slot < size and s.activity[heap[2 * slot + 1]] > s.activity[heap[2 * slot]])
        heap[slot] = heap[child]
        s.state[heap[slot], SLOT] = slot
        slot = child
    _sift_up(s, last, slot)
    s.state[first, SLOT], s.tally[QUEUED] = 0, size
    return int(first)
