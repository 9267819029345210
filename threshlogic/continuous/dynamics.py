"""The equations of a timed network, and their solution by scipy.

Many copies of a network, each with its own weights, τ and inputs, are solved as one system: copy c of
signal s has the place s·copies + c. The state holds the potentials of the cells with τ > 0; instant
cells are worked out from it, level by level. The solver starts anew at every corner of an input, so it
can neither step over a short pulse nor smear a jump.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from threshlogic.continuous.activations import Activation
from threshlogic.continuous.reals import LARGEST, Indices, Reals
from threshlogic.continuous.stimuli import Drive
from threshlogic.continuous.wiring import Wiring
from threshlogic.errors import InputError
from threshlogic.extras import require
from threshlogic.network.ordering import topological_order

_STIFF_RATIO = 300  # of the largest τ to the least
_STIFF_LENGTH = 10_000  # of a run, in units of the least τ
_PATIENCE = 50  # how long a loop may take to come to rest, in units of the largest τ
_MOST_STEPS = 200_000  # between two corners, apart from those that the run's length calls for
_AT_REST = 1e-3  # the share of its potential that a cell may still have to go


class Step(NamedTuple):
    start: float
    end: float
    states: Callable[[Reals], Reals]  # from times to (state, times)
    inputs: Callable[[Reals], Reals]  # from times to (inputs·copies, times)
    ends_span: bool


class _Group(NamedTuple):
    """Cells that are worked out together."""

    places: Indices
    weights: Any  # a sparse (places, all places) matrix
    kinds: list[tuple[Activation, Indices]]  # the places of those with each activation


class System:
    """`weights` are (wires, copies) and `tau` is (signals, copies). The same cells are instant in all."""

    def __init__(self, wiring: Wiring, weights: Reals | None = None, tau: Reals | None = None) -> None:
        require("scipy", "analog", "simulating in time")
        from scipy.sparse import csr_array

        self.wiring = wiring
        self._weights = wiring.weight[:, None] if weights is None else weights
        self.copies = self._weights.shape[1]
        self._size = len(wiring.names) * self.copies
        wires = self.places(wiring.reader), self.places(wiring.source)
        self._matrix = csr_array((self._weights.ravel(), wires), (self._size, self._size))
        self._timed = self._group(np.flatnonzero(wiring.tau).tolist())
        self._instant = [self._group(level) for level in _instant_levels(wiring)]
        taus = np.repeat(wiring.tau, self.copies) if tau is None else tau.ravel()
        self._tau: Reals = taus[self._timed.places]
        self._inputs = slice(self.copies, wiring.first_cell * self.copies)
        self.slowest = float(self._tau.max(initial=0.0))
        self.fastest = float(self._tau.min(initial=math.inf))
        self.came_to_rest = False

    def places(self, signals: Any) -> Indices:
        return np.add.outer(np.asarray(signals, np.intp) * self.copies, np.arange(self.copies)).ravel()

    def _group(self, signals: list[int]) -> _Group:
        kinds = defaultdict(list)
        for signal in signals:
            kinds[self.wiring.activations[signal]].append(signal)
        places = self.places(signals)
        return _Group(places, self._matrix[places], [(f, self.places(each)) for f, each in kinds.items()])

    def starting_state(self, inputs: Reals, from_rest: bool = False) -> Reals:
        """The state on (inputs, copies or 1) values."""
        return self.wiring.starting_potentials(inputs, self._weights, from_rest).ravel()[self._timed.places]

    def signals(self, inputs: Reals, state: Reals) -> tuple[Reals, Reals]:
        """The potential and the value at every place. Both arguments may have a last axis of times."""
        potentials = np.ones((self._size, *state.shape[1:]))
        potentials[self._inputs], potentials[self._timed.places] = inputs, state
        values = potentials.copy()
        for group in (self._timed, *self._instant):
            if group is not self._timed:
                potentials[group.places] = group.weights @ values
            for activation, places in group.kinds:
                values[places] = activation(potentials[places])
        return potentials, values

    def potentials(self, signals: Indices, inputs: Reals, states: Reals) -> Reals:
        """The (signals, copies, times) potentials of some signals."""
        places = self.places(signals)
        if self.wiring.tau[signals].all():
            found = states[self._timed.places.searchsorted(places)]
        else:
            found = self.signals(inputs, states)[0][places]
        return found.reshape(len(signals), self.copies, -1)

    def rate(self, inputs: Reals, state: Reals) -> Reals:
        pull: Reals = self._timed.weights @ self.signals(inputs, state)[1] - state
        return pull / self._tau

    def jacobian(self, inputs: Reals, state: Reals) -> Any:
        from scipy.sparse import diags_array, eye_array

        potentials, slopes = self.signals(inputs, state)[0], np.zeros(self._size)
        for group in (self._timed, *self._instant):
            for activation, places in group.kinds:
                slopes[places] = np.nan_to_num(activation.derivative(potentials[places]))
        identity = eye_array(self._size, format="csc")
        by_state = (diags_array(slopes) @ identity[:, self._timed.places]).tocsr()  # d value / d state
        for group in self._instant:
            inner = diags_array(slopes[group.places]) @ group.weights @ by_state
            by_state = by_state + identity[:, group.places] @ inner
        return diags_array(1 / self._tau) @ (self._timed.weights @ by_state - eye_array(len(state)))

    def solver_for(self, drive: Drive) -> str:
        length = drive.corners[-1]
        stiff = self.slowest >= _STIFF_RATIO * self.fastest or length >= _STIFF_LENGTH * self.fastest
        return "BDF" if stiff else "RK45"

    def steps(self, drive: Drive, state: Reals, accuracy: float) -> Iterator[Step]:
        """Solve the equations. `drive` has a stimulus for each input, or for each copy of each."""
        corners, solver_name, stride = drive.corners.tolist(), self.solver_for(drive), None
        if drive.end is None:
            patience = _PATIENCE * (1 if self.wiring.in_loops else len(self.wiring.names))
            corners.append(corners[-1] + (patience * self.slowest or corners[-1] / 4 or 1.0))
        for span, (start, end) in enumerate(pairwise(corners)):
            inputs = self._for_copies(drive.within(span), len(drive.before))
            longest = min(drive.shortest_period / 8, 2 * self.fastest if solver_name == "RK45" else math.inf)
            if not len(state):
                yield from _stateless_steps(start, end, longest, inputs)
                continue
            solver = self._solver(solver_name, inputs, state, end - start, start, longest, stride, accuracy)
            until_rest = drive.end is None and span == len(corners) - 2
            for count in range(_MOST_STEPS + int(min(1e9, 100 * (end - start) / longest))):
                self._advance(solver, start)
                state, dense = solver.y, solver.dense_output()
                done = solver.status == "finished"
                now = end if done else start + solver.t
                done = done or (until_rest and count % 4 == 3 and self._rests(inputs, now, state))
                yield Step(start + solver.t_old, now, lambda t, d=dense, s=start: d(t - s), inputs, done)  # type: ignore[misc]
                if done:
                    break
            else:
                raise InputError(
                    f"the solver is stuck at time {now:.6g}, after {count + 1:,} steps; "
                    "a step activation or a very large gain in a loop makes cells chatter"
                )
            stride = solver.h_abs if solver_name == "RK45" else None
        self.came_to_rest = not len(state) or self._rests(inputs, now, state)

    def _for_copies(self, inputs: Callable[[Reals], Reals], count: int) -> Callable[[Reals], Reals]:
        if count == self._inputs.stop - self._inputs.start:
            return inputs
        return lambda times: inputs(times).repeat(self.copies, axis=0)

    def _solver(
        self,
        name: str,
        inputs: Callable[[Reals], Reals],
        state: Reals,
        length: float,
        start: float,
        longest: float,
        stride: float | None,
        accuracy: float,
    ) -> Any:
        """Its clock starts at 0, so that a late corner leaves all digits for a fast cell."""
        from scipy import integrate

        def at(function: Callable[[Reals, Reals], Any]) -> Callable[[float, Reals], Any]:
            return lambda time, state: function(inputs(np.array([start + time]))[:, 0], state)

        options = (
            {"jac": at(self.jacobian)}
            if name == "BDF"
            else {"first_step": min(stride or self.fastest / 100, length)}
        )
        return getattr(integrate, name)(
            at(self.rate), 0.0, state, length, max_step=longest, rtol=accuracy, atol=accuracy, **options
        )

    def _advance(self, solver: Any, start: float) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            message = solver.step()
        if not np.abs(solver.y).max() < LARGEST:
            name = self.wiring.names[self._timed.places[np.abs(solver.y).argmax()] // self.copies]
            raise InputError(f"the potential of {name} grows without bound, by time {start + solver.t:.6g}")
        if solver.status == "failed":
            raise InputError(f"the solver failed at time {start + solver.t:.6g}: {message}")

    def _rests(self, inputs: Callable[[Reals], Reals], time: float, state: Reals) -> bool:
        to_go = np.abs(self.rate(inputs(np.array([time]))[:, 0], state)) * self._tau
        return bool((to_go <= _AT_REST * (np.abs(state) + _AT_REST)).all())


def _instant_levels(wiring: Wiring) -> list[list[int]]:
    reads = {signal: sources for signal, sources in wiring.reads.items() if not wiring.tau[signal]}
    level: dict[int, int] = {}
    levels = defaultdict(list)
    for signal in topological_order(reads):
        level[signal] = 1 + max((level.get(source, 0) for source in reads[signal]), default=0)
        levels[level[signal]].append(signal)
    return [levels[each] for each in sorted(levels)]


def _stateless_steps(
    start: float, end: float, longest: float, inputs: Callable[[Reals], Reals]
) -> Iterator[Step]:
    times = np.linspace(start, end, 2 + int((end - start) / longest)).tolist()
    for low, high in pairwise(times):
        yield Step(low, high, lambda times: np.empty((0, len(times))), inputs, high == end)
