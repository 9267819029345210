"""One neuron for one output, against brute force, known results and a second solver."""

import itertools
import random
import subprocess
import sys

import highspy
import numpy as np
import pytest
from helpers import direct_table, random_network

from threshlogic.api.separable import separable
from threshlogic.budget import Deadline
from threshlogic.formats.sources import load
from threshlogic.logic.bits import rows_of
from threshlogic.logic.table import DONT_CARE, CubeTable, TruthTable
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification
from threshlogic.threshold import oracles, posing
from threshlogic.threshold.single import Separable, find_neuron


def names(count):
    return [f"x{i}" for i in range(count)]


def table_of(values):
    return TruthTable(names(len(values).bit_length() - 1), ["f"], np.array([values], np.uint8))


def comparator(bits):
    steps = [f"_g{i + 1} = a{i} & !b{i} | !(a{i} ^ b{i}) & _g{i}" for i in range(bits)]
    return f"_g0 = 0; {'; '.join(steps)}; f = _g{bits}"


def assert_is_witness(source, witness):
    """Straight from the definition, without the project's checker."""
    sums = []
    for value, counts in enumerate((witness.false_counts, witness.true_counts)):
        rows = np.array([[*map(int, row)] for row in counts], np.uint8)
        assert (load(source).evaluate_batch(rows)[:, 0] == value).all() and min(counts.values()) > 0
        sums.append([*(np.array([*counts.values()], object) @ rows), sum(counts.values())])
    assert sums[0] == sums[1]


NEURONS = np.array([*itertools.product(*[range(-4, 5)] * 4, range(-9, 10))], np.int8)
FIRING = NEURONS[:, :4] @ rows_of(range(16), 4).T.astype(np.int8) >= NEURONS[:, 4:]
MASKS = FIRING @ (1 << np.arange(16))


@pytest.mark.parametrize("method, cases", [("lp", 300), ("sat", 60)])
def test_limits_and_objectives_agree_with_brute_force(method, cases):
    rng, verdicts = np.random.default_rng(1), set()
    for _ in range(cases):
        values = FIRING[rng.integers(len(FIRING))] ^ (rng.random(16) < 0.03)
        cared = rng.random(16) < rng.choice([0.5, 0.8, 1])
        cared[rng.integers(16)] = True
        weight, fanin = (rng.choice(choices) for choices in ([None, 1, 2], [None, 1, 2, 3]))
        flattest = rng.random() < 0.5
        fits = np.abs(NEURONS[(MASKS ^ values @ (1 << np.arange(16))) & cared @ (1 << np.arange(16)) == 0])
        fits = fits[
            (fits[:, :4].max(axis=1) <= (weight or 4)) & ((fits[:, :4] > 0).sum(axis=1) <= (fanin or 4))
        ]
        result = separable(
            table_of(np.where(cared, values, DONT_CARE)),
            max_weight=weight,
            max_fanin=fanin,
            objective="max-weight" if flattest else "weights",
            method=method,
        )
        assert result.separable == (len(fits) > 0)
        verdicts.add((result.separable, result.witness is None))
        if result.separable:
            weights = np.array([*result.weights.values()])
            assert ((rows_of(range(16), 4) @ weights >= result.threshold) == values)[cared].all()
            assert result.minimal and Limits(fanin, weight).allows(result.neuron)
            best = min(zip(flattest * fits[:, :4].max(axis=1), fits.sum(axis=1)))
            assert (flattest * abs(weights).max(), result.neuron.weight_sum) == best
    assert len(verdicts) == 3


def least_sum_by_highs(rows, true):
    solver = highspy.Highs()
    solver.silent()
    plus, minus = (solver.addIntegrals(rows.shape[1] + 1, lb=0, obj=1) for _ in range(2))
    for row, value in zip(rows.tolist(), true):
        total = solver.qsum(bit * (p - m) for bit, p, m in zip([*row, -1], plus, minus))
        solver.addConstr(total >= 0 if value else total <= -1)
    solver.run()
    return round(solver.getObjectiveValue())


