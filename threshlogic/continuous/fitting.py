"""Learn a response in time: first the weights, then the time constants.

Each step is a least-squares fit with the other kind held. Weights that were fitted to the wrong τ make up
for them as best they can, so a last fit moves both kinds together.

Derivatives are differences between copies of the network that are solved as one system. The copies share
the solver's steps, so its errors cancel. A τ is fitted by its logarithm, which keeps it positive.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from threshlogic.budget import Deadline, Progress
from threshlogic.continuous.dynamics import System
from threshlogic.continuous.reals import Indices, Reals
from threshlogic.continuous.stimuli import Drive
from threshlogic.continuous.timed import TimedNetwork
from threshlogic.continuous.watching import Sampler
from threshlogic.errors import InputError
from threshlogic.extras import require

STAGES = {"both": ("weights", "tau", "together"), "weights": ("weights",), "tau": ("tau",)}
_ACCURACY = 1e-7
_EXACT = 1e-6  # an error that is mostly the solver's own
_NUDGE = 1e-6
_TAU_RANGE = np.log(100)  # either way from where it starts
_MOST_PARAMETERS = 500
_MOST_VALUES = 50_000_000
_ROUNDS = 100
_ROUGH_ROUNDS = 10  # for a stage that only prepares the last
_SMOOTH = 0.5  # the correlation of neighbouring errors, beyond which they are no noise
_LOOSE = 0.05  # the standard error of log τ, beyond which a τ is called undetermined


@dataclass(frozen=True, eq=False)
class Fit:
    network: TimedNetwork
    errors: dict[str, float]  # the root-mean-square error at the "start", and after each stage
    converged: bool  # whether the last stage came to a standstill
    systematic: bool  # whether the error that is left varies smoothly, unlike noise
    undetermined: tuple[str, ...]  # the cells whose τ the targets do not pin down to 5%


class Fitter:
    """The parameters are all wires' weights, and then log(τ / its first value) of each timed cell."""

    def __init__(
        self,
        network: TimedNetwork,
        drive: Drive,
        times: Reals,
        targets: Mapping[int, Reals],
        deadline: Deadline,
    ) -> None:
        require("scipy", "analog", "learning in time")
        self._network, self._wiring, self._drive = network, network.wiring, drive
        self._deadline = deadline
        kept = np.append(times[1:] != times[:-1], True)  # at a jump, the value after it
        self._times, self._signals = times[kept], np.array(list(targets))
        self._targets = np.array([values[kept] for values in targets.values()])
        self._timed = np.flatnonzero(self._wiring.tau)
        self._values = np.concatenate([self._wiring.weight, np.zeros(len(self._timed))])
        self._is_tau = np.arange(len(self._values)) >= len(self._wiring.weight)
        reach = np.where(self._is_tau, _TAU_RANGE, np.inf)
        self._bounds = np.array([-reach, reach])

    def fit(self, learn: str, attempts: int, rng: np.random.Generator, progress: Progress) -> Fit:
        """While the error is systematic, try again from other values of what is learnt."""
        stages = STAGES["weights" if learn == "both" and not len(self._timed) else learn]
        last = self._free(stages[-1])
        if not len(last):
            raise InputError("there is nothing to learn: no cell has a τ above 0")
        if len(last) > _MOST_PARAMETERS or len(last) * self._targets.size > _MOST_VALUES:
            raise InputError(
                f"a fit may have {_MOST_PARAMETERS} parameters, and {_MOST_VALUES:,} parameters times target "
                f"values; this one has {len(last):,} parameters and {self._targets.size:,} values"
            )
        start, fits = self._values.copy(), [self._attempt(stages, progress)]
        shaken = self._free("weights" if stages == ("weights",) else "tau")
        for _ in range(attempts - 1):
            if not fits[-1].systematic or self._deadline.passed:
                break
            self._values = start.copy()
            self._values[shaken] += rng.uniform(-1, 1, len(shaken))
            with suppress(InputError):  # a loop may run away from these values
                fits.append(self._attempt(stages, progress))
        return min(fits, key=lambda fit: fit.errors[stages[-1]])

    def _free(self, stage: str) -> Indices:
        return np.flatnonzero((self._is_tau == (stage == "tau")) | (stage == "together"))

    def _attempt(self, stages: Sequence[str], progress: Progress) -> Fit:
        errors = {"start": _rms(self._residuals(self._values[:, None]))}
        for done, stage in enumerate(stages):
            progress(f"learning: {stage}", done / len(stages))
            found = self._stage(free := self._free(stage), _ROUNDS if stage == stages[-1] else _ROUGH_ROUNDS)
            errors[stage] = _rms(found.fun)
        loose = np.zeros(len(self._values), bool)
        loose[free] = (_standard_errors(found.jac, errors[stage]) > _LOOSE) | (found.active_mask != 0)
        names = tuple(self._wiring.names[signal] for signal in self._timed[loose[self._is_tau]])
        exact, left = errors[stage] < _EXACT, found.fun
        systematic = not exact and bool(left[1:] @ left[:-1] > _SMOOTH * (left @ left))
        return Fit(self._learnt(), errors, found.status > 0 or exact, systematic, names)

    def _stage(self, free: Indices, rounds: int) -> Any:
        from scipy.optimize import least_squares

        def copies(chosen: Reals, count: int) -> Reals:
            values = self._values[:, None].repeat(count, axis=1)
            values[free] = chosen[:, None]
            return values

        def residuals(chosen: Reals) -> Reals:
            try:
                return self._residuals(copies(chosen, 1))[:, 0]
            except InputError:  # this trial step made a loop run away; the fit then takes a shorter one
                return np.full(self._targets.size, np.inf)

        def jacobian(chosen: Reals) -> Reals:
            values, nudges = copies(chosen, 1 + len(free)), _NUDGE * np.maximum(1, np.abs(chosen))
            values[free, 1 + np.arange(len(free))] += nudges
            found = self._residuals(values)
            return np.asarray((found[:, 1:] - found[:, :1]) / nudges)

        def stop_if_done(intermediate_result: Any) -> None:
            if self._deadline.passed or _rms(intermediate_result.fun) < _EXACT:
                raise StopIteration

        found = least_squares(
            residuals,
            self._values[free],
            jacobian,
            self._bounds[:, free],
            ftol=1e-6,
            xtol=1e-6,
            gtol=1e-10,
            max_nfev=rounds,
            callback=stop_if_done,
        )
        self._values[free] = found.x
        return found

    def _taus(self, values: Reals) -> Reals:
        taus = self._wiring.tau[:, None].repeat(values.shape[1], axis=1)
        taus[self._timed] *= np.exp(values[self._is_tau])
        return taus

    def _residuals(self, values: Reals) -> Reals:
        """The (target values, copies) errors, for (parameters, copies) values."""
        system = System(self._wiring, values[~self._is_tau], self._taus(values))
        pieces: list[Reals] = []
        sampler = Sampler(system, self._signals, lambda _, potentials: pieces.append(potentials))
        for step in system.steps(self._drive, system.starting_state(self._drive.at_start()), _ACCURACY):
            first, last = self._times.searchsorted([step.start, step.end])
            sampler.look(step, self._times[first : None if step.end == self._drive.end else last])
        sampler.flush()
        found = self._wiring.activities(self._signals, np.concatenate(pieces, axis=-1))
        errors = found - self._targets[:, None]
        return np.reshape(errors.transpose(0, 2, 1), (self._targets.size, -1))

    def _learnt(self) -> TimedNetwork:
        wiring, cells, taus = self._wiring, [], self._taus(self._values[:, None])[:, 0].tolist()
        for signal, cell in enumerate(self._network.cells, wiring.first_cell):
            bias, *weights = self._values[wiring.start[signal] : wiring.start[signal + 1]].tolist()
            learnt = dict(zip(cell.weights, weights))
            cells.append(replace(cell, weights=learnt, threshold=0 - bias, tau=taus[signal]))
        return TimedNetwork(self._network.inputs, cells, self._network.outputs)


def _rms(errors: Reals) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def _standard_errors(jacobian: Reals, error: float) -> Reals:
    """Of each parameter, if the errors that are left are independent noise."""
    strengths, directions = np.linalg.eigh(jacobian.T @ jacobian)
    floor = max(strengths.max(), 1e-30) * 1e-14
    return np.asarray(max(error, _EXACT) * np.sqrt(directions**2 @ (1 / np.maximum(strengths, floor))))
