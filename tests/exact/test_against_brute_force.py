"""Search against an enumeration of all small networks that shares no code with it."""

import itertools
import random
from functools import cache

import networkx as nx
import numpy as np
import pytest
from helpers import direct_table

import threshlogic as tl

INPUTS = ("a", "b", "c")
COLUMNS = (0b11110000, 0b11001100, 0b10101010)  # bit r is row r


@cache
def gates(columns, sizes):
    """The least weight sum of each function, but for the constants, of one neuron that reads all columns."""
    weights = np.array([*itertools.product(sizes, repeat=len(columns))])
    sums = weights @ (np.array(columns)[:, None] >> np.arange(8) & 1)
    thresholds = np.arange(sums.min(), sums.max() + 1)
    functions = (sums[:, None, :] >= thresholds[:, None]) @ (1 << np.arange(8))
    costs = np.abs(weights).sum(axis=1)[:, None] + np.abs(thresholds)
    dearest_first = np.argsort(-costs.ravel())
    found = dict(zip(functions.ravel()[dearest_first].tolist(), costs.ravel()[dearest_first].tolist()))
    return {function: cost for function, cost in found.items() if 0 < function < 255}


@cache
def next_neurons(columns, max_weight, max_fanin):
    """For each (function, set of fan-ins) of one more neuron, its least weight sum."""
    found = {}
    sizes = [weight for weight in range(-max_weight, max_weight + 1) if weight]
    for count in range(1, min(max_fanin, len(columns)) + 1):
        for fanins in itertools.combinations(range(len(columns)), count):
            for column, cost in gates(tuple(columns[i] for i in fanins), tuple(sizes)).items():
                found[column, fanins] = cost
    return found


@cache
def all_networks(neurons, max_weight, max_fanin=9):
    """Each network of exactly so many neurons: (columns, levels), with its least (wires, weight sum)."""
    if neurons == 0:
        return {(COLUMNS, (0, 0, 0)): (0, 0)}
    grown = {}
    for (columns, levels), (wires, cost) in all_networks(neurons - 1, max_weight, max_fanin).items():
        for (column, fanins), extra in next_neurons(columns, max_weight, max_fanin).items():
            key = (*columns, column), (*levels, 1 + max(levels[i] for i in fanins))
            known = grown.get(key, (99, 99))
            grown[key] = min(known[0], wires + len(fanins)), min(known[1], cost + extra)
    return grown


@cache
def figures_by_functions(outputs, most, max_weight, max_fanin=9):
    """For each tuple of output functions, the (neurons, depth, wires, weight sum) of its networks."""
    found = {}
    for neurons in range(most + 1):
        for (columns, levels), costs in all_networks(neurons, max_weight, max_fanin).items():
            signals = [(0, 0), (255, 0), *zip(columns, levels)]
            for chosen in itertools.product(signals, repeat=outputs):
                functions, depths = zip(*chosen)
                found.setdefault(functions, set()).add((neurons, max(depths), *costs))
    return found


def table(*functions, care=255):
    texts = ["".join(str(f >> row & 1) if care >> row & 1 else "-" for row in range(8)) for f in functions]
    return tl.TruthTable.from_strings(INPUTS, {f"y{number}": text for number, text in enumerate(texts)})


def assert_right(network, source):
    for got, wanted in zip(direct_table(network).values(), source.strings().values(), strict=True):
        assert all(b in (a, "-") for a, b in zip(got, wanted))


def compare(known, most, functions, care=255, **limits):
    """Where the enumeration has no network, search must prove that so few neurons do not suffice."""
    sizes = [
        neurons
        for others, figures in known.items()
        if not any((f ^ g) & care for f, g in zip(functions, others))
        for neurons, depth, *_ in figures
        if depth <= limits.get("max_depth", 9)
    ]
    source = table(*functions, care=care)
    if sizes:
        result = tl.search(source, **limits)
        assert (result.optimal, result.network.metrics.neurons, result.at_least) == (True, *[min(sizes)] * 2)
        assert not tl.Limits(**limits).violations(result.network.metrics)
        assert_right(result.network, source)
    else:
        assert tl.search(source, neurons=most, **limits).outcome == "impossible"


