"""Turn the tree of an expression into neurons.

A comparison is one neuron: its sides are added up term by term, so there `+`, `-` and `*` are
arithmetic, down to the first operand that is not. Everywhere else a node is a Boolean literal.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from math import lcm, prod
from typing import TYPE_CHECKING

from threshlogic.logic.expression.faults import Fault
from threshlogic.logic.expression.tree import Node
from threshlogic.network.builder import Builder

if TYPE_CHECKING:
    from fractions import Fraction

    Number = int | Fraction

_ARITHMETIC = frozenset({"plus", "minus", "times", "brackets", "number"})
_COUNTING = {"atleast": ">=", "atmost": "<=", "exactly": "=="}
_ARITY = {"not": 1, "implies": 2, "ite": 3}
_GATES: dict[str, Callable[[Builder, list[int]], int]] = {
    "brackets": lambda b, x: x[0],
    "not": lambda b, x: x[0] ^ 1,
    "and": lambda b, x: b.and_(*x),
    "times": lambda b, x: b.and_(*x),
    "or": lambda b, x: b.or_(*x),
    "plus": lambda b, x: b.or_(*x),
    "xor": lambda b, x: b.xor(*x),
    "nand": lambda b, x: b.and_(*x) ^ 1,
    "nor": lambda b, x: b.or_(*x) ^ 1,
    "xnor": lambda b, x: b.xor(*x) ^ 1,
    "implies": lambda b, x: b.or_(x[0] ^ 1, x[1]),
    "implied": lambda b, x: b.or_(x[0], x[1] ^ 1),
    "iff": lambda b, x: _differ(b, x) ^ 1,
    "unequal": lambda b, x: _differ(b, x),
    "ite": lambda b, x: b.ite(*x),
    "maj": lambda b, x: b.at_least(len(x) // 2 + 1, x),
    "onehot": lambda b, x: compare(b, x, [1] * len(x), "==", 1),
    "onehot0": lambda b, x: b.at_least(2, x) ^ 1,
}


def _differ(builder: Builder, literals: list[int]) -> int:
    """Some are true, but not all."""
    return builder.neuron([*literals, builder.and_(*literals)], [1] * len(literals) + [-len(literals)], 1)


def number(text: str) -> Number:
    """A decimal number, exactly."""
    if "." not in text:
        return int(text)
    from fractions import Fraction

    return Fraction(text)


def compare(
    builder: Builder, literals: Sequence[int], weights: Sequence[Number], relation: str, bound: Number
) -> int:
    """The literal of "the weighted sum stands in this relation to the bound"."""
    scale = lcm(bound.denominator, *(weight.denominator for weight in weights))
    whole, limit = [int(weight * scale) for weight in weights], int(bound * scale)
    if relation in (">=", "<"):
        return builder.neuron(literals, whole, limit) ^ (relation == "<")
    above = builder.neuron(literals, whole, limit + 1)
    if relation in (">", "<="):
        return above ^ (relation == "<=")
    # Equality takes two neurons: the second is held off by the first whenever the sum is too large.
    veto = -1 - sum(map(abs, whole)) - abs(limit)
    return builder.neuron([*literals, above], [*whole, veto], limit) ^ (relation == "!=")


def lower(builder: Builder, nodes: Sequence[Node], leaves: Mapping[Node, int]) -> int:
    """The literal of a walked tree, given the literals of its names and tables."""
    return _Lowering(builder, dict(leaves)).run(nodes)


class _Lowering:
    def __init__(self, builder: Builder, literals: dict[Node, int]) -> None:
        self.builder = builder
        self.literals = literals  # of the nodes that are 0 or 1
        self.constants: dict[Node, Number] = {}  # of the arithmetic nodes that hold no name

    def run(self, nodes: Sequence[Node]) -> int:
        arithmetic = _arithmetic_nodes(nodes)
        for node in reversed(nodes):
            if node in arithmetic:
                self._fold(node)
            elif node not in self.literals:
                self.literals[node] = self._literal(node)
        return self.literals[nodes[0]]

    def _literal(self, node: Node) -> int:
        operation, operands = node.operation, node.operands
        if operation == "number":
            return _truth_value(node)
        if operation == "minus":
            raise Fault(node.start, "- belongs in a comparison, such as a - b >= 1; write ~ for NOT")
        if operation == "compare":
            pairs = zip(pairwise(operands), node.text.split())
            return self.builder.and_(*(self._comparison(*sides, relation) for sides, relation in pairs))
        if operation in _COUNTING:
            if operands[0] not in self.constants or len(operands) < 2:
                raise Fault(
                    operands[0].start, f"expected a count and then signals, as in {operation}(2, a, b, c)"
                )
            literals = [self.literals[operand] for operand in operands[1:]]
            count = self.constants[operands[0]]
            return compare(self.builder, literals, [1] * len(literals), _COUNTING[operation], count)
        if _ARITY.get(operation, len(operands)) != len(operands):
            raise Fault(node.start, f"{operation} takes {_ARITY[operation]} arguments, got {len(operands)}")
        return _GATES[operation](self.builder, [self.literals[operand] for operand in operands])

    def _fold(self, node: Node) -> None:
        """Note an arithmetic node's value, if it is a constant or a plain 0 or 1."""
        operation, operands = node.operation, node.operands
        if operation == "number":
            self.constants[node] = number(node.text)
        elif all(operand in self.constants for operand in operands):
            values = [self.constants[operand] for operand in operands]
            total = prod(values) if operation == "times" else sum(values)
            self.constants[node] = -total if operation == "minus" else total
        elif operation in ("times", "brackets") and all(operand in self.literals for operand in operands):
            self.literals[node] = self.builder.and_(*(self.literals[operand] for operand in operands))

    def _comparison(self, left: Node, right: Node, relation: str) -> int:
        literals: list[int] = []
        weights: list[Number] = []
        bound: Number = 0
        terms: list[tuple[Node, Number]] = [(left, 1), (right, -1)]
        for node, weight in terms:
            if node in self.constants:
                bound -= weight * self.constants[node]
            elif node in self.literals:
                literals.append(self.literals[node])
                weights.append(weight)
            elif node.operation == "times":
                terms.append(self._product(node, weight))
            else:
                terms += [
                    (operand, -weight if node.operation == "minus" else weight) for operand in node.operands
                ]
        return compare(self.builder, literals, weights, relation, bound)

    def _product(self, node: Node, weight: Number) -> tuple[Node, Number]:
        """A product as one node and its weight. Several 0-or-1 factors are their AND."""
        factors = []
        for factor in node.operands:
            while factor.operation == "minus":
                factor, weight = factor.operands[0], -weight
            if factor in self.constants:
                weight *= self.constants[factor]
            else:
                factors.append(factor)
        if len(factors) == 1:
            return factors[0], weight
        for factor in factors:
            if factor not in self.literals:
                raise Fault(
                    factor.start,
                    "a sum can be multiplied by a number only; multiply it out, or write | for OR",
                )
        joined = Node("and", factors, node.start, node.end)
        self.literals[joined] = self._literal(joined)
        return joined, weight


def _arithmetic_nodes(nodes: Sequence[Node]) -> set[Node]:
    found: set[Node] = set()
    for node in nodes:
        if node.operation == "compare" or node in found:
            found.update(operand for operand in node.operands if operand.operation in _ARITHMETIC)
        elif node.operation in _COUNTING and node.operands[0].operation in _ARITHMETIC:
            found.add(node.operands[0])
    return found


def _truth_value(node: Node) -> int:
    if node.text in ("0", "1"):
        return int(node.text)
    if not node.text.strip("01"):
        cause = "tools disagree on the order of a bit string"
        raise Fault(node.start, f"{cause}; write 0b in front if its leftmost digit is the all-ones row")
    raise Fault(node.start, "a number other than 0 or 1 belongs in a comparison, such as 2*a + b >= 2")
