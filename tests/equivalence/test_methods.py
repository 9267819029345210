"""Each method of proof against exhaustive simulation, and on circuits too wide for that."""

import random

import numpy as np
import pytest
from equivalence_helpers import adder, as_gates, layers, miter_of, mutated, one_neuron, rescaled
from helpers import direct_outputs, direct_table, random_network

from threshlogic.api.verify import verify
from threshlogic.equivalence import prover, sweep
from threshlogic.evidence import pacing
from threshlogic.evidence.miter import GoalFires
from threshlogic.evidence.pacing import Pace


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
def test_wide_neurons_are_compared_by_their_weights(factor):
    rng = random.Random(factor)
    network = layers(rng, 48, 2)
    result = verify(rescaled(network, rng, 3), rescaled(network, rng, factor))
    assert (result.verdict, result.methods) == ("equivalent", ("weights",))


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
