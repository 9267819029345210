"""Rows of input values, as people type them or save them.

A row is a string of bits (`101`), bits apart (`1,0,1` or `1 0 1`), or settings (`a=1,b=0,c=1`).
A setting may give a number to a bus, as `k=5` does to `k[0]`, `k[1]` and `k[2]`.
A file has one on each line, and may start with a header that names the columns in any order.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from threshlogic.errors import InputError
from threshlogic.formats.tables.cells import code_of, filled, is_rule, name_of
from threshlogic.formats.tables.syntax import choose_syntax
from threshlogic.formats.text import decode, excerpt, lines
from threshlogic.logic.bits import Bits, as_bits
from threshlogic.logic.names import bus_bits, listing

Row = str | Mapping[str, int] | Sequence[int]

_APART = re.compile(r"[\s,;|]+")
_COMMENT = re.compile(r"\s*(#(?![A-Z][A-Z/])|```)")  # a spreadsheet's #N/A or #REF! is none
_MAX_TITLE_LINES = 100
_code_of = lru_cache(maxsize=256)(code_of)


def rows_from(rows: Iterable[Row], inputs: Sequence[str]) -> Bits:
    """The (rows, inputs) bits of some rows, each of which is text, a mapping or a sequence."""
    return _stacked(((f"row {number}", row) for number, row in enumerate(rows, 1)), inputs)


def _stacked(rows: Iterable[tuple[str, Row]], inputs: Sequence[str]) -> Bits:
    values = [_row(row, inputs, place) for place, row in rows]
    return as_bits(values, "input values").reshape(len(values), len(inputs))


def read_rows(data: bytes, origin: str, inputs: Sequence[str]) -> Bits:
    """The rows of a file. Under a header, other columns are ignored, so a table's own file will do."""
    text = lines(decode(data, origin))
    if inputs and all(len(line) == len(inputs) and not line.strip("01") for line in text if line):
        digits = np.frombuffer("".join(text).encode(), np.uint8)  # bare bits need no parsing
        return (digits & np.uint8(1)).reshape(-1, len(inputs))
    records = [
        (f"{origin}:{line}", cells)
        for line, cells in choose_syntax(text)(text, origin)
        if filled(cells) and not is_rule(cells) and not _COMMENT.match(cells[0])
    ]
    for at, (_, header) in enumerate(records[:_MAX_TITLE_LINES]):
        if columns := _columns(header, inputs):
            return _under_header(records[at + 1 :], len(header), columns, inputs)
    return _stacked(((place, " ".join(cells)) for place, cells in records), inputs)


def _columns(header: Sequence[str], inputs: Sequence[str]) -> list[int] | None:
    """The column of each input, if these cells name them all. Letter case counts only where it must."""
    for fold in (str, str.casefold):
        column = {fold(name_of(cell)): at for at, cell in reversed(list(enumerate(header)))}
        columns = [column[fold(name)] for name in inputs if fold(name) in column]
        if len(set(columns)) == len(inputs) and not column.keys() <= {"0", "1"}:
            return columns
    return None


def _under_header(
    records: list[tuple[str, list[str]]], width: int, columns: list[int], inputs: Sequence[str]
) -> Bits:
    values = np.empty((len(records), len(inputs)), np.uint8)
    for at, (place, cells) in enumerate(records):
        if len(cells) <= max(columns) or filled(cells[width:]):
            raise InputError(f"{place}: expected {width} cells, as in the header, got {len(cells)}")
        values[at] = _bits([cells[column] for column in columns], inputs, place)
    return values


def _row(row: Row, inputs: Sequence[str], place: str) -> Sequence[int]:
    if isinstance(row, Mapping):
        if missing := [name for name in inputs if name not in row]:
            raise InputError(f"{place}: no value for input {listing(missing)}")
        if len(row) > len(inputs):
            unknown = listing(sorted(map(str, row.keys() - set(inputs))))
            raise InputError(f"{place}: no input is named {unknown}; there are {listing(inputs)}")
        return [row[name] for name in inputs]
    if not isinstance(row, str):
        if np.ndim(row) != 1 or len(row) != len(inputs):
            raise InputError(
                f"{place}: expected a value for each of {listing(inputs)}, got {excerpt(str(row))}"
            )
        return row
    if "=" in row:
        return _row(_settings(row, inputs, place), inputs, place)
    cells = _APART.sub(" ", row).split()
    if len(cells) != len(inputs):
        cells = list("".join(cells))
    if len(cells) != len(inputs):
        raise InputError(f"{place}: expected {len(inputs)} bits, for {listing(inputs)}; got {excerpt(row)}")
    return _bits(cells, inputs, place)


def _settings(row: str, inputs: Sequence[str], place: str) -> dict[str, int]:
    *parts, rest = re.split(r"=\s*([^\s,;=]*)[\s,;]*", row)
    names = [name.strip() for name in parts[::2]]
    if rest or len(set(names)) < len(names):
        raise InputError(f"{place}: expected each input once, as in a=1,b=0; got {excerpt(row)}")
    cells = dict(zip(names, parts[1::2]))
    if strangers := cells.keys() - set(inputs):
        for bus, bits in bus_bits(inputs).items():
            if bus in strangers:
                if max(bits) >= len(bits):
                    raise InputError(
                        f"{place}: the bits of {bus} do not count up from 0, so set each by name"
                    )
                if not cells.keys().isdisjoint(bits.values()):
                    raise InputError(f"{place}: {bus} is set both as a whole and by a bit")
                cells |= _spread(bus, cells.pop(bus), bits, place)
    return dict(zip(cells, _bits(list(cells.values()), list(cells), place)))


def _spread(bus: str, text: str, bits: Mapping[int, str], place: str) -> dict[str, str]:
    """A number over the bits of a bus."""
    with suppress(ValueError):
        # A leading 0 is refused, since 0011 may mean three or eleven.
        if 0 <= (number := int(text, 0)) < 1 << len(bits):
            return {name: str(number >> index & 1) for index, name in bits.items()}
    wanted = f"a number of {len(bits)} bits, such as 1, 0b1 or 0x1"
    raise InputError(f"{place}: {bus} must be {wanted}; got {excerpt(text)}")


def _bits(cells: Sequence[str], names: Sequence[str], place: str) -> list[int]:
    bits = list(map(_code_of, cells))
    if max(bits, default=0) > 1:
        at = bits.index(max(bits))
        raise InputError(f"{place}: {names[at]} must be 0 or 1, got {excerpt(cells[at])}")
    return bits
