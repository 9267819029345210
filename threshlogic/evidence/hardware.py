"""The clauses of an `Existence` for the limits other than those on fan-in, weight and depth."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, NamedTuple

from threshlogic.errors import ProofError
from threshlogic.evidence.formula import FALSE, TRUE, Formula
from threshlogic.evidence.unary import Unary, count, require
from threshlogic.network.limits import Limits
from threshlogic.network.tolerance import can_tell_apart

if TYPE_CHECKING:
    from threshlogic.evidence.existence import Existence


class Fragile(NamedTuple):
    """No neuron has two patterns, on either side of its threshold, that the tolerance can confuse.

    A pattern is the sum of some positive weights, and the magnitude of a sum of negative ones.
    """

    neuron: int
    firing: Sequence[int]
    resting: Sequence[int]

    def is_true(self, limits: Limits) -> bool:
        patterns = [(gain - loss, gain + loss) for gain, loss in (self.firing, self.resting)]
        return limits.tolerance is not None and not can_tell_apart(patterns[0], patterns[1], limits.tolerance)


def limit_fanout(existence: Existence, most: int) -> None:
    outputs = [[*passes, *drives] for passes, drives in zip(existence.passes, existence.drives)]
    for signal in range(existence.task.width + existence.shape.neurons):
        readers = [line[signal] for line in (*existence.reads, *outputs) if signal < len(line)]
        existence.at_most([reader for reader in readers if reader != FALSE], most)


def require_layers(existence: Existence) -> None:
    formula, shape, width = existence.formula, existence.shape, existence.task.width
    if not shape.neurons:
        return
    depth = shape.max_depth or shape.neurons
    levels = [Unary.new(formula, 1, min(j + 1, depth)) for j in existence.neurons]
    last, numbers = Unary.new(formula, 1, depth), range(1, depth + 1)
    formula.clauses += [(-literal,) for passes in existence.passes for literal in passes]
    for level, reads, is_output in zip(levels, existence.reads, existence.is_output):
        require(formula, -level.at_least(2), *reads[width:])
        for wire in reads[:width]:
            require(formula, -level.at_least(2), -wire)
        for n in numbers:
            require(formula, -level.at_least(n), last.at_least(n))
            require(formula, -is_output, level.at_least(n), -last.at_least(n))
    for i, j in combinations(existence.neurons, 2):
        for n in numbers:
            wire, below, above = (
                existence.reads[j][width + i],
                levels[i].at_least(n),
                levels[j].at_least(n + 1),
            )
            require(formula, -wire, -below, above)
            require(formula, -wire, below, -above)
    if shape.wiring is None:  # neurons are in the order of their last fan-ins, and so of their layers
        for earlier, later in pairwise(levels):
            for n in numbers:
                require(formula, -earlier.at_least(n), later.at_least(n))


def limit_numbers(existence: Existence, j: int, weights: Sequence[Unary], threshold: Unary) -> None:
    """Keep a neuron's bounded weights and its threshold to the allowed values."""
    formula, limits = existence.formula, existence.shape.hardware
    for weight in weights:
        for value in weight.values:
            if not limits.allows_weight(value):
                require(formula, -weight.at_least(value), weight.at_least(value + 1))
    if limits.max_threshold is not None:
        require(formula, threshold.at_least(-limits.max_threshold))
        require(formula, -threshold.at_least(limits.max_threshold + 1))
    if limits.majority:  # with three fan-ins, two of the three literals must be true
        full = count(formula, existence.reads[j], 3).at_least(3)
        inverted = count(formula, [negative for _, negative in existence.signs[j]], 3)
        for n in inverted.values:
            require(formula, -full, inverted.at_least(n + 1), threshold.at_least(2 - n))
            require(formula, -full, -inverted.at_least(n), -threshold.at_least(3 - n))


def subset_sums(formula: Formula, weights: Sequence[Unary], sign: int) -> dict[int, int]:
    """For each sum, a literal that is true if some weights of one sign have it in magnitude."""
    sums = {0: TRUE}
    for weight in weights:
        before, sizes = sums, [sign * value for value in weight.values if sign * value > 0]
        sums = {0: TRUE} | {n: formula.variable() for n in range(1, max(before) + max(sizes, default=0) + 1)}
        for total, reached in before.items():
            require(formula, -reached, sums[total])
            for size in sizes:
                other = -weight.at_least(sign * size), weight.at_least(sign * size + 1)
                require(formula, -reached, *other, sums[total + size])
    return sums


def forbid(existence: Existence, step: Fragile) -> None:
    whole = all(type(n) is int for n in (*step.firing, *step.resting))
    if not (whole and step.is_true(existence.shape.hardware)):
        raise ProofError("a step calls two patterns fragile that the tolerance allows")
    gains, losses = existence.subset_sums(step.neuron)
    (gain, loss), (idle_gain, idle_loss) = step.firing, step.resting
    threshold = existence.numbers(step.neuron)[-1]
    reached = [gains.get(n, FALSE) for n in (gain, idle_gain)] + [
        losses.get(n, FALSE) for n in (loss, idle_loss)
    ]
    between = -threshold.at_least(gain - loss + 1), threshold.at_least(idle_gain - idle_loss + 1)
    require(existence.formula, *(-literal for literal in (*reached, *between)))
