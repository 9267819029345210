"""The general cell: a propagation function gathers the inputs, and an activation and an output follow.

Each takes `x` of shape (..., inputs). A gradient has the same shape, and a Hessian has the shape
(..., inputs, inputs). They are NaN where they do not exist.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from threshlogic.arguments import whole
from threshlogic.continuous.activations import Activation, Identity
from threshlogic.continuous.reals import Reals, real, reals
from threshlogic.errors import InputError


class Propagation(ABC):
    """A function from a cell's inputs to its potential."""

    @abstractmethod
    def __call__(self, x: ArrayLike) -> Reals: ...

    @abstractmethod
    def gradient(self, x: ArrayLike) -> Reals: ...

    @abstractmethod
    def hessian(self, x: ArrayLike) -> Reals: ...


class WeightedSum(Propagation):
    """Σ w·x − threshold."""

    def __init__(self, weights: ArrayLike, threshold: float = 0.0) -> None:
        self.weights, self.threshold = _vector(weights, "the weights"), real(threshold, "the threshold")

    def __call__(self, x: ArrayLike) -> Reals:
        return _inputs(x, len(self.weights)) @ self.weights - self.threshold

    def gradient(self, x: ArrayLike) -> Reals:
        return np.zeros_like(_inputs(x, len(self.weights))) + self.weights

    def hessian(self, x: ArrayLike) -> Reals:
        return np.zeros((*self.gradient(x).shape, len(self.weights)))


class WeightedMean(WeightedSum):
    """Σ w·x / Σ w − threshold."""

    def __init__(self, weights: ArrayLike, threshold: float = 0.0) -> None:
        super().__init__(weights, threshold)
        if (total := math.fsum(self.weights)) == 0:
            raise InputError("the weights of a mean must not add up to 0")
        self.weights /= total


class SumOfProducts(Propagation):
    """Σ w·Π x − threshold. `terms` maps the positions of each product's inputs to its weight."""

    def __init__(self, inputs: int, terms: Mapping[Sequence[int], float], threshold: float = 0.0) -> None:
        self.inputs = whole(inputs, "the number of inputs", 1)
        self.threshold = real(threshold, "the threshold")
        self.terms = [
            ([whole(i, "an input's position", 0, inputs - 1) for i in term], real(w, f"the weight of {term}"))
            for term, w in terms.items()
        ]

    def __call__(self, x: ArrayLike) -> Reals:
        return self._derivatives(x, 0) - self.threshold

    def gradient(self, x: ArrayLike) -> Reals:
        return self._derivatives(x, 1)

    def hessian(self, x: ArrayLike) -> Reals:
        return self._derivatives(x, 2)

    def _derivatives(self, x: ArrayLike, order: int) -> Reals:
        """By the product rule: leave out `order` factors of each product, in every way."""
        x = _inputs(x, self.inputs)
        result = np.zeros((*x.shape[:-1], *[self.inputs] * order))
        for term, weight in self.terms:
            for omitted in permutations(range(len(term)), order):
                others = [i for at, i in enumerate(term) if at not in omitted]
                place: tuple[Any, ...] = (..., *(term[at] for at in omitted))
                result[place] += weight * x[..., others].prod(axis=-1)
        return result


class Distance(Propagation):
    """‖x − centre‖, in the p-norm for any p = `norm` from 1 to `math.inf`."""

    def __init__(self, centre: ArrayLike, norm: float = 2.0) -> None:
        self.centre = _vector(centre, "the centre's coordinates")
        self.norm = norm if norm == math.inf else real(norm, "the norm", 1)

    def __call__(self, x: ArrayLike) -> Reals:
        apart = np.abs(self._offsets(x))
        largest: Reals = apart.max(axis=-1)
        shares = apart / np.where(largest, largest, 1)[..., None]  # so that no power overflows
        lengths: Reals = np.linalg.norm(shares, self.norm, axis=-1)
        return largest * lengths

    def gradient(self, x: ArrayLike) -> Reals:
        shares = self._shares(x)
        sizes = np.abs(shares)
        if self.norm == math.inf:
            corner = (sizes == 1) & ((sizes == 1).sum(axis=-1, keepdims=True) > 1)
        else:
            corner = (sizes == 0) & (self.norm == 1)
        return np.where(corner, np.nan, np.sign(shares) * sizes ** (self.norm - 1))

    def hessian(self, x: ArrayLike) -> Reals:
        outer = _outer(self.gradient(x))
        if self.norm in (1, math.inf):
            return 0.0 * outer
        with np.errstate(divide="ignore", invalid="ignore"):
            own = np.abs(self._shares(x))[..., None] ** (self.norm - 2)
            diagonal = np.where(np.eye(len(self.centre)), own, 0)
            result = (self.norm - 1) * (diagonal - outer) / self(x)[..., None, None]
        return np.where(np.isfinite(result), result, np.nan)

    def _offsets(self, x: ArrayLike) -> Reals:
        return _inputs(x, len(self.centre)) - self.centre

    def _shares(self, x: ArrayLike) -> Reals:
        distance = self(x)
        return self._offsets(x) / np.where(distance, distance, np.nan)[..., None]


@dataclass(frozen=True)
class Cell:
    """output(activation(propagation(x)))."""

    propagation: Propagation
    activation: Activation
    output: Activation = field(default_factory=Identity)

    def __call__(self, x: ArrayLike) -> Reals:
        return self.output(self.activation(self.propagation(x)))

    def gradient(self, x: ArrayLike) -> Reals:
        return self._slopes(x)[0][..., None] * self.propagation.gradient(x)

    def hessian(self, x: ArrayLike) -> Reals:
        slope, bend = (each[..., None, None] for each in self._slopes(x))
        return bend * _outer(self.propagation.gradient(x)) + slope * self.propagation.hessian(x)

    def _slopes(self, x: ArrayLike) -> tuple[Reals, Reals]:
        """The cell's first and second derivative by its potential."""
        u = self.propagation(x)
        activity, inner = self.activation(u), self.activation.derivative(u)
        outer = self.output.derivative(activity)
        inner_bend, outer_bend = self.activation.second_derivative(u), self.output.second_derivative(activity)
        return outer * inner, outer_bend * inner**2 + outer * inner_bend


def _vector(values: ArrayLike, what: str) -> Reals:
    vector = reals(values, what)
    if vector.ndim != 1 or not len(vector):
        raise InputError(f"{what} must be a list of one or more numbers")
    return vector


def _inputs(x: ArrayLike, count: int) -> Reals:
    values = reals(x, "a cell's inputs")
    if values.shape[-1:] != (count,):
        raise InputError(f"expected inputs of shape (..., {count}), got {values.shape}")
    return values


def _outer(vectors: Reals) -> Reals:
    return vectors[..., :, None] * vectors[..., None, :]
