"""The exact numbers of radial neurons in our JSON format. docs/neurons.md describes them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from threshlogic.errors import InputError
from threshlogic.formats.bounds import MAX_DIGITS
from threshlogic.formats.text import excerpt

_WHOLE = f"(0x[0-9a-fA-F]+|[0-9]{{1,{MAX_DIGITS}}})"
_RATIO = re.compile(rf"\s*(-?){_WHOLE}(?:\s*/\s*{_WHOLE})?\s*")
_DECIMAL_BELOW = 1 << 256


def ratio_text(value: Fraction) -> str:
    """A whole number, or JSON text such as `"3/2"`, which no parser rounds."""
    top, bottom = value.as_integer_ratio()
    if bottom == 1 and abs(top) < 1 << 53:
        return str(top)
    style = "d" if max(abs(top), bottom) < _DECIMAL_BELOW else "#x"
    return f'"{top:{style}}/{bottom:{style}}"' if bottom > 1 else f'"{top:{style}}"'


def ratio(value: Any, what: str) -> Fraction:
    """The inverse of `ratio_text`. A JSON number with a point means exactly what its digits say."""
    if type(value) is int:
        return Fraction(value)
    if isinstance(value, Decimal) and abs(value.adjusted()) + len(value.as_tuple().digits) <= MAX_DIGITS:
        return Fraction(value)
    if isinstance(value, str) and (match := _RATIO.fullmatch(value)):
        sign, *parts = match.groups("1")
        top, bottom = (int(part, 16 if "x" in part else 10) for part in parts)
        if bottom:
            return Fraction(-top if sign else top, bottom)
    raise InputError(f'{what} must be a number or a ratio such as "3/2", got {excerpt(str(value))}')


def squared_radius(entry: dict[str, Any], centre: Sequence[Fraction], name: str) -> Fraction:
    """A radial neuron's squared radius, which a file may also give by `beta` and `level`.

    A squared distance is a multiple of one step, so `-ln(level) / beta` may be rounded down to one. That
    quotient is 0 or irrational, and so enough digits always tell between which two multiples it lies.
    """
    if ("squared_radius" in entry) == ("level" in entry):
        raise InputError(f'neuron {name} needs either "squared_radius", or "beta" and "level"')
    if "squared_radius" in entry:
        return ratio(entry["squared_radius"], f"the squared radius of {name}")
    beta, level = (ratio(entry.get(key), f"the {key} of {name}") for key in ("beta", "level"))
    if beta <= 0 or level <= 0:
        raise InputError(f"the beta and the level of {name} must be more than 0")
    if level == 1:
        return Fraction(0)
    steps, digits = math.lcm(*(c.denominator for c in centre)) ** 2, 30
    while digits <= MAX_DIGITS:
        top, bottom = (Fraction(Context(digits).ln(part)) for part in level.as_integer_ratio())
        error = (top + bottom) / 10 ** (digits - 1)
        least, most = (math.floor((bottom - top + off) * steps / beta) for off in (-error, error))
        if least == most:
            return Fraction(least, steps)
        digits *= 2
    raise InputError(f'the level of {name} is too fine to settle exactly; give its "squared_radius"')
