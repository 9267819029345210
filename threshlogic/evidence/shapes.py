"""What an exact search asks: is there a network of some shape for some rows?

Here signals count from 0: first the inputs, then the neurons.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.errors import InputError
from threshlogic.evidence.claims import complete_weight
from threshlogic.logic.bits import Bits, numbers_of, rows_of
from threshlogic.logic.table import DONT_CARE, TruthTable
from threshlogic.network.limits import Limits
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.network.rails import rail_name

MAX_RAILED_INPUTS = 10
NO_LIMITS = Limits()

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
    hardware: Limits = NO_LIMITS  # the limits that the fields above do not express

    @classmethod
    def of(cls, neurons: int, limits: Limits) -> Shape:
        box, rest = limits.envelope, limits.without("max_fanin", "max_weight", "max_depth")
        hardware = NO_LIMITS if limits.is_plain else rest
        return cls(neurons, box.max_fanin, box.max_weight, box.max_depth, hardware=hardware)

    @property
    def is_plain(self) -> bool:
        return self.hardware == NO_LIMITS

    @property
    def may_invert(self) -> bool:
        """Whether a signal can be inverted, with its readers' weights and thresholds changed to match."""
        limits = self.hardware
        fixed = limits.non_negative or limits.max_threshold is not None or limits.tolerance is not None
        balanced = all(-weight in (limits.weights or ()) for weight in limits.weights or ())
        return balanced and not fixed and self.max_weight_sum is None

    @property
    def may_absorb_constants(self) -> bool:
        """Whether a neuron that is constant can be made a part of its readers' thresholds."""
        return self.hardware.max_threshold is None

    @property
    def may_absorb_buffers(self) -> bool:
        """Whether the readers of a neuron with one fan-in can read that signal instead."""
        unbounded = self.max_weight is None and self.max_weight_sum is None
        return unbounded and not self.hardware.without("non_negative").given

    @property
    def largest_weight(self) -> int | None:
        """A bound on weights that loses no network, if there is one."""
        bounds, limits = [self.max_weight], self.hardware
        if self.max_weight_sum is not None:  # each other neuron has a weight too, unless it is constant
            bounds.append(max(1, self.max_weight_sum - (self.neurons - 1) * self.may_absorb_constants))
        free = limits.weights is None and limits.tolerance is None
        if free and limits.non_negative and limits.max_threshold is not None:  # more than that adds nothing
            bounds.append(max(1, limits.max_threshold))
        return min(filter(None, bounds), default=None)

    def has_sign(self, sign: int) -> bool:
        """Whether some weight of a sign is allowed."""
        weights = [
            weight for weight in self.hardware.weights or (sign,) if self.hardware.allows_weight(weight)
        ]
        return any(0 < sign * weight <= (self.max_weight or math.inf) for weight in weights)

    def describe(self, any_size: bool = False) -> str:
        names = "fan-in", "weights", "depth", "wires", "weight sum"
        limits = [f"{name} at most {most}" for name, most in zip(names, self[1:]) if most is not None]
        limits += [] if self.is_plain else [str(self.hardware)]
        size = f"at most {self.neurons} neuron{'s' * (self.neurons != 1)}"
        return " and ".join(limits if any_size else ["the given wiring" if self.wiring else size, *limits])

    def binding(self, inputs: int) -> Shape:
        """The same question, without the limits that rule nothing out."""
        widest = inputs + self.neurons - 1
        fanin = self.max_fanin if self.max_fanin and self.max_fanin < widest else None
        depth = self.max_depth if self.max_depth and self.max_depth < self.neurons else None
        enough = self.max_weight_sum or (complete_weight(fanin or widest) if self.is_plain else math.inf)
        weight = self.max_weight if self.max_weight and self.max_weight < enough else None
        return self._replace(max_fanin=fanin, max_weight=weight, max_depth=depth)


