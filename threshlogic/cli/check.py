"""`threshlogic check`."""

from __future__ import annotations

import click

from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import json_option, print_json
from threshlogic.cli.status import Status


@click.command("check", cls=GuidedCommand)
@click.argument("folder", metavar="DIR")
@json_option
@click.pass_context
def command(context: click.Context, folder: str, as_json: bool) -> None:
    """Recheck a proof that --proof DIR saved, with no solver.

    The exit status is 0 if the proof holds, and 1 if it is rejected.

    \b
    Example:
      threshlogic verify "a ^ b" "(a | b) & !(a & b)" --proof xor-proof
      threshlogic check xor-proof
    """
    from threshlogic.api.check import check

    result = check(folder)
    if as_json:
        print_json({"valid": result.valid, "proved": result.proved, "reason": result.reason})
    elif result.valid:
        click.echo("\n".join(f"valid: {line}" for line in result.proved))
    else:
        click.echo(f"rejected: {result.reason}")
    context.exit(Status.YES if result.valid else Status.NO)
