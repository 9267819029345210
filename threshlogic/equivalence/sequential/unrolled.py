"""Searches over ticks laid end to end: bounded model checking, and the step of k-induction."""

from __future__ import annotations

from threshlogic.equivalence.sequential.engine import Engine, Report, Safe, Unrolling
from threshlogic.evidence.pacing import Pace
from threshlogic.network.network import Network

_MOST_VARIABLES = 1_000_000
_MOST_TICKS = 100_000
_MOST_DEPTH = 100


def bounded_search(machine: Network, pace: Pace) -> Engine:
    """Look for a fault on each tick in turn. It can never show that there is none."""
    with Unrolling(machine, pace) as ticks:
        state, inputs = ticks.start, list[int]()
        for number in range(_MOST_TICKS):
            yield Report(5 * machine.metrics.wires, number)
            if ticks.formula.variables > _MOST_VARIABLES:
                break
            frame = ticks.tick(state)
            state = frame.next
            inputs += frame.inputs
            if (yield from ticks.possible([frame.fault], number)):
                values, width = ticks.solver.values(inputs), len(frame.inputs)
                return [values[tick * width : (tick + 1) * width] for tick in range(number + 1)]
            ticks.formula.add(-frame.fault)
            ticks.formula.add(-frame.last)
    return None


def induction_step(machine: Network, pace: Pace) -> Engine:
    """Find a k such that k ticks with no fault, from any state, are followed by another.

    That leaves the base, the first k ticks of a run, to whoever proves the result.
    """
    with Unrolling(machine, pace) as ticks:
        state = None
        for depth in range(_MOST_DEPTH):
            yield Report(5 * machine.metrics.wires)
            if ticks.formula.variables > _MOST_VARIABLES // 4:
                break
            frame = ticks.tick(state)
            state = frame.next
            if not (yield from ticks.possible([frame.fault])):
                return Safe(depth=depth)
            ticks.formula.add(-frame.fault)
            ticks.formula.add(-frame.last)
    return None
