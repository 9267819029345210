"""One neuron of a sketch under hardware limits, with the signs that SAT chose: a witness, or weights.

A linear program knows the signs, the bound on the threshold and the tolerance on the rows at hand. Its
witnesses are proofs. Weights are only proposed here, and the validator has the last word.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.hardware import Fragile
from threshlogic.evidence.shapes import Shape
from threshlogic.exact.fitting import Sketch
from threshlogic.network.limits import Limits
from threshlogic.network.neuron import Neuron
from threshlogic.threshold.effort import Effort
from threshlogic.threshold.exact import Constraint, Vertex, jittered, on_variable

_PARTS = 10_000  # the linear program rounds the tolerance down to these
_MOST_VECTORS = 5_000
_MOST_SCALE = 256
_LARGEST = 1 << 40  # so that sums fit in machine integers
_MOST_CHECKED = 100
_MOST_FRAGILE = 16


class SignedNeuron:
    """The program's variables are the magnitudes of the weights, and the threshold's two signed parts."""

    def __init__(self, sketch: Sketch, j: int, signs: Sequence[int], shape: Shape) -> None:
        self._fanins, self._shape, self._limits = sketch.fanins[j], shape, shape.hardware
        self._signs = np.array([signs[i] for i in self._fanins], np.int64)
        lines = sketch.signals[:, [*self._fanins, j - len(sketch.fanins)]]
        lines, self._places = np.unique(lines, axis=0, return_index=True)
        self._rows, self._fires = lines[:, :-1].astype(np.int64), lines[:, -1] == 1
        self._points: list[list[int]] = []

    def witness(self, loose: bool, effort: Effort) -> dict[int, int] | None:
        """The counts of a `Balance`, by place in the sketch, or None if real weights exist."""
        constraints, size = self._constraints(loose), len(self._fanins) + 2
        floors = [on_variable(size, i, 1, 0) for i in range(size)]
        vertex, constraints = Vertex(jittered([1] * size, 1)[0], floors), constraints + floors
        matrix = np.array([(*c.coefficients.tolist(), -c.least) for c in constraints], object)
        while (slack := matrix @ np.array([*vertex.point, vertex.denominator], object)).min() < 0:
            effort.spend(2 * vertex.pivot_work)
            if contradiction := vertex.enter(constraints[int(slack.argmin())]):
                counts: Counter[int] = Counter()
                for times, (_, _, row) in contradiction:
                    if row >= 0:
                        counts[int(self._places[row])] += times if self._fires[row] else -times
                return dict(counts)
        self._points.append(vertex.point[:-2])
        return None

    def _constraints(self, loose: bool) -> list[Constraint]:
        error = math.floor((self._limits.tolerance or 0) * _PARTS) if loose else 0
        parts, whole = Fraction(error, _PARTS).as_integer_ratio()
        terms = np.hstack([self._rows * self._signs, np.tile([-1, 1], (len(self._rows), 1))])
        lines = np.where(self._fires[:, None], whole, -whole) * terms - parts * np.abs(terms)
        found = [Constraint(line, int(loose or not self._fires[row]), row) for row, line in enumerate(lines)]
        if not loose and (most := self._limits.max_threshold) is not None:
            size = lines.shape[1]
            found += [on_variable(size, i, -1, -most) for i in (size - 2, size - 1)]
        return found

    def fit(self, known: Neuron | None) -> Neuron | None:
        """A light neuron within the limits that has the sketch's values. `known` is SAT's own."""
        best = known if known and self._limits.allows(known) else None
        most = known.weight_sum if known and (best or self._shape.max_weight_sum) else math.inf
        for magnitudes in self._proposals():
            allowed = filter(self._limits.allows, islice(self._neurons(magnitudes), _MOST_CHECKED))
            if (neuron := next(allowed, None)) and neuron.weight_sum <= most:
                return neuron
        return best

    def _proposals(self) -> Iterator[NDArray[np.int64]]:
        """Arrays of (vectors, fan-ins) magnitudes: all the small ones, then multiples of the real ones."""
        largest = min(self._shape.largest_weight or _LARGEST, _LARGEST)
        allowed = sorted(self._limits.weights or range(-_MOST_SCALE, _MOST_SCALE + 1), key=abs)
        sizes = {sign: [sign * w for w in allowed if 0 < sign * w <= largest] for sign in (-1, 1)}
        most = max(1, int(_MOST_VECTORS ** (1 / max(2, len(self._signs)))) - 1)
        for count in sorted({min(most, n) for n in (1, 2, 3, most)}):
            choices = [[0, *sizes[sign][:count]] for sign in self._signs.tolist()]
            if math.prod(map(len, choices)) <= _MOST_VECTORS:
                yield np.array([*product(*choices)], np.int64)
        for point in self._points:
            if top := max(point, default=0):
                scales = range(1, min(largest, _MOST_SCALE) + 1)
                yield np.array([[(2 * m * s + top) // (2 * top) for m in point] for s in scales], np.int64)

    def _neurons(self, magnitudes: NDArray[np.int64]) -> Iterator[Neuron]:
        """Those that have the sketch's values, the lightest first."""
        if self._limits.layered and self._fanins:  # a neuron that reads nothing would leave its layer
            magnitudes = magnitudes[magnitudes.any(axis=1)]
        weights = magnitudes * self._signs
        sums, reach = weights @ self._rows.T, magnitudes.sum(axis=1)
        low = sums[:, ~self._fires].max(axis=1, initial=-reach.max(initial=0) - 1) + 1
        high = sums[:, self._fires].min(axis=1, initial=reach.max(initial=0) + 1)
        nearest, fitting = np.clip(0, low, high), np.flatnonzero(low <= high)
        for at in fitting[np.argsort((reach + np.abs(nearest))[fitting], kind="stable")].tolist():
            terms = {fanin: weight for fanin, weight in zip(self._fanins, weights[at].tolist()) if weight}
            near = range(max(low[at], nearest[at] - 3), min(high[at], nearest[at] + 3) + 1)
            for threshold in sorted(near, key=abs):
                yield Neuron(tuple(terms), tuple(terms.values()), threshold)


def fragile_steps(j: int, neuron: Neuron, limits: Limits) -> list[Fragile]:
    """Steps that rule out a neuron, if it does not have the tolerance. The lightest patterns come first."""
    gains, losses = {0}, {0}
    for weight in neuron.weights:
        sums = gains if weight > 0 else losses
        sums |= {total + abs(weight) for total in sums}
    firing, resting, threshold = [], [], neuron.threshold
    for loss in sorted(losses):
        firing += [(gain, loss) for gain in sorted(gains) if gain - loss >= threshold][:1]
        resting += [(gain, loss) for gain in sorted(gains) if gain - loss < threshold][-1:]
    pairs = sorted(product(firing, resting), key=lambda pair: sum(pair[0]) + sum(pair[1]))
    return [*islice((step for pair in pairs if (step := Fragile(j, *pair)).is_true(limits)), _MOST_FRAGILE)]
