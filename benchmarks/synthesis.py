"""Compile every circuit in some folders, side by side with threABC if its binary is given.

    python benchmarks/synthesis.py FOLDER_OR_FILE ... [--track fanin8|free|depth] [--effort fast]
                                   [--threabc PATH/TO/bin/abc | --recorded peer.csv]

Each tool runs as a command, so times are wall seconds with start-up, and ours include the proof.
Run it once on a small netlist first, so that the one-off compile of our kernels is not timed.

threABC runs four flows, each measured before and after collapsing, and its best result within the
track's limits counts; its time is that of its published flow alone. As in its published figures,
an output's buffer or inverter is not counted, for either tool. A recorded file has the columns
file, seconds, and `_neurons` and `_depth` after each of published, fanin8 and free.
"""

from __future__ import annotations

import argparse
import csv
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import threshlogic as tl

MAP = "&get; {0}; &if -n -K 8 {1}; dsd_filter -t; &get; {0}; &if -k -K 8 {2}"
FLOWS = (
    "fraig; " + MAP.format("&synch2", "", ""),  # the published one
    "dc2; dc2; " + MAP.format("&synch2", "", "-a"),
    "dc2; dc2; " + MAP.format("&dch", "-a", "-a -C 16"),
    "dc2; dc2; aig2th",
)
MAX_FANIN, MAX_WEIGHT = 8, 255
SUFFIXES = {".aig", ".blif", ".bench", ".pla", ".truth", ".v"}


class Result(NamedTuple):
    neurons: int
    depth: int
    fanin: int = 0


def measured(path: Path) -> Result:
    network = tl.load(path).network
    level, count, outputs = [0] * network.first_neuron, 0, set(network.sinks)
    for signal, neuron in enumerate(network.neurons, network.first_neuron):
        counts = signal not in outputs or len(neuron.fanins) > 1
        level.append(counts + max((level[fanin] for fanin in neuron.fanins), default=0))
        count += counts
    return Result(count, max((level[signal] for signal in outputs), default=0), network.metrics.max_fanin)


def timed(command: list[str], folder: Path, result: str) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode or not (folder / result).exists():  # ABC's status is 0 even when it fails
        raise RuntimeError(done.stdout + done.stderr)
    return time.perf_counter() - start


def run_peer(binary: Path, source: Path, track: str, folder: Path) -> tuple[Result, float]:
    # ABC has no quoting, so it gets a copy with a plain name. threABC cannot read a .truth file.
    if source.suffix == ".truth":
        tl.convert(source, folder / "source.pla")
        read = "read source.pla; collapse; strash; dc2; dc2"
    else:
        read = f"read {Path(shutil.copy(source, folder / f'source{source.suffix}')).name}"
    results, seconds = [], []
    for number, flow in enumerate(FLOWS[:1] if track == "depth" else FLOWS):
        files = f"mapped{number}.th", f"collapsed{number}.th"
        script = f"{read}; strash; comb; {flow}; write_th {files[0]}; merge_th -B 100; write_th {files[1]}"
        seconds.append(timed([str(binary.resolve()), "-c", script], folder, files[1]))
        results += [measured(folder / file) for file in files]
    if track == "depth":
        return results[0], seconds[0]
    return min(result for result in results if track == "free" or result.fanin <= MAX_FANIN), seconds[0]


def recorded_peer(table: Path, source: Path, track: str) -> tuple[Result, float]:
    with table.open() as file:
        [row] = [row for row in csv.DictReader(file) if Path(row["file"]).name == source.name]
    column = "published" if track == "depth" else track
    return Result(int(row[f"{column}_neurons"]), int(row[f"{column}_depth"])), float(row["seconds"])


def run_ours(source: Path, track: str, effort: str, depth: int | None, folder: Path) -> tuple[Result, float]:
    command = [sys.executable, "-m", "threshlogic", "compile", str(source.resolve()), "--cut-latches"]
    command += ["--effort", effort, "--max-weight", str(MAX_WEIGHT), "-o", "ours.th"]
    command += [] if track == "free" else ["--max-fanin", str(MAX_FANIN)]
    seconds = timed(command + ([] if depth is None else ["--max-depth", str(depth)]), folder, "ours.th")
    return measured(folder / "ours.th"), seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--track", choices=["fanin8", "free", "depth"], default="fanin8")
    parser.add_argument("--effort", choices=["fast", "normal", "high"], default="normal")
    parser.add_argument("--threabc", type=Path, help="threABC's binary")
    parser.add_argument("--recorded", type=Path, help="a CSV of its results, instead")
    options = parser.parse_args()
    if options.track == "depth" and not (options.threabc or options.recorded):
        parser.error("the depth track takes its limit from threABC")
    listed = [
        sorted(f for f in p.iterdir() if f.suffix in SUFFIXES) if p.is_dir() else [p] for p in options.paths
    ]
    rows, failures = [], 0
    print(
        "| Circuit | Neurons | Depth | Seconds | threABC's neurons | Depth | Seconds |\n" + "|---" * 7 + "|"
    )
    for source in (file for files in listed for file in files):
        with tempfile.TemporaryDirectory() as name:
            try:
                peer = options.threabc and run_peer(options.threabc, source, options.track, Path(name))
                peer = peer or (options.recorded and recorded_peer(options.recorded, source, options.track))
                depth = peer[0].depth if options.track == "depth" else None
                ours = run_ours(source, options.track, options.effort, depth, Path(name))
            except (RuntimeError, tl.ThreshlogicError) as error:
                print(f"| {source.stem} | failed: {' '.join(str(error).split())[-200:]} |")
                failures += 1
                continue
        cells = [f"{r.neurons} | {r.depth} | {seconds:.1f}" for r, seconds in filter(None, (ours, peer))]
        print(f"| {source.stem} | {' | '.join(cells)} |", flush=True)
        if peer:
            rows.append([max(a, 1) / max(b, 1) for a, b in zip(ours[0][:2], peer[0])] + [ours[1], peer[1]])
    if rows:
        neurons, depths, our_times, their_times = zip(*rows)
        print(f"\nOurs over threABC's: neurons {geometric_mean(neurons):.3f}", end=", ")
        print(f"depth {geometric_mean(depths):.2f}, total time {sum(our_times) / sum(their_times):.2f}")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
