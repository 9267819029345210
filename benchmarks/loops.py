"""Time `verify` on circuits with delays, beside ABC's `dsec` if it is installed.

    python benchmarks/loops.py s5378.bench bbara.kiss2 ...

A state machine is compared in binary and in one-hot coding. A netlist is compared with its compiled
network: as it is, with the delays renamed and shuffled, and with one neuron changed as well.
"""

import argparse
import random
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import threshlogic as tl


def shuffled(network, rng):
    """The same machine with its delays in another order, under other names, and half of them inverted."""
    builder, order = tl.Builder(), rng.sample(range(len(network.delays)), len(network.delays))
    inputs = [builder.input(name) for name in network.inputs]
    delays = {d: builder.delay(f"moved{at}", network.delays[d].initial ^ d % 2) for at, d in enumerate(order)}
    signals = builder.include(network, inputs + [delays[d] ^ d % 2 for d in sorted(delays)])
    for d, literal in delays.items():
        builder.feed(literal, signals[network.delays[d].source] ^ d % 2)
    for name, signal in network.outputs.items():
        builder.output(name, signals[signal])
    return builder.build()


def changed(network, rng):
    neurons, at = list(network.neurons), rng.randrange(len(network.neurons))
    neurons[at] = neurons[at]._replace(threshold=neurons[at].threshold + 1)
    return tl.Network(network.inputs, neurons, network.outputs, network.delays)


def pairs(path):
    source, rng = tl.load(path, init=0).network, random.Random(0)
    if path.suffix in (".kiss", ".kiss2"):
        yield "one-hot", tl.load(path), tl.load(path, encoding="one-hot").network
        return
    compiled = tl.compile(source, effort="fast", jobs=1).network
    yield "compiled", source, compiled
    yield "shuffled", source, shuffled(compiled, rng)
    yield "changed", source, shuffled(changed(compiled, rng), rng)


def abc_seconds(a, b, limit):
    program = shutil.which("abc") or shutil.which("berkeley-abc")
    if program is None or not isinstance(a, tl.Network):
        return ""
    with tempfile.TemporaryDirectory() as folder:
        tl.save(a, Path(folder, "a.aig"))
        tl.save(b, Path(folder, "b.aig"))
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        command = [program, "-c", "dsec -n a.aig b.aig"]
        try:
            said = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=limit).stdout
        except subprocess.TimeoutExpired:
            return "ABC: out of time"
    verdict = "different" if "NOT EQUIVALENT" in said else "equivalent" if "equivalent" in said else "unknown"
    return f"ABC: {verdict}, {resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before:.2f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--time-limit", type=float, default=60)
    arguments = parser.parse_args()
    for path in arguments.files:
        for name, a, b in pairs(path):
            started = time.process_time()
            result = tl.verify(a, b, time_limit=arguments.time_limit, by_position=True)
            seconds = time.process_time() - started
            how = "+".join(result.methods) or f"{len(result.trace)} ticks, {result.checked_ticks} checked"
            line = f"{path.stem} {name}: {len(b.delays)} delays, {result.verdict} ({how}), {seconds:.2f} s"
            print(line, abc_seconds(a, b, arguments.time_limit), flush=True)


if __name__ == "__main__":
    main()
