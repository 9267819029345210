import json

import pytest
from helpers import run

import threshlogic as tl

ADDER = "carry = maj(a, b, c); sum = a ^ b ^ c"


@pytest.mark.parametrize("extension", ["json", "th", "blif", "aig", "v", "npz", "csv", "tsv", "pla", "md"])
def test_convert_keeps_the_function(extension, tmp_path):
    target = tmp_path / f"adder.{extension}"
    assert json.loads(run("convert", ADDER, "-o", target, "--json").stdout)["bytes"] == target.stat().st_size
    assert run("table", target, "--json").stdout == run("table", ADDER, "--json").stdout


def test_convert_pipes():
    blif = run("convert", "expr", "a & ~b", "--to", "blif").stdout
    assert json.loads(run("table", "-", "--json", stdin=blif).stdout)["outputs"] == {"f": "0010"}


def test_convert_says_what_is_lost():
    table = "a,f\n0,1\n1,-\n"
    assert "don't-cares" in run("convert", "-", "--to", "th", stdin=table).stderr
    assert "don't-cares" not in run("convert", "-", "--to", "blif", stdin=table).stderr


def test_info_of_a_network_and_of_a_table():
    assert run("info", "2*a + b - c >= 2").stdout.splitlines() == [
        "3 inputs: a, b, c",
        "1 output: f",
        "1 neuron, depth 1, 3 wires, weight sum 6, max fan-in 3, max weight 2",
        "max threshold 2, max fan-out 1, 0 relays, layered with a latency of 1 tick",
        "tolerance 10.1%; the weakest neuron is f",
    ]
    assert json.loads(run("info", "a & b", "--json").stdout)["neurons"] == 1
    table = json.loads(run("info", "0xE8", "--json").stdout)
    assert (table["kind"], table["rows"], table["ones"], table["dont_cares"]) == ("table", 8, [4], False)


@pytest.mark.parametrize(
    "rows", [["110", "001"], ["1,1,0", "0 0 1"], [*"110001"], ["c=0,a=1,b=1", "a=0", "b=F", "c=true"]]
)
def test_simulate_rows_on_the_command_line(rows):
    assert run("simulate", ADDER, *rows).stdout == "a b c | carry sum\n1 1 0 | 1     0\n0 0 1 | 0     1\n"


@pytest.mark.parametrize(
    "text",
    [
        "110\n\n# a comment\n001",
        "a=1,b=1,c=0\nc=1 a=0 b=0\n",
        "1 1 0\n0 0 1\n",
        "B\tA\tC\n1.0\t1\t0\n0\t0\t1\n",
        "\ufeffMy rows\r\nc;b;a;note\r\n0;1;1;x\r\n;;;\r\nTRUE;0;0;y\r\n",
        "| a | b | c |\n|---|---|---|\n| 1 | 1 | 0 |\n| 0 | 0 | 1 |\n",
        "a b c | carry sum\n1 1 0 | 1     0\n0 0 1 | 0     1\n",
    ],
)
def test_simulate_rows_from_a_file(text):
    result = json.loads(run("simulate", ADDER, "--rows", "-", "--json", stdin=text.encode()).stdout)
    assert result == {"inputs": [*"abc"], "rows": ["110", "001"], "outputs": {"carry": "10", "sum": "01"}}


def test_a_spreadsheet_error_is_no_comment():
    result = run("simulate", ADDER, "--rows", "-", stdin="a,b,c\n1,1,1\n#REF!,0,1\n0,0,0\n")
    assert "<stdin>:3: a must be 0 or 1" in result.stderr


def test_simulate_shows_dont_cares():
    assert run("simulate", "-", "1", stdin="a,f\n0,1\n1,-\n").stdout == "a | f\n1 | -\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["simulate", ADDER, "10"], "row 1: expected 3 bits, for a, b, c"),
        (["simulate", ADDER, "101", "1x1"], "row 2: b must be 0 or 1"),
        (["simulate", ADDER, "a=1", "b=1"], "no value for input c"),
        (["simulate", ADDER, "a=1,b=1,c=1,d=1"], "no input is named d"),
        (["simulate", ADDER, "a=1,a=0,b=1,c=1"], "each input once"),
        (["simulate", ADDER], "--rows FILE"),
        (["convert", ADDER], "-o FILE"),
        (["info", "a", "b"], "in quotes"),
    ],
)
def test_bad_usage(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_a_setting_gives_a_number_to_a_bus(tmp_path):
    source = tl.Network(["k[2]", "c", "k[0]", "k[1]"], [], {"f": 2})
    tl.save(source, tmp_path / "k.json")
    done = run("simulate", tmp_path / "k.json", "k=6", "c=1", "c=0", "k=0b001", "--json")
    assert json.loads(done.stdout)["rows"] == ["1101", "0010"]
    with pytest.raises(tl.InputError, match="do not count up from 0"):
        tl.simulate(tl.fix(source, {"k[1]": 0}), ["c=0 k=1"])
    for setting in ("k=8", "k=-1", "k=011", "k=x", "k="):
        with pytest.raises(tl.InputError, match="k must be a number of 3 bits"):
            tl.simulate(source, [f"c=0 {setting}"])
    with pytest.raises(tl.InputError, match="both as a whole and by a bit"):
        tl.simulate(source, ["c=0 k=1 k[0]=0"])


def test_a_file_of_bare_bits_reads_like_one_with_spaces(tmp_path):
    for text in ("110\r\n\r\n001", "1 1 0\n0 0 1\n"):
        (tmp_path / "rows.txt").write_text(text, newline="")
        done = run("simulate", "a & b ^ c", "--rows", tmp_path / "rows.txt")
        assert done.stdout == "a b c | f\n1 1 0 | 1\n0 0 1 | 1\n"
    for text in ("110\n012\n", "110\n01\n", ""):
        (tmp_path / "rows.txt").write_text(text)
        assert run("simulate", "a & b ^ c", "--rows", tmp_path / "rows.txt").exit_code == 2
