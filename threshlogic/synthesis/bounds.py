"""What no network can beat: lower bounds that show a result optimal, or its limits impossible."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from threshlogic.logic.bits import Bits, pack, random_columns, rows_of, unpack
from threshlogic.logic.table import DONT_CARE, CubeTable
from threshlogic.network.limits import Limits
from threshlogic.network.specification import Specification
from threshlogic.threshold.single import Separable, Separation

_ALL_ROWS_INPUTS = 16
_SAMPLE_ROWS = 2048
_MOST_PAIRS = 1 << 20
_MOST_FLIPS = 1 << 24  # inputs, times inputs and neurons


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows of a specification: all of them, those that it lists, or else random ones."""

    specification: Specification
    rows: Bits
    values: Bits  # (rows, outputs): 0, 1 or DONT_CARE
    dual_rail: bool = False  # whether the inverses of the inputs come free

    @classmethod
    def of(cls, specification: Specification, rng: np.random.Generator) -> Sample:
        inputs, logic = len(specification.inputs), specification.logic
        if inputs <= _ALL_ROWS_INPUTS:
            return cls(specification, rows_of(np.arange(1 << inputs), inputs), specification.table.values.T)
        rows = unpack(random_columns(inputs, _SAMPLE_ROWS, rng), _SAMPLE_ROWS)
        if isinstance(logic, CubeTable) and len(logic.cubes):
            cubes = logic.cubes[rng.permutation(len(logic.cubes))[: _SAMPLE_ROWS // 2]]
            rows[: len(cubes)] = np.where(cubes == DONT_CARE, rows[: len(cubes)], cubes)
        return cls(specification, rows, specification.evaluate_batch(rows))

    @cached_property
    def distinct_outputs(self) -> list[int]:
        """Outputs that each need a neuron of their own: no two agree, and none is an input or a constant."""
        ones = (1 << len(self.rows)) - 1
        taken = {(column, column ^ ones) for column in (0, ones, *pack(self.rows))}
        taken |= {(low, high) for high, low in taken if self.dual_rail}
        outputs = list(zip(pack(np.equal(self.values, 1)), pack(np.equal(self.values, 0))))
        partial = DONT_CARE in self.values
        distinct = []
        for output, (on, off) in enumerate(outputs):
            if partial and len(taken) * output > _MOST_PAIRS:
                break
            if all(on & low or off & high for high, low in taken) if partial else (on, off) not in taken:
                taken.add((on, off))
                distinct.append(output)
        return distinct

    @cached_property
    def slopes(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """For each output and input, whether the output is seen to rise, and to fall, as that input rises."""
        specification = self.specification
        inputs, outputs = len(specification.inputs), len(specification.outputs)
        rises, falls = np.zeros((2, outputs, inputs), bool)
        is_whole = inputs <= _ALL_ROWS_INPUTS
        if not is_whole and inputs * (inputs + len(specification.network.neurons)) > _MOST_FLIPS // 16:
            return rises, falls
        for position in range(inputs):
            if is_whole:
                halves = specification.table.values.reshape(outputs, 1 << position, 2, -1)
                low, high = (halves[:, :, half].reshape(outputs, -1) for half in (0, 1))
            else:
                rows = self.rows.copy()
                rows[:, position] ^= 1
                pair, is_high = (self.values.T, specification.evaluate_batch(rows).T), rows[:, position] == 1
                low, high = np.where(is_high, *pair), np.where(is_high, *pair[::-1])
            rises[:, position] = ((low == 0) & (high == 1)).any(axis=1)
            falls[:, position] = ((low == 1) & (high == 0)).any(axis=1)
        return rises, falls

    def least_support(self) -> list[int]:
        """For each output, how many inputs are seen to change it by themselves."""
        return [int(count) for count in np.logical_or(*self.slopes).sum(axis=1)]


def fewest_neurons(sample: Sample, separations: Mapping[int, Separation]) -> int:
    """One for each distinct output, and one more if the first neuron can be none of them."""
    distinct = sample.distinct_outputs
    inseparable = _inseparable(separations)
    return len(distinct) + (bool(distinct) and inseparable.issuperset(distinct))


def least_depth(sample: Sample, separations: Mapping[int, Separation]) -> int:
    return 2 if _inseparable(separations) else min(1, len(sample.distinct_outputs))


def impossibility(sample: Sample, separations: Mapping[int, Separation], limits: Limits) -> str | None:
    """Why no network is within the limits, if that can be shown."""
    outputs, fanin, depth = sample.specification.outputs, limits.max_fanin, limits.max_depth
    if depth == 1 or fanin == 1:
        for output in sorted(_inseparable(separations)):
            within = "" if separations[output].witness else " within the limits"
            return f"{outputs[output]} would have to be a single neuron, and none{within} computes it"
    if fanin == 1 or (fanin and depth):
        reach = fanin ** min(depth or 1, 64)
        for name, support in zip(outputs, sample.least_support()):
            if support > reach:
                limit = f"fan-in {fanin}" + (f" and depth {depth}" if depth else "")
                return f"{name} depends on at least {support} inputs, but {limit} can reach only {reach}"
    return None


def _inseparable(separations: Mapping[int, Separation]) -> set[int]:
    return {output for output, separation in separations.items() if separation.verdict is Separable.NO}
