"""Compare two neurons over the same signals by their weights alone, with no gates.

Can one fire while the other is silent? That is a knapsack problem: reach the first threshold and
stay below the second. Going through the signals, heaviest first, we keep only the partial sums that
no other beats on both counts (Nemhauser and Ullmann, 1969), and that three bounds still allow. One
is Lagrange's: for any ratio p/q, the second sum is at least p/q times the first, less what the
signals with a worse ratio could save. With a good ratio it often settles the matter at once.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd
from typing import NamedTuple

import numpy as np

from threshlogic.evidence.pacing import Pace
from threshlogic.network.neuron import Neuron

MAX_PARTIAL_SUMS = 1 << 21  # over all signals


class Form(NamedTuple):
    """The condition that the weights of the true signals add up to at least the threshold."""

    weights: dict[int, int]
    threshold: int

    def complement(self) -> Form:
        return Form({signal: -weight for signal, weight in self.weights.items()}, 1 - self.threshold)


class Knapsack(NamedTuple):
    """Choose items whose gains add up to `need` or more, and whose costs add up to `budget` or less."""

    items: list[tuple[int, int, int]]  # (gain, cost, signal), both positive; choosing one flips its signal
    need: int
    budget: int
    row: dict[int, int]  # each signal's value with no item chosen


class TooManySums(Exception):
    """The comparison would take more than `MAX_PARTIAL_SUMS`."""


def is_gate(neuron: Neuron) -> bool:
    """Whether a neuron's weights plainly make it an AND, an OR or a constant."""
    least, greatest = neuron.sum_range()
    lightest = min(map(abs, neuron.weights), default=0)
    return not least + lightest < neuron.threshold <= greatest - lightest


def form_of(neuron: Neuron, literals: Sequence[int]) -> Form:
    """A neuron in lowest terms, once each signal is replaced by its literal."""
    weights: dict[int, int] = {}
    threshold = neuron.threshold
    for fanin, weight in zip(neuron.fanins, neuron.weights):
        literal = literals[fanin]
        if literal & 1:
            threshold, weight = threshold - weight, -weight
        if literal > 1:
            weights[literal >> 1] = weights.get(literal >> 1, 0) + weight
    divisor = gcd(*weights.values()) or 1
    return Form({s: weight // divisor for s, weight in weights.items() if weight}, -(-threshold // divisor))


def knapsack(firing: Form, silent: Form) -> Knapsack:
    """The choices that are left once each signal that can only help, or only harm, is set."""
    items, row = [], {}
    need, budget = firing.threshold, silent.threshold - 1
    for signal in firing.weights | silent.weights:
        gain, cost = firing.weights.get(signal, 0), silent.weights.get(signal, 0)
        row[signal] = int(cost < 0 or (cost == 0 and gain > 0))
        if row[signal]:
            need, budget, gain, cost = need - gain, budget - cost, -gain, -cost
        if gain > 0:
            items.append((gain, cost, signal))
    return Knapsack(sorted(items, reverse=True), need, budget, row)


def slack(problem: Knapsack, p: int, q: int) -> int:
    """Lagrange's bound for the ratio p/q. Where it is negative, the knapsack has no solution."""
    if p < 0 or q <= 0:
        raise ValueError(f"the ratio {p}/{q} must not be negative")
    savings = sum(max(0, p * gain - q * cost) for gain, cost, _ in problem.items)
    return q * problem.budget - p * problem.need + savings


def solution(problem: Knapsack, p: int, q: int, pace: Pace) -> dict[int, int] | None:
    """A row that solves the knapsack, or None if there is none. Any ratio p/q >= 0 gives the same answer."""
    items, need, budget, row = problem
    reach, room = sum(gain for gain, _, _ in items), slack(problem, p, q)
    if room < 0 or budget < 0 or reach < need:
        return None
    largest = (p + q) * (reach + abs(need) + budget + sum(cost for _, cost, _ in items))
    gains = costs = np.zeros(1, np.int64 if largest < 1 << 61 else object)
    parents, work = [], 0
    for gain, cost, _ in items:
        if gains[0] >= need:
            break
        pace.check()
        reach, room, size = reach - gain, room - max(0, p * gain - q * cost), len(gains)
        gains, costs = np.concatenate((gains, gains + gain)), np.concatenate((costs, costs + cost))
        kept = np.flatnonzero((gains + reach >= need) & (costs <= budget) & (q * costs - p * gains <= room))
        if not kept.size:
            return None
        kept = kept[np.argsort(-gains[kept], kind="stable")]
        cheapest = np.minimum.accumulate(costs[kept])
        kept = kept[np.concatenate(([True], cheapest[1:] < cheapest[:-1]))]
        gains, costs = gains[kept], costs[kept]
        parents.append((kept, size))
        work += len(kept) * (16 if gains.dtype == object else 1)
        if work > MAX_PARTIAL_SUMS:
            raise TooManySums
    row, at = dict(row), 0
    for (kept, size), (_, _, signal) in reversed([*zip(parents, items)]):
        chosen, at = divmod(int(kept[at]), size)
        row[signal] ^= chosen
    return row
