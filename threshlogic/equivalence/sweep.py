"""SAT sweeping (Kuehlmann, 2004; Mishchenko et al., 2006) on neurons.

Going up from the inputs, each neuron is compared with the earlier signals that simulation cannot tell
from it. If they are equal, it is merged, so that the next comparison is again a local one. If not, the
row that shows it joins the simulation. A goal that merges with the constant false is proved.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.equivalence.patterns import (
    END,
    Patterns,
    enter,
    fold_word,
    new_patterns,
    next_alike,
    simulate,
)
from threshlogic.evidence.lemmas import MERGE, TWIN, Log
from threshlogic.evidence.miter import Flat, GoalFires, Miter
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.stages import Sweep
from threshlogic.kernels import kernel
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.solvers.circuit import (
    ACTIVATED,
    ARENA,
    CONFLICTS,
    GAVE_UP,
    LOGGED,
    PAUSED,
    REFUTED,
    SATISFIABLE,
    TOP,
    TRAIL,
    WORK,
    Search,
    backtrack,
    drain_log,
    forget,
    log_hint,
    log_is_full,
    log_literal,
    log_step,
    new_search,
    solve,
)

# The entries of `_Sweep.count`: the next signal, the rows of this word that are counterexamples, the
# most conflicts for a signal, the count of conflicts when this signal's turn began, and the most that
# the next may use.
_NEXT, _FILLED, _LIMIT, _BEGAN, _ALLOWED, _TURN = range(6)
_ROWS_PER_COUNTEREXAMPLE = 2
_FIRST_WORDS = 24
_QUICK_CONFLICTS = 30
_MOST_CANDIDATES = 8
_MOST_ACTIVE = 200
_MOST_CLAUSE_WORDS = 100_000


class _Sweep(NamedTuple):
    patterns: Patterns
    balance: NDArray[np.int64]  # (2 * signals,) scratch, zero between uses
    count: NDArray[np.int64]


def sweep(miter: Miter, conflicts: int, pace: Pace, rng: np.random.Generator) -> Sweep:
    """The merges that take at most some conflicts each. Raises `GoalFires` on meeting a difference.

    Once the deadline of `pace` has passed, it only gathers what follows from the merges so far.
    """
    assert miter.flat is not None
    flat, signals = _heaviest_first(miter.flat), miter.signal_count
    search, patterns = new_search(flat), new_patterns(signals)
    state = _Sweep(
        patterns, np.zeros(2 * signals, np.int64), np.array([flat.first, 0, conflicts, 0, conflicts, 0])
    )
    goals = 2 * np.array([*miter.outputs.values()])
    inputs = patterns.words[2 * FIRST_INPUT : 2 * flat.first].reshape(-1, 2)
    words = _random_words(len(inputs), rng)

    def next_word() -> None:
        pace.run(fold_word, flat, patterns, int(state.count[_NEXT]))
        if firing := int(np.bitwise_or.reduce(patterns.words[goals])):
            raise GoalFires((inputs[:, 0] >> (firing & -firing).bit_length() - 1 & 1).tolist())
        inputs[:, 0] = next(words)
        inputs[:, 1] = ~inputs[:, 0]
        state.count[_FILLED] = END

    inputs[:, 0] = next(words)
    inputs[:, 1] = ~inputs[:, 0]
    pace.expect(len(flat.literal) * 100)
    for _ in range(_FIRST_WORDS):
        next_word()
    parts = []
    while state.count[_NEXT] < signals:
        pace.progress("matching signals", state.count[_NEXT] / signals)
        pace.run(_sweep_signals, flat, search, state)
        parts.append(drain_log(search))
        if state.count[_FILLED] == 64 or state.count[_NEXT] == signals:
            next_word()
        else:
            pace.again()
    parts.append(drain_log(search))
    global STATS
    STATS = search.count.copy(), len(parts)
    return Sweep(Log(*map(np.concatenate, zip(*parts))))


def _heaviest_first(flat: Flat) -> Flat:
    """A copy with each neuron's terms in order of weight, and none of weight zero."""
    owner = np.repeat(np.arange(len(flat.need)), np.diff(flat.start))
    order = np.lexsort((-flat.weight, owner))
    order = order[flat.weight[order] > 0]
    start = np.searchsorted(owner[order], np.arange(len(flat.start))).astype(np.int32)
    return flat._replace(start=start, literal=flat.literal[order], weight=flat.weight[order])


def _random_words(inputs: int, rng: np.random.Generator) -> Iterator[NDArray[np.int64]]:
    """Rows of fair bits, and rows in which most bits agree, which exercise long carries and wide gates."""
    for number in count():
        words = rng.integers(-(1 << 63), 1 << 63, (1 + number % 4, inputs), np.int64)
        yield np.bitwise_and.reduce(words) ^ rng.integers(-(1 << 63), 1 << 63, dtype=np.int64)


@kernel
def _sweep_signals(flat: Flat, s: Search, state: _Sweep, work: int) -> None:
    """Go on until the word of rows or the log is full, or some work is done."""
    p, count = state.patterns, state.count
    work += s.count[WORK]
    while count[_NEXT] < len(p.hash) and s.count[WORK] < work and not log_is_full(s):
        signal = count[_NEXT]
        if count[_FILLED] == END:
            count[_FILLED] = 0
            _resimulate(flat, s, p, signal)
        if count[_TURN] != signal:
            _begin_turn(flat, s, state, signal)
        simulate(flat, p, signal)
        literal = _find_twin(flat, s, state, signal)
        if literal == END:
            literal = _find_equal(flat, s, state, signal, work)
        if literal == signal * 2 + 1:
            return
        if literal == END:
            enter(p, signal)
        else:
            p.equal[2 * signal], p.equal[2 * signal + 1] = literal, literal ^ 1
        count[_NEXT] += 1


