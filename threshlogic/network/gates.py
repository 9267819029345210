"""A neuron as two-input gates, for whatever works on bits: simulators, file writers, encoders.

A narrow neuron becomes its decision diagram, whose nodes are shared by intervals of the threshold
(Abío et al., "A New Look at BDDs for Pseudo-Boolean Constraints", 2012). A diagram can grow
exponentially, so one that outgrows a tree of adders is dropped for that tree, whose size is linear
in the number of one bits in the weights.
"""

from __future__ import annotations

import operator
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from math import gcd
from typing import NamedTuple, TypeVar

Value = TypeVar("Value")

AND, OR, XOR = range(3)
_GATES_PER_ADDER = 5
_MAX_DIAGRAM_FANIN = 200  # bounds the diagram's recursion


class Plan(NamedTuple):
    """Gates over slots. Slots 0 and 1 hold the constants, then come the operands, then the gates."""

    gates: tuple[tuple[int, int, int], ...]  # (AND | OR | XOR, slot, slot)
    result: int


def lower(
    operands: Sequence[Value],
    weights: tuple[int, ...],
    threshold: int,
    constants: tuple[Value, Value],
    operations: Sequence[Callable[[Value, Value], Value]] = (operator.and_, operator.or_, operator.xor),
) -> Value:
    """A neuron's value in any Boolean algebra, given its false and true and its AND, OR and XOR."""
    gates, result = plan(weights, threshold)
    slots = [*constants, *operands]
    for operation, left, right in gates:
        slots.append(operations[operation](slots[left], slots[right]))
    return slots[result]


@lru_cache(maxsize=1 << 14)
def plan(weights: tuple[int, ...], threshold: int) -> Plan:
    """The gates of a neuron. An operand is inverted by XOR with slot 1."""
    gates = _Gates(len(weights))
    divisor = gcd(*weights) or 1
    need = -((sum(w for w in weights if w < 0) - threshold) // divisor)
    if not 0 < need <= sum(map(abs, weights)) // divisor:
        return Plan((), int(need <= 0))
    terms = [
        (min(abs(weight) // divisor, need), gates.add(XOR, slot, int(weight < 0)))
        for slot, weight in enumerate(weights, 2)
        if weight
    ]
    terms.sort(reverse=True)
    inverters = len(gates.made)
    result = _diagram(gates, terms, need)
    if result is None:
        del gates.made[inverters:]
        result = _adders(gates, terms, need)
    return Plan(tuple(gates.made), result)


class _Gates:
    def __init__(self, operands: int) -> None:
        self.first = 2 + operands
        self.made: list[tuple[int, int, int]] = []

    def add(self, operation: int, left: int, right: int) -> int:
        low, high = sorted((left, right))
        if low == 0:
            return 0 if operation == AND else high
        if low == 1 and operation != XOR:
            return high if operation == AND else 1
        self.made.append((operation, left, right))
        return self.first + len(self.made) - 1


def _diagram(gates: _Gates, terms: list[tuple[int, int]], need: int) -> int | None:
    """The slot of "sum >= need" as a decision diagram, or None where adders are smaller."""
    rest = [*accumulate((weight for weight, _ in reversed(terms)), initial=0)][::-1]
    if need == rest[0] or need <= terms[-1][0]:
        return _tree(gates, AND if need == rest[0] else OR, [slot for _, slot in terms])
    if len(terms) > _MAX_DIAGRAM_FANIN:
        return None
    most = len(gates.made) + _GATES_PER_ADDER * sum(weight.bit_count() for weight, _ in terms)
    known: list[list[tuple[int, int, int]]] = [[] for _ in terms]

    def node(level: int, need: int) -> tuple[int, int, int]:
        """The highest and the lowest need that give the same function from here on, and its slot."""
        if need <= 0 or len(gates.made) > most:
            return 0, -rest[0], 1
        if need > rest[level]:
            return 2 * rest[0], rest[level] + 1, 0
        at = bisect_left(known[level], (need,))
        if at == len(known[level]) or known[level][at][1] > need:
            weight, operand = terms[level]
            off, on = node(level + 1, need), node(level + 1, need - weight)
            slot = off[2] if off[2] == on[2] else gates.add(OR, off[2], gates.add(AND, operand, on[2]))
            known[level].insert(at, (min(off[0], on[0] + weight), max(off[1], on[1] + weight), slot))
        return known[level][at]

    result = node(0, need)[2]
    return result if len(gates.made) <= most else None


def _tree(gates: _Gates, operation: int, slots: list[int]) -> int:
    queue = deque(slots)
    while len(queue) > 1:
        queue.append(gates.add(operation, queue.popleft(), queue.popleft()))
    return queue[0]


def _adders(gates: _Gates, terms: list[tuple[int, int]], need: int) -> int:
    """The slot of "sum >= need", by adding up each column of bits and comparing from the low end."""
    carries: list[int] = []
    reached = 1
    for bit in range(sum(weight for weight, _ in terms).bit_length()):
        column = deque([slot for weight, slot in terms if weight >> bit & 1] + carries)
        carries = []
        while len(column) > 1:
            a, b, c = column.popleft(), column.popleft(), column.popleft() if column else 0
            half = gates.add(XOR, a, b)
            carries.append(gates.add(OR, gates.add(AND, a, b), gates.add(AND, half, c)))
            column.append(gates.add(XOR, half, c))
        reached = gates.add(AND if need >> bit & 1 else OR, column[0] if column else 0, reached)
    return reached
