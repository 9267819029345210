"""A check of the limits that shares nothing with the library's."""

from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np


def assert_within(network, **limits):
    first = 2 + len(network.inputs) + len(network.delays)
    sinks = [s for s in (*network.outputs.values(), *(d.source for d in network.delays)) if s > 1]
    layer, loads = [0] * first, Counter(sinks)
    for at, (fanins, weights, threshold) in enumerate(network.neurons):
        layer.append(1 + max((layer[fanin] for fanin in fanins), default=0))
        loads.update(fanins)
        assert len(fanins) <= limits.get("max_fanin", len(fanins))
        assert abs(threshold) <= limits.get("max_threshold", abs(threshold))
        for fanin, weight in zip(fanins, weights):
            assert abs(weight) <= limits.get("max_weight", abs(weight))
            assert weight in limits.get("weights", [weight])
            assert weight >= 0 or not limits.get("non_negative")
            assert layer[fanin] == layer[-1] - 1 or not limits.get("layered")
        if limits.get("majority"):
            fired = sum(np.dot(row, weights) >= threshold for row in product((0, 1), repeat=len(weights)))
            assert set(weights) <= {1, -1} and (len(weights) < 3 or (len(weights), fired) == (3, 4))
        if "tolerance" in limits:
            assert survives_corners(weights, threshold, network.physical[at], Fraction(limits["tolerance"]))
    assert max(layer) <= limits.get("max_depth", max(layer))
    assert max(loads.values(), default=0) <= limits.get("max_fanout", len(layer) + len(sinks))
    assert not limits.get("layered") or all(layer[sink] == max(layer) for sink in sinks)
    assert limits.get("non_negative") or not any(name.startswith("~") for name in network.inputs)


def survives_corners(weights, threshold, physical, tolerance):
    """Whether every pattern fires as it should, with all errors against it."""
    for row in product((0, 1), repeat=len(weights)):
        active = [weight for weight, bit in zip(weights, row) if bit]
        error = tolerance * (sum(map(abs, active)) + max(abs(physical), 1))
        if {sum(active) + side * error >= physical for side in (-1, 1)} != {sum(active) >= threshold}:
            return False
    return True


def with_rails(network, inputs, rows):
    """The rows with a column for each of the network's inputs, inverse ones included."""
    columns = dict(zip(inputs, rows.T)) | {f"~{name}": 1 - column for name, column in zip(inputs, rows.T)}
    return np.column_stack([columns[name] for name in network.inputs])


def random_limits(rng):
    choices = {
        "max_fanin": [2, 3, 5],
        "max_weight": [1, 2, 4],
        "max_depth": [2, 4, 9],
        "weights": [
            (-1, 0, 1),
            (-1, 1, 2),
            (-4, -2, -1, 1, 2, 4),
            (-2, 3),
            (2, 5),
            (-1,),
            (-7, 7),
            (-1, 1, 3),
        ],
        "max_threshold": [0, 1, 2, 3],
        "max_fanout": [1, 2, 2, 3],
        "non_negative": [True],
        "layered": [True],
        "tolerance": ["1/100", "1/20", "1/20", "1/8", "1/4", "1/2"],
        "majority": [True],
    }
    return {
        name: values[rng.integers(len(values))] for name, values in choices.items() if rng.random() < 0.25
    }
