import itertools
import random
from collections import namedtuple

import numpy as np
import pytest
import sympy
from sympy.logic import boolalg

from threshlogic.api.table import table
from threshlogic.errors import InputError

Sum = namedtuple("Sum", "low high")


@pytest.mark.parametrize(
    ("thing", "options", "inputs", "outputs"),
    [
        (lambda b, a: b and not a, {}, "b a", {"f": "0010"}),
        (lambda a, b: ~a | ~(a ^ b), {}, "a b", {"f": "1101"}),
        (lambda a, b: ~(a != b), {"outputs": ["same"]}, "a b", {"same": "1001"}),
        (lambda a, *, b, need=2: a + b >= need, {}, "a b", {"f": "0001"}),
        (lambda a, b: a > b, {"inputs": ["b", "a"]}, "b a", {"f": "0100"}),
        (lambda *x: np.sum(x) == 1, {"inputs": ["p", "q"]}, "p q", {"f": "0110"}),
        (lambda a, b: Sum(a ^ b, a & b), {}, "a b", {"low": "0110", "high": "0001"}),
        (lambda a: {"y": "-" if a else 1}, {}, "a", {"y": "1-"}),
        (np.array([False, False, True, False]), {}, "x0 x1", {"f": "0010"}),
        (np.array([[0, 1, 1, 2], [0, 0, 0, 1]]), {}, "x0 x1", {"f0": "011-", "f1": "0001"}),
        (np.array([[1, 0, 1], [0, 2, 0], [1, 1, 0]]), {"inputs": ["a", "b"]}, "a b", {"f": "0010"}),
        (sympy.Symbol("_a b"), {}, "_a b", {"f": "01"}),
        (sympy.true, {}, "", {"f": "1"}),
        (2 * sympy.Symbol("x10") - sympy.Symbol("x2") > 1, {}, "x2 x10", {"f": "0100"}),
    ],
)
def test_objects(thing, options, inputs, outputs):
    result = table(thing, **options)
    assert (" ".join(result.inputs), result.strings()) == (inputs, outputs)


@pytest.mark.parametrize(
    ("thing", "message"),
    [
        (lambda a, b: a + b, "for a=1, b=1 the function returned"),
        (lambda a: None, "None"),
        (lambda a: (1, 1) if a else 0, "same outputs"),
        (lambda *x: 1, "inputs="),
        (np.array([0, 1, 1]), "power of two"),
        (np.array([-1, 1]), "-1"),
        (np.eye(2), "no single reading"),
        (sympy.sin(sympy.Symbol("a")) > 0, "sin"),
        (sympy.Symbol("a") + sympy.Symbol("b"), "compare it"),
        (3.5, "cannot read a float"),
    ],
)
def test_refusals(thing, message):
    with pytest.raises(InputError, match=message):
        table(thing)


def test_sympy_objects_and_printers_agree_with_sympy():
    rng, symbols = random.Random(7), sympy.symbols("a b c d")
    kinds = [(boolalg.Not, 1), (boolalg.Implies, 2), (boolalg.ITE, 3), (boolalg.Equivalent, 3)]
    kinds += [(kind, 3) for kind in (boolalg.And, boolalg.Or, boolalg.Xor, boolalg.Nand, boolalg.Xnor)]

    def grow(depth):
        kind, count = rng.choice(kinds)
        return kind(*(grow(depth - 1) for _ in range(count))) if depth else rng.choice(symbols)

    for _ in range(40):
        expression = grow(2)
        rows = itertools.product((sympy.false, sympy.true), repeat=4)
        expected = "".join(str(int(bool(expression.xreplace(dict(zip(symbols, row)))))) for row in rows)
        for source in (expression, str(expression)):
            assert table(source, inputs=list("abcd")).strings() == {"f": expected}, expression
