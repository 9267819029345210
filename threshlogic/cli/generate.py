"""`threshlogic generate`."""

from __future__ import annotations

from typing import Any

import click

from threshlogic.cli.building import effort_option, goal_options, hardware_options, jobs_option, output_option
from threshlogic.cli.compile import report
from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import json_option, print_json, progress_bar


@click.command("generate", cls=GuidedCommand)
@click.argument("name", required=False)
@click.argument("sizes", nargs=-1, metavar="[SIZE]...")
@output_option
@goal_options
@hardware_options
@effort_option
@jobs_option
@json_option
@click.pass_context
def command(
    context: click.Context,
    /,
    name: str | None,
    sizes: tuple[str, ...],
    output: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Build a well-known circuit of any size, within limits. With no NAME, list the circuits.

    \b
    Examples:
      threshlogic generate parity 8
      threshlogic generate adder 4 --max-fanin 6 --effort fast -o adder.v
      threshlogic generate turing 1RB1LB_1LA1RH 4 --effort fast
    """
    if name is None:
        if output is not None:
            raise click.UsageError("give the NAME of a circuit; `threshlogic generate` lists them")
        _list_families(as_json)
        return
    from threshlogic.api.generate import generate
    from threshlogic.formats.targets import check_target

    if output is not None:
        check_target(output)
    with progress_bar() as progress:
        numbers = (int(size) if size.isdecimal() else size for size in sizes)
        result = generate(name, *numbers, progress=progress, **options)
    report(context, result, options["objective"], output, as_json)


def _list_families(as_json: bool) -> None:
    from threshlogic.constructions import turing
    from threshlogic.constructions.families import FAMILIES

    known = {name: (family.sizes, family.function) for name, family in FAMILIES.items()}
    known["turing"] = turing.SIZES, turing.FUNCTION
    if as_json:
        print_json({name: {"sizes": sizes, "function": what} for name, (sizes, what) in known.items()})
    else:
        click.echo("\n".join(f"{f'{name} {sizes}':20}{what}" for name, (sizes, what) in known.items()))
