"""Evaluate a source on given rows."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from threshlogic.errors import InputError
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.rows import Row, read_rows, rows_from
from threshlogic.formats.sources import Source, load, read_bytes
from threshlogic.logic.bits import Bits, as_bits
from threshlogic.logic.table import SYMBOLS
from threshlogic.network.network import Network


@dataclass(frozen=True, eq=False)
class Simulation:
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    rows: Bits  # (rows, inputs)
    values: Bits  # (rows, outputs): 0, 1 or DONT_CARE

    def strings(self) -> dict[str, str]:
        """For each output, a string with its `0`, `1` or `-` on each row."""
        symbols = np.frombuffer(SYMBOLS.encode(), np.uint8)
        return {name: symbols[column].tobytes().decode() for name, column in zip(self.outputs, self.values.T)}


def simulate(
    source: Source,
    rows: Iterable[Row] | Mapping[str, int] | Bits | None = None,
    *,
    rows_file: str | os.PathLike[str] | None = None,
    **options: Unpack[ReadOptions],
) -> Simulation:
    """The outputs on each of some rows, such as `["101", {"a": 1, "b": 0, "c": 0}]`, or those of a file.

    Where there are delays, the rows are successive ticks from the initial state.
    """
    if (rows is None) == (rows_file is None):
        raise InputError("give either some rows or a file of rows")
    specification = load(source, **options)
    inputs = specification.inputs
    if rows is None:
        assert rows_file is not None
        bits = read_rows(*read_bytes(rows_file), inputs)
    elif isinstance(rows, np.ndarray) and rows.ndim == 2 and rows.shape[1] == len(inputs):
        bits = as_bits(rows, "input values")
    else:
        bits = rows_from([rows] if isinstance(rows, str | Mapping) else rows, inputs)
    if not len(bits):
        raise InputError("there are no rows to simulate")
    if specification.is_sequential:
        values = _ticks(specification.network, bits)
    else:
        values = specification.evaluate_batch(bits)
    return Simulation(inputs, specification.outputs, bits, values)


def _ticks(network: Network, rows: Bits) -> Bits:
    values = np.empty((len(rows), len(network.outputs)), np.uint8)
    state = [delay.initial for delay in network.delays]
    for tick, row in enumerate(rows.tolist()):
        signals = [0, 1, *row, *state]
        for neuron in network.neurons:
            signals.append(neuron.fires(signals))
        values[tick] = [signals[signal] for signal in network.outputs.values()]
        state = [signals[delay.source] for delay in network.delays]
    return values
