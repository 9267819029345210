"""Verilog as a stream of tokens.

The parser on top is written by hand, not with lark, because netlists have millions of tokens.
"""

from __future__ import annotations

import re

from threshlogic.errors import InputError
from threshlogic.formats.text import excerpt

END = "the end of the file"
IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
_SKIPPED = re.compile(
    r"""(\\\S+|"[^"\n]*")|//.*|`(?:timescale|default_nettype|(?:end)?celldefine|resetall)\b.*"""
    r"|(?s:/\*.*?(?:\*/|\Z)|\(\*(?!\s*\)).*?(?:\*\)|\Z))"
)
_TOKEN = re.compile(
    rf"{IDENTIFIER.pattern}|\\\S+|[0-9][0-9_]*+(?!\s*')|(?:[0-9][0-9_]*+\s*+)?'[bodhBODH]\s*+[0-9a-fA-FxzXZ_]+"
    r"|[0-9]+|[<>=!]=|&&|\|\||~[&|^]|\^~|\S"
)
_INIT_ATTRIBUTE = re.compile(r"\binit\s*=")


class NotStructuralError(InputError):
    """The text is outside the subset that we read ourselves. It may still be good Verilog."""


def without_comments(text: str) -> str:
    """The text less its comments, attributes and harmless directives. Lines keep their numbers."""

    def blank(match: re.Match[str]) -> str:
        if match[0].startswith("(*") and _INIT_ATTRIBUTE.search(match[0]):
            return match[0]  # it bears on the function, so the parser must stop at it
        return match[1] or " " + "\n" * match[0].count("\n")

    return _SKIPPED.sub(blank, text)


class Tokens:
    def __init__(self, text: str, origin: str) -> None:
        self.origin = origin
        rows = enumerate(without_comments(text).split("\n"), 1)
        self._rest = ((token, line) for line, row in rows for token in _TOKEN.findall(row))
        self.next, self.line = END, 1
        self.take()

    def take(self) -> str:
        token = self.next
        self.next, self.line = next(self._rest, None) or (END, self.line)
        return token

    def accept(self, token: str) -> bool:
        return self.next == token and bool(self.take())

    def expect(self, token: str) -> None:
        if self.next != token:
            raise self.unexpected(repr(token))
        self.take()

    def name(self) -> str:
        if self.next[0] == "\\" and len(self.next) > 1:
            return self.take()[1:]
        if not IDENTIFIER.fullmatch(self.next):
            raise self.unexpected("a name")
        return self.take()

    def index(self) -> int:
        if not (self.next.isascii() and self.next.isdigit() and len(self.next) < 10):
            raise self.unexpected("a number")
        return int(self.take())

    def unexpected(self, wanted: str) -> InputError:
        if self.next is END:
            return InputError(f"{self.origin}:{self.line}: the file ends where {wanted} should come")
        return self.unsupported(f"expected {wanted}, got {excerpt(self.next)}")

    def unsupported(self, cause: str) -> NotStructuralError:
        return NotStructuralError(f"{self.origin}:{self.line}: {cause}")
