"""Evaluate a network on many rows at once, exactly, with one bit for each row (see `logic.bits`)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from threshlogic.logic.bits import Bits, counting_columns, pack, pack_bytes, unpack
from threshlogic.logic.table import TruthTable, check_table_size
from threshlogic.network.gates import Value, lower
from threshlogic.network.parts import Parts

_BATCH_BITS = 1 << 31  # all signals' columns together
_LONG = 1 << 16  # rows; from here on, numpy's arrays make quicker columns than Python's integers


def simulate_columns(network: Parts, columns: Sequence[int], rows: int) -> list[int]:
    """Every signal's column, given those of the inputs and then of the delays.

    Delays with no column hold their initial values.
    """
    return _signals(network, columns, (0, (1 << rows) - 1))


def _signals(network: Parts, columns: Sequence[Value], constants: tuple[Value, Value]) -> list[Value]:
    values = [*constants, *columns]
    values += [constants[delay.initial] for delay in network.delays[len(columns) - len(network.inputs) :]]
    for fanins, weights, threshold in network.neurons:
        values.append(lower([values[fanin] for fanin in fanins], weights, threshold, constants))
    return values


def output_columns(network: Parts, columns: Sequence[int], rows: int) -> list[int]:
    values = simulate_columns(network, columns, rows)
    return [values[signal] for signal in network.outputs.values()]


def evaluate_rows(network: Parts, rows: Bits) -> Bits:
    """The (rows, outputs) values on (rows, inputs) bits."""
    packed = np.empty((len(network.outputs), (len(rows) + 7) // 8), np.uint8)
    step = 1 << _batch_width(network)
    for start in range(0, len(rows), step):
        batch = rows[start : start + step]
        for output, column in enumerate(_output_bytes(network, batch)):
            packed[output, start // 8 : (start + step) // 8] = column
    return np.unpackbits(packed, axis=1, count=len(rows), bitorder="little").T


def _output_bytes(network: Parts, rows: Bits) -> list[NDArray[np.uint8]]:
    size = (len(rows) + 7) // 8
    if len(rows) < _LONG:
        columns = output_columns(network, pack(rows), len(rows))
        return [np.frombuffer(column.to_bytes(size, "little"), np.uint8) for column in columns]
    zeros = np.zeros(size, np.uint8)
    values = _signals(network, list(pack_bytes(rows)), (zeros, ~zeros))
    return [values[signal] for signal in network.outputs.values()]


def all_rows(network: Parts) -> Iterator[tuple[list[int], int]]:
    """The input columns of every row, in order, as batches of (columns, rows) that fit in memory."""
    low = min(len(network.inputs), _batch_width(network))
    high, counting, ones = len(network.inputs) - low, counting_columns(low), (1 << (1 << low)) - 1
    for batch in range(1 << high):
        yield [ones * (batch >> bit & 1) for bit in reversed(range(high))] + counting, 1 << low


def truth_table(network: Parts) -> TruthTable:
    check_table_size(len(network.inputs), len(network.outputs))
    batches = [unpack(output_columns(network, columns, rows), rows).T for columns, rows in all_rows(network)]
    return TruthTable(network.inputs, tuple(network.outputs), np.concatenate(batches, axis=1))


def _batch_width(network: Parts) -> int:
    """The base-2 logarithm of the number of rows in a batch."""
    return max(10, min(18, (_BATCH_BITS // network.signal_count).bit_length() - 1))
