import json
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from helpers import random_network, run
from limits_helpers import assert_within, random_limits, with_rails

import threshlogic as tl
from threshlogic.logic.bits import rows_of
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.hardware.gates import Gates
from threshlogic.synthesis.hardware.layout import laid_out
from threshlogic.synthesis.hardware.route import shrunk

ADDER = "carry = maj(a, b, c); sum = a ^ b ^ c"


def parity(count):
    return " ^ ".join(f"x{i}" for i in range(count))


def assert_computes(network, source):
    table = tl.table(source)
    rows = with_rails(network, table.inputs, rows_of(np.arange(table.values.shape[1]), len(table.inputs)))
    assert tuple(network.outputs) == table.outputs
    assert not (network.evaluate_batch(rows) + table.values.T == 1).any()


def test_random_functions_under_random_limits():
    outcomes = Counter()
    for seed in range(40):
        rng = np.random.default_rng(seed)
        inputs, limits = list("abc"[: rng.integers(2, 4)]), random_limits(rng)
        columns = {name: "".join(rng.choice(list("00011-"), 1 << len(inputs))) for name in "fg"}
        source = tl.TruthTable.from_strings(inputs, columns)
        if seed % 2:
            source = random_network(random.Random(seed), inputs=5, neurons=4, outputs=2)
        objective = ("neurons", "neurons", "depth", "wires", "weights")[seed % 5]
        result = tl.compile(source, effort="fast", objective=objective, **limits)
        outcomes[result.outcome] += 1
        if result:
            assert_within(result.network, **limits)
            assert_computes(result.network, source)
        else:
            assert any(f"--{name.replace('_', '-')}" in result.reason for name in limits)
    assert outcomes["found"] >= 28


@pytest.mark.parametrize(
    "limits",
    [
        {"weights": (-2, 1, 3), "max_fanout": 3},
        {"max_threshold": 1, "layered": True},
        {"non_negative": True, "tolerance": "1/20", "max_fanout": 3},
        {"majority": True},
    ],
    ids=str,
)
def test_the_engine_shrinks_a_network_without_leaving_the_limits(limits):
    source = tl.load("s = a&~b&~c | ~a&b&~c | ~a&~b&c | a&b&c; m = a&b | a&c | b&c").network
    job = Job(tl.Limits(**limits), effort="fast", use_numba=False)
    gates = Gates(job.limits)
    start = laid_out(Draft.of(source, job), job, gates)
    drafts = list(shrunk(start, gates, np.random.default_rng(0), 0))
    assert drafts[-1].flat.neuron_count < start.flat.neuron_count
    for draft in drafts:
        assert_computes(draft.network, source)
        if not job.limits.non_negative:  # whose rails are neurons until the end
            assert_within(draft.network, **limits)


@pytest.mark.parametrize(("source", "most"), [(parity(3), 3), (parity(5), 5), (ADDER, 3), (parity(8), 9)])
def test_ternary_sizes(source, most):
    network = tl.compile(source, weights=(-1, 0, 1)).network
    assert len(network.neurons) <= most
    assert_within(network, weights=(-1, 1))
    assert_computes(network, source)


@pytest.mark.parametrize(
    ("source", "limits", "blamed"),
    [
        ("a ^ b", {"weights": (0, 1), "max_fanin": 3}, "--weights=0,1"),
        ("a & b", {"weights": (-1,), "non_negative": True, "layered": True}, "--weights=-1,0 --non-negative"),
        ("a & b", {"weights": (2, 3), "max_weight": 1}, "--max-weight 1 --weights=0,2,3"),
        (
            "a & b",
            {"non_negative": True, "tolerance": "20%", "max_fanout": 2},
            "--non-negative --tolerance 20%",
        ),
        ("a & b", {"non_negative": True, "max_threshold": 1}, "--max-threshold 1 --non-negative"),
        ("a | b", {"max_weight": 1, "tolerance": "34%", "layered": True}, "--max-weight 1 --tolerance 34%"),
        ("a ^ b", {"max_fanout": 1, "max_threshold": 5}, "--max-fanout 1"),
        ("a & ~b", {"weights": (-1,), "layered": True}, "--weights=-1,0 --layered"),
        ("a ^ b", {"max_depth": 1, "layered": True}, "--max-depth 1"),
        (parity(10), {"majority": True, "max_depth": 2, "max_fanout": 9}, "--max-depth 2 --majority"),
    ],
)
def test_a_clash_names_its_limits(source, limits, blamed):
    result = tl.compile(source, effort="fast", **limits)
    assert result.outcome == "impossible"
    assert result.reason.endswith(f"({blamed})")


