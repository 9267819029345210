"""The proved gain, against evaluation in 60 digits that shares no code with the bounds."""

import itertools
import json
import math
import random
from decimal import Decimal, localcontext

import numpy as np
import pytest
from helpers import direct_outputs, random_network, run

import threshlogic as tl
from threshlogic.continuous.gain import Bounds, bisect
from threshlogic.continuous.gaps import gap_of

SHAPES = {
    "logistic": lambda z: 1 / (1 + (-z).exp()),
    "tanh": lambda z: 1 / (1 + (-2 * z).exp()),
    "ramp": lambda z: min(max(z + Decimal("0.5"), 0), 1),
}


def nearest_sums(neuron):
    sums = {sum(each) for each in itertools.product(*((0, w) for w in neuron.weights))}
    return max(s for s in sums if s < neuron.threshold), min(s for s in sums if s >= neuron.threshold)


def worst_error(network, shape, gains, noise):
    """Over every row, at every corner of the noise."""
    middles, worst = [Decimal(sum(nearest_sums(neuron))) / 2 for neuron in network.neurons], 0
    with localcontext(prec=60):
        for bits in itertools.product((0, 1), repeat=len(network.inputs)):
            for signs in itertools.product((-1, 1), repeat=len(bits)):
                values = [0, 1, *(bit + sign * Decimal(noise) for bit, sign in zip(bits, signs))]
                for (fanins, weights, _), middle, gain in zip(network.neurons, middles, gains):
                    u = sum(w * values[x] for x, w in zip(fanins, weights)) - middle
                    values.append(SHAPES[shape](Decimal(gain) * u))
                for signal, bit in zip(network.outputs.values(), direct_outputs(network, bits)):
                    worst = max(worst, abs(values[signal] - bit) * (signal >= network.first_neuron))
    return worst


@pytest.mark.parametrize("scale", [3, 40, 10**12])
def test_gaps_are_the_nearest_sums(scale):
    for neuron in random_network(random.Random(scale), 8, 60, fanin=7, weight=scale).neurons:
        assert gap_of(neuron) == (*nearest_sums(neuron), True)


def test_a_gap_that_is_too_hard_to_find_is_still_sound():
    rng = random.Random(0)
    weights = tuple(6 * rng.getrandbits(60) for _ in range(40))
    assert gap_of(tl.Neuron(tuple(range(2, 42)), weights, 6 * 2**63 + 1)) == (6 * 2**63, 6 * 2**63 + 6, False)


@pytest.mark.parametrize("seed", range(18))
def test_the_proved_gain_and_larger_ones_hold(seed):
    rng, shape, tolerance = random.Random(seed), list(SHAPES)[seed % 3], (0.5, 0.05)[seed % 2]
    network = random_network(rng, inputs=3, neurons=6)
    noise = tl.analog(network, gain=1e6).proof.max_noise * rng.choice((0, 0.5, 1))
    proof = tl.analog(network, noise=noise, activation=shape, tolerance=tolerance).proof
    assert proof
    for gains in ([proof.gain] * 6, [proof.gain * rng.choice((1, 1.5, 10)) for _ in range(6)]):
        assert worst_error(network, shape, gains, noise) < tolerance
    if proof.failure:
        assert proof.failure.gain < proof.gain
        assert worst_error(network, shape, [proof.failure.gain] * 6, noise) > tolerance


@pytest.mark.parametrize("shape", SHAPES)
def test_the_bounds_hold_at_the_last_bit(shape):
    """On XOR with exact inputs they are tight, so any rounding the wrong way would show."""
    xor = tl.load("a ^ b").network
    bounds = Bounds(xor, shape, 0.5)
    low, high = bisect(lambda gain: bounds.holds(gain, 0), 0.1, 10)
    while (middle := (low + high) / 2) not in (low, high):
        low, high = (low, middle) if bounds.holds(middle, 0) else (middle, high)
    assert 0.5 - 1e-6 < worst_error(xor, shape, [high] * 2, 0) < 0.5


