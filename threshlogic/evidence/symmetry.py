"""Of the networks that differ only by a symmetry, or by a needless neuron, keep one.

Each rule rests on a change that turns any network of the shape into another, so it applies only under
limits that the change keeps. The rules also assume that no network of the shape has fewer neurons.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from threshlogic.evidence.formula import FALSE, TRUE, Formula
from threshlogic.evidence.unary import require

if TYPE_CHECKING:
    from threshlogic.evidence.existence import Existence


def break_symmetries(existence: Existence, mirrors: bool) -> None:
    """With `mirrors`, symmetries of the function itself count too."""
    formula, shape, task, reads = existence.formula, existence.shape, existence.task, existence.reads
    for j, is_output in enumerate(existence.is_output):
        signal, later = task.width + j, range(j + 1, shape.neurons)
        require(formula, is_output, *(reads[k][signal] for k in later))
        for k in later if shape.may_invert else ():  # a hidden neuron excites its last reader
            others = [wires[signal] for wires in reads[k + 1 :]]
            require(formula, is_output, -existence.signs[k][signal][1], *others)
    if existence.generic:  # the first neuron's weights lie on one side of each mirror
        for direction in task.mirrors() if mirrors else ():
            formula.add(existence.rises(0, direction))
        return
    for wires, is_output in zip(reads, existence.is_output):
        if shape.may_absorb_constants:
            require(formula, *wires)
        for wire in range(len(wires) if shape.may_absorb_buffers else 0):
            require(formula, is_output, *wires[:wire], *wires[wire + 1 :])
    # As binary numbers, the neurons' sets of fan-ins form the least sequence that they can.
    for earlier, wires in pairwise(reads):
        _in_order(formula, [FALSE, *earlier[::-1]], wires[::-1])
    for pairs in task.swaps(shape.may_invert) if mirrors else ():
        lesser = [wires[second] for wires in reads for _, second in pairs]
        _in_order(formula, lesser, [wires[first] for wires in reads for first, _ in pairs])


def _in_order(formula: Formula, lesser: Sequence[int], greater: Sequence[int]) -> None:
    tied = TRUE
    for a, b in zip(lesser, greater):
        require(formula, -tied, -a, b)
        tied = formula.and_(tied, formula.or_(a, -b))
