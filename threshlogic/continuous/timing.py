"""Settling times and glitches, over many changes of the inputs from one row to another."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from threshlogic.budget import Progress
from threshlogic.continuous.dynamics import System
from threshlogic.continuous.reals import Reals
from threshlogic.continuous.stimuli import Drive
from threshlogic.continuous.watching import Response, Watcher
from threshlogic.continuous.wiring import Wiring
from threshlogic.errors import InputError
from threshlogic.formats.rows import rows_from
from threshlogic.logic.bits import Bits, bit_string, rows_of
from threshlogic.logic.names import listing

Logic = Callable[[Bits], Bits]
"""From (rows, inputs) bits to the (rows, outputs) bits that are right."""

_ACCURACY = 1e-6
_WIRES_AT_ONCE = 6000  # copies share the solver's steps, so they pay only while a step is mostly overhead


class Changes(NamedTuple):
    before: Bits  # (changes, inputs)
    after: Bits
    complete: bool = False  # whether these are all there are


@dataclass(frozen=True)
class Timing:
    """It is true if the outputs settled on the right bits after every change."""

    responses: tuple[Response, ...]
    complete: bool  # whether every change from a row to another was tried
    wrong: tuple[Response, ...]  # those after which some output is not in the band of its right bit

    @property
    def slowest(self) -> Response | None:
        """Among those that settled."""
        settled = [each for each in self.responses if each.settling is not None]
        return max(settled, key=lambda each: each.settling or 0.0, default=None)

    @property
    def glitching(self) -> tuple[Response, ...]:
        return tuple(each for each in self.responses if each.glitches)

    def __bool__(self) -> bool:
        return not self.wrong


def some_changes(wiring: Wiring, count: int | None, seed: int) -> Changes:
    """All, if there are at most `count`. Else every other one flips one input, and the rest any number."""
    width = wiring.first_cell - 1
    count = count or min(256, max(8, 50_000 // max(1, len(wiring.weight))))
    if (1 << width) * ((1 << width) - 1) <= count:
        before, after = np.nonzero(1 - np.eye(1 << width))
        return Changes(rows_of(before, width), rows_of(after, width), True)
    rng = np.random.default_rng(seed)
    rows, flips = rng.integers(0, 2, (2, count, width), np.uint8)
    flips[::2] = 0
    flips[np.arange(count), rng.integers(width, size=count)] = 1
    return Changes(rows, rows ^ flips)


def watched_changes(
    wiring: Wiring, changes: Changes, band: float, parameters: Callable[[slice], tuple[Reals, Reals]]
) -> Iterator[tuple[slice, Watcher]]:
    """Run each change from rest to rest. `parameters` gives the weights and τ for a part of the changes."""
    size, count = max(1, _WIRES_AT_ONCE // max(1, len(wiring.weight))), len(changes.before)
    for first in range(0, count, size):
        part = slice(first, min(first + size, count))
        system = System(wiring, *parameters(part))
        before, after = (rows[part].T.astype(np.float64) for rows in changes[:2])
        state = system.starting_state(before, from_rest=True)
        watcher = Watcher(system, band, before.reshape(-1, 1), state)
        for step in system.steps(Drive.holding(after.ravel()), state, _ACCURACY):
            watcher.look(step)
        yield part, watcher


def timing(wiring: Wiring, logic: Logic, changes: Changes, band: float, progress: Progress) -> Timing:
    def nominal(part: slice) -> tuple[Reals, Reals]:
        copies = part.stop - part.start
        return wiring.weight[:, None].repeat(copies, 1), wiring.tau[:, None].repeat(copies, 1)

    responses = []
    for part, watcher in watched_changes(wiring, changes, band, nominal):
        for copy, rows in enumerate(zip(changes.before[part], changes.after[part])):
            responses += watcher.responses(copy, np.zeros(1), [bit_string(row) for row in rows])
        progress("timing changes", part.stop / len(changes.before))
    wrong = [
        each for each, right in zip(responses, logic(changes.after)) if each.outputs != bit_string(right)
    ]
    return Timing(tuple(responses), changes.complete, tuple(wrong))


def given_changes(texts: Sequence[str], inputs: Sequence[str]) -> Changes:
    """Each is two rows with a colon or an arrow between, such as `01:11` or `a=0,b=1 -> a=1,b=1`."""
    pairs = [re.split(r"\s*(?:->|→|:(?![^[]*\]))\s*", str(text).strip()) for text in texts]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise InputError(
            f"expected changes from a row to a row, such as 01:11; got {listing(map(repr, texts))}"
        )
    before, after = (rows_from(rows, inputs) for rows in zip(*pairs))
    return Changes(before, after)
