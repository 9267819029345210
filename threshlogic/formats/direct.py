"""For readers that make `Neuron` tuples themselves, to keep a file's structure and to be fast."""

from __future__ import annotations

from collections.abc import Iterable

from threshlogic.errors import InputError
from threshlogic.formats.options import ReadOptions
from threshlogic.network.neuron import FIRST_INPUT, TRUE, Neuron


def merged(fanins: Iterable[int], weights: Iterable[int], threshold: int) -> Neuron:
    """A neuron from terms that may read a constant, or the same signal twice."""
    terms: dict[int, int] = {}
    for fanin, weight in zip(fanins, weights):
        if fanin >= FIRST_INPUT:
            terms[fanin] = terms.get(fanin, 0) + weight
        elif fanin == TRUE:
            threshold -= weight
    return Neuron(tuple(terms), tuple(terms.values()), threshold)


def initial_value(stated: int | None, latch: str, place: str, options: ReadOptions) -> int:
    """A latch's first value: the file's, else the user's. A latch that is to be cut needs none."""
    value = options.get("init") if stated is None else stated
    if value is None and not options.get("cut_latches"):
        raise InputError(
            f"{place}: latch {latch} has no known initial value; give --init 0, --init 1 or --cut-latches"
        )
    return int(value or 0)
