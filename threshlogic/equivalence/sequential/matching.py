"""Register matching (van Eijk, 2000): find the delays that are always equal, opposite or constant.

All delays start in one class. Simulation splits the classes, and so does each state that meets the
matches but leads to one that does not. What is left is the largest set of matches that proves itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from threshlogic.equivalence.prover import decide
from threshlogic.equivalence.sweep import sweep
from threshlogic.evidence.induction import CONSTANT, Induction, closed, induction_miter, tick_miter
from threshlogic.evidence.lemmas import check_log
from threshlogic.evidence.miter import rebuild
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.question import Question, delays_of
from threshlogic.evidence.stages import MAX_GATE_FANIN, Gates
from threshlogic.evidence.states import Run
from threshlogic.logic.bits import pack, random_columns
from threshlogic.network.composition import cone
from threshlogic.network.network import Network
from threshlogic.network.neuron import FALSE
from threshlogic.network.simulation import simulate_columns

Matches = list[int]

_ROWS = 1024
_FIRST_PATIENCE, _PATIENCE = 24, 3  # ticks that split nothing, after which a simulation ends
_SWEEP_CONFLICTS = 2000
_SWEPT_TERMS = 2000  # a smaller machine is not worth loading numba for


def twins(question: Question) -> Matches | None:
    """The match of two sides whose delays have the same names, or else come in equal numbers."""
    ours, theirs = ([delay.name for delay in delays_of(side)] for side in (question.left, question.right))
    if question.holds or len(ours) != len(theirs):
        return None
    place = {name: number for number, name in enumerate(ours)}
    return [*range(len(ours)), *map(place.__getitem__, theirs if place.keys() == set(theirs) else ours)]


class Matcher:
    def __init__(self, question: Question, pace: Pace) -> None:
        self._question, self._pace = question, pace
        self._machine = closed(question, rebuild(tick_miter(question), pace))
        self._start = [delay.initial for delay in question.delays]
        self._rng = np.random.default_rng(0)
        self.failing: Run | None = None  # a run to a fault that simulation met, perhaps not a shortest one

    def simulated(self) -> Matches:
        """The matches that hold on random runs."""
        state = [value * ((1 << _ROWS) - 1) for value in self._start]
        return self._simulate([CONSTANT] * len(state), state, [], _FIRST_PATIENCE, real=True)

    def inductive(self, matches: Matches) -> Matches:
        """As many of the matches as prove each other, or are not refuted with a little effort."""
        while True:
            miter = induction_miter(self._question, Induction(matches))
            goals = [name for name in miter.outputs if name.startswith("delay ")]
            self._pace.progress("matching delays", 1 - len(goals) / len(matches))
            row = decide(miter.only(goals), self._pace, rounds=1).row
            self._pace.check()
            if row is None:
                return matches
            near = self._near(row)
            state, inputs = self._meeting(matches, near[: len(matches)]), near[len(matches) :]
            matches = self._simulate(matches, state, [inputs], _PATIENCE)

    def guessed(self, simulated: Matches, proved: Matches) -> Matches:
        """The simulated matches. Unproved constants may only be slow, so they pair up by name instead."""
        shared = {match for number, match in enumerate(proved) if match != number}
        first: dict[object, int] = {(CONSTANT, CONSTANT): CONSTANT}
        return [
            first.setdefault((CONSTANT, proof if proof in shared else delay.name), number)
            if match == CONSTANT
            else match
            for number, (delay, match, proof) in enumerate(zip(self._question.delays, simulated, proved))
        ]

    def split_by(self, matches: Matches, run: Run) -> Matches:
        """The matches that hold on a run, and on random ones that go on from it."""
        ones = (1 << _ROWS) - 1
        given = [[bit * ones for bit in row] for row in run]
        return self._simulate(matches, [value * ones for value in self._start], given, _PATIENCE, real=True)

    def machine(self, matches: Matches) -> Network:
        """The machine with matched delays and equal signals merged. A match that breaks is a fault."""
        tick, pace = rebuild(tick_miter(self._question, matches), self._pace), self._pace
        if tick.terms > _SWEPT_TERMS:
            tick = Gates(MAX_GATE_FANIN).apply(tick, pace)
            assert tick.flat is not None
            log = sweep(replace(tick, outputs={"": FALSE}), _SWEEP_CONFLICTS, pace, self._rng).log
            tick = rebuild(tick, pace, check_log(tick.flat, log, pace))
        return cone(closed(self._question, tick), "fault", "last")

    def _near(self, row: Sequence[int]) -> list[int]:
        """Columns with this row first, and then rows that differ from it ever more."""
        odds = np.geomspace(0.5 / len(row), 0.5, _ROWS)[:, None] * (np.arange(_ROWS) > 0)[:, None]
        return pack((self._rng.random((_ROWS, len(row)), np.float32) < odds) ^ np.array(row, np.bool_))

    def _meeting(self, matches: Matches, state: list[int]) -> list[int]:
        away, ones = [*self._away(state), 0], (1 << _ROWS) - 1  # the 0 is where CONSTANT points
        return [away[match] ^ value * ones for match, value in zip(matches, self._start)]

    def _away(self, state: list[int]) -> list[int]:
        return [column ^ value * ((1 << _ROWS) - 1) for column, value in zip(state, self._start)]

    def _simulate(
        self, matches: Matches, state: list[int], given: list[list[int]], patience: int, real: bool = False
    ) -> Matches:
        """Split the classes by runs from some states, on some given inputs and then on random ones."""
        machine, alive, history, quiet = self._machine, (1 << _ROWS) - 1, list[list[int]](), 0
        while alive and quiet < patience:
            self._pace.check()
            if len(history) < len(given):
                history.append(given[len(history)])
            else:
                history.append(random_columns(len(machine.inputs), _ROWS, self._rng))
                quiet += 1
            values = simulate_columns(machine, history[-1] + state, _ROWS)
            fault, last, *state = (values[signal] for signal in machine.sinks)
            if real and fault & alive and len(history) <= len(self.failing or history):
                at = (fault & alive).bit_length() - 1
                self.failing = [[column >> at & 1 for column in row] for row in history]
            alive &= ~last
            first = {(CONSTANT, 0): CONSTANT}
            keys = zip(matches, (column & alive for column in self._away(state)))
            split = [first.setdefault(key, number) for number, key in enumerate(keys)]
            if split != matches:
                matches, quiet = split, 0
        return matches
