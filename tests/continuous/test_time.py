"""Timed cells against closed forms, and settling, glitches and yield against theory."""

import json
import math
import pickle
from statistics import NormalDist

import numpy as np
import pytest
from helpers import run

import threshlogic as tl
from threshlogic import TimedCell, TimedNetwork
from threshlogic.continuous.activations import Identity, Linear, Logistic, Step, Tanh
from threshlogic.continuous.dynamics import System
from threshlogic.continuous.spread import Yield

LAG = TimedNetwork(["x"], [TimedCell("y", {"x": 1}, tau=2, activation=Identity())])


def waves(network, **options):
    return tl.analog(network, **options).transient.waveforms


@pytest.mark.parametrize("tau", [1e-9, 1, 1e4])
def test_one_cell_matches_its_closed_form(tau):
    cell = TimedNetwork(["x"], [TimedCell("y", {"x": 2}, 0.5, tau, initial=-3)])
    result = tl.analog(cell, drive={"x": 1}, duration=8 * tau).transient
    u = -4.5 * np.exp(-result.waveforms.times / tau) + 1.5
    assert len(u) == 1001 and np.abs(result.potentials["y"] - u).max() < 1e-6
    assert np.abs(result.waveforms["y"] - 1 / (1 + np.exp(-u))).max() < 1e-6


def test_a_sinusoid_and_a_ramp():
    found = waves(LAG, drive={"x": "sine(5, amplitude=3, offset=0)"})
    t, omega = found.times, math.tau / 5
    exact = 3 * (np.sin(omega * t) - 2 * omega * (np.cos(omega * t) - np.exp(-t / 2))) / (1 + 4 * omega**2)
    assert t[-1] == 20 and np.abs(found["y"] - exact).max() < 1e-6
    found = waves(LAG, drive=tl.Waveforms([0, 9], {"x": [0, 9]}), duration=9)
    assert np.abs(found["y"] - (found.times - 2 + 2 * np.exp(-found.times / 2))).max() < 1e-6


def test_a_short_pulse_is_not_stepped_over():
    found = waves(LAG, drive={"x": "pulse(700.3, 0.001, high=1000)"}, duration=1000, samples=11)
    assert found["y"].max() == pytest.approx(-1000 * math.expm1(-0.0005), abs=1e-6)
    assert found["x"][found.times == 700.3].tolist() == [0, 1000]


def test_far_apart_time_constants_get_the_stiff_solver():
    fast = TimedCell("v", {"x": 1}, tau=1e-6, activation=Identity())
    wire = TimedCell("w", {"v": 2}, tau=0, activation=Linear(0.5))
    chain = TimedNetwork(["x"], [TimedCell("y", {"w": 1}, activation=Identity()), wire, fast])
    result = tl.analog(chain, drive={"x": "step"}, duration=5).transient
    t = result.waveforms.times
    exact = 1 - (np.exp(-t) - 1e-6 * np.exp(-t / 1e-6)) / (1 - 1e-6)
    assert result.solver == "BDF" and np.abs(result.waveforms["y"] - exact).max() < 1e-6


def test_the_jacobian_matches_finite_differences():
    rng, names = np.random.default_rng(0), "pqrst"
    reads = ["xt", "pt", "pqx", "qr", "rst"]
    cells = [
        TimedCell(name, {x: rng.normal() for x in read}, 0.1, tau, f)
        for name, read, tau, f in zip(names, reads, (2, 0, 0, 0.5, 1), [Tanh(), Logistic(2)] * 3)
    ]
    wiring = TimedNetwork("x", cells).wiring
    system = System(wiring, rng.normal(size=(len(wiring.weight), 2)))
    inputs, state = rng.normal(size=2), rng.normal(size=6)
    columns = [
        (system.rate(inputs, state + h) - system.rate(inputs, state - h)) / 2e-6 for h in 1e-6 * np.eye(6)
    ]
    assert system.jacobian(inputs, state).toarray() == pytest.approx(np.transpose(columns), abs=1e-7)


def test_feedback_oscillates_and_remembers():
    sine = TimedCell("s", {"s": 1, "c": 1}, activation=Identity())
    cosine = TimedCell("c", {"c": 1, "s": -1}, activation=Identity(), initial=1)
    result = tl.analog(TimedNetwork([], [sine, cosine]), duration=7).transient
    assert np.abs(result.waveforms["s"] - np.sin(result.waveforms.times)).max() < 1e-6 and not result.at_rest
    latch = TimedNetwork(
        "sr", [TimedCell("q", {"q": 1, "s": 2, "r": -2}, 0.5, 1, Logistic(12), initial=-0.5)]
    )
    result = tl.analog(latch, drive={"s": "pulse(1, 2)", "r": "pulse(20, 2)"}).transient
    assert [each.outputs for each in result.responses] == ["1", "1", "0", "0"] and result.at_rest


