"""Time `verify` on pairs of circuits, side by side with ABC's `&cec` if ABC is installed.

    python benchmarks/equivalence.py PAIRS.csv

The CSV has the columns left, right and verdict, with paths relative to it, and may have
threabc_seconds. Ports match by position. Our time is that of the library call: reading both files,
proving, and rechecking the proof. ABC gets AIGs that we convert beforehand, and checks no proof.
"""

import argparse
import csv
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from threshlogic.api.verify import verify
from threshlogic.formats.sources import load
from threshlogic.formats.targets import save


def abc_seconds(abc, pair, limit):
    """The time that `&cec` takes to answer, or None if it does not."""
    with tempfile.TemporaryDirectory() as folder:
        for name, path in zip(("left.aig", "right.aig"), pair):
            if path.suffix == ".aig":
                shutil.copy(path, Path(folder, name))
            else:
                save(load(path), Path(folder, name))
        started = time.perf_counter()
        try:
            command = [abc, "-q", "&cec left.aig right.aig"]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=limit)
        except subprocess.TimeoutExpired:
            return None
        answered = re.search("Networks are (not )?equivalent", done.stdout, re.IGNORECASE)
        return time.perf_counter() - started if answered else None


def compare(rows, peer):
    timed = [row for row in rows if row[peer] is not None]
    if timed:
        ours, theirs = (sum(row[key] for row in timed) for key in ("ours", peer))
        print(
            f"  {peer} answers {len(timed)}: {ours:.2f} s for its {theirs:.2f} s, ratio {ours / theirs:.2f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--time-limit", type=float, default=10, help="seconds for a pair (default 10)")
    parser.add_argument("--abc-limit", type=float, default=30, help="the same for ABC; 0 leaves it out")
    arguments = parser.parse_args()
    abc = arguments.abc_limit and (shutil.which("berkeley-abc") or shutil.which("abc"))
    rows = []
    print(f"{'pair':44} {'verdict':11} {'ours':>7} {'(CPU)':>7} {'&cec':>7} {'threABC':>7}")
    for listed in csv.DictReader(arguments.pairs.read_text().splitlines()):
        pair = [arguments.pairs.parent / listed[side] for side in ("left", "right")]
        started, cpu_started = time.perf_counter(), time.process_time()
        verdict = verify(*pair, by_position=True, time_limit=arguments.time_limit).verdict
        row = {
            "ours": time.perf_counter() - started,
            "cpu": time.process_time() - cpu_started,
            "&cec": abc_seconds(abc, pair, arguments.abc_limit) if abc else None,
            "threABC": float(listed["threabc_seconds"]) if listed.get("threabc_seconds") else None,
        }
        times = " ".join(f"{'-':>7}" if seconds is None else f"{seconds:7.2f}" for seconds in row.values())
        right = verdict == listed["verdict"]
        print(
            f"{pair[0].name + ' ' + pair[1].name:44} {verdict:11} {times}{'' if right else '  MISSED'}",
            flush=True,
        )
        rows.append(row | {"right": right, "circuit": pair[0].suffix == ".aig"})
    slowest = max(row["ours"] for row in rows)
    print(f"{sum(row['right'] for row in rows)} of {len(rows)} right; the slowest took {slowest:.2f} s")
    for title, circuit in (("Pairs with an AIG:", True), ("Pairs of networks:", False)):
        print(title)
        for peer in ("threABC", "&cec"):
            compare([row for row in rows if row["circuit"] == circuit], peer)
    return not all(row["right"] for row in rows)


if __name__ == "__main__":
    sys.exit(main())
