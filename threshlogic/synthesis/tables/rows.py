"""The rows that a network has to get right."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from threshlogic.evidence.steps.flat import Integers
from threshlogic.logic.bits import Bits, rows_of
from threshlogic.logic.table import DONT_CARE, UNSAID, CubeTable, TruthTable
from threshlogic.network.builder import Builder
from threshlogic.network.network import Network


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

    def is_met_by(self, network: Network) -> bool:
        return not (network.evaluate_batch(self.bits.T).T + self.wanted == 1).any()
