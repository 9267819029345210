"""Learn an invariant by property-directed reachability (Bradley, 2011; Eén, Mishchenko and Brayton, 2011).

Level k holds cubes of states that no run reaches within k ticks. A state with a fault is traced back
until it is reached, or some cube on the way has no predecessor and joins a level. Once all cubes of a
level move on to the next, they are an invariant. Nothing is traced forward, so a run is a shortest one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from typing import NamedTuple, TypeVar

from threshlogic.equivalence.sequential.engine import Engine, Report, Safe, Unrolling
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.states import Run
from threshlogic.network.network import Network

Result = TypeVar("Result")
Search = Generator[Report, None, Result]
Cube = frozenset[int]  # d + 1 says that the machine's delay d is 1, and its negative that it is 0

_SPENT_SWITCHES = 1000  # after so many clauses that served one question, the solver is made anew
_MOST_FAILED_DROPS = 12  # in a row


class _Obligation(NamedTuple):
    """From any state of the cube, this row of inputs leads to the obligation before it, or to a fault."""

    cube: Cube
    row: list[int]


def learn_invariant(machine: Network, pace: Pace) -> Engine:
    with ExitStack() as stack:
        return (yield from _Learner(machine, pace, stack).run())


class _Learner:
    def __init__(self, machine: Network, pace: Pace, stack: ExitStack) -> None:
        self._machine, self._pace, self._stack = machine, pace, stack
        self._start = Cube(d if delay.initial else -d for d, delay in enumerate(machine.delays, 1))
        self._levels: list[list[Cube]] = [[]]  # level 0 is the initial state instead
        self._uses = Counter[int]()
        self._spent = self._temporary = 0
        self._asked: list[int] = []
        self._renew()

    def run(self) -> Engine:
        while True:
            top = len(self._levels) - 1
            while (yield from self._possible(top, [self._frame.fault])):
                if run := (yield from self._trace_back((yield from self._widened([-self._frame.fault])))):
                    return run
            self._levels.append([])
            self._switches.append(self._ticks.formula.variable())
            for level in range(1, top + 1):
                for cube in [*self._levels[level]]:
                    if cube in self._levels[level] and not (yield from self._is_entered(cube, level + 1)):
                        self._block(cube, level + 1)
                if not self._levels[level]:
                    numbers = [int(delay.name) + 1 for delay in self._machine.delays]
                    cubes = [cube for later in self._levels[level:] for cube in later]
                    return Safe([sorted(_literals(cube, numbers), key=abs) for cube in cubes])

    def _trace_back(self, first: _Obligation) -> Search[Run | None]:
        """Block a cube at the top level, or return the run that reaches it."""
        path, top = [first], len(self._levels) - 1
        while path:
            cube, level = path[-1].cube, top + 1 - len(path)
            if level == 0:
                return [obligation.row for obligation in reversed(path)]
            if (yield from self._is_entered(cube, level)):
                leaves = [-literal for literal in _literals(cube, self._frame.next)]
                path.append((yield from self._widened([*leaves, self._frame.last])))
                continue
            cube = yield from self._generalised(self._needed(cube), level)
            while level < top and not (yield from self._is_entered(cube, level + 1)):
                level += 1
            self._block(cube, level)
            path.pop()
        return None

    def _generalised(self, cube: Cube, level: int) -> Search[Cube]:
        """Drop literals, the least used first, while the cube still has no way in."""
        failures = 0
        for literal in sorted(cube, key=lambda literal: (self._uses[abs(literal)], literal)):
            smaller = cube - {literal}
            if literal in cube and not smaller <= self._start and failures < _MOST_FAILED_DROPS:
                if (yield from self._is_entered(smaller, level)):
                    failures += 1
                else:
                    cube, failures = self._needed(smaller), 0
        return cube

    def _is_entered(self, cube: Cube, level: int) -> Search[bool]:
        """Whether a run can go into the cube from a state outside it that the level before allows."""
        if self._spent > _SPENT_SWITCHES + len(self._machine.neurons):
            self._renew()
        outside = self._once([-literal for literal in _literals(cube, self._frame.state)])
        self._asked = [outside, -self._frame.last, *_literals(cube, self._frame.next)]
        return (yield from self._possible(level - 1, self._asked))

    def _needed(self, cube: Cube) -> Cube:
        """The part of a cube that has just been shown to have no way in. It excludes the initial state."""
        core = self._ticks.solver.core(self._asked)
        part = Cube(own for own, literal in zip(cube, _literals(cube, self._frame.next)) if literal in core)
        return part | {min(cube - self._start)} if part <= self._start else part

    def _widened(self, otherwise: list[int]) -> Search[_Obligation]:
        """The solver's last row, and a cube around its state where that row falsifies `otherwise`."""
        frame, solver = self._frame, self._ticks.solver
        variables = frame.inputs + frame.state
        values = solver.values(variables)
        literals = [variable if value else -variable for variable, value in zip(variables, values)]
        asked = [self._once(otherwise), *literals]
        possible = yield from self._ticks.possible(asked)
        assert not possible
        core, state = solver.core(asked), literals[len(frame.inputs) :]
        cube = Cube(d if literal > 0 else -d for d, literal in enumerate(state, 1) if literal in core)
        return _Obligation(cube, values[: len(frame.inputs)])

    def _possible(self, level: int, literals: list[int]) -> Search[bool]:
        allowed = self._switches[level:] if level else _literals(self._start, self._frame.state)
        return self._ticks.possible([*allowed, *literals], checked=len(self._levels) - 1)

    def _once(self, clause: list[int]) -> int:
        """A literal that switches a clause on. The one before is switched off for good."""
        formula = self._ticks.formula
        formula.add(-self._temporary)
        self._temporary, self._spent = formula.variable(), self._spent + 1
        formula.add(-self._temporary, *clause)
        return self._temporary

    def _block(self, cube: Cube, level: int) -> None:
        for cubes in self._levels[1 : level + 1]:
            cubes[:] = [other for other in cubes if not cube <= other]
        self._levels[level].append(cube)
        self._uses.update(map(abs, cube))
        self._exclude(cube, level)

    def _exclude(self, cube: Cube, level: int) -> None:
        self._ticks.formula.add(-self._switches[level], *(-x for x in _literals(cube, self._frame.state)))

    def _renew(self) -> None:
        self._stack.close()
        self._ticks = self._stack.enter_context(Unrolling(self._machine, self._pace))
        self._frame, self._spent = self._ticks.tick(), 0
        self._temporary = self._ticks.formula.variable()
        self._switches = [self._ticks.formula.variable() for _ in self._levels]
        for level, cubes in enumerate(self._levels):
            for cube in cubes:
                self._exclude(cube, level)


def _literals(cube: Cube, of_delay: Sequence[int]) -> list[int]:
    return [of_delay[own - 1] if own > 0 else -of_delay[-own - 1] for own in cube]