@dataclass(frozen=True, eq=False)
class Task:
    """The part of a table that takes neurons."""

    table: TruthTable
    inputs: tuple[int, ...]  # of `ports`: those that it depends on
    outputs: tuple[int, ...]  # of the table: those that may need a neuron
    free: dict[int, int]  # each other output, and the constant or input of a `Network` that it equals
    values: Bits  # (outputs, 2^inputs)
    railed: bool = False  # whether the inputs are followed by their inverses
    passing: bool = False  # whether an output may be an input, which the limits can then forbid

    @classmethod
    def of(cls, table: TruthTable, limits: Limits = NO_LIMITS) -> Task:
        width = len(table.inputs)
        cube = table.values.reshape(-1, *[2] * width) if table.outputs else np.zeros((0, *[2] * width))
        inputs = tuple(i for i in range(width) if (cube.take(0, i + 1) != cube.take(1, i + 1)).any())
        kept = cube[(slice(None), *(slice(None) if i in inputs else 0 for i in range(width)))]
        values = kept.reshape(len(table.outputs), 1 << len(inputs)).astype(np.uint8)
        task = cls(table, inputs, (), {}, values)._with_rails(limits)
        passing, free = limits.layered or limits.max_fanout is not None, {}
        for output, wanted in enumerate(task.values):
            equal = [constant for constant in (0, 1) if not _clash(wanted, constant)]
            equal += [] if passing else [FIRST_INPUT + task.inputs[i] for i in task._equal_inputs(wanted)]
            if equal:
                free[output] = equal[0]
        outputs = tuple(output for output in range(len(values)) if output not in free)
        return replace(task, outputs=outputs, free=free, values=task.values[list(outputs)], passing=passing)

    @classmethod
    def whole(cls, table: TruthTable, limits: Limits = NO_LIMITS) -> Task:
        """With nothing left out, for a given wiring."""
        inputs, outputs = tuple(range(len(table.inputs))), tuple(range(len(table.outputs)))
        return cls(table, inputs, outputs, {}, table.values)._with_rails(limits)

    def _with_rails(self, limits: Limits) -> Task:
        """The rows on which a rail is not the inverse of its input do not matter."""
        if not limits.non_negative:
            return self
        if self.width > MAX_RAILED_INPUTS:
            raise InputError(
                f"exact search on two rails takes up to {MAX_RAILED_INPUTS} inputs, got {self.width}"
            )
        values = np.full((len(self.values), 1 << 2 * self.width), DONT_CARE, np.uint8)
        values[:, _railed_rows(self.width)] = self.values
        inputs = *self.inputs, *(len(self.table.inputs) + i for i in self.inputs)
        return replace(self, inputs=inputs, values=values, railed=True)

    def _equal_inputs(self, wanted: Bits) -> list[int]:
        rows = np.flatnonzero(wanted != DONT_CARE)
        return [i for i, column in enumerate(rows_of(rows, self.width).T) if not _clash(wanted[rows], column)]

    @cached_property
    def passes(self) -> list[list[int]]:
        """For each output, the inputs that can stand for it."""
        return [self._equal_inputs(wanted) if self.passing else [] for wanted in self.values]

    @property
    def ports(self) -> tuple[str, ...]:
        """The inputs of a network for this task."""
        return (*self.table.inputs, *map(rail_name, self.table.inputs)) if self.railed else self.table.inputs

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
        for wanted, passes in zip(self.values, self.passes):
            if not passes and all(_clash(wanted, other) for other in distinct):
                distinct.append(wanted)
        return len(distinct)

    def most_neurons(self, shape: Shape) -> float:
        """If any network is within a shape's limits, then so is one with at most this many neurons."""
        outputs, fanin, depth = len(self.outputs), shape.max_fanin, shape.max_depth
        if depth == 1 or (fanin == 1 and shape.is_plain):
            return outputs
        bounds: list[float] = [math.inf]
        if fanin and depth:  # a tree for each output
            bounds.append(outputs * sum(fanin**level for level in range(depth)))
        for wires in {shape.max_wires, shape.max_weight_sum} - {None}:
            assert wires is not None
            bounds.append(wires + outputs)  # each hidden neuron is read
            if shape.is_plain:  # so is each needed input, and no neuron is constant
                rows = np.arange(1 << self.width)
                needed = sum(
                    _clash(self.values, self.values[:, rows ^ 1 << bit]) for bit in range(self.width)
                )
                bounds += wires, wires - needed + outputs
            if shape.may_absorb_buffers:  # a hidden neuron reads two signals
                bounds.append((wires + outputs) // 2)
        return min(bounds)

    def mirrors(self) -> Iterator[Direction]:
        """Swaps of two inputs, perhaps inverted, that change nothing: each as the direction it reverses."""
        width = self.width // (1 + self.railed)
        rows, values = (
            np.arange(1 << width),
            self.values[:, _railed_rows(width)] if self.railed else self.values,
        )
        for low, high in combinations([1 << bit for bit in range(width)], 2):
            differ = (rows & low == 0) != (rows & high == 0)
            for moved, direction in ((differ, (high, low)), (~differ, (high | low, 0))):
                if np.array_equal(values, values[:, np.where(moved, rows ^ low ^ high, rows)]):
                    yield direction

    def swaps(self, inverted: bool) -> Iterator[list[tuple[int, int]]]:
        """Each mirror as the pairs of signals that it swaps, the last signal's pair first."""
        width = self.width // (1 + self.railed)
        for plus, minus in self.mirrors():
            a, b = (i for i in range(width) if (plus | minus) >> (width - 1 - i) & 1)
            if self.railed:
                yield [(width + a, width + b), (a, b)] if minus else [(a, width + b), (b, width + a)]
            elif minus or inverted:
                yield [(a, b)]


def _railed_rows(width: int) -> NDArray[np.int64]:
    rows = rows_of(np.arange(1 << width), width)
    return numbers_of(np.hstack([rows, 1 - rows]))


def _clash(a: Bits, b: Bits | int) -> bool:
    return bool((a + b == 1).any())
