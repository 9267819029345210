"""What `verify` is asked: ports, tables, assumptions, properties, delays, and the command."""

import itertools
import json
import random
import subprocess
import sys

import numpy as np
import pytest
from equivalence_helpers import adder, mutated
from helpers import direct_table, random_network, run

from threshlogic.api.verify import verify
from threshlogic.errors import InputError
from threshlogic.evidence.formula import read_clauses
from threshlogic.logic.table import CubeTable, TruthTable
from threshlogic.network.builder import Builder
from threshlogic.network.specification import Specification
from threshlogic.solvers.sat import Answer, Solver

WIDE = " & ".join(f"x{i}" for i in range(50))


def table(**outputs):
    return TruthTable.from_strings(["a", "b"], outputs)


def test_ports_match_by_name_or_by_position():
    assert verify("f(a, b) = a & !b", "f(b, a) = a & !b")
    assert not verify("f(a, b) = a & !b", "f(b, a) = a & !b", by_position=True)
    assert verify("p = a & b; q = a | b", "q = a | b; p = a & b")
    assert verify("a & !b", Specification(table(g="0010"), named=False))
    for other in ("x & y", "g = a & b"):
        with pytest.raises(InputError, match=r"names differ.*--by-position"):
            verify("a & b", other)
    with pytest.raises(InputError, match="first source has 2"):
        verify("a & b", "a & b & c", by_position=True)


def test_an_input_that_one_side_lacks_is_still_varied():
    assert verify("a", "a & (b | !b)").notes == ("the first source does not read b",)
    assert verify("a & b", "a").counterexample == {"a": 1, "b": 0}


def test_differing_rows_are_listed_up_to_a_cap():
    result = verify("a ^ b ^ c", "a | b | c", max_rows=2)
    assert (result.differing_rows, result.compared_rows) == (3, 8)
    listed = [([*d.inputs.values()], d.left, d.right) for d in result.differences]
    assert listed == [([0, 1, 1], {"f": 0}, {"f": 1}), ([1, 0, 1], {"f": 0}, {"f": 1})]


def test_dont_cares_count_on_both_sides():
    assert verify(table(f="0-11"), table(f="01-1")).compared_rows == 2
    assert verify(table(f="0-11"), table(f="01-0")).counterexample == {"a": 1, "b": 1}
    with pytest.raises(InputError, match="no row is left"):
        verify(table(f="01--"), table(f="--01"))


def test_dont_cares_of_a_wide_network():
    good, bad = adder(20, gates=True), adder(20, gates=False, fault=True)

    def excused(value):
        builder = Builder()
        inputs = [builder.input(name) for name in good.inputs]
        for name in good.outputs:
            builder.output(name, 1 if value is None else inputs[0] ^ 1 ^ value)
        return Specification(good, builder.build())

    assert verify(bad, excused(0))
    assert verify(excused(1), bad).counterexample["a0"] == 0
    with pytest.raises(InputError, match="no row is left"):
        verify(excused(None), bad)


def test_a_sparse_table_is_checked_on_its_rows():
    network = adder(32, gates=False)
    rows = np.random.default_rng(0).integers(0, 2, (100, 64))
    values = network.evaluate_batch(rows).copy()
    rows[0, 63], values[0, 31:] = 2, 2
    assert verify(network, CubeTable(network.inputs, network.outputs, rows, values)).compared_rows == 101
    values[7, 3] ^= 1
    result = verify(CubeTable(network.inputs, network.outputs, rows, values), network)
    assert (result.differing_rows, [*result.counterexample.values()]) == (1, rows[7].tolist())


