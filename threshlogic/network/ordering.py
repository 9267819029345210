"""Put named definitions in an order in which each follows what it reads."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

from threshlogic.errors import InputError
from threshlogic.logic.names import listing

Key = TypeVar("Key", bound=Hashable)


class LoopError(InputError):
    """Some signals feed each other with no delay between them."""

    def __init__(self, loop: list[str]) -> None:
        super().__init__(f"a loop with no delay runs through {listing(loop)}")
        self.loop = loop


def topological_order(reads: Mapping[Key, Iterable[Key]], name: Callable[[Key], str] = str) -> list[Key]:
    """The keys, each after the keys that it reads. Anything read that is no key counts as given.

    Keys that are already in such an order keep it, which `graphlib` does not promise; without that,
    a network would not come back from a file as it was saved.
    """
    finished: dict[Key, None] = {}
    for root in reads:
        path = {} if root in finished else {root: iter(reads[root])}
        while path:
            key = next(reversed(path))
            for other in path[key]:
                if other in path:
                    keys = list(path)
                    raise LoopError([name(key) for key in keys[keys.index(other) :]])
                if other not in finished and other in reads:
                    path[other] = iter(reads[other])
                    break
            else:
                finished[path.popitem()[0]] = None
    return list(finished)
