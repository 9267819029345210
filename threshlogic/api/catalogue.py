"""`catalogue`: the smallest network of every class of functions of n inputs."""

from __future__ import annotations

import os
import time
from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np

from threshlogic.api.search_run import check_network
from threshlogic.arguments import whole
from threshlogic.budget import Deadline, Progress, silent
from threshlogic.exact.catalogue import MAX_INPUTS, Entry, as_text, classes, table_of
from threshlogic.exact.cubes import Decider
from threshlogic.exact.minimiser import Minimiser
from threshlogic.formats.targets import write_atomically
from threshlogic.network.limits import Limits
from threshlogic.solvers.executor import Workers
from threshlogic.solvers.journal import Journal
from threshlogic.synthesis.objective import OBJECTIVES
from threshlogic.threshold.effort import Effort

_FUNCTIONS_PER_PART = 10
_POLISH = 10_000
_LARGEST_SAMPLE = 10**7


@dataclass(frozen=True)
class Catalogue:
    inputs: int
    entries: tuple[Entry, ...]  # those that are finished
    total: int  # the classes, or the size of the sample
    core_seconds: float  # of search, over all workers and runs

    @property
    def complete(self) -> bool:
        return len(self.entries) == self.total

    @property
    def counts(self) -> dict[int, int]:
        """For each number of neurons, how many entries need it."""
        return dict(sorted(Counter(len(entry.network.neurons) for entry in self.entries).items()))

    def _repr_html_(self) -> str:
        from threshlogic.pictures.notebook import counts_html

        return counts_html(self.counts, self.total)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, as_text(self.entries).encode())


def catalogue(
    inputs: int,
    *,
    sample: int | None = None,
    seed: int = 0,
    polish: bool = False,
    time_limit: float | None = None,
    jobs: int | None = 1,
    scheduler: str | Executor | None = None,
    resume: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Catalogue:
    """Search, from nothing, one function of each NPN class, or else a `sample` of random functions.

    `polish` also looks for less depth and smaller weights. `resume` is a file in which finished parts are
    kept, and from which a later run goes on.
    """
    deadline = Deadline(time_limit)
    inputs = whole(inputs, "the number of inputs", 0, MAX_INPUTS)
    if sample is not None:
        sample = whole(sample, "the size of the sample", 1, min(1 << (1 << inputs), _LARGEST_SAMPLE))
    seed = whole(seed, "the seed", 0)
    journal = Journal(resume)
    with Workers(jobs, scheduler) as workers:
        progress("listing the functions", 0.0)
        functions = classes(inputs) if sample is None else _sample(inputs, sample, seed)
        keys = {function: f"catalogue/{inputs}/{polish:d}/{function}" for function in functions}
        left = [function for function, key in keys.items() if key not in journal.parts]
        size, done = _FUNCTIONS_PER_PART, len(keys) - len(left)
        parts = ((at, (inputs, left[at : at + size], polish)) for at in range(0, len(left), size))
        for _, found in workers.run(_search_functions, parts, deadline):
            for function, stored in found.items():
                journal.add(keys[function], stored)
            done += len(found)
            progress(f"{done:,} of {len(keys):,} functions", done / len(keys))
    finished = [
        journal.parts[key] | {"members": functions[f]} for f, key in keys.items() if key in journal.parts
    ]
    seconds = sum(stored["seconds"] for stored in finished)
    return Catalogue(inputs, tuple(map(Entry.from_json, finished)), len(keys), seconds)


def _sample(inputs: int, size: int, seed: int) -> dict[int, int]:
    functions = 1 << (1 << inputs)
    return dict.fromkeys(np.random.default_rng(seed).choice(functions, size, replace=False).tolist(), 1)


def _search_functions(inputs: int, functions: list[int], polish: bool) -> dict[int, dict[str, Any]]:
    found, decider = {}, Decider(Effort(Deadline()))
    for function in functions:
        started, table = time.thread_time(), table_of(function, inputs)
        minimiser = Minimiser(table, Limits(), OBJECTIVES["neurons"], decider)
        minimiser.run()
        if polish:
            minimiser.polish(_POLISH)
        assert minimiser.best
        check_network(table, minimiser.best, Limits())
        entry = Entry(table.strings()["f"], 1, minimiser.best)
        found[function] = entry.as_json() | {"seconds": round(time.thread_time() - started, 4)}
    return found
