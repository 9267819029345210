"""`verify`: prove two sources equivalent, or a property of one, or find a row that says otherwise."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Unpack

import numpy as np

from threshlogic.arguments import whole
from threshlogic.budget import Deadline, Progress, silent
from threshlogic.equivalence.verdict import Difference, Verdict, VerifyResult, answer
from threshlogic.errors import InputError
from threshlogic.evidence.folder import check_destination
from threshlogic.evidence.pacing import OutOfTime, Pace
from threshlogic.evidence.question import Question
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.sources import Source, load
from threshlogic.formats.targets import check_sources_survive
from threshlogic.formats.waves import check_waves_target, save_waves
from threshlogic.logic.names import listing
from threshlogic.network.network import Network
from threshlogic.network.rails import rails, single_rail
from threshlogic.network.specification import Specification

__all__ = ["Difference", "Verdict", "VerifyResult", "verify"]


def verify(
    a: Source,
    b: Source | None = None,
    *,
    by_position: bool = False,
    assume: Source | None = None,
    holds: Source | None = None,
    time_limit: float | None = None,
    rounds: int | None = None,
    max_rows: int = 20,
    proof: str | os.PathLike[str] | None = None,
    miter: str | os.PathLike[str] | None = None,
    trace: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
    **options: Unpack[ReadOptions],
) -> VerifyResult:
    """Do `a` and `b` agree on every row that both define? Every answer is rechecked before it is given.

    Ports match by name, or in order with `by_position`. `assume` restricts the inputs. In place of
    `b`, `holds` gives a property of the inputs and outputs of `a`. The verdict is "unknown" after
    `time_limit` seconds, or after some `rounds` of growing effort, a limit that needs no clock.
    Up to `max_rows` differing rows are listed where rows are compared one by one. `proof` is a folder
    for the evidence, and `miter` a .cnf or .opb file for the problem. `options` apply to `a` and `b`.

    With delays, the question covers every run from the initial state. `trace` is a .csv, .tsv or .vcd
    file for the inputs of a failing run.
    """
    pace = Pace(Deadline(time_limit), progress)
    other = holds if b is None else b
    if other is None or (b is not None and holds is not None):
        raise InputError("verify needs either a second source or a property that holds, but not both")
    max_rows, rounds = whole(max_rows, "max_rows", 1), None if rounds is None else whole(rounds, "rounds", 1)
    if proof is not None:
        check_destination(proof)
    if trace is not None:
        check_waves_target(trace)
    check_sources_survive([a, other, assume], [trace, miter])
    left, right = load(a, **options), load(other) if b is None else load(other, **options)
    left, right = _tied(left, right), _tied(right, left)
    in_order = b is not None and (by_position or not (left.named and right.named))
    question = Question(left, right, _assumption(assume), b is None, in_order)
    notes = _notes(question)
    if miter is not None:
        from threshlogic.equivalence.export import save_miter

        try:
            save_miter(question, miter, pace)
        except OutOfTime:
            notes.append("the time limit was reached before the miter was written")
    result = answer(question, pace, max_rows, rounds)
    if trace is not None and result.verdict is Verdict.DIFFERENT and result.evidence:
        save_waves({"inputs": (question.inputs, np.array(result.evidence.trace, np.uint8))}, trace)
    elif trace is not None:
        notes.append("no trace was saved, as no run is known to fail")
    if proof is not None and result.evidence:
        result.evidence.save(proof)
    elif proof is not None:
        notes.append("no proof was saved, as the verdict is unknown")
    return replace(result, notes=(*left.notes, *right.notes, *notes, *result.notes))


def _tied(side: Specification, other: Specification) -> Specification:
    """A dual-rail side reads `~a` as the inverse of `a`, unless the other side has the same inputs."""
    if not (inverses := rails(side.inputs)) or set(side.inputs) == set(other.inputs):
        return side
    note = f"dual rails: {listing(inverses)} read as the inverse of the input without the ~"
    exdc = side.dont_cares and single_rail(side.dont_cares)
    return replace(side, logic=single_rail(side.network), exdc=exdc, notes=(*side.notes, note))


def _assumption(source: Source | None) -> Network | None:
    if source is None:
        return None
    assumption = load(source)
    if assumption.dont_cares:
        raise InputError("an assumption cannot have don't-cares")
    return assumption.network


def _notes(question: Question) -> list[str]:
    inputs = question.inputs
    if question.holds or question.by_position:
        return []
    return [
        f"the {word} source does not read {listing(name for name in inputs if name not in read)}"
        for word, read in (("first", set(question.left.inputs)), ("second", set(question.right.inputs)))
        if len(read) < len(inputs)
    ]
