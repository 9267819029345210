"""The checker accepts saved proofs, and nothing that would prove a falsehood."""

import itertools
import json
import random

import numpy as np
import pytest
from equivalence_helpers import adder, as_gates, layers, miter_of, mutated, one_neuron, rescaled
from helpers import direct_table, random_network, run

from threshlogic.api.check import check
from threshlogic.api.verify import verify
from threshlogic.equivalence.sweep import sweep
from threshlogic.errors import InputError, ProofError
from threshlogic.evidence.equivalence import Evidence, recheck
from threshlogic.evidence.folder import MANIFEST
from threshlogic.evidence.lemmas import TWIN, Log, check_log
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.question import Question
from threshlogic.evidence.stages import Exhaustive, Gates, Refutation, Rounding, Weights, formula_of
from threshlogic.evidence.weights import Form, knapsack, solution
from threshlogic.formats.sources import load
from threshlogic.formats.targets import save
from threshlogic.logic.bits import counting_columns
from threshlogic.logic.table import CubeTable, TruthTable
from threshlogic.network.simulation import simulate_columns
from threshlogic.solvers.sat import Solver

NET = layers(random.Random(0), 40, 1)
PAIRS = {
    "rows": (TruthTable.from_strings("ab", {"f": "011-"}), "a ^ b", "a & b"),
    "cubes": (CubeTable("ab", "f", [[0, 2]], [[0]]), "a & b", "a | b"),
    "sweep": (adder(20, gates=True), adder(20, gates=False), adder(20, gates=False, fault=True)),
    "weights": tuple(
        one_neuron([base**i for i in range(40)], base**20 + more) for base, more in ((2, 0), (3, 0), (3, 1))
    ),
    "rounding": (
        NET,
        rescaled(NET, random.Random(1)),
        rescaled(mutated(NET, random.Random(2)), random.Random(1)),
    ),
}


@pytest.mark.parametrize("method", PAIRS)
def test_a_proof_holds_for_its_own_circuits_only(method, tmp_path):
    left, right, wrong = PAIRS[method]
    assert verify(left, right, proof=tmp_path)
    assert "are equivalent" in run("check", tmp_path).stdout
    save(load(wrong).network, tmp_path / "right.json")
    with pytest.raises(ProofError):
        recheck(json.loads((tmp_path / MANIFEST).read_text())["items"][0], tmp_path)
    assert run("check", tmp_path).exit_code == 1


@pytest.mark.parametrize(
    "change", [{"stages": []}, {"stages": None}, {"agree": False}, {"trace": []}, {"kind": "x"}, {"left": 1}]
)
def test_an_edited_manifest_is_rejected(change, tmp_path):
    verify(adder(24, gates=True), adder(24, gates=False), proof=tmp_path)
    manifest = json.loads((tmp_path / MANIFEST).read_text())
    manifest["items"][0] |= change
    (tmp_path / MANIFEST).write_text(json.dumps(manifest))
    assert not check(tmp_path)


def test_damaged_files_are_rejected(tmp_path):
    verify(*PAIRS["sweep"][:2], proof=tmp_path)
    for file in (tmp_path / "sweep.npz", tmp_path / "left.json"):
        good = file.read_bytes()
        for bad in (b"", good[: len(good) // 2], good + b" "):
            file.write_bytes(bad)
            assert not check(tmp_path)
        file.write_bytes(good)
    assert check(tmp_path)
    assert run("check", tmp_path / "nowhere").exit_code == 2


def test_counterexamples_and_properties_are_saved(tmp_path):
    verify("a", "!a", proof=tmp_path)
    assert "are different" in check(tmp_path).proved[0]
    verify("o = a | b", holds="o", assume="a", proof=tmp_path)
    assert "holds for left.json where assumption.json is true" in check(tmp_path).proved[0]


def test_saving_keeps_the_users_files(tmp_path):
    (tmp_path / "left.json").write_text("mine")
    verify(*PAIRS["sweep"][:2], proof=tmp_path)
    verify("a", "a", proof=tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == {"left.json", "left-2.json", "right.json", MANIFEST}
    assert (tmp_path / "left.json").read_text() == "mine" and check(tmp_path)
    with pytest.raises(InputError, match="is not a folder"):
        verify("a", "a", proof=tmp_path / "left.json")


def test_a_proof_about_no_rows_is_rejected():
    question = Question(load("a"), load("!a"), load("a & !a").network)
    with pytest.raises(ProofError, match="no row"):
        Evidence(question, True, [[0]]).check()


def test_whatever_log_is_accepted_merges_only_equal_signals():
    accepted = rejected = 0
    for seed in range(40):
        rng = random.Random(seed)
        network = random_network(rng, inputs=5, neurons=6)
        miter = miter_of(network, as_gates(network) if seed % 2 else network)
        log = sweep(miter, 100, Pace(), np.random.default_rng(0)).log
        columns = simulate_columns(miter, counting_columns(5), 32)
        for _ in range(30):
            edited = Log(*(array.copy() for array in log))
            array = rng.choice((edited.steps[:, 0], edited.literals, edited.literals, edited.hints))
            array[rng.randrange(len(array))] = rng.choice((TWIN, rng.randint(-50, 2 * miter.signal_count)))
            try:
                merges = check_log(miter.flat, edited, Pace())
            except ProofError:
                rejected += 1
            else:
                accepted += 1
                assert all(columns[s] == columns[to >> 1] ^ columns[to & 1] for s, to in merges.items())
    assert rejected > accepted > 0


def test_knapsacks_agree_with_going_through_all_rows():
    rng, answers = random.Random(0), set()
    for _ in range(500):
        a, b = (Form({s: rng.randint(-6, 6) for s in range(5)}, rng.randint(-8, 8)) for _ in "ab")

        def solves(row, a=a, b=b):
            fires = [sum(w * row[s] for s, w in form.weights.items()) >= form.threshold for form in (a, b)]
            return fires == [True, False]

        row = solution(knapsack(a, b), rng.randint(0, 5), rng.randint(1, 5), Pace())
        assert solves(row) if row else not any(map(solves, itertools.product((0, 1), repeat=5)))
        answers.add(row is None)
    assert answers == {True, False}


def test_false_stages_are_rejected():
    a, b = one_neuron([3, 2, 2], 4), one_neuron([3, 2, 2], 5)
    same, different = miter_of(a, as_gates(a)), miter_of(a, b)
    with Solver(formula_of(same, ["f"], Pace()).clauses, proof=True) as solver:
        solver.solve()
        refutation = Refutation(["f"], solver.lemmas())
    assert not refutation.apply(same, Pace()).outputs
    for stage in (
        refutation,
        Exhaustive(["f"]),
        Rounding({6: (1, 1, 1, 1, 4, 3, 2, 2)}),
        Weights({6: (10, 1, 1, 1, 1)}),
        Weights({5: (12, 1, 1, 1, 1)}),
    ):
        with pytest.raises(ProofError):
            stage.apply(different, Pace())


def test_lowering_keeps_the_goals():
    rng = random.Random(0)
    a = random_network(rng, inputs=6, fanin=6)
    b = random_network(rng, inputs=6, fanin=6)
    miter = Gates(2).apply(miter_of(a, b), Pace())
    columns = simulate_columns(miter, counting_columns(6), 64)
    for name, signal in miter.outputs.items():
        differs = [x != y for x, y in zip(direct_table(a)[name], direct_table(b)[name])]
        assert [bool(columns[signal] >> row & 1) for row in range(64)] == differs
