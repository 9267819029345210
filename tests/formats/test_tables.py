import json
import random
import subprocess

import numpy as np
import pytest
from helpers import run, tool

from threshlogic.errors import InputError
from threshlogic.formats.tables import boxes, cubes, delimited, pla, plain, truth
from threshlogic.logic.bits import rows_of
from threshlogic.logic.table import DONT_CARE, CubeTable, TruthTable
from threshlogic.network.specification import Specification

A_NOT_B = TruthTable.from_strings(["a", "b"], {"f": "0010"})
ADDER = "a,b,c,sum,carry\n" + "".join(
    f"{a},{b},{c},{a ^ b ^ c},{(a + b + c) // 2}\n" for a, b, c in rows_of(range(8), 3).tolist()
)
WRITERS = [
    (delimited.write, delimited.read),
    (delimited.write_tsv, plain.read),
    (boxes.write, boxes.read),
    (pla.write, pla.read),
]


def read(text, reader=plain, **options):
    return reader.read(text.encode(), "t", options)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,f\n1,0,1\n0,0,0\n1,1,0\n0,1,0",
        "Table 1,,\nsaved 2024,by hand,\n,,\na,b,f\n0,-,0\n\n1,0,1\n,,\n1,1,0\nEnd of table,,\n",
        "sep=;\r\na;b;f\r\nFalse;x;False\r\nTRUE;FALSE;TRUE\r\nt;t;f\r\n",
        "Inputs,,Output\na, b, f\n0, *, 0\n1, 0, 1\n1, 0, 1\n1, 1, 0\n",
        ",a,b,f\n3,1,1,0.0\n0,0,0,0.0\n1,0,1,0.0\n2,1,0,1.0\n",
        "row,a,b,f\n1,0,0,0\n2,0,1,0\n3,1,0,1\n4,1,1,0\n",
        "#,a,b,f\n0,0,0,0\n1,0,1,0\n2,1,0,1\n3,1,1,0\n",
        "# a,b,f\n0,X,0\n# the only one, 1, 1\n1,0,1\n1,1,0\n",
        "a,b,f\n0,X,0\n1,0,1\na,b,f\n1,1,0\n",
        ",,,,\n,a,b,f,\n,0,-,0,\n,1,0,1,\n,1,1,0,\n",
        "a\tb\tf\r0\t-\t0\r1\t0\t1\r1\t1\t0\r",
        "   a  b  f\n0  0  0  0\n1  0  1  0\n2  1  0  1\n3  1  1  0\n",
        "a b | f\n----+--\n0 - | 0\n1 0 | 1  # here\n1 1 | 0\n",
        "a b f\n0 - : 0\n1 0 : 1\n1 1 : 0\n",
        "Some text.\n\n| **a** | `b` || $f$ |\n|-|-|-|-|\n| 0 | - || 0 |\n| 1 | 0 || **1** |\n"
        "| 1 | 1 || 0 |\n\nMore.",
        "┏━━━┳━━━┳━━━┓\n┃ a ┃ b ┃ f ┃\n┡━━━╇━━━╇━━━┩\n│ L │ X │ L │\n"
        "│ H │ L │ H │\n│ H │ H │ L │\n└───┴───┴───┘",
        "```csv\na,b,f,Notes\n0E+00,-,0.000,no\n1,0,1,the only one\n1,1,0\n```\n",
        "a b,f\n00,0\n01,0\n10,1\n11,0\n",
        "f = a * b' * 1;\n",
    ],
)
def test_a_table_as_people_save_it(text):
    assert read(text).table == A_NOT_B


@pytest.mark.parametrize("names", ["x,y,f", "T,F,X", "x0,x1,f", "h,l,t"])
def test_names_that_look_like_values(names):
    *inputs, output = names.split(",")
    assert read(f"{names}\n0,-,0\n1,0,1\n1,1,0").table == TruthTable.from_strings(inputs, {output: "0010"})


