import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from helpers import random_network
from limits_helpers import assert_within, random_limits, survives_corners

import threshlogic as tl
from threshlogic.evidence.steps.flat import Flat
from threshlogic.evidence.steps.retuning import RetuningStage
from threshlogic.network.margins import with_physical
from threshlogic.network.tolerance import is_safe, physical_threshold, tolerance_of


def test_the_validator_agrees_with_a_separate_check():
    verdicts = []
    for seed in range(600):
        network = random_network(random.Random(seed), inputs=3, neurons=2, outputs=1, fanin=3, weight=2)
        limits = random_limits(np.random.default_rng(seed))
        limits.pop("tolerance", None)
        limits.pop("max_depth", None)
        verdicts.append(not tl.Limits(**limits).broken_by(network))
        if verdicts[-1]:
            assert_within(network, **limits)
        else:
            with pytest.raises(AssertionError):
                assert_within(network, **limits)
    assert 50 < sum(verdicts) < 550


@pytest.mark.parametrize("seed", range(60))
def test_a_neurons_tolerance_is_exact(seed):
    [neuron] = random_network(random.Random(seed), inputs=5, neurons=1, fanin=5, weight=1 + seed % 6).neurons
    tolerance = tolerance_of(neuron)
    assert survives_corners(*neuron[1:], physical_threshold(neuron, tolerance), tolerance)
    more = tolerance + Fraction(1, 500_000)
    sums = [[], []]
    for row in product((0, 1), repeat=len(neuron.weights)):
        fires, active = np.dot(row, neuron.weights) >= neuron.threshold, np.dot(row, np.abs(neuron.weights))
        sums[int(fires)].append(np.dot(row, neuron.weights) + float(more) * active * (-1 if fires else 1))
    physical = np.linspace(max(sums[0]), min(sums[1]), 200_001)
    error = float(more) * np.maximum(abs(physical), 1)
    assert not ((physical - error > max(sums[0])) & (physical + error <= min(sums[1]))).any()
    assert physical_threshold(neuron, more) is None


def test_a_neuron_with_too_many_sums_is_judged_on_the_safe_side():
    weights = tuple((-1) ** i * (3**i + 1) for i in range(1, 29))
    assert not is_safe(tl.Neuron(tuple(range(2, 30)), weights, 5), Fraction(1, 10**6))


def test_info_finds_the_weakest_neuron():
    hardware = tl.info("f = a | b; g = a + b + c >= 3; h = a & b").hardware
    assert (hardware.weakest_neuron, round(float(hardware.tolerance), 4)) == (
        "g",
        0.101,
    )  # ((1+e)/(1-e))² = 3/2


def test_an_unsafe_physical_threshold_is_refused():
    limits, good = tl.Limits(tolerance="5%"), with_physical(tl.load("a & b").network, Fraction(1, 20))
    bad = tl.Network(good.inputs, good.neurons, good.outputs, physical=[Fraction(2)])
    assert (limits.broken_by(good), limits.broken_by(bad)) == ([], ["f has the unsafe physical threshold 2"])


def test_retuning_is_checked():
    flat = Flat.of(tl.load("a & b").network)
    RetuningStage([tl.Neuron((2, 3), (2, 5), 6)]).apply(flat)
    for neuron in (tl.Neuron((2, 3), (2, 5), 5), tl.Neuron((2, 2), (1, 1), 2), tl.Neuron((2, 3), (1,), 1)):
        with pytest.raises(tl.ProofError):
            RetuningStage([neuron]).apply(flat)


def test_ways_to_write_limits():
    for weights in ("-1,0,1", "{-1, +1}", "1 -1", "\N{MINUS SIGN}1;0;1", range(-1, 2), np.array([1, -1])):
        assert tl.Limits.of(weights=weights) == tl.Limits.of(target="ternary")
    for tolerance in ("5%", " 5 % ", "0.05", "0,05", "1/20", 0.05, Fraction(1, 20)):
        assert tl.Limits.of(tolerance=tolerance).tolerance == Fraction(1, 20)
    both = tl.Limits.of(target="ternary", weights=(1, 2), max_fanin=3)
    assert both == tl.Limits(max_fanin=3, weights=(0, 1))


@pytest.mark.parametrize(
    "limits",
    [
        {"weights": "0.5,1"},
        {"weights": ""},
        {"weights": 3},
        {"tolerance": 5},
        {"tolerance": "-1%"},
        {"tolerance": "1/0"},
        {"tolerance": float("nan")},
        {"max_fanout": 0},
        {"layered": "yes"},
        {"target": "gpu"},
    ],
    ids=str,
)
def test_bad_limits_are_refused(limits):
    with pytest.raises(tl.InputError, match=next(iter(limits))):
        tl.compile("a & b", **limits)
