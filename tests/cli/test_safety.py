"""No command loses a file, or passes a failure off as an answer."""

import subprocess
import sys
from pathlib import Path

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
