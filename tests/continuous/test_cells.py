"""Activations and general cells, against their definitions and against finite differences."""

import math

import numpy as np
import pytest

from threshlogic import InputError
from threshlogic.continuous.activations import (
    Fermi,
    Gaussian,
    Identity,
    Linear,
    Logistic,
    PiecewiseLinear,
    Step,
    Tanh,
    soft_step,
)
from threshlogic.continuous.cell import Cell, Distance, SumOfProducts, WeightedMean, WeightedSum

BENT = PiecewiseLinear([(-1, 2), (0.5, -1), (2, 0)])
ACTIVATIONS = [
    Step(0.3),
    Linear(2, 1),
    Identity(),
    BENT,
    Logistic(3),
    Tanh(0.7),
    Gaussian(0.8, 0.2),
    Fermi(-2, 5, 0.4, 1.5),
]
PROPAGATIONS = [
    WeightedSum([1, -2, 0.5], 0.3),
    WeightedMean([1, 2, 5]),
    SumOfProducts(3, {(0,): 1, (0, 1): -2, (0, 1, 2): 0.5, (2, 2): 1}, 0.1),
    *(Distance([0.2, -0.1, 0.5], norm) for norm in (1, 1.5, 2, 3, math.inf)),
]
H = 1e-5


@pytest.mark.parametrize("f", ACTIVATIONS, ids=repr)
def test_derivatives_match_finite_differences(f):
    u = np.random.default_rng(0).uniform(-3, 3, 200)
    assert f.derivative(u) == pytest.approx((f(u + H) - f(u - H)) / (2 * H), abs=1e-7)
    assert f.second_derivative(u) == pytest.approx(
        (f.derivative(u + H) - f.derivative(u - H)) / (2 * H), abs=1e-7
    )


@pytest.mark.parametrize("f", ACTIVATIONS, ids=repr)
def test_nothing_overflows(f):
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert np.isfinite([g([-1000, 1000]) for g in (f, f.derivative, f.second_derivative)]).all()


def test_the_logistic_has_a_slope_where_it_rounds_to_one():
    assert Logistic()(60) == 1
    assert Logistic().derivative(60) == pytest.approx(math.exp(-60), rel=1e-12, abs=0)
    assert Tanh().derivative(30) == pytest.approx(4 * math.exp(-60), rel=1e-12, abs=0)


def test_fermi_has_the_others_as_cases():
    u = np.linspace(-5, 5, 41)
    assert Fermi(0, 1, 0, 1 / 4)(u) == pytest.approx(1 / (1 + np.exp(-u))) == Logistic()(u)
    assert Fermi(-1, 1, 0, 1)(u) == pytest.approx(np.tanh(u))
    assert (Fermi(-2, 5, 0.4, 1.5)(0.4), Fermi(-2, 5, 0.4, 1.5).derivative(0.4)) == (1.5, 1.5)
    assert soft_step("tanh", 3)(u) == pytest.approx((1 + np.tanh(3 * u)) / 2)


def test_values():
    assert Step(1)([0.9, 1, 2]).tolist() == [0, 1, 1]
    assert (Linear(2, 1)(4), BENT([-9, 1.25, 9]).tolist()) == (6, [2, -0.5, 0])
    assert Gaussian(2, 1)(3) == pytest.approx(math.exp(-8))
    assert WeightedMean([1, 3])([4, 8]) == 7
    assert [Distance([1, 1], p)([4, 5]) for p in (1, 2, math.inf, 1000)] == pytest.approx([7, 5, 4, 4])
    xor = Cell(SumOfProducts(2, {(0,): 1, (1,): 1, (0, 1): -2}), Step(1), Linear(2, 0.5))
    assert xor([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == [-1, 1, 1, -1]


def test_there_is_no_derivative_at_a_corner():
    assert np.isnan([Step(1).derivative(1), BENT.derivative(0.5), BENT.second_derivative(-1)]).all()
    assert np.isnan(Distance([1, 2]).gradient([1, 2])).all()
    assert np.isnan(Distance([0, 0], 1).gradient([0, 3])).tolist() == [True, False]
    assert np.isnan(Distance([0, 0, 0], math.inf).gradient([2, -2, 1])).tolist() == [True, True, False]


@pytest.mark.parametrize("propagation", PROPAGATIONS)
def test_a_cell_matches_finite_differences(propagation):
    cell, x = Cell(propagation, Gaussian(0.5), Tanh(1.5)), np.random.default_rng(1).uniform(-1, 1, (20, 3))
    for f, derivative in ((cell, cell.gradient), (cell.gradient, cell.hessian)):
        differences = np.stack([(f(x + step) - f(x - step)) / (2 * H) for step in H * np.eye(3)], axis=-1)
        assert derivative(x) == pytest.approx(differences, rel=1e-4, abs=1e-6)
    assert cell.hessian(x[0]) == pytest.approx(cell.hessian(x)[0])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Logistic(math.nan), "gain of the Logistic activation must be a number, got NaN"),
        (lambda: Fermi(1, 1), "high − low"),
        (lambda: PiecewiseLinear([(1, 0), (0, 1)]), "by rising u"),
        (lambda: WeightedMean([1, -1]), "add up to 0"),
        (lambda: Distance([0], 0.5), "norm must be 1 or more"),
        (lambda: WeightedSum([1, 2])([1]), r"shape \(..., 2\)"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(InputError, match=message):
        make()
