"""Named signals over time, and their CSV form: a column of times, and one for each signal."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from threshlogic.continuous.reals import LARGEST, Reals, number_in, reals
from threshlogic.continuous.stimuli import checked_times
from threshlogic.errors import InputError
from threshlogic.formats.tables.cells import heading, is_rule, name_of
from threshlogic.formats.tables.grid import Record
from threshlogic.formats.tables.syntax import Syntax, boxed, delimited, spaced
from threshlogic.formats.text import decode, lines
from threshlogic.logic.names import check_names, listing

_SYNTAXES: tuple[Syntax, ...] = (*(partial(delimited, mark) for mark in ";\t,"), boxed, spaced)
_SAMPLE_LINES = 200
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_COMMENTED_HEADER = re.compile(r"^#\s*(?=(t|time)\b)", re.IGNORECASE)  # as numpy saves it
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_TIME = re.compile(r"(t|time)(\s*[(\[/].*|[_ ](|[mµun])s)?", re.IGNORECASE)


class Waveforms:
    """`waveforms["f"]` has a value for each of `waveforms.times`. A time that comes twice is a jump."""

    def __init__(self, times: ArrayLike, signals: Mapping[str, ArrayLike]) -> None:
        self.times = checked_times(times)
        check_names(signals, "waveform")
        self.signals = {name: reals(values, f"the values of {name}") for name, values in signals.items()}
        for name, values in self.signals.items():
            if values.shape != self.times.shape:
                raise InputError(
                    f"the waveform {name} has {values.size:,} values for {len(self.times):,} times"
                )

    def __getitem__(self, name: str) -> Reals:
        return self.signals[name]

    def matching(self, names: Iterable[str]) -> dict[str, Reals]:
        """The waveforms of those names that have one. Letter case counts only where it must."""
        names = list(names)
        spare = self.signals.keys() - set(names)
        counts = Counter(name.casefold() for name in (*spare, *(set(names) - self.signals.keys())))
        folded = {name.casefold(): name for name in spare if counts[name.casefold()] == 2}
        own = {name: name if name in self.signals else folded.get(name.casefold()) for name in names}
        return {name: self.signals[column] for name, column in own.items() if column}

    def __repr__(self) -> str:
        return f"<Waveforms of {listing(self.signals)} at {len(self.times):,} times>"


def write(waveforms: Waveforms) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(["time", *map(heading, waveforms.signals)])
    table = np.column_stack([waveforms.times, *waveforms.signals.values()])
    np.savetxt(text, table, ["%.15g", *["%.10g"] * len(waveforms.signals)], ",")
    return text.getvalue().encode()


def read(data: bytes, origin: str) -> Waveforms:
    """The times are in the first column that is named `t` or `time`, or else in the first of all."""
    text = lines(decode(data, origin))
    text[0] = _COMMENTED_HEADER.sub("", text[0])
    syntax = max(_SYNTAXES, key=lambda syntax: _score(syntax, text))
    records = [(line, [cell.strip() for cell in cells]) for line, cells in syntax(text, origin)]
    records = [record for record in records if any(record[1]) and not is_rule(record[1])]
    first = next((at for at, (_, cells) in enumerate(records) if _is_data(cells)), None)
    if first is None:
        raise InputError(
            f"{origin}: the waveform is empty: expected a header such as time,a,b and rows of numbers"
        )
    while first > 1 and _is_slip(records[first - 1][1]):
        first -= 1
    headers = [cells for _, cells in records[:first] if sum(map(bool, cells)) > 1 and not _is_remark(cells)]
    if not headers:
        raise InputError(
            f"{origin}:{records[0][0]}: expected a header that names the columns, such as time,a,b"
        )
    header = _header(headers)
    rows = [(line, cells) for line, cells in records[first:] if cells != header and not _is_remark(cells)]
    names = {at: name_of(cell) for at, cell in enumerate(header) if cell}
    time = next((at for at, name in names.items() if _TIME.fullmatch(name)), min(names))
    names = {at: name for at, name in names.items() if at == time or not _is_notes(rows, at)}
    table = _numbers(rows, names, len(header), origin)
    for at in np.flatnonzero(np.diff(table[time]) < 0)[:1]:
        raise InputError(
            f"{origin}:{rows[at + 1][0]}: the time falls from {table[time][at]:g} to {table[time][at + 1]:g}"
        )
    signals = [name for at, name in names.items() if at != time]
    check_names(signals, f"column of {origin}")
    return Waveforms(table.pop(time), dict(zip(signals, table.values())))


def _score(syntax: Syntax, text: Sequence[str]) -> tuple[int, int]:
    """How many of the first lines are all numbers, and how many have a number beside other cells."""
    try:
        rows = [
            [cell.strip() for cell in cells if cell.strip()] for _, cells in syntax(text[:_SAMPLE_LINES], "")
        ]
    except InputError:
        return 0, 0
    rows = [cells for cells in rows if len(cells) > 1]
    return sum(all(map(_NUMBER.fullmatch, cells)) for cells in rows), sum(map(_is_data, rows))


def _is_data(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and bool(_NUMBER.fullmatch(filled[0])) and not _TIME.fullmatch(filled[1])


def _is_slip(cells: Sequence[str]) -> bool:
    """Whether a row above the first good one is data too, with a fault in its first cell."""
    return not _is_remark(cells) and any(map(_NUMBER.fullmatch, cells[1:])) and not _TIME.fullmatch(cells[0])


def _is_remark(cells: Sequence[str]) -> bool:
    is_caption = not any(cells[1:]) and cells[0][:1].isalpha() and cells[0].lower() not in ("nan", "inf")
    return is_caption or bool(re.match(r"#(?![A-Z][A-Z/])", cells[0]))


def _header(candidates: list[list[str]]) -> list[str]:
    """Instruments put a row of units below the names."""
    timed = [cells for cells in candidates if any(_TIME.fullmatch(cell) for cell in cells)]
    return (timed or candidates)[-1]


def _is_notes(rows: list[Record], column: int) -> bool:
    """Whether a column holds words and no number."""
    cells = ["".join(cells[column : column + 1]) for _, cells in rows]
    return not any(map(_NUMBER.match, cells)) and any(
        cell.lower() not in ("", "nan", "inf") for cell in cells
    )


def _numbers(rows: list[Record], names: Mapping[int, str], width: int, origin: str) -> dict[int, Reals]:
    for line, cells in rows:
        if len(cells) <= max(names) or any(cells[width:]):
            raise InputError(f"{origin}:{line}: expected {width} cells, as in the header, got {len(cells)}")
    has_points = any("." in cells[at] for _, cells in rows for at in names)
    with_commas = [(line, cells[at]) for line, cells in rows for at in names if "," in cells[at]]
    if with_commas and all(_THOUSANDS.fullmatch(cell) for _, cell in with_commas):
        line, cell = with_commas[0]
        raise InputError(
            f"{origin}:{line}: the comma in {cell} may mark decimals or thousands; use a point or nothing"
        )
    marks = str.maketrans("−", "-") if has_points else str.maketrans("−,", "-.")  # a decimal comma
    table = {}
    for at, name in names.items():
        texts = [cells[at].translate(marks) for _, cells in rows]
        try:
            table[at] = np.array(texts, np.float64)
            if (np.abs(table[at]) <= LARGEST).all():
                continue
        except ValueError:
            pass
        table[at] = np.array([number_in(x, f"{origin}:{line}: {name}") for x, (line, _) in zip(texts, rows)])
    return table
