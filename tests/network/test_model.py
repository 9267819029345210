import itertools
import pickle
import random

import networkx as nx
import numpy as np
import pytest
from helpers import direct_outputs, direct_table, random_network

import threshlogic as tl
from threshlogic.network.composition import restore_delays
from threshlogic.network.gates import plan
from threshlogic.network.simulation import truth_table

XOR = tl.Network("ab", [tl.Neuron((2, 3), (1, 1), 2), tl.Neuron((2, 3, 4), (1, 1, -2), 1)], {"f": 5})
TOGGLE = tl.Network(
    "a",
    XOR.neurons,
    {"out": 3},
    [
        tl.Delay("q", 5, 1),
    ],
)


def test_xor_by_hand():
    assert str(XOR) == "n1 = [a + b >= 2]\nf = [a + b - 2*n1 >= 1]"
    assert XOR.metrics == tl.Metrics(neurons=2, depth=2, wires=5, weight_sum=9, max_fanin=3, max_weight=2)
    assert [XOR.evaluate(a=a, b=b)["f"] for a in (0, 1) for b in (0, 1)] == [0, 1, 1, 0]
    assert tl.Limits(max_fanin=2, max_weight=2, max_depth=1).violations(XOR.metrics) == [
        "fan-in 3 exceeds 2",
        "depth 2 exceeds 1",
    ]


@pytest.mark.parametrize(("fanin", "weight"), [(4, 4), (12, 50), (40, 2), (40, 2**70), (250, 3)])
def test_batches_agree_with_the_definition(fanin, weight):
    rng = random.Random(fanin)
    for _ in range(6):
        network = random_network(rng, inputs=fanin, neurons=10, outputs=10, fanin=fanin, weight=weight)
        rows = np.random.default_rng(1).random((70, fanin)) < np.linspace(0, 1, 70)[:, None]
        assert network.evaluate_batch(rows).tolist() == [direct_outputs(network, row) for row in rows]


def test_every_small_neuron_is_simulated_exactly():
    for weights in itertools.product((-4, -1, 0, 2, 3), repeat=3):
        for threshold in range(-13, 11):
            network = tl.Network("abc", [tl.Neuron((2, 3, 4), weights, threshold)], {"f": 5})
            assert truth_table(network).strings() == direct_table(network)


