import itertools
import random

import numpy as np
import pytest
from helpers import direct_table, random_network

from threshlogic.formats.sources import load
from threshlogic.network.limits import Limits
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.engine.fit import new_fitter
from threshlogic.synthesis.mapping import tables
from threshlogic.synthesis.mapping.mapper import mapped
from threshlogic.synthesis.mapping.weights import ROWS, Scales, weigh


def table_of(values):
    """A table that repeats some rows."""
    bits = np.resize(np.array(values, np.uint8), ROWS)
    return tuple(np.packbits(bits, bitorder="little").view("<i8"))


def draft_of(source, use_numba=True, **limits):
    return Draft.of(load(source).network, Job(Limits(**limits), use_numba=use_numba))


def test_moving_a_variable_permutes_the_rows():
    rng = random.Random(0)
    for old, new in itertools.permutations(range(8), 2):
        f = tables.cofactor(table_of([rng.getrandbits(1) for _ in range(ROWS)]), new, rng.getrandbits(1))
        moved = tables.moved(f, old, new)
        for row in range(ROWS):
            assert tables.value_at(moved, row) == tables.value_at(
                f, row & ~(1 << old) | (row >> new & 1) << old
            )


@pytest.mark.parametrize(("inputs", "max_weight", "expected"), [(2, 9, 14), (3, 9, 104), (3, 1, 56)])
def test_weighing_finds_every_threshold_function(inputs, max_weight, expected):
    scales, fitter, found = Scales.new(for_compiled=False), new_fitter(9, ROWS), 0
    scales.max_fanin, scales.max_weight = 8, max_weight
    for values in itertools.product((0, 1), repeat=1 << inputs):
        if weigh(scales, fitter, table_of(values), inputs):
            found += 1
            sums = [
                sum(scales.weight[v] for v in range(inputs) if row >> v & 1) for row in range(1 << inputs)
            ]
            assert tuple(total >= scales.threshold for total in sums) == values
    assert found == expected


@pytest.mark.parametrize(
    ("expression", "limits", "neurons"),
    [
        ("(a & b) | (c & (a | b))", {}, 1),
        ("a | (b & (c | (d & (e | (f & (g | h))))))", {}, 1),
        ("a | (b & (c | (d & (e | (f & g)))))", {"max_fanin": 4}, 2),
        ("a | (b & c)", {"max_weight": 1}, 2),
        ("_p = (a & ~b) | (~a & b); y = (_p & ~c) | (~_p & c)", {}, 2),
        ("(s & a) | (~s & b)", {}, 2),
    ],
)
def test_known_cones_take_their_fewest_neurons(expression, limits, neurons):
    draft = draft_of(expression, **limits)
    result = mapped(draft).network
    assert len(result.neurons) == neurons
    assert direct_table(result) == direct_table(draft.network)


@pytest.mark.parametrize("seed", range(40))
def test_mapping_keeps_the_function_and_the_limits(seed):
    rng = random.Random(seed)
    fanin, weight = rng.choice((2, 2, 3, 10)), rng.choice((1, 1, 3))
    network = random_network(rng, inputs=7, neurons=120, outputs=8, fanin=fanin, weight=weight)
    limits = Limits(max(fanin, rng.randint(2, 9)), max(weight, rng.choice((1, 2, 255))))
    result = mapped(Draft.of(network, Job(limits))).network
    assert direct_table(result) == direct_table(network)
    assert all(map(limits.allows, result.neurons))
    assert len(result.neurons) <= len(network.neurons)


def test_the_result_is_the_same_uncompiled():
    network = random_network(random.Random(1), inputs=8, neurons=60, outputs=8, fanin=2, weight=1)
    plain, fast = (mapped(Draft.of(network, Job(use_numba=use))).network for use in (False, True))
    assert plain.neurons == fast.neurons
