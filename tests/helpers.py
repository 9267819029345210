"""Seeded random objects, slow and obvious evaluation, and access to outside tools."""

import itertools
import os
import shutil

import pytest
from click.testing import CliRunner

from threshlogic.cli import cli
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron


def tool(name):
    """The path of an outside program. Without it the test skips, except in CI."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def run(*arguments, stdin=None):
    """Run the command line in this process. The result has `exit_code`, `stdout` and `stderr`."""
    return CliRunner().invoke(cli, [str(word) for word in arguments], input=stdin, catch_exceptions=False)


def random_network(rng, inputs=5, neurons=8, outputs=3, fanin=4, weight=4):
    """A network whose neurons are not constant by their weights alone. `rng` is a `random.Random`."""
    made = []
    for signal in range(2 + inputs, 2 + inputs + neurons):
        fanins = rng.sample(range(2, signal), rng.randint(1, min(fanin, signal - 2)))
        weights = [rng.choice((-1, 1)) * rng.randint(1, weight) for _ in fanins]
        threshold = rng.randint(sum(min(w, 0) for w in weights) + 1, sum(max(w, 0) for w in weights))
        made.append(Neuron(tuple(fanins), tuple(weights), threshold))
    last = 1 + inputs + neurons
    sinks = [last] + [rng.randint(0, last) for _ in range(outputs - 1)]
    return Network([f"x{i}" for i in range(inputs)], made, {f"y{i}": s for i, s in enumerate(sinks)})


def direct_outputs(network, row):
    """The outputs on one row, straight from the definition of a neuron."""
    values = [0, 1, *map(int, row), *(delay.initial for delay in network.delays)]
    for fanins, weights, threshold in network.neurons:
        values.append(int(sum(w * values[f] for f, w in zip(fanins, weights)) >= threshold))
    return [values[signal] for signal in network.outputs.values()]


def direct_table(network):
    """Each output as a string of 0 and 1, straight from the definition of a neuron."""
    rows = [direct_outputs(network, row) for row in itertools.product((0, 1), repeat=len(network.inputs))]
    return {name: "".join(str(row[i]) for row in rows) for i, name in enumerate(network.outputs)}
