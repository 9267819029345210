"""Trained networks in .npz files."""

import io
import itertools
from fractions import Fraction

import numpy as np
import pytest
from netlist_helpers import all_rows, read

from threshlogic.errors import InputError

STEP = {"coding": "01", "at_zero": 1}


def npz(*unnamed, **arrays):
    file = io.BytesIO()
    np.savez(file, *unnamed, **arrays)
    return file.getvalue()


def exactly(layers, row, input_coding, coding, at_zero):
    for (matrix, bias), code in zip(layers, [input_coding, coding]):
        x = [2 * int(bit) - 1 if code == "pm1" else int(bit) for bit in row]
        sums = [
            sum(Fraction(w) * v for w, v in zip(column, x)) + Fraction(b)
            for column, b in zip(matrix.T.tolist(), bias.tolist())
        ]
        row = [int(total > 0 or (total == 0 and at_zero)) for total in sums]
    return row


def random_layers(seed, dtype):
    rng = np.random.default_rng(seed)
    draw = (
        (lambda shape: rng.integers(-2, 3, shape) / 2) if seed % 2 else (lambda shape: rng.normal(size=shape))
    )
    return [(draw((n, m)).astype(dtype), draw(m).astype(dtype)) for n, m in ((5, 4), (4, 3))]


@pytest.mark.parametrize(
    ("first", "rest", "at_zero"), list(itertools.product(("01", "pm1"), ("01", "pm1"), (0, 1)))
)
def test_function_is_that_of_exact_arithmetic(first, rest, at_zero):
    for seed, dtype in itertools.product(range(4), (np.float16, np.float32, np.float64, np.int8)):
        layers = random_layers(seed, dtype)
        network = read(npz(*layers[0], *layers[1]), "npz", input_coding=first, coding=rest, at_zero=at_zero)
        wanted = [exactly(layers, row, first, rest, at_zero) for row in all_rows(5)]
        assert network.evaluate_batch(all_rows(5)).tolist() == wanted


def test_nothing_is_rounded():
    data = npz(w=[1e300, 5e-324], b=-1e300)
    assert read(data, "npz", coding="01", at_zero=0).table.strings() == {"f": "0001"}


def test_frameworks_name_and_turn_their_arrays_differently():
    (w, b), (v, c) = random_layers(0, np.float32)
    files = [
        npz(w, b, v, c),
        npz(W10=v, b10=c.reshape(1, -1), W2=w, b2=b.reshape(1, -1)),
        npz(**{"hidden.weight": w.T, "hidden.bias": b, "head.weight": v.T, "head.bias": c}),
        npz(**{"dense/bias:0": b, "dense/kernel:0": w, "dense_1/bias:0": c, "dense_1/kernel:0": v}),
        npz(coefs_0=w, coefs_1=v, intercepts_0=b, intercepts_1=c),
    ]
    assert len({read(data, "npz", **STEP).network for data in files}) == 1


def test_a_square_matrix_needs_its_layout():
    data = npz(W=[[1, 1], [0, 1]], b=[-1, -2])
    with pytest.raises(InputError, match="--layout"):
        read(data, "npz", **STEP)
    assert read(data, "npz", layout="in-out", **STEP).table.strings() == {"f0": "0011", "f1": "0001"}
    assert read(data, "npz", layout="out-in", **STEP).table.strings() == {"f0": "0111", "f1": "0000"}


@pytest.mark.parametrize(
    ("arrays", "options", "message"),
    [
        ({"w": [1, 2]}, {}, "--coding .* --at-zero"),
        ({"w": [1, np.nan]}, STEP, "w holds NaN"),
        ({"w": [1, 2], "running_mean": [0.5]}, STEP, "running_mean is no weight"),
        ({"W0": np.ones((2, 3)), "b0": np.ones(4)}, STEP, r"chain of layers: W0 \(2, 3\), b0 \(4,\)"),
        ({"W0": np.ones((2, 3)), "b1": np.ones(3)}, STEP, "no weight matrix goes with b1"),
        ({"w": np.ones((2, 2, 2))}, STEP, "must be a matrix"),
        ({"w": np.array([{}], object)}, STEP, "plain arrays"),
        ({"w": [1, 2], "coding": "pm1"}, STEP, "the file says that its coding is pm1"),
    ],
)
def test_refusals(arrays, options, message):
    with pytest.raises(InputError, match=message):
        read(npz(**arrays), "npz", **options)