def test_branching_finds_the_sums_that_an_integer_program_does():
    rng, branched = np.random.default_rng(2), 0
    for _ in range(25):
        rows = np.unique(rng.integers(0, 2, (40, 10)), axis=0)
        true = rows @ rng.normal(size=10) >= 0.3
        found = find_neuron(load(CubeTable(names(10), ["f"], rows, true[:, None])), 0, Limits(), Deadline())
        assert ((rows @ found.weights >= found.threshold) == true).all() and found.minimal
        total = sum(map(abs, found.weights)) + abs(found.threshold)
        assert total == least_sum_by_highs(rows, true)
        branched += len(found.proofs[0].steps) > 1
    assert branched > 10


@pytest.mark.parametrize("oracle", ["diagram", "sat"])
def test_networks_give_the_answers_of_their_tables(oracle, monkeypatch):
    monkeypatch.setattr(posing, "_TABLE_INPUTS", 0)
    if oracle == "sat":
        monkeypatch.setattr(oracles, "input_orders", lambda network: [])
    rng, verdicts = random.Random(3), set()
    for _ in range(150):
        network = random_network(rng, inputs=6, neurons=rng.randint(1, 4), outputs=1, fanin=6, weight=9)
        exdc = random_network(rng, inputs=6, neurons=2, outputs=1) if rng.random() < 0.5 else None
        specification = Specification(network, exdc)
        wide, listed = (
            find_neuron(s, 0, Limits(), Deadline()) for s in (specification, load(specification.table))
        )
        assert (wide.verdict, wide.minimal) == (listed.verdict, listed.minimal)
        assert sum(map(abs, (*wide.weights, wide.threshold))) == sum(
            map(abs, (*listed.weights, listed.threshold))
        )
        verdicts.add(wide.verdict)
        if wide.witness:
            assert_is_witness(specification, wide.witness)
        else:
            fires = rows_of(range(64), 6) @ wide.weights >= wide.threshold
            assert not (specification.table.values[0] == 1 - fires).any()
    assert verdicts == {Separable.YES, Separable.NO}


@pytest.mark.parametrize("bits, oracle", [(32, "diagram"), (60, "diagram"), (12, "sat")])
def test_a_comparator_of_gates_is_one_neuron(bits, oracle, monkeypatch):
    if oracle == "sat":
        monkeypatch.setattr(oracles, "input_orders", lambda network: [])
    found = find_neuron(load(comparator(bits)), 0, Limits(), Deadline())
    powers = [1 << bit for bit in range(bits)]
    assert (found.weights, found.threshold, found.minimal) == ((*powers, *(-p for p in powers)), 1, True)


def test_needlessly_large_weights_shrink():
    rng = random.Random(4)
    game = f"[{505 * 10**20}; {', '.join(str(10**21 + rng.randrange(10**9)) for _ in range(101))}]"
    found = find_neuron(load(game), 0, Limits(), Deadline())
    assert (found.weights, found.threshold, found.minimal) == ((1,) * 101, 51, True)


def test_a_table_too_long_to_hold_as_rows():
    ones, free = rows_of(range(1 << 19), 19).sum(axis=1), np.random.default_rng(0).random(1 << 19) < 0.5
    found = find_neuron(load(table_of(np.where(free, DONT_CARE, ones >= 10))), 0, Limits(), Deadline())
    assert (found.weights, found.threshold) == ((1,) * 19, 10)


def test_the_nine_input_case_needs_three_rows_a_side():
    weights, ties = np.array([14, 18, 24, 26, 27, 30, 31, 36, 37]), [{14, 31, 36}, {18, 26, 37}, {24, 27, 30}]
    table = table_of([row @ weights > 81 or set(weights[row == 1]) in ties for row in rows_of(range(512), 9)])
    witness = separable(table).witness
    assert_is_witness(table, witness)
    assert len(witness.true_rows) == 3


