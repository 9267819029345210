"""One member of a family of circuits: its ports, its meaning in arithmetic, and ways to build it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from threshlogic.constructions.textbook import Word
from threshlogic.logic.bits import Bits, pack, unpack
from threshlogic.network.builder import Builder
from threshlogic.network.network import Network

Port = Sequence[str]  # the names of a number's bits, low bit first
Way = Callable[..., Word]  # from a builder and a word for each input port, to all the output bits


def bus(name: str, width: int) -> Port:
    return [f"{name}[{place}]" for place in range(width)]


@dataclass(frozen=True)
class Design:
    inputs: Sequence[Port]
    outputs: Port
    meaning: Callable[..., int]  # from a number for each input port, to the number that the outputs spell
    starts: Sequence[Way]  # what the optimiser can bring within limits
    finished: Sequence[Way] = ()  # what is of use only if it is within them already

    def network(self, way: Way) -> Network:
        builder = Builder()
        words = [[builder.input(name) for name in port] for port in self.inputs]
        for name, literal in zip(self.outputs, way(builder, *words), strict=True):
            builder.output(name, literal)
        return builder.build()

    def expected(self, rows: Bits) -> Bits:
        """The (rows, outputs) values that the meaning gives on (rows, inputs) bits."""
        ends = np.cumsum([len(port) for port in self.inputs])[:-1]
        numbers = [pack(part.T) for part in np.split(rows, ends, axis=1)]
        return unpack([int(value) for value in map(self.meaning, *numbers)], len(self.outputs)).T
