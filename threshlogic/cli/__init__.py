"""The command line. It only parses and prints; each command is a file that is imported when used."""

from __future__ import annotations

import errno
import gc
import io
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from threshlogic.cli.status import Status
from threshlogic.errors import ThreshlogicError

COMMANDS = (
    "compile",
    "search",
    "generate",
    "verify",
    "separable",
    "table",
    "info",
    "simulate",
    "convert",
    "analog",
    "train",
    "draw",
    "census",
    "catalogue",
    "batch",
    "check",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"threshlogic.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        word = args[0]
        if word == "help":
            if len(args) > 1:
                return self.resolve_command(ctx, [args[1], "--help"])
            args = ["--help"]
        elif word not in COMMANDS and not word.startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"No such command {word!r}.{_suggestion(word)}")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _without_tracebacks():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _without_tracebacks():
            return super().invoke(ctx)


def _suggestion(word: str) -> str:
    import difflib
    import shlex

    if not word.isalpha():
        return f" To compile it, run: threshlogic compile {shlex.quote(word)}"
    word = word.lower()
    close = [name for name in COMMANDS if name.startswith(word)] or difflib.get_close_matches(
        word, COMMANDS, 2
    )
    return f" Did you mean {' or '.join(map(repr, close))}?" if close else ""


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Turn what is no bug of ours into a message and a status. That is never 1, which means "no"."""
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:
        os._exit(Status.CLOSED_PIPE)  # a normal exit would flush into the pipe again, and complain
    except ThreshlogicError as error:
        click.echo(f"error: {error}", err=True)
        raise click.exceptions.Exit(Status.BAD_INPUT) from None
    except OSError as error:
        if error.errno == errno.ENOSPC:
            click.echo("error: the disk is full", err=True)
            os._exit(Status.BAD_INPUT)
        click.echo(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}", err=True
        )
        raise click.exceptions.Exit(Status.BAD_INPUT) from None
    except MemoryError:
        click.echo("error: there is not enough memory", err=True)
        raise click.exceptions.Exit(Status.UNKNOWN) from None
    except KeyboardInterrupt:
        click.echo("\ninterrupted", err=True)
        os._exit(Status.INTERRUPTED)  # a normal exit would wait for threads that are in machine code


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="threshlogic")
def cli() -> None:
    """Compile Boolean logic to proven networks of threshold neurons.

    A SOURCE is an expression, a file, or - for standard input. The exit status is 0 for done or
    yes, 1 for no, 2 for bad input and 3 for unknown.

    \b
    Examples:
      threshlogic compile "a ^ b"
      threshlogic compile --help

    \b
    For completion in bash, add this to ~/.bashrc:
      eval "$(_THRESHLOGIC_COMPLETE=bash_source threshlogic)"
    """


def main() -> None:
    sys.set_int_max_str_digits(0)  # weights may be of any size; the readers have limits of their own
    gc.set_threshold(200_000, 50, 100)  # a large network is many small tuples, and none is garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a name that its encoding lacks
    try:
        cli(prog_name="threshlogic")
    except Exception:
        sys.excepthook(*sys.exc_info())
        os._exit(Status.BUG)
    except SystemExit as stop:
        if threading.active_count() > 1 and isinstance(stop.code, int):  # a time limit left one behind
            os._exit(stop.code)
        raise
