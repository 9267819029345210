"""`next(q)` and KISS2, and what `compile`, `simulate` and the writers make of them."""

import io
import itertools
import json
import random

import numpy as np
import pytest
from helpers import run
from sequential_helpers import kiss, random_kiss, random_machine
from vcd.reader import TokenKind, tokenize

import threshlogic as tl
from threshlogic.network import ticks

TOGGLE = "next(q) = q ^ t"
HEAD = ".i 1\n.o 1\n"


def outputs(source, rows, **options):
    return tl.simulate(source, rows, **options).strings()


def test_next_makes_a_delay():
    assert outputs(TOGGLE, list("1101")) == {"q": "0100"}
    assert outputs(f"{TOGGLE}; init(q) = 1", list("1101"), init=0) == {"q": "1011"}
    assert outputs(TOGGLE, list("1101"), init=1) == {"q": "1011"}
    assert outputs("rise = x & !_was; NEXT(_was) = x", list("0110")) == {"rise": "0100"}
    assert outputs("next(a) = b; next(b) = a; init(a) = true", None, ticks=3) == {"a": "101", "b": "010"}
    assert tl.table(TOGGLE, cut_latches=True).strings() == {"q": "0101", "next(q)": "0110"}
    assert tl.table("next(a, b) = a & b").strings() == {"next": "0001"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{TOGGLE}; q = t", "defined twice"),
        (f"{TOGGLE}; init(r) = 1", r"no next\(r\)"),
        (f"{TOGGLE}; init(q) = t", "0 or 1"),
        (f"{TOGGLE}; init(q) = 1; init(q) = 0", "two initial"),
        ("next(_q) = t", "no output"),
    ],
)
def test_bad_delays(text, message):
    with pytest.raises(tl.InputError, match=message):
        tl.load(text)


def walk(text, rows):
    """The outputs of a machine whose rows have no free inputs, straight from its text."""
    table = {(x, state): rest for x, state, *rest in map(str.split, text.splitlines()[3:])}
    state, seen = "s0", []
    for row in rows:
        state, made = table.get((row, state), (None, "--"))
        seen.append(made)
    return dict(zip(("f0", "f1"), map("".join, zip(*seen))))


@pytest.mark.parametrize("encoding", ["binary", "gray", "one-hot"])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_a_state_machine_runs_as_its_table_says(encoding, gaps, tmp_path):
    rng = random.Random(4)
    text = random_kiss(rng, states=5, outputs=2, gaps=gaps)
    tl.save(kiss(text, encoding), tmp_path / "m.json")
    for source in (kiss(text, encoding), tmp_path / "m.json"):
        for _ in range(10):
            rows = [f"{rng.randrange(4):02b}" for _ in range(12)]
            assert outputs(source, rows) == walk(text, rows)


@pytest.mark.parametrize("extension", ["json", "blif", "aig", "v"])
def test_a_compiled_machine_survives_export(extension, tmp_path):
    machine = kiss(random_kiss(random.Random(5), states=3, inputs=1, gaps=0.2), "one-hot")
    for network in (tl.compile(machine, effort="fast").network, machine):
        tl.save(network, tmp_path / f"m.{extension}")
        assert tl.verify(machine, tmp_path / f"m.{extension}")


def test_compile_uses_what_a_machine_leaves_open():
    machine = kiss(HEAD + "0 a a 0\n1 a b -\n0 b a -\n1 b b 1")
    assert tl.compile(machine).network.metrics.neurons == 0
    assert tl.compile(machine.network).network.metrics.neurons == 1


