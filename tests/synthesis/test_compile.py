"""`compile` against mathematics and against direct evaluation."""

import itertools
import random

import numpy as np
import pytest
from helpers import direct_outputs, direct_table, random_network

import threshlogic as tl

OPERATORS = {"&": "({} & {})", "|": "({} | {})", "^": "({} ^ {})", "->": "((1 - {}) | {})"}


def random_expression(rng, names, depth):
    """An expression in our notation, and the same in Python's arithmetic."""
    if depth == 0:
        return (rng.choice(names),) * 2
    kind = rng.choice([*OPERATORS, "!", "maj", "ite"])
    (a, x), (b, y), (c, z) = (random_expression(rng, names, rng.randrange(depth)) for _ in range(3))
    if kind in OPERATORS:
        return f"({a} {kind} {b})", OPERATORS[kind].format(x, y)
    if kind == "!":
        return f"!{a}", f"(1 - {x})"
    return (
        f"{kind}({a}, {b}, {c})",
        f"int({x} + {y} + {z} >= 2)" if kind == "maj" else f"({y} if {x} else {z})",
    )


def random_limits(rng):
    choices = {"max_fanin": [2, 3, 4, 8], "max_weight": [1, 2, 5], "max_depth": [1, 2, 3, 6]}
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.5}


def assert_within(network, max_fanin=None, max_weight=None, max_depth=None):
    level = [0] * network.first_neuron
    for fanins, weights, _ in network.neurons:
        assert len(fanins) <= (max_fanin or len(fanins))
        assert max_weight is None or all(abs(weight) <= max_weight for weight in weights)
        level.append(1 + max((level[fanin] for fanin in fanins), default=0))
    assert max_depth is None or max(level) <= max_depth


def assert_meets(result, expected, limits):
    """A network is right and within the limits. Only a limit on depth may leave us with none."""
    if not result:
        assert "max_depth" in limits
        return
    assert_within(result.network, **limits)
    for name, column in direct_table(result.network).items():
        assert all(wanted in (bit, "-") for bit, wanted in zip(column, expected[name], strict=True))


@pytest.mark.parametrize(
    ("source", "neurons", "optimal"),
    [
        ("a ^ b", 2, True),
        ("carry = maj(a, b, c); sum = a ^ b ^ c", 2, True),
        ("a ^ b ^ c ^ d ^ e ^ f ^ g", 3, None),
        ("a | !a", 0, True),
        ("f = a; g = !a", 1, True),
        ("f(a, b) = Σm(1, 2) + d(3)", 1, True),
    ],
)
def test_known_sizes(source, neurons, optimal):
    result = tl.compile(source)
    assert (len(result.network.neurons), result.proof) == (neurons, "whole")
    assert optimal in (None, result.optimal)


def test_a_threshold_function_gets_its_least_weights():
    assert str(tl.compile("a & (b | c & (d | e))").network) == "f = [5*a + 3*b + 2*c + d + e >= 8]"
    names = [f"x{i}" for i in range(25)]
    for source in (
        f"maj({', '.join(names)})",
        " + ".join(f"{1000 + i}*{x}" for i, x in enumerate(names)) + " >= 12500",
    ):
        [neuron] = tl.compile(source).network.neurons
        assert (neuron.weights, neuron.threshold) == ((1,) * 25, 13)


@pytest.mark.parametrize("seed", range(40))
def test_random_expressions_under_random_limits(seed):
    rng, names = random.Random(seed), list("abcdef")
    (text, python), limits = random_expression(rng, names, 4), random_limits(rng)
    rows = itertools.product((0, 1), repeat=len(names))
    expected = "".join(str(eval(python, dict(zip(names, row)))) for row in rows)
    result = tl.compile(text, inputs=names, seed=seed, effort="fast", **limits)
    assert_meets(result, {"f": expected}, limits)


@pytest.mark.parametrize("seed", range(30))
def test_random_tables_under_random_limits(seed):
    rng = random.Random(seed)
    inputs, limits = "abcdef"[: rng.randint(1, 6)], random_limits(rng)
    columns = {name: "".join(rng.choices("01-", (3, 3, 1), k=1 << len(inputs))) for name in "fg"}
    objective = rng.choice(["neurons", "depth", "wires", "weights"])
    table = tl.TruthTable.from_strings(inputs, columns)
    assert_meets(tl.compile(table, objective=objective, effort="fast", **limits), columns, limits)


