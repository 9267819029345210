"""`threshlogic catalogue`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from threshlogic.cli import building
from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import counted, json_option, print_json, print_notes, progress_bar
from threshlogic.cli.status import Status


@click.command(
    "catalogue", cls=GuidedCommand, short_help="Find the smallest network for every function of N inputs."
)
@click.argument("inputs", metavar="N", type=int)
@click.option(
    "-o", "--output", metavar="FILE.json", help="Write every network. Until then, FILE.json.parts resumes."
)
@click.option("--sample", type=building.POSITIVE, metavar="COUNT", help="Search random functions instead.")
@building.seed_option
@click.option("--polish", is_flag=True, help="Also look for less depth and smaller weights.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Then stop, with what is finished.")
@building.jobs_option
@building.scheduler_option
@building.resume_option
@json_option
@click.pass_context
def command(
    context: click.Context,
    /,
    inputs: int,
    output: str | None,
    resume: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find the smallest network for every class of functions of N inputs, up to 5.

    Functions are in one class if inverting and permuting inputs, and inverting the output, turn one into
    the other.

    \b
    Examples:
      threshlogic catalogue 3 -o three.json
      threshlogic catalogue 5 --sample 1000 --seed 1
    """
    from threshlogic.api.catalogue import catalogue
    from threshlogic.formats.targets import check_target

    if output is not None and check_target(output) != check_target(output, "json"):
        raise click.UsageError(f"a catalogue is written as .json, got {output}")
    parts = Path(f"{output}.parts") if output is not None and resume is None else None
    with progress_bar() as progress:
        result = catalogue(inputs, resume=parts or resume, progress=progress, **settings)
    if not result.complete:
        advice = "the same command goes on from here" if parts or resume else "--resume FILE would keep them"
        print_notes([f"{len(result.entries):,} of {result.total:,} were finished in time; {advice}"])
    elif output is not None:
        result.save(output)
        if parts:
            parts.unlink()
    if as_json:
        facts = {
            name: getattr(result, name) for name in ("inputs", "total", "complete", "counts", "core_seconds")
        }
        print_json(facts)
    else:
        click.echo(f"neurons  {'functions' if settings['sample'] else 'classes':>9}")
        for neurons, count in result.counts.items():
            click.echo(f"{neurons:7}  {count:9,}")
        networks = counted(len(result.entries), "network")
        click.echo(f"{networks} proved smallest in {result.core_seconds:,.1f} core-seconds")
    context.exit(Status.YES if result.complete else Status.UNKNOWN)