@pytest.mark.parametrize("operator", ["|", "^"])
def test_a_hundred_inputs_get_a_short_witness(operator):
    source = f" {operator} ".join(f"(a{i} & b{i})" for i in range(50))
    witness = separable(source).witness
    assert_is_witness(source, witness)
    assert witness.size == 2


def test_a_unate_function_with_no_small_diagram():
    rng = random.Random(6)
    source = " | ".join(f"({' & '.join(rng.sample(names(100), 4))})" for _ in range(150))
    assert_is_witness(source, find_neuron(load(source), 0, Limits(), Deadline()).witness)


def test_the_witness_of_a_short_list_has_the_fewest_rows():
    rng, sizes = np.random.default_rng(7), set()
    for _ in range(30):
        rows, true = np.unique(rng.integers(0, 2, (22, 8)), axis=0)[:18], np.arange(18) % 2 == 0
        table = CubeTable(names(8), ["f"], rows, true[:, None])
        if witness := find_neuron(load(table), 0, Limits(), Deadline()).witness and separable(table).witness:
            assert_is_witness(table, witness)
            sizes.add(witness.size)
            for size in range(1, min(witness.size, 5)):
                choices = (
                    itertools.combinations_with_replacement(rows[side], size) for side in (true, ~true)
                )
                assert not set.intersection(*({sum(c).tobytes() for c in each} for each in choices))
    assert {2, 3, 4} <= sizes


def test_a_row_listed_twice_has_its_highest_value():
    rows, said = [[0, 0], [1, 1], [1, 1], [0, 1], [0, 1], [1, 0]], [[0], [2], [0], [1], [0], [1]]
    assert separable(CubeTable(names(2), ["f"], np.array(rows), np.array(said))).voting_game == "[1; 1, 1]"


def test_sparse_tables_of_many_inputs():
    rng = np.random.default_rng(5)
    rows = rng.integers(0, 2, (1500, 40))
    true = rows @ rng.integers(-3, 4, 40) >= 0
    result = separable(CubeTable(names(40), ["f"], rows, true[:, None]))
    assert (result.network.evaluate_batch(rows)[:, 0] == true).all()
    noise = CubeTable(names(40), ["f"], rows, rng.integers(0, 2, (1500, 1)))
    assert_is_witness(noise, find_neuron(load(noise), 0, Limits(), Deadline()).witness)


def test_a_comparator_is_rechecked_by_the_verb():
    result = separable(comparator(32))
    assert (result.weights["a31"], result.minimal) == (1 << 31, True)
    assert not any("cut short" in note for note in result.notes)


def test_each_output_is_decided_alone():
    result = separable("carry = maj(a, b, c); sum = a ^ b ^ c; same = c; never = a & !a")
    assert (result.separable, result.output) == (False, "sum")
    games = {name: answer.voting_game for name, answer in result.outputs.items()}
    assert games == {"carry": "[2; 1, 1, 1]", "sum": None, "same": "[1; 0, 0, 1]", "never": "[1; 0, 0, 0]"}
    assert isinstance(result.network, Network) and direct_table(result.network)["carry"] == "00010111"


def test_a_constant_wins_a_tie():
    found = find_neuron(load(table_of([DONT_CARE, 0])), 0, Limits(), Deadline())
    assert (found.weights, found.threshold) == ((0,), 1)


def test_spent_effort_is_never_a_no():
    specification = load(f"[200; {', '.join(map(str, range(1, 30)))}]")
    found = [find_neuron(specification, 0, Limits(), Deadline(), cap) for cap in (0, 10, 100, 10_000)]
    assert [found[0].verdict, found[-1].verdict] == [Separable.UNKNOWN, Separable.YES]
    assert Separable.NO not in [each.verdict for each in found]
    assert find_neuron(specification, 0, Limits(), Deadline(0)).verdict is Separable.UNKNOWN


def test_small_jobs_load_no_solver():
    code = (
        "import sys; from threshlogic.api.separable import separable;"
        "separable('a ^ b'); separable('maj(a, b, c)'); separable('a & (b | c)', max_weight=1);"
        "print(*{'numba', 'pysat', 'highspy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
