import itertools

import numpy as np
import pytest
from helpers import direct_table

import threshlogic as tl
from threshlogic.logic.names import natural_key


def test_natural_order():
    assert sorted(["x10", "y", "x2", "x[3]", "x"], key=natural_key) == ["x", "x2", "x10", "x[3]", "y"]


def test_the_first_input_is_the_high_bit():
    table = tl.TruthTable.from_strings("ab", {"f": "001-"})
    assert table.evaluate_batch(np.array([[1, 0], [0, 1], [1, 1]], np.uint8)).tolist() == [[1], [0], [2]]
    with pytest.raises(tl.InputError, match="expected 4 of 0, 1 and -"):
        tl.TruthTable.from_strings("ab", {"f": "0z10"})


@pytest.mark.parametrize("default", [0, 1, tl.DONT_CARE])
def test_every_view_of_a_cube_table_agrees_with_its_definition(default):
    rng = np.random.default_rng(default)
    rows = np.array(list(itertools.product((0, 1), repeat=4)), np.uint8)
    for _ in range(30):
        cubes, values = rng.integers(0, 3, (5, 4)), rng.integers(0, 4, (5, 2))
        table = tl.CubeTable("abcd", "fg", cubes, values, default)
        inside = [((cubes == row) | (cubes == 2)).all(axis=1) for row in rows]
        expected = np.array(
            [[max(set(values[hit, o]) - {3}, default=default) for o in range(2)] for hit in inside]
        )
        for specification in tl.Specification(table), tl.Specification(table.dense()):
            assert (expected == specification.table.values.T).all()
            assert (specification.evaluate_batch(rows) == expected).all()
            assert (specification.network.evaluate_batch(rows) == (expected == 1)).all()
            free = specification.dont_cares
            assert ((free.evaluate_batch(rows) if free else 0) == (expected == 2)).all()


def test_a_network_with_a_network_of_dont_cares():
    logic = tl.Specification(tl.TruthTable.from_strings("ab", {"f": "0110"})).network
    free = tl.Specification(tl.TruthTable.from_strings("ab", {"f": "0001"})).network
    assert direct_table(logic) == {"f": "0110"}
    assert tl.Specification(logic, free).table.strings() == {"f": "011-"}
