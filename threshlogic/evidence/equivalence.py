"""The evidence for a verdict of `verify`, how it is stored, and its check."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from threshlogic.errors import ProofError
from threshlogic.evidence.folder import Item, ProofWriter, read_network, read_specification, write_folder
from threshlogic.evidence.induction import Induction, induction_miter, machine_of
from threshlogic.evidence.miter import difference_miter
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.question import Question
from threshlogic.evidence.rows import Compared, batch_of, compare, compare_ticks, deciding_rows, listed_cubes
from threshlogic.evidence.stages import MAX_EXHAUSTIVE_INPUTS, STAGES, Stage
from threshlogic.evidence.states import check_states
from threshlogic.logic.names import listing

Row = Sequence[int]


@dataclass(frozen=True, eq=False)
class Evidence:
    """A question and the grounds for its answer.

    For "no", `trace` leads to a difference; it is one row unless there are delays. For "yes", it leads
    to something to compare, and `stages` leave the miter with no goal. With delays, that is the miter of
    `induction`. Without stages, the checker goes through the rows, or the states, itself.
    """

    question: Question
    agree: bool
    trace: Sequence[Row]
    stages: Sequence[Stage] | None = None
    induction: Induction | None = None

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a folder for `threshlogic check`."""
        with write_folder(folder) as writer:
            self.store(writer)

    def store(self, writer: ProofWriter) -> None:
        question = self.question
        stages = None if self.stages is None else [{"stage": s.name, **s.store(writer)} for s in self.stages]
        writer.add_item(
            "equivalence",
            left=writer.add_specification("left", question.left),
            right=writer.add_specification("property" if question.holds else "right", question.right),
            assume=question.assume and writer.add_network("assumption", question.assume),
            holds=question.holds,
            by_position=question.by_position,
            agree=self.agree,
            trace=["".join(map(str, row)) for row in self.trace],
            stages=stages,
            induction=self.induction and asdict(self.induction),
        )

    def check(self) -> None:
        """Raise `ProofError` unless the grounds hold."""
        question = self.question
        replay(question, self.trace, differ=not self.agree)
        if not self.agree:
            return
        if self.stages is not None:
            pace = Pace()
            if not question.is_sequential:
                miter = difference_miter(question)
            elif self.induction:
                miter = induction_miter(question, self.induction)
            else:
                raise ProofError("there are delays, but no induction")
            for stage in self.stages:
                miter = stage.apply(miter, pace)
            if miter.outputs:
                raise ProofError(f"nothing proves the outputs {listing(miter.outputs)}")
        elif question.is_sequential:
            check_states(machine_of(question, Pace()))
        elif len(question.inputs) > MAX_EXHAUSTIVE_INPUTS and listed_cubes(question) is None:
            raise ProofError("there are too many rows to go through")
        elif any(any(compare(question, batch, Pace()).differing) for batch in deciding_rows(question)):
            raise ProofError("the claim fails on a row")


def replay(question: Question, trace: Sequence[Row], *, differ: bool) -> Compared:
    """Both sides on the last tick of a trace, where they must differ, or else at least be compared."""
    if not trace or any(len(row) != len(question.inputs) or not set(row) <= {0, 1} for row in trace):
        raise ProofError(f"expected rows of {len(question.inputs)} bits")
    *_, last = compare_ticks(question, [batch_of([row]) for row in trace], Pace())
    if not any(last.differing if differ else last.cared):
        raise ProofError(
            "the counterexample shows no difference" if differ else "no row is shown to be compared"
        )
    return last


def recheck(item: Item, folder: Path) -> str:
    left, right = (read_specification(folder, item[side]) for side in ("left", "right"))
    assume = read_network(folder, item["assume"]) if item["assume"] else None
    question = Question(left, right, assume, item["holds"], item["by_position"])
    try:
        stages = item["stages"] and [STAGES[stage["stage"]].read(stage, folder) for stage in item["stages"]]
    except (EOFError, zipfile.BadZipFile) as error:
        raise ProofError(f"the log of a sweep is damaged: {error}") from None
    induction = item["induction"] and Induction(**item["induction"])
    Evidence(question, item["agree"], [[*map(int, row)] for row in item["trace"]], stages, induction).check()
    return _statement(question, item)


def _statement(question: Question, item: Item) -> str:
    left, right = (item[side].get("network") or item[side]["table"] for side in ("left", "right"))
    if question.holds:
        claim = f"{right} {'holds' if item['agree'] else 'fails'} for {left}"
    else:
        claim = f"{left} and {right} are {'equivalent' if item['agree'] else 'different'}"
    where = f" where {item['assume']} is true" if item["assume"] else ""
    ports = f"inputs {listing(question.inputs, 4)}; outputs {listing(question.outputs, 4)}"
    return f"{claim}{where} ({ports}{'; matched by position' if question.by_position else ''})"