@pytest.mark.parametrize("seed", range(12))
def test_random_netlists_under_random_limits(seed, tmp_path):
    rng = random.Random(seed)
    source = random_network(rng, inputs=20, neurons=150, outputs=24, fanin=rng.choice([2, 3, 10]))
    limits = random_limits(rng) | {"max_depth": None}
    result = tl.compile(source, effort="fast", proof=tmp_path, **limits)
    assert_within(result.network, **limits)
    for row in np.random.default_rng(seed).integers(0, 2, (60, 20)):
        assert direct_outputs(result.network, row) == direct_outputs(source, row)
    assert tl.check(tmp_path).valid


@pytest.mark.parametrize(
    ("source", "limits", "reason"),
    [
        ("a ^ b", {"max_depth": 1}, "f would have to be a single neuron"),
        ("a & (b | c)", {"max_depth": 1, "max_weight": 1}, "none within the limits"),
        ("a & b", {"max_fanin": 1}, "single neuron"),
        ("a & b & c & d & e", {"max_fanin": 2, "max_depth": 2}, "can reach only 4"),
    ],
)
def test_impossible_limits_are_proved_so(source, limits, reason):
    result = tl.compile(source, **limits)
    assert result.outcome is tl.Outcome.IMPOSSIBLE
    with pytest.raises(tl.ThreshlogicError, match=reason):
        print(result.network)


def test_limits_that_were_only_not_met_give_unknown():
    result = tl.compile(" ^ ".join(f"x{i}" for i in range(18)), max_fanin=5, max_depth=2, effort="fast")
    assert result.outcome is tl.Outcome.UNKNOWN


def test_the_result_does_not_depend_on_the_cores():
    source = random_network(random.Random(1), inputs=60, neurons=2500, outputs=500, fanin=3)
    one, two = (tl.compile(source, max_fanin=4, effort="fast", jobs=jobs) for jobs in (1, 2))
    assert one.network == two.network
    assert one.proof == "stepwise"
    assert len(one.network.neurons) < len(tl.cone(source, *source.outputs).neurons)


def test_each_objective_wins_on_its_own_measure():
    source = random_network(random.Random(2), inputs=24, neurons=300, outputs=40, fanin=3)
    figures = {"neurons": "neurons", "depth": "depth", "wires": "wires", "weights": "weight_sum"}
    metrics = {objective: tl.compile(source, objective=objective).network.metrics for objective in figures}
    for objective, figure in figures.items():
        assert getattr(metrics[objective], figure) == min(
            getattr(other, figure) for other in metrics.values()
        )


def test_a_time_limit_gives_the_best_network_so_far():
    source = random_network(random.Random(3), inputs=20, neurons=200, outputs=20)
    result = tl.compile(source, time_limit=0)
    assert result.timed_out
    assert tl.verify(result.network, source)


def test_delays_are_kept():
    builder = tl.Builder()
    state, a = builder.delay("q", 1), builder.input("a")
    builder.feed(state, builder.ite(a, state ^ 1, state))
    builder.output("out", state)
    network = tl.compile(builder.build()).network
    assert (len(network.neurons), network.delays[0].initial) == (2, 1)
    assert direct_table(tl.cut_delays(network)) == {"out": "0101", "next(q)": "0110"}


@pytest.mark.parametrize(
    "option", [{"effort": "max"}, {"objective": "area"}, {"seed": -1}, {"jobs": 0}, {"max_fan": 2}]
)
def test_bad_options_are_named(option):
    with pytest.raises((tl.InputError, TypeError), match=next(iter(option))):
        tl.compile("a & b", **option)


def test_the_parts_of_a_saved_proof_form_a_chain(tmp_path):
    source = f"f = maj({', '.join(f'x{i}' for i in range(17))}); g = x0 ^ x1 ^ x2 ^ x3 ^ x4"
    assert tl.compile(source, effort="fast", proof=tmp_path).proof == "stepwise"
    ends = [line.partition(" are ")[0] for line in tl.check(tmp_path).proved]
    assert ends == ["left.json and right.json", "right.json and result.json"]
