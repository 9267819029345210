"""The census, against the OEIS (A000609, A000617, A132183) and against brute force."""

import itertools
import json

import pytest
from helpers import run

from threshlogic.api.census import census
from threshlogic.logic.bits import rows_of

FUNCTIONS = [2, 4, 14, 104, 1882, 94572, 15028134, 8378070864]
CLASSES = [2, 3, 5, 10, 27, 119, 1113, 29375]
REGULAR = [2, 3, 5, 10, 27, 119, 1173, 44315]


@pytest.mark.parametrize("inputs", range(8))
def test_counts(inputs):
    result = census(inputs)
    assert (result.functions, result.classes, result.regular) == (
        FUNCTIONS[inputs],
        CLASSES[inputs],
        REGULAR[inputs],
    )
    rows, neurons = rows_of(range(1 << inputs), inputs), list(result.neurons())
    assert (
        len({(rows @ weights >= threshold).tobytes() for weights, threshold, _ in neurons}) == result.classes
    )
    assert all(list(weights) == sorted(map(abs, weights), reverse=True) for weights, _, _ in neurons)
    assert sum(neuron.functions for neuron in neurons) == result.functions


def test_each_class_has_the_size_that_is_listed():
    rows = rows_of(range(16), 4)
    for weights, threshold, size in census(4).neurons():
        variants = itertools.product(itertools.permutations(weights), rows)
        assert len({((rows ^ flips) @ order >= threshold).tobytes() for order, flips in variants}) == size


def test_command():
    assert (
        run("census", 3).stdout == "3 inputs: 104 threshold functions in 10 classes; 10 regular functions\n"
    )
    assert json.loads(run("census", 6, "--json").stdout)["classes"] == 1113
    assert "[2; 1, 1, 1]\t8" in run("census", 3, "--list").stdout.splitlines()
    assert len(json.loads(run("census", 3, "--list", "--json").stdout)["neurons"]) == 10
    refused = run("census", 9)
    assert refused.exit_code == 2 and "from 0 to 8, got 9" in refused.stderr
