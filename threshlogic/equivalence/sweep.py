"""SAT sweeping (Kuehlmann, 2004; Mishchenko et al., 2006) on neurons.

Going up from the inputs, each neuron is compared with the earlier signals that simulation cannot tell
from it. If they are equal, it is merged, so that the next comparison is again a local one. If not, the
row that shows it joins the simulation. A goal that merges with the constant false is proved.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.equivalence.patterns import (
    END,
    Patterns,
    Simulator,
    enter,
    next_alike,
    simulate,
)
from threshlogic.evidence.lemmas import MERGE, TWIN, Log
from threshlogic.evidence.miter import Flat, Miter
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.stages import Sweep
from threshlogic.kernels import inlined, kernel
from threshlogic.solvers.circuit import GAVE_UP, PAUSED, REFUTED, SATISFIABLE, open_window, solve
from threshlogic.solvers.search import (
    CONFLICTS,
    HEIGHT,
    LOGGED,
    TOP,
    TRAIL,
    WORK,
    Search,
    backtrack,
    drain_log,
    log_hint,
    log_is_full,
    log_literal,
    log_step,
    new_search,
)

# The entries of `_Sweep.tally`: the next signal; the rows of this word that hold counterexamples, or
# END before it is simulated; the signal whose turn has begun, and the count of conflicts then; the
# most conflicts for one signal; the first signal that may use them; and what is allowed for now,
# to a signal that has been seen to vary and to one that has not.
_NEXT, _FILLED, _TURN, _BEGAN, _LIMIT, _SECOND, _ALLOWED, _ALLOWED_STILL = range(8)
_PAUSE = -2
_ROWS_PER_COUNTEREXAMPLE = 2
_RANDOM_WORDS = 24  # for each 5,000 conflicts of the limit
_QUICK_CONFLICTS = 30
_MOST_UNDECIDED = 4
_MOST_ALIKE = 512
_ENDLESS = 1 << 60


class _Sweep(NamedTuple):
    patterns: Patterns
    balance: NDArray[np.int64]  # (2 * signals,) scratch, zero between uses
    tally: NDArray[np.int64]


def sweep(miter: Miter, conflicts: int, pace: Pace, rng: np.random.Generator) -> Sweep:
    """The merges that take at most some conflicts each. Raises `GoalFires` on meeting a difference.

    Once the deadline has passed, it only gathers what follows from the merges so far.
    """
    simulator, signals, grace = Simulator(miter), miter.signal_count, pace.with_grace()
    flat, random = simulator.flat, _random_words(len(miter.inputs), rng)
    tally = np.array([flat.first, END, 0, 0, conflicts, miter.second, conflicts, conflicts // 10])
    search, state = new_search(flat), _Sweep(simulator.patterns, np.zeros(2 * signals, np.int64), tally)
    pace.expect(len(flat.literal) * 100)
    for _ in range(_RANDOM_WORDS * max(1, conflicts // 5000)):
        simulator.load(next(random))
        simulator.run(pace)
    parts = []
    while tally[_NEXT] < signals:
        if pace.deadline.passed:
            pace, tally[_LIMIT] = grace, 0
        if tally[_FILLED] == END:
            simulator.load(next(random))
        pace.progress("matching signals", tally[_NEXT] / signals)
        pace.run(_sweep_signals, flat, search, state)
        parts.append(drain_log(search))
        if tally[_FILLED] > 0 or tally[_NEXT] == signals:
            simulator.run(grace, int(tally[_NEXT]))
            tally[_FILLED] = END
        pace.again()
    return Sweep(Log(*map(np.concatenate, zip(*parts))))


def _random_words(inputs: int, rng: np.random.Generator) -> Iterator[NDArray[np.int64]]:
    """A word for each input. Rows where most bits agree exercise carries and wide gates."""
    for number in itertools.count():
        words = rng.integers(-(1 << 63), 1 << 63, (1 + number % 4, inputs), np.int64)
        yield np.bitwise_and.reduce(words) ^ rng.integers(-(1 << 63), 1 << 63, dtype=np.int64)


@kernel
def _sweep_signals(flat: Flat, s: Search, state: _Sweep, work: int) -> None:
    """Go on until the word of rows or the log is full, or some work is done."""
    p, tally = state.patterns, state.tally
    if tally[_FILLED] == END:
        tally[_FILLED] = 0
        _resimulate(flat, p, tally[_NEXT])
    work += s.tally[WORK]
    while tally[_NEXT] < len(p.hash) and s.tally[WORK] < work and not log_is_full(s):
        signal = tally[_NEXT]
        if tally[_TURN] != signal:
            _begin_turn(flat, s, state, signal)
        literal = _find_twin(flat, s, state, signal)
        if literal == END:
            literal = _find_equal(flat, s, state, signal, work)
        if literal == _PAUSE:
            return
        if literal == END:
            enter(p, signal)
        else:
            p.equal[2 * signal], p.equal[2 * signal + 1] = literal, literal ^ 1
        tally[_NEXT] += 1


@inlined
def _begin_turn(flat: Flat, s: Search, state: _Sweep, signal: int) -> None:
    """Make a neuron read the literals that its fan-ins were merged into, and simulate it."""
    for term in range(flat.start[signal], flat.start[signal + 1]):
        flat.literal[term] = state.patterns.equal[flat.literal[term]]
        s.state[signal, HEIGHT] = max(s.state[signal, HEIGHT], 1 + s.state[flat.literal[term] >> 1, HEIGHT])
        s.tally[WORK] += 4
    state.tally[_TURN], state.tally[_BEGAN] = signal, s.tally[CONFLICTS]
    simulate(flat, state.patterns, signal)


@inlined
def _find_twin(flat: Flat, s: Search, state: _Sweep, signal: int) -> int:
    """An earlier literal with the very same terms, or END."""
    literal = END
    for _ in range(_MOST_ALIKE):
        literal = next_alike(state.patterns, signal, literal)
        if literal == END:
            break
        s.tally[WORK] += 1
        if literal >> 1 >= flat.first and _same_terms(flat, state.balance, signal, literal):
            _log_merge(s, TWIN, signal, literal)
            return literal
    return END


@inlined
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


@inlined
def _find_equal(flat: Flat, s: Search, state: _Sweep, signal: int, work: int) -> int:
    """An earlier literal that is proved equal, END or _PAUSE. Each gets a quick try before any a long one.

    The allowance for long tries shrinks with each failure, since the signals above a failure tend to
    fail too, and grows again with success. Merges within the first side get only a quick try.
    """
    tally, p = state.tally, state.patterns
    allowance = _ALLOWED_STILL if p.hash[signal] == p.hash[0] else _ALLOWED
    needed = signal >= tally[_SECOND]
    allowed = min(tally[allowance], tally[_LIMIT]) if needed else 0
    for long in range(2):
        rank, undecided = _next_candidate(s, p, signal, END), 0
        while rank != END and undecided < (_MOST_UNDECIDED if needed else 1):
            literal = rank & 0xFFFFFFFF
            conflicts = tally[_BEGAN] + allowed if long else s.tally[CONFLICTS] + _QUICK_CONFLICTS
            if conflicts <= s.tally[CONFLICTS] or (literal > 1 and tally[_LIMIT] == 0):
                break
            answer = _compare(flat, s, state, signal, literal, conflicts, work if long else _ENDLESS)
            if answer == REFUTED:
                tally[allowance] = min(
                    tally[_LIMIT], tally[allowance] + 4 * (s.tally[CONFLICTS] - tally[_BEGAN])
                )
                return literal
            if answer == PAUSED or tally[_FILLED] == 64:
                return _PAUSE
            undecided += answer == GAVE_UP
            rank = _next_candidate(s, p, signal, rank)
        if not long and not undecided:
            return END
    if undecided and needed:
        tally[allowance] -= tally[allowance] // 4
    return END


@inlined
def _next_candidate(s: Search, p: Patterns, signal: int, after: int) -> int:
    """The next literal to try, with its rank in the high bits: a constant, then the nearest in height."""
    if after == END and p.hash[signal] == p.hash[0] and p.words[2 * signal + p.phase[signal]] == 0:
        return int(p.phase[signal])
    best, literal = END, END
    for _ in range(_MOST_ALIKE):
        literal = next_alike(p, signal, literal)
        if literal == END:
            break
        rank = (1 + int(abs(s.state[literal >> 1, HEIGHT] - s.state[signal, HEIGHT]))) << 32 | literal
        if literal > 1 and rank > after and (best == END or rank < best):
            best = rank
    return best


@inlined
def _compare(
    flat: Flat, s: Search, state: _Sweep, signal: int, literal: int, conflicts: int, work: int
) -> int:
    """Look for a row on which a signal and a literal differ. Logs their merge if there is none."""
    open_window(flat, s, signal, literal >> 1)
    lemma = 0
    for flip in range(2):
        lemma = s.tally[LOGGED] - 1
        answer = solve(flat, s, 2 * signal ^ flip, literal ^ flip ^ 1, conflicts, work)
        if answer == SATISFIABLE:
            _add_counterexample(flat, s, state, signal)
        backtrack(s, 0)
        if answer != REFUTED:
            return answer
    log_hint(s, -1 - lemma)
    log_hint(s, -s.tally[LOGGED])
    _log_merge(s, MERGE, signal, literal)
    return REFUTED


@inlined
def _log_merge(s: Search, kind: int, signal: int, literal: int) -> None:
    log_literal(s, 2 * signal)
    log_literal(s, literal)
    log_step(s, kind, 2)


@inlined
def _add_counterexample(flat: Flat, s: Search, state: _Sweep, signal: int) -> None:
    """Put the inputs on the trail into a few rows. The other inputs keep their random values."""
    words = state.patterns.words
    rows = ((1 << _ROWS_PER_COUNTEREXAMPLE) - 1) << state.tally[_FILLED]
    state.tally[_FILLED] += _ROWS_PER_COUNTEREXAMPLE
    for at in range(s.tally[TOP]):
        literal = s.lists[TRAIL, at]
        if literal >> 1 < flat.first:
            words[literal] |= rows
            words[literal ^ 1] = ~words[literal]
    _resimulate(flat, state.patterns, signal)
    s.tally[WORK] += flat.start[signal] // 4


@inlined
def _resimulate(flat: Flat, p: Patterns, last: int) -> None:
    for signal in range(flat.first, last + 1):
        if p.equal[2 * signal] == 2 * signal:
            simulate(flat, p, signal)
