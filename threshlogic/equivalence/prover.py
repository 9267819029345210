"""Decide whether a miter's goals can fire, by methods of growing cost.

Each round tries all of them with a larger budget than the last, on what the stages so far have left.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, cycle

import numpy as np

from threshlogic.equivalence.climb import climb
from threshlogic.equivalence.rounding import round_weights
from threshlogic.equivalence.sweep import sweep
from threshlogic.equivalence.wide import WIDE, NearMiss, is_wide, match_weights
from threshlogic.evidence.miter import GoalFires, Miter
from threshlogic.evidence.pacing import OutOfTime, Pace
from threshlogic.evidence.rows import batch_of
from threshlogic.evidence.stages import (
    MAX_EXHAUSTIVE_INPUTS,
    MAX_GATE_FANIN,
    Exhaustive,
    Gates,
    Refutation,
    Stage,
    formula_of,
)
from threshlogic.network.neuron import FIRST_INPUT, TRUE
from threshlogic.solvers.sat import Answer, Solver

_GROWTH = 8  # of every budget from one round to the next
_SWEEP_CONFLICTS = 5000  # for each signal, in the first round
_MOST_SWEEP_CONFLICTS = 40_000
_SOLVER_CONFLICTS = 5000
_CHEAP_ROWS = 1 << 29  # rows times terms
_GATE_TERMS = 8000
_MOST_GATE_TERMS = 200_000
_GROUPS = 8
_HINT_ROWS = 256
_CLIMBS, _CLIMB_STEPS = 2, 400


@dataclass(frozen=True)
class Outcome:
    row: list[int] | None  # one on which a goal fires
    stages: tuple[Stage, ...]
    open: tuple[str, ...]  # the goals that the stages do not prove silent


def decide(miter: Miter, pace: Pace, rounds: int | None = None) -> Outcome:
    """Work until the goals are proved, one fires, the deadline passes or the rounds are over."""
    prover, row = _Prover(miter, pace), None
    try:
        for number in count() if rounds is None else range(rounds):
            if not prover.round(_GROWTH**number):
                break
    except GoalFires as found:
        row = found.row
    except OutOfTime:
        pass
    return Outcome(row, tuple(prover.stages), tuple(prover.miter.outputs))


class _Prover:
    def __init__(self, miter: Miter, pace: Pace) -> None:
        self.miter = miter
        self.stages: list[Stage] = []
        self._pace = pace
        self._rng = np.random.default_rng(0)

    def round(self, scale: int) -> bool:
        """Try each method at a scale of effort. Returns whether another round could help."""
        methods: Sequence[Callable[[int], object]] = (
            self._sweep_wide,
            self._exhaust,
            self._lower,
            self._refute,
        )
        if scale == 1:
            methods = (self._start, *methods)
        for method in methods:
            if self.miter.outputs:
                self._pace.check()
                method(scale)
        too_wide = scale * _GATE_TERMS > _GROWTH * _MOST_GATE_TERMS and any(map(is_wide, self.miter.neurons))
        return bool(self.miter.outputs) and not too_wide

    def _apply(self, stage: Stage, pace: Pace | None = None) -> None:
        self.miter = stage.apply(self.miter, pace or self._pace)
        self.stages.append(stage)
        if TRUE in self.miter.outputs.values():  # a sweep would not notice a goal that always fires
            raise GoalFires([0] * len(self.miter.inputs))

    def _start(self, scale: int) -> None:
        """What needs no search: a few rows, or sides that are mostly wide neurons."""
        miter = self.miter
        if miter.terms << min(len(miter.inputs), 64) <= _CHEAP_ROWS:
            self._apply(Exhaustive([*miter.outputs]))
        elif (
            4 * sum([len(n.fanins) for n in miter.neurons if len(n.fanins) > WIDE]) > miter.terms
            or not miter.flat
        ):
            self._match_weights(scale)

    def _match_weights(self, scale: int) -> bool:
        """Merge wide neurons, and look for a difference where some just fail to. True if any changed."""
        stages = len(self.stages)
        if (rounding := round_weights(self.miter, self._pace)).neurons:
            self._apply(rounding)
        while sum(map(is_wide, self.miter.neurons)) > 1:
            stage, misses = match_weights(self.miter, self._pace, self._rng)
            if not stage.merges:
                self._follow(misses, scale)
                break
            self._apply(stage)
        return len(self.stages) > stages

    def _follow(self, misses: Sequence[NearMiss], scale: int) -> None:
        """Simulate rows on which nearly equal neurons differ. The lowest are the likely cause of the rest."""
        miter = self.miter
        known = [miss.inputs for miss in misses if miss.inputs]
        if known and (miter.flat is None or miter.terms <= _GATE_TERMS):
            rows = self._rng.integers(0, 2, (max(_HINT_ROWS, len(known)), len(miter.inputs)), np.uint8)
            for row, inputs in zip(rows, cycle(known)):
                row[np.array([*inputs]) - FIRST_INPUT] = [*inputs.values()]
            miter.require_silence(*batch_of(rows), self._pace)
        for miss in misses[:_CLIMBS] if miter.flat else ():
            climb(miter, miss.signal, miss.twin, scale * _CLIMB_STEPS, self._pace, self._rng)

    def _sweep_wide(self, scale: int) -> None:
        """Sweep, for as long as that lets more wide neurons be matched."""
        self._sweep(scale)
        while self._match_weights(scale) and self.miter.outputs:
            self._sweep(scale)

    def _sweep(self, scale: int) -> None:
        if self.miter.flat is None or np.diff(self.miter.flat.start).max() > MAX_GATE_FANIN:
            self._apply(Gates(MAX_GATE_FANIN))
        if self.miter.outputs and scale * _SWEEP_CONFLICTS <= _MOST_SWEEP_CONFLICTS:
            grace = self._pace.with_grace()
            self._apply(sweep(self.miter, scale * _SWEEP_CONFLICTS, self._pace, self._rng), grace)

    def _exhaust(self, scale: int) -> None:
        """Go through all rows of the goals that read few inputs."""
        most = min(
            MAX_EXHAUSTIVE_INPUTS, (64 * scale * _CHEAP_ROWS // (self.miter.terms + 1)).bit_length() - 1
        )
        for goals in _groups(self.miter.supports(max(most, 0)), scale * _GROUPS):
            self._pace.progress("going through rows", 0)
            self._apply(Exhaustive(goals))

    def _lower(self, scale: int) -> None:
        """Turn wide neurons into gates, whose inner signals make for shorter proofs, and sweep those."""
        terms = sum([len(neuron.fanins) for neuron in self.miter.neurons if is_wide(neuron)])
        if 0 < terms <= min(scale * _GATE_TERMS, _MOST_GATE_TERMS):
            self._apply(Gates(WIDE))
            self._sweep(scale)

    def _refute(self, scale: int) -> None:
        """Hand all that is left to a general SAT solver."""
        if any(map(is_wide, self.miter.neurons)):
            return
        goals = [*self.miter.outputs]
        self._pace.progress("solving what is left", 0)
        with Solver(formula_of(self.miter, goals, self._pace).clauses, proof=True) as solver:
            answer = solver.solve(conflicts=scale * _SOLVER_CONFLICTS, deadline=self._pace.deadline)
            if answer is Answer.SAT:
                raise GoalFires(solver.values(range(FIRST_INPUT, self.miter.first_neuron)))
            if answer is Answer.UNSAT:
                self._apply(Refutation(goals, solver.lemmas()))


def _groups(supports: Mapping[str, frozenset[int]], most: int) -> list[list[str]]:
    """Up to `most` groups of goals. The first goal of a group reads all the inputs of the others."""
    groups: dict[frozenset[int], list[str]] = {}
    for goal, support in sorted(supports.items(), key=lambda entry: -len(entry[1])):
        wider = next((other for other in groups if support <= other), support)
        if wider in groups or len(groups) < most:
            groups.setdefault(wider, []).append(goal)
    return [*groups.values()][::-1]
