import json
import random
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from helpers import direct_table, run

import threshlogic as tl
from threshlogic.budget import Deadline
from threshlogic.errors import ProofError
from threshlogic.evidence.existence import Balance, Existence, Rise, Weigh
from threshlogic.evidence.folder import MANIFEST
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.shapes import Shape, Task
from threshlogic.exact import cubes
from threshlogic.exact.annealing import anneal
from threshlogic.exact.catalogue import classes, look_up
from threshlogic.threshold.effort import Effort


def parity(inputs):
    return " ^ ".join(f"x{i}" for i in range(inputs))


def random_table(inputs, seed, symbols="01"):
    text = "".join(random.Random(seed).choices(symbols, k=1 << inputs))
    return tl.TruthTable.from_strings([f"x{i}" for i in range(inputs)], {"f": text})


@pytest.mark.parametrize(("inputs", "neurons"), [(1, 0), (2, 2), (3, 2), (4, 3), (7, 3)])
def test_parity(inputs, neurons):
    result = tl.search(parity(inputs))
    assert (result.network.metrics.neurons, result.at_least, result.optimal) == (neurons, neurons, True)
    assert tl.verify(result.network, parity(inputs)).verdict == "equivalent"


def test_free_and_equal_outputs_and_idle_inputs():
    result = tl.search("p = a ^ b; q = b ^ a; r = c; s = d & ~d; t = ~c")
    assert (result.network.metrics.neurons, result.optimal) == (3, True)


def test_many_rows_join_on_demand():
    source = "maj(a, b, c, d, e) & (f | g) ^ (h & i & j)"
    result = tl.search(source, neurons=1)
    assert (result.outcome, result.at_least) == ("impossible", 2)


def test_one_question():
    answer = run("search", parity(4), "--neurons", 2)
    assert (answer.exit_code, answer.stdout) == (1, "no network has at most 2 neurons\n")
    assert not json.loads(run("search", parity(2), "--neurons", 1, "--json").stdout)["optimal"]
    answer = run("search", parity(4), "--neurons", 2, "--time-limit", 0)
    assert answer.exit_code == 3 and answer.stdout.endswith("the best found has 3\n")
    answer = run("search", parity(4), "--neurons", 5, "--json")
    assert answer.exit_code == 0
    assert 3 <= json.loads(answer.stdout)["neurons"] <= 5


def test_impossible_limits(tmp_path):
    answer = run("search", parity(3), "--max-fanin", 2, "--max-depth", 2, "--proof", tmp_path)
    assert answer.exit_code == 1
    assert "no network with fan-in at most 2 and depth at most 2 computes f" in answer.stdout
    assert tl.check(tmp_path).proved == (answer.stdout.strip(),)


def test_pareto(tmp_path):
    answer = run("search", parity(3), "--pareto", "--json", "-o", tmp_path / "p.json")
    points = [(p["neurons"], p["depth"], p["max_weight"]) for p in json.loads(answer.stdout)["front"]]
    assert (answer.exit_code, points) == (0, [(2, 2, 2), (3, 2, 1)])
    assert sorted(file.name for file in tmp_path.iterdir()) == ["p-n2-d2-w2.json", "p-n3-d2-w1.json"]


@pytest.mark.parametrize("limits", [(), ("--max-fanin", 2)])
def test_a_time_limit_leaves_a_network_and_a_bound(limits):
    answer = run("search", parity(5), *limits, "--time-limit", 0, "--json")
    result = json.loads(answer.stdout)
    assert (answer.exit_code, result["optimal"]) == (3, False)
    assert 1 <= result["at_least"] < result["neurons"]


def test_ctrl_c_leaves_a_network_and_a_bound():
    def interrupt(activity, done):
        if "3 neurons" in activity:
            raise KeyboardInterrupt

    result = tl.search(parity(5), max_weight=1, progress=interrupt)
    assert (result.at_least, result.optimal, result.stopped) == (3, False, "the search was interrupted")
    assert tl.verify(result.network, parity(5)).verdict == "equivalent"


def test_a_resumed_search_starts_from_its_best_network(tmp_path):
    best = tl.search(parity(3), max_weight=1, resume=tmp_path / "parts").network
    assert tl.search(parity(3), max_weight=1, time_limit=0).network != best
    assert tl.search(parity(3), max_weight=1, time_limit=0, resume=tmp_path / "parts").network == best


def test_annealing():
    table = random_table(3, 5)
    network = anneal(
        Task.of(table),
        Shape(4, max_weight=1, max_depth=2),
        np.random.default_rng(0),
        Effort(Deadline()),
        Pace(),
    )
    assert direct_table(network) == table.strings()
    assert not tl.Limits(max_weight=1, max_depth=2).violations(network.metrics)


@pytest.fixture
def split_early(monkeypatch):
    monkeypatch.setattr(cubes, "ROUNDS", (1,))
    monkeypatch.setattr(cubes, "CUBE_EFFORT", 1000)
    monkeypatch.setattr(cubes, "_FIRST_BITS", 2)


