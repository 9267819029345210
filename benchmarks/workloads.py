"""What `commands.py` times: a job of any size for each command and verb, made from a seed.

A workload writes its files to the current folder.
"""

from __future__ import annotations

import random
from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from math import isqrt
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from analog import PULSES, SIX, multiplier
from separable import random_threshold_tables

import threshlogic as tl

QUICKLY = {"effort": "fast", "max_fanin": 8, "jobs": 1}


class Job(NamedTuple):
    call: Callable[[], object]
    words: list[str] | None = None  # the same job as a command, if there is one


class Workload(NamedTuple):
    name: str
    unit: str
    sizes: tuple[int, int, int]
    make: Callable[[int], Job]


def words_of(*arguments: object, **options: object) -> list[str]:
    return [*map(str, arguments), *(f"--{key.replace('_', '-')}={value}" for key, value in options.items())]


def both(name: str, *arguments: object, **options: Any) -> Job:
    """A command whose options are its verb's keywords."""
    return Job(partial(getattr(tl, name), *arguments, **options), words_of(name, *arguments, **options))


def saved(thing: Any, name: str) -> str:
    tl.save(thing, name)
    return name


@cache
def netlist(gates: int, seed: int = 0, inputs: int | None = None) -> tl.Network:
    """Random ANDs and some XORs, which mostly read recent signals. Those left unread are the outputs."""
    rng, builder = random.Random(seed), tl.Builder()
    signals = [builder.input(f"x{at}") for at in range(inputs or 4 + gates // 20)]
    unread, reach = {}, len(signals) + isqrt(gates)
    for _ in range(gates):
        a, b = rng.choice(signals[-reach:]), rng.choice(signals[-reach:] if rng.random() < 0.7 else signals)
        gate = builder.xor if rng.random() < 0.15 else builder.and_
        unread.pop(a, None), unread.pop(b, None)
        signals.append(gate(a ^ rng.getrandbits(1), b ^ rng.getrandbits(1)))
        unread[signals[-1]] = True
    for at, literal in enumerate(unread):
        builder.output(f"y{at}", literal)
    return builder.build()


def netlist_file(gates: int, seed: int = 0) -> str:
    return saved(netlist(gates, seed), f"netlist{gates}-{seed}.aig")


@cache
def compiled(gates: int) -> tl.Network:
    return tl.compile(netlist(gates), **QUICKLY).network


def pair(gates: int) -> tuple[str, str]:
    return netlist_file(gates), saved(compiled(gates), "compiled.json")


def examples(rows: int, inputs: int, neurons: int) -> str:
    """Random rows, labelled by a hidden network: one neuron for a high sum, or two for a middling one."""
    rng = np.random.default_rng(0)
    weights, bits = rng.integers(-4, 5, inputs), rng.integers(0, 2, (rows, inputs))
    low, high = np.quantile(sums := bits @ weights, (1 / 3, 2 / 3))
    labels = (sums >= low) & ((sums <= high) | (neurons == 1))
    table = tl.CubeTable([f"x{at}" for at in range(inputs)], ["f"], bits, labels[:, None])
    return saved(table, "examples.pla")


def batch(files: int) -> Job:
    """`batch` skips what is finished, so `commands.py` removes the folder after each run."""
    sources = [netlist_file(100, seed) for seed in range(files)]
    return Job(
        lambda: tl.batch(sources, "scratch", **QUICKLY),
        words_of("batch", *sources, output="scratch", **QUICKLY),
    )


def fit_weights(rows: int) -> Job:
    source = examples(rows, 10, 2)
    wires = [(name, neuron) for name in tl.load(source).inputs for neuron in "hf"]
    return Job(partial(tl.fit_weights, source, nx.DiGraph([*wires, ("h", "f")])))


def smallest_networks(count: int) -> Job:
    return Job(lambda: list(islice(tl.smallest_networks("a & b ^ c & d ^ e"), count)))


def check(gates: int) -> Job:
    tl.verify(*pair(gates), proof=f"proof{gates}")
    return both("check", f"proof{gates}")


def separable_batch(tables: int) -> Job:
    return Job(partial(tl.separable_batch, random_threshold_tables(np.random.default_rng(0), 6, tables)))


def table(outputs: int) -> Job:
    network = netlist(20 * outputs, inputs=4 if outputs < 5 else 16)
    return both("table", saved(tl.cone(network, *list(network.outputs)[-outputs:]), "narrow.aig"))


def simulate(rows: int) -> Job:
    source = netlist_file(min(1000, 5 * rows))
    bits = np.random.default_rng(0).integers(0, 2, (rows, len(tl.load(source).inputs)))
    np.savetxt("rows.txt", bits, "%d", "")
    return Job(
        partial(tl.simulate, source, rows_file="rows.txt"), words_of("simulate", source, rows="rows.txt")
    )


def cells(neurons: int) -> str:
    return saved(multiplier(round((neurons / 3) ** 0.5)), "multiplier.json")


def train_response(samples: int) -> Job:
    network = tl.analog(SIX).network
    tl.analog(network, drive=PULSES, duration=40, samples=samples).save("target.csv")
    drive = [f"--drive={name}={wave}" for name, wave in PULSES.items()]
    options = {"target": "target.csv", "learn": "tau", "tau": 1}
    return Job(
        partial(tl.train_response, SIX, drive=PULSES, **options), words_of("train", SIX, *drive, **options)
    )


def rewiring(gates: int) -> Job:
    network = netlist(gates)
    first, *_ = network.outputs

    def call() -> object:
        twin = tl.rename(network, {name: f"{name}_twin" for name in network.outputs})
        joined = tl.fix(tl.compose(network, twin), x0=1)
        return tl.cone(tl.single_rail(tl.cut_delays(joined)), first)

    return Job(call)


def sizes(small: int, large: int) -> tuple[int, int, int]:
    return small, large, 10 * large


WORKLOADS = [
    Workload("compile", "gates", sizes(10, 100), lambda n: both("compile", netlist_file(n), jobs=1)),
    Workload(
        "compile", "gates, quickly", sizes(10, 1000), lambda n: both("compile", netlist_file(n), **QUICKLY)
    ),
    Workload(
        "compile", "rows, quickly", sizes(8, 100), lambda n: both("compile", examples(n, 12, 2), **QUICKLY)
    ),
    Workload(
        "generate",
        "bits of an adder, quickly",
        sizes(4, 12),
        lambda n: both("generate", "adder", n, **QUICKLY),
    ),
    Workload("batch", "files of 100 gates, quickly", sizes(1, 2), batch),
    Workload("search", "rows", sizes(8, 100), lambda n: both("search", examples(n, 10, 2), jobs=1)),
    Workload(
        "pareto",
        "rows",
        sizes(4, 10),
        lambda n: Job(
            partial(tl.pareto, source := examples(n, 5, 2)), words_of("search", source, "--pareto", jobs=1)
        ),
    ),
    Workload("smallest_networks", "networks", sizes(1, 5), smallest_networks),
    Workload("fit_weights", "rows", sizes(8, 100), fit_weights),
    Workload(
        "catalogue", "functions of 4 inputs", sizes(1, 10), lambda n: both("catalogue", 4, sample=n, jobs=1)
    ),
    Workload("verify", "gates", sizes(10, 1000), lambda n: both("verify", *pair(n))),
    Workload("check", "gates", sizes(10, 1000), check),
    Workload("separable", "rows", sizes(8, 1000), lambda n: both("separable", examples(n, 20, 1))),
    Workload("separable_batch", "tables", sizes(10, 10_000), separable_batch),
    Workload("census", "inputs", (3, 6, 7), lambda n: both("census", n, jobs=1)),
    Workload("table", "outputs", sizes(1, 10), table),
    Workload("info", "gates", sizes(10, 10_000), lambda n: both("info", netlist_file(n))),
    Workload("simulate", "rows", sizes(4, 10_000), simulate),
    Workload(
        "convert", "gates", sizes(10, 10_000), lambda n: both("convert", netlist_file(n), output="out.v")
    ),
    Workload(
        "draw",
        "gates",
        sizes(10, 50),
        lambda n: both("draw", netlist_file(n), output="out.svg", view="network"),
    ),
    Workload("analog", "neurons", sizes(12, 1200), lambda n: both("analog", cells(n), noise=0.1)),
    Workload("train", "rows", sizes(8, 1000), lambda n: both("train", examples(n, 20, 1))),
    Workload("train_response", "samples", sizes(40, 400), train_response),
    Workload("compose", "gates", sizes(10, 5000), rewiring),
]
