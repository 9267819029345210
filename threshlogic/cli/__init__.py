"""The command line. It only parses and prints; each command is a file that is imported when used."""

from __future__ import annotations

import gc
import os
import sys
import threading
from importlib import import_module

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

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except ThreshlogicError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(Status.BAD_INPUT)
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
    Example:
      threshlogic compile "a ^ b"
    """


def main() -> None:
    sys.set_int_max_str_digits(0)  # weights may be of any size; the readers have limits of their own
    gc.set_threshold(200_000, 50, 100)  # a large network is many small tuples, and none is garbage
    try:
        cli(prog_name="threshlogic")
    except SystemExit as stop:
        if threading.active_count() > 1 and isinstance(stop.code, int):  # a time limit left one behind
            sys.stdout.flush()
            os._exit(stop.code)
        raise
