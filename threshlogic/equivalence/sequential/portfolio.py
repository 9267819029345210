"""Settle a question with delays. Cheap methods go first, and then the searches take turns.

A search only suggests why there is no fault. The answer "yes" rests on the checker's miter of that
induction, or on its own visit to every state.
"""

from __future__ import annotations

import math
from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, repeat

from threshlogic.equivalence.prover import decide
from threshlogic.equivalence.sequential.engine import Engine, Report, Safe
from threshlogic.equivalence.sequential.learning import learn_invariant
from threshlogic.equivalence.sequential.listing import list_states
from threshlogic.equivalence.sequential.matching import Matcher, Matches, twins
from threshlogic.equivalence.sequential.running import Runner
from threshlogic.equivalence.sequential.unrolled import bounded_search, induction_step
from threshlogic.errors import ProofError
from threshlogic.evidence.induction import Induction, induction_miter, machine_of
from threshlogic.evidence.pacing import OutOfTime, Pace
from threshlogic.evidence.question import Question
from threshlogic.evidence.rows import batch_of, compare_ticks
from threshlogic.evidence.stages import Stage
from threshlogic.evidence.states import Run, TooManyStates, visit
from threshlogic.network.network import Network

_FIRST_WORK = 100_000  # see `Report`
_EARLY_TICKS = 64  # of random runs, before any work on a proof
_GROWTH = 8  # of the work from one round to the next
_USUAL_ROUNDS = 4  # where no limit is given
_SHORTENING_WORK = 20_000_000

_Task = Generator[Report, None, bool]
"""Returns whether it settled the question."""


@dataclass
class Findings:
    checked: int = 0  # no run of this many ticks has a fault
    run: Run | None = None  # one to a fault
    methods: tuple[str, ...] = ()  # what proved that there is none
    induction: Induction | None = None
    stages: Sequence[Stage] | None = None  # the proof of its miter


def settle(question: Question, pace: Pace, rounds: int | None) -> Findings:
    """Prove that the sides never differ, or find a shortest run on which they do."""
    portfolio = _Portfolio(question, pace, rounds)
    with suppress(OutOfTime):
        portfolio.settle()
    return portfolio.found


def compared_run(question: Question, pace: Pace, rounds: int | None) -> Findings:
    """Find a run on which there is something to compare, or show that there is none."""
    if not (question.assume or question.left.dont_cares or question.right.dont_cares):
        return Findings(run=[[0] * len(question.inputs)])
    portfolio = _Portfolio(question, pace, rounds)
    portfolio.find_compared()
    return portfolio.found


