import random

import numpy as np
import pytest
from helpers import direct_table, random_network

from threshlogic.budget import Deadline
from threshlogic.formats.sources import load
from threshlogic.network.builder import Builder
from threshlogic.network.limits import Limits
from threshlogic.synthesis.depth import shallower
from threshlogic.synthesis.draft import Draft, Job


def lowered(network, target, deadline=None, **limits):
    """The result of `shallower`, checked against its source and the limits."""
    job = Job(Limits(**limits, max_depth=target), deadline=deadline or Deadline())
    result = shallower(Draft.of(network, job), target, np.random.default_rng(0)).network
    rows = np.random.default_rng(1).random((3000, len(network.inputs))) < np.linspace(0, 1, 3000)[:, None]
    assert (result.evaluate_batch(rows) == network.evaluate_batch(rows)).all()
    assert all(map(job.limits.allows, result.neurons))
    return result


def ripple_adder(bits):
    builder, carry = Builder(), 0
    for i in range(bits):
        a, b = builder.input(f"a{i}"), builder.input(f"b{i}")
        builder.output(f"s{i}", builder.xor(a, b, carry))
        carry = builder.or_(builder.and_(a, b), builder.and_(carry, builder.or_(a, b)))
    builder.output("carry", carry)
    return builder.build()


def chain(length, step):
    builder = Builder()
    signal = builder.input("x")
    for i in range(length):
        signal = step(builder, signal, builder.input(f"a{i}"), builder.input(f"b{i}"))
    builder.output("y", signal)
    return builder.build()


def test_a_ripple_adder_becomes_logarithmic():
    assert lowered(ripple_adder(64), None, max_fanin=8).metrics.depth <= 7


def test_slack_is_spent_on_neurons():
    tight, loose = (lowered(ripple_adder(32), target, max_fanin=8).metrics for target in (6, 40))
    assert tight.depth <= 6
    assert loose.neurons <= 3 * 32 < tight.neurons


@pytest.mark.parametrize(
    ("step", "depth", "neurons"),
    [
        (lambda builder, x, a, b: builder.and_(builder.and_(x, a), b ^ 1), 1, 1),
        (lambda builder, x, a, b: builder.or_(x, builder.and_(a, b)), 2, 101),
    ],
)
def test_with_no_limit_on_fanin_long_chains_flatten(step, depth, neurons):
    metrics = lowered(chain(100, step), depth).metrics
    assert metrics.depth == depth
    assert metrics.neurons <= neurons


@pytest.mark.parametrize(
    ("source", "depth", "neurons"),
    [
        (" ^ ".join("abcdefghijkl"), 2, 7),
        ("(a ^ b) & (c ^ d) & (e ^ g) & (h ^ i) & (j ^ k)", 2, 11),
        ("(a&b | a&c | b&c) & (d|e|g|h|i|j|k) | a&b&c", 2, 3),
    ],
)
def test_small_expressions_fit_in_two_levels(source, depth, neurons):
    metrics = lowered(load(source).network, depth).metrics
    assert metrics.depth <= depth
    assert metrics.neurons <= neurons


@pytest.mark.parametrize("seed", range(12))
def test_any_small_function_fits_in_two_levels(seed):
    network = random_network(random.Random(seed), inputs=9, neurons=60, outputs=3, fanin=4, weight=3)
    result = lowered(network, 2, max_weight=3 if seed % 2 else None)
    assert result.metrics.depth <= 2
    assert direct_table(result) == direct_table(network)


@pytest.mark.parametrize("seed", range(24))
def test_the_function_and_the_limits_survive(seed):
    rng = random.Random(seed)
    fanin, weight = rng.choice((2, 2, 3, 10)), rng.choice((1, 1, 3))
    network = random_network(
        rng, inputs=rng.choice((6, 24)), neurons=90, outputs=6, fanin=fanin, weight=weight
    )
    limits = {
        "max_fanin": max(fanin, rng.choice((2, 3, 5, 8, 20))),
        "max_weight": weight + rng.choice((0, 9)),
    }
    assert lowered(network, rng.choice((None, 1, 3)), **limits).metrics.depth <= network.metrics.depth


def test_an_impossible_target_gives_the_shallowest_found():
    assert lowered(load("a ^ b ^ c ^ d").network, 1).metrics.depth == 2


def test_past_the_deadline_the_draft_comes_back():
    network = ripple_adder(16)
    assert lowered(network, 3, Deadline(0)).metrics.depth == network.metrics.depth


def test_an_output_in_both_polarities_costs_no_level():
    text = "_p = " + " | ".join(f"(a{i} & b{i})" for i in range(20)) + "; x = _p; y = ~_p"
    assert lowered(load(text).network, 2).metrics.depth == 2
