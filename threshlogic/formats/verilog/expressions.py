"""Parse one Verilog expression by operator precedence, with stacks in place of recursion."""

from __future__ import annotations

import re
from collections.abc import Callable

from threshlogic.formats.bounds import MAX_DIGITS, check_size
from threshlogic.formats.netlist.model import ONE, UNDEFINED, ZERO
from threshlogic.formats.verilog.tokens import Tokens
from threshlogic.formats.verilog.values import Operators, Value, Vector

MAX_WIDTH = 1 << 16  # the least that the standard lets a tool accept

_LEVELS = ("||", "&&", "|", "^ ~^ ^~", "&", "== !=", "< <= > >=", "+", "*")
_BINARY = {operator: level for level, row in enumerate(_LEVELS, 2) for operator in row.split()}
_PREFIX = {"~", "!", "&", "|", "^", "~&", "~|", "~^", "^~"}
_BRACKET, _CHOICE, _UNARY = 0, 1, 20  # levels
_DIGIT_BITS = {"b": 1, "o": 3, "h": 4}
_BITS = {"0": ZERO, "1": ONE, "x": UNDEFINED}


class Expressions:
    """`reference` parses a name with its optional selection, and gives its nets."""

    def __init__(self, tokens: Tokens, operators: Operators, reference: Callable[[], list[str]]) -> None:
        self._tokens, self._operators, self._reference = tokens, operators, reference
        self._values: list[Value] = []
        self._pending: list[tuple[int, str, int]] = []  # level, operator, and the count of values before it

    def parse(self) -> Vector:
        tokens = self._tokens
        while True:
            while tokens.next in _PREFIX or tokens.next in ("(", "{"):
                self._push(_UNARY if tokens.next in _PREFIX else _BRACKET, tokens.take())
            is_number = tokens.next[0] in "0123456789'"
            self._values.append(_number(tokens) if is_number else Vector(self._reference()))
            if not self._continues():
                return self._operators.vector(self._values.pop())

    def _push(self, level: int, operator: str) -> None:
        self._pending.append((level, operator, len(self._values)))

    def _continues(self) -> bool:
        """Read up to the next operand. False where the expression ends instead."""
        tokens = self._tokens
        while True:
            if tokens.next in _BINARY:
                self._reduce(_BINARY[tokens.next])
                self._push(_BINARY[tokens.next], tokens.take())
                return True
            if tokens.next == "?":
                self._reduce(_CHOICE + 1)
                self._push(_BRACKET, tokens.take())
                return True
            self._reduce(_CHOICE)
            if not self._pending:
                return False
            if self._inside_brackets():
                return True

    def _inside_brackets(self) -> bool:
        """Read a separator, and return True, or else the closing bracket."""
        _, opener, start = self._pending[-1]
        if opener == "{" and self._tokens.accept(","):
            return True
        self._pending.pop()
        if opener == "{" and len(self._values) == start + 1 and self._tokens.accept("{"):
            self._pending.append((_BRACKET, "repeat", start))
            self._push(_BRACKET, "{")
            return True
        self._tokens.expect({"(": ")", "?": ":"}.get(opener, "}"))
        if opener == "?":
            self._push(_CHOICE, "?:")
        elif opener != "(":
            self._join(start, repeat=opener == "repeat")
        return opener == "?"

    def _join(self, start: int, repeat: bool) -> None:
        parts = [self._operators.vector(value) for value in self._values[start:]]
        times = parts.pop(0).constant() if repeat else 1
        if not times or times.bit_length() > 32:
            raise self._tokens.unsupported("a repeat count must be a positive constant")
        check_width(times * sum(len(part.bits) for part in parts), self._tokens)
        self._values[start:] = [Vector([net for part in reversed(parts) for net in part.bits] * times)]

    def _reduce(self, lowest: int) -> None:
        values, pending = self._values, self._pending
        while pending and pending[-1][0] >= lowest:
            level, operator, _ = pending.pop()
            if level == _UNARY:
                values[-1] = self._operators.unary(operator, values[-1])
            elif level == _CHOICE:
                values[-3:] = [self._operators.choice(*values[-3:])]
            else:
                values[-2:] = [self._operators.binary(operator, *values[-2:])]


def check_width(width: int, tokens: Tokens) -> None:
    check_size(width, MAX_WIDTH, "bits in a vector", f"{tokens.origin}:{tokens.line}")


def _number(tokens: Tokens) -> Vector:
    text = re.sub(r"[\s_]", "", tokens.next.lower().replace("z", "x"))
    size, _, rest = text.partition("'") if "'" in text else ("", "", f"d{text}")
    base, digits = rest[:1], rest[1:]
    if base == "d" and digits.isdigit() and len(digits) <= MAX_DIGITS:
        binary = f"{int(digits):b}"
    elif (
        base in _DIGIT_BITS
        and digits
        and not digits.strip("0123456789abcdef"[: 1 << _DIGIT_BITS[base]] + "x")
    ):
        each = _DIGIT_BITS[base]
        binary = "".join("x" * each if digit == "x" else f"{int(digit, 16):0{each}b}" for digit in digits)
    else:
        raise tokens.unexpected("a number")
    if len(size) > 9 or (size and not int(size)) or (not size and len(binary.lstrip("0")) > 31):
        raise tokens.unexpected("a number with a size that fits it")
    width = int(size or 32)
    check_width(width, tokens)
    tokens.take()
    padding = UNDEFINED if binary[0] == "x" else ZERO
    bits = Vector([_BITS[bit] for bit in reversed(binary)], padding).resized(width)
    return Vector(bits, ZERO if size else padding)
