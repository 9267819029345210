"""Answer a question: choose a method, and make sure of the answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from threshlogic.equivalence.prover import decide
from threshlogic.errors import InputError
from threshlogic.evidence.equivalence import Evidence, Row, replay
from threshlogic.evidence.miter import care_miter, difference_miter
from threshlogic.evidence.pacing import OutOfTime, Pace
from threshlogic.evidence.question import Question
from threshlogic.evidence.rows import (
    Batch,
    Compared,
    compare,
    deciding_rows,
    listed_cubes,
    union,
)
from threshlogic.logic.table import MAX_TABLE_INPUTS, TruthTable
from threshlogic.network.network import Network

_CHEAP_ROWS = 1 << 30  # rows times terms
_CHEAP_TERMS = 20_000
_CHEAP_TABLE_INPUTS = 20


class Verdict(StrEnum):
    EQUIVALENT = "equivalent"
    DIFFERENT = "different"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Difference:
    """A row on which the sides differ. For a property, `left` is its value and `right` is 1."""

    inputs: Mapping[str, int]
    left: Mapping[str, int]  # just the outputs that differ
    right: Mapping[str, int]


@dataclass(frozen=True)
class VerifyResult:
    """The answer to `verify`. It is true if the sides are equivalent, or the property holds."""

    verdict: Verdict
    methods: tuple[str, ...] = ()  # "rows", the kinds of stage in the proof, or a way to handle delays
    differences: tuple[Difference, ...] = ()
    differing_rows: int | None = None  # how many there are in all, if every row was compared
    compared_rows: int | None = None  # how many had anything to compare, if every row was looked at
    trace: tuple[Mapping[str, int], ...] = ()  # with delays: the inputs of each tick up to the difference
    checked_ticks: int | None = None  # with delays, unless proved: no run of this many shows a difference
    open_outputs: tuple[str, ...] = ()  # for "unknown": those not proved
    reason: str | None = None  # for "unknown": why
    evidence: Evidence | None = None  # None for "unknown"; `evidence.save(folder)` writes it
    notes: tuple[str, ...] = ()

    @property
    def counterexample(self) -> dict[str, int] | None:
        return dict(self.differences[0].inputs) if self.differences else None

    def _repr_html_(self) -> str:
        from threshlogic.pictures.notebook import verdict_html

        return verdict_html(
            self.verdict, self.reason, [(d.inputs, d.left, d.right) for d in self.differences]
        )

    def __bool__(self) -> bool:
        return self.verdict is Verdict.EQUIVALENT


def answer(question: Question, pace: Pace, max_rows: int, rounds: int | None) -> VerifyResult:
    try:
        pace.check()
        if question.is_sequential:
            return _by_runs(question, pace, rounds)
        if _has_few_rows(question):
            return _by_rows(question, pace, max_rows)
        return _by_miter(question, pace, rounds)
    except OutOfTime:
        return _unknown(question.outputs, pace)


def _has_few_rows(question: Question) -> bool:
    sides, inputs = (question.left.logic, question.right.logic), len(question.inputs)
    if inputs <= MAX_TABLE_INPUTS and any(isinstance(side, TruthTable) for side in sides):
        return True
    networks = [side for side in sides if isinstance(side, Network)]
    if len(networks) < len(sides):
        return inputs <= _CHEAP_TABLE_INPUTS or listed_cubes(question) is not None
    terms = sum([len(neuron.fanins) for network in networks for neuron in network.neurons]) + 100
    return inputs < 32 and terms << inputs <= _CHEAP_ROWS and (terms < _CHEAP_TERMS or inputs <= 10)


def _by_rows(question: Question, pace: Pace, max_rows: int) -> VerifyResult:
    differences: list[Difference] = []
    differing = cared = 0
    witness = None
    try:
        for batch in deciding_rows(question):
            compared = compare(question, batch, pace)
            wrong, care = union(compared.differing), union(compared.cared)
            differing, cared = differing + wrong.bit_count(), cared + care.bit_count()
            if care and witness is None:
                witness = _row(batch, _lowest(care))
            while wrong and len(differences) < max_rows:
                differences.append(
                    _difference(question, _row(batch, _lowest(wrong)), compared, _lowest(wrong))
                )
                wrong &= wrong - 1
        counts: tuple[int | None, int | None] = differing, cared
    except OutOfTime:
        if not differences:
            raise
        counts = None, None
    if differences:
        row = [*differences[0].inputs.values()]
        replay(question, [row], differ=True)
        evidence = Evidence(question, False, [row])
        return VerifyResult(Verdict.DIFFERENT, ("rows",), tuple(differences), *counts, evidence=evidence)
    if witness is None:
        raise _nothing_to_compare(question)
    return VerifyResult(
        Verdict.EQUIVALENT, ("rows",), (), *counts, evidence=Evidence(question, True, [witness])
    )


def _by_miter(question: Question, pace: Pace, rounds: int | None) -> VerifyResult:
    outcome = decide(difference_miter(question), pace, rounds)
    if outcome.row is None and not outcome.open:
        witness = _compared_row(question, pace, rounds)
        if witness is None:
            return _unknown(question.outputs, pace, "no row that both sides define was found")
        methods = tuple(dict.fromkeys(stage.name for stage in outcome.stages))
        return VerifyResult(
            Verdict.EQUIVALENT, methods, evidence=Evidence(question, True, [witness], outcome.stages)
        )
    if outcome.row is None:
        return _unknown(outcome.open, pace)
    return _different(question, [outcome.row])


def _compared_row(question: Question, pace: Pace, rounds: int | None) -> Row | None:
    """A row on which there is something to compare, or None if time ran out."""
    if not (question.assume or question.left.dont_cares or question.right.dont_cares):
        return [0] * len(question.inputs)
    outcome = decide(care_miter(question), pace, rounds)
    if outcome.row is not None:
        replay(question, [outcome.row], differ=False)
    elif not outcome.open:
        raise _nothing_to_compare(question)
    return outcome.row


def _by_runs(question: Question, pace: Pace, rounds: int | None) -> VerifyResult:
    from threshlogic.equivalence.sequential.portfolio import compared_run, settle

    found = settle(question, pace, rounds)
    if found.run is not None:
        doubt = f"a shorter run may exist, but none of {found.checked:,} ticks or fewer"
        notes = (doubt,) if found.checked + 1 < len(found.run) else ()
        return replace(_different(question, found.run), checked_ticks=found.checked, notes=notes)
    if not found.methods:
        unknown = _unknown(question.outputs, pace)
        runs = f"no run of {found.checked:,} ticks or fewer fails, which proves nothing about longer ones"
        reason = f"{unknown.reason}; {runs if found.checked else 'no tick was fully checked'}"
        return replace(unknown, reason=reason, checked_ticks=found.checked)
    witness = compared_run(question, pace, rounds)
    if witness.run is None:
        if witness.methods:
            raise _nothing_to_compare(question)
        return _unknown(question.outputs, pace, "no run that both sides define was found")
    replay(question, witness.run, differ=False)
    evidence = Evidence(question, True, witness.run, found.stages, found.induction)
    return VerifyResult(Verdict.EQUIVALENT, found.methods, evidence=evidence)


def _different(question: Question, trace: Sequence[Row]) -> VerifyResult:
    difference = _difference(question, trace[-1], replay(question, trace, differ=True), 0)
    ticks = tuple(dict(zip(question.inputs, row)) for row in trace) if question.is_sequential else ()
    return VerifyResult(
        Verdict.DIFFERENT, (), (difference,), trace=ticks, evidence=Evidence(question, False, trace)
    )


def _unknown(
    outputs: Sequence[str], pace: Pace, reason: str = "the search used up its effort"
) -> VerifyResult:
    reason = "the time limit was reached" if pace.deadline.passed else reason
    return VerifyResult(Verdict.UNKNOWN, open_outputs=tuple(outputs), reason=reason)


def _nothing_to_compare(question: Question) -> InputError:
    causes = ["is a don't-care"] if question.left.dont_cares or question.right.dont_cares else []
    causes += ["breaks the assumption"] if question.assume else []
    return InputError(f"no row is left to compare: each one {' or '.join(causes)}")


def _difference(question: Question, row: Row, compared: Compared, at: int) -> Difference:
    wrong = [i for i, column in enumerate(compared.differing) if column >> at & 1]
    names = question.outputs
    left, right = ({names[i]: side[i] >> at & 1 for i in wrong} for side in (compared.left, compared.right))
    return Difference(dict(zip(question.inputs, row)), left, right)


def _lowest(column: int) -> int:
    return (column & -column).bit_length() - 1


def _row(batch: Batch, at: int) -> Row:
    return [column >> at & 1 for column in batch[0]]