def test_a_wide_neuron_takes_a_linear_number_of_gates():
    rng = random.Random(0)
    weights = tuple(rng.getrandbits(40) for _ in range(100))
    assert len(plan(weights, sum(weights) // 2).gates) <= 6 * sum(w.bit_count() for w in weights)


def test_a_table_of_several_batches():
    network = tl.Network([f"x{i}" for i in range(20)], [tl.Neuron((2, 21), (1, -1), 1)], {"f": 22})
    assert truth_table(network).strings()["f"] == "0" * 2**19 + "10" * 2**18


def test_graphs_and_pickles_round_trip():
    rng = random.Random(2)
    constant_delay = tl.Network((), (), {"f": 2}, [tl.Delay("q", 1)])
    for network in [TOGGLE, constant_delay, *(random_network(rng, weight=2**80) for _ in range(30))]:
        assert tl.Network.from_networkx(network.graph) == network
        assert pickle.loads(pickle.dumps(network)) == network


def test_a_graph_written_by_hand():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("a", "both", 1), ("b", "both", 1.0)])
    with pytest.raises(tl.InputError, match="needs to be a neuron with a threshold"):
        tl.Network.from_networkx(graph)
    graph.nodes["both"]["threshold"] = np.int64(2)
    assert direct_table(tl.Network.from_networkx(graph)) == {"both": "0001"}
    graph.add_edge("both", "both", weight=1)
    with pytest.raises(tl.InputError, match="loop with no delay runs through both"):
        tl.Network.from_networkx(graph)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: tl.Network("aa", [], {}), "more than one input is named 'a'"),
        (lambda: tl.Network("a", [tl.Neuron((3,), (1,), 1)], {}), "only inputs, delays and earlier"),
        (lambda: tl.Network("a", [tl.Neuron((2, 2), (1, 1), 1)], {}), "distinct fan-ins"),
        (lambda: tl.Network("a", [tl.Neuron((2,), (0.5,), 1)], {}), "got float"),
        (lambda: tl.Network("a", [], {"f": 3}), "does not exist"),
        (lambda: XOR.evaluate(a=1), "no value for input b"),
        (lambda: XOR.evaluate(a=1, b=0, c=1), "no input is named c"),
        (lambda: XOR.evaluate(a=1, b=2), "must be 0 or 1, got 2"),
        (lambda: XOR.evaluate_batch([[0.5, 1]]), "must be 0 or 1, got 0.5"),
        (lambda: XOR.evaluate_batch([[0, 1, 1]]), r"shape \(rows, 2\)"),
        (lambda: tl.Limits(max_fanin=0), "at least 1"),
        (lambda: tl.cone(XOR, "g"), "no output is named g"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(tl.InputError, match=message):
        make()


def test_the_builder_pays_for_an_inverter_only_where_it_must():
    builder = tl.Builder()
    a, b = builder.input("a"), builder.input("b")
    builder.output("nand", builder.and_(a, b) ^ 1)
    builder.output("same", builder.or_(a ^ 1, b ^ 1))
    builder.output("not_a", a ^ 1)
    builder.output("one", builder.or_(a, a ^ 1))
    network = builder.build()
    assert direct_table(network) == {"nand": "1110", "same": "1110", "not_a": "1100", "one": "1111"}
    assert len(network.neurons) == 2


def test_composition_wires_by_name():
    second = tl.rename(XOR, {"a": "f", "b": "c", "f": "odd"})
    assert direct_table(tl.compose(second, XOR)) == {"odd": "01101001"}
    assert list(tl.compose(XOR, second, outputs=["f", "odd"]).outputs) == ["f", "odd"]
    with pytest.raises(tl.InputError, match="loop with no delay"):
        tl.compose(XOR, tl.rename(XOR, {"a": "f", "f": "a"}))
    memory = tl.Network(["f"], [], {"b": 3}, [tl.Delay("q", 2, 1)])
    assert direct_table(tl.cut_delays(tl.compose(XOR, memory, outputs=["b"]))) == {
        "b": "0101",
        "next(q)": "0110",
    }


def test_fixing_an_input_and_taking_a_cone():
    rng = random.Random(3)
    for _ in range(40):
        network = random_network(rng)
        table = direct_table(network)
        assert direct_table(tl.fix(network, x0=1)) == {name: text[16:] for name, text in table.items()}
        part = tl.cone(network, "y1")
        for row, bits in enumerate(itertools.product((0, 1), repeat=5)):
            given = {name: bit for name, bit in zip(network.inputs, bits) if name in part.inputs}
            assert part.evaluate(given) == {"y1": int(table["y1"][row])}


def test_delays_are_cut_and_restored():
    assert restore_delays(tl.cut_delays(TOGGLE), TOGGLE.delays) == TOGGLE
    assert tl.cone(TOGGLE, "out") == TOGGLE
    assert direct_table(tl.cut_delays(tl.fix(TOGGLE, a=1))) == {"out": "01", "next(q)": "10"}


@pytest.mark.parametrize("rows", [0, (1 << 16) + 3, (1 << 18) + 11])
def test_long_batches_agree_with_the_definition(rows):
    bits = np.random.default_rng(0).integers(0, 2, (rows, 17), np.uint8)
    for network in (TOGGLE, random_network(random.Random(0), inputs=17, neurons=20, outputs=6)):
        inputs = bits[:, : len(network.inputs)]
        values = [np.full(rows, bit) for bit in (0, 1)] + list(inputs.T.astype(int))
        values += [np.full(rows, delay.initial) for delay in network.delays]
        for fanins, weights, threshold in network.neurons:
            values.append(sum(weight * values[fanin] for fanin, weight in zip(fanins, weights)) >= threshold)
        expected = [values[signal] for signal in network.outputs.values()]
        assert np.array_equal(network.evaluate_batch(inputs).T, expected)
