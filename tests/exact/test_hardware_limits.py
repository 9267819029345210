"""Search under each hardware limit, against an enumeration that shares no code with it or the validator."""

import itertools
import json
import random
from fractions import Fraction
from functools import cache

import networkx as nx
import numpy as np
import pytest
from helpers import run

import threshlogic as tl
from threshlogic.budget import Deadline
from threshlogic.errors import ProofError
from threshlogic.evidence.existence import Balance, Existence
from threshlogic.evidence.folder import MANIFEST
from threshlogic.evidence.hardware import Fragile
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.shapes import Shape, Task
from threshlogic.exact import minimiser
from threshlogic.exact.annealing import anneal
from threshlogic.exact.constrained import SignedNeuron
from threshlogic.threshold.effort import Effort

COLUMNS = {"a": 0b11110000, "b": 0b11001100, "c": 0b10101010}  # bit r is row r


@cache
def tolerates(weights, threshold, error):
    """Whether a physical threshold, with its own error, fits between the worst sums of all patterns."""
    patterns = [
        list(itertools.compress(weights, on)) for on in itertools.product((0, 1), repeat=len(weights))
    ]
    firing = [sum(w - error * abs(w) for w in p) for p in patterns if sum(p) >= threshold]
    resting = [sum(w + error * abs(w) for w in p) for p in patterns if sum(p) < threshold]
    if not (firing and resting):
        return True
    top = min(firing)
    p = max(
        p for p in (top - error, top / (1 + error), top / (1 - error)) if p + error * max(abs(p), 1) <= top
    )
    return p - error * max(abs(p), 1) > max(resting)


def is_allowed(weights, threshold, limits):
    return (
        len(weights) <= limits.get("max_fanin", 99)
        and all(abs(w) <= limits.get("max_weight", 999) and w in limits.get("weights", [w]) for w in weights)
        and abs(threshold) <= limits.get("max_threshold", 999)
        and not (limits.get("non_negative") and min(weights, default=0) < 0)
        and ("tolerance" not in limits or tolerates(tuple(sorted(weights)), threshold, limits["tolerance"]))
        and ("majority" not in limits or is_majority(weights, threshold))
    )


def is_majority(weights, threshold):
    return set(weights) <= {-1, 1} and (
        len(weights) < 3 or (len(weights), 2 * threshold) == (3, sum(weights) + 1)
    )


def is_wired_well(ports, fanins, sinks, limits):
    """Signals count from the first port. A constant output is left out of `sinks`."""
    levels = [0] * ports
    for reads in fanins:
        levels.append(1 + max((levels[i] for i in reads), default=0))
    readers = [*sinks, *itertools.chain(*fanins)]
    in_layers = all(levels[i] == level - 1 for reads, level in zip(fanins, levels[ports:]) for i in reads)
    return (
        max(map(readers.count, readers), default=0) <= limits.get("max_fanout", 99)
        and max(levels) <= limits.get("max_depth", 99)
        and not (limits.get("layered") and not (in_layers and all(levels[i] == max(levels) for i in sinks)))
    )


def column_of(columns, weights, threshold):
    return sum((sum(w for w, c in zip(weights, columns) if c >> r & 1) >= threshold) << r for r in range(8))


def enumerated(inputs, outputs, most, largest, limits):
    """For each tuple of functions, the fewest neurons, if at most `most` with weights up to `largest` do."""
    ports = [*COLUMNS.values()][:inputs]
    ports += [255 ^ column for column in ports] if limits.get("non_negative") else []
    values = [w for w in range(-largest, largest + 1) if w]

    @cache
    def gates(count):
        """Each allowed function of so many fan-ins, as the set of patterns that fire."""
        found, patterns = set(), list(itertools.product((0, 1), repeat=count))
        for weights in itertools.product(values, repeat=count):
            if is_allowed(
                weights, 0, {k: v for k, v in limits.items() if k not in ("tolerance", "majority")}
            ):
                sums = [sum(itertools.compress(weights, on)) for on in patterns]
                for threshold in range(min(sums), max(sums) + 2):
                    firing = frozenset(on for on, total in zip(patterns, sums) if total >= threshold)
                    if firing not in found and is_allowed(weights, threshold, limits):
                        found.add(firing)
        return found

    @cache
    def functions(columns):
        rows = [tuple(column >> r & 1 for column in columns) for r in range(8)]
        return {sum((row in gate) << r for r, row in enumerate(rows)) for gate in gates(len(columns))}

    def grown(columns, fanins):
        for count in range(min(len(columns), limits.get("max_fanin", 99)) + 1):
            for reads in itertools.combinations(range(len(columns)), count):
                if is_wired_well(len(ports), (*fanins, reads), (), limits):
                    for column in functions(tuple(columns[i] for i in reads)):
                        yield (*columns, column), (*fanins, reads)

    structural = limits.keys() & {"layered", "max_fanout", "max_depth"}
    fewest, networks = {}, [(tuple(ports), ())]
    for neurons in range(most + 1):
        for columns, fanins in networks:
            signals = [(None, 0), (None, 255), *enumerate(columns)]
            for chosen in itertools.product(signals, repeat=outputs):
                sinks, wanted = zip(*chosen)
                if wanted not in fewest and is_wired_well(
                    len(ports), fanins, [*filter(is_signal, sinks)], limits
                ):
                    fewest[wanted] = neurons
        networks = [bigger for network in networks for bigger in grown(*network)] if neurons < most else []
        networks = networks if structural else dict(networks).items()
    return fewest


