"""Waveforms and timed networks in files, plots, and what the command line refuses."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import run

import threshlogic as tl
from threshlogic.continuous import waveforms
from threshlogic.continuous.activations import KINDS

CELL = {"name": "y", "weights": {"x": 1}}


@pytest.mark.parametrize(
    "text",
    [
        "time,a,b\n0,0.5,-1\n2.5,1,1e-3\n",
        "\ufeffTime (s);A;B\r\n0;0,5;-1\r\n\r\n2,5;1;1E-3\r\n;;\r\n",
        "Run 7, channel 2\n\n# a comment\nt\ta\tb\ns\tV\tV\n0\t.5\t−1\n2.5\t1\t0.001\nEnd of data\n",
        "time,a,Remarks,b\n0,0.5,first try.,-1\n2.5,1,,1e-3\n",
        "# t a b\n0 0.5 -1\n2.5   1  0.001\n",
        "| b | time | a |\n|--|--|--|\n| -1 | 0 | 0.5 |\n| 0.001 | 2.5 | 1 |\n",
        ',time,a,b\n0,0,0.5,-1\n1,"2.5",1,0.001\n',
    ],
)
def test_waveforms_as_people_save_them(text):
    found = waveforms.read(text.encode(), "in")
    assert found.times.tolist() == [0, 2.5]
    assert {x: y.tolist() for x, y in found.matching("ab").items()} == {"a": [0.5, 1], "b": [-1, 0.001]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "in: the waveform is empty"),
        ("time,a\n", "in: the waveform is empty"),
        ("0,1\n1,0\n", "in:1: expected a header"),
        ("time,a\n0,nan\n", "in:2: a must be a number, got NaN"),
        ("time,a\nnan,0\n1,1\n", "in:2: time must be a number, got NaN"),
        ("time,a,b\n0,,1\n", "in:2: a must be a number, got ''"),
        ("time,a\n0,1\n1\n", "in:3: expected 2 cells"),
        ("time,a\n0,1\n2,1\n1,0\n", "in:4: the time falls from 2 to 1"),
        ("time;a\n0;1.5\n1;1,234\n", "in:3: the comma in 1,234 may mark"),
        ("time;a\n0;1.5\n1;1,2\n", "in:3: a must be a number, got '1,2'"),
        ("time,a,a\n0,1,1\n", "more than one column of in is named 'a'"),
    ],
)
def test_bad_waveforms(text, message):
    with pytest.raises(tl.InputError, match=message):
        waveforms.read(text.encode(), "in")


def test_written_files_repeat_the_run(tmp_path):
    cells, first, second = (tmp_path / name for name in ("cells.json", "first.csv", "second.csv"))
    drive = ["--drive", "a=pulse(0, 3.3, 7)", "--drive", "b=step(at=5.01)", "--duration", 20]
    assert run("analog", "a ^ b", "--tau", "2,n1=0.5", *drive, "-o", cells, "-o", first).exit_code == 0
    assert run("analog", cells, "--drive", first, "--duration", 20, "-o", second).exit_code == 0
    one, other = tl.load_waveforms(first), tl.load_waveforms(second)
    assert list(one.signals) == ["a", "b", "f"] and np.ptp(one["f"]) > 0.8
    assert np.abs(one["f"] - other["f"]).max() < 1e-6
    assert tl.analog(cells).network.taus == {"n1": 0.5, "f": 2}


def test_a_recording_must_drive_every_input():
    arguments, text = ("analog", "a ^ b", "--drive", "-"), "time,a,bb\n0,0,0\n1,1,1\n"
    assert "no waveform for b, only for a, bb" in run(*arguments, stdin=text).stderr
    assert "at 0.5, 01 -> 11: settles on 0" in run(*arguments, "--drive", "b=1", stdin=text).stdout


def test_every_activation_comes_back(tmp_path):
    cells = [tl.TimedCell(name, {name: 0.1}, 0.2, 0.3, kind(), 0.4) for name, kind in KINDS.items()]
    tl.analog(network := tl.TimedNetwork([], cells)).save(path := tmp_path / "cells.json")
    assert tl.analog(path).network == network


def test_names_stay_text(tmp_path):
    names = ["=1+1", "$\\bad{$ <b>", "time"]
    result = tl.analog(
        tl.TimedNetwork(names[:1], [tl.TimedCell(x, {"=1+1": 1}) for x in names[1:]]), duration=1
    )
    result.save(table := tmp_path / "run.csv")
    result.save(picture := tmp_path / "run.svg")
    assert ",=" not in table.read_text() and list(tl.load_waveforms(table).signals) == names
    assert set(names) <= {node.text for node in ElementTree.parse(picture).iter()}


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (CELL | {"tau": -2}, "the τ of y must be 0 or more"),
        (CELL | {"tau": float("nan")}, "the τ of y must be a number, got NaN"),
        (CELL | {"threshold": "1"}, "the threshold of y must be a number"),
        (CELL | {"Tau": 2}, "cell y has the unknown key 'Tau'"),
        (CELL | {"activation": "relu"}, "activation of y must be one of step"),
        (CELL | {"activation": {"kind": "tanh", "slope": 2}}, "unknown key 'slope'"),
        ([], 'every cell needs "name"'),
    ],
)
def test_bad_timed_files(cell, message):
    text = json.dumps({"format": "threshlogic-timed", "version": 1, "inputs": ["x"], "cells": [cell]})
    result = run("analog", "-", "--format", "timed", stdin=text)
    assert result.exit_code == 2 and result.stderr.startswith("error: <stdin>: ") and message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--tau", "n1=-1"), "the τ of n1 must be 0 or more, got -1"),
        (("--tau", "nan"), "τ must be a number, got NaN"),
        (("--tau", "n9=1"), "the cells are n1, f"),
        (("--noise", "nan"), "the noise must be a number, got NaN"),
        (("--gain", 0), "the gain must be above 0"),
        (("--drive", "a="), "input a: the waveform is empty"),
        (("--drive", "a=pulse(1)"), "pulse needs `width`"),
        (("--drive", "a=sine(nan)"), "`period` of sine must be a number, got NaN"),
        (("--drive", "a=saw(1)"), "expected a number, step"),
        (("--drive", "c=1"), "no input is named c"),
        (("--drive", "a=1", "--drive", "a=0"), "driven twice"),
        (("--drive", "a=sine(1e-9)", "--duration", 1), "periods"),
        (("--tau-spread", 0.1), "give --deadline"),
        (("--spread", 5), "such as 0.05 for 5%"),
        (("-o", "out.csv"), "no waveforms without --drive"),
    ],
)
def test_bad_options(arguments, message):
    result = run("analog", "a ^ b", *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_a_missing_extra_is_named_with_its_command(monkeypatch, tmp_path):
    monkeypatch.setattr("threshlogic.extras.find_spec", lambda name: None)
    assert (
        run("analog", "a ^ b", "--spread", 0.1).exit_code
        == run("train", "a ^ b", "--hidden", 2).exit_code
        == 0
    )
    for package, arguments in (
        ("scipy", ["--timing"]),
        ("matplotlib", ["--duration", 1, "-o", tmp_path / "x.svg"]),
    ):
        result = run("analog", "a ^ b", *arguments)
        assert (
            result.exit_code == 2 and package in result.stderr and 'pip install ".[analog]"' in result.stderr
        )


def test_a_file_that_is_read_is_not_replaced(tmp_path):
    network, cells, measured = (tmp_path / name for name in ("xor.json", "cells.json", "measured.csv"))
    assert run("convert", "a ^ b", "-o", network).exit_code == 0
    assert run("analog", network, "--drive", "a=step(1)", "-o", cells, "-o", measured).exit_code == 0
    for file, arguments in (
        (network, ["analog", network]),
        (measured, ["analog", network, "--drive", measured]),
        (measured, ["train", cells, "--target", measured]),
    ):
        before, result = file.read_bytes(), run(*arguments, "-o", file)
        assert result.exit_code == 2 and "would be lost" in result.stderr and file.read_bytes() == before
    assert "holds timed cells" in run("info", cells).stderr


def test_a_missing_folder_is_named_once(tmp_path):
    result = run("analog", "a ^ b", "-o", tmp_path / "nowhere" / "cells.json")
    assert result.exit_code == 2 and result.stderr.count("cannot write") == 1