def test_tables_without_names():
    assert not read("0,0,0\n0,1,0\n1,0,1\n1,1,0").named
    assert read("My gate\n0,-,0\n1,0,1\n1,1,0", inputs=["a", "b"]).table == A_NOT_B
    assert read("v2.0 raw\n0\n2\n1\n3").table.strings() == {"f0": "0011", "f1": "0101"}
    assert read("a\n0 : 1\n1 : 0").table.strings() == {"f": "10"}


def test_logisim_hexadecimal():
    table = read("k[1..0] | q[4..0]\n~~~~\n0 | 1f\n01 | 0a\n1- | 0x\n").table
    assert table.values.T.tolist() == [[1] * 5, [0, 1, 0, 1, 0], *[[0, 2, 2, 2, 2]] * 2]


def test_the_split_is_inferred_and_told_or_else_chosen():
    adder = read(ADDER)
    assert adder.table.strings() == {"sum": "01101001", "carry": "00010111"}
    assert "the outputs sum, carry" in adder.notes[0]
    assert read(ADDER + "0,0,0,0,0\n").table == adder.table
    assert read("a,b,f\n0,-,0\n1,-,1").inputs == ("a", "b")
    assert read(ADDER, outputs=["sum"]).inputs == ("a", "b", "c")
    assert read(ADDER, inputs=["c", "b", "a"]).outputs == ("sum", "carry")
    assert read(ADDER, outputs=["carry"], missing=0).inputs == ("a", "b", "c", "sum")
    noted = "f,why,b,a\n0,off,-,0\n1,on it goes,0,1\n0,,1,1"
    assert read(noted, delimited, inputs=["a", "b"], outputs=["f"]).table == A_NOT_B


@pytest.mark.parametrize(("missing", "values"), [("0", "0110"), (1, "1111"), ("dont-care", "-11-")])
def test_missing_rows(missing, values):
    assert read("a,b,f\n0,1,1\n1,0,1", missing=missing).table.strings() == {"f": values}


