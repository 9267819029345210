"""Each example's network meets its source, and the index tells the truth about it."""

import re
from pathlib import Path

import numpy as np
import pytest

import threshlogic as tl

FOLDER = Path(__file__).parent.parent / "circuits"
ROWS = re.findall(
    r"(?m)^\| \[\w+\]\((.+?)\) \| .+ \| \[(\d+)\]\((.+?)\) \| (\d+) \| (\d*) \| (.+) \|$",
    (FOLDER / "README.md").read_text("utf-8"),
)


def network(name):
    return tl.load(FOLDER / "networks" / f"{name}.json").network


def test_the_index_is_complete():
    sources = {path.name for path in FOLDER.glob("*.*")} - {"README.md", "build.py"}
    assert {row[0] for row in ROWS} == sources and len(ROWS) == len([*FOLDER.glob("networks/*")])


@pytest.mark.parametrize(
    ("source", "neurons", "saved", "depth", "delays", "optimal"), ROWS, ids=lambda x: x[:16]
)
def test_a_row(source, neurons, saved, depth, delays, optimal):
    found = tl.load(FOLDER / saved).network
    assert tl.verify(FOLDER / source, found)
    assert (*found.metrics[:2], len(found.delays)) == (int(neurons), int(depth), int(delays or 0))
    if optimal == "yes" and int(neurons) <= 3:  # larger bounds take too long to prove again here
        assert not tl.search(FOLDER / source, neurons=int(neurons) - 1, cut_latches=True)


@pytest.mark.parametrize(
    ("name", "words", "outputs", "meaning"),
    [
        ("adder4", {"a": 4, "b": 4}, "s0 s1 s2 s3 s4", lambda a, b: a + b),
        ("multiplier2", {"a": 2, "b": 2}, "p0 p1 p2 p3", lambda a, b: a * b),
        (
            "alu4",
            {"a": 4, "b": 4, "op": 2},
            "y0 y1 y2 y3 carry",
            lambda a, b, op: np.choose(op, [a + b, a + 16 - b, a & b, a | b]),
        ),
    ],
)
def test_arithmetic(name, words, outputs, meaning):
    found = network(name)
    numbers = dict(zip(words, np.indices([1 << width for width in words.values()]).reshape(len(words), -1)))
    rows = np.array([numbers[bit[:-1]] >> int(bit[-1]) & 1 for bit in found.inputs]).T
    values = dict(zip(found.outputs, found.evaluate_batch(rows).T.astype(int)))
    assert (
        sum(values[bit] << place for place, bit in enumerate(outputs.split())) == meaning(**numbers)
    ).all()


def test_the_machines():
    rows = [{"set": int(s), "reset": int(r)} for s, r in zip("010010", "000110")]
    assert tl.simulate(network("set_reset"), rows).strings() == {"q": "001100"}
    assert (tl.simulate(network("counter4"), "1", ticks=20).values @ [1, 2, 4, 8] == np.arange(20) % 16).all()
    rows = [[1234 >> place & 1, 2999 >> place & 1] for place in range(13)]
    assert int(tl.simulate(network("serial_adder"), rows).strings()["sum"][::-1], 2) == 1234 + 2999
    assert tl.simulate(network("detector"), list("1011011101011")).strings() == {"found": "0001001000001"}


def test_the_busy_beaver_halts_after_107_steps_with_13_ones():
    waves = tl.simulate(network("busy_beaver"), ticks=120).strings()
    assert waves.pop("halted") == "0" * 107 + "1" * 13 and "1" not in waves.pop("off_tape")
    assert [wave[107:] for wave in waves.values()].count("1" * 13) == 13 == len(waves) - 1
