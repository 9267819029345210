"""Find the header among a file's rows, and hold the rows below it as an array.

Each distinct cell text gets a number, so that a million rows cost one look-up for each cell, and
all that follows works on whole columns.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise

import numpy as np
from numpy.typing import NDArray

from threshlogic.errors import InputError
from threshlogic.formats.tables.cells import BUS, filled, is_rule, is_value, values_in_row
from threshlogic.logic.table import MAX_TABLE_CELLS

Record = tuple[int, list[str]]
"""A line's number and its cells."""

MAX_TITLE_LINES = 10_000


@dataclass(frozen=True)
class Grid:
    header: Record | None
    texts: list[str]
    cells: NDArray[np.uint32]  # (rows, columns): places in `texts`
    lines: NDArray[np.uint32]  # (rows,)


def read_grid(records: Iterable[Record], origin: str) -> Grid:
    records = iter(records)
    header, first = _find_header(records, origin)
    names = header[1] if header else []
    width = max(len(names), len(first[0][1]))
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    number, cells, lines = numbers.__getitem__, array("I"), array("I")
    for line, row in chain(first, records):
        if len(row) != width:
            if _is_remark(row):
                continue
            if any(cell.strip() for cell in row[width:]):
                raise InputError(f"{origin}:{line}: expected {width} cells, got {len(row)}")
            row = row[:width] + [""] * (width - len(row))
        cells.fromlist(list(map(number, row)))
        lines.append(line)
        if len(cells) > MAX_TABLE_CELLS:
            raise InputError(f"{origin}:{line}: a table may have 2^30 cells")
    grid = Grid(header, list(numbers), np.asarray(cells).reshape(-1, width), np.asarray(lines))
    return _without_remarks(grid)


def _is_remark(row: Sequence[str]) -> bool:
    """Whether a row holds no data: it is empty, a drawn line, a comment, or a lone caption."""
    cells = filled(row)
    if not cells or is_rule(row) or cells[0].lstrip().startswith("#"):
        return True
    return len(cells) == 1 and not is_value(cells[0]) and any(c.isalpha() for c in cells[0])


def _without_remarks(grid: Grid) -> Grid:
    """Drop the remarks that are as wide as the table, and repeats of the header."""
    is_bit = np.array(
        [text.strip() in ("0", "1") or (text.strip().isalpha() and is_value(text)) for text in grid.texts]
    )
    is_comment = np.array([text.lstrip().startswith("#") for text in grid.texts])
    if not len(grid.cells):
        return grid
    keep = np.ones(len(grid.cells), bool)
    names = filled(grid.header[1]) if grid.header else None
    doubtful = (is_bit[grid.cells].sum(axis=1) < 2) | is_comment[grid.cells[:, 0]]
    for at in np.flatnonzero(doubtful).tolist():
        row = [grid.texts[cell] for cell in grid.cells[at].tolist()]
        is_bus_row = (
            any(map(BUS.fullmatch, names or ())) and is_rule(row) and len(filled(row)) == len(names or ())
        )
        keep[at] = is_bus_row or not (_is_remark(row) or filled(row) == names)
    return grid if keep.all() else Grid(grid.header, grid.texts, grid.cells[keep], grid.lines[keep])


def _find_header(records: Iterator[Record], origin: str) -> tuple[Record | None, list[Record]]:
    """The header, if there is one, and the rows of data that were read to find it."""
    above: list[Record] = []
    for record in records:
        cells = filled(record[1])
        if not cells or is_rule(record[1]):
            continue
        after_buses = above and any(BUS.fullmatch(cell.strip()) for cell in above[-1][1])
        if values_in_row(cells) or (after_buses and len(cells) >= len(filled(above[-1][1])) > 1):
            return _settle_header(above, record, records)
        above.append(record)
        if len(above) > MAX_TITLE_LINES:
            break
    if len(above) == 2 and len(filled(above[1][1])) == 1 and is_value(filled(above[1][1])[0]):
        return above[0], above[1:]  # a constant: one output, and no inputs
    for header, row in pairwise(above):
        if len(filled(header[1])) == len(filled(row[1])) > 1:
            return header, above[
                above.index(row) :
            ]  # so that the error names the first cell that is no value
    raise InputError(f"{origin}: found no truth table: expected a header and then rows of 0 and 1")


def _settle_header(
    above: list[Record], first: Record, records: Iterator[Record]
) -> tuple[Record | None, list[Record]]:
    """A row that looks like values may yet be names (`x, y, f`), and one that does not may be a slip."""
    rows, cells = [first], filled(first[1])
    second = next((r for r in records if filled(r[1]) and not is_rule(r[1])), None)
    if second is not None:
        rows.append(second)
        if not any(map(_is_digits, cells)):
            titled = not above or len(filled(above[-1][1])) < len(cells)
            if (titled and not all(map(is_value, cells))) or _names_over_digits(cells, second[1], titled):
                return first, [second]
    above = [record for record in above if len(filled(record[1])) > 1 or _names_a_pyeda_row(record, first)]
    while len(above) > 1 and any(map(_is_digits, above[-1][1])) and len(above[-2][1]) == len(above[-1][1]):
        if len(filled(above[-2][1])) < len(filled(above[-1][1])):
            break
        rows.insert(0, above.pop())
    return (above[-1] if above else None), rows


def _is_digits(cell: str) -> bool:
    return is_value(cell) and not cell.strip().isalpha()


def _names_over_digits(cells: Sequence[str], below: Sequence[str], titled: bool) -> bool:
    return any(cell.strip() in ("0", "1") for cell in below[1:] or below) and (
        titled or not all(map(is_value, cells))
    )


def _names_a_pyeda_row(record: Record, row: Record) -> bool:
    """pyeda names no output, so the header of one input is as short as a title."""
    return len(record[1]) == 1 and len(row[1]) == 3 and row[1][1] == ":"