def test_small_jobs_load_no_solver():
    script = (
        "import sys; from threshlogic.api.verify import verify;"
        f"assert verify('a ^ b', 'b ^ a') and verify('{WIDE}', 'x0 & ({WIDE})');"
        "assert not {'numba', 'pysat'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


@pytest.mark.parametrize("more", ["c", WIDE])
def test_assumptions_and_properties(more):
    door = f"open = up & {more}; shut = down"
    assert verify(door, holds="!(open & shut)", assume="!(up & down)")
    assert verify(door, holds="open -> up")
    assert set(verify(door, holds="!(open & shut)").counterexample.values()) == {1}
    assert verify(f"(a ^ b) & {more}", f"(a | b) & {more}", assume="!(a & b)")
    with pytest.raises(InputError, match="no row is left"):
        verify(door, holds="open", assume="up & !up")
    with pytest.raises(InputError, match="reads typo"):
        verify(door, holds="typo")


def counter(start=0, *, binary=True, wrap=8, names="qrs"):
    """Counts the ticks on which `go` is true, and shows when it has reached 5."""
    builder = Builder()
    go, bits = builder.input("go"), [builder.delay(name, start >> i & 1) for i, name in enumerate(names)]
    states = [builder.and_(*(bit ^ 1 ^ (n >> i & 1) for i, bit in enumerate(bits))) for n in range(8)]
    for i, bit in enumerate(bits):
        stepped = builder.or_(*(state for n, state in enumerate(states) if (n + 1) % wrap >> i & 1))
        plain = builder.xor(bit, builder.and_(go, *bits[:i]))
        builder.feed(bit, plain if binary else builder.ite(go, stepped, bit))
    builder.output("five", states[5])
    return builder.build()


def test_delays_are_proved_by_induction():
    assert verify(counter(), counter(binary=False))
    assert verify(counter(), counter(binary=False, names="uvw"))


def test_delays_differ_only_by_a_real_run():
    result = verify(counter(), counter(binary=False, wrap=6))
    assert result.verdict == "different" and sum(tick["go"] for tick in result.trace[:-1]) == 11
    assert sum(tick["go"] for tick in verify(counter(), counter(1)).trace[:-1]) == 4
    assert sum(tick["go"] for tick in verify(counter(), holds="!five").trace[:-1]) == 5
    assert verify(counter(), holds="!five", assume="!go")


@pytest.mark.parametrize("seed", range(6))
def test_exported_miters_are_satisfied_on_just_the_differing_rows(seed, tmp_path):
    rng = random.Random(seed)
    a = random_network(rng, inputs=3, neurons=3, outputs=1)
    b = mutated(a, rng)
    for name in ("m.cnf", "m.opb"):
        verify(a, b, miter=tmp_path / name)
    differs = [x != y for x, y in zip(direct_table(a)["y0"], direct_table(b)["y0"])]
    rows = [*itertools.product((0, 1), repeat=3)]
    with Solver(read_clauses((tmp_path / "m.cnf").read_text())) as solver:
        answers = [solver.solve([v if bit else -v for v, bit in enumerate(row, 2)]) for row in rows]
    assert [answer is Answer.SAT for answer in answers] == differs
    lines = [line.split() for line in (tmp_path / "m.opb").read_text().splitlines()]
    solved = {
        x[1:4]
        for x in itertools.product((0, 1), repeat=int(lines[0][2]))
        if all(
            sum(int(w) * x[int(v[1:]) - 1] for w, v in zip(words[:-3:2], words[1::2])) >= int(words[-2])
            for words in lines
            if words[0] != "*"
        )
    }
    assert [row in solved for row in rows] == differs


def test_the_command():
    assert run("verify", "a ^ b", "expr", "(a | b) & !(a & b)").exit_code == 0
    different = run("verify", "a ^ b", "a | b", "--json")
    assert (different.exit_code, json.loads(different.stdout)["counterexample"]) == (1, {"a": 1, "b": 1})
    assert "a=1 b=1  ->  A has f=0, B has f=1" in run("verify", "a ^ b", "a | b").stdout
    assert run("verify", "o = a & b", "--holds", "o -> a").stdout.startswith("holds")
    unknown = run("verify", WIDE, WIDE, "--time-limit", 0)
    assert unknown.exit_code == 3 and "still open: f" in unknown.stdout
    for arguments in (["a"], ["a", "b"], ["a", "a", "--holds", "a"], ["a", "a", "--miter", "m.txt"]):
        assert run("verify", *arguments).exit_code == 2


def test_sides_that_differ_on_every_row():
    heavy = " + ".join(f"{3**i}*x{i}" for i in range(50)) + f" >= {3**49 + 3**20}"
    assert verify(heavy, f"!({heavy})").verdict == "different"