def test_xor_needs_twice_the_logarithm_of_three():
    proof = tl.analog("a ^ b").proof
    assert proof.failure.gain < 2 * math.log(3) < proof.gain < 1.001 * proof.failure.gain
    assert (proof.max_noise, proof.limited_by) == (0.2499, "n1")


def test_thresholds_are_midway():
    network = tl.Network("ab", [tl.Neuron((2, 3), (10, 3), 4)], {"f": 4})
    result = tl.analog(network)
    assert (result.network.cells[0].threshold, result.proof.proved_from, result.proof.gain) == (6.5, 0, 1)


def test_a_wide_random_network_on_noisy_rows():
    network, rng = random_network(random.Random(1), 30, 400, 40, fanin=6), np.random.default_rng(0)
    noise = 0.9 * tl.analog(network).proof.max_noise
    bits = rng.integers(0, 2, (6000, 30))
    values = tl.analog(network, noise=noise).network.evaluate_batch(
        bits + rng.choice((-noise, noise), bits.shape)
    )
    assert ((values > 0.5) == network.evaluate_batch(bits)).all()


def test_huge_weights_are_proved_but_not_simulated():
    network = tl.Network(
        "ab", [tl.Neuron((2, 3), (1, 1), 2), tl.Neuron((2, 3, 4), (1, 1, -(2**200)), 1)], {"f": 5}
    )
    assert tl.analog(network).proof.gain == pytest.approx(2 * 201 * math.log(2), rel=1e-3)
    with pytest.raises(tl.InputError, match="--max-weight"):
        tl.analog(network, timing=True)


def test_constants_wires_and_delays():
    result = tl.analog("one = 1; zero = 0; same = a; a_not = !a", noise=0.2, timing=True)
    assert result.proof and [each.outputs for each in result.timing.responses] == ["1010", "1001"]
    builder = tl.Builder()
    state = builder.delay("q")
    builder.feed(state, builder.xor(state, builder.input("a")))
    builder.output("f", state)
    assert tl.analog(builder.build()).network.inputs == ("a", "q")


@pytest.mark.parametrize(
    ("arguments", "status", "verdict"),
    [
        (("a ^ b", "--noise", 0.2), 0, "proved"),
        (("a ^ b", "--noise", 0.25), 3, "unknown"),
        (("a & b", "--noise", 0.25), 1, "fails"),
        (("a ^ b", "--noise", 0.1, "--gain", 2), 1, "fails"),
        (("a ^ b", "--noise", 0.1, "--gain", 4), 3, "unknown"),
        (("a ^ b", "--noise", 0.1, "--gain", 6), 0, "proved"),
    ],
)
def test_verdicts(arguments, status, verdict):
    result = run("analog", *arguments, "--json")
    fields = json.loads(result.stdout)
    assert (result.exit_code, fields["verdict"], fields["max_noise"]) == (status, verdict, 0.2499)
    assert "noise up to 0.2499" in run("analog", *arguments).stdout


def test_too_much_noise_writes_nothing(tmp_path):
    (path := tmp_path / "cells.json").write_text("old")
    result = run("analog", "a ^ b", "--noise", 0.3, "--timing", "-o", path)
    assert (result.exit_code, path.read_text()) == (3, "old")
    assert "the noise is too large" in result.stdout


def test_a_simulation_keeps_the_status_of_the_verdict():
    statuses = [
        run("analog", "a ^ b", "--noise", 0.1, "--gain", g, "--spread", 0).exit_code for g in (2, 4, 6)
    ]
    assert statuses == [1, 3, 0]


@pytest.mark.parametrize("neuron", ["radial", "sigma-pi"])
def test_other_neurons_are_smoothed_as_their_lowering(neuron):
    result = tl.analog(tl.compile("a ^ b", neuron=neuron).network)
    assert "lowering" in result.notes[0]
    assert (result.network.evaluate_batch([[0, 0], [0, 1], [1, 0], [1, 1]]) > 0.5).T.tolist() == [
        [0, 1, 1, 0]
    ]
