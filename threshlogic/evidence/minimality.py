"""The proof that no network of some shape computes a table, and its check.

Each number of neurons, from the count of distinct outputs up, is refuted by itself. A hard one is split
into cubes. The checker builds each formula again from the steps, and checks the lemmas against it.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from threshlogic.errors import ProofError
from threshlogic.evidence.existence import STEPS, Existence, Step
from threshlogic.evidence.folder import Item, ProofWriter, read_specification, read_text
from threshlogic.evidence.formula import Clause, Formula, clause_lines, read_clauses
from threshlogic.evidence.rup import check_refutation
from threshlogic.evidence.shapes import Shape, Task
from threshlogic.logic.names import listing
from threshlogic.network.limits import Limits
from threshlogic.network.specification import Specification


class Case(NamedTuple):
    """The refutation of one cube of one number of neurons."""

    neurons: int
    cube: str
    steps: str  # as JSON
    lemmas: str  # as DRAT

    @classmethod
    def of(cls, existence: Existence, cube: str, lemmas: Sequence[Clause]) -> Case:
        steps = json.dumps([[type(step).__name__, *step] for step in existence.steps], separators=(",", ":"))
        return cls(existence.shape.neurons, cube, steps, clause_lines([*lemmas, ()]))

    def formula(self, task: Task, shape: Shape) -> Formula:
        existence = Existence(task, shape._replace(neurons=self.neurons))
        existence.restrict(self.cube)
        steps: list[Step] = [STEPS[kind](*fields) for kind, *fields in json.loads(self.steps)]
        for step in steps:
            existence.take(step)
        return existence.formula


class Absence(NamedTuple):
    """No network of a shape exists for a task."""

    task: Task
    shape: Shape
    cases: Sequence[Case]

    def __str__(self) -> str:
        shape, outputs = self.shape, listing(self.task.table.outputs, 4)
        any_size = shape.wiring is None and shape.neurons >= self.task.most_neurons(shape)
        return f"no network with {shape.describe(any_size)} computes {outputs}"

    def check(self) -> None:
        task, shape = self.task, self.shape
        if shape.wiring is None and not task.outputs:
            raise ProofError("these outputs need no neuron")
        for neurons in range(shape.neurons if shape.wiring else task.floor, shape.neurons + 1):
            cases = [case for case in self.cases if case.neurons == neurons]
            if not _cover({case.cube for case in cases}):
                raise ProofError(f"the cases for {neurons} neurons leave some networks out")
            for case in cases:
                check_refutation(case.formula(task, shape).clauses, read_clauses(case.lemmas))

    def store(self, writer: ProofWriter) -> None:
        cases = []
        for case in self.cases:
            stem = f"neurons-{case.neurons}" + f"-cube-{case.cube}" * bool(case.cube)
            dimacs = case.formula(self.task, self.shape).dimacs([f"a case of: {self}"])
            files = {"steps": ("json", case.steps), "drat": ("drat", case.lemmas), "cnf": ("cnf", dimacs)}
            names = {key: writer.add_file(f"{stem}.{suffix}", text) for key, (suffix, text) in files.items()}
            cases.append({"neurons": case.neurons, "cube": case.cube, **names})
        source = writer.add_specification("source", Specification(self.task.table))
        given = self.shape.hardware.given
        hardware = {name: str(value) if name == "tolerance" else value for name, value in given.items()}
        shape = self.shape._asdict() | {"hardware": hardware}
        writer.add_item("minimality", source=source, shape=shape, cases=cases)


def _cover(cubes: set[str]) -> bool:
    """Whether each long string of bits starts with one of some strings."""
    for length in range(max(map(len, cubes), default=0), 0, -1):
        cubes = cubes | {c[:-1] for c in cubes if len(c) == length and {c[:-1] + "0", c[:-1] + "1"} <= cubes}
    return "" in cubes


def recheck(item: Item, folder: Path) -> str:
    """Check what `Absence.store` wrote."""
    table, shape = read_specification(folder, item["source"]).table, Shape(**item["shape"])
    shape = shape._replace(hardware=Limits(**item["shape"]["hardware"]))
    if not all(most is None or (type(most) is int and most > 0) for most in shape[1:6]):
        raise ProofError("a shape's limits must be whole numbers of at least 1")
    if (shape.wiring is None) != (shape.drivers is None) or not (shape.wiring is None or shape.wiring):
        raise ProofError("a wiring needs neurons, and the neuron of each output")
    cases = [
        Case(case["neurons"], case["cube"], read_text(folder, case["steps"]), read_text(folder, case["drat"]))
        for case in item["cases"]
    ]
    absence = Absence((Task.whole if shape.wiring else Task.of)(table, shape.hardware), shape, cases)
    absence.check()
    return str(absence)
