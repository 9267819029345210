"""Make outputs shallow with neurons that are wider than a cut.

`absorbed` lets late neurons take in their latest fan-ins, where AND and OR make that possible.
`collapsed` rebuilds outputs of few inputs from their truth tables, as the best of:

- one neuron;
- a *ladder*, with a neuron for each run of true values of a sum that counts interchangeable inputs
  (Siu, Roychowdhury and Kailath, "Depth-Size Tradeoffs for Neural Computation", 1991);
- an irredundant sum of products of the function or its inverse (Minato, 1992).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from threshlogic.constructions.circuit import Circuit
from threshlogic.constructions.splitting import fits, wide_gate
from threshlogic.evidence.steps.cones import Gate
from threshlogic.evidence.steps.sums import Cone
from threshlogic.logic.bits import Bits, counting_columns, rows_of, unpack
from threshlogic.logic.names import default_inputs
from threshlogic.logic.table import TruthTable
from threshlogic.network.gates import AND, OR, lower
from threshlogic.network.limits import Limits
from threshlogic.network.specification import Specification
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.mapping.mapper import cone_of
from threshlogic.threshold.single import Separable, find_neuron

_MAX_INPUTS = 16
_MAX_FANIN, _MAX_WEIGHT = 4096, 1 << 12  # these keep the proofs of `absorbed` quick
_SINGLE_EFFORT = 1000


def absorbed(draft: Draft, depth: int) -> Draft:
    """With each neuron that is too late for a depth reading through its latest fan-ins, if it can."""
    level, height = draft.levels
    circuit = Circuit(draft.flat, level.tolist())
    for signal in np.flatnonzero((level + height > depth) & (level > 1)).tolist():
        gate = _absorb_latest(circuit, signal)
        if gate and fits(gate, draft.job.limits) and fits(gate, Limits(_MAX_FANIN, _MAX_WEIGHT)):
            leaves = list(dict.fromkeys(literal >> 1 for literal in gate.literals))
            circuit.cones.append(Cone(2 * signal, circuit.neuron(*gate), leaves))
    return draft.after(circuit.stage()) if circuit.cones else draft


def _rising(circuit: Circuit, literal: int) -> Gate:
    """A literal's neuron with positive weights. Unlike `normal`, it keeps every fan-in."""
    gate = circuit.gate(literal >> 1)
    assert gate is not None
    literals = tuple([x ^ (w < 0) ^ literal & 1 for x, w in zip(gate.literals, gate.weights)])
    weights, need = tuple(map(abs, gate.weights)), gate.threshold - sum(w for w in gate.weights if w < 0)
    return Gate(literals, weights, sum(weights) + 1 - need if literal & 1 else need)


def _absorb_latest(circuit: Circuit, signal: int) -> Gate | None:
    outer = _rising(circuit, 2 * signal)
    need, spare = outer.threshold, sum(outer.weights) - outer.threshold
    terms: list[tuple[int, int]] = []
    general = []
    for literal, weight in zip(outer.literals, outer.weights):
        if circuit.level(literal) < circuit.level(2 * signal) - 1:
            terms.append((literal, weight))
            continue
        inner = _rising(circuit, literal)
        if not 0 < inner.threshold <= sum(inner.weights):
            return None
        if weight >= outer.threshold and min(inner.weights) >= inner.threshold:  # an OR that suffices
            terms += [(x, weight) for x in inner.literals]
        elif weight > spare and min(inner.weights) > sum(inner.weights) - inner.threshold:  # a necessary AND
            terms += [(x, weight) for x in inner.literals]
            need += weight * (len(inner.literals) - 1)
        else:
            general.append(inner)
    if need <= 0 or spare < 0 or len(general) > 1:
        return None
    literals = tuple([literal for literal, _ in terms])
    if not general:
        return Gate(literals, tuple([weight for _, weight in terms]), need)
    inner = general[0]
    if min(outer.weights) >= outer.threshold:
        weight, need = inner.threshold, inner.threshold
    elif min(outer.weights) > spare:
        weight = sum(inner.weights) - inner.threshold + 1
        need = inner.threshold + weight * len(literals)
    else:
        return None
    return Gate(literals + inner.literals, (weight,) * len(literals) + inner.weights, need)


def collapsed(draft: Draft, depth: int, most: int) -> Draft:
    """With the outputs that are too late for a depth rebuilt, unless that takes over `most` neurons."""
    flat, level = draft.flat, draft.levels[0]
    late = np.unique(flat.sinks[level[flat.sinks] > depth])
    circuit = Circuit(flat, level.tolist())
    for signal in late[np.argsort(-level[late], kind="stable")].tolist():
        cone = cone_of(draft, np.array([signal])).tolist()
        inputs = list(dict.fromkeys(x for neuron in cone for x in circuit.fanins(neuron) if x < flat.first))
        if not 0 < len(inputs) <= _MAX_INPUTS or draft.job.deadline.passed:
            return draft
        forms = _forms(circuit, inputs, _column(circuit, cone, inputs), draft.job, most)
        costs = [(max(circuit.level(form), depth), circuit.cost(form), form) for form in forms]
        if not costs or min(costs)[0] >= level[signal]:
            return draft
        _, cost, form = min(costs)
        circuit.cones.append(Cone(2 * signal, form, inputs))
        most -= cost
    return draft.after(circuit.stage()) if circuit.cones and most >= 0 else draft


