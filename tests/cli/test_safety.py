"""No command loses a file, or passes a failure off as an answer."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import run

import threshlogic as tl

PROGRAM = [sys.executable, "-m", "threshlogic"]
TABLE = "# the only copy\na,b,f\n0,0,0\n0,1,1\n1,0,1\n1,1,1\n"


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE)
    Path("link.csv").symlink_to("t.csv")
    return Path("t.csv")


@pytest.mark.parametrize(
    "line",
    [
        "compile t.csv -o t.csv",
        "compile t.csv -o link.csv",
        "search link.csv -o ./t.csv",
        "convert t.csv -o t.csv --to blif",
        "draw t.csv -o t.csv --to svg",
        "train t.csv -o other.json -o t.csv",
        "simulate t.csv 01 -o t.csv",
        "simulate a^b --rows t.csv -o t.csv",
        "verify a^b t.csv --trace t.csv",
        "verify a^b a&b --assume t.csv --trace t.csv",
    ],
)
def test_no_command_writes_over_what_it_reads(line, table):
    result = run(*line.split())
    assert result.exit_code == 2 and "would be lost" in result.stderr and table.read_text() == TABLE


def test_a_source_on_standard_input_survives_too(table):
    with table.open() as file:
        done = subprocess.run([*PROGRAM, "convert", "-", "-o", table], stdin=file, capture_output=True)
    assert done.returncode == 2 and table.read_text() == TABLE


@pytest.mark.parametrize(
    "call",
    [
        lambda path: tl.convert(path, path),
        lambda path: tl.draw(path, path, to="svg"),
        lambda path: tl.verify(path, "a ^ b", trace=path),
    ],
)
def test_no_verb_writes_over_what_it_reads(call, table):
    with pytest.raises(tl.InputError, match="would be lost"):
        call(table)
    assert table.read_text() == TABLE


def test_any_other_file_is_replaced(table):
    assert run("compile", "a & b", "-o", table).exit_code == 0
    assert tl.table(table).strings() == {"f": "0001"}


@pytest.mark.parametrize(
    "words",
    [["check", "x" * 300], ["verify", "a", "a", "--proof", "x" * 300], ["compile", "a", "--proof", ""]],
)
def test_an_unusable_folder_is_bad_input(words, table):
    result = run(*words)
    assert result.exit_code == 2 and result.stderr.startswith("error: ")
    assert sorted(map(str, Path().iterdir())) == ["link.csv", "t.csv"]


def test_a_damaged_file_of_parts_is_bad_input(tmp_path):
    parts = tmp_path / "parts"
    assert run("census", 2, "--resume", parts).exit_code == 0
    parts.write_text(parts.read_text() + "[1, 2, 3]\n")
    result = run("census", 2, "--resume", parts)
    assert result.exit_code == 2 and "damaged" in result.stderr


def test_a_closed_standard_input_is_bad_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(tl.InputError, match="closed"):
        tl.table("-")


@pytest.mark.parametrize(("failure", "status"), [("MemoryError", 3), ("KeyError", 70)])
def test_a_crash_is_not_a_no(failure, status):
    script = f"""import threshlogic.api.check as verb, threshlogic.cli as cli
def fail(folder): raise {failure}
verb.check = fail
cli.main()"""
    done = subprocess.run([sys.executable, "-c", script, "check", "."], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (status, status == 70)


def test_a_name_that_the_terminal_lacks_is_escaped(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    source = b'{"inputs": ["\\u03c4"], "outputs": {"f": "01"}}'
    done = subprocess.run([*PROGRAM, "info", "-"], input=source, capture_output=True)
    assert done.returncode == 0 and done.stdout.startswith(rb"1 input: \u03c4")


@pytest.mark.parametrize("neuron", ["threshold", "radial"])
def test_a_no_is_false(neuron):
    assert tl.separable("a & b", neuron=neuron) and not tl.separable("a ^ b", neuron=neuron)
    assert tl.analog("a ^ b") and not tl.analog("a ^ b", gain=0.1)


@pytest.mark.parametrize("verb", ["compile", "search", "separable", "convert", "draw", "train", "analog"])
def test_how_a_source_was_read_is_noted_once(verb):
    options = {"to": "svg"} if verb in ("convert", "draw") else {}
    assert getattr(tl, verb)("a & b | c", **options).notes == ("read as (a & b) | c",)
    assert run(verb, "a & b | c", *[f"--to={to}" for to in options.values()]).stderr.count("read as") == 1


def test_a_proof_that_was_not_saved_is_noted(tmp_path):
    result = run("compile", "a ^ b", "--max-depth", 1, "--proof", tmp_path / "proof")
    assert result.exit_code == 1 and "no proof was saved" in result.stderr


@pytest.mark.parametrize(
    ("source", "file"), [("next(q) = q ^ a", "q.th"), ("[9; " + "1, " * 29 + "1]", "wide.csv")]
)
def test_a_format_that_cannot_hold_the_ports_is_refused_before_the_work(source, file, tmp_path, monkeypatch):
    monkeypatch.setattr("threshlogic.api.compile.compile", lambda *_, **__: pytest.fail("the work began"))
    assert run("compile", source, "-o", tmp_path / file).exit_code == 2


def test_a_source_with_no_outputs_is_bad_input():
    with pytest.raises(tl.InputError, match="no outputs"):
        tl.compile(tl.Network(["a"], [], {}), weights=[1])


@pytest.mark.parametrize("extension", ["csv", "pla", "json"])
def test_dual_rails_are_tied_in_any_format(extension, tmp_path):
    tl.save(tl.compile("a ^ b", non_negative=True).network, path := tmp_path / f"xor.{extension}")
    assert tl.verify("a ^ b", path) and not tl.verify("a | b", path)


def test_numpy_integers_are_whole_numbers():
    two = np.int64(2)
    assert tl.compile("a & b & c", max_fanin=two, seed=two, jobs=two).network.metrics.neurons == 2
    assert tl.generate("parity", two).network.metrics.neurons == 2 and tl.census(two).functions == 14


@pytest.mark.parametrize("option", ["jobs", "seed", "max_fanin", "time_limit", "objective"])
def test_an_argument_of_the_wrong_type_is_named(option):
    with pytest.raises(tl.InputError, match=option.replace("time_", "time ")):
        tl.compile("a", **{option: ["2"]})
