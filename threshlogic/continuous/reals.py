"""Real numbers as they come from the user, refused by name where they are not usable."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from threshlogic.errors import InputError
from threshlogic.formats.text import excerpt

Reals = NDArray[np.float64]
Indices = NDArray[np.intp]
LARGEST = 1e100  # so that a product of a few numbers cannot overflow


def real(value: Any, what: str, least: float = -math.inf) -> float:
    """`value` as a finite float of at least `least`. `what` is such as "the τ of n1"."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputError(f"{what} must be a number, got {excerpt(str(value))}")
    if value != value:
        raise InputError(f"{what} must be a number, got NaN")
    if value < -LARGEST or not value <= LARGEST:
        raise InputError(f"{what} must be finite, and at most {LARGEST:g} in magnitude")
    if value < least:
        raise InputError(f"{what} must be {least:g} or more, got {float(value):g}")
    return float(value)


def positive(value: Any, what: str) -> float:
    if (number := real(value, what)) < 1 / LARGEST:
        raise InputError(f"{what} must be above 0, got {number:g}")
    return number


def reals(values: Any, what: str) -> Reals:
    """`values` as a new array of finite floats."""
    try:
        array = np.array(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{what} must be numbers, got {excerpt(str(values))}") from None
    for wrong in array[~(np.abs(array) <= LARGEST)][:1]:
        real(wrong, f"each of {what}")
    return array


def number_in(text: str, what: str) -> float:
    """A number as it is typed."""
    try:
        value = float(text)
    except ValueError:
        raise InputError(f"{what} must be a number, got {excerpt(text.strip())}") from None
    return real(value, what)
