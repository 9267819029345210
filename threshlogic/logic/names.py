"""Rules for the names of ports and signals."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator
from itertools import count

from threshlogic.errors import InputError


def natural_key(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts `x2` before `x10`."""
    parts = re.split(r"([0-9]+)", name)
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else p for i, p in enumerate(parts)], name


def default_inputs(number: int) -> tuple[str, ...]:
    """Input names for a source that has none."""
    return tuple(f"x{i}" for i in range(number))


def default_outputs(number: int) -> tuple[str, ...]:
    """Output names for a source that has none."""
    return ("f",) if number == 1 else tuple(f"f{i}" for i in range(number))


def fresh_names(prefix: str, taken: Container[str]) -> Iterator[str]:
    """`prefix1`, `prefix2` and so on, without those that are taken."""
    return (name for i in count(1) if (name := f"{prefix}{i}") not in taken)


def check_names(names: Collection[str], kind: str) -> None:
    """Refuse names that are empty, not text, or repeated. `kind` is a word such as "input"."""
    for name in names:
        if not isinstance(name, str) or not name:
            raise InputError(f"every {kind} needs a name that is non-empty text, got {name!r}")
    if len(set(names)) < len(names):
        raise InputError(f"more than one {kind} is named {Counter(names).most_common(1)[0][0]!r}")


def listing(names: Iterable[str], most: int = 8) -> str:
    """Names for a message, cut short where there are many."""
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more if names else "none"


def bus_bits(names: Iterable[str]) -> dict[str, dict[int, str]]:
    """The names such as `k[2]`, by bus and then by index, in their order."""
    buses: dict[str, dict[int, str]] = {}
    for name in names:
        if name.endswith("]") and (bit := re.fullmatch(r"(.+)\[(0|[1-9][0-9]{0,8})]", name)):
            buses.setdefault(bit[1], {})[int(bit[2])] = name
    return buses
