"""Decide whether two literals are the same function of a few leaves, by binary decision diagrams.

A literal is twice a signal, plus one if inverted; 0 is false and 1 is true. Diagrams suit the cones
of arithmetic: carries and wide gates have small ones however many leaves they have.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from math import gcd
from typing import NamedTuple

from threshlogic.network.gates import AND, OR, XOR, lower

_BOTTOM = 1 << 62  # the variable of the two constants


class Gate(NamedTuple):
    """A neuron that reads literals."""

    literals: tuple[int, ...]
    weights: tuple[int, ...]
    threshold: int


def linear(terms: Iterable[tuple[int, int]]) -> dict[int, int]:
    """A weighted sum of literals as the weight of each signal. The constant is under the key 0."""
    sums = {0: 0}
    for literal, weight in terms:
        if literal & 1:
            sums[0] += weight
            weight = -weight
        if literal > 1:
            sums[literal >> 1] = sums.get(literal >> 1, 0) + weight
    return sums


def normal(gate: Gate) -> Gate:
    """The same function with positive weights, heaviest first, cut to the threshold and in lowest terms."""
    sums = linear(zip(gate.literals, gate.weights))
    need = gate.threshold - sums.pop(0) - sum(w for w in sums.values() if w < 0)
    terms = sorted((-abs(w), 2 * signal + (w < 0)) for signal, w in sums.items() if w)
    weights = [-weight for weight, _ in terms]
    if not 0 < need <= sum(weights):
        return Gate((), (), int(need > 0))
    before = None
    while weights != before:
        before, divisor = weights, gcd(*(w for w in weights if w < need)) or need
        need = -(-need // divisor)
        weights = [min(-(-w // divisor), need) for w in weights]
        spare = sum(weights) - need
        need -= sum(w - spare - 1 for w in weights if w > spare)
        weights = [min(w, spare + 1) for w in weights]
    terms = sorted((-weight, literal) for weight, (_, literal) in zip(weights, terms))
    return Gate(tuple([literal for _, literal in terms]), tuple(weights), need)


def peeled(weights: Sequence[int], need: int) -> tuple[list[int], int]:
    """How the heaviest of some falling positive weights each decide a neuron alone, by AND or by OR.

    Also returns the threshold that is left for the other weights.
    """
    operations, rest = [], sum(weights)
    for weight in weights:
        if not 0 < need <= rest or (weight < need <= rest - weight):
            break
        rest -= weight
        operations.append(OR if weight >= need else AND)
        need -= weight * (weight < need)
    return operations, need


class Diagrams:
    """Reduced ordered diagrams, each named by a number; 0 and 1 are the constants."""

    def __init__(self, gate_of: Callable[[int], Gate | None]) -> None:
        self._gate_of = gate_of  # None for an input
        self._nodes = [(_BOTTOM, 0, 0), (_BOTTOM, 1, 1)]
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._applied: dict[tuple[int, int, int], int] = {}
        self._neurons: dict[tuple[object, ...], int] = {}
        self._operations = [partial(self._apply, operation) for operation in (AND, OR, XOR)]

    def equal(self, left: int, right: int, leaves: Sequence[int], aliases: Mapping[int, int]) -> bool:
        """Whether two literals agree on all values of the leaves, which are signals in the diagrams' order.

        A signal with an alias is read as that literal. False also where the leaves are no cut.
        """
        known = {leaf: self._node(place, 0, 1) for place, leaf in enumerate(leaves)} | {0: 0, 1: 1}
        stack, opened = [left >> 1, right >> 1], set()
        while stack:
            if (signal := stack[-1]) in known:
                stack.pop()
                continue
            gate = Gate((aliases[signal],), (1,), 1) if signal in aliases else self._gate_of(signal)
            if gate is None:
                return False
            if missing := [literal >> 1 for literal in gate.literals if literal >> 1 not in known]:
                if signal in opened:
                    return False
                opened.add(signal)
                stack += missing
            else:
                operands = tuple([2 * known[literal >> 1] + (literal & 1) for literal in gate.literals])
                key = (operands, gate.weights, gate.threshold)
                if key not in self._neurons:
                    self._neurons[key] = self._neuron(Gate(*key))
                known[stack.pop()] = self._neurons[key]
        return self._apply(XOR, known[left >> 1], known[right >> 1]) == (left ^ right) & 1

    def _neuron(self, gate: Gate) -> int:
        """The diagram of a gate whose literals are twice a diagram, plus one if inverted."""
        terms = [(w, literal) if w > 0 else (-w, literal ^ 1) for literal, w in zip(*gate[:2])]
        terms.sort(key=lambda term: (-term[0], self._nodes[term[1] >> 1][0]))
        weights = tuple([weight for weight, _ in terms])
        operands = [self._apply(XOR, literal >> 1, literal & 1) for _, literal in terms]
        operations, need = peeled(weights, gate.threshold - sum(w for w in gate.weights if w < 0))
        core = len(operations)
        result = lower(operands[core:], weights[core:], need, (0, 1), self._operations)
        for at in reversed(range(core)):
            result = self._apply(operations[at], operands[at], result)
        return result

    def _node(self, variable: int, off: int, on: int) -> int:
        if off == on:
            return off
        number = self._numbers.setdefault((variable, off, on), len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append((variable, off, on))
        return number

    def _apply(self, operation: int, left: int, right: int) -> int:
        stack = [(left, right)]
        while (result := self._known(operation, left, right)) is None:
            a, b = stack[-1]
            (a_top, a_off, a_on), (b_top, b_off, b_on) = self._nodes[a], self._nodes[b]
            if a_top < b_top:
                b_off = b_on = b
            elif b_top < a_top:
                a_off = a_on = a
            if (off := self._known(operation, a_off, b_off)) is None:
                stack.append((a_off, b_off))
            elif (on := self._known(operation, a_on, b_on)) is None:
                stack.append((a_on, b_on))
            else:
                self._applied[operation, *stack.pop()] = self._node(min(a_top, b_top), off, on)
        return result

    def _known(self, operation: int, a: int, b: int) -> int | None:
        if a == b:
            return 0 if operation == XOR else a
        low, high = (a, b) if a < b else (b, a)
        if low == 0:
            return 0 if operation == AND else high
        if low == 1 and operation != XOR:
            return high if operation == AND else 1
        return self._applied.get((operation, a, b))
