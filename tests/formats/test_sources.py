"""Telling sources apart, choosing their ports, and writing files safely."""

from pathlib import Path

import pytest
from netlist_helpers import awkward, sequential

from threshlogic.errors import InputError
from threshlogic.formats.sources import load
from threshlogic.formats.targets import check_target, save
from threshlogic.logic.table import CubeTable, TruthTable


@pytest.mark.parametrize("text", ["adder.blif", "my adder.CSV", "data/adder", "./adder", "~/x", "adder.xlsx"])
def test_a_missing_file_is_no_variable(text):
    with pytest.raises(InputError, match=r"cannot read .*No such file"):
        load(text)


def test_a_long_expression_is_no_path():
    assert len(load(" or ".join(f"x{i}" for i in range(200))).inputs) == 200


def test_a_file_wins_over_an_expression_unless_told(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a").write_text("p & q")
    assert (load("a").inputs, load("a", format="expr").inputs) == (("p", "q"), ("a",))


def test_format_overrides_the_extension(tmp_path):
    save(awkward(), tmp_path / "n.csv", format="blif")
    assert load(tmp_path / "n.csv", format="BLIF").table == load(awkward()).table


def test_bad_options_are_refused():
    with pytest.raises(InputError, match="init must be one of"):
        load(awkward(), init=2)
    with pytest.raises(TypeError, match="cut_latch"):
        load(awkward(), cut_latch=True)


def test_ports_are_reordered_and_chosen():
    table = TruthTable.from_strings("abc", {"f": "00001100", "g": "01010101", "h": "00000011"})
    cubes = CubeTable("abc", "fgh", [[1, 0, 2], [2, 2, 1], [1, 1, 2]], [[1, 3, 3], [3, 1, 3], [3, 3, 1]], 0)
    for source in table, cubes, load(table).network:
        chosen = load(source, inputs=["b", "c", "a"], outputs=["g", "f"]).table
        assert chosen == TruthTable.from_strings("bca", {"g": "00110011", "f": "01010000"})
    with pytest.raises(InputError, match="leaves out c"):
        load(table, inputs=["a", "b"])
    with pytest.raises(InputError, match="no output is named z"):
        load(table, outputs=["z"])


def test_ports_with_no_names_take_those_given(tmp_path):
    (tmp_path / "n.aag").write_text("aag 3 2 0 1 1\n2\n4\n6\n6 2 5\n")
    named = load(tmp_path / "n.aag", inputs=["p", "q"], outputs=["y"])
    assert named.named
    assert named.table == TruthTable.from_strings("pq", {"y": "0010"})


def test_latches_are_cut_with_no_initial_value(tmp_path):
    (tmp_path / "n.bench").write_text("INPUT(a)\nOUTPUT(q)\nq = DFF(d)\nd = XOR(a, q)\n")
    cut = load(tmp_path / "n.bench", cut_latches=True)
    assert cut.table == TruthTable.from_strings("aq", {"q": "0101", "next(q)": "0110"})
    assert load(tmp_path / "n.bench", cut_latches=True, outputs=["next(q)"]).outputs == ("next(q)",)


@pytest.mark.parametrize(
    ("name", "message"), [("n.xyz", ".json"), ("n.bench", ".json"), ("no/n.th", "no folder")]
)
def test_a_target_is_checked_early(name, message, tmp_path):
    with pytest.raises(InputError, match=message):
        check_target(tmp_path / name)


def test_an_existing_file_survives_failure_and_interruption(tmp_path, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    target = tmp_path / "n.th"
    target.write_text("precious")
    with pytest.raises(InputError):
        save(sequential(0), target)
    monkeypatch.setattr("os.fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        save(awkward(), target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_saving_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.touch(0o600)
    link.symlink_to(real)
    save(awkward(), link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o600)
    assert load(real).network == awkward()
