"""Time the reading and writing of every format at two sizes, ten times apart.

    python benchmarks/formats.py [--gates N] [--only aig,blif] [FILE ...]

Times are CPU seconds. Tables have 2^n rows, so theirs are 8 or 16 times apart.
"growth" is the time per unit of work (gate, row or transition) at the large
size over that at the small size, so about 1 is linear. Each FILE is timed through `threshlogic
info`, in wall seconds, with start-up included.
"""

from __future__ import annotations

import argparse
import gc
import random
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np

from threshlogic.formats.registry import FORMATS, Format
from threshlogic.logic.table import TruthTable
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron
from threshlogic.network.specification import Specification

WIDTH = 32
PICTURES = ("svg", "png", "html")  # pictures.py times these


def layers_of_gates(gates: int) -> Specification:
    """Layers of two-input gates, in which every gate reaches an output."""
    rng = random.Random(0)
    neurons = []
    for start in range(2, 2 + gates, WIDTH):
        for at in range(WIDTH):
            fanins = start + at, start + (at + rng.randrange(1, WIDTH)) % WIDTH
            weights = rng.choice((-1, 1)), rng.choice((-1, 1))
            neurons.append(Neuron(fanins, weights, weights.count(1)))
    outputs = {f"y{at}": 2 + len(neurons) + at for at in range(WIDTH)}
    return Specification(Network([f"x{at}" for at in range(WIDTH)], neurons, outputs))


def random_table(rows: int) -> Specification:
    inputs = rows.bit_length()
    values = np.random.default_rng(0).integers(0, 2, (2, 1 << inputs))
    return Specification(TruthTable(tuple(f"x{at}" for at in range(inputs)), ("f", "g"), values))


def as_lines(network: Network, inverse: str, gate: str) -> list[str]:
    """The gates of `layers_of_gates`, for the formats that have no writer."""
    names = network.names
    return [
        gate.format(
            name, *(f"{inverse * (weight < 0)}{names[fanin]}" for fanin, weight in zip(fanins, weights))
        )
        for name, (fanins, weights, _) in zip(names[network.first_neuron :], network.neurons)
    ]


def as_text(form: Format, network: Network) -> bytes:
    if form.name == "bench":
        text = [f"INPUT({name})" for name in network.inputs] + [f"OUTPUT({name})" for name in network.outputs]
        text += as_lines(network, "", "{} = NAND({}, {})")
    else:
        text = [f"INORDER = {' '.join(network.inputs)};", f"OUTORDER = {' '.join(network.outputs)};"]
        text += as_lines(network, "!", "{} = {} * {};")
    return "\n".join([*text, ""]).encode()


def random_machine(states: int) -> bytes:
    """KISS2, with a transition from each state on each row of five inputs."""
    rng = random.Random(0)
    transitions = [
        f"{row:05b} s{state} s{rng.randrange(states)} {rng.getrandbits(2):02b}\n"
        for state in range(states)
        for row in range(32)
    ]
    return "".join([".i 5\n.o 2\n", *transitions]).encode()


def timed(function: Callable[..., object], *arguments: object) -> tuple[float, object]:
    gc.collect()
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def measure(form: Format, size: int) -> tuple[int, float | None, float | None]:
    """The units of work, and the seconds to write and to read them."""
    if form.name == "kiss2":
        states = size // 32
        return 32 * states, None, timed(form.read, random_machine(states), "benchmark", {})[0]
    if form.netlist or not form.writer:
        specification = layers_of_gates(size)
        units = len(specification.network.neurons)
    else:
        specification = random_table(size)
        units = specification.table.values.shape[1]
    writing, data = (
        timed(form.write, specification) if form.writer else (None, as_text(form, specification.network))
    )
    return units, writing, timed(form.read, data, "benchmark", {})[0] if form.reader else None


def report(form: Format, gates: int) -> str:
    measure(form, 100)  # imports and grammars are not what is timed
    (few, *small), (many, *large) = measure(form, gates // 10), measure(form, gates)
    cells = [
        f"{'':23}" if a is None or b is None else f"{a:7.3f} {b:7.3f} {b / many / max(a / few, 1e-12):7.2f}"
        for a, b in zip(small, large)
    ]
    return f"{form.name:9}{few:8} {many:8}   {cells[0]}   {cells[1]}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", metavar="FILE")
    parser.add_argument("--gates", type=int, default=100_000, help="the large size; 0 times only the files")
    parser.add_argument("--only", help="names of formats, with commas")
    arguments = parser.parse_args()
    gc.set_threshold(200_000, 50, 100)  # as the command line does
    if arguments.gates:
        print(f"{'format':9}{'small':>8} {'large':>8}   {'write: small, large, growth':23} read: the same")
        for form in FORMATS:
            is_chosen = not arguments.only or form.name in arguments.only.split(",")
            if is_chosen and form.name not in PICTURES:
                print(report(form, arguments.gates), flush=True)
    for file in arguments.files:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "threshlogic", "info", file], check=True, capture_output=True)
        print(f"info {file}: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
