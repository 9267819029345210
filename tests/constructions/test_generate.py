"""`generate`: every construction means what its family says, and results are within the limits."""

import json
import random
from collections import defaultdict

import numpy as np
import pytest
from helpers import direct_table, run

import threshlogic as tl
from threshlogic.constructions.families import FAMILIES, design_of
from threshlogic.constructions.turing import turing_equations
from threshlogic.logic.bits import rows_of

SIZES = {
    "not": [()],
    "atleast": [(1, 0), (5, 2), (5, 5)],
    "exactly": [(1, 0), (6, 3), (4, 4)],
    "symmetric": [(3, 0, 1, 2, 3), (7, 0, 2, 3, 6), (12, 1, 3, 4, 7, 9, 12)],
    "multiplier": [(1,), (1, 4), (3, 2), (4,)],
    "multiplexer": [(1,), (2,), (3,)],
    "sorter": [(1,), (2,), (7,), (3, 2), (5, 2), (2, 4)],
    **dict.fromkeys(["comparator", "equality", "adder", "decoder"], ((1,), (2,), (5,))),
}
LIMITS = [{}, {"max_fanin": 3}, {"max_weight": 1}, {"max_depth": 2}, {"max_depth": 3}, {"max_depth": 4}]


@pytest.mark.parametrize("name", FAMILIES)
def test_every_construction_has_its_meaning(name):
    for sizes in SIZES.get(name, [(1,), (2,), (3,), (8,), (11,)]):
        for limits in LIMITS:
            design = design_of(name, sizes, tl.Limits(**limits))
            width = sum(map(len, design.inputs))
            rows = rows_of(np.arange(1 << width), width)
            expected = design.expected(rows)
            for way in (*design.starts, *design.finished):
                assert (design.network(way).evaluate_batch(rows) == expected).all(), (sizes, limits)


@pytest.mark.parametrize(
    ("arguments", "source"),
    [
        (["nand"], "!(x0 & x1)"),
        (["xnor", 3], "!(x0 ^ x1 ^ x2)"),
        (["majority", 4], "x0 + x1 + x2 + x3 >= 3"),
        (["symmetric", 3, 0, 2], "x0 + x1 + x2 == 0 | x0 + x1 + x2 == 2"),
        (["comparator", 2], "gt = 2*a[1] + a[0] > 2*b[1] + b[0]"),
        (["adder", 1], "s[0] = a[0] ^ b[0]; s[1] = a[0] & b[0]"),
        (["multiplexer", 1], "y = s[0] ? d[1] : d[0]"),
        (["sorter", 2], "y0 = x0 & x1; y1 = x0 | x1"),
    ],
)
def test_ports_and_bit_order(arguments, source):
    assert tl.verify(tl.generate(*arguments).network, source)


@pytest.mark.parametrize(
    ("arguments", "neurons"),
    [
        (["majority", 101], 1),
        (["comparator", 64], 1),
        (["equality", 24], 2),
        (["parity", 31], 5),
        (["popcount", 31], 5),
        (["adder", 16], 17),
    ],
)
def test_known_sizes(arguments, neurons):
    assert len(tl.generate(*arguments, effort="fast").network.neurons) == neurons


@pytest.mark.parametrize(
    "limits",
    [
        {"max_fanin": 3, "max_weight": 1},
        {"max_depth": 3},
        {"weights": (-1, 1), "max_fanout": 3},
        {"target": "majority3"},
        {"layered": True, "max_threshold": 2},
        {"tolerance": "10%"},
    ],
    ids=str,
)
@pytest.mark.parametrize("arguments", [("parity", 4), ("adder", 2), ("comparator", 3)], ids=str)
def test_limits_are_honoured(arguments, limits):
    network = tl.generate(*arguments, effort="fast", **limits).network
    assert tl.Limits.of(**limits).broken_by(network) == []
    assert direct_table(network) == direct_table(tl.generate(*arguments, effort="fast").network)


def test_two_rails():
    network = tl.generate("xor", non_negative=True).network
    assert min(weight for neuron in network.neurons for weight in neuron.weights) > 0
    assert network.evaluate({"x0": 1, "~x0": 0, "x1": 0, "~x1": 1}) == {"f": 1}


def test_turing_machines_step_as_their_rules_say():
    endings = set()
    for rng in map(random.Random, range(40)):
        rules = [rng.choice("01") + rng.choice("LR") + rng.choice("AABBCCH") for _ in range(6)]
        rules[rng.randrange(6)] = rng.choice(["---", rules[0]])
        waves = tl.simulate(turing_equations("".join(rules), 5, 2), ticks=12).strings()
        tape, head, state = defaultdict(int), 2, "A"
        for tick in range(12):
            expected = [state not in "ABC", not 0 <= head < 5, *(tape[cell] for cell in range(5))]
            assert [int(wave[tick]) for wave in waves.values()] == expected
            if not any(expected[:2]):
                write, move, state = rules[2 * "ABC".index(state) + tape[head]]
                if write != "-":
                    tape[head], head = int(write), head + (1 if move == "R" else -1)
        endings.add(tuple(expected[:2]))
    assert len(endings) >= 3


def test_the_command(tmp_path):
    assert "multiplier N [M]" in run("generate").stdout
    result = run("generate", "Parity", 3, "--json", "-o", tmp_path / "p.v")
    assert json.loads(result.stdout)["neurons"] == 2 and tl.verify(tmp_path / "p.v", "x0 ^ x1 ^ x2")
    assert run("generate", "xor", "--max-depth", 1).exit_code == 1
    assert (
        run("generate", "turing", "1RB1LB_1LA1RH", 4, "--effort", "fast", "-o", tmp_path / "t.json").exit_code
        == 0
    )
    assert tl.simulate(tmp_path / "t.json", ticks=8).strings()["halted"] == "00000011"
    for words in (
        "adders 3",
        "adder",
        "adder 0",
        "adder x",
        "adder 2 2",
        "exactly 3 4",
        "turing 1RB 4",
        "turing",
    ):
        result = run("generate", *words.split())
        assert (result.exit_code, result.stdout) == (2, "") and result.stderr.startswith("error: ")
