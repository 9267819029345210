"""Time exact search.

    python benchmarks/search.py problems PROBLEMS.json [--baseline SCRIPT]   one core, warm cache
    python benchmarks/search.py catalogue                                   all classes of four inputs
    python benchmarks/search.py sample [--size 1000]                        five inputs, one worker and two

PROBLEMS.json lists objects with `name`, `outputs` (a string of 0, 1 and - for each), perhaps `max_fanin` and
`max_weight`, and what a baseline found: `minimum` (null if it did not finish), `at_least` and
`baseline_seconds`. With --baseline, SCRIPT PROBLEMS.json is run for fresh times; it prints a JSON line with
`name` and `seconds` for each problem.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import threshlogic as tl

FIVE_INPUT_CLASSES = 616_126


def solve(problem, seconds):
    strings = {f"y{number}": text for number, text in enumerate(problem["outputs"])}
    inputs = [f"x{number}" for number in range(len(strings["y0"]).bit_length() - 1)]
    limits = {name: problem.get(name) for name in ("max_fanin", "max_weight")}
    wall, cpu = time.perf_counter(), time.process_time()
    result = tl.search(tl.TruthTable.from_strings(inputs, strings), **limits, time_limit=seconds)
    return result, time.perf_counter() - wall, time.process_time() - cpu


def baseline_times(problems, script, python):
    """The wall time of each problem, and the CPU time of all."""
    if script is None:
        listed = {problem["name"]: problem["baseline_seconds"] for problem in problems}
        return listed, sum(listed.values())
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "problems.json")
        file.write_text(json.dumps(problems))
        output = subprocess.run([python, script, file, "600"], check=True, stdout=subprocess.PIPE).stdout
    cpu = os.times().children_user + os.times().children_system
    return {line["name"]: line["seconds"] for line in map(json.loads, output.splitlines())}, cpu


def problems(arguments):
    listed = json.loads(arguments.file.read_text())
    known = [problem for problem in listed if problem["minimum"] is not None]
    others = [] if arguments.known_only else [problem for problem in listed if problem["minimum"] is None]
    theirs, their_cpu = baseline_times(known, arguments.baseline, arguments.python)
    total, total_cpu, wrong, settled = 0, 0, 0, 0
    print(f"{'problem':20} neurons at_least known    wall     cpu baseline")
    for problem in known + others:
        result, wall, cpu = solve(problem, arguments.seconds)
        name, neurons, minimum = problem["name"], result.network.metrics.neurons, problem["minimum"]
        if minimum is None:
            settled += result.optimal
            wrong += neurons < problem["at_least"]
        else:
            total, total_cpu = total + wall, total_cpu + cpu
            wrong += not result.optimal or neurons != minimum
        figures = f"{neurons:7} {result.at_least:8} {minimum or '':5} {wall:7.2f} {cpu:7.2f}"
        print(f"{name:20} {figures} {theirs.get(name, ''):8}", flush=True)
    for clock, ours, baseline in (("wall", total, sum(theirs.values())), ("CPU", total_cpu, their_cpu)):
        print(f"{len(known)} known, {clock}: {ours:.1f} s of {baseline:.1f} s, or {ours / baseline:.3f}")
    print(f"{settled} of {len(others)} others settled; {wrong} mismatches")
    sys.exit(bool(wrong))


def timed_catalogue(*words):
    """The result of the command, and its wall time with start-up."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "threshlogic", "catalogue", *map(str, words), "--json"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output), time.perf_counter() - started


def catalogue(arguments):
    for jobs in (1, 2):
        result, seconds = timed_catalogue(4, "--jobs", jobs)
        print(f"{jobs} jobs: {seconds:.1f} s; classes by neurons: {result['counts']}")


def sample(arguments):
    times = []
    for jobs in (1, 2):
        result, seconds = timed_catalogue(5, "--sample", arguments.size, "--seed", 1, "--jobs", jobs)
        hours = result["core_seconds"] / arguments.size * FIVE_INPUT_CLASSES / 3600
        print(f"{jobs} jobs: {seconds:.1f} s; by neurons: {result['counts']}", end="; ")
        print(f"all classes: {hours:.1f} core-hours")
        times.append(seconds)
    print(f"two workers are {times[0] / times[1]:.2f} times as fast as one")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    parsers = {run: commands.add_parser(run.__name__) for run in (problems, catalogue, sample)}
    for run, command in parsers.items():
        command.set_defaults(run=run)
    parsers[problems].add_argument("file", type=Path)
    parsers[problems].add_argument("--baseline", metavar="SCRIPT")
    parsers[problems].add_argument("--python", default=sys.executable, help="the interpreter for SCRIPT")
    parsers[problems].add_argument("--seconds", type=float, default=60)
    parsers[problems].add_argument("--known-only", action="store_true")
    parsers[sample].add_argument("--size", type=int, default=1000)
    chosen = parser.parse_args()
    chosen.run(chosen)
