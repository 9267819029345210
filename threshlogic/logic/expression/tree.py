"""The tree of an expression."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """An operation on `operands`, or a leaf: a "name", a "number" or a "table" with its `text`.

    The text of a "compare" lists its relations, one between each two operands.
    """

    operation: str
    operands: Sequence[Node]
    start: int
    end: int
    text: str = ""
    by_precedence: bool = False  # no bracket says that this is one operand

    def walk(self) -> list[Node]:
        """This node and all below it, each before its operands."""
        nodes = [self]
        for node in nodes:
            nodes += node.operands
        return nodes


def bracketed(nodes: Sequence[Node], text: str) -> str:
    """The text of a walked tree with the brackets that precedence supplied."""
    marks = [m for node in nodes if node.by_precedence for m in ((node.start, 1, "("), (node.end, 0, ")"))]
    pieces, done = [], nodes[0].start
    for at, _, bracket in sorted(marks):
        pieces += [text[done:at], bracket]
        done = at
    return " ".join("".join([*pieces, text[done : nodes[0].end]]).split())
