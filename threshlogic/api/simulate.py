"""`simulate`: evaluate a source on given rows."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from threshlogic.arguments import whole
from threshlogic.errors import InputError
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.rows import Row, read_rows, rows_from
from threshlogic.formats.sources import Source, load, read_bytes
from threshlogic.logic.bits import Bits, as_bits
from threshlogic.logic.names import listing
from threshlogic.logic.table import DONT_CARE, symbol_string
from threshlogic.network.specification import Specification
from threshlogic.network.ticks import run_ticks

_MOST_CELLS = 1 << 30


@dataclass(frozen=True, eq=False)
class Simulation:
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    rows: Bits  # (rows, inputs)
    values: Bits  # (rows, outputs): 0, 1 or DONT_CARE
    delays: tuple[str, ...]
    states: Bits  # (rows, delays): the values that they hold during each tick

    def save(self, path: str | os.PathLike[str], *, state: bool = False) -> None:
        """Write a .vcd, .csv or .tsv file. With `state` it has the delays too."""
        from threshlogic.formats.waves import save_waves

        waves = {"inputs": (self.inputs, self.rows), "outputs": (self.outputs, self.values)}
        save_waves(waves | ({"delays": (self.delays, self.states)} if state else {}), path)

    def _repr_html_(self) -> str:
        from threshlogic.pictures.notebook import rows_html

        return rows_html(self.inputs, self.outputs, self.rows, self.values, len(self.rows))

    def strings(self, *, state: bool = False) -> dict[str, str]:
        """For each output, or with `state` each delay, a string with its `0`, `1` or `-` on each row."""
        names, values = (self.delays, self.states) if state else (self.outputs, self.values)
        return dict(zip(names, map(symbol_string, values.T)))


def simulate(
    source: Source,
    rows: Iterable[Row] | Mapping[str, int] | Bits | None = None,
    *,
    rows_file: str | os.PathLike[str] | None = None,
    ticks: int | None = None,
    **options: Unpack[ReadOptions],
) -> Simulation:
    """The outputs on each of some rows, such as `["101", {"a": 1, "b": 0, "c": 0}]`, or those of a file.

    Where there are delays, the rows are successive ticks from the initial state. With `ticks`, the last
    row is held until there are that many; a source with no inputs needs no rows.
    """
    if rows is not None and rows_file is not None:
        raise InputError("give either some rows or a file of rows")
    specification = load(source, **options)
    inputs = specification.inputs
    if rows_file is not None:
        bits = read_rows(*read_bytes(rows_file), inputs)
    elif rows is None:
        if inputs or ticks is None:
            wanted = f"rows for the inputs {listing(inputs)}" if inputs else "the number of ticks"
            raise InputError(f"give {wanted}")
        bits = np.zeros((1, 0), np.uint8)
    elif isinstance(rows, np.ndarray) and rows.ndim == 2 and rows.shape[1] == len(inputs):
        bits = as_bits(rows, "input values")
    else:
        bits = rows_from([rows] if isinstance(rows, str | Mapping) else rows, inputs)
    if not len(bits):
        raise InputError("there are no rows to simulate")
    delays = tuple(delay.name for delay in specification.delays)
    if ticks is not None:
        most = max(len(bits), _MOST_CELLS // (len(inputs) + len(specification.outputs) + len(delays) + 1))
        ticks = whole(ticks, "ticks", len(bits), most)
        bits = np.vstack([bits, np.repeat(bits[-1:], ticks - len(bits), axis=0)])
    values, states = (
        _run(specification, bits) if delays else (specification.evaluate_batch(bits), bits[:, :0])
    )
    return Simulation(inputs, specification.outputs, bits, values, delays, states)


def _run(specification: Specification, rows: Bits) -> tuple[Bits, Bits]:
    values, states = run_ticks(specification.network, rows)
    if exdc := specification.without_delays().exdc:
        free, count = exdc.evaluate_batch(np.hstack([rows, states])), values.shape[1]
        values[free[:, :count] == 1] = DONT_CARE
        for tick in np.flatnonzero(free[:, count:].any(axis=1))[:1]:
            values[tick + 1 :] = states[tick + 1 :] = DONT_CARE
    return values, states
