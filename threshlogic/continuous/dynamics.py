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
from functools import partial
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
_MOST_STEPS = 2_000_000  # between two corners
_STINT = 2000  # steps, after which time must have moved on
_AT_REST = 1e-3  # the share of its potential that a cell may still have to go


class SolverStep(NamedTuple):
    start: float
    end: float
    states: Callable[[Reals], Reals]  # from times to (state, times)
    inputs: Callable[[Reals], Reals]  # from times to (inputs·copies, times)
    ends_span: bool


class _Span(NamedTuple):
    """The time between two corners."""

    start: float
    end: float
    inputs: Callable[[Reals], Reals]
    longest: float  # step
    until_rest: bool  # whether to stop early, once the cells are at rest

    def at(self, time: float) -> Reals:
        return self.inputs(np.array([time]))[:, 0]


class _Group(NamedTuple):
    """Cells that are worked out together."""

    places: Indices
    weights: Any  # a sparse (places, all places) matrix
    scatter: Any  # a sparse (all places, places) matrix, with a 1 for each
    kinds: list[tuple[Activation, Indices]]  # the places of those with each activation

    def scaled(self, factors: Reals) -> Any:
        """The weights, each times the factor of the place that it reads."""
        weights = self.weights.copy()
        weights.data *= factors[weights.indices]
        return weights


