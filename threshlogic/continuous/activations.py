"""Activation functions, each with its first and second derivative. These are NaN where there is none.

The S-shaped ones are written in terms of exp(−|z|). That cannot overflow, and it keeps a slope where
the value has rounded to 1, which the textbook's f·(1 − f) does not.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from threshlogic.continuous.reals import Reals, positive, real, reals
from threshlogic.errors import InputError


@dataclass(frozen=True)
class Activation(ABC):
    """A function of a cell's potential u. It takes numbers or arrays."""

    def __post_init__(self) -> None:
        for field in fields(self):
            what = f"the {field.name} of the {type(self).__name__} activation"
            object.__setattr__(self, field.name, real(getattr(self, field.name), what))

    @abstractmethod
    def __call__(self, u: ArrayLike) -> Reals: ...

    @abstractmethod
    def derivative(self, u: ArrayLike) -> Reals: ...

    def second_derivative(self, u: ArrayLike) -> Reals:
        """This default is for functions made of straight pieces."""
        return 0.0 * self.derivative(u)

    @property
    def levels(self) -> tuple[float, float]:
        """The values that stand for false and true."""
        return 0.0, 1.0


@dataclass(frozen=True)
class Step(Activation):
    """1 from the threshold on, and 0 below it."""

    threshold: float = 0.0

    def __call__(self, u: ArrayLike) -> Reals:
        return np.heaviside(_floats(u) - self.threshold, 1.0)

    def derivative(self, u: ArrayLike) -> Reals:
        return np.where(_floats(u) == self.threshold, np.nan, 0.0)


@dataclass(frozen=True)
class Linear(Activation):
    """slope · (u − threshold)."""

    slope: float = 1.0
    threshold: float = 0.0

    def __call__(self, u: ArrayLike) -> Reals:
        return self.slope * (_floats(u) - self.threshold)

    def derivative(self, u: ArrayLike) -> Reals:
        return np.full(np.shape(u), self.slope)


@dataclass(frozen=True)
class Identity(Activation):
    def __call__(self, u: ArrayLike) -> Reals:
        return _floats(u)

    def derivative(self, u: ArrayLike) -> Reals:
        return np.ones(np.shape(u))


@dataclass(frozen=True)
class PiecewiseLinear(Activation):
    """Straight lines between some points (u, value), and flat beyond the first and the last."""

    points: tuple[tuple[float, float], ...] = ((0.0, 0.0), (1.0, 1.0))

    def __post_init__(self) -> None:
        points = reals(self.points, "the points of a piecewise linear activation")
        if points.shape[1:] != (2,) or len(points) < 2 or (np.diff(points[:, 0]) <= 0).any():
            raise InputError("a piecewise linear activation needs two or more points (u, value), by rising u")
        object.__setattr__(self, "points", tuple(map(tuple, points.tolist())))

    def __call__(self, u: ArrayLike) -> Reals:
        corners, values = zip(*self.points)
        return _floats(np.interp(_floats(u), corners, values))

    def derivative(self, u: ArrayLike) -> Reals:
        corners, values = np.transpose(self.points)
        slopes = np.pad(np.diff(values) / np.diff(corners), 1)
        left, right = (slopes[corners.searchsorted(u, side)] for side in ("left", "right"))
        return np.where(left == right, left, np.nan)

    @property
    def levels(self) -> tuple[float, float]:
        values = [value for _, value in self.points]
        return min(values), max(values)


@dataclass(frozen=True)
class Fermi(Activation):
    """low + (high − low) / (1 + exp(−4·slope·(u − threshold) / (high − low)))."""

    low: float = 0.0
    high: float = 1.0
    threshold: float = 0.0
    slope: float = 0.25  # at the threshold

    def __post_init__(self) -> None:
        super().__post_init__()
        positive(self.high - self.low, "high − low of the Fermi activation")

    def __call__(self, u: ArrayLike) -> Reals:
        return self.low + (self.high - self.low) * _logistic(self._rate * (_floats(u) - self.threshold))

    def derivative(self, u: ArrayLike) -> Reals:
        return 4 * self.slope * _logistic_slope(self._rate * (_floats(u) - self.threshold))

    def second_derivative(self, u: ArrayLike) -> Reals:
        return 4 * self.slope * self._rate * _logistic_bend(self._rate * (_floats(u) - self.threshold))

    @property
    def levels(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def _rate(self) -> float:
        return 4 * self.slope / (self.high - self.low)


@dataclass(frozen=True)
class Logistic(Activation):
    """1 / (1 + exp(−gain·u))."""

    gain: float = 1.0

    def __call__(self, u: ArrayLike) -> Reals:
        return _logistic(self.gain * _floats(u))

    def derivative(self, u: ArrayLike) -> Reals:
        return self.gain * _logistic_slope(self.gain * _floats(u))

    def second_derivative(self, u: ArrayLike) -> Reals:
        return self.gain**2 * _logistic_bend(self.gain * _floats(u))


@dataclass(frozen=True)
class Tanh(Activation):
    """tanh(gain·u)."""

    gain: float = 1.0

    def __call__(self, u: ArrayLike) -> Reals:
        return np.tanh(self.gain * _floats(u))

    def derivative(self, u: ArrayLike) -> Reals:
        return 4 * self.gain * _logistic_slope(2 * self.gain * _floats(u))

    def second_derivative(self, u: ArrayLike) -> Reals:
        return 8 * self.gain**2 * _logistic_bend(2 * self.gain * _floats(u))

    @property
    def levels(self) -> tuple[float, float]:
        return -1.0, 1.0


@dataclass(frozen=True)
class Gaussian(Activation):
    """exp(−beta·(u − centre)²)."""

    beta: float = 1.0
    centre: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        positive(self.beta, "the beta of the Gaussian activation")

    def __call__(self, u: ArrayLike) -> Reals:
        return np.exp(-self.beta * (_floats(u) - self.centre) ** 2)

    def derivative(self, u: ArrayLike) -> Reals:
        return -2 * self.beta * (_floats(u) - self.centre) * self(u)

    def second_derivative(self, u: ArrayLike) -> Reals:
        return 2 * self.beta * (2 * self.beta * (_floats(u) - self.centre) ** 2 - 1) * self(u)


KINDS: dict[str, type[Activation]] = {
    "step": Step,
    "linear": Linear,
    "identity": Identity,
    "piecewise-linear": PiecewiseLinear,
    "fermi": Fermi,
    "logistic": Logistic,
    "tanh": Tanh,
    "gaussian": Gaussian,
}


def soft_step(shape: str, gain: float) -> Activation:
    """A stand-in for the step. It rises from 0 to 1, and f(u) + f(−u) = 1."""
    if shape == "logistic":
        return Logistic(gain)
    if shape == "tanh":
        return Fermi(slope=gain / 2)  # (1 + tanh(gain·u)) / 2
    if shape == "ramp":
        return PiecewiseLinear(((-0.5 / gain, 0.0), (0.5 / gain, 1.0)))
    raise InputError(f"the activation must be logistic, tanh or ramp; got {shape!r}")


def _floats(u: ArrayLike) -> Reals:
    return np.asarray(u, np.float64)


def _logistic(z: Reals) -> Reals:
    small = np.exp(-np.abs(z))
    value: Reals = np.where(z < 0, small, 1.0) / (1 + small)
    return value


def _logistic_slope(z: Reals) -> Reals:
    small: Reals = np.exp(-np.abs(z))
    return small / (1 + small) ** 2


def _logistic_bend(z: Reals) -> Reals:
    return -_logistic_slope(z) * np.tanh(z / 2)