def test_product_terms_need_the_option():
    text = "a,b,,f,g\n1,X,,1,0\nX,1,,0,1\n"
    with pytest.raises(InputError, match="--missing 0"):
        read(text)
    assert read(text, missing="0").table.strings() == {"f": "0011", "g": "0101"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,f\n0,0,0\n0,1,1\n1,1,0", "no row for a=1, b=0; .*--missing"),
        ("a,b,f\n0,-,0\n\n1,-,1\n-,1,1", "lines 2 and 5 conflict: for a=0, b=1, the output f"),
        ("a,f\n0,0\n1,1\n1,-", "lines 3 and 4 conflict"),
        ("a,b,f\n0,0,0\n0,1,\n1,-,0", "t:3: column f: .* found nothing"),
        ("a,b,f\n0,0,0\n0,1\n1,-,0", "t:3: column f: .* found nothing"),
        ("a,b,f\n0,0,0\n0,1,1,1\n1,-,0", "t:3: expected 3 cells, got 4"),
        ("a,b,f\n0,o,2\n0,1,1\n1,-,0", "t:2: column b: .* found 'o'"),
        ("a,b,f\n0,-,0\n1,0,1\n1,1,2", "t:4: column f: .* found '2'"),
        ("a,b,f\nred,big,good\n", "t:2: column a: .* found 'red'"),
        ("a,,f\n0,-,0\n1,-,1", "column 2 has values but no name"),
        ("a,a,f\n0,-,0\n1,-,1", "more than one input is named 'a'"),
        ("a,b,f\n", "no truth table"),
        ("a,b,f\n0,-,0\n#N/A,1,1\n", "t:3: column a: .* found '#N/A'"),
        ("a,b,f\n0,-,0\nT;T;F\n", "t:3: column a"),
        ("a,f,why\n0,0,cold\n1,1,warm\n", "column why: .*--inputs and --outputs"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        read(text, delimited)


def test_a_wide_sparse_table_stays_sparse():
    rng = np.random.default_rng(0)
    rows, values = rng.integers(0, 2, (10_000, 64), np.uint8), rng.integers(0, 2, (10_000, 1), np.uint8)
    given = Specification(CubeTable([f"s{i}" for i in range(64)], ["y"], rows, values))
    for write, reader in WRITERS:
        back = reader(write(given), "t", {"missing": "dont-care"}).logic
        assert (back.inputs, back.default) == (given.inputs, DONT_CARE)
        assert np.array_equal(back.cubes, rows) and np.array_equal(back.values, values)
    with pytest.raises(InputError, match="no row for s0="):
        delimited.read(delimited.write(given), "t", {})


def test_conflicts_and_gaps_agree_with_enumeration():
    rng = np.random.default_rng(1)
    every = rows_of(range(16), 4)
    for _ in range(300):
        count = rng.integers(1, 12)
        some = rng.choice(3, (count, 4), p=[[0.5, 0.5, 0], [0.25, 0.25, 0.5]][rng.integers(2)]).astype(
            np.uint8
        )
        values = rng.choice(4, (count, 2), p=[0.1, 0.4, 0.05, 0.45]).astype(np.uint8)
        inside = ((some[None] == every[:, None]) | (some[None] == 2)).all(axis=2)
        clash = any(len(set(column) - {3}) > 1 for row in inside for column in values[row].T.tolist())
        assert (cubes.find_conflict(some, values) is not None) == clash
        for padding in (0, 30):
            gap = cubes.find_gap(np.pad(some, ((0, 0), (0, padding)), constant_values=2))
            assert (gap is False) == inside.any(axis=1).all()
            assert gap is False or not inside[gap[:4] @ [8, 4, 2, 1]].any()


HEAD = ".i 2\n.o 1\n"


@pytest.mark.parametrize(
    ("kind", "values"),
    [("f", "0100"), ("fd", "01-0"), ("fr", "01--"), ("fdr", "01--"), ("r", "0111"), ("dr", "01-1")],
)
def test_every_pla_type(kind, values):
    assert read(f"{HEAD}.type {kind}\n00 0\n01\n 1\n10 -\n.e", pla).table.strings() == {"f": values}


def test_a_pla_phase_comment_is_undone():
    result = read(".i 2\n.o 2\n#.phase 01\n11 11\n00 -0\n.e", pla)
    assert result.table.strings() == {"f0": "-110", "f1": "0001"}
    assert "#.phase" in result.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + ".p 3\n11 1\n", "t:3: the file is cut short"),
        (HEAD + "1 1\n11 1\n.e", "t:3: expected a row of 3"),
        (HEAD + "11 1\n1", "t:4: expected a row of 3"),
        (HEAD + "1z 1\n", "t:3: 'z'"),
        (HEAD + ".ilb a\n11 1\n", "t:3: expected 2 names"),
        (HEAD + "#.phase 11\n", "t:3: expected a 0 or 1"),
        (".i 1000000000000\n.o 1\n", "limit"),
        (".mv 3 1 2 2\n", "not supported"),
        ("11 1\n", r"\.i line"),
    ],
)
def test_pla_refusals(text, message):
    with pytest.raises(InputError, match=message):
        read(text, pla)


ODD_NAMES = [
    *[
        "a",
        "x",
        "f",
        "T",
        "0",
        "1",
        "-",
        "x1",
        "xx",
        "|",
        "#",
        "# a",
        " a ",
        "a b",
        "k[1..0]",
        "k[0]",
        "é",
        "_a_",
    ],
    *[
        "=1+1",
        "+a",
        "@b",
        "a;=b",
        "a,b",
        'a"b',
        "'a",
        "'a'",
        "a\nb",
        "a\tb",
        "<script>",
        "a\\",
        "50%41",
        "*a*",
    ],
    *["Unnamed: 0", "a|b", "a│b", "~~", "(a", "[a](b)", ".e", "a#b", "a, 1, 0, 1", "a 1 0 1 1", "true"],
]


def random_table(rng, names, highest=2):
    inputs, outputs = rng.sample(names, rng.randint(1, 4)), rng.sample(names, rng.randint(1, 3))
    return TruthTable(
        inputs, outputs, [[rng.randint(0, highest) for _ in range(1 << len(inputs))] for _ in outputs]
    )