@pytest.mark.usefixtures("split_early")
def test_cubes_give_one_answer_and_resume(tmp_path, monkeypatch):
    settings, source = {"max_weight": 1, "proof": tmp_path / "proof"}, parity(3)
    alone = tl.search(source, **settings, resume=tmp_path / "parts")
    assert (alone.optimal, alone.at_least) == (True, 3)
    assert tl.search(source, **settings, jobs=2).network == alone.network
    monkeypatch.setattr(cubes, "Attempt", None)  # no question is posed again
    assert tl.search(source, **settings, resume=tmp_path / "parts").network == alone.network
    assert tl.check(tmp_path / "proof")
    manifest = json.loads((tmp_path / "proof" / MANIFEST).read_text())
    assert manifest["items"][-1]["cases"].pop()["cube"]
    (tmp_path / "proof" / MANIFEST).write_text(json.dumps(manifest))
    assert "leave some networks out" in tl.check(tmp_path / "proof").reason


@pytest.mark.parametrize(
    "change", [{"neurons": 3}, {"max_weight": 2}, {"max_weight": None}, {"max_depth": 0}]
)
def test_a_proof_of_more_than_is_true_is_rejected(tmp_path, change):
    assert tl.search(parity(3), max_weight=1, proof=tmp_path).at_least == 3
    assert "no network with at most 2 neurons and weights at most 1 computes f" in tl.check(tmp_path).proved
    manifest = json.loads((tmp_path / MANIFEST).read_text())
    manifest["items"][-1]["shape"] |= change
    (tmp_path / MANIFEST).write_text(json.dumps(manifest))
    assert not tl.check(tmp_path)


@pytest.mark.parametrize(
    "step",
    [
        Rise(2, 0, 1),
        Rise(0, 0, 4),
        Weigh(0, 1),
        Balance(0, [0, 1], [2, -1], [], []),
        Balance(0, [], [], [], []),
        Balance(1, [0, 1], [1, -1], [[1, 0]], [1]),
        Balance(1, [0, 1], [1, -1], [], []),
    ],
)
def test_false_steps_are_rejected(step):
    with pytest.raises(ProofError):
        Existence(Task.of(tl.load("a ^ b").table), Shape(2)).take(step)


def test_a_wiring_has_a_proof_and_clear_errors(tmp_path):
    graph = nx.DiGraph([("a", "h"), ("b", "h"), ("h", "out"), ("a", "out")])
    assert tl.fit_weights("a ^ b", graph, proof=tmp_path).outcome == "impossible"
    assert tl.check(tmp_path).proved == ("no network with the given wiring computes f",)
    graph.add_edge("b", "out")
    assert tl.fit_weights("a ^ b", graph).network.names[-2:] == ("h", "out")
    with pytest.raises(tl.InputError, match="node 'a' is no input"):
        tl.fit_weights("x ^ b", graph)
    graph.add_edge("out", "h")
    with pytest.raises(tl.InputError, match="loop"):
        tl.fit_weights("a ^ b", graph)


@pytest.mark.parametrize(
    "words",
    [
        ("search", parity(17)),
        ("search", "a ^ b", "--pareto", "--neurons", 2),
        ("search", "a ^ b", "--neurons", 2, "--objective", "depth"),
        ("catalogue", 6),
        ("catalogue", 1, "--sample", 5),
        ("catalogue", 2, "-o", "two.blif"),
    ],
)
def test_bad_usage(words):
    assert run(*words).exit_code == 2


def test_classes():
    assert [len(classes(inputs)) for inputs in range(5)] == [1, 2, 4, 14, 222]
    assert sum(classes(4).values()) == 1 << 16


def test_the_shipped_catalogue_is_what_search_finds():
    catalogue = tl.catalogue(4)
    assert catalogue.counts == {0: 1, 1: 14, 2: 174, 3: 33}
    assert sum(entry.members for entry in catalogue.entries if len(entry.network.neurons) == 3) == 13_370
    for table, _, network in catalogue.entries:
        shipped = look_up(Task.of(tl.TruthTable.from_strings("abcd", {"f": table})))
        assert direct_table(network) == {"f": table}
        if shipped:
            assert (direct_table(shipped), len(shipped.neurons)) == ({"f": table}, len(network.neurons))


@pytest.mark.parametrize("seed", range(12))
def test_compile_takes_small_functions_from_the_catalogue(seed):
    table = random_table(1 + seed % 4 if seed < 4 else 4, seed, "01" if seed % 3 else "00011-")
    result = tl.compile(table)
    assert result.optimal
    assert tl.verify(result.network, table).verdict == "equivalent"
    if neurons := result.network.metrics.neurons:
        assert tl.search(table, neurons=neurons - 1).outcome == "impossible"


def test_the_catalogue_loads_no_solver():
    script = "import sys, threshlogic as tl; assert tl.compile('a ^ b ^ c ^ d').optimal; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"numba", "pysat"} & set(modules.split())


def test_compile_searches_small_functions():
    result = tl.compile(parity(5))
    assert (result.network.metrics.neurons, result.optimal) == (3, True)
    assert tl.compile(parity(3), max_fanin=2, max_depth=2).outcome == "impossible"
