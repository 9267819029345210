"""Simulate a miter on 64 rows at a time, and group the signals that have never been told apart.

No values are kept. Each word of rows is folded into a hash for every signal, so memory does not grow
with the number of counterexamples. A signal is hashed in the phase in which it is 0 on the first row,
so a signal and its inverse meet in one class.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.miter import Flat, GoalFires, Miter
from threshlogic.evidence.pacing import Pace
from threshlogic.kernels import inlined, kernel
from threshlogic.network.neuron import FIRST_INPUT

END = -1
_MIX = 0x2545F4914F6CDD1D


class Patterns(NamedTuple):
    words: NDArray[np.int64]  # (2 * signals,) each literal's values on the current rows
    planes: NDArray[np.int64]  # (64,) scratch: the bits of 64 sums
    hash: NDArray[np.int64]  # (signals,) of the values on all earlier rows
    phase: NDArray[np.int32]  # (signals,)
    equal: NDArray[np.int32]  # (2 * signals,) the literal that each was merged into, or itself
    bucket: NDArray[np.int32]  # (a power of two,) the last unmerged signal whose hash ends in these bits
    earlier: NDArray[np.int32]  # (signals,) the one before it in its bucket


class Simulator:
    """A miter's patterns, and its own copy of the neurons, each with the heaviest terms first."""

    def __init__(self, miter: Miter) -> None:
        assert miter.flat is not None
        signals = miter.signal_count
        self.flat = _heaviest_first(miter.flat)
        self.patterns = Patterns(
            np.zeros(2 * signals, np.int64),
            np.zeros(64, np.int64),
            np.zeros(signals, np.int64),
            np.full(signals, END, np.int32),
            np.arange(2 * signals, dtype=np.int32),
            np.zeros(1 << signals.bit_length(), np.int32),
            np.zeros(signals, np.int32),
        )
        self.patterns.words[1] = -1
        self._inputs = self.patterns.words[2 * FIRST_INPUT : 2 * miter.first_neuron].reshape(-1, 2)
        self._goals = 2 * np.array([*miter.outputs.values()])

    def load(self, words: NDArray[np.int64]) -> None:
        """Set the rows, given a word for each input."""
        self._inputs[:, 0], self._inputs[:, 1] = words, ~words

    def run(self, pace: Pace, swept: int = 0) -> None:
        """Simulate the rows, and class the inputs and the signals below `swept`. May raise `GoalFires`."""
        pace.run(_fold_word, self.flat, self.patterns, max(swept, self.flat.first))
        if firing := int(np.bitwise_or.reduce(self.patterns.words[self._goals])):
            raise GoalFires((self._inputs[:, 0] >> (firing & -firing).bit_length() - 1 & 1).tolist())


def _heaviest_first(flat: Flat) -> Flat:
    """A copy with each neuron's terms in order of weight, and none of weight zero."""
    owner = np.repeat(np.arange(len(flat.need)), np.diff(flat.start))
    order = np.lexsort((-flat.weight, owner))
    order = order[flat.weight[order] > 0]
    start = np.searchsorted(owner[order], np.arange(len(flat.start))).astype(np.int32)
    return flat._replace(start=start, literal=flat.literal[order], weight=flat.weight[order])


@kernel
def _fold_word(flat: Flat, p: Patterns, swept: int, work: int) -> None:
    """Simulate the inputs' words, add them to every hash, and sort the swept signals into buckets."""
    for at in range(len(p.bucket)):
        p.bucket[at] = END
    for signal in range(len(p.hash)):
        if p.equal[2 * signal] == 2 * signal:
            simulate(flat, p, signal)
            if p.phase[signal] == END:
                p.phase[signal] = p.words[2 * signal] & 1
            mixed = (p.hash[signal] ^ p.words[2 * signal + p.phase[signal]]) * _MIX
            p.hash[signal] = mixed + (mixed >> 32)
            if signal < swept and signal != 1:
                enter(p, signal)
        else:
            p.words[2 * signal] = p.words[p.equal[2 * signal]]
            p.words[2 * signal + 1] = ~p.words[2 * signal]


@inlined
def enter(p: Patterns, signal: int) -> None:
    at = p.hash[signal] & (len(p.bucket) - 1)
    p.earlier[signal], p.bucket[at] = p.bucket[at], signal


@inlined
def next_alike(p: Patterns, signal: int, after: int) -> int:
    """The literal of the next earlier signal that has always equalled this one; start with `after` END."""
    other = p.bucket[p.hash[signal] & (len(p.bucket) - 1)] if after == END else p.earlier[after >> 1]
    while other != END:
        literal = 2 * other + (p.phase[signal] ^ p.phase[other])
        if p.hash[other] == p.hash[signal] and p.words[literal] == p.words[2 * signal]:
            return int(literal)
        other = p.earlier[other]
    return END


@inlined
def simulate(flat: Flat, p: Patterns, signal: int) -> None:
    if signal < flat.first:
        return
    start, end, need = flat.start[signal], flat.start[signal + 1], flat.need[signal]
    if need <= 0 or need > flat.total[signal]:
        word = -int(need <= 0)
    elif need > flat.total[signal] - flat.weight[end - 1]:
        word = -1
        for term in range(start, end):
            word &= p.words[flat.literal[term]]
    elif need <= flat.weight[end - 1]:
        word = 0
        for term in range(start, end):
            word |= p.words[flat.literal[term]]
    else:
        word = _reaches(flat, p, start, end, need)
    p.words[2 * signal], p.words[2 * signal + 1] = word, ~word


@inlined
def _reaches(flat: Flat, p: Patterns, start: int, end: int, need: int) -> int:
    """Add 64 sums bit by bit, starting from -need, and note those that overflow."""
    width, reached = 0, 0
    while need >> width:
        p.planes[width] = -(-need >> width & 1)
        width += 1
    for term in range(start, end):
        weight, word, carry = min(flat.weight[term], need), p.words[flat.literal[term]], 0
        for bit in range(width):
            addend, plane = word & -(weight >> bit & 1), p.planes[bit]
            p.planes[bit] = plane ^ addend ^ carry
            carry = plane & addend | carry & (plane ^ addend)
        reached |= carry
    return reached
