"""Group a flat chain of operands and operators into a tree.

This is not left to the grammar because `+` and `*` have two ranks: they bind tighter than a
comparison, and a comparison binds tighter than the `&` that `*` otherwise ranks with. A chain on
which tools disagree, so that no reading is safe, is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from threshlogic.logic.expression.faults import Fault
from threshlogic.logic.expression.symbols import ARITHMETIC, COMPARISONS
from threshlogic.logic.expression.tree import Node

_LOOSEST_FIRST = ("? if", "iff", "implies implied", "or nor plus minus", "xor xnor", "and nand times")
_RANK = {name: rank for rank, names in enumerate(_LOOSEST_FIRST) for name in names.split()}
_NEVER_CHAINED = frozenset({"nand", "nor", "xnor", "iff", "implied"})
_WIDELY_LOOSER = frozenset({"and", "or", "&&", "||"})  # than a comparison, in every language


class Operator(NamedTuple):
    name: str
    spelling: str
    start: int
    middle: Node | None = None  # between `?` and `:`, or between `if` and `else`


@dataclass(slots=True)
class Chain:
    operands: list[Node]
    operators: list[Operator]

    def cut(self, at: Callable[[Operator], bool]) -> tuple[list[Chain], list[Operator]]:
        """The chains between some of the operators, and those operators."""
        places = [place for place, operator in enumerate(self.operators) if at(operator)]
        bounds = pairwise([-1, *places, len(self.operators)])
        parts = [Chain(self.operands[a + 1 : b + 1], self.operators[a + 1 : b]) for a, b in bounds]
        return parts, [self.operators[place] for place in places]


def group(chain: Chain) -> Node:
    """The tree of a chain."""
    if not chain.operators:
        return chain.operands[0]
    for operator in chain.operators if len(chain.operators) > 1 else ():
        if operator.spelling in (">>", "<<"):
            cause = f"{operator.spelling} binds tightest in Python and loosest in logic"
            raise Fault(operator.start, f"{cause}; add brackets, or write ->")
    if any(operator.name in COMPARISONS for operator in chain.operators):
        chain = _with_comparisons_grouped(chain)
    for operand, operator in zip(chain.operands, chain.operators):
        if operand.operation == "not" and operand.text == "not" and not operator.spelling.isalpha():
            operand.by_precedence = True  # Python's `not` would take the whole chain
    return _by_rank(chain)


def _by_rank(chain: Chain) -> Node:
    """Recurses once for each rank, not for each operand."""
    if not chain.operators:
        return chain.operands[0]
    ranks = {_RANK[operator.name] for operator in chain.operators}
    if len(ranks) == 1:
        return _join(chain.operands, chain.operators)
    loosest = min(ranks)
    parts, operators = chain.cut(lambda operator: _RANK[operator.name] == loosest)
    operands = [_by_rank(part) for part in parts]
    for part, operand in zip(parts, operands):
        weighted = operand.operation == "times" and any(f.operation == "number" for f in operand.operands)
        operand.by_precedence |= bool(part.operators) and not weighted
    return _join(operands, operators)


def _join(operands: list[Node], operators: list[Operator]) -> Node:
    """The node of a chain whose operators have one rank."""
    names = {operator.name for operator in operators}
    if len(operators) > 1 and names & _NEVER_CHAINED:
        pair = next(pair for pair in pairwise(operators) if _NEVER_CHAINED & {pair[0].name, pair[1].name})
        one, other = (operator.spelling or "&" for operator in pair)
        raise Fault(
            pair[1].start,
            f"a {one} b {other} c has no agreed reading; add brackets, as in (a {one} b) {other} c",
        )
    if names & {"implies", "?", "if"}:
        return _fold_right(operands, operators)
    operands = [operands[0], *_signed(operands[1:], operators)]
    name = min(names - ARITHMETIC, default="times" if "times" in names else "plus")
    return Node(name, operands, operands[0].start, operands[-1].end)


def _signed(operands: list[Node], operators: list[Operator]) -> Iterator[Node]:
    for operand, operator in zip(operands, operators):
        yield Node("minus", [operand], operator.start, operand.end) if operator.name == "minus" else operand


def _fold_right(operands: list[Node], operators: list[Operator]) -> Node:
    node = operands[-1]
    for left, operator in zip(operands[-2::-1], reversed(operators)):
        if operator.middle is None:
            node = Node("implies", [left, node], left.start, node.end)
        else:
            first = [left, operator.middle] if operator.name == "?" else [operator.middle, left]
            node = Node("ite", [*first, node], left.start, node.end)
        node.by_precedence = left is not operands[0]
    return node


def _with_comparisons_grouped(chain: Chain) -> Chain:
    runs, operators = chain.cut(lambda op: op.name not in ARITHMETIC and op.name not in COMPARISONS)
    result = Chain([], [])
    all_compare = all(any(operator.name in COMPARISONS for operator in run.operators) for run in runs)
    for before, run, after in zip([None, *operators], runs, [*operators, None]):
        sides, relations = run.cut(lambda operator: operator.name in COMPARISONS)
        if relations:
            _check_comparison(sides, relations, *((None, None) if all_compare else (before, after)))
            operands = [_by_rank(side) for side in sides]
            text = " ".join(relation.name for relation in relations)
            run = Chain(
                [Node("compare", operands, operands[0].start, operands[-1].end, text, bool(operators))], []
            )
        result.operands += run.operands
        result.operators += [*run.operators, after] if after else run.operators
    return result


def _is_disputed(operator: Operator) -> bool:
    """Python ranks `&`, `^` and `|` above a comparison, and C below it."""
    return _RANK[operator.name] >= _RANK["or"] and operator.spelling.lower() not in _WIDELY_LOOSER


def _check_comparison(
    sides: list[Chain], relations: list[Operator], before: Operator | None, after: Operator | None
) -> None:
    if len(relations) > 1 and {relation.name[0] for relation in relations} not in ({"<"}, {">"}):
        raise Fault(
            relations[1].start, "comparisons chain only in one direction, as in 1 <= a + b <= 2; add brackets"
        )
    first = sides[0].operands[0]
    if first.operation == "not" and first.text == "not":
        raise Fault(first.start, "not may negate this term or the comparison; add brackets")
    for operator, side in ((before, sides[0]), (after, sides[-1])):
        is_signal = not side.operators and side.operands[0].operation != "number"
        if is_signal and operator and _is_disputed(operator):
            cause = f"tools disagree on whether {operator.spelling} or {relations[0].spelling} binds tighter"
            raise Fault(operator.start, f"{cause}; add brackets")
