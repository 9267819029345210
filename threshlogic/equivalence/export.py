"""A question's miter for outside solvers. It is satisfiable just where the answer is "no"."""

from __future__ import annotations

import json
import os
from pathlib import Path

from threshlogic.errors import InputError
from threshlogic.evidence.miter import Miter, difference_miter, rebuild
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.question import Question
from threshlogic.evidence.stages import formula_of
from threshlogic.formats.targets import write_atomically
from threshlogic.network.neuron import FIRST_INPUT, TRUE


def save_miter(question: Question, path: str | os.PathLike[str], pace: Pace) -> None:
    """Write DIMACS or OPB, by the extension. Comments give the variable of each input."""
    write = _WRITERS.get(Path(path).suffix.lower())
    if write is None:
        raise InputError(f"cannot write {os.fspath(path)}: a miter's extension must be {', '.join(_WRITERS)}")
    if question.is_sequential:
        raise InputError("a miter has no delays; --cut-latches turns them into ports")
    comments = [
        f"input {json.dumps(name)} is variable {v}" for v, name in enumerate(question.inputs, FIRST_INPUT)
    ]
    write_atomically(path, write(rebuild(difference_miter(question), pace), comments, pace).encode())


def _dimacs(miter: Miter, comments: list[str], pace: Pace) -> str:
    return formula_of(miter, [*miter.outputs], pace).dimacs(comments)


def _opb(miter: Miter, comments: list[str], pace: Pace) -> str:
    """Two constraints for each neuron, which is the variable with the number of its signal."""
    constraints = [_constraint({TRUE: 1}, 1)]
    for signal, neuron in enumerate(miter.neurons, miter.first_neuron):
        pace.check()
        least, greatest = neuron.sum_range()
        terms = dict(zip(neuron.fanins, neuron.weights))
        constraints.append(_constraint({**terms, signal: least - neuron.threshold}, least))
        inverse = {fanin: -weight for fanin, weight in terms.items()}
        constraints.append(
            _constraint({**inverse, signal: greatest - neuron.threshold + 1}, 1 - neuron.threshold)
        )
    goals = dict.fromkeys(miter.outputs.values(), 1)
    constraints.append(_constraint(goals, 1) if goals else _constraint({TRUE: -1}, 0))
    head = [f"#variable= {miter.signal_count - 1} #constraint= {len(constraints)}", *comments]
    return "".join([*(f"* {line}\n" for line in head), *constraints])


def _constraint(terms: dict[int, int], least: int) -> str:
    return "".join(f"{weight:+} x{variable} " for variable, weight in terms.items()) + f">= {least} ;\n"


_WRITERS = {".cnf": _dimacs, ".dimacs": _dimacs, ".opb": _opb}
