"""Awkward networks, and shortcuts, for the tests of netlist formats."""

import itertools
import random
import subprocess

import numpy as np
from helpers import random_network, tool

from threshlogic.formats import registry
from threshlogic.formats.sources import load
from threshlogic.network.network import Network
from threshlogic.network.neuron import Delay, Neuron

NAMES = [
    *("a b", "CONST1", "$true", "module", "logic", 'say "hi"', "it's", "=1+1", "<script>", "x&amp;y", "#1"),
    *("back\\", "50%20", "é≥", "two\nlines", "`define", "a//b", "/*", "(*", "k[0]", "1", "n1", "clk", ".end"),
    *("a;b,c", "x%out", "\\N", "#", "*", " "),
]


def read(text, form, **options):
    """The specification in some text, which messages call `in`."""
    return registry.by_name(form).read(text.encode() if isinstance(text, str) else text, "in", options)


def written(logic, form):
    return registry.by_name(form).write(load(logic))


def outside(program, *arguments, cwd):
    done = subprocess.run([tool(program), *arguments], cwd=cwd, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def all_rows(width):
    return np.array(list(itertools.product((0, 1), repeat=width)), np.uint8)


def networks(count, **sizes):
    return [random_network(random.Random(seed), **sizes) for seed in range(count)]


def awkward():
    """Constant neurons, a zero weight, shared inverters, and outputs that are inputs or constants."""
    neurons = [
        Neuron((), (), 0),
        Neuron((2, 3), (1, 1), 5),
        Neuron((2, 3, 4, 5), (0, -3, 2, 1), 0),
        Neuron((2,), (-7,), -2),
        Neuron((7,), (-1,), 0),
        Neuron((8, 9, 6), (1, 1, 4), 2),
    ]
    outputs = {"a": 2, "b": 8, "lo": 0, "hi": 1, "p": 8, "q": 9, "r": 10, "s": 10, "t": 5, "u": 6}
    return Network("abc", neurons, outputs)


def oddly_named(seed):
    rng = random.Random(seed)
    plain = random_network(rng, inputs=6, outputs=6)
    names = rng.sample(NAMES, 6 + len(plain.neurons))
    outputs = dict(zip(rng.sample(NAMES, 6), plain.outputs.values()))
    return Network(names[:6], plain.neurons, outputs, (), names[6:])


def sequential(seed):
    """Two inputs and three delays."""
    rng = random.Random(seed)
    plain = random_network(rng, inputs=5)
    delays = [Delay(f"q{i}", rng.randrange(plain.signal_count), rng.randrange(2)) for i in range(3)]
    return Network(plain.inputs[:2], plain.neurons, plain.outputs, delays)


def wide(fanin, bits, seed=0):
    rng = random.Random(seed)
    weights = tuple(rng.choice((-1, 1)) * rng.randrange(1, 1 << bits) for _ in range(fanin))
    neuron = Neuron(tuple(range(2, 2 + fanin)), weights, sum(weights) // 2)
    return Network([f"x{i}" for i in range(fanin)], [neuron], {"f": 2 + fanin})
