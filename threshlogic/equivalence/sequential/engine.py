"""What the searches over a machine share. Each is a generator, so that they can take turns.

A machine is a network with the outputs `fault` and `last` (see `evidence.induction`).
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import NamedTuple, Self

from threshlogic.evidence.formula import FALSE, TRUE, Formula
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.states import Run
from threshlogic.network.network import Network
from threshlogic.solvers.encoding import encode_network
from threshlogic.solvers.sat import Answer, Solver

_SLICE_CONFLICTS = 2000


class Report(NamedTuple):
    work: float  # since the last report, in about microseconds, but counted with no clock
    checked: int = 0  # no run of this many ticks has a fault


class Safe(NamedTuple):
    """Why no run has a fault: see `Induction`. Cubes go by the numbers that are the delays' names."""

    cubes: Sequence[Sequence[int]] = ()
    depth: int = 0
    within: Sequence[Sequence[int]] = ()


Engine = Generator[Report, None, Run | Safe | None]
"""Returns a shortest run to a fault, a reason why there is none, or None on giving up."""


class Frame(NamedTuple):
    """The literals of one tick."""

    inputs: list[int]
    state: list[int]
    fault: int
    last: int
    next: list[int]


class Unrolling:
    """A solver to which ticks of a machine are added."""

    def __init__(self, machine: Network, pace: Pace) -> None:
        self.machine = machine
        self.formula = Formula()
        self.solver = Solver()
        self._pace = pace
        self._counted = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.solver.__exit__()

    @property
    def start(self) -> list[int]:
        return [TRUE if delay.initial else FALSE for delay in self.machine.delays]

    def tick(self, state: list[int] | None = None) -> Frame:
        """Add a tick from some state, or from any."""
        inputs = [self.formula.variable() for _ in self.machine.inputs]
        if state is None:
            state = [self.formula.variable() for _ in self.machine.delays]
        signals = encode_network(self.formula, self.machine, inputs + state)
        fault, last, *following = (signals[signal] for signal in self.machine.sinks)
        return Frame(inputs, state, fault, last, following)

    def possible(self, assumptions: Sequence[int], checked: int = 0) -> Generator[Report, None, bool]:
        """Whether the formula can hold with some literals true."""
        work = 3.0 * len(self.formula.clauses) + len(assumptions)
        self.solver.add(self.formula.clauses)
        self.formula.clauses.clear()
        while True:
            answer = self.solver.solve(assumptions, conflicts=_SLICE_CONFLICTS, deadline=self._pace.deadline)
            before, self._counted = self._counted, self.solver.propagations
            work += 40 + (self._counted - before) / 5 + self.formula.variables / 20
            yield Report(work, checked)
            if answer is not Answer.UNKNOWN:
                return answer is Answer.SAT
            work = 0
