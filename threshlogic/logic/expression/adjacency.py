"""Find the calls, and the ANDs that are written as nothing at all: `A B`, `A(B + C)` and `AB'`.

A word such as `AB` is a product only where the text shows that it is. Declared inputs settle it.
Without them, primes or bars show textbook notation; and where `+` or `⊕` hints at textbook notation
but nothing confirms it, the text is refused.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from threshlogic.logic.expression.faults import Fault
from threshlogic.logic.expression.statements import NAMES, Program
from threshlogic.logic.expression.symbols import COMPARISONS, FUNCTIONS
from threshlogic.logic.expression.tokens import BARS, OPERAND_ENDS, Token
from threshlogic.logic.names import listing

_LETTER = rf"([^\W\d_])([{BARS}]*)((?:_?[0-9][{BARS}]*)*+(?:\[[0-9,]+\])*+)"
_OPERAND_STARTS = frozenset({"NAME", "QUOTED", "NUMBER", "TABLE", "OPEN", "CALL", "PREFIX"})
_LETTER_SPAN = 8  # textbooks take their small letters from one stretch of the alphabet
_LONGEST_PRODUCT = 200
_NO_BARS = str.maketrans("", "", BARS)


def resolve_adjacency(program: Program, text: str, declared: Sequence[str] | None) -> bool:
    """Rewrite each statement with its calls and its ANDs as tokens. Returns whether any AND was added."""
    statements = program.statements
    parameters = {name for statement in statements for name in statement.parameters or ()}
    known = {*(declared or ()), *parameters, *program.defined}
    functions = {s.name for s in statements if s.name and s.parameters is not None}
    for statement in statements:
        statement.body = list(_with_calls(statement.body, text))
    undeclared = [s.body for s in statements if declared is None and s.parameters is None]
    products = _products(undeclared, text, known)
    added = False
    for statement in statements:
        is_declared = declared is not None or statement.parameters is not None
        tokens: list[Token] = []
        for token in statement.body:
            if token.type != "NAME" or token.value in known:
                tokens.append(token)
            elif is_declared:
                tokens += _as_tokens(token, _declared_parts(token, known))
            else:
                tokens += _as_tokens(token, products.get(token.value, [token.value]))
        statement.body = list(_with_ands(tokens, text, known, functions))
        added |= any(
            a.type != "NUMBER" and b.start == b.end and b.type == "OPERATOR"
            for a, b in pairwise(statement.body)
        )
    return added


def _with_calls(tokens: list[Token], text: str) -> Iterator[Token]:
    """`and(` is a call where an operand is due, and an operator elsewhere."""
    last = "END"
    for token, following in zip(tokens, [*tokens[1:], None]):
        if last == "CALL" and token.type == "OPEN":
            last = "OPEN"
            continue
        if following and following.type == "OPEN" and (token.type in NAMES or last not in OPERAND_ENDS):
            name = token.value if token.type in NAMES else text[token.start : token.end]
            if name.lower() in FUNCTIONS and not (token.type == "PREFIX" and token.end < following.start):
                token = Token("CALL", FUNCTIONS[name.lower()], token.start, following.end)
        last = token.type
        yield token


def _letters(word: str) -> list[str]:
    """A word as single letters with their bars and indices, or nothing if it is not made of those."""
    parts = [match[0] for match in re.finditer(_LETTER, word)]
    return parts if sum(map(len, parts)) == len(word) else []


def _products(bodies: list[list[Token]], text: str, known: Collection[str]) -> dict[str, list[str]]:
    """The factors of each word that is a product, among statements that declare no inputs."""
    tokens = [token for body in bodies for token in (*body, Token("END", "", 0, 0))]
    words = {t.value: t for t in reversed(tokens) if t.type == "NAME" and t.value not in known}
    barred = {word for word in words if word != word.translate(_NO_BARS)}
    primed = bool(barred) or any(t.type == "PRIME" or t[:2] == ("PREFIX", "bar") for t in tokens)
    operators = {t.value for t in tokens if t.type == "OPERATOR"}
    summed = "plus" in operators or any(t.value == "xor" and text[t.start] in "⊕\\" for t in tokens)
    if not primed and not (summed and operators.isdisjoint(COMPARISONS)):
        return {}
    letters = {word: _letters(word) for word in words}
    initials = [ord(part.lower()[0]) for parts in letters.values() for part in parts] or [0]
    close = max(initials) - min(initials) < _LETTER_SPAN
    glued = any(a.type == "PRIME" and b.type == "NAME" and a.end == b.start for a, b in pairwise(tokens))
    products = {
        word: parts
        for word, parts in letters.items()
        if len(parts) > 1 and (word in barred or word.isupper() or (word.islower() and (close or glued)))
    }
    alone = {parts[0].translate(_NO_BARS) for parts in letters.values() if len(parts) == 1}
    for word in sorted(words.keys() - products.keys()):
        pieces = re.findall("[A-Z][^A-Z]*", word)  # `ACin` beside `A`
        if len(pieces) > 1 and "_" not in word and "".join(pieces) == word and not alone.isdisjoint(pieces):
            raise _ambiguous(words[word], pieces)
    shared = any(part.translate(_NO_BARS) in alone for parts in products.values() for part in parts)
    spelled_out = not shared and _has_written_and(tokens, products.keys() - barred)
    if not products or (spelled_out and not primed):
        return {}
    if primed and not spelled_out and all(close or shared or w.isupper() or w in barred for w in products):
        return products
    first = min((words[word] for word in products), key=lambda token: token.start)
    raise _ambiguous(first, products[first.value])


def _ambiguous(word: Token, factors: list[str]) -> Fault:
    cause = f"{word.value[:40]} may be one name or the AND of {listing(factors)}"
    return Fault(word.start, f"{cause}; declare the inputs, with --inputs or as f(...) = ...")


def _has_written_and(tokens: list[Token], words: Collection[str]) -> bool:
    """Whether one of these words is ANDed by a sign or a space, which a product of letters has no need of."""
    for left, right in pairwise(token for token in tokens if token.type not in ("PRIME", "PREFIX")):
        for word, other in ((left, right), (right, left)):
            if word.type == "NAME" and word.value in words:
                if other.type == "OPERATOR" and other.value in ("and", "times"):
                    return True
                if other.type == "NAME" and right.start > left.end + 1:
                    return True
    return False


def _declared_parts(token: Token, known: Collection[str]) -> list[str]:
    """A word as a product of declared names, or whole if it is none."""
    word = token.value
    if len(word) > _LONGEST_PRODUCT or word.translate(_NO_BARS) in known:
        return [word]
    ways: list[list[list[str]]] = [[[]]]  # for each prefix, up to two ways to cut it
    for end in range(1, len(word) + 1):
        starts = range(0 if word.startswith(tuple(BARS), end) else end)
        cuts = [s for s in starts if ways[s] and word[s:end].translate(_NO_BARS) in known]
        ways.append([[*way, word[start:end]] for start in cuts for way in ways[start]][:2])
    if len(ways[-1]) > 1:
        one, other = (" & ".join(way) for way in ways[-1])
        raise Fault(token.start, f"{word} may be {one} or {other}; write the ANDs out")
    return ways[-1][0] if ways[-1] else [word]


def _as_tokens(word: Token, parts: list[str]) -> Iterator[Token]:
    """The factors of a word, with a prime in place of each one's bar."""
    start = word.start
    for number, part in enumerate(parts, 1):
        end = word.end if number == len(parts) else min(start + len(part), word.end)
        name = part.translate(_NO_BARS)
        yield Token("NAME", name, start, end)
        if name != part:
            stacked = any(a in BARS and b in BARS for a, b in pairwise(part))
            yield from [Token("PRIME", "not", end, end)] * (1 + stacked)
        start = end


