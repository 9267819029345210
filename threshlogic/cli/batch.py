"""`threshlogic batch`."""

from __future__ import annotations

from typing import Any

import click

from threshlogic.cli import building
from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import figures, json_option, print_json, print_notes, progress_bar
from threshlogic.cli.sources import read_options
from threshlogic.cli.status import Status

_STATUS = {None: Status.BAD_INPUT, "impossible": Status.NO, "unknown": Status.UNKNOWN}  # the gravest first


@click.command("batch", cls=GuidedCommand)
@click.argument("sources", nargs=-1, required=True, metavar="FILE...")
@click.option("-o", "--output", "folder", required=True, metavar="DIR", help="The folder for the networks.")
@click.option("--to", default="json", show_default=True, metavar="NAME", help="The format to write.")
@building.goal_options
@building.hardware_options
@building.effort_option
@building.jobs_option
@building.scheduler_option
@read_options
@json_option
@click.pass_context
def command(
    context: click.Context, /, sources: tuple[str, ...], folder: str, as_json: bool, **options: Any
) -> None:
    """Compile many files side by side. The time limit is for each.

    Running it again skips what is finished and unchanged, so a killed run resumes.

    \b
    Example:
      threshlogic batch blocks/*.blif --max-fanin 8 -o networks
    """
    from threshlogic.api.batch import batch

    given = {name: value for name, value in options.items() if value is not None or name == "jobs"}
    with progress_bar() as progress:
        items = batch(sources, folder, progress=progress, **given)
    lines = []
    for item in items:
        print_notes(f"{item.source}: {note}" for note in item.notes)
        line = {name: getattr(item, name) for name in ("outcome", "optimal", "reason", "resumed")}
        line |= {"source": str(item.source), "target": item.target and str(item.target)}
        lines.append(line | (item.metrics._asdict() if item.metrics else {}))
        if item.metrics and not as_json:
            click.echo(f"{item.target}: {figures(item.metrics)}{', optimal' * item.optimal}")
        elif not as_json:
            click.echo(
                f"{item.source}: {item.reason}" if item.outcome else f"error: {item.reason}",
                err=not item.outcome,
            )
    if as_json:
        print_json({"files": lines})
    outcomes = {item.outcome for item in items}
    context.exit(next((status for outcome, status in _STATUS.items() if outcome in outcomes), Status.YES))
