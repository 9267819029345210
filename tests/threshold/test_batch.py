"""The batch call, against known counts and the exact search."""

import numpy as np
import pytest

from threshlogic.api.separable import separable_batch
from threshlogic.errors import InputError
from threshlogic.logic.bits import rows_of
from threshlogic.threshold import batch


def assert_all_proved(tables, found):
    rows = rows_of(range(tables.shape[1]), found.weights.shape[1])
    fires = found.weights @ rows.T >= found.thresholds[:, None]
    assert not (tables == 1 - fires)[found.separable].any()
    assert (found.minimal == found.separable).all()
    for index in np.flatnonzero(~found.separable).tolist():
        witness = found.witness(index)
        for value, side in enumerate((witness.false_rows, witness.true_rows)):
            assert {tables[index, int(row, 2)] for row in side} == {value}
        columns = [[c.count("1") for c in zip(*side)] for side in (witness.true_rows, witness.false_rows)]
        assert columns[0] == columns[1] and len(witness.true_rows) == len(witness.false_rows)


@pytest.mark.parametrize("inputs, expected", [*enumerate([2, 4, 14, 104, 1882])])
def test_every_function(inputs, expected):
    tables = rows_of(range(1 << (1 << inputs)), 1 << inputs)
    found = separable_batch(tables)
    assert found.separable.sum() == expected and found.witness(-1) is None
    assert_all_proved(tables, found)


@pytest.mark.parametrize("inputs", [1, 5, 9])
def test_the_kernel_agrees_with_the_exact_search(inputs, monkeypatch):
    rng = np.random.default_rng(inputs)
    sums = rng.normal(size=(150, inputs)) @ rows_of(range(1 << inputs), inputs).T
    noise = rng.normal(size=sums.shape) * rng.choice([0, 0.1], (150, 1))
    tables = np.where(rng.random(sums.shape) < rng.choice([0, 0.7, 0.95], (150, 1)), 2, sums + noise > 0.2)
    totals = []
    for size in (0, 1 << 60):
        monkeypatch.setattr(batch, "_WORTH_COMPILING", size)
        found = separable_batch(tables)
        assert_all_proved(tables, found)
        totals.append((abs(found.weights).sum(axis=1) + abs(found.thresholds)).tolist())
    assert totals[0] == totals[1]


@pytest.mark.parametrize("tables", [[0, 1, 1, 0], [[0, 1, 1]], [[0, 3]], [[0, 1], [0]], [[]], "0110"])
def test_bad_arrays_are_refused(tables):
    with pytest.raises(InputError):
        separable_batch(tables)


def test_no_tables():
    assert separable_batch(np.empty((0, 8), bool)).weights.shape == (0, 3)
