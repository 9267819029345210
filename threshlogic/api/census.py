"""`census`: count the threshold functions of n inputs."""

from __future__ import annotations

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cache

from threshlogic.arguments import whole
from threshlogic.budget import Progress, silent, worker_count
from threshlogic.solvers.executor import Workers
from threshlogic.solvers.journal import Journal
from threshlogic.threshold.classes import Majorities, Majority, ThresholdClass, count_regular

MAX_INPUTS = 8
_MOST_INPUTS_ALONE = 7  # such a census ends before another process would have started
_BRANCHES_PER_PART = 8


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


def census(
    inputs: int,
    *,
    jobs: int | None = 1,
    scheduler: str | Executor | None = None,
    resume: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Census:
    """Enumerate the threshold functions of 0 to 8 inputs.

    The branches are shared among `jobs` processes or a `scheduler`, and finished ones are kept in the
    file `resume`.
    """
    inputs = whole(inputs, "the number of inputs", 0, MAX_INPUTS)
    jobs = worker_count(jobs)
    journal, branches = Journal(resume), len(_majorities(inputs).branches)
    spans = [(first, first + _BRANCHES_PER_PART) for first in range(0, branches, _BRANCHES_PER_PART)]
    keys = {f"census/{inputs}/{first}-{end}/{branches}": (inputs, first, end) for first, end in spans}
    left = [part for part in keys.items() if part[0] not in journal.parts]
    with Workers(jobs if inputs > _MOST_INPUTS_ALONE else 1, scheduler) as workers:
        for done, (key, part) in enumerate(workers.run(_enumerate, left), len(keys) - len(left) + 1):
            journal.add(key, part)
            progress("enumerating", done / len(keys))
    found = tuple([Majority(tuple(w), tuple(g), d) for key in keys for w, g, d in journal.parts[key]])
    functions, classes = sum(each.functions for each in found), sum(each.classes for each in found)
    return Census(inputs, functions, classes, count_regular(inputs), found)


@cache
def _majorities(inputs: int) -> Majorities:
    return Majorities(inputs + 1)


def _enumerate(inputs: int, first: int, end: int) -> list[Majority]:
    return list(_majorities(inputs).search(first, end))