def test_the_forms_of_kiss2(tmp_path):
    text = "A title\r\n.model m\r\n.inputs r x\r\n.outputs y\r\n.start_kiss\r\n"
    text += ".I 2\r\n.o 1\r\n.s 2\r\n.r off\r\n"
    text += "0\t- on on 1 # stays\r\n\r\n1- * off 0\r\n01 off on 0\r\n00 off off 0\r\n.end_kiss\r\n"
    (path := tmp_path / "m.kiss").write_text(text + ".code off 11\n.code on 01\n.end")
    assert tl.verify(path, "next(_on) = (_on | x) & !r; y = _on & !r")
    assert [delay.initial for delay in tl.load(path).network.delays] == [1, 1]
    assert len(tl.load(path, encoding="binary").network.delays) == 1
    assert run("simulate", "-", "1", "1", stdin=HEAD + ".r a\n- a b 0\n- b a 1").stdout.split()[-1] == "1"
    assert outputs(kiss(".i 0\n.o 1\na b 0\nb a 1"), None, ticks=3) == {"f": "010"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 a a 0", ":1: .i and .o must come"),
        (HEAD, "no transition"),
        (HEAD + "00 a a 0", ":3: expected 1 inputs"),
        (HEAD + "0 a a 2", ":3: expected 1 inputs"),
        (HEAD + "- a a 0\n1 a b 0", ":4: this row and line 3"),
        (HEAD + "1 a a 0\n0 a a 1\n1 * a 1", ":5: this row and line 3"),
        (HEAD + ".p 2\n0 a a 0", "announces 2 rows"),
        (HEAD + ".r z\n0 a a 0", "reset state z"),
        (HEAD + ".ilb x y\n0 a a 0", "1 distinct names"),
        (HEAD + ".code a 1\n0 a b 0", "a code of its own"),
        (HEAD + ".i 2", ":3: expected .i N"),
    ],
)
def test_bad_state_machines(text, message):
    with pytest.raises(tl.InputError, match=message):
        kiss(text)


def test_the_kernel_ticks_as_plain_python_does(monkeypatch):
    network, rows = random_machine(random.Random(6)), np.random.default_rng(0).integers(0, 2, (50, 2))
    plain = tl.simulate(network, rows)
    monkeypatch.setattr(ticks, "_PLAIN_TERMS", 0)
    monkeypatch.setattr(ticks, "_SLICE_TERMS", 300)
    fast = tl.simulate(network, rows)
    assert (fast.strings(), fast.strings(state=True)) == (plain.strings(), plain.strings(state=True))
    assert len(np.unique(plain.states, axis=0)) > 1


def test_a_vcd_file_holds_every_value(tmp_path):
    machine = kiss(HEAD + ".ilb $end\n0 a a 0\n1 a b -\n0 b b 1")
    tl.simulate(machine, list("010010")).save(tmp_path / "m.vcd", state=True)
    names, changes, now = {}, {}, 0
    for token in tokenize(io.BytesIO((tmp_path / "m.vcd").read_bytes())):
        if token.kind is TokenKind.VAR:
            names[token.data.id_code] = token.data.reference
        elif token.kind is TokenKind.CHANGE_TIME:
            now = token.data
        elif token.kind is TokenKind.CHANGE_SCALAR:
            changes.setdefault(names[token.data.id_code], {})[now] = token.data.value
    waves = [itertools.accumulate(map(own.get, range(now)), lambda a, b: b or a) for own in changes.values()]
    assert sorted(map("".join, waves)) == ["00111x", "010010", "0x11xx"]


def test_the_command(tmp_path):
    table = run("simulate", "f = _q; next(_q) = _q ^ t", "t=1", "--ticks", 3, "--state").stdout
    assert table == "t | f | _q\n1 | 0 | 0\n1 | 1 | 1\n1 | 0 | 0\n"
    assert run("simulate", TOGGLE, "1", "0", "-o", tmp_path / "t.csv").exit_code == 0
    assert (tmp_path / "t.csv").read_text() == "t,q\n1,0\n0,1\n"
    again = run("simulate", TOGGLE, "--rows", tmp_path / "t.csv", "--json", "--state")
    assert json.loads(again.stdout)["delays"] == {"q": "01"}
    for arguments in (["--ticks", 3], ["1", "1", "--ticks", 1], ["1", "-o", tmp_path / "t.png"]):
        assert run("simulate", TOGGLE, *arguments).exit_code == 2
