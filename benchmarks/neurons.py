"""Sigma-pi neurons: the counts by order, parity, and twenty inputs. Times are CPU seconds.

python benchmarks/neurons.py [orders] [parity] [wide] [random]
"""

from __future__ import annotations

import itertools
import sys
import time
from collections import Counter

import numpy as np

import threshlogic as tl
from threshlogic.logic.bits import rows_of


def table_of(values: np.ndarray) -> tl.TruthTable:
    names = tuple(f"x{i}" for i in range(len(values).bit_length() - 1))
    return tl.TruthTable(names, ("f",), values[None].astype(np.uint8))


def report(job: str, source: tl.Source, **options: int) -> None:
    started = time.process_time()
    found = tl.separable(source, neuron="sigma-pi", **options)
    if neuron := found.neuron:
        order = f"order {neuron.order}{'' if found.least_order else ' (not proved)'}"
        answer = f"{order}, {len(neuron.terms)} terms{'' if found.fewest_terms else ' (not proved)'}"
    else:
        answer = f"{found.verdict}: {found.reason}"
    print(f"| {job} | {answer} | {time.process_time() - started:.2f} s |", flush=True)


def orders() -> None:
    """Negating or permuting inputs, or negating the output, keeps the order: one of a class will do."""
    for inputs in (3, 4):
        rows, size = rows_of(range(1 << inputs), inputs), 1 << inputs
        places = 1 << np.arange(inputs)[::-1]
        moves = [(rows[:, p] ^ flip) @ places for p in itertools.permutations(range(inputs)) for flip in rows]
        tables, seen, counts, proved = rows_of(range(1 << size), size), set(), Counter(), Counter()
        started = time.process_time()
        for number, values in enumerate(tables):
            if number not in seen:
                same = values[np.array(moves)] @ (1 << np.arange(size)[::-1])
                members = {*same.tolist(), *((1 << size) - 1 - same).tolist()}
                seen |= members
                found = tl.separable(table_of(values), neuron="sigma-pi")
                counts[found.neuron.order] += len(members)
                proved[found.least_order and found.fewest_terms] += 1
        totals = ", ".join(f"{total:,}" for total in itertools.accumulate(counts[k] for k in sorted(counts)))
        answer = f"orders up to 0, 1, 2…: {totals}; {proved[True]} of {proved.total()} classes proved"
        print(f"| All of {inputs} inputs | {answer} | {time.process_time() - started:.2f} s |", flush=True)


def parity() -> None:
    for inputs in (4, 8, 12):
        report(f"Parity of {inputs}", " ^ ".join(f"x{i}" for i in range(inputs)))


def planted(inputs: int, order: int, share: float) -> tl.TruthTable:
    """A neuron with a random share of all products, and weights from -9 to 9."""
    rng, sums = np.random.default_rng(inputs), np.zeros((2,) * inputs, np.int32)
    for size in range(1, order + 1):
        for term in itertools.combinations(range(inputs), size):
            if rng.random() < share:
                sums[tuple(1 if j in term else slice(None) for j in range(inputs))] += rng.integers(-9, 10)
    return table_of(sums.ravel() > np.median(sums))


def wide() -> None:
    report("20 inputs, an OR of 10 ANDs", " | ".join(f"x{i} & y{i}" for i in range(10)))
    report("20 inputs, two words of 10 are equal", " & ".join(f"!(x{i} ^ y{i})" for i in range(10)))
    report("20 inputs, a random neuron with a fifth of the pairs", planted(20, 2, 0.2))
    report("20 inputs, a random neuron with all pairs", planted(20, 2, 1))
    report("20 inputs, a random neuron of order 3, `--max-order 2`", planted(20, 3, 0.1), max_order=2)


def random() -> None:
    for inputs in (5, 6, 8, 10):
        report(f"A random table of {inputs}", table_of(np.random.default_rng(1).integers(0, 2, 1 << inputs)))


if __name__ == "__main__":
    for part in (orders, parity, wide, random):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
