"""Find wide neurons that compute the same function of the same signals, by their weights alone.

Simulation is a poor guide here, since many wide neurons almost never fire. But equal neurons have
nearly parallel weights, so each is projected on a few random directions and compared only with its
nearest neighbours. A comparison is two knapsack problems (see `evidence.weights`).
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.miter import Miter, rebuild
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.stages import Weights
from threshlogic.evidence.weights import Form, Knapsack, TooManySums, form_of, is_gate, knapsack, solution
from threshlogic.network.builder import Builder
from threshlogic.network.neuron import FIRST_INPUT, Neuron

WIDE = 8  # the most inputs of a neuron that is left to search
_DIRECTIONS = 48
_NEIGHBOURS = 3
_LEAST_COSINE = 0.7
_NEAR_COSINE = 0.9


def is_wide(neuron: Neuron) -> bool:
    """Whether a neuron has many inputs, and is more than an AND or an OR of them."""
    return len(neuron.fanins) > WIDE and not is_gate(neuron)


class NearMiss(NamedTuple):
    """Two neurons with nearly parallel weights that are not proved equal."""

    signal: int
    twin: int  # a literal
    inputs: dict[int, int]  # values on which they differ, if they read only inputs


def match_weights(miter: Miter, pace: Pace, rng: np.random.Generator) -> tuple[Weights, list[NearMiss]]:
    matcher = _Matcher(miter, pace, rng)
    rebuild(miter, pace, rewrite=matcher.rewrite)
    return Weights(matcher.merges), matcher.misses


class _Matcher:
    def __init__(self, miter: Miter, pace: Pace, rng: np.random.Generator) -> None:
        self.merges: dict[int, tuple[int, ...]] = {}
        self.misses: list[NearMiss] = []
        self._miter, self._pace, self._rng = miter, pace, rng
        self._directions: dict[int, NDArray[np.float64]] = {}
        self._known: list[tuple[int, Form]] = []
        self._sketches = np.empty((sum(map(is_wide, miter.neurons)), _DIRECTIONS), np.float32)
        self._seen: set[int] = {0}

    def rewrite(self, builder: Builder, signal: int, literals: list[int]) -> int | None:
        neuron = self._miter.neurons[signal - self._miter.first_neuron]
        if not is_wide(neuron):
            return None
        self._pace.progress("comparing weights", signal / len(literals))
        literal = builder.neuron(
            [literals[fanin] for fanin in neuron.fanins], neuron.weights, neuron.threshold
        )
        if literal >> 1 in self._seen:
            return literal
        form = form_of(neuron, literals)
        sketch = self._sketch(form)
        cosines = self._sketches[: len(self._known)] @ sketch
        near = np.flatnonzero(np.abs(cosines) >= _LEAST_COSINE)
        for index in near[np.argsort(-np.abs(cosines[near]))[:_NEIGHBOURS]].tolist():
            other, twin = self._known[int(index)]
            flip = int(cosines[index] < 0)
            ratios, row = self._compare(form, twin.complement() if flip else twin)
            if ratios:
                self.merges[signal] = (2 * other + flip, *ratios)
                return literals[other] ^ flip
            if abs(cosines[index]) >= _NEAR_COSINE:
                # A builder numbers its inputs from 1.
                inputs = {FIRST_INPUT + node - 1: value for node, value in row.items()}
                only_inputs = max(row, default=0) <= len(self._miter.inputs)
                self.misses.append(NearMiss(signal, 2 * other + flip, inputs if only_inputs else {}))
        self._sketches[len(self._known)] = sketch
        self._known.append((signal, form))
        self._seen.add(literal >> 1)
        return literal

    def _sketch(self, form: Form) -> NDArray[np.float32]:
        """A unit vector. With signals taken as -1 or 1, the threshold is just one more weight."""
        weights = {**form.weights, 0: 2 * form.threshold - 1 - sum(form.weights.values())}
        for signal in sorted(weights.keys() - self._directions.keys()):
            self._directions[signal] = self._rng.standard_normal(_DIRECTIONS)
        largest = max(map(abs, weights.values())) or 1
        scaled = np.array([weight / largest for weight in weights.values()])
        sketch = scaled @ np.array([self._directions[signal] for signal in weights])
        return np.asarray(sketch / (np.linalg.norm(sketch) or 1), np.float32)

    def _compare(self, a: Form, b: Form) -> tuple[list[int], dict[int, int]]:
        """The ratios that prove two neurons equal, or a row where they differ; neither if it is too hard."""
        problems = knapsack(a, b), knapsack(b, a)
        relaxed = [relax(problem) for problem in problems]
        row = next((row for _, _, row in relaxed if row), None)
        try:
            for problem, (p, q, _) in zip(problems, relaxed):
                row = row or solution(problem, p, q, self._pace)
        except TooManySums:
            return [], {}
        return ([], row) if row else ([number for p, q, _ in relaxed for number in (p, q)], {})


def relax(problem: Knapsack) -> tuple[int, int, dict[int, int] | None]:
    """Take the cheapest gains first. Returns the last ratio, which gives the best bound, and a solution."""
    items, need, budget, row = problem
    p, q, row = 0, 1, dict(row)
    for gain, cost, signal in sorted(items, key=lambda item: math.log(item[1]) - math.log(item[0])):
        if need <= 0:
            break
        p, q, need, budget = cost, gain, need - gain, budget - cost
        row[signal] ^= 1
    return p, q, row if need <= 0 <= budget else None
