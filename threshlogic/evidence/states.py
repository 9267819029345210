"""Go through every state that a machine can reach, breadth first, with every row of inputs in each.

This decides questions with few states and inputs, however the states are coded and however deep
they lie. A machine is what `induction.machine_of` gives.
"""

from __future__ import annotations

from collections.abc import Generator

import numpy as np

from threshlogic.errors import ProofError
from threshlogic.logic.bits import counting_columns, pack, rows_of, unpack
from threshlogic.network.network import Network
from threshlogic.network.simulation import simulate_columns

MAX_INPUTS = 16
MAX_STATE_BYTES = 1 << 29
_BYTES_PER_STATE = 250  # besides its bits
_BATCH_ROWS = 1 << 14

Run = list[list[int]]
"""A row of inputs for each tick."""


class TooManyStates(ProofError):
    def __init__(self) -> None:
        super().__init__("there are too many states or inputs to go through")


def visit(machine: Network) -> Generator[tuple[int, int], None, Run | None]:
    """Returns a shortest run to a fault, or None if there is none.

    Before each batch, yields how many ticks are known to have no fault, and how many rows come next.
    """
    width = len(machine.inputs)
    if width > MAX_INPUTS:
        raise TooManyStates
    frontier = [np.packbits([delay.initial for delay in machine.delays] + [0]).tobytes()]
    origins: dict[bytes, tuple[bytes, int] | None] = {frontier[0]: None}  # the state and row before
    ticks, step = 0, max(1, _BATCH_ROWS >> width)
    while frontier:
        reached = []
        for states in (frontier[start : start + step] for start in range(0, len(frontier), step)):
            if len(origins) * (_BYTES_PER_STATE + len(states[0])) > MAX_STATE_BYTES:
                raise TooManyStates
            yield ticks, len(states) << width
            faults, successors = _successors(machine, states)
            if faults:
                row, at = divmod((faults & -faults).bit_length() - 1, len(states))
                return _run(origins, (states[at], row), width)
            for state, number in successors:
                if state not in origins:
                    origins[state] = states[number % len(states)], number // len(states)
                    reached.append(state)
        frontier, ticks = reached, ticks + 1
    return None


def check_states(machine: Network) -> None:
    """Raise `ProofError` unless no run has a fault."""
    visitor = visit(machine)
    try:
        while True:
            next(visitor)
    except StopIteration as end:
        if end.value is not None:
            raise ProofError("the claim fails on a run") from None


def _successors(machine: Network, states: list[bytes]) -> tuple[int, list[tuple[bytes, int]]]:
    """The column of faults, and each next state with a case that leads to it. Cases go row by row."""
    count, width, delays = len(states), len(machine.inputs), len(machine.delays)
    cases = count << width
    bits = np.unpackbits(np.frombuffer(b"".join(states), np.uint8).reshape(count, -1), axis=1, count=delays)
    inputs = np.repeat(unpack(counting_columns(width), 1 << width).T, count, axis=1)
    columns = pack(np.vstack([inputs, np.tile(bits.T, 1 << width)]).T)
    values = simulate_columns(machine, columns, cases)
    fault, last, *state = (values[signal] for signal in machine.sinks)
    after = unpack([*state, last], cases)  # the last bit of a state that is kept is 0
    going = np.flatnonzero(after[:, -1] == 0)
    packed = np.ascontiguousarray(np.packbits(after, axis=1)[going])
    keys = packed.view(f"V{packed.shape[1]}").ravel().tolist()
    return fault, [*dict(zip(keys[::-1], going[::-1].tolist())).items()]


def _run(origins: dict[bytes, tuple[bytes, int] | None], step: tuple[bytes, int] | None, width: int) -> Run:
    numbers = []
    while step is not None:
        numbers.append(step[1])
        step = origins[step[0]]
    run: Run = rows_of(numbers[::-1], width).tolist()
    return run
