"""Answer a question row by row, on the two sides as they were given.

This decides questions with few rows, and replays every counterexample. Values are columns, with a
bit for each row (see `logic.bits`).
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.question import Question
from threshlogic.logic.bits import Bits, counting_columns, pack, rows_of, unpack
from threshlogic.logic.table import DONT_CARE, UNSAID, CubeTable
from threshlogic.network.gates import lower
from threshlogic.network.network import Network
from threshlogic.network.parts import Parts
from threshlogic.network.specification import Specification

Batch = tuple[list[int], int]
"""A column for each input, and the number of rows."""

_BATCH_WIDTH = 16
_MAX_DENSE_CELLS = 1 << 24
_MAX_LISTED_BITS = 1 << 27  # in the rows that cubes with free inputs stand for


class Compared(NamedTuple):
    """A column for each output of the question. A property's right side is what it should be: true."""

    left: list[int]
    right: list[int]
    cared: list[int]

    @property
    def differing(self) -> list[int]:
        return [(a ^ b) & care for a, b, care in zip(*self)]


def union(columns: Iterable[int]) -> int:
    return reduce(operator.or_, columns, 0)


def sink_columns(network: Parts, columns: Sequence[int], rows: int, pace: Pace) -> list[int]:
    """The columns of the outputs and next states, given those of the inputs and delays.

    One row, such as a counterexample, is evaluated straight from the definition of a neuron.
    """
    constants = (0, (1 << rows) - 1)
    values = [*constants, *columns]
    for neuron in network.neurons:
        if rows == 1:
            values.append(neuron.fires(values))
        else:
            pace.check()
            values.append(
                lower([values[fanin] for fanin in neuron.fanins], neuron.weights, neuron.threshold, constants)
            )
    return [values[signal] for signal in network.sinks]


def compare(question: Question, batch: Batch, pace: Pace) -> Compared:
    """Both sides on some rows."""
    return next(compare_ticks(question, [batch], pace))


def compare_ticks(question: Question, ticks: Iterable[Batch], pace: Pace) -> Iterator[Compared]:
    """Both sides tick by tick from their initial states; with delays, each batch must be one row.

    Nothing is compared from the tick that breaks the assumption on, nor once a state is a don't-care.
    """
    wiring, allowed = question.wiring, -1
    left_state, right_state = ([d.initial for d in side.delays] for side in (question.left, question.right))
    for columns, rows in ticks:
        pace.check()
        ones = (1 << rows) - 1
        allowed &= ones
        if question.assume:
            assumed = sink_columns(question.assume, [columns[i] for i in wiring.assume], rows, pace)
            allowed = reduce(operator.and_, assumed, allowed)
        state = [*left_state]
        left, left_free = _evaluate(
            question.left, columns[: len(question.left.inputs)], rows, left_state, pace
        )
        ports = columns + left + state
        right, right_free = _evaluate(
            question.right, [ports[i] for i in wiring.right], rows, right_state, pace
        )
        if question.holds:
            free = union(left_free[i] for i in question.outputs_read)
            owns = right_free[: len(right)]
            yield Compared(right, [ones] * len(right), [allowed & ~(free | own) for own in owns])
        else:
            cared = [allowed & ~(free | right_free[i]) for free, i in zip(left_free, wiring.partners)]
            yield Compared(left, [right[i] for i in wiring.partners], cared)
        allowed &= ~union(left_free[len(left) :] + right_free[len(right) :])


def _evaluate(
    side: Specification, columns: list[int], rows: int, state: list[int], pace: Pace
) -> tuple[list[int], list[int]]:
    """The columns of a side's outputs, and of their and its next state's don't-cares. `state` moves on."""
    logic = side.logic
    if not isinstance(logic, Network):
        small = isinstance(logic, CubeTable) and len(logic.outputs) << len(logic.inputs) <= _MAX_DENSE_CELLS
        values = (side.table if small and rows > 1 else logic).evaluate_batch(unpack(columns, rows))
        return pack(np.equal(values, 1)), pack(np.equal(values, DONT_CARE))
    sinks, count = sink_columns(logic, columns + state, rows, pace), len(logic.outputs)
    free = sink_columns(side.exdc, columns + state, rows, pace) if side.exdc else [0] * count
    state[:] = sinks[count:]
    return sinks[:count], free


def batch_of(rows: Sequence[Sequence[int]] | Bits) -> Batch:
    return pack(np.array(rows, np.uint8)), len(rows)


def every_row(inputs: int) -> Iterator[Batch]:
    """All rows, in order."""
    low = min(inputs, _BATCH_WIDTH)
    counting, ones = counting_columns(low), (1 << (1 << low)) - 1
    for batch in range(1 << (inputs - low)):
        yield [ones * (batch >> bit & 1) for bit in reversed(range(inputs - low))] + counting, 1 << low


def listed_cubes(question: Question) -> Bits | None:
    """Cubes over the question's inputs that hold every row to compare, if a sparse table has few rows."""
    sides = [(question.left.logic, [*range(len(question.left.inputs))])]
    if not question.holds:
        sides.append((question.right.logic, question.wiring.right))
    elif max(question.wiring.right, default=-1) < len(question.inputs):
        return None  # a property of the inputs alone also speaks of the rows that a table leaves out
    for table, places in sides:
        if isinstance(table, CubeTable) and table.default == DONT_CARE:
            speaks = ~np.isin(table.values, (DONT_CARE, UNSAID)).all(axis=1)
            cubes = np.full((int(speaks.sum()), len(question.inputs)), DONT_CARE, np.uint8)
            cubes[:, places] = table.cubes[speaks]
            rows = sum(1 << free for free in np.equal(cubes, DONT_CARE).sum(axis=1).tolist())
            if (rows - len(cubes)) * cubes.shape[1] <= _MAX_LISTED_BITS and rows <= 1 << cubes.shape[1]:
                return cubes
    return None


def deciding_rows(question: Question) -> Iterator[Batch]:
    """Rows, each once and in order, outside which the sides have nothing to compare."""
    cubes = listed_cubes(question)
    if cubes is None or not question.inputs:
        yield from every_row(len(question.inputs))
        return
    free = np.equal(cubes, DONT_CARE)
    packed = [np.packbits(cubes[~free.any(axis=1)], axis=1)]
    for cube, where in zip(cubes[free.any(axis=1)], free[free.any(axis=1)]):
        rows = np.tile(cube, (1 << int(where.sum()), 1))
        rows[:, where] = rows_of(np.arange(len(rows)), int(where.sum()))
        packed.append(np.packbits(rows, axis=1))
    distinct = np.unique(np.concatenate(packed), axis=0)
    for start in range(0, len(distinct), 1 << _BATCH_WIDTH):
        rows = np.unpackbits(distinct[start : start + (1 << _BATCH_WIDTH)], axis=1, count=cubes.shape[1])
        yield pack(rows), len(rows)
