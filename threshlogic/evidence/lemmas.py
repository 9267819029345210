"""Check the log of a sweep: lemmas about a miter's signals, and merges of equal ones.

Each step is a proof by contradiction that names what to look at, as in LRAT (Cruz-Filipe et al.,
2017). A hint is an earlier lemma, or a neuron itself: if some literal's weight is more than the
neuron can spare, that literal is forced. No encoding into clauses has to be trusted.

    LEMMA  l1 … lk   one of the literals is true; with none of them, the hints lead to a conflict
    MERGE  2s l      signal s equals the earlier literal l; either way of differing leads to a conflict
    TWIN   2s l      the same, because both have the same weights on the same signals

A hint h is the neuron with signal h, or if negative the lemma of step -1 - h. Hints apply last first.
A lemma of one literal holds from then on without a hint, and so does a merge.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.errors import ProofError
from threshlogic.evidence.miter import Flat
from threshlogic.evidence.pacing import Pace
from threshlogic.kernels import inlined, kernel

Ints = NDArray[np.int32]

LEMMA, MERGE, TWIN = range(3)
_STEP, _TOP, _CONFLICT = range(3)


class Log(NamedTuple):
    steps: Ints  # (steps, 3) the kind, the number of literals and the number of hints
    literals: Ints
    hints: Ints


class _Checker(NamedTuple):
    kind: Ints  # (steps,)
    literal_start: NDArray[np.int64]  # (steps + 1,)
    literals: Ints
    hint_start: NDArray[np.int64]  # (steps + 1,)
    hints: Ints
    equal: Ints  # (2 * signals,) the literal that each was merged into, or itself
    true: Ints  # (2 * signals,)
    trail: Ints  # (signals,) what the current step has assigned
    balance: NDArray[np.int64]  # (signals,) zero between steps
    counters: Ints


def check_log(flat: Flat, log: Log, pace: Pace) -> dict[int, int]:
    """The merges that a log proves, from signal to literal. Raises `ProofError` if a step fails."""
    checker = _checker(flat, log)
    pace.expect(4 * len(log.hints))
    while pace.run(_check_sweep, flat, checker):
        if checker.counters[_STEP] == len(log.steps):
            equal = checker.equal[::2]
            merged = np.flatnonzero(equal != 2 * np.arange(len(equal)))
            return dict(zip(merged.tolist(), equal[merged].tolist()))
        pace.again()
    raise ProofError(f"step {checker.counters[_STEP] + 1} of a sweep does not follow from its hints")


def _checker(flat: Flat, log: Log) -> _Checker:
    """Set up the arrays, and refuse any index that would lead the kernel out of bounds."""
    signals = len(flat.need)
    _require(all(array.dtype == np.int32 for array in log) and log.literals.ndim == log.hints.ndim == 1)
    kind, sizes, hint_counts = log.steps.T
    _require((log.steps >= 0).all() and (kind <= TWIN).all() and (sizes[kind != LEMMA] == 2).all())
    literal_start, hint_start = (
        np.concatenate(([0], np.cumsum(n, dtype=np.int64))) for n in (sizes, hint_counts)
    )
    _require(literal_start[-1] == len(log.literals) and hint_start[-1] == len(log.hints))
    _require(((log.literals >= 0) & (log.literals < 2 * signals)).all() and (log.hints < signals).all())
    checker = _Checker(
        np.ascontiguousarray(kind),
        literal_start,
        log.literals,
        hint_start,
        log.hints,
        np.arange(2 * signals, dtype=np.int32),
        np.zeros(2 * signals, np.int32),
        np.zeros(signals, np.int32),
        np.zeros(signals, np.int64),
        np.zeros(3, np.int32),
    )
    checker.true[1] = checker.true[2] = 1  # both spellings of true
    return checker


def _require(condition: bool | np.bool_) -> None:
    if not condition:
        raise ProofError("the log of a sweep does not fit its miter")


@kernel
def _check_sweep(flat: Flat, c: _Checker, work: int) -> bool:
    """Check steps until some work is done. False if the next one fails."""
    while c.counters[_STEP] < len(c.kind) and work > 0:
        step = c.counters[_STEP]
        if not (_check_lemma(flat, c, step) if c.kind[step] == LEMMA else _check_merge(flat, c, step)):
            return False
        work -= 4 * (1 + c.hint_start[step + 1] - c.hint_start[step])
        c.counters[_STEP] += 1
    return True


@inlined
def _check_lemma(flat: Flat, c: _Checker, step: int) -> bool:
    for at in range(c.literal_start[step], c.literal_start[step + 1]):
        _assume(c, c.literals[at] ^ 1)
    if not _refuted(flat, c, step):
        return False
    if c.literal_start[step + 1] - c.literal_start[step] == 1:
        c.true[c.literals[c.literal_start[step]]] = 1
    return True


@inlined
def _check_merge(flat: Flat, c: _Checker, step: int) -> bool:
    own, other = c.literals[c.literal_start[step]], c.literals[c.literal_start[step] + 1]
    if own & 1 or own >> 1 < flat.first or other >= own:
        return False
    if c.kind[step] == TWIN and not _are_twins(flat, c, own >> 1, other):
        return False
    for flip in range(2 if c.kind[step] == MERGE else 0):
        _assume(c, own ^ flip)
        _assume(c, other ^ flip ^ 1)
        if not _refuted(flat, c, step):
            return False
    c.equal[own], c.equal[own ^ 1] = other, other ^ 1
    return True


@inlined
def _are_twins(flat: Flat, c: _Checker, signal: int, other: int) -> bool:
    """Whether sum - need is the same for both, with the inverse of [x >= 0] written as [-x - 1 >= 0]."""
    sign = 1 if other & 1 else -1
    same = other >> 1 >= flat.first and _weigh(flat, c, signal, 1) + _weigh(flat, c, other >> 1, sign) == -(
        other & 1
    )
    for owner in (np.int64(signal), np.int64(other >> 1)):
        for term in range(flat.start[owner], flat.start[owner + 1]):
            source = c.equal[flat.literal[term]] >> 1
            same = same and (source == 0 or c.balance[source] == 0)
            c.balance[source] = 0
    return bool(same)


@inlined
def _weigh(flat: Flat, c: _Checker, signal: int, sign: int) -> int:
    """Add sign * (sum - need) to the balance of each signal. Returns the constant part."""
    constant = -flat.need[signal]
    for term in range(flat.start[signal], flat.start[signal + 1]):
        literal, weight = c.equal[flat.literal[term]], flat.weight[term]
        c.balance[literal >> 1] += -sign * weight if literal & 1 else sign * weight
        constant += weight if literal & 1 else 0
    return int(sign * constant)


@inlined
def _assume(c: _Checker, literal: int) -> None:
    if c.true[literal ^ 1]:
        c.counters[_CONFLICT] = 1
    elif not c.true[literal]:
        c.true[literal] = 1
        c.trail[c.counters[_TOP]] = literal
        c.counters[_TOP] += 1


@inlined
def _refuted(flat: Flat, c: _Checker, step: int) -> bool:
    """Whether a step's hints lead from what was assumed to a conflict. Forgets the assumptions."""
    before = -1
    while not c.counters[_CONFLICT] and c.counters[_TOP] > before:
        before = c.counters[_TOP]
        for at in range(c.hint_start[step + 1] - 1, c.hint_start[step] - 1, -1):
            hint = c.hints[at]
            if hint >= flat.first:
                _apply_neuron(flat, c, hint)
            elif 0 <= -1 - hint < step and c.kind[-1 - hint] == LEMMA:
                _apply_lemma(c, -1 - hint)
    refuted = c.counters[_CONFLICT] == 1
    for position in range(c.counters[_TOP]):
        c.true[c.trail[position]] = 0
    c.counters[_TOP] = c.counters[_CONFLICT] = 0
    return bool(refuted)


