"""The share of randomly varied copies of a network that still work, by Monte Carlo."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from threshlogic.budget import Progress
from threshlogic.continuous.reals import Reals
from threshlogic.continuous.timing import Changes, Logic, watched_changes
from threshlogic.continuous.wiring import Wiring
from threshlogic.logic.bits import Bits, rows_of

_CONFIDENCE = 0.95
_MOST_ROWS = 1024


@dataclass(frozen=True)
class Yield:
    trials: int
    wrong: int  # trials with an output on the wrong side, at rest
    late: int  # other trials, with an output that still flipped after the deadline
    rows: int  # on how many rows each was tried
    changes: int  # and on how many changes
    complete: bool  # whether those are all. If not, the true yield may be lower.

    @property
    def share(self) -> float:
        return (self.trials - self.wrong - self.late) / self.trials

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's score interval for the share, at 95% confidence."""
        weight = NormalDist().inv_cdf((1 + _CONFIDENCE) / 2) ** 2 / self.trials
        middle = self.share + weight / 2
        radius = math.sqrt(weight * self.share * (1 - self.share) + weight**2 / 4)
        low, high = (middle - radius) / (1 + weight), (middle + radius) / (1 + weight)
        return max(0.0, min(low, self.share)), min(1.0, max(high, self.share))


@dataclass(frozen=True)
class Spread:
    """Weights and thresholds are multiplied by 1 + `weights`·z, and each τ by exp(`tau`·z), for normal z."""

    weights: float
    tau: float
    noise: float  # each input is off by this much, up or down at random
    trials: int
    seed: int

    def _draw(self, wiring: Wiring, trials: NDArray[np.intp]) -> tuple[Reals, Reals]:
        """The (wires, trials) weights and (signals, trials) τ. A trial's number settles its draw."""
        count = len(wiring.weight)
        numbers = [
            np.random.default_rng([self.seed, each]).standard_normal(count + len(wiring.tau))
            for each in trials
        ]
        z = np.transpose(numbers)
        weights = wiring.weight[:, None] * (1 + self.weights * z[:count])
        return weights, wiring.tau[:, None] * np.exp(self.tau * z[count:])

    def measure(
        self,
        wiring: Wiring,
        logic: Logic,
        changes: Changes | None,
        deadline: float | None,
        progress: Progress,
    ) -> Yield:
        width, rng = wiring.first_cell - 1, np.random.default_rng(self.seed)
        if complete := 1 << width <= _MOST_ROWS:
            rows = rows_of(np.arange(1 << width), width)
        else:
            rows = rng.integers(0, 2, (_MOST_ROWS, width), np.uint8)
        if changes and not complete:
            rows = np.concatenate([rows, changes.after])
        right = np.flatnonzero(self._right_at_rest(wiring, rows, logic(rows), rng, progress))
        if changes is None or deadline is None:
            return Yield(self.trials, self.trials - len(right), 0, len(rows), 0, complete)
        late = int((self._last_flips(wiring, changes, right, progress) > deadline).sum())
        return Yield(
            self.trials, self.trials - len(right), late, len(rows), len(changes.before), changes.complete
        )

    def _right_at_rest(
        self, wiring: Wiring, rows: Bits, wanted: Bits, rng: np.random.Generator, progress: Progress
    ) -> NDArray[np.bool_]:
        right, middles = np.ones(self.trials, bool), wiring.levels(wiring.outputs).mean(axis=0)[:, None, None]
        size = max(1, wiring.batch // len(rows))
        for first in range(0, self.trials, size):
            trials = np.arange(first, min(first + size, self.trials))
            weights = self._draw(wiring, trials)[0][:, :, None]
            for at in range(0, len(rows), wiring.batch):
                inputs = rows[at : at + wiring.batch].T[:, None, :].astype(np.float64)
                if self.noise:
                    signs = rng.choice((-1, 1), (len(inputs), len(trials), inputs.shape[2]))
                    inputs = inputs + self.noise * signs
                values = wiring.at_rest(inputs, weights)[wiring.outputs]
                high = wanted[at : at + wiring.batch].T[:, None, :]
                right[trials] &= np.where(high, values > middles, values < middles).all(axis=(0, 2))
            progress("trying varied copies", trials[-1] / self.trials)
        return right

    def _last_flips(
        self, wiring: Wiring, changes: Changes, trials: NDArray[np.intp], progress: Progress
    ) -> Reals:
        """The copies of one change lie together, since they switch at about the same times."""
        count = len(changes.before)
        cases = Changes(changes.before.repeat(len(trials), axis=0), changes.after.repeat(len(trials), axis=0))
        owners, flips = np.tile(trials, count), np.zeros(count * len(trials))
        for part, watcher in watched_changes(
            wiring, cases, 0.25, lambda part: self._draw(wiring, owners[part])
        ):
            flips[part] = watcher.last_flips()
            progress("timing varied copies", part.stop / len(flips))
        return np.asarray(flips.reshape(count, len(trials)).max(axis=0, initial=0.0))
