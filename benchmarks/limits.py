"""What each limit costs, in neurons and in time, next to a compile with no limit.

    python benchmarks/limits.py FOLDER_OR_FILE ... [--effort fast] [--only layered ...]

Times are CPU seconds of `tl.compile` on one core, with the proof and without start-up. Each result is
checked against its limits by `compile`. The first table is by circuit, the second by limit.
"""

from __future__ import annotations

import argparse
import sys
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import threshlogic as tl

SUFFIXES = {".aig", ".blif", ".bench", ".pla", ".truth", ".v"}
LIMITS: dict[str, dict[str, Any]] = {
    "none": {},
    "ternary": {"target": "ternary"},
    "powers": {"weights": (-4, -2, -1, 1, 2, 4)},
    "threshold": {"max_threshold": 2},
    "fan-out": {"max_fanout": 4},
    "non-negative": {"non_negative": True},
    "layered": {"layered": True},
    "tolerance": {"tolerance": "5%"},
    "majority3": {"target": "majority3"},
}


def measured(source: tl.Specification, effort: Any, limits: dict[str, Any]) -> tuple[int, float]:
    start = time.process_time()
    network = tl.compile(source, effort=effort, jobs=1, **limits).network
    return len(network.neurons), time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--effort", choices=["fast", "normal", "high"], default="normal")
    parser.add_argument("--only", nargs="+", choices=list(LIMITS), default=list(LIMITS))
    options = parser.parse_args()
    files = [
        file
        for path in options.paths
        for file in (sorted(f for f in path.iterdir() if f.suffix in SUFFIXES) if path.is_dir() else [path])
    ]
    names = list(dict.fromkeys(["none", *options.only]))
    for name in names:  # so that loading the kernels is not timed
        measured(tl.load(files[0], cut_latches=True), options.effort, LIMITS[name])
    print(f"| Circuit | {' | '.join(names)} |\n" + "|---" * (len(names) + 1) + "|")
    rows = []
    for file in files:
        source = tl.load(file, cut_latches=True)
        rows.append({name: measured(source, options.effort, LIMITS[name]) for name in names})
        cells = [f"{neurons:,} in {seconds:.1f} s" for neurons, seconds in rows[-1].values()]
        print(f"| {file.stem} | {' | '.join(cells)} |", flush=True)
    print("\n| Limit | Neurons | Mean ratio | Seconds | Time ratio | Worst time ratio |\n" + "|---" * 6 + "|")
    for name in names:
        neurons, seconds = (sum(row[name][at] for row in rows) for at in (0, 1))
        ratio = geometric_mean([max(1, row[name][0]) / max(1, row["none"][0]) for row in rows])
        plain = sum(row["none"][1] for row in rows)
        worst = max(row[name][1] / row["none"][1] for row in rows)
        print(f"| `{tl.Limits.of(**LIMITS[name])}` | {neurons:,} | {ratio:.2f} ", end="")
        print(f"| {seconds:.1f} | {seconds / plain:.1f} | {worst:.1f} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
