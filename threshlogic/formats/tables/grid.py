"""Find the header among a file's rows, and hold the rows below it as an array.

Each distinct cell text gets a number, so that a million rows cost one look-up for each cell, and
all that follows works on whole columns.
"""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from threshlogic.errors import InputError
from threshlogic.formats.tables.cells import BUS, filled, is_rule, is_value, values_in_row

Record = tuple[int, list[str]]
"""A line's number and its cells."""

MAX_TITLE_LINES = 10_000
MAX_CELLS = 1 << 29
_MOST_CELLS_LEFT_OFF = 64  # some programs leave out the empty cells at the end of a row


@dataclass(frozen=True)
class Grid:
    header: Record | None
    texts: list[str]
    cells: NDArray[np.uint32]  # (rows, columns): places in `texts`
    lines: NDArray[np.uint32]  # (rows,)

    def distinct(self, column: int) -> list[str]:
        """The different texts of a column."""
        places = np.flatnonzero(np.bincount(self.cells[:, column]))
        return [self.texts[place].strip() for place in places.tolist()]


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
            if len(row) < width - _MOST_CELLS_LEFT_OFF or any(cell.strip() for cell in row[width:]):
                raise InputError(f"{origin}:{line}: expected {width} cells, got {len(row)}")
            row = row[:width] + [""] * (width - len(row))
        cells.fromlist(list(map(number, row)))
        lines.append(line)
        if len(cells) > MAX_CELLS:
            raise InputError(f"{origin}:{line}: a table may have 2^29 cells")
    grid = Grid(header, list(numbers), np.asarray(cells).reshape(-1, width), np.asarray(lines))
    return _without_remarks(grid)


def _is_remark(row: Sequence[str]) -> bool:
    """Whether a row holds no data: it is empty, a drawn line, a comment, or a lone caption."""
    cells = filled(row)
    if not cells or is_rule(row) or _is_comment(cells[0]):
        return True
    if len(cells) > 1 or is_value(cells[0]):
        return False
    return any(map(str.isalpha, cells[0])) and not values_in_row(re.split(r"[\s,;|]", cells[0]))


def _is_comment(cell: str) -> bool:
    """A spreadsheet's errors, such as `#N/A` and `#REF!`, are not."""
    return cell.lstrip().startswith("#") and not re.fullmatch("#N/A|#[A-Z/0]+[!?]", cell.strip())


def _without_remarks(grid: Grid) -> Grid:
    """Drop the remarks that are as wide as the table, and repeats of the header."""
    if not len(grid.cells):
        return grid
    is_bit = np.array(
        [text.isdecimal() or (is_value(text) and bool(text.strip("-* "))) for text in grid.texts]
    )
    is_comment = np.array(["#" in text and _is_comment(text) for text in grid.texts])
    names = filled(grid.header[1]) if grid.header else []
    has_buses = any(map(BUS.fullmatch, names))  # then `--` is a value, and no drawn line
    keep = np.ones(len(grid.cells), bool)
    doubtful = (is_bit[grid.cells].sum(axis=1) < 2) | is_comment[grid.cells[:, 0]]
    for at in np.flatnonzero(doubtful).tolist():
        row = [grid.texts[cell] for cell in grid.cells[at].tolist()]
        cells = filled(row)
        is_bus_row = has_buses and len(cells) == len(names) and all(map(is_value, cells))
        keep[at] = is_bus_row or not (cells == names or _is_remark(row))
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
    rows = [first, *islice((r for r in records if filled(r[1]) and not is_rule(r[1])), 1)]
    if rows[1:] and _is_names(first[1], above[-1][1] if above else [], rows[1][1]):
        return first, rows[1:]
    above = [record for record in above if len(filled(record[1])) > 1 or _names_a_pyeda_row(record, first)]
    while len(above) > 1 and _is_slip(above[-1][1], above[-2][1]):
        rows.insert(0, above.pop())
    return (above[-1] if above else None), rows


def _has_digits(row: Sequence[str]) -> bool:
    """Whether a row has a value that is not a word, so that it cannot be a name."""
    return any(is_value(cell) and not cell.strip().isalpha() for cell in row)


def _is_names(row: Sequence[str], above: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a row without digits shows at least two signs of being the header."""
    cells = filled(row)
    has_a_name = not all(map(is_value, cells))
    is_widest = len(filled(above)) < len(cells)
    is_over_digits = any(cell.strip() in ("0", "1") for cell in below)
    return not _has_digits(cells) and has_a_name + is_widest + is_over_digits >= 2


def _is_slip(row: Sequence[str], above: Sequence[str]) -> bool:
    return _has_digits(row) and len(above) == len(row) and len(filled(above)) >= len(filled(row))


def _names_a_pyeda_row(record: Record, row: Record) -> bool:
    """pyeda names no output, so the header of one input is as short as a title."""
    return len(record[1]) == 1 and len(row[1]) == 3 and row[1][1] == ":"
