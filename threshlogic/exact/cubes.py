"""Decide one shape however long it takes: alone at first, and then split into cubes for the workers.

A cube that outlasts its budget is split again. Budgets count work and not time, and of several cubes with
a network the first one wins, so the answer does not depend on the workers.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from threshlogic.budget import Deadline, Progress, silent
from threshlogic.evidence.existence import Existence
from threshlogic.evidence.minimality import Case
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.shapes import Shape, Task
from threshlogic.exact.attempt import Attempt, TooLarge
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron
from threshlogic.solvers.executor import Workers
from threshlogic.solvers.journal import Journal
from threshlogic.threshold.effort import Effort, Spent

ROUNDS = (4_000, 8_000, 16_000, 32_000, 64_000)  # of effort, before a question is split
CUBE_EFFORT = 200_000
_FIRST_BITS, _MORE_BITS = 4, 2

Report = dict[str, Any]
"""As JSON: a cube's `network`, or the `cases` that refute it, or nothing if it needs splitting."""

Interlude = Callable[[int], Network | None]
"""Given some effort between rounds, it may come upon a network that makes the question moot."""


@dataclass
class Decider:
    """What every question of one search shares."""

    effort: Effort
    workers: Workers = field(default_factory=Workers)
    journal: Journal = field(default_factory=Journal)
    keep_cases: bool = False  # they are checked in any case
    progress: Progress = silent

    def __post_init__(self) -> None:
        self.pace = Pace(self.effort.deadline, self.progress)

    def advance(self, attempt: Attempt, units: float) -> bool:
        """Give an attempt some effort. True if it is settled, and `Spent` if the whole effort is."""
        try:
            attempt.advance(self.effort.part(units))
        except TooLarge:
            raise
        except Spent:
            self.effort.spend(0)
            return False
        return True

    def keep(self, task: Task, goal: object, network: Network) -> None:
        """Save the best network so far, which a resumed run would not meet again."""
        if self.journal.path:
            self.journal.add(f"{_name(task, goal)}/best", [network.inputs, network.neurons, network.sinks])

    def kept(self, task: Task, goal: object) -> Network | None:
        stored = self.journal.parts.get(f"{_name(task, goal)}/best")
        return _network(task, *stored) if stored else None

    def decide(self, task: Task, shape: Shape, interlude: Interlude = lambda _: None) -> Network | list[Case]:
        """A network, or the cases of a refutation. Raises `Spent`."""
        name = _name(task, shape, self.keep_cases)
        if (report := self.journal.parts.get(f"{name}/")) is None:
            with Attempt(task, shape, self.pace) as attempt:
                for units in ROUNDS:
                    if self.advance(attempt, units):
                        break
                    if network := interlude(units):
                        return network
                report = _report(attempt, "", self.keep_cases)
            self.journal.add(f"{name}/", report)
        if report:
            return _answer(task, [report])
        splits, finished = len(Existence(task, shape).splits), list[Report]()
        cubes = _extensions("", _FIRST_BITS, splits)
        while cubes:
            reports = self._wave(task, shape, name, cubes, splits)
            finished += reports
            if "network" in reports[-1]:
                break
            hard = [cube for cube, report in zip(cubes, reports) if not report]
            cubes = [part for cube in hard for part in _extensions(cube, _MORE_BITS, splits)]
            if cubes and (network := interlude(CUBE_EFFORT)):
                return network
        return _answer(task, finished)

    def _wave(self, task: Task, shape: Shape, name: str, cubes: list[str], splits: int) -> list[Report]:
        """Each cube's report, up to the first that has a network."""
        deadline, done = self.effort.deadline, self.journal.parts

        def arguments(cube: str) -> tuple[Any, ...]:
            units = CUBE_EFFORT if len(cube) < splits else None
            return task, shape, cube, units, deadline.remaining, self.keep_cases

        keys = {f"{name}/{cube}/{splits}": cube for cube in cubes}
        parts = ((key, arguments(cube)) for key, cube in keys.items() if key not in done)
        arriving, reports = self.workers.run(_solve_cube, parts, deadline), list[Report]()
        for key in keys:
            while key not in done:
                activity = f"{shape.describe()}: {len(cubes)} cubes"
                self.progress(activity, sum(key in done for key in keys) / len(keys))
                finished, report = next(arriving, ("", None))
                if report is None:
                    raise Spent if deadline.passed else TooLarge
                self.journal.add(finished, report)
            reports.append(done[key])
            if "network" in reports[-1]:
                break
        return reports


def _name(task: Task, *question: object) -> str:
    facts = task.values.shape, task.values.tobytes(), task.inputs, task.free, len(task.table.inputs), question
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def _extensions(cube: str, bits: int, most: int) -> list[str]:
    return [cube + "".join(more) for more in product("01", repeat=min(bits, most - len(cube)))]


def _solve_cube(
    task: Task, shape: Shape, cube: str, units: int | None, seconds: float, keep: bool
) -> Report | None:
    """None if time or memory ran out."""
    decider = Decider(Effort(Deadline(seconds)))
    with suppress(Spent), Attempt(task, shape, decider.pace, cube) as attempt:
        decider.advance(attempt, units or decider.effort.left)
        return _report(attempt, cube, keep)
    return None


def _report(attempt: Attempt, cube: str, keep: bool) -> Report:
    if attempt.network:
        return {"network": [attempt.network.neurons, attempt.network.sinks]}
    if attempt.lemmas is None:
        return {}
    return {"cases": [Case.of(attempt.existence, cube, attempt.lemmas)] if keep else []}


def _answer(task: Task, reports: list[Report]) -> Network | list[Case]:
    if "network" not in reports[-1]:
        return [Case(*case) for report in reports for case in report.get("cases", ())]
    return _network(task, task.ports, *reports[-1]["network"])


def _network(task: Task, inputs: Sequence[str], lines: list[Any], sinks: Sequence[int]) -> Network:
    neurons = [Neuron(tuple(fanins), tuple(weights), threshold) for fanins, weights, threshold in lines]
    return Network(inputs, neurons, dict(zip(task.table.outputs, sinks)))
