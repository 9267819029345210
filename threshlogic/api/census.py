"""`census`: count the threshold functions of n inputs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from threshlogic.budget import Progress, silent
from threshlogic.errors import InputError
from threshlogic.threshold.classes import Majorities, Majority, ThresholdClass, count_regular

MAX_INPUTS = 8


@dataclass(frozen=True)
class Census:
    inputs: int
    functions: int  # threshold functions, the constants included
    classes: int  # of those, under negation and permutation of the inputs
    regular: int  # regular functions, threshold or not
    _majorities: tuple[Majority, ...] = field(repr=False, compare=False)

    def neurons(self) -> Iterator[ThresholdClass]:
        """One neuron for each class, with the number of functions in that class."""
        for majority in self._majorities:
            yield from majority.halves()


def census(inputs: int, *, progress: Progress = silent) -> Census:
    """Enumerate the threshold functions of 0 to 8 inputs."""
    if type(inputs) is not int or not 0 <= inputs <= MAX_INPUTS:
        raise InputError(f"a census takes 0 to {MAX_INPUTS} inputs, got {inputs!r}")
    found = tuple(Majorities(inputs + 1).search(progress))
    functions, classes = sum(each.functions for each in found), sum(each.classes for each in found)
    return Census(inputs, functions, classes, count_regular(inputs), found)
