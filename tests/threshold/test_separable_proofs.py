"""The `separable` command, the proofs that it saves, and that wrong proofs are rejected."""

import json

import dratify
import numpy as np
import pytest
from helpers import run

from threshlogic.api.census import census
from threshlogic.api.separable import separable
from threshlogic.budget import Deadline
from threshlogic.errors import InputError, ProofError
from threshlogic.evidence import separability
from threshlogic.evidence.claims import Claim, complete_weight
from threshlogic.evidence.folder import MANIFEST
from threshlogic.evidence.separability import Exclusion, Pair, RowSum, Split, Witness, check
from threshlogic.formats.sources import load
from threshlogic.logic.table import CubeTable
from threshlogic.network.limits import Limits
from threshlogic.threshold.branching import Search
from threshlogic.threshold.single import find_neuron


def test_a_yes_is_printed_as_a_game_that_is_a_source():
    result = run("separable", "a & (!b | c)")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "f is separable: f = [2*a - b + c >= 2]",
        "  weight sum 6 (proved minimal), largest weight 2",
        "  as a voting game of a, b, c: [2; 2, -1, 1]",
    ]
    again = json.loads(run("separable", "[2; 2, -1, 1]", "--json").stdout)
    assert (again["separable"], again["weights"], again["threshold"]) == (
        True,
        {"x1": 2, "x2": -1, "x3": 1},
        2,
    )


def test_a_no_is_explained():
    result = run("separable", "a ^ b")
    assert result.exit_code == 1 and "true row  0 1" in result.stdout and "sum  1 1" in result.stdout
    witness = json.loads(run("separable", "a ^ b", "--json").stdout)["witness"]
    assert (witness["true_rows"], witness["false_rows"]) == (["01", "10"], ["00", "11"])
    assert separable(lambda a, b: a != b).witness.true_rows == ["01", "10"]


def test_no_time_gives_unknown():
    result = run("separable", "maj(a, b, c)", "--time-limit", 0, "--json")
    assert result.exit_code == 3 and json.loads(result.stdout)["separable"] is None


@pytest.mark.parametrize(
    "options", [{"method": "ilp"}, {"objective": "x"}, {"max_weight": 0}, {"time_limit": -1}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        separable("a", **options)


@pytest.mark.parametrize(
    "status, arguments",
    [
        (1, ["a & (b | c)", "--max-weight", 1]),
        (1, ["[9; 5, 4, 3, 2, 1]", "--max-weight", 3]),
        (1, ["maj(a, b, c)", "--max-fanin", 2]),
        (1, ["a ^ b", "--max-fanin", 2]),
        (1, ["a & b | c & d", "--method", "sat"]),
        (0, ["a & (b | c)", "--method", "sat"]),
    ],
)
def test_an_outside_checker_accepts_the_drat_proofs(status, arguments, tmp_path):
    assert run("separable", *arguments, "--proof", tmp_path).exit_code == status
    [item] = [item for item in json.loads((tmp_path / MANIFEST).read_text())["items"] if "cnf" in item]
    formula = dratify.parse_dimacs((tmp_path / item["cnf"]).read_text())
    assert dratify.check_proof(formula, (tmp_path / item["drat"]).read_text()).ok
    checked = run("check", tmp_path)
    assert checked.exit_code == 0 and "DRAT" in checked.stdout


@pytest.mark.parametrize("kind", ["cases", "cnf"])
def test_a_saved_claim_cannot_be_widened(kind, tmp_path):
    separable("a & (b | c)", max_weight=1, proof=tmp_path)
    manifest = json.loads((tmp_path / MANIFEST).read_text())
    next(item for item in manifest["items"] if kind in item)["claim"]["max_weight"] = 2
    (tmp_path / MANIFEST).write_text(json.dumps(manifest))
    assert run("check", tmp_path).exit_code == 1


def test_a_folder_holds_both_kinds_of_answer(tmp_path):
    separable("carry = maj(a, b, c); sum = a ^ b ^ c", proof=tmp_path)
    lines = run("check", tmp_path).stdout
    assert "are equivalent" in lines and "no neuron computes sum" in lines
    assert "no neuron with weight sum at most 4 computes carry" in lines


@pytest.mark.parametrize(
    "proof",
    [
        Witness({}, {}),
        Witness({"01": 1}, {"00": 1}),
        Witness({"01": 1, "10": 1}, {"11": 1}),
        Witness({"01": 1, "10": 1}, {"00": 1, "11": 1}),
        Witness({"01": 1, "10": 1, "11": -1}, {"00": 1}),
        Witness({"0x": 1}, {"0x": 1}),
        Exclusion(Claim(), (), (RowSum({}, {}),)),
        Exclusion(Claim(), (), (Split(0, 0, 0, 0),)),
        Exclusion(Claim(max_fanin=1), (Pair("11", "00"),), (RowSum({}, {}),)),
    ],
)
def test_false_proofs_about_or_are_rejected(proof):
    with pytest.raises(ProofError):
        check(load("a | b"), 0, proof)


def test_no_proof_by_cases_excludes_the_neuron_that_was_found():
    rng = np.random.default_rng(0)
    for _ in range(30):
        rows = np.unique(rng.integers(0, 2, (25, 8)), axis=0)
        table = load(CubeTable("abcdefgh", ["y"], rows, (rows @ rng.normal(size=8) > 0)[:, None]))
        [proof] = find_neuron(table, 0, Limits(), Deadline()).proofs
        check(table, 0, proof)
        with pytest.raises(ProofError, match="do not rule out"):
            check(table, 0, proof._replace(claim=Claim(max_weight_sum=proof.claim.max_weight_sum + 1)))


def test_a_formula_may_not_leave_out_an_input():
    forged = separability.Refutation(Claim(), (), {"01": 1, "00": 0}, [])
    with pytest.raises(ProofError, match="a weight for each input"):
        check(load("a | b"), 0, forged)


def test_wrong_weights_are_caught(monkeypatch):
    def run_and_spoil(search, *arguments, honest=Search.run):
        complete = honest(search, *arguments)
        search.best[-1] += 1
        return complete

    monkeypatch.setattr(Search, "run", run_and_spoil)
    with pytest.raises(ProofError, match="wrong"):
        separable("maj(a, b, c)")


@pytest.mark.parametrize("inputs", range(1, 8))
def test_the_complete_bound_covers_every_class(inputs):
    assert max(neuron.weights[0] for neuron in census(inputs).neurons()) <= complete_weight(inputs)
