"""Cut a text into tokens.

One short pattern finds the shape of a token and `SYMBOLS` gives its meaning, because a pattern for
each spelling would take longer to compile than a small job takes to run.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from threshlogic.logic.expression.faults import Fault
from threshlogic.logic.expression.symbols import SYMBOLS

MAX_DIGITS = 4000
BARS = "\u0304\u0305"  # combining macron and overline
OPERAND_ENDS = frozenset({"NAME", "QUOTED", "NUMBER", "TABLE", "CLOSE", "PRIME"})
DECLARATION = r"\b(INORDER|OUTORDER)\s*=((?:[^;=]*(?=;))|[^;=\n]*)"

_TOKEN = re.compile(
    r"""[^\S\n]*+(?:
      (?P<word>[^\W\d](?:_\{\w+\}|[\w\u0300-\u036f])*+(?:\[[0-9]+(?:,[ ]?[0-9]+)*\])*+)
    | (?P<bits>0[xX][0-9a-fA-F_]+\b|0[bB][01_]+\b)
    | (?P<skip>//.*|\\(?:begin|end)\{\w+\*?\}|\\[ \n]|\Z)
    | (?P<symbol>1'[bh][01]\b|<[-=]{1,2}>|[-=]{1,2}>|[<>=!:&]=|&&|\|\||>>|<<|~[&|^]|/\\
        |\^\\prime|\^\{\\prime\}|\^\{'\}|\\\[[A-Z][a-z]{1,9}\]|\\[A-Za-z]+|\\.|[^0-9"])
    | (?P<number>[0-9]+(?:\.[0-9]+)?)
    | (?P<quoted>"(?:[^"\n]|"")*+"?)
    )""",
    re.VERBOSE,
)
# The rarer patterns are compiled on first use.
_ROWS = r"\s*(?:\\left)?[({]([-–.,\s0-9]*)(?:\\right)?[)}]"
_SIGN = r"(?:[Σ∑Π∏π]|\\(?:sum|prod|Sigma|Pi)|(?i:sum|sigma|prod|product|pi))[\s_]*"
ROW_LIST = rf"({_SIGN}[mM]?|[mM]){_ROWS}(?:\s*(?:[+*·⋅.,&]|\\cdot)?\s*(?:{_SIGN})?[dD][cC]?{_ROWS})?"
_ROW_LIST_STEMS = frozenset({"", "σ", "∑", "π", "∏", "su", "sigma", "prod", "product", "pi"})  # less any m
_GAME = r"\[\s*[-−+]?[0-9.]+\s*[;:][^][]*\]"
_LATEX_TEXT = r"\\(?:text\w*|math\w+|operatorname)\s*\{\s*((?:\w|\\_)+)\s*\}"
_LATEX_BAR = r"\\(?:overline|bar)\s*\{(\w)\}(_\{\w+\}|_\w)"
_PLAIN = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789", "{} \\")
_INVISIBLE = "\u200b\u2060\ufeff"


class Token(NamedTuple):
    type: str
    value: str
    start: int
    end: int


def scan(text: str, given: Collection[str]) -> Iterator[Token]:
    """The tokens of a text. A name in `given` is a name whatever it looks like, such as `a.b` or `or`."""
    odd = {name for name in given if not (name.isascii() and name.isidentifier()) or name.lower() in SYMBOLS}
    odd -= {"0", "1"}
    at, last = 0, "END"
    while at < len(text):
        match = _TOKEN.match(text, at)
        assert match and match.lastgroup
        start = match.start(match.lastgroup)
        token = (odd and _odd_name(text, start, odd)) or _token(
            text, match.lastgroup, start, match.end(), last
        )
        at = token.end
        if token.type != "SPACE":
            last = token.type
            yield token


def _odd_name(text: str, start: int, odd: Collection[str]) -> Token | None:
    match = re.compile(r"[^\s=;()!*+^&|~,']{1,200}").match(text, start)
    return Token("QUOTED", match[0], *match.span()) if match and match[0] in odd else None


def _token(text: str, shape: str, start: int, end: int, last: str) -> Token:
    spelling = text[start:end]
    if shape == "word":
        return _row_list(text, start, spelling) or _word(text, spelling, start, end)
    if shape == "symbol":
        return _symbol(text, spelling, start, end, last)
    if shape == "number":
        if len(spelling) > MAX_DIGITS:
            raise Fault(start, f"a number may have {MAX_DIGITS} digits; a truth table needs 0b in front")
        return Token("NUMBER", spelling, start, end)
    if shape == "quoted":
        if spelling.count('"') % 2 or spelling == '""':
            raise Fault(start, "expected a name and a closing quote")
        return Token("QUOTED", spelling[1:-1].replace('""', '"'), start, end)
    return Token("TABLE" if shape == "bits" else "SPACE", spelling, start, end)


def _row_list(text: str, start: int, spelling: str) -> Token | None:
    """A list of minterms or maxterms, with its don't-cares."""
    stem = spelling.lstrip("\\").rstrip("mM_")
    match = re.compile(ROW_LIST).match(text, start) if stem.lower() in _ROW_LIST_STEMS else None
    return Token("TABLE", match[0], *match.span()) if match else None


def _word(text: str, spelling: str, start: int, end: int) -> Token:
    if spelling in ("INORDER", "OUTORDER") and (match := re.compile(DECLARATION).match(text, start)):
        return Token(spelling, match[2], *match.span())
    stem = spelling.partition("[")[0].lower()
    if stem in SYMBOLS:
        return Token(*SYMBOLS[stem], start, end if stem == spelling.lower() else start + len(stem))
    return Token("NAME", _plain(spelling), start, end)


def _plain(name: str) -> str:
    """A name with `x₁` as `x1` and `x_{1}` as `x_1`, and with its bars apart from its letters."""
    name = name.translate(_PLAIN)
    if name.isascii():
        return name
    apart = unicodedata.normalize("NFD", name)
    return apart if any(bar in apart for bar in BARS) else name


def _symbol(text: str, spelling: str, start: int, end: int, last: str) -> Token:
    if spelling == "\n":
        return Token("NEWLINE", "", start, end)
    if spelling == "#":
        return _hash(text, start, last)
    if spelling == "<" and re.match(r"<-\s*[^\s0-9]", text[start : start + 20]):
        raise Fault(start, "<- may be an arrow or a comparison; turn the arrow round, or write < -")
    if spelling == "[" and (match := re.compile(_GAME).match(text, start)):
        return Token("TABLE", match[0], *match.span())
    if spelling[0] in "\\∑∏" and (token := _row_list(text, start, spelling) or _latex(text, start)):
        return token
    meaning = SYMBOLS.get(spelling.lower())
    if meaning is None and spelling.startswith("\\["):
        meaning = SYMBOLS.get(spelling[2:-1].lower())  # Wolfram's \[And]
    if meaning is not None:
        return Token(*meaning, start, end)
    if spelling in _INVISIBLE:
        return Token("SPACE", "", start, end)
    if spelling in BARS:
        raise Fault(start, "a bar can stand over one letter only; write ~(...) for more")
    raise Fault(start, f"{spelling if len(spelling) > 1 else repr(spelling)} is not a known operator")


def _latex(text: str, start: int) -> Token | None:
    if match := re.compile(_LATEX_TEXT).match(text, start):
        return Token(*SYMBOLS.get(match[1].lower(), ("QUOTED", _plain(match[1]))), *match.span())
    if match := re.compile(_LATEX_BAR).match(text, start):
        return Token("NAME", _plain(match[1] + BARS[0] + match[2]), *match.span())
    return None


def _hash(text: str, start: int, last: str) -> Token:
    """`#` starts a comment in most notations, but is OR in Digital's."""
    if last in OPERAND_ENDS and not text.endswith(("  ", "\t"), 0, start):
        rest = text[start + 1 : start + 80].partition("\n")[0]
        if re.match(r"[\s!~¬(]*[^\W\d][0-9]*\b(?!\s+\w\w)", rest):
            return Token("OPERATOR", "or", start, start + 1)
        if re.match(r"[\s!~¬(]*\w++(?!:|\s+\w)", rest):
            raise Fault(start, "# may be OR or a comment here; write | for OR, or // for a comment")
    end = text.find("\n", start)
    return Token("SPACE", "", start, len(text) if end < 0 else end)
