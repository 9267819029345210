"""Checks of the arguments that many verbs take. `what` names one in the message, such as "the seed"."""

from __future__ import annotations

from collections.abc import Collection
from numbers import Integral
from typing import Any

from threshlogic.errors import InputError


def whole(value: Any, what: str, least: int, most: int | None = None) -> int:
    """`value` as an int. numpy's integers will do, but not True or 2.0."""
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_whole or value < least or (most is not None and value > most):
        wanted = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{what} must be a whole number {wanted}, got {value!r}")
    return int(value)


def check_choice(value: Any, what: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}; got {value!r}")
