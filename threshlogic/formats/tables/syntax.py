"""Cut lines into cells: at commas, semicolons or tabs, at the bars of a box, or at spaces.

The way that finds the most values in one row wins. `csv.Sniffer` would be misled by titles.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from threshlogic.errors import InputError
from threshlogic.formats.tables.cells import values_in_row
from threshlogic.formats.tables.grid import Record

Syntax = Callable[[Sequence[str], str], Iterator[Record]]

_SAMPLE_LINES = 2_000
_SAMPLE_ROWS = 8
_BARS = "│┃║"


def delimited(delimiter: str, lines: Sequence[str], origin: str) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise InputError(f"{origin}:{reader.line_num}: {error}") from None


def boxed(lines: Sequence[str], origin: str) -> Iterator[Record]:
    """The rows of markdown or of a drawn box. Lines without a bar are the text around it."""
    in_a_row = 0
    for number, line in enumerate(lines, 1):
        line = _with_plain_bars(line).strip()
        in_a_row = in_a_row + 1 if "|" in line else 0
        if in_a_row and (in_a_row != 2 or line.strip("|:- ")):  # markdown's rule may be single dashes
            marked_up = "\\" in line or "*" in line or "`" in line or "$" in line
            cells = (
                [_unmarked(cell) for cell in re.split(r"(?<!\\)\|", line)] if marked_up else line.split("|")
            )
            yield number, cells[line[0] == "|" : len(cells) - (not cells[-1])]


def _with_plain_bars(line: str) -> str:
    return line if line.isascii() or "|" in line else re.sub(f"[{_BARS}]", "|", line)


def _unmarked(cell: str) -> str:
    """A cell of markdown without its emphasis and escapes."""
    match = re.fullmatch(r"(\*{1,2}|`|\$)([^*`$]+)\1", cell.strip())
    return re.sub(r"\\([^\w\s]|_)", r"\1", match[2] if match else cell)


def spaced(lines: Sequence[str], origin: str) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        line = _with_plain_bars(line)
        if "#" in line:
            line = line.partition("#")[0]
        if "|" in line:
            line = line.replace("|", " | ")
        yield number, line.split()


_SYNTAXES: tuple[Syntax, ...] = (*(partial(delimited, mark) for mark in ",;\t"), boxed, spaced)


def sample_rows(syntax: Syntax, lines: Sequence[str]) -> list[Record]:
    """The first few rows of values."""
    try:
        return list(
            islice((r for r in syntax(lines[:_SAMPLE_LINES], "") if values_in_row(r[1])), _SAMPLE_ROWS)
        )
    except InputError:
        return []


def choose_syntax(lines: Sequence[str]) -> Syntax:
    def score(syntax: Syntax) -> tuple[int, int]:
        counts = sorted(values_in_row(cells) for _, cells in sample_rows(syntax, lines))
        return min(len(counts), 2), counts[len(counts) // 2] if counts else _width_of_last_line(syntax, lines)

    return max(_SYNTAXES, key=score)


def _width_of_last_line(syntax: Syntax, lines: Sequence[str]) -> int:
    """For a table in which no row looks like values, so that the error can name a cell."""
    last = next((line for line in reversed(lines[:_SAMPLE_LINES]) if line.strip()), "")[:10_000]
    if syntax is boxed:
        return last.count("|") + 2 * ("|" in last and len(last.split()) <= 2 * last.count("|") + 1)
    return max((len(cells) - last.count("|") for _, cells in syntax([last], "")), default=0)
