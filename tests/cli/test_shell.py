"""The command line as a citizen of the shell: help, suggestions, completion, colour and pipes."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner
from helpers import run, tool

from threshlogic.cli import COMMANDS, cli

PROGRAM = [sys.executable, "-m", "threshlogic"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes and terminals")


@pytest.mark.parametrize("name", COMMANDS)
def test_help_shows_every_option_once(name):
    shown = re.findall(r"^  (?:-\w, )?(--[\w-]+)(?: \S+)?(?:  |$)", run(name, "-h").stdout, re.MULTILINE)
    options = [word for each in cli.get_command(None, name).params for word in each.opts if word[:2] == "--"]
    assert sorted(shown) == sorted([*options, "--help"])


def test_the_list_of_commands_cuts_no_summary_short():
    listed = CliRunner().invoke(cli, ["--help"], terminal_width=78).stdout.partition("Commands:\n")[2]
    assert [line.split()[0] for line in listed.splitlines()] == list(COMMANDS) and "..." not in listed


def test_help_is_also_a_word():
    assert run("help").stdout == run("--help").stdout
    assert run("help", "search").stdout == run("search", "--help").stdout


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["compiel", "a"], "Did you mean 'compile'?"),
        (["seperable"], "Did you mean 'separable'"),
        (["SIM"], "Did you mean 'simulate'?"),
        (["help", "verfy"], "Did you mean 'verify'?"),
        (["a ^ b"], "run: threshlogic compile 'a ^ b'"),
        (["zzz"], "No such command 'zzz'.\n"),
        (["compile", "a", "--max-fanim", "3"], "--max-fanin"),
    ],
)
def test_a_mistake_gets_a_suggestion(words, advice):
    result = run(*words)
    assert (result.exit_code, result.stdout) == (2, "") and advice in result.stderr


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("se", "plain,search plain,separable"),
        ("compile a --max-fa", "plain,--max-fanin plain,--max-fanout"),
        ("compile a --effort h", "plain,high"),
        ("compile ad", "file,ad"),
        ("verify a ad", "file,ad"),
        ("search a -o ad", "file,ad"),
        ("check ad", "file,ad"),
        ("census ad", ""),
    ],
)
def test_completion(line, offers):
    asked = {"COMP_WORDS": f"threshlogic {line}", "COMP_CWORD": str(len(line.split()))}
    asked["_THRESHLOGIC_COMPLETE"] = "bash_complete"
    assert CliRunner().invoke(cli, env=asked, prog_name="threshlogic").stdout.split() == offers.split()


@posix_only
def test_the_line_in_the_help_makes_bash_complete(tmp_path, monkeypatch):
    (program := tmp_path / "threshlogic").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m threshlogic\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    [line] = re.findall("eval .*", run("--help").stdout)
    script = f"""{line}; read -r -a rule < <(complete -p threshlogic)
        COMP_WORDS=(threshlogic ver) COMP_CWORD=1; "${{rule[-2]}}" threshlogic; echo "${{COMPREPLY[@]}}" """
    assert subprocess.check_output([tool("bash"), "-c", script], text=True) == "verify\n"


@posix_only
@pytest.mark.parametrize(
    "words", [["--help"], ["table", "a"], ["verify", "a", "a"], ["census", "2", "--list", "--jobs", "1"]]
)
def test_a_closed_pipe_ends_quietly_and_is_no_verdict(words, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROGRAM, *words], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 141 and "Error" not in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_gets_one_message():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*PROGRAM, "table", "a"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "error: the disk is full\n")


def on_a_terminal(activity, **environment):
    """What a progress bar, our only coloured output, writes to a terminal."""
    script = f"""from threshlogic.cli import output
output._QUIET_SECONDS = 0
with output.progress_bar() as report: report({activity!r}, 0.5)"""
    screen, terminal = os.openpty()
    kept = {key: value for key, value in os.environ.items() if not re.search("COLOR|^TTY_", key)}
    environment = kept | {"TERM": "xterm-256color"} | environment
    shown = b""
    with subprocess.Popen([sys.executable, "-c", script], stderr=terminal, env=environment) as process:
        os.close(terminal)
        with suppress(OSError):
            while part := os.read(screen, 4096):
                shown += part
    os.close(screen)
    assert process.returncode == 0
    return shown.decode()


@posix_only
def test_no_color_and_names_that_look_like_markup():
    colour = re.compile(r"\x1b\[[\d;]*(?<!\[0)m")
    assert colour.search(on_a_terminal("working"))
    plain = on_a_terminal("output [red]y[/b]", NO_COLOR="1")
    assert "output [red]y[/b]" in plain and not colour.search(plain)
