"""What an exact search asks: is there a network of some shape for some rows?

Here signals count from 0: first the inputs, then the neurons.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from threshlogic.evidence.claims import complete_weight
from threshlogic.logic.bits import Bits, rows_of
from threshlogic.logic.table import DONT_CARE, TruthTable
from threshlogic.network.neuron import FIRST_INPUT

Direction = tuple[int, int]
"""A vector of -1, 0 and 1 over the inputs: the row number of its ones, and that of its minus ones."""


class Shape(NamedTuple):
    """A number of neurons, and limits. None is no limit."""

    neurons: int
    max_fanin: int | None = None
    max_weight: int | None = None
    max_depth: int | None = None
    max_wires: int | None = None
    max_weight_sum: int | None = None
    wiring: tuple[tuple[int, ...], ...] | None = None  # the signals that each neuron may read
    drivers: tuple[int, ...] | None = None  # with a wiring: the neuron of each output

    def describe(self, any_size: bool = False) -> str:
        names = "fan-in", "weights", "depth", "wires", "weight sum"
        limits = [f"{name} at most {most}" for name, most in zip(names, self[1:]) if most is not None]
        size = f"at most {self.neurons} neuron{'s' * (self.neurons != 1)}"
        return " and ".join(limits if any_size else ["the given wiring" if self.wiring else size, *limits])

    def binding(self, inputs: int) -> Shape:
        """The same question, without the limits that rule nothing out."""
        widest = inputs + self.neurons - 1
        fanin = self.max_fanin if self.max_fanin and self.max_fanin < widest else None
        depth = self.max_depth if self.max_depth and self.max_depth < self.neurons else None
        enough = self.max_weight_sum or complete_weight(fanin or widest)
        weight = self.max_weight if self.max_weight and self.max_weight < enough else None
        return self._replace(max_fanin=fanin, max_weight=weight, max_depth=depth)


@dataclass(frozen=True, eq=False)
class Task:
    """The part of a table that takes neurons."""

    table: TruthTable
    inputs: tuple[int, ...]  # of the table: those that it depends on
    outputs: tuple[int, ...]  # of the table: those that need a neuron
    free: dict[int, int]  # each other output, and the constant or input of a `Network` that it equals
    values: Bits  # (outputs, 2^inputs)

    @classmethod
    def of(cls, table: TruthTable) -> Task:
        width = len(table.inputs)
        cube = table.values.reshape(-1, *[2] * width) if table.outputs else np.zeros((0, *[2] * width))
        inputs = tuple(i for i in range(width) if (cube.take(0, i + 1) != cube.take(1, i + 1)).any())
        kept = cube[(slice(None), *(slice(None) if i in inputs else 0 for i in range(width)))]
        values = kept.reshape(len(table.outputs), 1 << len(inputs)).astype(np.uint8)
        columns = rows_of(np.arange(1 << len(inputs)), len(inputs)).T
        sources = {0: 0, 1: 1} | {FIRST_INPUT + i: column for i, column in zip(inputs, columns)}
        free = {}
        for output, wanted in enumerate(values):
            if equal := [signal for signal, column in sources.items() if not _clash(wanted, column)]:
                free[output] = equal[0]
        outputs = tuple(output for output in range(len(values)) if output not in free)
        return cls(table, inputs, outputs, free, values[list(outputs)])

    @classmethod
    def whole(cls, table: TruthTable) -> Task:
        """With nothing left out, for a given wiring."""
        return cls(table, tuple(range(len(table.inputs))), tuple(range(len(table.outputs))), {}, table.values)

    @property
    def width(self) -> int:
        return len(self.inputs)

    @cached_property
    def rows(self) -> list[int]:
        """The rows on which some output matters."""
        return [int(row) for row in np.flatnonzero((self.values != DONT_CARE).any(axis=0))]

    @cached_property
    def floor(self) -> int:
        """A number of outputs of which no two can share a neuron."""
        distinct: list[Bits] = []
        for wanted in self.values:
            if all(_clash(wanted, other) for other in distinct):
                distinct.append(wanted)
        return len(distinct)

    def most_neurons(self, shape: Shape) -> float:
        """If any network is within a shape's limits, then so is one with at most this many neurons."""
        outputs, fanin, depth = len(self.outputs), shape.max_fanin, shape.max_depth
        if depth == 1 or fanin == 1:
            return outputs
        bounds: list[float] = [math.inf]
        if fanin and depth:  # a tree for each output
            bounds.append(outputs * sum(fanin**level for level in range(depth)))
        for wires in {shape.max_wires, shape.max_weight_sum} - {None}:
            assert wires is not None
            rows = np.arange(1 << self.width)
            needed = sum(_clash(self.values, self.values[:, rows ^ 1 << bit]) for bit in range(self.width))
            bounds += wires, wires - needed + outputs  # each needed input and hidden neuron is read
            if shape.max_weight is None and shape.max_weight_sum is None:  # a hidden neuron reads two signals
                bounds.append((wires + outputs) // 2)
        return min(bounds)

    def mirrors(self) -> Iterator[Direction]:
        """Swaps of two inputs, perhaps inverted, that change nothing: each as the direction it reverses."""
        rows = np.arange(1 << self.width)
        for low, high in combinations([1 << bit for bit in range(self.width)], 2):
            differ = (rows & low == 0) != (rows & high == 0)
            for moved, direction in ((differ, (high, low)), (~differ, (high | low, 0))):
                if np.array_equal(self.values, self.values[:, np.where(moved, rows ^ low ^ high, rows)]):
                    yield direction


def _clash(a: Bits, b: Bits | int) -> bool:
    return bool((a + b == 1).any())
