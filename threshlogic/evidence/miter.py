"""A miter: one network whose outputs, the *goals*, fire on just the rows that answer a question "no".

A proof turns a miter into smaller ones with the same goals, and drops a goal once it is constantly
false. It ends when none is left. Signal s has the literals 2s and its inverse 2s + 1, except that
the literals 0 and 1 are the constants.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.errors import ProofError
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.question import Question
from threshlogic.evidence.rows import sink_columns, union
from threshlogic.network.builder import Builder
from threshlogic.network.network import Network
from threshlogic.network.neuron import FALSE, FIRST_INPUT, TRUE, Neuron
from threshlogic.network.parts import Parts
from threshlogic.network.specification import Specification

MAX_FLAT_SUM = 1 << 60  # of the magnitudes of a neuron's weights and threshold, so that int64 is exact


class GoalFires(ProofError):
    """There can be no proof, because a goal fires on `row`."""

    def __init__(self, row: list[int]) -> None:
        super().__init__("the claim fails on a row")
        self.row = row


class Flat(NamedTuple):
    """Signal s fires when the weights of its true literals add up to `need[s]`. No weight is negative."""

    first: int  # the first signal that is a neuron
    start: NDArray[np.int32]  # (signals + 1,) signal s owns the terms start[s]:start[s + 1]
    literal: NDArray[np.int32]  # (terms,)
    weight: NDArray[np.int64]  # (terms,)
    need: NDArray[np.int64]  # (signals,)
    total: NDArray[np.int64]  # (signals,) the sum of its weights


@dataclass(frozen=True, eq=False, repr=False)
class Miter(Parts):
    """Unlike in a `Network`, a neuron may read a constant, or a signal twice."""

    second: int = 0  # advice for the prover: the signal where the second side begins, if that is known

    @cached_property
    def terms(self) -> int:
        return sum([len(neuron.fanins) for neuron in self.neurons])

    @cached_property
    def flat(self) -> Flat | None:
        """The neurons as arrays, or None if some sum is too large for them."""
        fanins, weights, thresholds = zip(*[Neuron((), (), 1)] * self.first_neuron, *self.neurons)
        sizes = np.fromiter(map(len, fanins), np.int64, len(fanins))
        try:
            weight = np.fromiter(chain.from_iterable(weights), np.int64, sizes.sum())
            threshold = np.array(thresholds, np.int64)
        except OverflowError:
            return None
        owner = np.repeat(np.arange(len(sizes)), sizes)
        magnitude = np.bincount(owner, np.abs(weight.astype(float)), len(sizes)) + np.abs(
            threshold.astype(float)
        )
        if magnitude.max() > 2 * MAX_FLAT_SUM:  # the factor covers the rounding
            return None
        source = np.fromiter(chain.from_iterable(fanins), np.int32, len(weight))
        literal = np.where(source == TRUE, 1, 2 * source) ^ (weight < 0)
        total = np.zeros_like(threshold)
        np.add.at(total, owner, np.abs(weight))
        np.subtract.at(threshold, owner, np.minimum(weight, 0))
        start = np.concatenate(([0], np.cumsum(sizes))).astype(np.int32)
        return Flat(self.first_neuron, start, literal.astype(np.int32), np.abs(weight), threshold, total)

    @property
    def literals(self) -> list[int]:
        """The literal of each signal."""
        return [0, 1, *range(2 * FIRST_INPUT, 2 * self.signal_count, 2)]

    def only(self, goals: Iterable[str]) -> Miter:
        return replace(self, outputs={name: self.outputs[name] for name in goals})

    def without(self, goals: Iterable[str]) -> Miter:
        dropped = set(goals)
        return self.only(name for name in self.outputs if name not in dropped)

    def supports(self, most: int) -> dict[str, frozenset[int]]:
        """The inputs that each goal depends on, for the goals with at most `most` of them."""
        reads = [frozenset([signal] if signal >= FIRST_INPUT else []) for signal in range(self.first_neuron)]
        too_many = frozenset(range(-1 - most, 0))
        for fanins, _, _ in self.neurons:
            below = [reads[fanin] for fanin in fanins]
            inputs = too_many if too_many in below else frozenset().union(*below)
            reads.append(too_many if len(inputs) > most else inputs)
        return {name: reads[signal] for name, signal in self.outputs.items() if reads[signal] is not too_many}

    def require_silence(self, columns: list[int], rows: int, pace: Pace) -> None:
        """Raise `GoalFires` if a goal fires on one of some rows, given as a column for each input."""
        if firing := union(sink_columns(self, columns, rows, pace)):
            first = (firing & -firing).bit_length() - 1
            raise GoalFires([column >> first & 1 for column in columns])

    def cone(self, goals: Iterable[str], merges: Mapping[int, int] = {}) -> list[int]:
        """The signals that some goals depend on, in order. A merged one depends only on its new literal."""
        live = bytearray(self.signal_count)
        for name in goals:
            live[self.outputs[name]] = 1
        first = self.first_neuron
        for signal in range(len(live) - 1, first - 1, -1):
            if live[signal]:
                for fanin in (
                    (merges[signal] >> 1,) if signal in merges else self.neurons[signal - first].fanins
                ):
                    live[fanin] = 1
        return np.flatnonzero(np.frombuffer(live, np.uint8)).tolist()


Rewrite = Callable[[Builder, int, list[int]], int | None]
"""Given a builder, a signal and the new literals of earlier ones: its new literal, or None to copy it."""


def rebuild(
    miter: Miter, pace: Pace, merges: Mapping[int, int] = {}, rewrite: Rewrite | None = None
) -> Miter:
    """The miter with some signals replaced by literals of earlier ones, and then simplified."""
    goals = [name for name, signal in miter.outputs.items() if merges.get(signal, signal) != FALSE]
    builder, first = Builder(), miter.first_neuron
    literals = [0, 1, *map(builder.input, miter.inputs)] + [0] * len(miter.neurons)
    for signal in miter.cone(goals, merges) if goals else ():
        if signal in merges:
            literals[signal] = literals[merges[signal] >> 1] ^ (merges[signal] & 1)
        elif signal >= first:
            pace.check()
            literal = rewrite(builder, signal, literals) if rewrite else None
            if literal is None:
                fanins, weights, threshold = miter.neurons[signal - first]
                literal = builder.neuron([literals[fanin] for fanin in fanins], weights, threshold)
            literals[signal] = literal
    for name in goals:
        if literals[miter.outputs[name]] != FALSE:
            builder.output(name, literals[miter.outputs[name]])
    network = builder.build()
    return Miter(miter.inputs, network.neurons, network.outputs, (), ())


def difference_miter(question: Question) -> Miter:
    """A goal for each output of a question with no delays."""
    joiner = Joiner(question, len(question.inputs))
    return joiner.miter(dict(zip(question.outputs, map(joiner.goal, joiner.tick(joiner.inputs).pairs))))


def care_miter(question: Question) -> Miter:
    """One goal, which fires on the rows where there is anything to compare."""
    joiner = Joiner(question, len(question.inputs))
    return joiner.miter({"care": joiner.cared(joiner.tick(joiner.inputs))})


class Pair(NamedTuple):
    left: int
    right: int
    excuses: list[int]  # signals that fire where the two need not agree


class Tick(NamedTuple):
    pairs: list[Pair]  # for each output
    state: list[int]  # the next value of each delay
    last: int  # fires if the run ends here


class _Side(NamedTuple):
    outputs: list[int]
    state: list[int]
    free: list[int]  # the don't-cares of the outputs
    lost: list[int]  # and of the next state


class Joiner:
    """Lays networks one after another, with no simplification: that is the proof's job."""

    def __init__(self, question: Question, inputs: int) -> None:
        self._question = question
        self._neurons: list[Neuron] = []
        self._starts: list[int] = []  # of each side
        self.inputs = [*range(FIRST_INPUT, FIRST_INPUT + inputs)]

    def miter(self, goals: dict[str, int]) -> Miter:
        second = self._starts[1] if len(self._starts) == 2 and not self._question.holds else 0
        return Miter(tuple(map(str, self.inputs)), tuple(self._neurons), goals, (), (), second=second)

    def add(self, fanins: Sequence[int], weights: Sequence[int], threshold: int) -> int:
        self._neurons.append(Neuron(tuple(fanins), tuple(weights), threshold))
        return FIRST_INPUT + len(self.inputs) + len(self._neurons) - 1

    def any(self, signals: Iterable[int]) -> int:
        live = [signal for signal in dict.fromkeys(signals) if signal != FALSE] or [FALSE]
        return self.add(live, [1] * len(live), 1) if len(live) > 1 else live[0]

    def goal(self, pair: Pair) -> int:
        """A signal that fires where a pair differs with no excuse."""
        a, b, excuses = pair
        excuses = [signal for signal in excuses if signal != FALSE]
        halves = [self.add((*two, *excuses), (1, -1, *[-1] * len(excuses)), 1) for two in ((a, b), (b, a))]
        return self.add(halves, (1, 1), 1)

    def cared(self, tick: Tick) -> int:
        """A signal that fires where there is anything to compare."""
        return self.any(self.goal(Pair(TRUE, FALSE, pair.excuses)) for pair in tick.pairs)

    def tick(self, inputs: list[int], state: Sequence[int] = ()) -> Tick:
        """Both sides, given signals for the question's inputs and delays."""
        question, wiring, excluded = self._question, self._question.wiring, FALSE
        if question.assume:
            assumed = self._include(question.assume, [inputs[i] for i in wiring.assume])
            excluded = self.add(assumed, [-1] * len(assumed), 1 - len(assumed))
        split = len(question.left.delays)
        left_ports, right_state = [*inputs[: len(question.left.inputs)], *state[:split]], [*state[split:]]
        # The side with more neurons goes first, so that the other can merge into its finer structure.
        if question.holds or len(question.left.network.neurons) >= len(question.right.network.neurons):
            left = self._side(question.left, left_ports)
            ports = [*inputs, *left.outputs, *state[:split]]
            right = self._side(question.right, [ports[i] for i in wiring.right] + right_state)
        else:
            right = self._side(question.right, [inputs[i] for i in wiring.right] + right_state)
            left = self._side(question.left, left_ports)
        if question.holds:
            free = [left.free[i] for i in question.outputs_read]
            pairs = [Pair(a, TRUE, [excluded, own, *free]) for a, own in zip(right.outputs, right.free)]
        else:
            pairs = [
                Pair(a, right.outputs[i], [excluded, own, right.free[i]])
                for a, own, i in zip(left.outputs, left.free, wiring.partners)
            ]
        return Tick(pairs, left.state + right.state, self.any([excluded, *left.lost, *right.lost]))

    def _side(self, side: Specification, sources: list[int]) -> _Side:
        self._starts.append(FIRST_INPUT + len(self.inputs) + len(self._neurons))
        sinks, count = self._include(side.network, sources), len(side.outputs)
        free = self._include(side.dont_cares, sources) if side.dont_cares else [FALSE] * count
        return _Side(sinks[:count], sinks[count:], free[:count], free[count:])

    def _include(self, network: Network, sources: list[int]) -> list[int]:
        """Copy a network, given signals for its inputs and delays. Returns those of its sinks."""
        first = FIRST_INPUT + len(self.inputs) + len(self._neurons)
        signals = [FALSE, TRUE, *sources, *range(first, first + len(network.neurons))]
        if signals == [*range(len(signals))]:
            self._neurons += network.neurons
        else:
            new = signals.__getitem__
            self._neurons += [Neuron(tuple(map(new, fanins)), w, t) for fanins, w, t in network.neurons]
        return [signals[signal] for signal in network.sinks]
