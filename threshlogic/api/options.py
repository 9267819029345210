"""The keywords of the verbs that build a network from a source."""

from __future__ import annotations

from collections.abc import Collection

from threshlogic.errors import InputError
from threshlogic.formats.options import ReadOptions
from threshlogic.network.limits import LimitOptions


class BuildOptions(LimitOptions, ReadOptions, total=False):
    """`network.limits.take_limits` parts the two kinds."""


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"the {name} must be one of {', '.join(choices)}; got {value!r}")


def check_seed(seed: int) -> None:
    if type(seed) is not int or seed < 0:
        raise InputError(f"the seed must be a whole number of at least 0, got {seed!r}")