@pytest.mark.parametrize(("write", "reader"), WRITERS)
def test_round_trip_with_any_names(write, reader):
    rng = random.Random(3)
    for _ in range(200):
        table = random_table(rng, ODD_NAMES)
        data = write(Specification(table))
        assert reader(data, "t", {}).table == table, data.decode()


def test_names_stay_text():
    table = Specification(TruthTable.from_strings(["=cmd()", "a;@b"], {"<script>": "0110"}))
    assert delimited.write(table).startswith(b"'=cmd(),'a%3B@b,'<script>\n")
    assert b"\\<script\\>" in boxes.write(table)


def test_truth_files():
    rng = random.Random(4)
    for _ in range(50):
        table = random_table(rng, list("abcd"), 1)
        options = {"inputs": table.inputs, "outputs": table.outputs}
        assert truth.read(truth.write(Specification(table)), "t", options).table == table
    with pytest.raises(InputError, match="don't-cares"):
        truth.write(Specification(TruthTable.from_strings(["a"], {"f": "1-"})))


def test_abc_reads_our_pla_and_we_read_its_files(tmp_path):
    rng = np.random.default_rng(5)
    for default, said in ((0, [0, 1, 3]), (1, [0, 3]), (1, [0, 2]), (2, [1, 3]), (2, [0, 1, 1])):
        values = rng.choice(said, (6, 2))
        given = Specification(
            CubeTable(list("abcde"), ["p", "q r"], rng.integers(0, 3, (6, 5)), values, default)
        )
        (tmp_path / "ours.pla").write_bytes(pla.write(given))
        script = "read_pla ours.pla; write_pla abc.pla; strash; write_eqn abc.eqn"
        script += "; &get; &write_truths -x abc.truth"
        subprocess.run([tool("berkeley-abc"), "-c", script], cwd=tmp_path, check=True, capture_output=True)
        for name, reader in (("abc.pla", pla), ("abc.eqn", plain), ("abc.truth", truth)):
            back = reader.read((tmp_path / name).read_bytes(), name, {})
            assert np.array_equal(back.table.values, given.table.values == 1), name


@pytest.mark.parametrize(
    ("reader", "seed"),
    [
        (delimited, 'Title\n,"k[1..0]",,"|",q\n0,0,-,"|",1\n1,1,0,"|",x\n2,1,1,"|",0\n'),
        (plain, "# c\nen k[1..0] | q[1..0]\n~~~~\n0 -- | 00\n1 0- | 1\n1 1- | 0-\n"),
        (boxes, "| a | b | f |\n|:-:|---|---|\n| T | - | F |\n| F | * | T |\n"),
        (pla, ".i 2\n.o 2\n.ilb a b\n.ob f g\n.type fdr\n#.phase 01\n.p 2\n1- 1~\n00 0-\n.e\n"),
        (truth, "0110\n0xE\n"),
    ],
)
def test_mutations_give_a_result_or_our_error(reader, seed):
    rng, results = random.Random(6), 0
    for _ in range(600):
        text = list(seed)
        for _ in range(rng.randint(1, 3)):
            at, start = rng.randint(0, len(text)), rng.randrange(len(seed))
            text[at : at + rng.randint(0, 6)] = seed[start : start + rng.randint(0, 4)]
        options = rng.choice([{}, {"missing": 0}, {"outputs": ["f"]}, {"inputs": ["a", "b"]}])
        try:
            results += bool(read("".join(text), reader, **options).table.outputs)
        except InputError:
            continue
    assert results


def test_the_table_command():
    assert json.loads(run("table", "a & ~b", "--json").stdout) == {
        "inputs": ["a", "b"],
        "outputs": {"f": "0010"},
    }
    shown = run("table", "-", stdin=ADDER)
    assert shown.stdout.splitlines()[:3] == ["a b c | sum carry", "------+----------", "0 0 0 |  0    0"]
    assert "already list every row" in shown.stderr
    assert read(shown.stdout).table == read(ADDER).table
    assert run("table", "a &").exit_code == 2