@kernel
def _begin_turn(flat: Flat, s: Search, state: _Sweep, signal: int) -> None:
    for term in range(flat.start[signal], flat.start[signal + 1]):
        flat.literal[term] = state.patterns.equal[flat.literal[term]]
    s.count[WORK] += 4 * (flat.start[signal + 1] - flat.start[signal])
    state.count[_TURN], state.count[_BEGAN] = signal, s.count[CONFLICTS]
    if s.count[ACTIVATED] > _MOST_ACTIVE or s.count[ARENA] > _MOST_CLAUSE_WORDS:
        forget(s)


@kernel
def _find_twin(flat: Flat, s: Search, state: _Sweep, signal: int) -> int:
    """An earlier literal with the very same terms, or END."""
    literal = END
    for _ in range(64 * _MOST_CANDIDATES):
        literal = next_alike(state.patterns, signal, literal)
        if literal == END:
            break
        if literal >> 1 >= flat.first and _same_terms(flat, state.balance, signal, literal):
            _log_merge(s, TWIN, signal, literal)
            return literal
    return END


@kernel
def _same_terms(flat: Flat, balance: NDArray[np.int64], signal: int, literal: int) -> bool:
    other, flip = literal >> 1, literal & 1
    need = flat.total[other] - flat.need[other] + 1 if flip else flat.need[other]
    if need != flat.need[signal] or flat.total[other] != flat.total[signal]:
        return False
    for term in range(flat.start[signal], flat.start[signal + 1]):
        balance[flat.literal[term]] += flat.weight[term]
    matched = 0
    for term in range(flat.start[other], flat.start[other + 1]):
        share = min(flat.weight[term], balance[flat.literal[term] ^ flip])
        balance[flat.literal[term] ^ flip] -= share
        matched += share
    for term in range(flat.start[signal], flat.start[signal + 1]):
        balance[flat.literal[term]] = 0
    return bool(matched == flat.total[signal])


@kernel
def _find_equal(flat: Flat, s: Search, state: _Sweep, signal: int, work: int) -> int:
    """An earlier literal proved equal, or END; or the signal's own inverse to ask for a pause.

    Every candidate gets a quick try before any gets a long one.
    """
    count = state.count
    for thorough in range(2):
        literal, undecided = next_alike(state.patterns, signal, END), 0
        while literal != END and undecided < _MOST_CANDIDATES:
            left = count[_BEGAN] + count[_ALLOWED] - s.count[CONFLICTS]
            if thorough and left <= 0:
                break
            conflicts = left if thorough else min(_QUICK_CONFLICTS, count[_LIMIT])
            answer = _compare(
                flat,
                s,
                state,
                signal,
                literal,
                s.count[CONFLICTS] + conflicts,
                work + (1 << 60) * (1 - thorough),
            )
            if answer == REFUTED:
                count[_ALLOWED] = min(count[_LIMIT], count[_ALLOWED] + thorough * count[_LIMIT])
                return literal
            if answer == PAUSED or count[_FILLED] == 64:
                return 2 * signal + 1
            undecided += answer == GAVE_UP
            literal = next_alike(state.patterns, signal, literal)
        if not undecided:
            return END
    count[_ALLOWED] -= count[_ALLOWED] // 4
    return END


@kernel
def _compare(
    flat: Flat, s: Search, state: _Sweep, signal: int, literal: int, conflicts: int, work: int
) -> int:
    """Look for a row on which a signal and a literal differ. Logs their merge if there is none."""
    lemma = 0
    for flip in range(2):
        lemma = s.count[LOGGED] - 1
        answer = solve(flat, s, 2 * signal ^ flip, literal ^ flip ^ 1, conflicts, work)
        if answer == SATISFIABLE:
            _add_counterexample(flat, s, state, signal)
        backtrack(s, 0)
        if answer != REFUTED:
            return answer
    log_hint(s, -1 - lemma)
    log_hint(s, -s.count[LOGGED])
    _log_merge(s, MERGE, signal, literal)
    return REFUTED


@kernel
def _log_merge(s: Search, kind: int, signal: int, literal: int) -> None:
    log_literal(s, 2 * signal)
    log_literal(s, literal)
    log_step(s, kind, 2)


@kernel
def _add_counterexample(flat: Flat, s: Search, state: _Sweep, signal: int) -> None:
    """Put the inputs on the trail into a few rows. The other inputs keep their random values."""
    words = state.patterns.words
    rows = ((1 << _ROWS_PER_COUNTEREXAMPLE) - 1) << state.count[_FILLED]
    state.count[_FILLED] += _ROWS_PER_COUNTEREXAMPLE
    for at in range(s.count[TOP]):
        literal = s.lists[TRAIL, at]
        if literal >> 1 < flat.first:
            words[literal] |= rows
            words[literal ^ 1] = ~words[literal]
    _resimulate(flat, s, state.patterns, signal)


@kernel
def _resimulate(flat: Flat, s: Search, p: Patterns, last: int) -> None:
    for signal in range(flat.first, last):
        if p.equal[2 * signal] == 2 * signal:
            simulate(flat, p, signal)
    s.count[WORK] += flat.start[last]
    if last == 0 or True:
        simulate(flat, p, last)
