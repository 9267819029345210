"""CPU seconds to draw random networks, with no start-up: python benchmarks/pictures.py"""

from __future__ import annotations

import random
import time

import threshlogic as tl


def network(inputs: int, neurons: int, fanin: int, reach: int) -> tl.Network:
    """Each neuron reads some of the `reach` signals before it, or with a reach of 0 only inputs."""
    rng, made = random.Random(0), []
    for signal in range(2 + inputs, 2 + inputs + neurons):
        reads = rng.sample(range(max(2, signal - reach), signal) if reach else range(2, 2 + inputs), fanin)
        made.append(tl.Neuron(tuple(reads), tuple(rng.choice((-2, -1, 1, 3)) for _ in reads), 1))
    outputs = {f"y{i}": 1 + inputs + neurons - i for i in range(4)}
    return tl.Network([f"x{i}" for i in range(inputs)], made, outputs)


def main() -> None:
    print("| Network | View | SVG | PNG | HTML |\n|---|---|---|---|---|")
    tl.draw("a & b", to="png")
    for name, shape, view in (
        ("6 neurons, 18 wires", (4, 6, 3, 8), "network"),
        ("60 neurons, 180 wires", (12, 60, 3, 20), "network"),
        ("900 neurons, 2,700 wires", (60, 900, 3, 100), "network"),
        ("One layer of 3,000 wires", (100, 100, 30, 0), "network"),
        ("100,000 neurons", (500, 100_000, 3, 1000), "summary"),
    ):
        times = []
        for form in ("svg", "png", "html"):
            source, started = network(*shape), time.process_time()
            try:
                tl.draw(source, to=form, view=view)
                times.append(f"{time.process_time() - started:.2f}")
            except tl.InputError:
                times.append("too large")
        print(f"| {name} | {view} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
