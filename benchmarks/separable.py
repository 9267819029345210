"""Time `separable`, its batch call and `census`, and check their answers. Times are CPU seconds.

python benchmarks/separable.py [weights] [four] [wide] [census] [census8]
"""

import sys
import time

import highspy
import numpy as np

from threshlogic.api.census import census
from threshlogic.api.separable import separable, separable_batch
from threshlogic.evidence.separability import check_witness
from threshlogic.formats.sources import load
from threshlogic.logic.bits import rows_of
from threshlogic.logic.table import CubeTable, TruthTable

# The fastest settings found: on programs this small, presolve and the heuristic cost more than the rest.
HIGHS_OPTIONS = {
    "output_flag": False,
    "mip_rel_gap": 0.0,
    "presolve": "off",
    "mip_heuristic_run_feasibility_jump": False,
}


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def names(count):
    return [f"x{i}" for i in range(count)]


def random_threshold_tables(rng, inputs, count):
    """Weights from -1000 to 1000, with the sum of a random row as the threshold."""
    sums = rng.integers(-1000, 1001, (count, inputs)) @ rows_of(range(1 << inputs), inputs).T
    return (sums >= sums[np.arange(count), rng.integers(0, 1 << inputs, count)][:, None]).astype(np.uint8)


def integer_program(table):
    """The usual program: signs fixed beforehand, and only the minimal true and maximal false rows."""
    inputs, numbers = len(table).bit_length() - 1, np.arange(len(table))
    rows, signs, needed = rows_of(numbers, inputs).astype(np.int64), [], np.ones(len(table), bool)
    for j in range(inputs):
        other = table[numbers ^ 1 << inputs - 1 - j]
        signs.append(-1 if ((table > other) & (rows[:, j] == 0)).any() else 1)
        needed &= (table != other) | ((rows[:, j] == (signs[j] > 0)) != table)
    true = table[needed] == 1
    matrix = np.column_stack([rows[needed] * signs, np.tile([-1, 1], (len(true), 1))])
    return matrix, np.where(true, 0, -np.inf), np.where(true, np.inf, -1)


def least_total(solver, matrix, low, high):
    """The least sum of whole numbers x >= 0 with `low <= matrix @ x <= high`."""
    (rows, columns), (row_of, column_of) = matrix.shape, np.nonzero(matrix)
    solver.clearModel()
    solver.addVars(columns, np.zeros(columns), np.full(columns, np.inf))
    solver.changeColsCost(columns, np.arange(columns), np.ones(columns))
    solver.changeColsIntegrality(columns, np.arange(columns), np.ones(columns, np.uint8))
    starts = np.searchsorted(row_of, np.arange(rows))
    solver.addRows(rows, low, high, len(row_of), starts, column_of, matrix[row_of, column_of])
    solver.run()
    return round(solver.getObjectiveValue())


def weights():
    rng, solver = np.random.default_rng(0), highspy.Highs()
    for option, value in HIGHS_OPTIONS.items():
        solver.setOptionValue(option, value)
    separable_batch(random_threshold_tables(rng, 8, 1000))  # loads the kernel
    for inputs, count in ((8, 2000), (12, 300), (16, 60)):
        tables = random_threshold_tables(rng, inputs, count)
        found, ours = timed(separable_batch, tables)
        solved = [timed(least_total, solver, *integer_program(table)) for table in tables]
        theirs = sum(seconds for _, seconds in solved)
        sums = np.abs(found.weights).sum(axis=1) + np.abs(found.thresholds)
        assert found.minimal.all() and sums.tolist() == [total for total, _ in solved]
        print(
            f"{count} functions of {inputs} inputs, equal sums: {ours / count * 1e3:.3f} ms each, "
            f"HiGHS {theirs / count * 1e3:.2f} ms: {theirs / ours:.0f} times as fast"
        )


def four():
    tables = rows_of(range(1 << 16), 16)
    found, seconds = timed(separable_batch, tables)
    fires = found.weights @ rows_of(range(16), 4).T >= found.thresholds[:, None]
    assert (fires == tables)[found.separable].all()
    for index in np.flatnonzero(~found.separable):
        check_witness(load(TruthTable(names(4), ["f"], tables[index, None])), 0, found.witness(index))
    yes = found.separable.sum()
    print(f"4 inputs: {yes} yes, {len(tables) - yes} witnesses rechecked; decided in {seconds:.2f} s")
    nine, rows = np.array([14, 18, 24, 26, 27, 30, 31, 36, 37]), rows_of(range(512), 9)
    ties = [{14, 31, 36}, {18, 26, 37}, {24, 27, 30}]
    table = [row @ nine > 81 or set(nine[row == 1]) in ties for row in rows]
    result, seconds = timed(separable, TruthTable(names(9), ["f"], np.array([table])))
    print(f"the nine-input case: {result.verdict}, {result.witness.size} rows a side, in {seconds:.2f} s")


def comparator(bits):
    steps = [f"_g{i + 1} = a{i} & !b{i} | !(a{i} ^ b{i}) & _g{i}" for i in range(bits)]
    return f"_g0 = 0; {'; '.join(steps)}; f = _g{bits}"


def wide():
    rng = np.random.default_rng(0)
    rows, hidden, votes = rng.integers(0, 2, (10_000, 64)), rng.integers(-9, 10, 64), rng.integers(1, 21, 100)
    cases = {
        "32-bit a > b as gates": comparator(32),
        "50-bit a > b as gates": comparator(50),
        "majority of 101": f"maj({', '.join(names(101))})",
        "voting game of 100": f"[{votes.sum() // 2}; {', '.join(map(str, votes))}]",
        "OR of 50 ANDs": " | ".join(f"a{i} & b{i}" for i in range(50)),
        "10,000 rows of 64 inputs": CubeTable(names(64), ["f"], rows, (rows @ hidden >= 0)[:, None]),
    }
    for name, source in cases.items():
        result, seconds = timed(separable, source)
        detail = f"weight sum {result.neuron.weight_sum}, minimal {result.minimal}" if result.neuron else ""
        print(f"{name}: {result.verdict} in {seconds:.2f} s", detail, *result.notes)


def count(inputs):
    result, seconds = timed(census, inputs)
    print(f"{result} in {seconds:.2f} s")


PARTS = {
    "weights": weights,
    "four": four,
    "wide": wide,
    "census": lambda: count(7),
    "census8": lambda: count(8),
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
