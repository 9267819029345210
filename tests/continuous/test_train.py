"""Training, judged by the tables themselves and by planted time constants."""

import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import direct_table, run

import threshlogic as tl
from threshlogic.continuous.descent import Descent
from threshlogic.continuous.hardening import harden
from threshlogic.logic.bits import rows_of

DOCS = Path(__file__).parents[2] / "docs"
PULSES = {"x1": "pulse(2, 8, 20)", "x2": "pulse(6, 5, 13)", "x3": "pulse(15, 4, 12)"}


def test_the_perceptron_learns_just_the_104_threshold_functions():
    learnt = 0
    for column in map("".join, itertools.product("01", repeat=8)):
        result = tl.train(tl.TruthTable.from_strings("abc", {"f": column}))
        assert bool(result) == (direct_table(result.network)["f"] == column) != bool(result.witnesses)
        learnt += bool(result)
    assert learnt == 104


def test_the_perceptron_shows_the_witness():
    result = run("train", "g = a & b; f = a ^ b", "--json")
    [(name, witness)] = json.loads(result.stdout)["witnesses"].items()
    assert (result.exit_code, name, witness["true_rows"], witness["false_rows"]) == (
        1,
        "f",
        ["01", "10"],
        ["00", "11"],
    )
    assert "f is not separable" in run("train", "a ^ b").stdout


def test_listed_rows_of_many_inputs():
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 2, (60, 50))
    table = tl.CubeTable(
        [f"x{i}" for i in range(50)], ["f"], rows, (2 * rows - 1) @ rng.normal(size=(50, 1)) > 0
    )
    for hidden in (None, 0, 3):
        assert (tl.train(table, hidden=hidden).network.evaluate_batch(rows) == table.values).all()


def test_xor_trains_hardens_and_verifies():
    results = [tl.train("a ^ b", hidden=2, seed=seed) for seed in range(10)]
    assert all(bool(each) == (direct_table(each.network) == {"f": "0110"}) for each in results)
    assert sum(map(bool, results)) >= 9
    assert tl.train("a ^ b", hidden=2, seed=3).network == results[3].network


def test_wrong_rows_are_told_and_not_saved(tmp_path):
    arguments = ("train", "a ^ b ^ c", "--hidden", 1, "--attempts", 1, "-o", path := tmp_path / "net.json")
    result = run(*arguments)
    assert (result.exit_code, path.exists()) == (1, False) and "wrong on" in result.stdout
    told = [each["row"] for each in json.loads(run(*arguments, "--save-wrong", "--json").stdout)["mistakes"]]
    got = direct_table(tl.load(path).network)["f"]
    assert told and told == [f"{row:03b}" for row in range(8) if got[row] != "01101001"[row]]


@pytest.mark.parametrize("shape", ["logistic", "tanh", "ramp"])
def test_gradients_match_finite_differences(shape):
    rng, rows = np.random.default_rng(0), rows_of(np.arange(8), 3)
    descent, wanted = Descent([3, 4, 3, 2], shape, 0.1, rng), rng.integers(0, 3, (8, 2))
    for layer, gradient in zip(descent.layers, descent.gradients(rows, wanted)[1]):
        direction = 1e-6 * rng.normal(size=layer.shape)
        layer += direction
        above = descent.gradients(rows, wanted)[0]
        layer -= 2 * direction
        assert (above - descent.gradients(rows, wanted)[0]) / 2 == pytest.approx(
            (gradient * direction).sum(), rel=1e-4
        )
    outputs = descent.cells("abc", "fg").evaluate_batch(rows)
    loss = -np.log(np.where(wanted, outputs, 1 - outputs))[wanted < 2].sum() / 8
    assert loss == pytest.approx(descent.gradients(rows, wanted)[0])


def test_saturated_cells_still_learn():
    descent = Descent([1, 1, 1], "logistic", 0.1, np.random.default_rng(0))
    descent.layers[0][:], descent.layers[1][:] = 30, 30
    hidden, output = descent.gradients(np.ones((1, 1), np.uint8), np.zeros((1, 1), np.uint8))[1]
    assert (hidden > 0).all() and output.ravel().tolist() == [1, 1]


@pytest.mark.parametrize("seed", range(5))
def test_hardening_keeps_every_row(seed):
    rows, layers = (
        rows_of(np.arange(64), 6),
        Descent([6, 5, 4, 3], "tanh", 1, np.random.default_rng(seed)).layers,
    )
    signs = 2.0 * rows - 1
    for layer in layers:
        signs = np.sign(signs @ layer[:-1] + layer[-1])
    assert (harden(layers, rows, signs > 0, "abcdef", "xyz").evaluate_batch(rows) == (signs > 0)).all()


def test_planted_time_constants_are_recovered_from_a_file(tmp_path):
    planted, target, fitted = (
        tl.analog(DOCS / "analog/six.json"),
        tmp_path / "target.csv",
        tmp_path / "fitted.json",
    )
    tl.analog(planted.network, drive=PULSES, duration=25, samples=101).save(target)
    result = run(
        "train", DOCS / "analog/six.json", "--tau", 1, "--target", target, "--learn", "tau", "-o", fitted
    )
    assert result.exit_code == 0 and "τ of inhibit: 3, from 1" in result.stdout
    assert tl.analog(fitted).network.taus == pytest.approx(planted.network.taus, rel=0.05)


def test_weights_and_then_time_constants():
    cells = [tl.TimedCell("h", {"x": 4}, 2, 0.5), tl.TimedCell("y", {"h": -3, "x": 2}, 0, 2)]
    target = tl.analog(tl.TimedNetwork("x", cells), drive="x=pulse(1, 6)", duration=14, samples=57).transient
    start = [replace(cell, tau=1, weights={x: 0.6 * w for x, w in cell.weights.items()}) for cell in cells]
    fit = tl.train_response(tl.TimedNetwork("x", [*start, tl.TimedCell("idle", {"x": 1})]), target.waveforms)
    assert list(fit.errors) == ["start", "weights", "tau", "together"]
    assert list(fit.errors.values()) == sorted(fit.errors.values(), reverse=True) and fit.converged
    assert fit.network.taus == pytest.approx({"h": 0.5, "y": 2, "idle": 1}, rel=0.05)
    assert fit.undetermined == ("idle",) and not fit.systematic
    assert tl.train_response(
        tl.TimedNetwork("x", start), target.waveforms, learn="tau", attempts=2
    ).systematic


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--rate", 1), "needs --hidden"),
        (("--hidden", 2, "--rate", "nan"), "the learning rate must be a number, got NaN"),
        (("--hidden", "2,0"), "the size of a hidden layer"),
        (("--tau", 1), "needs --target"),
        (("--target", "x.csv"), "starts from a file of timed cells"),
    ],
)
def test_refusals(arguments, message):
    result = run("train", "a ^ b", *arguments)
    assert result.exit_code == 2 and message in result.stderr