class _Portfolio:
    def __init__(self, question: Question, pace: Pace, rounds: int | None) -> None:
        self._question, self._pace, self._rounds = question, pace, rounds
        timed = rounds is None and pace.deadline.remaining < math.inf
        self._budget = math.inf if timed else _FIRST_WORK * _GROWTH ** ((rounds or _USUAL_ROUNDS) - 1)
        self.found = Findings()

    def settle(self) -> None:
        question, pace = self._question, self._pace
        if self._prove(Induction(twins(question) or range(len(question.delays))), self._rounds):
            return
        whole = machine_of(question, pace)
        states = self._visiting(whole)
        if self._take_turns({states: 1}, _FIRST_WORK):
            return
        runner = Runner(question, pace)
        wandering, bounded = self._wandering(runner), self._searching(bounded_search(whole, pace), whole, [])
        early = {states: 1.0, wandering: 4.0, bounded: 1.0}
        if self._take_turns(early, _EARLY_TICKS * runner.work) or self.found.run:
            return
        bounded.close()
        matcher = Matcher(question, runner, pace)
        simulated = matcher.simulated()
        matches = matcher.inductive(simulated)
        if self._prove(Induction(matches), rounds=1):
            return
        machine = matcher.machine(matches)
        speculating = self._speculating(matcher, matcher.guessed(simulated, matches), matches)
        tasks = {states: 1.0, wandering: 1.0, speculating: 2.0}
        for search, share in {
            bounded_search: 1,
            induction_step: 0.5,
            list_states: 1,
            learn_invariant: 2,
        }.items():
            tasks[self._searching(search(machine, pace), machine, matches)] = share
        self._take_turns(tasks, self._budget)

    def find_compared(self) -> None:
        machine = machine_of(self._question, self._pace, cared=True)

        def learning() -> _Task:
            result = yield from learn_invariant(machine, self._pace)
            if isinstance(result, list):
                self.found.run = self._widened(result, machine)
            elif isinstance(result, Safe):
                self.found.methods = ("invariant",)
            return True

        states = self._visiting(machine)
        if not self._take_turns({states: 1}, _FIRST_WORK):
            self._take_turns({states: 1, learning(): 4}, self._budget)

    def _take_turns(self, shares: Mapping[_Task, float], budget: float) -> bool:
        """Run the task that is furthest behind its share of the work, until one settles the question.

        Once a failing run is known, the budget becomes that for finding a shortest one.
        """
        spent, total, found, shortening = dict.fromkeys(shares, 0.0), 0.0, self.found, False
        while spent:
            if found.run and found.checked + 1 >= len(found.run):
                return True
            if found.run and not shortening:
                budget, shortening = total + min(self._budget, _SHORTENING_WORK), True
            if total >= budget:
                break
            self._pace.check()
            task = min(spent, key=spent.__getitem__)
            try:
                work, checked = next(task)
            except StopIteration as end:
                if end.value:
                    return True
                del spent[task]
                continue
            spent[task] += work / shares[task]
            total += work
            if checked > found.checked:
                found.checked = checked
                self._pace.progress(f"no run of {checked:,} ticks fails", total / budget)
        return False

    def _visiting(self, machine: Network) -> _Task:
        visitor, wires = visit(machine), machine.metrics.wires
        try:
            while True:
                ticks, rows = next(visitor)
                yield Report(100 + wires + rows * (wires / 5000 + len(machine.delays) / 200 + 0.3), ticks)
        except TooManyStates:
            return False
        except StopIteration as end:
            if end.value is None:
                self.found.methods = ("states",)
            else:
                self._keep(self._widened(end.value, machine))
            return True

    def _wandering(self, runner: Runner) -> _Task:
        """Random runs, ever longer. One that fails is kept until a search finds a shorter."""
        for length in chain((64, 256, 1024), repeat(4096)):
            for moment in islice(runner.runs(runner.start), length):
                if moment.failing:
                    self.found.run = moment.failing
                    return False
                yield Report(runner.work)
        return False

    def _searching(self, engine: Engine, machine: Network, matches: Matches) -> _Task:
        result = yield from engine
        if isinstance(result, Safe):
            return self._conclude(matches, result)
        return result is not None and self._is_real(self._widened(result, machine))

    def _speculating(self, matcher: Matcher, matches: Matches, proved: Matches) -> _Task:
        """Prove the outputs together with matches that need more than each other. Drop those that fail."""
        while matches != proved:
            machine = matcher.machine(matches)
            yield Report(10 * self._question.left.network.metrics.wires)
            result = yield from learn_invariant(machine, self._pace)
            if isinstance(result, Safe):
                return self._conclude(matches, result)
            assert result is not None
            if self._is_real(run := self._widened(result, machine)):
                return True
            matches = matcher.split_by(matches, run)
        return False

    def _is_real(self, run: Run) -> bool:
        """Keep a run to a fault if the sides differ at its end. Else a match broke there."""
        *_, last = compare_ticks(self._question, [batch_of([row]) for row in run], self._pace.with_grace())
        if any(last.differing):
            self._keep(run)
        return any(last.differing)

    def _keep(self, shortest: Run) -> None:
        self.found.run, self.found.checked = shortest, len(shortest) - 1

    def _widened(self, run: Run, machine: Network) -> Run:
        """A machine's run with a value for each input of the question."""
        rows = [[0] * len(self._question.inputs) for _ in run]
        for column, name in enumerate(machine.inputs):
            for row, given in zip(rows, run):
                row[int(name[1:])] = given[column]
        return rows

    def _conclude(self, matches: Matches, safe: Safe) -> bool:
        return self._prove(Induction(matches, *safe), self._rounds, certain=not safe.depth)

    def _prove(self, induction: Induction, rounds: int | None, certain: bool = False) -> bool:
        """Only an induction with no base to fail can be `certain`."""
        outcome = decide(induction_miter(self._question, induction), self._pace, rounds)
        if outcome.row is not None and certain:
            raise ProofError("the checker refuted an induction that the search had found")
        if outcome.row is not None or outcome.open:
            self._pace.check()
            return False
        used = {
            "matching": [*induction.matches] != [*range(len(induction.matches))],
            "invariant": bool(induction.cubes or induction.within),
            "induction": True,
        }
        self.found.methods = tuple(name for name, is_used in used.items() if is_used)
        self.found.induction, self.found.stages = induction, outcome.stages
        return True
