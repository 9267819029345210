"""Inputs as people save them. forms/cases.json gives each with its right answer."""

import json
from pathlib import Path

import pytest
from helpers import run

FOLDER = Path(__file__).parent / "forms"
CASES = json.loads((FOLDER / "cases.json").read_text(encoding="utf-8"))
# Bare strings of bits do not say which end is the first row, so .truth needs its extension.
TELLING = [case for case in CASES if not case.get("file", ".truth").endswith(".truth")]
NAMED_IN_REFUSAL = {
    "(a & (b | c)": ["column 1", "never closed"],
    "f(a,b,c) = Σm(1,8)": ["minterm 8", "0..7"],
    "csv_digital_prime_implicants.csv": ["--missing 0"],
    "csv_conflicting_rows.csv": ["lines 4 and 6", "key=1", "pin=0", "open"],
    "truth_length_not_power_of_two.truth": ["line 1", "7 digits", "power of two"],
    "pla_fr_on_off_conflict.pla": ["lines 6 and 7", "open"],
    "blif_combinational_loop.blif": ["loop", "ping", "pong"],
    "blif_undriven_signal.blif": [":4:", "rihgt"],
    "blif_subckt_missing_model.blif": [":4:", "mystery2"],
    "aiger_binary_truncated.aig": ["the file ends in AND gate 2 of 3"],
}


def name_of(case):
    return case.get("file") or case["expr"]


@pytest.mark.parametrize("case", CASES, ids=name_of)
def test_form(case):
    arguments = ["table", FOLDER / case["file"] if "file" in case else case["expr"], "--json"]
    result = run(*arguments)
    if name_of(case) in NAMED_IN_REFUSAL:
        assert "refuse" in case or case["may_refuse"]
        assert result.exit_code == 2
        assert [words for words in NAMED_IN_REFUSAL[name_of(case)] if words not in result.stderr] == []
        return
    table = json.loads(result.stdout)
    if case.get("positional"):
        assert list(table["outputs"].values()) == list(case["outputs"].values())
        return
    if case.get("match_by_name"):
        table = json.loads(run(*arguments, "--inputs", ",".join(case["inputs"])).stdout)
    assert (table["inputs"], table["outputs"]) == (case["inputs"], case["outputs"])


@pytest.mark.parametrize("case", TELLING, ids=name_of)
def test_standard_input_gives_the_same_table(case):
    path = FOLDER / case["file"]
    piped, named = run("table", "-", "--json", stdin=path.read_bytes()), run("table", path, "--json")
    assert (piped.exit_code, piped.stdout) == (named.exit_code, named.stdout)