def _column(circuit: Circuit, cone: Sequence[int], inputs: Sequence[int]) -> int:
    """The truth table of a cone's last neuron."""
    columns, constants = dict(zip(inputs, counting_columns(len(inputs)))), (0, (1 << (1 << len(inputs))) - 1)
    for signal in cone:
        gate = circuit.gate(signal)
        assert gate is not None
        columns[signal] = lower(
            [columns[x >> 1] for x in gate.literals], gate.weights, gate.threshold, constants
        )
    return columns[cone[-1]]


def _forms(circuit: Circuit, inputs: Sequence[int], column: int, job: Job, most: int) -> Iterator[int]:
    """Literals that compute a function within the limits."""
    literals, limits = [2 * signal for signal in inputs], job.limits
    values = unpack([column], 1 << len(inputs)).T
    table = TruthTable(default_inputs(len(inputs)), ("f",), values)
    single = find_neuron(Specification(table), 0, limits, job.deadline, _SINGLE_EFFORT)
    if single.verdict is Separable.YES:
        yield circuit.neuron(literals, single.weights, single.threshold)
        return
    yield from _ladders(circuit, literals, values[0], limits, most)
    for invert in range(2):
        cubes = _products(column ^ -invert & (1 << values.size) - 1, len(inputs), most)
        if cubes is not None:
            terms = [[literals[x >> 1] ^ x & 1 for x in cube] for cube in cubes]
            yield wide_gate(circuit, OR, [wide_gate(circuit, AND, t, limits) for t in terms], limits) ^ invert


def _ladders(
    circuit: Circuit, literals: Sequence[int], values: Bits, limits: Limits, most: int
) -> Iterator[int]:
    weights = _counting_weights(values, len(literals))
    by_sum = np.zeros(sum(weights) + 3, np.int64)
    by_sum[1 + rows_of(np.arange(len(values)), len(literals)) @ np.array(weights)] = values
    steps = np.flatnonzero(np.diff(by_sum)).tolist()  # the sums at which runs start and stop, in turn
    if len(steps) > 2 * most or not fits(Gate(tuple(literals), tuple(weights), 0), limits):
        return
    inner = [step for step in steps if step <= sum(weights)]
    rungs = tuple([circuit.neuron(literals, weights, step) for step in inner])
    # With the rungs of the runs up to the present one, the top fires while the sum is below that run's end.
    rises = tuple([b - a for a, b in pairwise([0, *steps[1::2]])])
    for top in (
        Gate(rungs, tuple([1 - 2 * (i & 1) for i in range(len(rungs))]), 1),
        Gate((*literals, *rungs[::2]), (*[-weight for weight in weights], *rises), 1),
    ):
        if fits(top, limits):
            yield circuit.neuron(*top)


def _counting_weights(values: Bits, count: int) -> list[int]:
    """Weights whose sum tells how many ones there are in each class of interchangeable inputs."""
    cube, weights = values.reshape((2,) * count), [0] * count
    for first in range(count):
        if not weights[first]:
            weight = 1 + sum(weights)
            for other in range(first, count):
                if np.array_equal(cube, cube.swapaxes(first, other)):
                    weights[other] = weight
    return weights


class _TooMany(Exception):
    pass


def _products(column: int, count: int, most: int) -> tuple[tuple[int, ...], ...] | None:
    """At most `most` products that cover a function. A literal is twice a place, plus one if inverted."""

    @cache
    def cover(low: int, high: int, place: int) -> tuple[int, tuple[tuple[int, ...], ...]]:
        """A function between two bounds on the inputs from `place` on, and its products."""
        rows = 1 << count - place
        if not low or high.bit_count() == rows:
            return (high, ((),)) if low else (0, ())
        half, mask = rows // 2, (1 << rows // 2) - 1
        low0, low1, high0, high1 = low & mask, low >> half, high & mask, high >> half
        off, off_cubes = cover(low0 & ~high1, high0, place + 1)
        on, on_cubes = cover(low1 & ~high0, high1, place + 1)
        rest, cubes = cover(low0 & ~off | low1 & ~on, high0 & high1, place + 1)
        cubes += (*((2 * place + 1, *c) for c in off_cubes), *((2 * place, *c) for c in on_cubes))
        if len(cubes) > most:
            raise _TooMany
        return off | rest | (on | rest) << half, cubes

    try:
        return cover(column, column, 0)[1]
    except _TooMany:
        return None
