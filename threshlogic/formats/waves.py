"""Write the values of signals over some ticks, as a Value Change Dump or as a table."""

from __future__ import annotations

import csv
import io
import os
import re
import string
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import PurePath
from urllib.parse import quote

import numpy as np

from threshlogic.errors import InputError
from threshlogic.formats.tables.cells import heading
from threshlogic.formats.targets import check_writable, write_atomically
from threshlogic.logic.bits import Bits
from threshlogic.logic.table import SYMBOLS

Waves = Mapping[str, tuple[Sequence[str], Bits]]
"""For each group of signals, such as "inputs": their names, and their (ticks, signals) values."""

_IN_NAMES = re.sub("[%$]", "", string.punctuation)


def check_waves_target(path: str | os.PathLike[str]) -> Callable[[Waves], str]:
    """The writer for a file, refusing one that cannot be written. Call it before any long work."""
    write = _WRITERS.get(PurePath(path).suffix.lower())
    if write is None:
        raise InputError(f"cannot write {os.fspath(path)}: the extension must be {', '.join(_WRITERS)}")
    check_writable(path)
    return write


def save_waves(waves: Waves, path: str | os.PathLike[str]) -> None:
    write_atomically(path, check_waves_target(path)(waves).encode(errors="backslashreplace"))


def _vcd(waves: Waves) -> str:
    """Each group is a scope, tick t starts at t ns, and a don't-care is x."""
    from vcd import VCDWriter

    text, values = io.StringIO(), np.hstack([values for _, values in waves.values()])
    writer = VCDWriter(text, timescale="1 ns", date="", version="threshlogic", check_values=False)
    variables = [
        writer.register_var(group, quote(name, _IN_NAMES, errors="surrogatepass"), "wire", size=1)
        for group, (names, _) in waves.items()
        for name in names
    ]
    ticks, columns = np.nonzero(np.diff(values, axis=0, prepend=np.uint8(255)))
    for tick, column, value in zip(ticks.tolist(), columns.tolist(), values[ticks, columns].tolist()):
        writer.change(variables[column], tick, "01x"[value])
    writer.close(len(values))
    return text.getvalue()


def _delimited(delimiter: str, waves: Waves) -> str:
    text, values = io.StringIO(), np.hstack([values for _, values in waves.values()])
    header = [heading(name) for names, _ in waves.values() for name in names]
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerow(header)
    grid = np.full((len(values), max(1, 2 * len(header))), ord(delimiter), np.uint8)
    grid[:, :-1:2], grid[:, -1] = np.frombuffer(SYMBOLS.encode(), np.uint8)[values], ord("\n")
    return text.getvalue() + grid.tobytes().decode()


_WRITERS: dict[str, Callable[[Waves], str]] = {
    ".vcd": _vcd,
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
}
