"""Each method of proof against exhaustive simulation, and on circuits too wide for that."""

import random

import numpy as np
import pytest
from equivalence_helpers import adder, as_gates, layers, miter_of, mutated, one_neuron, rescaled, with_neurons
from helpers import direct_outputs, direct_table, random_network

from threshlogic.api.verify import verify
from threshlogic.equivalence import prover, sweep
from threshlogic.evidence import pacing
from threshlogic.evidence.miter import GoalFires
from threshlogic.evidence.pacing import Pace
from threshlogic.formats.sources import load
from threshlogic.network.neuron import Neuron
from threshlogic.solvers import circuit, search


def mutants(count):
    for seed in range(count):
        rng = random.Random(seed)
        a = random_network(rng, rng.randint(2, 8), rng.randint(3, 20), fanin=rng.randint(2, 8), weight=6)
        b = mutated(a, rng)
        yield a, rng.choice((b, as_gates(b), rescaled(b, rng))), direct_table(a) == direct_table(b)


def test_mutants_agree_with_exhaustive_simulation():
    verdicts = [(verify(a, b).verdict, same) for a, b, same in mutants(300)]
    assert set(verdicts) == {("equivalent", True), ("different", False)}


@pytest.mark.parametrize("plain", [True, False])
def test_a_sweep_alone_decides_mutants(plain, monkeypatch):
    monkeypatch.setattr(pacing, "_loaded", set())
    monkeypatch.setattr(pacing, "_PLAIN_WORK", 1 << 60 if plain else 0)
    # With no random rows, every difference has to be found by the search.
    monkeypatch.setattr(sweep, "_RANDOM_WORDS", 1)
    monkeypatch.setattr(sweep, "_random_words", lambda inputs, rng: iter(lambda: np.int64(0), None))
    seen = set()
    for a, b, same in mutants(25 if plain else 400):
        miter = miter_of(a, b)
        try:
            stage = sweep.sweep(miter, 5000, Pace(), np.random.default_rng(0))
            assert same and not stage.apply(miter, Pace()).outputs
        except GoalFires as found:
            assert direct_outputs(a, found.row) != direct_outputs(b, found.row)
        seen.add(same)
    assert seen == {True, False}


def test_the_sat_solver_alone_decides_mutants(monkeypatch):
    for method in ("_start", "_sweep_wide", "_exhaust"):
        monkeypatch.setattr(prover._Prover, method, lambda self, scale: None)
    for a, b, same in mutants(40):
        outcome = prover.decide(miter_of(a, b), Pace())
        assert same == (outcome.row is None and [stage.name for stage in outcome.stages] == ["refutation"])
        assert same or direct_outputs(a, outcome.row) != direct_outputs(b, outcome.row)


def test_wide_adders_are_swept():
    result = verify(adder(64, gates=True), adder(64, gates=False))
    assert (result.verdict, result.methods) == ("equivalent", ("sweep",))


def test_a_fault_on_one_row_of_2_to_the_80_is_found():
    row = verify(adder(40, gates=True), adder(40, gates=False, fault=True)).counterexample
    assert row == {f"{side}{i}": int(i % 3 != 0) for i in range(40) for side in "ab"}


@pytest.mark.parametrize("factor", [1, 10**30])
def test_noisy_copies_of_wide_neurons_are_rounded(factor):
    rng = random.Random(factor)
    network = layers(rng, 48, 2)
    result = verify(rescaled(network, rng, 3), rescaled(network, rng, factor))
    assert (result.verdict, result.methods) == ("equivalent", ("rounding",))


def test_wide_neurons_that_differ_on_very_few_rows():
    weights = [3**i for i in range(60)]
    target = sum(weights[::2])
    row = verify(one_neuron(weights, target), one_neuron(weights, target + 1)).counterexample
    assert row == {f"x{i}": 1 - i % 2 for i in range(60)}


def test_comparators_with_unrelated_weights():
    a, b = (one_neuron([sign * base**i for i in range(32) for sign in (1, -1)], 1) for base in (2, 3))
    assert verify(a, b).methods == ("weights",)


def test_a_wide_neuron_against_gates():
    neuron = one_neuron([sign * 2**i for i in range(32) for sign in (1, -1)], 1)
    text = "_g0 = x0 & !x1;" + "".join(
        f"_g{i} = maj(x{2 * i}, !x{2 * i + 1}, _g{i - 1});" for i in range(1, 32)
    )
    assert verify(neuron, text + "f = _g31").verdict == "equivalent"
    assert verify(neuron, text + "f = _g31 | " + " & ".join(neuron.inputs)).counterexample == dict.fromkeys(
        neuron.inputs, 1
    )


def test_a_spent_budget_is_unknown():
    result = verify(adder(40, gates=True), adder(40, gates=False), time_limit=0)
    assert (result.verdict, result.evidence, len(result.open_outputs)) == ("unknown", None, 41)
    assert not result


def test_a_sweep_survives_a_full_log_and_few_clauses(monkeypatch):
    monkeypatch.setattr(pacing, "_loaded", set())
    monkeypatch.setattr(pacing, "_PLAIN_WORK", 1 << 60)
    monkeypatch.setattr(search, "_LOG_SIZE", 10)
    monkeypatch.setattr(circuit, "REDUCE_EVERY", 100)
    chain = " ^ ".join(f"x{i}" for i in range(7))
    miter = miter_of(load(chain).network, load("(x0 ^ (x3 ^ x6)) ^ (x1 ^ (x4 ^ (x2 ^ x5)))").network)
    stage = sweep.sweep(miter, 5000, Pace(), np.random.default_rng(0))
    assert len(stage.log.steps) > 30 and not stage.apply(miter, Pace()).outputs


def test_a_hidden_neuron_that_seldom_reaches_its_threshold():
    network = layers(random.Random(0), 96, 2)
    fanins, weights, _ = network.neurons[96]
    edge = sum(weights) // 2 + 220
    a, b = (
        with_neurons(network, [*network.neurons[:96], Neuron(fanins, weights, t), *network.neurons[97:]])
        for t in (edge, edge + 1)
    )
    rows = np.random.default_rng(0).integers(0, 2, (2000, 96))
    assert (a.evaluate_batch(rows) == b.evaluate_batch(rows)).all()
    row = verify(a, b, rounds=1).counterexample
    assert a.evaluate(row) != b.evaluate(row)
