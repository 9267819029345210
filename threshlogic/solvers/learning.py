"""Learn from a conflict, at the first unique implication point, and log each lemma with its hints."""

from __future__ import annotations

from threshlogic.evidence.lemmas import LEMMA
from threshlogic.evidence.miter import Flat
from threshlogic.kernels import inlined
from threshlogic.solvers.search import (
    ARENA,
    BECAUSE,
    BODY,
    DEPTH,
    LEARNT,
    LEVEL,
    LIFE,
    LOGGED,
    NONE,
    POSITION,
    REASON,
    SEEN,
    SIZE,
    STEP,
    TOP,
    TRAIL,
    Search,
    add_watch,
    assign,
    backtrack,
    bump,
    decay,
    log_literal,
    log_reason,
    log_step,
)


@inlined
def _explain(flat: Flat, s: Search, reason: int, implied: int) -> int:
    """Put the true literals that forced `implied` in the list BECAUSE; 0 stands for a conflict."""
    size, because = 0, s.lists[BECAUSE]
    if reason < 0:
        clause = -1 - reason
        for at in range(clause + BODY, clause + BODY + s.arena[clause + SIZE]):
            if s.arena[at] != implied:
                because[size] = s.arena[at] ^ 1
                size += 1
        return size
    # The neuron is taken to have the value that leads to a conflict, and its heaviest terms show it.
    silent = s.true[2 * reason + 1] ^ (implied >> 1 == reason)
    spare = flat.need[reason] - 1 if silent else flat.total[reason] - flat.need[reason]
    before = s.state[implied >> 1, POSITION] if implied else s.tally[TOP]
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


@inlined
def refute(flat: Flat, s: Search, conflict: int, a: int, b: int) -> None:
    """Log that two assumptions cannot both hold, given the conflict that they led to."""
    if conflict != NONE:
        _resolve(flat, s, conflict, 0)
    log_literal(s, a ^ 1)
    log_literal(s, b ^ 1)
    log_step(s, LEMMA, 2)


@inlined
def _resolve(flat: Flat, s: Search, conflict: int, keep: int) -> int:
    """Resolve until `keep` literals of this level are left. Returns the size of the clause in LEARNT."""
    size, pending, at = 1, 0, s.tally[TOP]
    reason, literal = conflict, 0
    while True:
        if reason != NONE:
            log_reason(s, reason)
            for index in range(_explain(flat, s, reason, literal)):
                cause = s.lists[BECAUSE, index]
                if s.state[cause >> 1, LEVEL] and not s.state[cause >> 1, SEEN]:
                    s.state[cause >> 1, SEEN] = 1
                    bump(s, cause >> 1)
                    if s.state[cause >> 1, LEVEL] == s.tally[DEPTH]:
                        pending += 1
                    else:
                        s.lists[LEARNT, size] = cause ^ 1
                        size += 1
        if pending == 0:
            return size
        at -= 1
        while not s.state[s.lists[TRAIL, at] >> 1, SEEN]:
            at -= 1
        literal = s.lists[TRAIL, at]
        reason, s.state[literal >> 1, SEEN] = s.state[literal >> 1, REASON], 0
        if pending == keep:
            s.lists[LEARNT, 0] = literal ^ 1
            return size
        pending -= 1


@inlined
def learn(flat: Flat, s: Search, conflict: int) -> None:
    """Learn a clause from a conflict, go back to where it forces a literal, and assign that."""
    learnt, found = s.lists[LEARNT], _resolve(flat, s, conflict, 1)
    clause = s.tally[ARENA]
    body = s.arena[clause + BODY :]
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
    s.arena[clause + STEP], s.arena[clause + LIFE], s.arena[clause + SIZE] = s.tally[LOGGED], 1, size
    log_step(s, LEMMA, size)
    backtrack(s, level)
    if size > 1:
        s.tally[ARENA] += BODY + size
        add_watch(s, clause, 0)
        add_watch(s, clause, 1)
    assign(s, body[0], -1 - clause if size > 1 else NONE)
    decay(s)


@inlined
def _is_redundant(flat: Flat, s: Search, literal: int) -> bool:
    """Whether the rest of the learnt clause forces a literal; if so, its reason becomes a hint."""
    reason = s.state[literal >> 1, REASON]
    if reason == NONE:
        return False
    for index in range(_explain(flat, s, reason, literal)):
        cause = s.lists[BECAUSE, index] >> 1
        if s.state[cause, LEVEL] and not s.state[cause, SEEN]:
            return False
    log_reason(s, reason)
    return True
