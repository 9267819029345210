"""The examples of the manual and of each --help work as shown, and the manual leaves nothing out.

A page's blocks run in order, in one folder. In a `console` block the lines below a command are its
output, where `…` stands for any text. An `sh` block has commands alone.
"""

import inspect
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import run

import threshlogic as tl
from threshlogic.cli import COMMANDS, cli

ROOT = Path(__file__).parent.parent
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "circuits" / "README.md", *MANUAL]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())

ONLY_PARSED = re.compile("census 8|catalogue 5|--scheduler")  # they take long, or need a cluster
NOT_OURS = re.compile("uv run pytest|pip install|dask |python benchmarks/")

# An example may name a file of the reader's own. By stem, these stand in for one of any format.
SOURCES = {
    "adder": "carry = maj(a, b, c); sum = a ^ b ^ c",
    "alu": "y = op ? a ^ b : a & b; zero = !y",
    "counter": "next(q) = q ^ go",
    "door": "open = up; shut = down",
}
WRITERS = {
    "ticks.csv": lambda path: path.write_text("go\n1\n0\n"),
    "cells.json": lambda path: tl.analog("!a").save(path),
    "measured.csv": lambda path: tl.analog("!a", tau=2, drive={"a": "step(1)"}, samples=40).save(path),
}


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("circuits", "docs"):
        shutil.copytree(ROOT / folder, folder)


def supplied(word):
    """A word as the shell would pass it on, with a stand-in for the file that it names."""
    path = Path(word.replace("*.", "adder."))
    if re.fullmatch(r"[\w/*]+\.\w+", word) and not path.exists():
        if path.stem in SOURCES:
            path.parent.mkdir(exist_ok=True)
            tl.convert(SOURCES[path.stem], path)
            return str(path)
        if word in WRITERS:
            WRITERS[word](path)
    return word


def check_command(line, shown=""):
    if NOT_OURS.match(line):
        return
    program, *words = shlex.split(line.removeprefix("uv run "), comments=True)
    if (program, words[0]) == ("python", "-c"):
        subprocess.run([sys.executable, *words], check=True)
        return
    assert program == "threshlogic", line
    if ONLY_PARSED.search(line):
        parent = cli.make_context(program, words[:1])
        cli.get_command(parent, words[0]).make_context(words[0], words[1:], parent)
        return
    done = run(*[word if flag == "-o" else supplied(word) for flag, word in zip(["", *words], words)])
    output = re.sub(r"(?m)^note: compiling the .* kernel.*\n", "", done.output)
    may_say_no = shown.strip() or words[0] == "separable"
    assert done.exit_code in ((0, 1, 3) if may_say_no else (0,)), f"{line}\n{output}"
    if shown.strip():
        if not re.search("(?m)^note: ", shown):
            output = re.sub("(?m)^note: .*\n", "", output)
        assert re.fullmatch(pattern(shown), output.strip()), f"{line}\nprints\n{output}"


def pattern(shown):
    """A time may be any number. An example that shows only notes leaves out the result."""
    shown = re.sub(r"[\d.]+(?= core-seconds)", "…", shown.strip())
    shown += "…" * all(line.startswith("note: ") for line in shown.splitlines())
    return "(?s)" + ".*".join(map(re.escape, shown.split("…")))


def blocks(page):
    return re.findall(r"(?ms)^```(python|console|sh)\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda p: p.relative_to(ROOT).as_posix())
def test_examples(page, in_a_clone):
    names = {}
    for kind, block in blocks(page):
        if kind == "python":
            exec(compile(block, page.name, "exec"), names)
        elif kind == "sh":
            for line in re.findall(r"(?m)^[^#\s].*", block.replace("\\\n", "")):
                check_command(line)
        else:
            for example in re.split(r"(?m)^\$ ", block.replace("\\\n", ""))[1:]:
                check_command(*example.split("\n", 1))
    python = [block for kind, block in blocks(page) if kind == "python"]
    assert not python or any("assert" in block for block in python)


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_examples_in_help(name, in_a_clone):
    examples = re.findall(r"(?m)^    (threshlogic .*)", run(*name.split(), "--help").stdout)
    assert any(line.startswith(f"threshlogic {name}") for line in examples)
    for line in examples:
        check_command(line)


@pytest.mark.parametrize(
    ("line", "shown"), [("table a", "a | g\n…"), ("table a --no", ""), ("verify a !a", "")]
)
def test_a_wrong_example_is_caught(line, shown):
    with pytest.raises(AssertionError):
        check_command(f"threshlogic {line}", shown)


def links(page):
    return re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8"))


@each_page
def test_links_lead_to_files_and_headings(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], path


def test_every_page_and_command_is_listed():
    assert {f"docs/{page.name}" for page in MANUAL} <= {path for path, _ in links(ROOT / "README.md")}
    assert re.findall(r"(?m)^\| \[`(\w+)`]", (ROOT / "docs/commands.md").read_text("utf-8")) == list(COMMANDS)


def test_the_tutorial_shows_its_verilog_file():
    source = (ROOT / "docs/tutorial/saturate.v").read_text("utf-8")
    assert f"```verilog\n{source}```" in (ROOT / "docs/tutorial.md").read_text("utf-8")


def test_the_reference_has_every_public_name_and_keyword():
    rows = re.findall(
        r"(?m)^\| `(\w+)(?:\((.*?)\))?` \|[^|]*\|(.*)", (ROOT / "docs/library.md").read_text("utf-8")
    )
    assert sorted(name for name, *_ in rows) == sorted(tl.__all__)
    for name, keywords, members in rows:
        thing = getattr(tl, name)
        if inspect.isfunction(thing):
            real = [p.name for p in inspect.signature(thing).parameters.values() if p.kind != p.VAR_KEYWORD]
            listed = [word.lstrip("*") for word in keywords.split(", ") if not word.startswith("**")]
            assert listed == [word for word in real if word != "progress"], name
        for member in re.findall(r"`(\w+)`", members):
            assert has_member(thing, member), f"{name}.{member}"


def has_member(kind, name):
    """Whether the class has it, declares it, or gives it to its objects."""
    return hasattr(kind, name) or any(
        name in inspect.get_annotations(base) or re.search(rf"self\.{name}\b", inspect.getsource(base))
        for base in kind.__mro__
        if base.__module__.startswith("threshlogic")
    )
