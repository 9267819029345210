"""`threshlogic census`."""

from __future__ import annotations

import sys
from typing import Any

import click

from threshlogic.cli import building
from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import counted, json_option, print_json, progress_bar


@click.command("census", cls=GuidedCommand, short_help="Count the threshold functions of N inputs.")
@click.argument("inputs", metavar="N", type=int)
@click.option("--list", "listed", is_flag=True, help="List a neuron of each class, and the class's size.")
@building.jobs_option
@building.scheduler_option
@building.resume_option
@json_option
def command(inputs: int, listed: bool, as_json: bool, **settings: Any) -> None:
    """Count the threshold functions of N inputs, up to 8, by enumerating them.

    Functions are in one class if negating and permuting inputs turns one into the other. A neuron is
    listed as the voting game [threshold; weights].

    \b
    Example:
      threshlogic census 3 --list
    """
    from threshlogic.api.census import census
    from threshlogic.threshold.single import voting_game

    with progress_bar() as progress:
        result = census(inputs, progress=progress, **settings)
    if as_json:
        counts = {name: getattr(result, name) for name in ("inputs", "functions", "classes", "regular")}
        print_json(counts | ({"neurons": [each._asdict() for each in result.neurons()]} if listed else {}))
        return
    if listed:
        sys.stdout.writelines(f"{voting_game(w, t)}\t{members}\n" for w, t, members in result.neurons())
    click.echo(
        f"{counted(inputs, 'input')}: {result.functions:,} threshold functions "
        f"in {result.classes:,} classes; {result.regular:,} regular functions",
        err=listed,
    )
