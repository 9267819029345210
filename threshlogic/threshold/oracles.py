"""Find rows on which proposed weights fail, where there are too many rows to hold as constraints."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import mul

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.formula import FALSE, Formula
from threshlogic.logic.bits import Bits, rows_of
from threshlogic.network.specification import Specification
from threshlogic.solvers.encoding import encode_network
from threshlogic.solvers.sat import Answer, Solver
from threshlogic.threshold.diagram import Diagram, input_orders
from threshlogic.threshold.effort import Effort, Spent
from threshlogic.threshold.problem import Oracle, Row, Sides

CLAUSES_PER_UNIT = 30
_CONFLICTS_PER_STEP = 2000
_ROWS_PER_UNIT = 10_000
_ROWS_PER_CALL = 1000
_DESCENTS = 8


def decide(solver: Solver, effort: Effort) -> bool:
    """Whether the solver's clauses can hold. Conflicts are paid for in steps, so that it is repeatable."""
    step = 50
    while True:
        step = max(1, int(min(2 * step, _CONFLICTS_PER_STEP, effort.left)))
        answer = solver.solve(conflicts=step, deadline=effort.deadline)
        if answer is not Answer.UNKNOWN:
            return answer is Answer.SAT
        effort.spend(step)


def _encode_sides(formula: Formula, function: Specification, row: Row, effort: Effort) -> tuple[int, int]:
    """The literals of "this row is false" and "this row is true", for a function of one output."""
    before = len(formula.clauses)
    value, free = (
        encode_network(formula, network, row)[network.sinks[0]] if network else FALSE
        for network in (function.network, function.dont_cares)
    )
    effort.spend((len(formula.clauses) - before) / CLAUSES_PER_UNIT)
    return formula.and_(-value, -free), formula.and_(value, -free)


def balanced_rows(function: Specification, size: int, effort: Effort) -> Sides | None:
    """So many true rows and false rows with equal column sums, by SAT; or None if there are none."""
    formula = Formula()
    sides = [[[formula.variable() for _ in function.inputs] for _ in range(size)] for _ in range(2)]
    for value, rows in zip((1, 0), sides):
        for row in rows:
            formula.add(_encode_sides(formula, function, row, effort)[value])
    for column in zip(*sides[0], *sides[1]):
        for sign in (1, -1):
            formula.add(formula.at_least(column, [sign] * size + [-sign] * size, 0))
    with Solver(formula.clauses) as solver:
        return [[solver.values(row) for row in rows] for rows in sides] if decide(solver, effort) else None


def table_oracle(numbers: NDArray[np.int64], values: Bits, inputs: int) -> Oracle:
    """For rows given by number. A row's sum is that of its high bits plus that of its low bits."""
    low, sides = inputs // 2, [numbers[values == value] for value in (0, 1)]

    def oracle(weights: Sequence[int], least: int, most: int, effort: Effort) -> Iterator[tuple[Row, int]]:
        effort.spend(len(numbers) / _ROWS_PER_UNIT)
        exact = np.array(weights, np.int64 if sum(map(abs, (*weights, least, most))) < 1 << 62 else object)
        highs, lows = (rows_of(range(1 << len(w)), len(w)) @ w for w in np.split(exact, [inputs - low]))
        for value, side in enumerate(sides):
            sums = highs[side >> low] + lows[side & (1 << low) - 1]
            failing = side[sums < least if value else sums > most]
            for row in rows_of(failing[:: 1 + len(failing) // _ROWS_PER_CALL], inputs).tolist():
                yield row, value

    return oracle


def diagram_oracle(
    function: Specification, units: int, effort: Effort
) -> tuple[Oracle, dict[int, list[int]]] | None:
    """An oracle, and for each input a row where it may decide the output. None if the diagram is too big."""
    for order in input_orders(function.network):
        with suppress(Spent):
            return _diagram_oracle(function, Diagram(order, effort.part(units)))
        units //= 4  # a later order is less likely to work
    return None


def _diagram_oracle(function: Specification, diagram: Diagram) -> tuple[Oracle, dict[int, list[int]]]:
    value = diagram.of_network(function.network)
    free = diagram.of_network(function.dont_cares) if function.dont_cares else 0
    true, false = diagram.choose(free, 0, value), diagram.choose(value, 0, diagram.choose(free, 0, 1))

    def oracle(weights: Sequence[int], least: int, most: int, effort: Effort) -> Iterator[tuple[Row, int]]:
        row = diagram.lightest_row(true, weights, effort)
        if row is not None and sum(map(mul, weights, row)) < least:
            yield row, 1
        row = diagram.lightest_row(false, [-weight for weight in weights], effort)
        if row is not None and sum(map(mul, weights, row)) > most:
            yield row, 0

    return oracle, diagram.sensitive_rows(value)


def sat_oracle(function: Specification) -> Oracle:
    def oracle(weights: Sequence[int], least: int, most: int, effort: Effort) -> Iterator[tuple[Row, int]]:
        formula = Formula()
        inputs = [formula.variable() for _ in weights]
        false, true = _encode_sides(formula, function, inputs, effort)
        too_light = formula.and_(true, -formula.at_least(inputs, weights, least))
        formula.add(too_light, formula.and_(false, formula.at_least(inputs, weights, most + 1)))
        with Solver(formula.clauses) as solver:
            if not decide(solver, effort):
                return
            value, *row = solver.values([too_light, *inputs])
        for worse in _descents(function, row, value, [w if value else -w for w in weights], effort):
            yield worse, value

    return oracle


def _descents(function: Specification, row: Row, value: int, weights: Row, effort: Effort) -> list[list[int]]:
    """Rows of the same value with less weight, found by flipping inputs: they teach the LP far more."""
    rng = np.random.default_rng(0)
    rows = np.tile(np.array(row, np.uint8), (_DESCENTS, 1))
    lighter = np.array([weight < 0 for weight in weights], np.uint8)
    flips = np.eye(len(row), dtype=np.uint8)
    ranks = rng.random(rows.shape)
    ranks[0] = [math.log2(2 + abs(weight)) for weight in weights]
    while True:
        effort.spend(10 + len(function.network.neurons) / 30)
        which, position = np.nonzero(rows != lighter)
        kept = function.evaluate_batch(rows[which] ^ flips[position])[:, 0] == value
        if not kept.any():
            return rows.tolist()  # type: ignore[no-any-return]
        gain = np.zeros(rows.shape)
        gain[which[kept], position[kept]] = ranks[which[kept], position[kept]]
        rows ^= flips[gain.argmax(axis=1)] * (gain.max(axis=1, keepdims=True) > 0)
