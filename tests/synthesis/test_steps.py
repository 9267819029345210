"""The engine's steps, and the checker that must catch every wrong one."""

import random
from dataclasses import replace

import numpy as np
import pytest
from helpers import direct_table, random_network

import threshlogic as tl
from threshlogic.evidence.steps.flat import Flat
from threshlogic.evidence.steps.local import LocalStage
from threshlogic.evidence.steps.replay import ADD, CHANGE, DROP, END
from threshlogic.evidence.steps.structure import StructuralStage
from threshlogic.network.simulation import truth_table
from threshlogic.synthesis import sweeps
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.engine.moves import LOWER, PUSH, REMOVE, SHAKE, SLIM, SWAP, TIDY
from threshlogic.synthesis.merging import merged
from threshlogic.synthesis.sweeps import Sweep, swept

MOVES = (SHAKE, SWAP, PUSH, SLIM, LOWER, REMOVE, TIDY)
AND = tl.Network("ab", [tl.Neuron((2, 3), (1, 1), 2)], {"f": 4})


def sweep(network, seed=0, **settings):
    draft = Draft.of(network, Job(tl.Limits(4, 6), keep_stages=True, **settings))
    return swept(draft, Sweep(MOVES, draft.depth), np.random.default_rng(seed))


@pytest.mark.parametrize("neurons", [30, 1500])
def test_sweeps_keep_the_function_the_limits_and_the_depth(neurons):
    for seed in range(5):
        network = random_network(random.Random(seed), inputs=12, neurons=neurons, outputs=neurons // 5)
        result = sweep(network, seed).network
        assert truth_table(result) == truth_table(network)
        assert not tl.Limits(4, 6, network.metrics.depth).violations(result.metrics)


def test_compiled_and_plain_kernels_agree():
    network = random_network(random.Random(7), inputs=6, neurons=16, outputs=5)
    assert sweep(network, use_numba=False).network == sweep(network).network != network


def test_equal_signals_are_merged():
    network = tl.load("f = (a & b) & c; g = !(a & (b & c)); h = (a & b) & !a").network
    result = merged(Draft.of(network, Job()), np.random.default_rng(0)).simplified().network
    assert (len(result.neurons), direct_table(result)) == (3, direct_table(network))


def test_no_corruption_of_a_log_gets_a_wrong_network_accepted():
    rng, rejected = random.Random(0), 0
    for seed in range(12):
        network = random_network(rng, inputs=6, neurons=25, outputs=5)
        [stage], flat, table = sweep(network, seed).stages, Flat.of(network), truth_table(network)
        for _ in range(400):
            log = stage.log.copy()
            log[rng.randrange(len(log))] += rng.choice([-2, -1, 1, 2, 1000, -1000])
            try:
                result = replace(stage, log=log).apply(flat).network(network)
            except tl.ThreshlogicError:
                rejected += 1
            else:
                assert truth_table(result) == table
    assert rejected > 1000


@pytest.mark.parametrize(
    ("log", "order"),
    [
        ([CHANGE, 1, 4, 2, 1, 2, 1, 3, 1, END], [4]),  # AND becomes OR, with no certificate
        ([CHANGE, 1, 4, 1, 1, 4, 1, END], [4]),  # it reads itself
        ([DROP, 4, ADD, 4, 2, 1, 2, 1, 3, 1], [4]),  # an output's neuron is dropped, and another put in
        ([ADD, 1, 0, 1], [4]),
        ([], []),
        ([], [4, 4]),
    ],
)
def test_steps_written_to_cheat_are_rejected(log, order):
    with pytest.raises(tl.ProofError):
        LocalStage(np.array(log, np.int32), 1, np.array(order, np.int64)).apply(Flat.of(AND))


def test_tidying_may_invert_but_not_alter():
    inverted = [AND.neurons[0].complement(), tl.Neuron((4,), (-1,), 0)]
    assert StructuralStage(inverted, [5]).apply(Flat.of(AND)).neuron_count == 2
    with pytest.raises(tl.ProofError):
        StructuralStage(inverted, [4]).apply(Flat.of(AND))


def test_a_planted_wrong_step_fails_the_compile(monkeypatch):
    def with_wrong_step(job, work, first, own, *rest):
        return np.append(honest(job, work, first, own, *rest), [CHANGE, 1, own[-1], 0, 1, END]).astype(
            np.int32
        )

    honest = sweeps._run_region
    monkeypatch.setattr(sweeps, "_run_region", with_wrong_step)
    with pytest.raises(tl.ProofError, match="does not follow"):
        tl.compile(random_network(random.Random(0), inputs=30, neurons=200, outputs=40))


def test_a_planted_wrong_network_fails_the_compile(monkeypatch):
    monkeypatch.setattr(
        "threshlogic.synthesis.tables.route.fitted", lambda source, job, starts, offer, floor: offer(wrong)
    )
    wrong = tl.Network("abcde", AND.neurons[:0], {"f": 2})
    with pytest.raises(tl.ProofError, match="wrong on the row"):
        tl.compile(tl.TruthTable.from_strings("abcde", {"f": "01101001100101101001011001101001"}))
