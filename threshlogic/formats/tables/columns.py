"""Turn a grid of texts into named columns of bits, less its row numbers and empty margins."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from threshlogic.errors import InputError
from threshlogic.formats.tables.cells import BAR, BUS, EMPTY, OTHER, bits_of, code_of, name_of
from threshlogic.formats.tables.grid import Grid
from threshlogic.formats.text import excerpt
from threshlogic.logic.bits import Bits
from threshlogic.logic.table import DONT_CARE

_REMARKS = "(?i)(remark|note|comment|description)s?"


@dataclass
class Columns:
    names: list[str] | None  # None where the table has no header
    bits: list[Bits]  # each (rows,): 0, 1 or DONT_CARE
    marks: set[int] = field(default_factory=set)  # how many columns precede each separator
    notes: list[str] = field(default_factory=list)


def read_columns(grid: Grid, origin: str, wanted: Collection[str] | None) -> Columns:
    """The columns. If some are `wanted` by name, the others may hold anything."""
    codes = np.ascontiguousarray(np.array([code_of(text) for text in grid.texts], np.uint8)[grid.cells].T)
    blank = [
        bool(np.isin(column[0], (EMPTY, BAR)) and np.isin(column, (EMPTY, BAR)).all()) for column in codes
    ]
    headings = _headings(grid, codes, blank, origin)
    columns = Columns([], [])
    names: list[str] = []
    bus: list[str] = []  # the bits of a bus that have a column each, and no heading
    for at, (cell, column) in enumerate(zip(headings, codes)):
        has_name = code_of(cell) not in (EMPTY, BAR)
        if blank[at] and not has_name:
            columns.marks.add(len(names))
            continue
        if not names and not all(blank[at + 1 :]) and _is_index(grid, at, cell, column):
            columns.notes.append(f"column {at + 1} was read as row numbers, and left out")
            continue
        if re.fullmatch(_REMARKS, cell.strip()) and column.max() > DONT_CARE:
            columns.notes.append(f"the column {cell.strip()} was read as remarks, and left out")
            continue
        if has_name:
            _check_bus_is_complete(grid, bus, origin)
            bus = _bit_names(grid, at, cell, column)
        if not bus and grid.header:
            raise InputError(f"{origin}:{grid.header[0]}: column {at + 1} has values but no name")
        spread = len(bus) < 2 or (at + 1 < len(codes) and not blank[at + 1] and not headings[at + 1].strip())
        these, bus = (bus[:1] or [""], bus[1:]) if spread else (bus, [])
        if wanted is None or not grid.header or any(name in wanted for name in these):
            label = f"column {name_of(cell) or these[0] or at + 1}"
            names += these
            columns.bits += _bits(grid, at, column, len(these), origin, label)
    _check_bus_is_complete(grid, bus, origin)
    columns.names = names if grid.header else None
    columns.marks -= {0, len(names)}
    return columns


def _headings(grid: Grid, codes: Bits, blank: list[bool], origin: str) -> list[str]:
    """A heading for each column. pyeda leaves out the last, and pandas and R the first."""
    if grid.header is None:
        return [""] * len(codes)
    line, cells = grid.header
    cells = [re.sub(r"^# (?=\S)", "", cells[0]), *cells[1:]]  # numpy.savetxt makes the header a comment
    short = len(codes) - len(cells)
    if short == 2 and blank[-2] and codes[-2, 0] == BAR:
        return [*cells, "", "f"]
    bars = [at for at, is_blank in enumerate(blank) if is_blank and codes[at, 0] == BAR]
    if short == 1 and len(bars) == 1 and BAR not in map(code_of, cells):
        return [*cells[: bars[0]], "", *cells[bars[0] :]]
    if short == 1 and not blank[-1] and _counts_rows(grid, 0) and len(grid.cells) > 1:
        return ["", *cells]
    if not all(blank[len(cells) :]) and not BUS.fullmatch(cells[-1].strip()):
        raise InputError(
            f"{origin}:{line}: the header has {len(cells)} cells, but the rows have {len(codes)}"
        )
    return cells + [""] * short


def _counts_rows(grid: Grid, at: int) -> bool:
    """Whether a column holds a different whole number on each row, perhaps as a minterm: `m5`."""
    texts = grid.distinct(at)
    return len(texts) == len(grid.cells) and all(text.lstrip("m").isdecimal() for text in texts)


def _is_index(grid: Grid, at: int, heading: str, column: Bits) -> bool:
    """Under a name of its own, a column must show that it holds neither bits nor a bus."""
    if grid.header and re.fullmatch(r"\s*(#|Unnamed: \d+)?\s*", heading):
        return _counts_rows(grid, at) or (
            column.max() == OTHER and all(map(str.isdecimal, grid.distinct(at)))
        )
    if column.max() != OTHER or len(column) < 3 or BUS.fullmatch(heading.strip()):
        return False
    return _counts_rows(grid, at) and any(text.strip("01") for text in grid.distinct(at))


def _bit_string_width(grid: Grid, at: int) -> int:
    """The width of a column's bit strings, if it holds nothing else and they are equally long; else 0."""
    widths = {0 if text.strip("01xX-") else len(text) for text in grid.distinct(at)}
    return widths.pop() if len(widths) == 1 else 0


def _bit_names(grid: Grid, at: int, heading: str, column: Bits) -> list[str]:
    """The names under one heading: its own, or those of the bits of a bus, as they are written."""
    if not heading.strip().startswith("'") and (match := BUS.fullmatch(heading.strip())):
        first, last = int(match[2]), int(match[3])
        step = 1 if first < last else -1
        return [f"{match[1]}[{bit}]" for bit in range(first, last + step, step)]
    name = name_of(heading)
    width = _bit_string_width(grid, at) if column[0] == OTHER else 0
    if width > 1 and len(name.split()) == width:
        return name.split()
    return [f"{name}[{bit}]" for bit in reversed(range(width))] if width > 1 else [name]


def _check_bus_is_complete(grid: Grid, bus: list[str], origin: str) -> None:
    if bus and grid.header:
        raise InputError(f"{origin}:{grid.header[0]}: there is no column for {bus[0]}")


def _bits(grid: Grid, at: int, column: Bits, width: int, origin: str, label: str) -> list[Bits]:
    bits = column[None]
    if width > 1:
        cells, places = np.unique(grid.cells[:, at], return_inverse=True)
        decoded = [bits_of(grid.texts[cell], width) or [OTHER] * width for cell in cells.tolist()]
        bits = np.array(decoded, np.uint8).T[:, places]
    if bits[0].max() > DONT_CARE:
        row = int(np.argmax(bits[0] > DONT_CARE))
        text = grid.texts[grid.cells[row, at]].strip()
        wanted = "0, 1 or -" if width == 1 else f"{width} bits"
        found = excerpt(text) if text else "nothing"
        hint = "; to leave a column out, name the others with --inputs and --outputs" * bool(
            bits.min() > DONT_CARE
        )
        raise InputError(f"{origin}:{grid.lines[row]}: {label}: expected {wanted}, found {found}{hint}")
    return list(bits)
