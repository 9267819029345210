"""List the reachable states by SAT, breadth first. It suits few states with too many inputs to try."""

from __future__ import annotations

from threshlogic.equivalence.sequential.engine import Engine, Safe, Unrolling
from threshlogic.evidence.pacing import Pace
from threshlogic.network.network import Network

_MOST_BITS = 1 << 19  # in all the states listed

State = tuple[int, ...]


def list_states(machine: Network, pace: Pace) -> Engine:
    with Unrolling(machine, pace) as ticks:
        frame, start = ticks.tick(), tuple(delay.initial for delay in machine.delays)
        origins: dict[State, tuple[State, list[int]] | None] = {start: None}  # the state and row before
        ticks.formula.add(frame.fault, *(-literal for literal in _literals(start, frame.next)))
        frontier, checked = [start], 0
        while frontier:
            reached = []
            for state in frontier:
                here = _literals(state, frame.state)
                if (yield from ticks.possible([*here, frame.fault], checked)):
                    run = [ticks.solver.values(frame.inputs)]
                    while origin := origins[state]:
                        state = origin[0]
                        run.append(origin[1])
                    return run[::-1]
                while (yield from ticks.possible([*here, -frame.fault, -frame.last], checked)):
                    if len(origins) * len(start) > _MOST_BITS:
                        return None
                    reached.append(new := tuple(ticks.solver.values(frame.next)))
                    origins[new] = state, ticks.solver.values(frame.inputs)
                    ticks.formula.add(frame.fault, *(-literal for literal in _literals(new, frame.next)))
            frontier, checked = reached, checked + 1
    numbers = [int(delay.name) + 1 for delay in machine.delays]
    return Safe(within=[_literals(state, numbers) for state in origins])


def _literals(state: State, variables: list[int]) -> list[int]:
    return [variable if value else -variable for variable, value in zip(variables, state)]
