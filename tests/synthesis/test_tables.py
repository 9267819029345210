import random

import numpy as np
import pytest
from helpers import direct_table, random_network

from threshlogic.budget import Deadline
from threshlogic.logic.bits import rows_of
from threshlogic.logic.table import DONT_CARE, UNSAID, CubeTable, TruthTable
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron
from threshlogic.network.specification import Specification
from threshlogic.synthesis.draft import Job
from threshlogic.synthesis.tables.linear import cascade, ladder
from threshlogic.synthesis.tables.plain import cover, diagram
from threshlogic.synthesis.tables.route import fitted
from threshlogic.synthesis.tables.rows import Task
from threshlogic.synthesis.tables.walker import Walker
from threshlogic.synthesis.tables.words import polynomial


def names(letter, count):
    return tuple(f"{letter}{i}" for i in range(count))


def all_rows(inputs):
    return rows_of(np.arange(1 << inputs), inputs).astype(np.int64)


def table_of(*columns):
    inputs = len(columns[0]).bit_length() - 1
    return TruthTable(names("x", inputs), names("y", len(columns)), np.array(columns, np.uint8))


def word_table(numbers, places):
    return table_of(*(numbers >> place & 1 for place in places))


def random_table(seed, inputs, outputs, free=0.2):
    odds = [(1 - free) / 2, (1 - free) / 2, free]
    return table_of(*np.random.default_rng(seed).choice(3, (outputs, 1 << inputs), p=odds))


def task_of(table):
    return Task.of_rows(table, np.arange(table.values.shape[1]))


def meets(network, table):
    rows = table.cubes if isinstance(table, CubeTable) else all_rows(len(table.inputs)).astype(np.uint8)
    same_ports = (network.inputs, tuple(network.outputs)) == (table.inputs, table.outputs)
    return same_ports and not (network.evaluate_batch(rows) + table.evaluate_batch(rows) == 1).any()


def fit(table, *limits, floor=0, effort="fast", **options):
    network = fitted(Specification(table), Job(Limits(*limits), effort=effort, **options), floor=floor)
    assert meets(network, table)
    assert not Limits(*limits).violations(network.metrics)
    return network


@pytest.mark.parametrize(("inputs", "neurons"), [(2, 2), (3, 2), (7, 3), (15, 4), (18, 5)])
def test_parity_takes_a_neuron_for_each_bit_of_the_count(inputs, neurons):
    table = table_of(all_rows(inputs).sum(axis=1) & 1)
    assert len(fit(table, floor=neurons, use_numba=False).neurons) == neurons


def test_a_full_adder_has_two_neurons_with_small_weights():
    network = fit(word_table(all_rows(3).sum(axis=1), range(2)), use_numba=False)
    assert (network.metrics.neurons, network.metrics.max_weight) == (2, 2)


def test_symmetry_is_found_among_inverted_and_unused_inputs():
    count = (all_rows(9) ^ [0, 1, 1, 0, 0, 1, 0, 0, 0]) @ [1, 1, 1, 0, 1, 1, 1, 1, 1]
    table = table_of((count >= 3) & (count <= 5))
    network = ladder(task_of(table), Job()).direct(task_of(table))
    assert meets(network, table)
    assert len(network.neurons) == 2


@pytest.mark.parametrize("cuts", [range(-110, 130, 37), (-90, -71, -20, 3, 50, 58, 120)])
def test_a_quantised_neuron_shares_one_sum(cuts):
    level = np.searchsorted(cuts, all_rows(10) @ [13, -27, 55, 8, -71, 34, 19, -44, 5, 61])
    table = word_table(level, (1, 2, 0))
    task = task_of(table)
    steps = ladder(task, Job())
    assert meets(steps.direct(task), table)
    assert meets(steps.counted(task, Limits(8, 255)), table)


def test_a_cascade_finds_the_order_of_its_outputs_and_keeps_to_the_depth():
    table = word_table(all_rows(8) @ [1, 2, 4, 8, 1, 2, 4, 8], (2, 0, 4, 1, 3, 4))
    network, is_complete = cascade(task_of(table), Job())
    assert is_complete and meets(network, table) and len(network.neurons) == 5
    network, is_complete = cascade(task_of(table), Job(Limits(max_depth=2)))
    assert not is_complete and network.metrics.depth == 2


def test_a_multiplier_is_a_sum_of_products_whatever_the_order_of_its_ports():
    rows = all_rows(10)[:, [7, 2, 9, 0, 4, 1, 8, 3, 6, 5]]
    powers = 1 << np.arange(5)
    table = word_table((rows[:, :5] @ powers) * (rows[:, 5:] @ powers), (3, 9, 0, 5, 1, 8, 2, 7, 4, 6))
    network = polynomial(task_of(table), 25, Limits())
    assert meets(network, table)
    assert len(network.neurons) <= 25 + 10
    assert polynomial(task_of(table), 24, Limits()) is None