@pytest.mark.parametrize(
    ("source", "limits"),
    [
        ("a & b", {"non_negative": True, "tolerance": "17/100"}),
        ("a | ~b", {"non_negative": True, "max_threshold": 1}),
        ("a | b", {"max_weight": 1, "tolerance": "33/100"}),
        ("a ^ b", {"tolerance": "9/10"}),
        ("a ^ b", {"max_fanout": 1, "non_negative": True}),
        ("0xFEE8", {"weights": (0, 1), "max_fanin": 2}),
        ("a ^ b", {"weights": (-1,), "max_fanout": 2}),
    ],
)
def test_just_short_of_a_clash(source, limits):
    network = tl.compile(source, **limits).network
    assert_within(network, **limits)
    assert_computes(network, source)


def test_rails_appear_only_where_they_are_needed():
    assert tl.compile("maj(a, b, c) & d", non_negative=True).network.inputs == tuple("abcd")
    result = tl.compile("f = ~a; g = a & ~b", non_negative=True)
    assert (result.hardware.rails, len(result.network.neurons)) == (("~a", "~b"), 1)
    assert tl.verify(result.network, "f = ~a; g = a & ~b")
    assert not tl.verify(result.network, "f = ~a; g = a & b")
    with pytest.raises(tl.InputError, match="needs the name ~a"):
        tl.compile(result.network, non_negative=True)


@pytest.mark.parametrize(
    "limits", [{"non_negative": True}, {"non_negative": True, "layered": True, "max_fanout": 2}]
)
def test_delays_get_rails_of_their_own(limits):
    source = "next(p) = p ^ a; next(q) = q | p; f = q & a"
    network = tl.compile(source, effort="fast", **limits).network
    assert [(delay.name, delay.initial) for delay in network.delays] == [("p", 0), ("q", 0), ("~p", 1)]
    assert_within(network, **limits)
    assert tl.verify(network, source)


def test_a_layered_network_runs_right_with_a_tick_for_each_neuron():
    source = "f = (a ^ b) & c; g = a; h = a | b"
    result = tl.compile(source, target="mlp", effort="fast")
    network, latency = result.network, result.hardware.latency
    rows = np.random.default_rng(0).integers(0, 2, (50, 3))
    values, seen = [0] * network.signal_count, []
    for row in rows.tolist():  # a new row on every tick
        values[: network.first_neuron] = 0, 1, *row
        values[network.first_neuron :] = [neuron.fires(values) for neuron in network.neurons]
        seen.append([values[signal] for signal in network.outputs.values()])
    assert latency == 2
    assert seen[latency - 1 :] == tl.load(source).evaluate_batch(rows)[: 1 - latency].tolist()
    assert result.hardware.relays == sum(len(neuron.fanins) == 1 for neuron in network.neurons) > 0


def test_layers_are_chosen_for_the_fewest_relays():
    """The AND of three goes early, so that one signal is relayed; the decoder late, so that two are."""
    source = tl.load(
        "_p = a & b; _q = _p | c; _r = _q & d; f = _r | (u & v & w); g = x & y; h = x & ~y; k = ~x & y"
    ).network
    job = Job(tl.Limits(layered=True), use_numba=False)
    network = laid_out(Draft.of(source, job), job, Gates(job.limits)).network
    assert sum(len(neuron.fanins) == 1 for neuron in network.neurons) == 1 + 2 + 2 + 2 * 3


