import itertools
import json
import random
from collections import Counter

import numpy as np
import pytest
from helpers import run

import threshlogic as tl
from threshlogic.budget import Deadline
from threshlogic.evidence import products
from threshlogic.logic.bits import rows_of
from threshlogic.threshold.sigma_pi.search import find_sigma_pi


def table_of(values):
    return tl.TruthTable([f"x{i}" for i in range(len(values).bit_length() - 1)], ("f",), [values])


def fires(neuron, rows):
    """Straight from the definition."""
    sums = sum(
        w * rows[:, [s - 2 for s in term]].all(axis=1) for term, w in zip(neuron.terms, neuron.weights)
    )
    return np.broadcast_to(sums >= neuron.threshold, len(rows))


def balanced(witness, order):
    width = len(next(iter(witness.true_counts)))
    return all(
        len(
            {
                sum(n for row, n in side.items() if all(row[j] == "1" for j in term))
                for side in vars(witness).values()
            }
        )
        == 1
        for size in range(order + 1)
        for term in itertools.combinations(range(width), size)
    )


def test_xor_is_one_neuron():
    result = tl.compile("a ^ b", neuron="sigma-pi")
    assert str(result.network) == "f = [a + b - 2*a*b >= 1]"
    assert result.sigma_pi.least_order and result.sigma_pi.fewest_terms


@pytest.mark.parametrize(("inputs", "counts"), [(3, [104, 254, 256]), (4, [1882, 57_574, 65_534, 65_536])])
def test_how_many_functions_each_order_computes(inputs, counts):
    """Negating or permuting inputs, or negating the output, keeps the order: one of a class will do."""
    rows, size = rows_of(range(1 << inputs), inputs), 1 << inputs
    places = 1 << np.arange(inputs)[::-1]
    moves = np.array(
        [(rows[:, p] ^ flip) @ places for p in itertools.permutations(range(inputs)) for flip in rows]
    )
    seen, by_order = set(), Counter()
    for number, values in enumerate(rows_of(range(1 << size), size)):
        if number not in seen:
            same = values[moves] @ (1 << np.arange(size)[::-1])
            seen |= (members := {*same.tolist(), *((1 << size) - 1 - same).tolist()})
            specification = tl.load(table_of(values))
            found = find_sigma_pi(specification, 0, None, Deadline(), units=60)
            assert (fires(found.neuron, rows) == values).all()
            if (order := max(found.neuron.order, 1)) > 1:
                products.check(specification, 0, found.order)
                assert found.order.order == order - 1 and balanced(found.order.groups[0], order - 1)
            by_order[order] += len(members)
    assert list(itertools.accumulate(by_order[order] for order in sorted(by_order))) == counts


@pytest.mark.parametrize("inputs", range(2, 8))
def test_parity_needs_every_product(inputs):
    parity = " ^ ".join(f"x{i}" for i in range(inputs))
    found = tl.separable(parity, neuron="sigma-pi")
    assert (found.neuron.order, len(found.neuron.terms)) == (inputs, 2**inputs - 1)
    assert found.least_order and found.fewest_terms
    refused = tl.separable(parity, neuron="sigma-pi", max_order=inputs - 1)
    assert refused.separable is False and balanced(refused.witness, inputs - 1)
    assert not balanced(refused.witness, inputs)


def test_no_fewer_terms_will_do():
    """Each smaller set of products is tried as the inputs of one threshold neuron."""
    rng, rows = random.Random(0), rows_of(range(8), 3)
    for _ in range(12):
        values = np.array([*rng.choices((0, 1, 0, 1, 2), k=6), 0, 1], np.uint8)
        found = tl.separable(table_of(values), neuron="sigma-pi")
        assert found.fewest_terms and (fires(found.neuron, rows) == values)[values < 2].all()
        terms = [t for size in range(found.neuron.order) for t in itertools.combinations(range(3), size + 1)]
        for chosen in itertools.combinations(terms, len(found.neuron.terms) - 1):
            lifted = [tuple(int(row[list(term)].all()) for term in chosen) for row in rows[values < 2]]
            said = set(zip(lifted, values[values < 2].tolist()))
            if len(said) == len(set(lifted)):
                names = [f"p{i}" for i in range(len(chosen))]
                assert not tl.separable(
                    tl.CubeTable(names, ["f"], lifted, values[values < 2, None])
                ).separable