@pytest.mark.parametrize("seed", range(12))
def test_each_start_meets_a_random_table(seed):
    inputs, outputs = 1 + seed % 6, 1 + seed % 4
    table, full = random_table(seed, inputs, outputs), random_table(seed, inputs, outputs, free=0)
    assert meets(diagram(table, Deadline()), table)
    assert meets(products := cover(task_of(table), np.inf, Deadline()), table)
    assert products.metrics.depth <= 3  # an inverter may follow the two levels
    assert meets(polynomial(task_of(full), np.inf, Limits(4 + seed, 2 + seed)), full)


def test_a_diagram_finds_an_order_that_keeps_pairs_together():
    rows = all_rows(12)
    table = table_of((rows[:, :6] & rows[:, 6:]).any(axis=1))
    assert len(diagram(table, Deadline()).neurons) <= 3 * 6


def walked(table, job, ticks):
    first = 2 + len(table.inputs)
    outputs = {name: signal for signal, name in enumerate(table.outputs, first)}
    blank = Network(table.inputs, [Neuron((), (), 1)] * len(outputs), outputs)
    walker = Walker(task_of(table), blank, 60, job, np.random.default_rng(0))
    walker.state.growth_patience = 20
    walker.run(ticks)
    return walker.network


@pytest.mark.parametrize(
    "limits", [Limits(), Limits(3), Limits(4, 1), Limits(None, 20, 2), Limits(8, 255, 3)]
)
def test_a_walk_grows_a_right_network_within_the_limits(limits):
    table = random_table(1, 5, 2)
    network = walked(table, Job(limits), 50_000_000)
    assert meets(network, table)
    assert not limits.violations(network.metrics)


def test_a_walk_is_the_same_compiled_or_not():
    table = random_table(2, 4, 2)
    network = walked(table, Job(use_numba=False), 500_000)
    assert meets(network, table)
    assert network == walked(table, Job(), 500_000)


def test_a_random_function_of_eight_inputs_beats_its_diagram_many_times_over():
    table = random_table(3, 8, 1, free=0)
    network = fit(table, None, 255)
    assert len(network.neurons) <= 14 < len(diagram(table, Deadline()).neurons) / 6
    assert network == fit(table, None, 255, workers=2)


@pytest.mark.parametrize("limits", [(2,), (3, 1), (None, 1), (None, None, 2), (6, 3, 4)])
@pytest.mark.parametrize("objective", ["neurons", "depth", "wires", "weights"])
def test_limits_hold_under_every_objective(limits, objective):
    fit(random_table(4, 5, 3), *limits, objective=objective)


def test_the_depth_objective_reaches_two_levels():
    assert fit(random_table(5, 7, 2), objective="depth").metrics.depth == 2


def test_impossible_limits_give_nothing():
    assert fitted(Specification(table_of([0, 1, 1, 0])), Job(Limits(max_depth=1))) is None


@pytest.mark.parametrize(
    ("columns", "neurons"),
    [([[1]], 0), ([[2, 2]], 0), ([[0, 1, 2, 1], [0, 0, 0, 0], [2, 2, 1, 1]], 0), ([[1, 0], [1, 0]], 1)],
)
def test_trivial_tables(columns, neurons):
    assert len(fit(table_of(*columns), use_numba=False).neurons) == neurons


@pytest.mark.parametrize("seed", range(6))
def test_a_network_is_never_made_worse(seed):
    start = random_network(random.Random(seed), inputs=6, neurons=8, weight=40)
    network = fitted(Specification(start), Job(effort="fast"), [start])
    assert direct_table(network) == direct_table(start)
    assert len(network.neurons) <= len(start.neurons)


def test_listed_rows_of_many_inputs():
    rng = np.random.default_rng(6)
    rows = rng.integers(0, 2, (600, 40), np.uint8)
    linear = rows @ rng.integers(-9, 10, 40) > 0
    values = np.stack([linear, rows[:, 3] & rows[:, 17] | rows[:, 30] & ~rows[:, 5] & 1], axis=1)
    values[::7, 0], values[::5, 1] = DONT_CARE, UNSAID
    table = CubeTable(names("x", 40), names("y", 2), np.tile(rows, (2, 1)), np.tile(values, (2, 1)))
    assert len(fit(table, floor=3).neurons) <= 3


def test_a_threshold_function_of_more_rows_than_are_sampled():
    table = table_of(all_rows(18) @ np.arange(3, 21) >= 97)
    assert len(fit(table, floor=1).neurons) == 1


def test_a_passed_deadline_keeps_the_start():
    table = random_table(7, 8, 2)
    start = Specification(table).network
    assert fitted(Specification(table), Job(deadline=Deadline(0)), [start]) is start
