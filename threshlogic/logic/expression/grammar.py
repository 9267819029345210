"""The one grammar of all notations. Its tokens have already lost their spelling.

lark's LALR parser keeps its own stack and builds each node as it reduces, so depth costs nothing.
The grammar is small because its tables are built on every run.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

import lark

from threshlogic.logic.expression.faults import Fault
from threshlogic.logic.expression.precedence import Chain, Operator, group
from threshlogic.logic.expression.tokens import OPERAND_ENDS, Token
from threshlogic.logic.expression.tree import Node

_GRAMMAR = """
start: chain
chain: unit                              -> first
     | chain OPERATOR unit               -> operator
     | chain QUERY chain COLON unit      -> choice
?unit: atom
     | PREFIX unit                       -> prefix
     | OPERATOR unit                     -> sign
atom: LEAF                               -> leaf
     | atom PRIME                        -> prime
     | OPEN chain CLOSE                  -> brackets
     | CALL arguments CLOSE              -> call
arguments: chain                         -> argument
     | arguments COMMA chain             -> more
%declare LEAF OPERATOR QUERY COLON PREFIX PRIME OPEN CLOSE CALL COMMA
"""
_LEAVES = {"NAME": "name", "QUOTED": "name", "NUMBER": "number", "TABLE": "table"}


class _Item:
    """A token as lark wants it, with the spelling that messages quote."""

    __slots__ = ("end", "kind", "spelling", "start", "type", "value")

    def __init__(self, token: Token, text: str) -> None:
        self.kind, self.value, self.start, self.end = token
        self.type = "LEAF" if token.type in _LEAVES else token.type
        self.spelling = text[token.start : token.end]


class _Reductions:
    """A method for each rule of the grammar."""

    def start(self, parts: tuple[Chain]) -> Node:
        return group(parts[0])

    def first(self, operands: list[Node]) -> Chain:
        return Chain(operands, [])

    def operator(self, parts: tuple[Chain, _Item, Node]) -> Chain:
        chain, sign, operand = parts
        chain.operators.append(Operator(sign.value, sign.spelling, sign.start))
        chain.operands.append(operand)
        return chain

    def choice(self, parts: tuple[Chain, _Item, Chain, _Item, Node]) -> Chain:
        chain, query, middle, colon, operand = parts
        if query.value != colon.value:
            raise Fault(colon.start, "a choice is written c ? a : b, or a if c else b")
        chain.operators.append(Operator(query.value, query.spelling, query.start, group(middle)))
        chain.operands.append(operand)
        return chain

    def prefix(self, parts: tuple[_Item, Node]) -> Node:
        sign, operand = parts
        return Node("not", [operand], sign.start, operand.end, sign.spelling)

    def sign(self, parts: tuple[_Item, Node]) -> Node:
        sign, operand = parts
        if sign.value != "minus":
            raise Fault(sign.start, f"expected an operand before {sign.spelling}")
        return Node("minus", [operand], sign.start, operand.end)

    def leaf(self, parts: tuple[_Item]) -> Node:
        return Node(_LEAVES[parts[0].kind], (), parts[0].start, parts[0].end, parts[0].value)

    def prime(self, parts: tuple[Node, _Item]) -> Node:
        return Node("not", parts[:1], parts[0].start, parts[1].end)

    def brackets(self, parts: tuple[_Item, Chain, _Item]) -> Node:
        return Node("brackets", [group(parts[1])], parts[0].start, parts[2].end)

    def call(self, parts: tuple[_Item, list[Node], _Item]) -> Node:
        return Node(parts[0].value, parts[1], parts[0].start, parts[2].end)

    def argument(self, parts: tuple[Chain]) -> list[Node]:
        return [group(parts[0])]

    def more(self, parts: tuple[list[Node], _Item, Chain]) -> list[Node]:
        parts[0].append(group(parts[2]))
        return parts[0]


class _NoLexer(lark.lexer.Lexer):
    """The tokens are fed by hand, so lark need not build a lexer."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, *_: object) -> Iterator[lark.Token]:
        return iter(())


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", lexer=_NoLexer, transformer=_Reductions())


def parse_tokens(tokens: list[Token], text: str) -> Node:
    """The tree of one statement's tokens."""
    feed: Any = _parser().parse_interactive().feed_token
    last = Token("$END", "", tokens[-1].end, tokens[-1].end)
    previous = last
    for token in (*tokens, last):
        try:
            tree: Node = feed(_Item(token, text))
        except lark.UnexpectedToken as error:
            raise Fault(token.start, _expectation(previous, token, error.expected, text)) from None
        previous = token
    return tree


def _expectation(previous: Token, token: Token, expected: set[str], text: str) -> str:
    found = text[token.start : token.end][:20] or "the end"
    if previous.type not in OPERAND_ENDS:
        return f"expected a name, a constant or a bracket, found {found}"
    if token.type == "COMMA":
        return "a comma belongs in a call of a known function, such as maj(a, b, c); statements end with ;"
    if "COLON" in expected and token.type in ("CLOSE", "$END"):
        return f"expected the rest of c ? a : b, or of a if c else b, found {found}"
    return f"expected an operator, found {found}"
