"""Check a refutation by reverse unit propagation (Goldberg and Novikov, 2003).

A lemma holds if assuming its opposite leads unit propagation to a conflict. That covers the DRAT
proofs of our SAT solvers, which use no stronger rule. The check runs backwards from the empty
clause and visits only the lemmas that a checked one used, trying those first, as drat-trim does.

Inside, variable v has the literals 2v and 2v + 1. A clause is watched by its first two literals,
through linked lists in which watch 2c + k belongs to position k of clause c.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.errors import ProofError
from threshlogic.evidence.formula import Clause
from threshlogic.evidence.pacing import Pace
from threshlogic.kernels import inlined, kernel

Ints = NDArray[np.int32]

_NONE = -1
_NEXT, _TOP, _WORK = range(3)


class _State(NamedTuple):
    start: Ints  # (clauses + 1,) clause c is literals[start[c]:start[c + 1]]
    literals: Ints
    units: Ints  # the clauses of one literal, in order
    used: Ints  # (clauses,) 1 for a lemma that must be checked
    head: Ints  # (2 * literals,) the first watch on literal x: [2x] of used clauses, [2x + 1] of others
    link: Ints  # (2 * clauses,) the next watch
    true: Ints  # (literals,)
    reason: Ints  # (variables,)
    seen: Ints  # (variables,)
    trail: Ints  # (variables,)
    counters: Ints  # the next lemma to check, the trail's length, and the work done


def check_refutation(clauses: Sequence[Clause], lemmas: Sequence[Clause], pace: Pace | None = None) -> None:
    """Raise `ProofError` unless the lemmas show that the clauses cannot all hold."""
    if not all(clauses):
        return
    pace = pace or Pace()
    state = _state([*clauses, *filter(None, lemmas), ()])
    pace.expect(len(state.literals))
    while pace.run(_check_lemmas, state, len(clauses)):
        if state.counters[_NEXT] < len(clauses):
            return
        pace.again()
    failed = int(state.counters[_NEXT])
    if failed == len(state.used) - 1:
        raise ProofError("the lemmas do not lead to a contradiction")
    raise ProofError(f"lemma {failed - len(clauses) + 1} does not follow by unit propagation")


def _state(clauses: Sequence[Clause]) -> _State:
    distinct = [dict.fromkeys(clause) for clause in clauses]
    sizes = np.fromiter(map(len, distinct), np.int64, len(distinct))
    signed = np.fromiter(chain.from_iterable(distinct), np.int64, int(sizes.sum()))
    variables, numbers = np.unique(np.abs(signed), return_inverse=True)
    count = len(variables)
    state = _State(
        np.concatenate(([0], np.cumsum(sizes))).astype(np.int32),
        (2 * numbers + (signed < 0)).astype(np.int32),
        np.flatnonzero(sizes == 1).astype(np.int32),
        np.zeros(len(clauses), np.int32),
        np.full(4 * count, _NONE, np.int32),
        *(np.zeros(size, np.int32) for size in (2 * len(clauses), 2 * count, count, count, count, 3)),
    )
    state.counters[_NEXT], state.used[-1] = len(clauses) - 1, 1
    return state


@kernel
def _check_lemmas(s: _State, first_lemma: int, work: int) -> bool:
    """Check used lemmas, last first, until some work is done. False if the next one fails."""
    if s.counters[_NEXT] == len(s.used) - 1:
        _watch_all(s)
    s.counters[_WORK] = 0
    while s.counters[_NEXT] >= first_lemma and s.counters[_WORK] < work:
        if s.used[s.counters[_NEXT]]:
            conflict = _conflict(s, s.counters[_NEXT])
            if conflict == _NONE:
                return False
            _mark_and_undo(s, conflict)
        s.counters[_NEXT] -= 1
    return True


@inlined
def _watch_all(s: _State) -> None:
    for clause in range(len(s.used)):
        if s.start[clause + 1] - s.start[clause] > 1:
            for k in range(2):
                _watch(s, 2 * clause + k, s.literals[s.start[clause] + k])


@inlined
def _watch(s: _State, watch: int, literal: int) -> None:
    row = 2 * literal + 1 - s.used[watch >> 1]
    s.link[watch] = s.head[row]
    s.head[row] = watch


@inlined
def _assign(s: _State, literal: int, reason: int) -> None:
    if not s.true[literal]:
        s.true[literal] = 1
        s.reason[literal >> 1] = reason
        s.trail[s.counters[_TOP]] = literal
        s.counters[_TOP] += 1


@inlined
def _conflict(s: _State, lemma: int) -> int:
    """A clause before the lemma that fails once the lemma's opposite has propagated, or _NONE."""
    for at in range(s.start[lemma], s.start[lemma + 1]):
        if s.true[s.literals[at]]:
            return lemma  # it holds a literal and its inverse
        _assign(s, s.literals[at] ^ 1, _NONE)
    for unit in s.units:
        if unit >= lemma:
            break
        if s.true[s.literals[s.start[unit]] ^ 1]:
            return int(unit)
        _assign(s, s.literals[s.start[unit]], unit)
    done_used, done_others, conflict = 0, 0, _NONE
    while conflict == _NONE and done_others < s.counters[_TOP]:
        if done_used < s.counters[_TOP]:
            conflict = _visit(s, 2 * (s.trail[done_used] ^ 1), lemma)
            done_used += 1
        else:
            conflict = _visit(s, 2 * (s.trail[done_others] ^ 1) + 1, lemma)
            done_others += 1
    s.counters[_WORK] += s.counters[_TOP]
    return conflict


@inlined
def _visit(s: _State, row: int, lemma: int) -> int:
    """Move the watches off a false literal, and assign what is forced. Returns a failing clause."""
    conflict, watch = _NONE, s.head[row]
    s.head[row] = _NONE
    while watch != _NONE:
        following, clause = s.link[watch], watch >> 1
        s.counters[_WORK] += 1
        if clause < lemma:
            here = s.start[clause] + (watch & 1)
            other = s.literals[s.start[clause] + 1 - (watch & 1)]
            if conflict == _NONE and not s.true[other] and not _replace(s, clause, here):
                if s.true[other ^ 1]:
                    conflict = clause
                else:
                    _assign(s, other, clause)
            _watch(s, watch, s.literals[here])
        watch = following
    return int(conflict)


@inlined
def _replace(s: _State, clause: int, here: int) -> bool:
    for at in range(s.start[clause] + 2, s.start[clause + 1]):
        if not s.true[s.literals[at] ^ 1]:
            s.literals[here], s.literals[at] = s.literals[at], s.literals[here]
            return True
    return False


@inlined
def _mark_and_undo(s: _State, conflict: int) -> None:
    """Mark the clauses that led to a conflict as used, and clear the assignment."""
    _mark(s, conflict)
    for position in range(s.counters[_TOP] - 1, -1, -1):
        literal = s.trail[position]
        if s.seen[literal >> 1] and s.reason[literal >> 1] != _NONE:
            _mark(s, s.reason[literal >> 1])
        s.seen[literal >> 1] = s.true[literal] = 0
    s.counters[_TOP] = 0


@inlined
def _mark(s: _State, clause: int) -> None:
    s.used[clause] = 1
    for at in range(s.start[clause], s.start[clause + 1]):
        s.seen[s.literals[at] >> 1] = 1