def is_signal(sink):
    return sink is not None


def table(functions, care=255):
    texts = ["".join(str(f >> row & 1) if care >> row & 1 else "-" for row in range(8)) for f in functions]
    return tl.TruthTable.from_strings(COLUMNS, {f"y{number}": text for number, text in enumerate(texts)})


def assert_good(network, functions, care, limits):
    assert limits.get("non_negative") or network.inputs == tuple(COLUMNS)
    columns = [0, 255, *(COLUMNS[name[-1]] ^ 255 * (name[0] == "~") for name in network.inputs)]
    for fanins, weights, threshold in network.neurons:
        assert is_allowed(weights, threshold, limits)
        columns.append(column_of([columns[i] for i in fanins], weights, threshold))
    assert not any((columns[sink] ^ wanted) & care for sink, wanted in zip(network.sinks, functions))
    fanins = [[i - 2 for i in neuron.fanins] for neuron in network.neurons]
    assert is_wired_well(len(network.inputs), fanins, [i - 2 for i in network.sinks if i > 1], limits)


CASES = [  # limits, inputs, outputs, the most neurons enumerated, a weight that is enough for them
    ({"weights": (-2, 0, 1)}, 3, 1, 2, 2),
    ({"weights": (-1, 0, 3)}, 2, 2, 3, 3),
    ({"weights": (0, 2, 3)}, 3, 1, 2, 3),
    ({"max_threshold": 0, "max_weight": 2}, 3, 1, 2, 2),
    ({"max_threshold": 1, "max_weight": 1}, 2, 2, 3, 1),
    ({"max_threshold": 0, "max_fanin": 2}, 2, 1, 3, 2),
    ({"max_threshold": 1, "non_negative": True}, 2, 1, 3, 2),
    ({"max_fanout": 1, "max_weight": 2}, 3, 1, 2, 2),
    ({"max_fanout": 2, "max_fanin": 2}, 2, 2, 2, 1),
    ({"non_negative": True, "max_weight": 1}, 3, 1, 2, 1),
    ({"non_negative": True}, 2, 2, 2, 3),
    ({"non_negative": True, "max_fanout": 1, "max_fanin": 2}, 2, 2, 2, 1),
    ({"layered": True, "max_fanin": 2}, 2, 1, 3, 1),
    ({"layered": True, "max_fanin": 2}, 2, 2, 3, 1),
    ({"layered": True, "max_weight": 1, "max_depth": 1}, 3, 2, 2, 1),
    ({"layered": True, "max_threshold": 0, "max_weight": 1}, 2, 1, 3, 1),
    ({"tolerance": Fraction(1, 10), "max_weight": 2}, 3, 1, 2, 2),
    ({"tolerance": Fraction(1, 7), "max_weight": 3, "max_fanin": 3}, 3, 1, 2, 3),
    ({"tolerance": Fraction(1, 4), "max_weight": 4, "max_fanin": 2}, 2, 2, 3, 4),
    ({"majority": True}, 3, 1, 2, 1),
]


@pytest.mark.parametrize(("limits", "inputs", "outputs", "most", "largest"), CASES, ids=str)
def test_fewest_neurons(limits, inputs, outputs, most, largest):
    fewest, rng = enumerated(inputs, outputs, most, largest, limits), random.Random(str(limits))
    by_size = [[wanted for wanted in sorted(fewest) if fewest[wanted] == size] for size in range(most + 1)]
    spread = [sum((f >> (r >> 3 - inputs) & 1) << r for r in range(8)) for f in range(1 << (1 << inputs))]
    for trial in range(8):
        functions = (
            rng.choice(by_size[trial % (most + 1)] or by_size[0])
            if trial < 5
            else rng.choices(spread, k=outputs)
        )
        care = rng.choice(spread) | rng.choice(spread) if trial % 3 == 2 else 255
        sizes = [
            n for others, n in fewest.items() if not any((f ^ g) & care for f, g in zip(functions, others))
        ]
        if sizes:
            result = tl.search(table(functions, care), **limits)
            assert (result.optimal, len(result.network.neurons)) == (True, min(sizes))
            assert_good(result.network, functions, care, limits)
        else:
            assert tl.search(table(functions, care), neurons=most, **limits).outcome == "impossible"