@pytest.mark.parametrize(
    ("limits", "most", "weight"),
    [
        ({}, 2, 3),  # a neuron of four inputs needs no weight above 3
        ({"max_weight": 1}, 2, 1),
        ({"max_weight": 2}, 2, 2),
        ({"max_fanin": 3}, 2, 2),
        ({"max_fanin": 2}, 3, 1),
        ({"max_fanin": 1}, 3, 1),
        ({"max_depth": 1}, 2, 3),
        ({"max_fanin": 2, "max_depth": 2}, 3, 1),
        ({"max_fanin": 3, "max_weight": 1}, 2, 1),
    ],
)
@pytest.mark.parametrize("outputs", [1, 2])
def test_fewest_neurons(limits, most, weight, outputs):
    rng, most = random.Random(f"{limits} {outputs}"), most if outputs == 1 else 2
    known = figures_by_functions(outputs, most, weight, limits.get("max_fanin", 9))
    for trial in range(6):
        functions = rng.choice(list(known)) if trial % 3 else [rng.randrange(256) for _ in range(outputs)]
        compare(
            known, most, functions, 255 if trial % 2 else rng.randrange(256) | rng.randrange(256), **limits
        )


@pytest.mark.parametrize(("objective", "figure"), [("depth", 1), ("wires", 2), ("weights", 3)])
@pytest.mark.parametrize("limits", [{"max_fanin": 2}, {"max_fanin": 3}, {"max_weight": 1}])
def test_other_objectives(objective, figure, limits):
    """Search may use more neurons than the enumeration; whenever it does not, the two must agree."""
    most = 3 if limits == {"max_fanin": 2} else 2
    known = figures_by_functions(1, most, 2 if limits == {"max_fanin": 3} else 1, limits.get("max_fanin", 9))
    leasts = {functions: min(figures[figure] for figures in known[functions]) for functions in known}
    quick = sorted(functions for functions in known if objective != "weights" or 5 <= leasts[functions] <= 7)
    for functions in random.Random(objective).sample(quick, 1 if objective == "weights" else 3):
        least = leasts[functions]
        result = tl.search(table(*functions), objective=objective, **limits)
        metrics = result.network.metrics
        assert result.optimal
        assert metrics[figure] == result.at_least
        assert metrics[figure] == least or (metrics[figure] < least and metrics.neurons > most)
        assert_right(result.network, table(*functions))


@pytest.mark.parametrize("function", [0b10010110, 0b11001010, 0b01100000])
def test_all_smallest_networks(function):
    hidden = {
        min(columns[3], columns[3] ^ 255) for columns, _ in all_networks(2, 3) if columns[4] == function
    }
    networks = list(tl.smallest_networks(table(function)))
    firsts = [tl.Network(INPUTS, network.neurons[:1], {"h": 5}) for network in networks]
    found = [int(direct_table(first)["h"][::-1], 2) for first in firsts]
    assert sorted(min(column, column ^ 255) for column in found) == sorted(hidden)


@pytest.mark.parametrize("max_weight", [None, 1])
def test_fit_weights(max_weight):
    graph = nx.DiGraph([("a", "h"), ("b", "h"), ("h", "y0"), ("b", "y0"), ("c", "y0")])
    possible = {
        last
        for (first, reads) in next_neurons(COLUMNS, 1, 9)
        if 2 not in reads
        for (last, fanins) in next_neurons((*COLUMNS, first), max_weight or 2, 3)
        if 0 not in fanins
    } | {0, 255}
    rng = random.Random(1)
    for function in rng.sample(sorted(possible), 12) + rng.sample(range(256), 24):
        result = tl.fit_weights(table(function), graph, max_weight=max_weight)
        assert result.outcome == ("found" if function in possible else "impossible")
        if result:
            assert_right(result.network, table(function))
            assert set(result.network.graph.edges) <= set(graph.edges)