def test_a_tolerant_network_survives_random_perturbations():
    source, error = "s = a ^ b ^ c ^ d; m = a + b + c + d + e + f + g >= 6", 0.05
    network = tl.compile(source, tolerance="5%", effort="fast").network
    assert_within(network, tolerance="1/20")
    rng, rows = np.random.default_rng(0), rows_of(np.arange(128), 7)
    values = [None, None, *(np.broadcast_to(column, (10_000, 128)) for column in rows.T)]
    for (fanins, weights, _), physical in zip(network.neurons, map(float, network.physical)):
        noise = rng.uniform(-error, error, (len(fanins) + 1, 10_000, 1))
        sums = sum(values[fanin] * (weight * (1 + off)) for fanin, weight, off in zip(fanins, weights, noise))
        values.append(sums >= physical + noise[-1] * max(abs(physical), 1))
    for signal, wanted in zip(network.outputs.values(), tl.table(source).values):
        assert (values[signal] == wanted).all()


def test_the_steps_of_a_wide_source_can_be_rechecked(tmp_path):
    source = " | ".join(f"x{i} & ~x{i + 1}" for i in range(0, 18, 2))
    limits = {"weights": (2, 3), "non_negative": True, "layered": True, "max_fanin": 3}
    result = tl.compile(source, effort="fast", proof=tmp_path / "proof", **limits)
    assert result.proof == "stepwise" and tl.check(tmp_path / "proof")
    assert_within(result.network, **limits)
    assert tl.verify(result.network, source)


def test_no_time_still_gives_a_network_within_the_limits():
    network = tl.compile(ADDER, time_limit=0, target="crossbar").network
    assert_within(network, layered=True, non_negative=True, tolerance="1/20")
    assert_computes(network, ADDER)


def test_the_command_line_saves_physical_thresholds(tmp_path):
    path = tmp_path / "and.json"
    assert "f = [a + b >= 2]  (physical threshold 3/2)" in run("compile", "a & b", "--tolerance", "5%").stdout
    facts = json.loads(run("compile", "a & b", "--tolerance", "5%", "-o", path, "--json").stdout)
    assert facts["physical_thresholds"] == {"f": "3/2"} and facts["tolerance"] >= 0.05
    assert tl.load(path).network.physical == (Fraction(3, 2),)
    assert "tolerance 14.28%; the weakest neuron is f" in run("info", path).stdout  # 2(1 - e) = 1.5(1 + e)
    refused = run("compile", "a ^ b", "--weights=0,1")
    assert refused.exit_code == 1 and "--weights=0,1" in refused.stdout
    assert run("compile", "a ^ b", "--tolerance", "5").exit_code == 2


@pytest.mark.parametrize("verb", ["compile", "search"])
def test_a_result_says_what_its_limits_mean(verb, tmp_path):
    limits = "a ^ b", "--layered", "--tolerance", "5%"
    said = run(verb, *limits, "-o", tmp_path / "xor.v")
    assert "optimal: no network within the limits has fewer neurons" in said.stdout  # else two would do
    assert "a latency of 2 ticks" in said.stdout
    assert "verilog cannot hold the physical thresholds" in said.stderr
    said = run(verb, *limits, "-o", tmp_path / "xor.json", "--json")
    assert (len(json.loads(said.stdout)["physical_thresholds"]), said.stderr) == (3, "")
    assert "physical" in run("convert", tmp_path / "xor.json", "-o", tmp_path / "xor.npz").stderr


def test_radial_neurons_take_no_tolerance():
    with pytest.raises(tl.InputError, match="radial"):
        tl.compile("a & b", neuron="radial", target="crossbar")


def test_every_search_gives_physical_thresholds():
    limits = {"tolerance": "1/20", "max_weight": 2}
    networks = [*tl.pareto("a & b", **limits).networks, *tl.smallest_networks("a & b", **limits)]
    networks.append(tl.fit_weights("a & b", networks[0].graph, **limits).network)
    assert len(networks) >= 3
    for network in networks:
        assert_within(network, **limits)
