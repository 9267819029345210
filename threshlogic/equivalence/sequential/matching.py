"""Register matching (van Eijk, 2000): find the delays that are always equal, opposite or constant.

All delays start in one class. Simulation splits the classes, and so does each state that meets the
matches but leads to one that does not. What is left is the largest set of matches that proves itself.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import xor

import numpy as np

from threshlogic.equivalence.prover import decide
from threshlogic.equivalence.sequential.running import ALL, LARGE_TERMS, RUNS, Moment, Runner
from threshlogic.equivalence.sweep import sweep
from threshlogic.evidence.induction import CONSTANT, Induction, closed, induction_miter, tick_miter
from threshlogic.evidence.lemmas import check_log
from threshlogic.evidence.miter import rebuild
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.question import Question
from threshlogic.evidence.stages import MAX_GATE_FANIN, Gates
from threshlogic.evidence.states import Run
from threshlogic.logic.bits import pack
from threshlogic.network.composition import cone
from threshlogic.network.network import Network
from threshlogic.network.neuron import FALSE

Matches = list[int]

_FIRST_PATIENCE, _PATIENCE = 24, 3  # ticks that split nothing, after which a simulation ends
_SWEEP_CONFLICTS = 2000


def twins(question: Question) -> Matches | None:
    """The match of two sides whose delays have the same names, or else come in equal numbers."""
    ours, theirs = ([delay.name for delay in side.delays] for side in (question.left, question.right))
    if question.holds or len(ours) != len(theirs):
        return None
    place = {name: number for number, name in enumerate(ours)}
    return [*range(len(ours)), *map(place.__getitem__, theirs if place.keys() == set(theirs) else ours)]


class Matcher:
    def __init__(self, question: Question, runner: Runner, pace: Pace) -> None:
        self._question, self._runner, self._pace = question, runner, pace

    def simulated(self) -> Matches:
        """The matches that hold on random runs."""
        start = self._runner.start
        return self._split([CONSTANT] * len(start), self._runner.runs(start), _FIRST_PATIENCE)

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
            matches = self._split(matches, self._runner.runs(state, [inputs]), _PATIENCE)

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
        given = [[bit * ALL for bit in row] for row in run]
        return self._split(matches, self._runner.runs(self._runner.start, given), len(run) + _PATIENCE)

    def machine(self, matches: Matches) -> Network:
        """The machine with matched delays and equal signals merged. A match that breaks is a fault."""
        tick, pace = rebuild(tick_miter(self._question, matches), self._pace), self._pace
        if tick.terms > LARGE_TERMS:
            tick = Gates(MAX_GATE_FANIN).apply(tick, pace)
            assert tick.flat is not None
            log = sweep(replace(tick, outputs={"": FALSE}), _SWEEP_CONFLICTS, pace, self._runner.rng).log
            tick = rebuild(tick, pace, check_log(tick.flat, log, pace))
        return cone(closed(self._question, tick), "fault", "last")

    def _near(self, row: Sequence[int]) -> list[int]:
        """Columns with this row first, and then rows that differ from it ever more."""
        odds = np.geomspace(0.5 / len(row), 0.5, RUNS)[:, None] * (np.arange(RUNS) > 0)[:, None]
        return pack((self._runner.rng.random((RUNS, len(row)), np.float32) < odds) ^ np.array(row, np.bool_))

    def _meeting(self, matches: Matches, state: list[int]) -> list[int]:
        """The states with each delay's value taken from its match."""
        away = [*map(xor, state, self._runner.start), 0]  # the 0 is where CONSTANT points
        return [away[match] ^ initial for match, initial in zip(matches, self._runner.start)]

    def _split(self, matches: Matches, moments: Iterator[Moment], patience: int) -> Matches:
        quiet = 0
        for state, alive, _ in moments:
            first = {(CONSTANT, 0): CONSTANT}
            keys = zip(matches, (away & alive for away in map(xor, state, self._runner.start)))
            split = [first.setdefault(key, number) for number, key in enumerate(keys)]
            matches, quiet = split, quiet + 1 if split == matches else 0
            if quiet >= patience:
                break
        return matches