@inlined
def _apply_lemma(c: _Checker, step: int) -> None:
    last = 0  # false, so that assuming it is a conflict
    for at in range(c.literal_start[step], c.literal_start[step + 1]):
        if not c.true[c.literals[at] ^ 1]:
            if last:
                return
            last = c.literals[at]
    _assume(c, last)


@inlined
def _apply_neuron(flat: Flat, c: _Checker, signal: int) -> None:
    least, greatest = 0, flat.total[signal]
    for term in range(flat.start[signal], flat.start[signal + 1]):
        literal = c.equal[flat.literal[term]]
        least += flat.weight[term] * c.true[literal]
        greatest -= flat.weight[term] * c.true[literal ^ 1]
    if least >= flat.need[signal] or greatest < flat.need[signal]:
        _assume(c, 2 * signal + (least < flat.need[signal]))
    elif c.true[2 * signal] or c.true[2 * signal + 1]:
        silent = c.true[2 * signal + 1]
        spare = flat.need[signal] - 1 - least if silent else greatest - flat.need[signal]
        for term in range(flat.start[signal], flat.start[signal + 1]):
            literal = c.equal[flat.literal[term]]
            if flat.weight[term] > spare and not c.true[literal] and not c.true[literal ^ 1]:
                _assume(c, literal ^ silent)
