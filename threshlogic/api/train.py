"""`train`: learn a table by the perceptron rule or by gradient descent."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple, Unpack

import numpy as np

from threshlogic.api.separable import separable
from threshlogic.api.verify import Verdict, verify
from threshlogic.arguments import whole
from threshlogic.budget import Deadline, Progress, silent
from threshlogic.continuous.descent import Descent, descend
from threshlogic.continuous.hardening import harden
from threshlogic.continuous.perceptron import Perceptron
from threshlogic.continuous.reals import positive
from threshlogic.continuous.timed import TimedNetwork
from threshlogic.errors import InputError, ProofError
from threshlogic.evidence.separability import Witness
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.sources import Source, load
from threshlogic.logic.bits import Bits, bit_string, rows_of
from threshlogic.logic.table import DONT_CARE, CubeTable
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.network.specification import Specification

_MOST_INPUTS = 20  # of a source that does not list its rows
_MOST_WEIGHTS = 1_000_000
_MOST_VALUES = 1 << 27  # rows times cells
_EPOCHS_BEFORE_ASKING = 10  # whether the rule can converge at all


class Mistake(NamedTuple):
    row: str  # the inputs' bits
    outputs: tuple[str, ...]  # those that are wrong


@dataclass(frozen=True, eq=False)
class TrainResult:
    """The answer to `train`. It is true if `network` is proved to meet the source."""

    network: Network  # of integer threshold neurons: the best that was reached, right or not
    mistakes: tuple[Mistake, ...]  # every row on which it is wrong
    rows: int  # how many it was trained on
    epochs: int  # passes through the rows: the most for any output, or the total of all attempts
    attempts: int = 1
    witnesses: Mapping[str, Witness] = field(default_factory=dict)  # for outputs that are not separable
    smooth: TimedNetwork | None = None  # after gradient descent: the instant cells, before hardening
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return not self.mistakes

    def _repr_html_(self) -> str:
        from threshlogic.pictures.notebook import result_html

        verdict = f"wrong on {len(self.mistakes):,} of" if self.mistakes else "right on all"
        return result_html(self.network, f"{verdict} {self.rows:,} rows", False)


def train(
    source: Source,
    *,
    hidden: int | Sequence[int] | None = None,
    activation: Literal["logistic", "tanh", "ramp"] = "tanh",
    rate: float = 0.05,
    epochs: int = 1000,
    attempts: int = 10,
    seed: int = 0,
    time_limit: float | None = None,
    progress: Progress = silent,
    **options: Unpack[ReadOptions],
) -> TrainResult:
    """Learn a source's rows, and verify the result against them.

    By default each output is one neuron, trained by the perceptron rule. With `hidden`, the sizes of the
    hidden layers or 0 for none, it is gradient descent instead: up to `attempts` runs of up to `epochs` each.
    """
    deadline, rng = Deadline(time_limit), np.random.default_rng(whole(seed, "the seed", 0))
    epochs, attempts = whole(epochs, "the number of epochs", 1), whole(attempts, "the number of attempts", 1)
    specification = load(source, **options)
    rows, wanted = _examples(specification)
    inputs, outputs = specification.inputs, specification.outputs
    witnesses: dict[str, Witness] = {}
    if hidden is None:
        neurons, used, tries, smooth = [], 0, 1, None
        for name, column in zip(outputs, wanted.T):
            rule = Perceptron(rows[column != DONT_CARE], column[column != DONT_CARE], rng)
            if witness := _run_rule(rule, load(specification, outputs=[name]), epochs, deadline, progress):
                witnesses[name] = witness
            neurons.append(rule.neuron)
            used = max(used, rule.epochs)
        network = Network(
            inputs, neurons, {name: s for s, name in enumerate(outputs, FIRST_INPUT + len(inputs))}
        )
    else:
        sizes, rate = _sizes(specification, hidden, len(rows)), positive(rate, "the learning rate")
        starts = (Descent(sizes, activation, rate, rng) for _ in range(attempts))
        best, used, tries = descend(starts, rows, wanted, epochs, deadline, progress)
        network, smooth = harden(best.layers, rows, wanted, inputs, outputs), best.cells(inputs, outputs)
    mistakes = _mistakes(specification, network, rows, wanted)
    notes = specification.notes
    if mistakes and deadline.passed:
        notes += ("the time limit cut the training short",)
    return TrainResult(network, mistakes, len(rows), used, tries, witnesses, smooth, notes)


def _examples(specification: Specification) -> tuple[Bits, Bits]:
    """The rows on which some output matters, and the outputs there."""
    logic, width = specification.logic, len(specification.inputs)
    if specification.is_sequential:
        raise InputError("training needs rows, and this source has delays; --cut-latches makes them ports")
    if isinstance(logic, CubeTable) and logic.lists_rows:
        rows = np.unique(logic.cubes, axis=0)
    elif width > _MOST_INPUTS:
        raise InputError(
            f"training takes up to {_MOST_INPUTS} inputs, or a list of rows; this source has {width} inputs"
        )
    else:
        rows = rows_of(np.arange(1 << width), width)
    wanted = specification.evaluate_batch(rows)
    matters = (wanted != DONT_CARE).any(axis=1)
    if not matters.any():
        raise InputError("there is no row to learn: the source has no output, or only don't-cares")
    return rows[matters], wanted[matters]


def _run_rule(
    rule: Perceptron, output: Specification, epochs: int, deadline: Deadline, progress: Progress
) -> Witness | None:
    """The rule never ends on a function that is not separable, so if it is slow, `separable` decides."""
    while not rule.converged and rule.epochs < epochs and not deadline.passed:
        rule.epoch()
        progress(f"training {output.outputs[0]}", rule.epochs / epochs)
        if not rule.converged and rule.epochs == min(epochs, _EPOCHS_BEFORE_ASKING):
            answer = separable(
                output, time_limit=None if deadline.remaining == np.inf else deadline.remaining
            )
            if answer.separable is False:
                return answer.witness
    return None


def _sizes(specification: Specification, hidden: int | Sequence[int], rows: int) -> list[int]:
    layers = list(hidden) if isinstance(hidden, Sequence) else [hidden]
    layers = [] if layers == [0] else [whole(size, "the size of a hidden layer", 1) for size in layers]
    sizes = [len(specification.inputs), *layers, len(specification.outputs)]
    if sum(a * b for a, b in pairwise(sizes)) > _MOST_WEIGHTS or rows * max(sizes) > _MOST_VALUES:
        raise InputError(
            f"a network to train may have {_MOST_WEIGHTS:,} weights, "
            f"and {_MOST_VALUES:,} rows times cells in a layer"
        )
    return sizes


def _mistakes(
    specification: Specification, network: Network, rows: Bits, wanted: Bits
) -> tuple[Mistake, ...]:
    wrong = (network.evaluate_batch(rows) ^ wanted) == 1
    verdict = verify(specification, network, max_rows=1).verdict
    if verdict is not (Verdict.DIFFERENT if wrong.any() else Verdict.EQUIVALENT):
        raise ProofError(f"the rows and the checker, which says {verdict}, disagree; please report this bug")
    names = np.array(specification.outputs, object)
    return tuple(
        Mistake(bit_string(rows[at]), tuple(names[wrong[at]])) for at in np.flatnonzero(wrong.any(axis=1))
    )
