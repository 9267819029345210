import json
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import random_network, run

import threshlogic as tl

XOR = """\
n1 = [-a - b >= 0]
f = [-a - b - 2*n1 >= -1]

2 neurons, depth 2, 5 wires, weight sum 7, max fan-in 3, max weight 2
optimal: no network has fewer neurons
proof: whole (the network was checked against the source)
"""


def test_xor():
    assert run("compile", "a ^ b").stdout == run("compile", "expr", "a ^ b").stdout == XOR


def test_json_and_a_saved_network(tmp_path):
    done = run("compile", "maj(a, b, c)", "--json", "-o", tmp_path / "maj.json")
    figures = {"neurons": 1, "depth": 1, "wires": 3, "weight_sum": 5, "max_fanin": 3, "max_weight": 1}
    assert (figures | {"optimal": True, "proof": "whole"}).items() <= json.loads(done.stdout).items()
    assert tl.table(tmp_path / "maj.json").strings() == {"f": "00010111"}


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["a ^ b", "--max-depth", 1], 1),
        (["a ^ (b"], 2),
        (["a ^ b", "--time-limit", -1], 2),
        (["a ^ b ^ c ^ d ^ e", "--max-fanin", 4, "--max-depth", 3, "--time-limit", 0], 3),
    ],
)
def test_an_existing_file_survives_a_failure(arguments, status, tmp_path):
    (target := tmp_path / "old.json").write_text("precious")
    assert run("compile", *arguments, "-o", target).exit_code == status
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(
    ("arguments", "unloaded"),
    [
        (["--help"], "numpy numba pysat lark networkx rich"),
        (["compile", "a ^ b"], "numba pysat networkx rich"),
        (["compile", "c = maj(a, b, d); s = a ^ b ^ d"], "numba networkx rich"),
        (["compile", "adder4.csv"], "numba pysat networkx rich"),
    ],
)
def test_small_jobs_load_nothing_heavy(arguments, unloaded, tmp_path):
    tl.convert(Path(__file__).parents[2] / "circuits/adder4.eqn", tmp_path / "adder4.csv")
    command = [sys.executable, "-X", "importtime", "-m", "threshlogic", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)
    assert {line.split("|")[-1].strip() for line in done.stderr.splitlines()} & {
        "click",
        *unloaded.split(),
    } == {"click"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_even_a_kernel_compile_and_spares_the_file(tmp_path, monkeypatch):
    tl.save(random_network(random.Random(0), inputs=40, neurons=2000, outputs=200), tmp_path / "in.json")
    (target := tmp_path / "old.json").write_text("precious")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cold"))
    command = [sys.executable, "-m", "threshlogic", "compile", tmp_path / "in.json", "-o", target]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "machine code" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert "Traceback" not in process.stderr.read()
    assert target.read_text() == "precious"