@pytest.mark.parametrize(("source", "neurons"), [("a ^ b ^ c", 3), ("s = a ^ b ^ c; t = maj(a, b, c)", 3)])
def test_ternary_weights(source, neurons):
    for verb in (tl.search, tl.compile):
        result = verb(source, weights=(-1, 0, 1))
        assert (result.optimal, len(result.network.neurons)) == (True, neurons)


@pytest.mark.parametrize(
    "limits",
    [
        {"layered": True},
        {"non_negative": True, "max_threshold": 2, "max_fanin": 2},
        {"max_threshold": 0},
        {"max_fanout": 1},
        {"tolerance": "25%", "max_weight": 3},
    ],
    ids=str,
)
def test_a_proof_holds_only_under_its_own_limits(tmp_path, limits):
    tl.search("a ^ b", neurons=2, proof=tmp_path, **limits)
    assert any("at most 2 neurons" in claim for claim in tl.check(tmp_path).proved)
    manifest = json.loads((tmp_path / MANIFEST).read_text())
    manifest["items"][-1]["shape"] |= {"hardware": {}, "max_fanin": None, "max_weight": None}
    (tmp_path / MANIFEST).write_text(json.dumps(manifest))
    assert not tl.check(tmp_path)


@pytest.mark.parametrize(
    ("limits", "step"),
    [
        ({"max_threshold": 1}, Balance(0, [1, 0], [2, -1], [], [])),
        ({"tolerance": "30%"}, Balance(0, [1, 0], [2, -1], [], [], True)),
        ({"tolerance": "40%"}, Balance(0, [1, 0], [2, -1], [], [])),
        ({"tolerance": "17%", "max_weight": 1}, Fragile(0, (2, 0), (1, 0))),
        ({"layered": True, "max_weight": 1}, Fragile(0, (2, 0), (1, 0))),
    ],
)
def test_false_steps_are_rejected(limits, step):
    with pytest.raises(ProofError):
        Existence(Task.of(tl.load("a ^ b").table), Shape.of(2, tl.Limits(**limits))).take(step)


@pytest.mark.parametrize(
    ("source", "limits", "least"),
    [
        ("p = a & b; q = a", {"layered": True}, {"depth": 1, "wires": 3, "weights": 5}),  # two layers of NOR
        ("p = a; q = b", {"layered": True}, {"depth": 0, "wires": 0, "weights": 0}),
        ("p = a; q = a; r = a", {"max_fanout": 2}, {"depth": 1, "wires": 1, "weights": 2}),
        ("a & b", {"max_threshold": 1}, {"depth": 2, "wires": 3, "weights": 4}),  # [b - [-a >= 0] >= 1]
        ("a & !b", {"weights": (-3, 2)}, {"depth": 1, "wires": 2, "weights": 6}),
    ],
)
def test_other_objectives(source, limits, least):
    for objective, figure in least.items():
        result = tl.search(source, objective=objective, **limits)
        assert (result.optimal, result.at_least) == (True, figure)


def test_no_optimum_is_claimed_where_only_real_weights_were_found(monkeypatch):
    fit = SignedNeuron.fit
    monkeypatch.setattr(SignedNeuron, "fit", lambda self, known: known and fit(self, known))
    monkeypatch.setattr(minimiser.Minimiser, "consult", lambda self: None)
    monkeypatch.setattr(minimiser, "_TRIAL_WEIGHT", 3)  # two neurons need a weight of 5
    result = tl.search("a ^ b", tolerance="25%")
    assert (result.optimal, result.at_least, len(result.network.neurons)) == (False, 2, 3)
    assert "bound on the weights" in result.stopped


@pytest.mark.parametrize(
    "limits", [{"weights": (-3, 0, 1)}, {"layered": True, "non_negative": True, "tolerance": Fraction(1, 20)}]
)
def test_annealing_keeps_the_limits(limits):
    task, shape = Task.of(table([0b11001010]), tl.Limits(**limits)), Shape.of(4, tl.Limits(**limits))
    network = anneal(task, shape, np.random.default_rng(0), Effort(Deadline()), Pace())
    assert_good(network, [0b11001010], 255, limits)


def test_rails_come_only_where_they_are_needed():
    assert tl.search("(a & b) | (c & !d)", non_negative=True).network.inputs == ("a", "b", "c", "d", "~d")


def test_a_wiring_in_layers():
    graph = nx.DiGraph([("a", "h"), ("b", "h"), ("h", "f"), ("a", "f"), ("b", "f")])
    assert tl.fit_weights("a ^ b", graph, layered=True).outcome == "impossible"
    assert tl.fit_weights("a ^ b", graph, non_negative=True).outcome == "impossible"
    graph.add_edges_from([("~a", "h"), ("~b", "h")])
    assert tl.fit_weights("a ^ b", graph, non_negative=True).network.inputs == ("a", "b", "~a", "~b")


def test_the_command_takes_every_limit():
    answer = run("search", "a ^ b", "--target", "crossbar", "--weights=0,1", "--max-fanout", 2, "--json")
    assert (answer.exit_code, json.loads(answer.stdout)["neurons"]) == (0, 3)