def test_twenty_inputs_at_order_two():
    rng, sums = np.random.default_rng(0), np.zeros((2,) * 20, np.int16)
    for pair in itertools.combinations_with_replacement(range(20), 2):
        sums[tuple(1 if j in pair else slice(None) for j in range(20))] += rng.integers(-9, 10)
    table = table_of(sums.ravel() > 0)
    result = tl.compile(table, neuron="sigma-pi", max_order=2, effort="fast")
    [neuron], sample = result.network.neurons, rng.integers(1 << 20, size=5000)
    assert neuron.order == 2 and result.sigma_pi.least_order and result.proof == "whole"
    assert (fires(neuron, rows_of(sample, 20)) == table.values[0, sample]).all()


def test_wide_sources():
    rows = np.random.default_rng(0).integers(0, 2, (400, 30))
    listed = tl.CubeTable([f"x{i}" for i in range(30)], ["f"], rows, rows[:, 3, None] ^ rows[:, 17, None])
    assert str(tl.separable(listed, neuron="sigma-pi").network) == "f = [x3 + x17 - 2*x3*x17 >= 1]"
    names = [f"x{i}" for i in range(31)]
    assert tl.separable(f"maj({', '.join(names)})", neuron="sigma-pi").neuron.order == 1
    assert tl.separable(" ^ ".join(names), neuron="sigma-pi", max_order=1).separable is False
    assert "at most 24 inputs" in tl.compile(" ^ ".join(names), neuron="sigma-pi").message


def test_a_spent_time_limit_gives_a_right_neuron_or_unknown():
    found = tl.separable("a & b | c & d", neuron="sigma-pi", time_limit=0)
    assert tl.verify(found.network, "a & b | c & d") and not found.least_order and not found.fewest_terms
    assert tl.separable("a & b | c & d", neuron="sigma-pi", max_order=2, time_limit=0).separable is None


def test_outputs_that_need_no_neuron_of_their_own():
    network = tl.compile("f = a ^ b; g = b ^ a; h = a & (a | b); k = a | !a", neuron="sigma-pi").network
    assert (len(network.neurons), dict(network.outputs)) == (1, {"f": 4, "g": 4, "h": 2, "k": 1})


def test_saved_proofs_are_rechecked(tmp_path):
    tl.compile("f = a & b | c & d; g = a ^ c", neuron="sigma-pi", proof=tmp_path)
    assert len(tl.check(tmp_path).proved) == 5
    path = tmp_path / "threshlogic-proof.json"
    original = path.read_text()
    for item, change in [
        (1, lambda item: item.update(order=2)),
        (2, lambda item: item.update(most_terms=2)),
        (4, lambda item: item["groups"].pop()),
        (3, lambda item: item.update(output=0)),
        (3, lambda item: item["groups"][0]["false_counts"].pop("0000")),
    ]:
        manifest = json.loads(original)
        change(manifest["items"][item])
        path.write_text(json.dumps(manifest))
        assert not tl.check(tmp_path)


def test_command_line():
    result = run("compile", "a ^ b ^ c", "--neuron", "sigma-pi", "--json")
    assert [json.loads(result.stdout)[key] for key in ("neurons", "depth", "order", "terms")] == [1, 1, 3, 7]
    for command in ("compile", "separable"):
        refused = [command, "a ^ b ^ c", "--neuron", "sigma-pi", "--max-order", 2]
        assert run(*refused).exit_code == 1 and "true row  1 1 1" in run(*refused).stdout
        assert json.loads(run(*refused, "--json").stdout)["witness"]["true_rows"] == [
            "001",
            "010",
            "100",
            "111",
        ]
    for arguments, message in [
        (["--max-order", 2], "add --neuron sigma-pi"),
        (["--neuron", "sigma-pi", "--max-fanin", 2], "--max-fanin does not apply"),
        (["--neuron", "sigma-pi", "--max-threshold", 0], "--max-threshold does not apply"),
    ]:
        result = run("compile", "a ^ b", *arguments)
        assert result.exit_code == 2 and message in result.stderr
