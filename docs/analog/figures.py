"""Draw the pictures of docs/analog.md. Usage: python docs/analog/figures.py [FOLDER] [svg|png|pdf]"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import threshlogic as tl
from threshlogic.continuous.plot import plot

HERE = Path(__file__).parent
SINES = {"x1": "sine(8)", "x2": "sine(5)", "x3": "sine(13)"}
PULSES = {"x1": "pulse(2, 8, 20)", "x2": "pulse(6, 5, 13)", "x3": "pulse(15, 4, 12)"}
TAUS = {"slow inhibition": {"excite": 0.3, "inhibit": 3}, "slow excitation": {"excite": 3, "inhibit": 0.3}}


def main(folder: Path = HERE, format: str = "svg") -> None:
    folder, cells = Path(folder), tl.analog(HERE / "six.json").network
    for name, drive in ("sines", SINES), ("pulses", PULSES):
        options = {"drive": drive, "duration": 40, "samples": 401, "probe": ["excite", "inhibit"]}
        runs = {
            label: tl.analog(cells, tau=tau, **options).transient.waveforms for label, tau in TAUS.items()
        }
        (folder / f"{name}.{format}").write_bytes(plot(runs, format, cells.inputs))

    glitch = tl.analog(
        "a ^ b", tau={"n1": 5}, drive={"a": "step(2)", "b": "step(2)"}, duration=20, probe=["n1"]
    )
    glitch.save(folder / f"glitch.{format}")

    rng = np.random.default_rng(0)
    clean = tl.analog(cells, drive=PULSES, duration=40, samples=401).transient.waveforms
    target = tl.Waveforms(clean.times, {"y": clean["y"] + rng.normal(0, 0.002, len(clean.times))})
    guesses = [
        replace(cell, tau=1, weights={x: w * rng.normal(1, 0.3) for x, w in cell.weights.items()})
        for cell in cells.cells
    ]
    fit = tl.train_response(tl.TimedNetwork(cells.inputs, guesses), target, drive=PULSES)
    start = tl.analog(fit.start, drive=PULSES, duration=40, samples=401).transient.waveforms
    runs = {"target": target, "trained": fit.waveforms(), "before training": start}
    (folder / f"training.{format}").write_bytes(plot(runs, format))
    print(fit.errors, fit.network.taus, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
