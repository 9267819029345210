"""Evaluate a network on many rows at once, exactly, with one bit for each row (see `logic.bits`)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from threshlogic.logic.bits import Bits, counting_columns, pack, unpack
from threshlogic.logic.table import TruthTable, check_table_size
from threshlogic.network.gates import lower
from threshlogic.network.parts import Parts

_BATCH_BITS = 1 << 31  # all signals' columns together


def simulate_columns(network: Parts, columns: Sequence[int], rows: int) -> list[int]:
    """Every signal's column, given those of the inputs and then of the delays.

    Delays with no column hold their initial values.
    """
    constants = (0, (1 << rows) - 1)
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
    result = np.empty((len(network.outputs), len(rows)), np.uint8).T
    step = 1 << _batch_width(network)
    for start in range(0, len(rows), step):
        batch = rows[start : start + step]
        result[start : start + step] = unpack(output_columns(network, pack(batch), len(batch)), len(batch))
    return result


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
