"""Two questions about a list of cubes: do two of them disagree, and is a row left out?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from threshlogic.logic.bits import Bits, pack, rows_of
from threshlogic.logic.names import default_inputs, listing
from threshlogic.logic.table import DONT_CARE, MAX_TABLE_INPUTS, UNSAID, CubeTable

_MAX_SEARCH_CELLS = 1 << 28


class Conflict(NamedTuple):
    first: int
    second: int
    output: int

    def row(self, cubes: Bits) -> Bits:
        """A row that lies in both cubes."""
        return np.asarray((cubes[self.first] == 1) | (cubes[self.second] == 1), np.uint8)


def describe(inputs: Sequence[str], row: Bits) -> str:
    return listing((f"{name}={bit}" for name, bit in zip(inputs, row.tolist())), 64)


def find_conflict(cubes: Bits, values: Bits) -> Conflict | None:
    """Two cubes that share a row and say different things about an output."""
    dashed = (cubes == DONT_CARE).any(axis=1)
    return next(_among_rows(cubes, values, ~dashed), None) or _with_dashes(cubes, values, dashed)


def _among_rows(cubes: Bits, values: Bits, single: np.ndarray) -> Iterator[Conflict]:
    """Sorting brings equal rows together."""
    places = np.flatnonzero(single)
    keys = np.packbits(cubes[places], axis=1)
    order = np.lexsort(keys.T) if keys.size else np.arange(len(places))
    groups = np.cumsum((keys[order] != np.roll(keys[order], 1, axis=0)).any(axis=1))
    repeated = np.bincount(groups)[groups] > 1
    places, groups = places[order][repeated], groups[repeated]
    for output, column in enumerate(values[places].T if len(places) else ()):
        said = np.flatnonzero(column != UNSAID)
        for at in np.flatnonzero((np.diff(groups[said]) == 0) & (np.diff(column[said]) != 0))[:1]:
            yield Conflict(int(places[said[at]]), int(places[said[at + 1]]), output)


def _with_dashes(cubes: Bits, values: Bits, dashed: np.ndarray) -> Conflict | None:
    """Test each cube that has dashes against all others at once, with a bit for each of those."""
    if not dashed.any():
        return None
    meets = list(zip(pack(cubes != 1), pack(cubes != 0)))
    differs = list(zip(*(pack((values != value) & (values != UNSAID)) for value in (0, 1, DONT_CARE))))
    everyone = (1 << len(cubes)) - 1
    for at in np.flatnonzero(dashed).tolist():
        others = everyone
        for choices, bit in zip(meets, cubes[at].tolist()):
            if bit != DONT_CARE:
                others &= choices[bit]
        for output, value in enumerate(values[at].tolist()):
            if value != UNSAID and (clash := others & differs[output][value]):
                other = (clash & -clash).bit_length() - 1
                return Conflict(min(at, other), max(at, other), output)
    return None


def find_gap(cubes: Bits) -> Bits | bool:
    """A row that no cube holds, False if there is none, or True if the search was given up."""
    width = cubes.shape[1]
    if width > MAX_TABLE_INPUTS:
        return _search_gap(cubes)
    listed = CubeTable(default_inputs(width), ("f",), cubes, np.ones((len(cubes), 1), np.uint8), 0)
    covered = listed.dense().values[0]
    return False if covered.all() else rows_of([covered.argmin()], width)[0]


def _search_gap(cubes: Bits) -> Bits | bool:
    """Split on the busiest input, and look first in the half that the cubes fill less."""
    stack = [(cubes, np.zeros(cubes.shape[1], np.uint8))]
    work = 0
    while stack and work < _MAX_SEARCH_CELLS + 4 * cubes.size:
        part, row = stack.pop()
        if not len(part):
            return row
        fixed = part != DONT_CARE
        work += part.size + 10_000
        if fixed.any(axis=1).all():
            column = int(fixed.sum(axis=0).argmax())
            shares = 0.5 ** fixed.sum(axis=1)
            for bit in sorted((0, 1), key=lambda bit: -shares[part[:, column] == bit].sum()):
                half, chosen = part[part[:, column] != 1 - bit], row.copy()
                half[:, column], chosen[column] = DONT_CARE, bit
                stack.append((half, chosen))
    return bool(stack)
