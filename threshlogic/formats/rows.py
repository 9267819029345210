"""Rows of input values, as people type them or save them.

A row is a string of bits (`101`), bits apart (`1,0,1` or `1 0 1`), or settings (`a=1,b=0,c=1`).
A file has one on each line, and may start with a header that names the columns in any order.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from threshlogic.errors import InputError
from threshlogic.formats.text import decode, excerpt, lines
from threshlogic.logic.bits import Bits, as_bits
from threshlogic.logic.names import listing

Row = str | Mapping[str, int] | Sequence[int]

_VALUES = {"0": 0, "1": 1, "f": 0, "t": 1, "false": 0, "true": 1, "0.0": 0, "1.0": 1}
_APART = re.compile(r"[\s,;|]+")
_RULE = re.compile(r"[\s,;|:+~=-]*")


def rows_from(rows: Iterable[Row], inputs: Sequence[str]) -> Bits:
    """The (rows, inputs) bits of some rows, each of which is text, a mapping or a sequence."""
    values = [_row(row, inputs, f"row {number}") for number, row in enumerate(rows, 1)]
    return as_bits(values, "input values").reshape(len(values), len(inputs))


def read_rows(data: bytes, origin: str, inputs: Sequence[str]) -> Bits:
    """The rows of a file. Under a header, other columns are ignored, so a table's own file will do."""
    text = [(f"{origin}:{line}", row) for line, row in enumerate(lines(decode(data, origin)), 1)]
    text = [(place, row) for place, row in text if not _RULE.fullmatch(row) and row.lstrip()[0] != "#"]
    for at, (_, row) in enumerate(text[:10]):  # a title may stand above the header
        for separator in (",", ";", "\t", "|", " "):
            header = _cells(row, separator)
            if inputs and set(header) >= set(inputs) and not _VALUES.keys() >= set(header):
                return _under_header(text[at + 1 :], header, separator, inputs)
    return np.array([_row(row, inputs, place) for place, row in text], np.uint8).reshape(
        len(text), len(inputs)
    )


def _cells(row: str, separator: str) -> list[str]:
    if separator == " ":
        return row.replace("|", " ").split()
    try:
        return [cell.strip() for cell in next(csv.reader([row], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return [row]


def _under_header(
    text: list[tuple[str, str]], header: list[str], separator: str, inputs: Sequence[str]
) -> Bits:
    column = {name: at for at, name in reversed(list(enumerate(header)))}
    columns = [column[name] for name in inputs]
    values = np.empty((len(text), len(inputs)), np.uint8)
    for at, (place, row) in enumerate(text):
        cells = _cells(row, separator)
        if len(cells) != len(header):
            raise InputError(f"{place}: expected {len(header)} cells, as in the header, got {len(cells)}")
        values[at] = _bits([cells[index] for index in columns], inputs, place)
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
        return _row(_settings(row, place), inputs, place)
    cells = _APART.sub(" ", row).split()
    if len(cells) != len(inputs):
        cells = list("".join(cells))
    if len(cells) != len(inputs):
        raise InputError(f"{place}: expected {len(inputs)} bits, for {listing(inputs)}; got {excerpt(row)}")
    return _bits(cells, inputs, place)


def _settings(row: str, place: str) -> dict[str, int]:
    *parts, rest = re.split(r"=\s*([^\s,;=]*)[\s,;]*", row)
    names = [name.strip() for name in parts[::2]]
    if rest or len(set(names)) < len(names):
        raise InputError(f"{place}: expected each input once, as in a=1,b=0; got {excerpt(row)}")
    return dict(zip(names, _bits(parts[1::2], names, place)))


def _bits(cells: Sequence[str], names: Sequence[str], place: str) -> list[int]:
    try:
        return [_VALUES[cell.lower()] for cell in cells]
    except KeyError:
        name, cell = next(pair for pair in zip(names, cells) if pair[1].lower() not in _VALUES)
        raise InputError(f"{place}: {name} must be 0 or 1, got {excerpt(cell)}") from None
