"""Time every command and its library verb on a small input, a large one, and one ten times the large.

    python benchmarks/commands.py [NAME ...] [--circuit COMPILED.json]

It prints the tables of docs/speed.md. A NAME is that of a row, or `start`. With a circuit, it also times
`evaluate_batch` against matrix products. Times are CPU seconds on one core; a command's include start-up.
"""

from __future__ import annotations

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy loads: idle threads would add to the CPU time

import argparse
import contextlib
import gc
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from evaluation import RIVALS, evaluators
from formats import timed
from workloads import WORKLOADS, Workload

import threshlogic as tl

COMMAND = ["-m", "threshlogic"]
STARTS = {
    'python -c "import numpy, click"': ["-c", "import numpy, click"],
    "threshlogic --help": [*COMMAND, "--help"],
    'threshlogic compile "a ^ b"': [*COMMAND, "compile", "a ^ b"],
    "threshlogic compile circuits/adder4.eqn": [*COMMAND, "compile", "{circuits}/adder4.eqn"],
    "threshlogic compile circuits/parity7.eqn": [*COMMAND, "compile", "{circuits}/parity7.eqn"],
    "threshlogic compile circuits/seven_segment.pla": [*COMMAND, "compile", "{circuits}/seven_segment.pla"],
}
CIRCUITS = Path(__file__).resolve().parent.parent / "circuits"
ROWS = (1000, 100_000, 300_000)


def process_seconds(words: list[str], **environment: str) -> float:
    """Any status but 0 is an error: every job here has the answer yes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    done = subprocess.run([sys.executable, *words], env=os.environ | environment, text=True, **streams)
    if done.returncode:
        sys.exit(f"{' '.join(words)}: status {done.returncode}\n{done.stderr}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def call_seconds(call: Callable[[], object]) -> float:
    seconds, result = timed(call)
    if not result:
        sys.exit(f"{call} gave {result}")
    return seconds


def least(measure: Callable[[], float], runs: int = 3, enough: float = 0.4) -> float:
    """The best of a few runs, or of fewer once they have taken enough seconds."""
    times: list[float] = []
    while len(times) < runs and sum(times) < enough:
        times.append(measure())
        shutil.rmtree("scratch", ignore_errors=True)
    return min(times)


def line(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*cells: str) -> None:
    print(f"\n| {' | '.join(cells)} |\n{'|---' * len(cells)}|")


def starts() -> None:
    heading("With an empty kernel cache", "Seconds", "Times the first")
    first = None
    for label, words in STARTS.items():
        words = [word.format(circuits=CIRCUITS) for word in words]
        seconds = least(
            partial(process_seconds, words, XDG_CACHE_HOME=tempfile.mkdtemp(dir=Path.cwd())), 7, 4
        )
        first = first or seconds
        line(f"`{label}`", f"{seconds:.2f}", f"{seconds / first:.1f}")


def row(workload: Workload) -> None:
    job = workload.make(workload.sizes[1])
    least(partial(call_seconds, job.call), 1)  # loads modules and kernels
    if job.words:
        least(partial(process_seconds, [*COMMAND, *job.words]), 1)  # writes their bytecode
    commands, calls = [], []
    for size in workload.sizes:
        job = workload.make(size)
        gc.freeze()  # what earlier rows left behind is not this one's to collect
        calls.append(least(partial(call_seconds, job.call)))
        commands += [least(partial(process_seconds, [*COMMAND, *job.words]))] if job.words else []
    line(
        f"`{workload.name}`",
        f"{' / '.join(f'{size:,}' for size in workload.sizes)} {workload.unit}",
        " / ".join(f"{seconds:.2f}" for seconds in commands),
        " / ".join(f"{seconds:.3f}" for seconds in calls),
        f"{calls[2] / calls[1]:.1f}",
    )


def evaluation(network: tl.Network) -> None:
    heading("Rows", "`evaluate_batch`", *RIVALS)
    for rows in ROWS:
        ours, *theirs = (
            least(lambda call=call: timed(call)[0], 5, 0.5) for call in evaluators(network, rows)
        )
        line(f"{rows:,}", f"{ours:.3f}", *(f"{each:.3f} ({each / ours:.1f}×)" for each in theirs))


def main() -> None:
    known = ["start", *dict.fromkeys(workload.name for workload in WORKLOADS), "evaluate_batch"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(known)}")
    parser.add_argument("--circuit", type=lambda path: tl.load(Path(path), cut_latches=True).network)
    arguments = parser.parse_args()
    names = arguments.names or known
    if unknown := set(names) - set(known):
        parser.error(f"no row is named {', '.join(sorted(unknown))}")
    if "evaluate_batch" in arguments.names and not arguments.circuit:
        parser.error("evaluate_batch needs --circuit")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        # Commands get cached bytecode, as they do once installed, whatever this shell says.
        os.environ.update(PYTHONPYCACHEPREFIX=f"{folder}/bytecode", PYTHONDONTWRITEBYTECODE="")
        if "start" in names:
            starts()
        if chosen := [workload for workload in WORKLOADS if workload.name in names]:
            heading("Verb", "Small / large / tenfold", "Command", "Library", "Growth")
        for workload in chosen:
            row(workload)
        if "evaluate_batch" in names and arguments.circuit:
            evaluation(arguments.circuit)


if __name__ == "__main__":
    main()