def test_instant_cells_follow_at_once():
    result = tl.analog("a ^ b", tau=0, drive={"a": "step(1)", "b": "step(2)"}).transient
    assert [(each.outputs, each.settling) for each in result.responses] == [("1", 0), ("0", 0)]


def test_settling_time_of_a_lag():
    timing = tl.analog(LAG, timing=True, band=0.05).timing
    assert [each.settling for each in timing.responses] == pytest.approx([2 * math.log(20)] * 2, rel=1e-3)
    [cut] = tl.analog(LAG, drive={"x": "step(1)"}, duration=2).transient.responses
    assert (cut.outputs, cut.settling) == ("?", None)


def test_xor_glitches_when_its_hidden_neuron_is_slow():
    """With an instant output and a high gain, f is wrong until n1's potential has crossed 0."""
    timing = tl.analog("a ^ b", tau={"n1": 5, "f": 0}, gain=1000, timing=True).timing
    [response] = timing.glitching
    assert (response.before, response.after, timing.complete, bool(timing)) == ("00", "11", True, True)
    assert response.glitches == (("f", 0, pytest.approx(5 * math.log(4), rel=5e-3)),)
    assert not tl.analog("a ^ b", tau={"n1": 0.05}, timing=True).timing.glitching
    text = run("analog", "a ^ b", "--tau", "n1=5", "--change", "a=0,b=0 -> a=1,b=1").stdout
    assert "00 -> 11: f glitches from 0.2877" in text


def test_a_low_gain_does_not_settle():
    result = run("analog", "a ^ b", "--gain", 1, "--timing", "--json")
    assert (result.exit_code, json.loads(result.stdout)["timing"]["wrong"]) == (1, 12)


def test_yield_matches_theory():
    """The cell works if w > h, and w − h is normal. It flips in time if τ·ln 2 is within the deadline."""
    wire = tl.Network("a", [tl.Neuron((2,), (1,), 1)], {"f": 3})
    low, high = tl.analog(wire, spread=0.3, trials=4000).yield_.interval
    assert (
        low
        < NormalDist(0.5, 0.3 * 1.25**0.5).cdf(10) - NormalDist(0.5, 0.3 * 1.25**0.5).cdf(0)
        < high
        < low + 0.02
    )
    found = tl.analog(wire, tau_spread=0.2, deadline=math.log(2) * math.exp(0.2), trials=1000).yield_
    assert found.interval[0] < NormalDist().cdf(1) < found.interval[1] and (found.wrong, found.complete) == (
        0,
        True,
    )


def test_the_interval_is_wilsons():
    from scipy.stats import binomtest

    for good in (0, 7, 50):
        expected = binomtest(good, 50).proportion_ci(method="wilson")
        assert Yield(50, 50 - good, 0, 1, 0, True).interval == pytest.approx(tuple(expected))


def test_graphs_and_pickles_come_back():
    network = tl.analog("f = a ^ b; g = 1", tau={"n1": 3}).network
    assert TimedNetwork.from_networkx(network.graph) == network == pickle.loads(pickle.dumps(network))


def loop(weight, activation, tau=1):
    return TimedNetwork([], [TimedCell("p", {"p": weight}, -0.5, tau, activation)])


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: loop(1, Identity(), tau=0), "every τ is 0 on the loop through p"),
        (lambda: loop(1, Identity(), tau=-1), "the τ of p must be 0 or more, got -1"),
        (lambda: loop(1, Identity(), tau=math.nan), "the τ of p must be a number, got NaN"),
        (lambda: loop(math.nan, Identity()), "the weight of p in p must be a number, got NaN"),
        (lambda: waves(loop(100, Identity()), duration=9), "the potential of p grows without bound"),
        (lambda: waves(loop(-1, Step()), duration=9), "chatter"),
        (lambda: tl.analog(loop(1, Tanh()), timing=True), "a loop through p"),
        (lambda: tl.Waveforms([], {"x": []}), "the waveform is empty"),
        (lambda: tl.Waveforms([0], {"x": [math.nan]}), "values of x must be a number, got NaN"),
        (lambda: TimedNetwork("a", [TimedCell("p", {"b": 1})]), "p reads 'b'"),
    ],
)
def test_refusals(job, message):
    with pytest.raises(tl.InputError, match=message):
        job()
