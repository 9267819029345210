"""The rows that a network has to get right."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from threshlogic.evidence.steps.flat import Integers
from threshlogic.logic.bits import Bits, rows_of
from threshlogic.logic.table import DONT_CARE, UNSAID, CubeTable, TruthTable
from threshlogic.network.builder import Builder
from threshlogic.network.network import Network
from threshlogic.network.simulation import truth_table
from threshlogic.network.specification import Specification

_MOST_ROWS = 1 << 16
_SAMPLE_ROWS = 1 << 13


class Task(NamedTuple):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    bits: Bits  # (inputs, rows)
    wanted: Bits  # (outputs, rows): 0, 1 or DONT_CARE

    @classmethod
    def of_rows(cls, table: TruthTable, numbers: Integers) -> Task:
        bits = rows_of(numbers, len(table.inputs)).T
        return cls(table.inputs, table.outputs, bits, np.ascontiguousarray(table.values[:, numbers]))

    @classmethod
    def of_listed(cls, table: CubeTable) -> Task:
        """The rows of a table whose cubes are single rows, each once."""
        keys = np.packbits(table.cubes, axis=1)
        _, first, row = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        wanted = np.full((len(table.outputs), len(first)), DONT_CARE, np.uint8)
        for value in range(UNSAID):
            cubes, outputs = np.nonzero(table.values == value)
            wanted[outputs, row.ravel()[cubes]] = value
        return cls(table.inputs, table.outputs, np.ascontiguousarray(table.cubes[first].T), wanted)

    @property
    def rows(self) -> int:
        return int(self.wanted.shape[1])

    def builder(self) -> tuple[Builder, list[int]]:
        """A new builder, and the literals of the inputs."""
        builder = Builder()
        return builder, [builder.input(name) for name in self.inputs]

    def built(self, builder: Builder, literals: list[int]) -> Network:
        for name, literal in zip(self.outputs, literals, strict=True):
            builder.output(name, literal)
        return builder.build()


class Rows:
    """The task of a specification. Of a very large table it holds a sample, which `confirm` extends."""

    def __init__(self, specification: Specification, rng: np.random.Generator) -> None:
        logic, self._rng = specification.logic, rng
        self.table: TruthTable | None = None
        self.is_whole = True
        if isinstance(logic, CubeTable) and logic.lists_rows and 1 << len(logic.inputs) > _MOST_ROWS:
            self.task = Task.of_listed(logic)
            return
        self.table = specification.table
        self._numbers = np.flatnonzero((self.table.values != DONT_CARE).any(axis=0))
        if len(self._numbers) > _MOST_ROWS:
            self._numbers, self.is_whole = rng.choice(self._numbers, _SAMPLE_ROWS), False
        self.task = Task.of_rows(self.table, self._numbers)

    def confirm(self, network: Network) -> bool:
        """Whether a network that is right on the task is right on all rows. If not, some wrong ones join."""
        if self.is_whole or self.table is None:
            return True
        wrong = np.flatnonzero((truth_table(network).values + self.table.values == 1).any(axis=0))
        if len(wrong):
            self._numbers = np.append(self._numbers, self._rng.permutation(wrong)[:_SAMPLE_ROWS])
            self.task = Task.of_rows(self.table, self._numbers)
        return not len(wrong)