class System:
    """`weights` are (wires, copies) and `tau` is (signals, copies). The same cells are instant in all."""

    def __init__(self, wiring: Wiring, weights: Reals | None = None, tau: Reals | None = None) -> None:
        require("scipy", "analog", "simulating in time")
        from scipy.sparse import csr_array, diags_array, eye_array

        self.wiring = wiring
        self._weights = wiring.weight[:, None] if weights is None else weights
        self.copies = self._weights.shape[1]
        self._size = len(wiring.names) * self.copies
        wires = self.places(wiring.reader), self.places(wiring.source)
        self._matrix = csr_array((self._weights.ravel(), wires), (self._size, self._size))
        self._identity = eye_array(self._size, format="csr")
        self._timed = self._group(np.flatnonzero(wiring.tau).tolist())
        self._instant = [self._group(level) for level in _instant_levels(wiring)]
        taus = np.repeat(wiring.tau, self.copies) if tau is None else tau.ravel()
        self._tau: Reals = taus[self._timed.places]
        self._rates = diags_array(1 / self._tau, format="csr")
        self._inputs = slice(self.copies, wiring.first_cell * self.copies)
        self.slowest = float(self._tau.max(initial=0.0))
        self.fastest = float(self._tau.min(initial=math.inf))
        self.came_to_rest = False

    def places(self, signals: Any) -> Indices:
        return np.ravel(np.asarray(signals, np.intp)[:, None] * self.copies + np.arange(self.copies))

    def _group(self, signals: list[int]) -> _Group:
        places, chosen = self.places(signals), np.array(signals, np.intp)
        kinds = [(f, self.places(chosen[at])) for f, at in self.wiring.kinds(chosen).items()]
        return _Group(places, self._matrix[places], self._identity[places].T.tocsr(), kinds)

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
        potentials, slopes = self.signals(inputs, state)[0], np.zeros(self._size)
        for group in (self._timed, *self._instant):
            for activation, places in group.kinds:
                slopes[places] = np.nan_to_num(activation.derivative(potentials[places]))
        by_state = self._timed.scatter  # d potential / d state, at every place
        for group in self._instant:
            by_state = by_state + group.scatter @ (group.scaled(slopes) @ by_state)
        pull = self._timed.scaled(slopes) @ by_state
        return self._rates @ pull - self._rates

    def solver_for(self, drive: Drive) -> str:
        length = drive.corners[-1]
        stiff = self.slowest >= _STIFF_RATIO * self.fastest or length >= _STIFF_LENGTH * self.fastest
        return "BDF" if stiff else "RK45"

    def steps(self, drive: Drive, state: Reals, accuracy: float) -> Iterator[SolverStep]:
        """Solve the equations. `drive` has a stimulus for each input, or for each copy of each."""
        corners, method, stride = drive.corners.tolist(), self.solver_for(drive), self.fastest / 100
        longest = min(drive.shortest_period / 8, 2 * self.fastest if method == "RK45" else math.inf)
        if drive.end is None:
            patience = _PATIENCE * (1 if self.wiring.in_loops else len(self.wiring.names))
            corners.append(corners[-1] + (patience * self.slowest or corners[-1] / 4 or 1.0))
        for at, (start, end) in enumerate(pairwise(corners)):
            inputs = self._for_copies(drive.within(at), len(drive.before))
            span = _Span(start, end, inputs, longest, until_rest=at == len(drive.corners) - 1)
            if len(state):
                solver = self._solver(method, span, state, stride, accuracy)
                yield from self._solve(solver, span)
                state, stride = solver.y, 4 * solver.step_size
            else:
                yield from _stateless_steps(span)
        self.came_to_rest = self._rests(span.at(start + solver.t if len(state) else end), state)

    def _solve(self, solver: Any, span: _Span) -> Iterator[SolverStep]:
        stint, least_progress, milestone = _STINT + 100 * solver.n, min(self.fastest, span.longest) / 100, 0.0
        for count in range(1, _MOST_STEPS):
            self._advance(solver, span.start)
            done = solver.status == "finished"
            now = span.end if done else span.start + solver.t
            done = done or (span.until_rest and count % 4 == 0 and self._rests(span.at(now), solver.y))
            states = partial(_shifted, solver.dense_output(), span.start)
            yield SolverStep(span.start + solver.t_old, now, states, span.inputs, done)
            if done:
                return
            if count % stint == 0 and self.wiring.in_loops:
                if solver.t - milestone < least_progress:
                    raise InputError(
                        f"the cells chatter at time {now:.6g}, so that the solver cannot go on; "
                        "give the cells of a loop a smooth activation of moderate gain"
                    )
                milestone = solver.t
        raise InputError(
            f"the solver took {_MOST_STEPS:,} steps to reach time {now:.6g}; shorten the duration"
        )

    def _for_copies(self, inputs: Callable[[Reals], Reals], count: int) -> Callable[[Reals], Reals]:
        if count == self._inputs.stop - self._inputs.start:
            return inputs
        return lambda times: inputs(times).repeat(self.copies, axis=0)

    def _solver(self, method: str, span: _Span, state: Reals, stride: float, accuracy: float) -> Any:
        """Its clock starts at 0, so that a late corner leaves all digits for a fast cell."""
        from scipy.integrate import BDF, RK45

        def timed(function: Callable[[Reals, Reals], Any]) -> Callable[[float, Reals], Any]:
            return lambda time, state: function(span.at(span.start + time), state)

        length = span.end - span.start
        options = {"max_step": span.longest, "rtol": accuracy, "atol": accuracy}
        if method == "BDF":
            return BDF(timed(self.rate), 0.0, state, length, jac=timed(self.jacobian), **options)
        return RK45(timed(self.rate), 0.0, state, length, first_step=min(stride, length), **options)

    def _advance(self, solver: Any, start: float) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            message = solver.step()
        if not np.abs(solver.y).max() < LARGEST:
            name = self.wiring.names[self._timed.places[np.abs(solver.y).argmax()] // self.copies]
            raise InputError(f"the potential of {name} grows without bound, by time {start + solver.t:.6g}")
        if solver.status == "failed":
            raise InputError(f"the solver failed at time {start + solver.t:.6g}: {message}")

    def _rests(self, inputs: Reals, state: Reals) -> bool:
        to_go = np.abs(self.rate(inputs, state)) * self._tau
        return bool((to_go <= _AT_REST * (np.abs(state) + _AT_REST)).all())


def _instant_levels(wiring: Wiring) -> list[list[int]]:
    reads = {signal: sources for signal, sources in wiring.reads.items() if not wiring.tau[signal]}
    level: dict[int, int] = {}
    levels = defaultdict(list)
    for signal in topological_order(reads):
        level[signal] = 1 + max((level.get(source, 0) for source in reads[signal]), default=0)
        levels[level[signal]].append(signal)
    return [levels[each] for each in sorted(levels)]


def _shifted(states: Callable[[Reals], Reals], start: float, times: Reals) -> Reals:
    return states(times - start)


def _stateless_steps(span: _Span) -> Iterator[SolverStep]:
    times = np.linspace(span.start, span.end, 2 + int((span.end - span.start) / span.longest)).tolist()
    for start, end in pairwise(times):
        yield SolverStep(start, end, lambda times: np.empty((0, len(times))), span.inputs, end == span.end)