def _with_ands(
    tokens: list[Token], text: str, known: Collection[str], functions: Collection[str]
) -> Iterator[Token]:
    compares = any(token.value in COMPARISONS for token in tokens)
    yield tokens[0]
    for at, (left, right) in enumerate(pairwise(tokens), 1):
        if left.type in OPERAND_ENDS and right.type in _OPERAND_STARTS:
            if right.type in ("NUMBER", "TABLE") and left.type != "CLOSE":
                raise Fault(right.start, "expected an operator before this number")
            if left.type == "NUMBER" and not compares and left.end == right.start and right.type == "NAME":
                raise Fault(left.start, 'a name cannot start with a digit, unless it is in quotes: "1a"')
            if left.type == "NAME" and right.type == "OPEN" and left.end == right.start:
                _check_not_a_call(left, known, functions)
            following = tokens[at + 1].type if at + 1 < len(tokens) else None
            spaced = text[right.start - 1 : right.end + 1] in (" v ", " V ")
            if spaced and following in _OPERAND_STARTS and right.value not in known:
                raise Fault(right.start, f"{right.value} may be OR or a name; write |, or declare the inputs")
            yield Token("OPERATOR", "times", right.start, right.start)
        yield right


def _check_not_a_call(name: Token, known: Collection[str], functions: Collection[str]) -> None:
    if name.value in functions:
        raise Fault(name.start, f"{name.value} is a signal and cannot be called; write {name.value} alone")
    if name.value not in known and len(_letters(name.value)) != 1:
        raise Fault(
            name.start, f"{name.value} is not a known function; for an AND, write & before the bracket"
        )
