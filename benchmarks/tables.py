"""Time the readers and writers of tables and expressions at two sizes, to show that they grow linearly.

Usage: python benchmarks/tables.py
"""

from __future__ import annotations

import gc
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from threshlogic.formats.expressions import parse
from threshlogic.formats.registry import by_name
from threshlogic.logic.table import CubeTable, TruthTable
from threshlogic.network.specification import Specification

EXPRESSIONS: dict[str, tuple[int, Callable[[int], str]]] = {
    "chain": (200_000, lambda n: " ".join(f"x{i} {'&|^'[i % 3]}" for i in range(n)) + " y"),
    "nesting": (10_000, lambda n: "".join(f"x{i} {'&|'[i % 2]} (" for i in range(n)) + "y" + ")" * n),
    "comparison": (100_000, lambda n: " + ".join(f"{i % 9 + 1}*x{i}" for i in range(n)) + f" >= {n}"),
    "equations": (
        100_000,
        lambda n: "".join(f"_{i} = x{i} * !_{i + 1};\n" for i in range(n)) + f"_{n} = y; _0",
    ),
}


def timed(label: str, size: int, job: Callable[[], object]) -> object:
    start = time.process_time()
    result = job()
    print(f"{label:<22}{size:>10,}{time.process_time() - start:>8.2f} s", flush=True)
    return result


def round_trip(label: str, name: str, rows: int, table: TruthTable | CubeTable) -> None:
    form = by_name(name)
    data = timed(f"write {label}", rows, partial(form.write, Specification(table)))
    options = {"missing": "dont-care"} if isinstance(table, CubeTable) else {}
    timed(f"read {label}", rows, partial(form.read, data, name, options))


def main() -> None:
    gc.set_threshold(200_000, 50, 100)  # as the command line does
    rng = np.random.default_rng(0)
    names = [f"in{i}" for i in range(64)]
    for name in ("csv", "markdown", "pla", "truth"):
        for width in (17, 20):
            table = TruthTable(names[:width], ["f"], rng.integers(0, 2, (1, 1 << width)))
            round_trip(name, name, 1 << width, table)
    for rows in (10_000, 100_000):
        table = CubeTable(names, ["f"], rng.integers(0, 2, (rows, 64)), rng.integers(0, 2, (rows, 1)))
        round_trip("csv, 64 inputs", "csv", rows, table)
    for label, (most, text) in EXPRESSIONS.items():
        for size in (most // 10, most):
            timed(f"parse {label}", size, partial(parse, text(size), {}))


if __name__ == "__main__":
    main()
