"""`threshlogic table`."""

from __future__ import annotations

from typing import Any

import click

from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import json_option, print_json, print_notes
from threshlogic.cli.sources import read_options, read_source, source_argument


@click.command("table", cls=GuidedCommand)
@source_argument
@read_options
@json_option
def command(source: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Print the truth table.

    Rows count up from all zeros, with the first input as the high bit. A - is a don't-care.

    \b
    Example:
      threshlogic table "sum = a ^ b; carry = a & b"
    """
    from threshlogic.api.table import table
    from threshlogic.formats.tables.boxes import aligned
    from threshlogic.formats.tables.listing import listed_table
    from threshlogic.logic.table import SYMBOLS, CubeTable

    specification = read_source(source, options)
    if as_json:
        full = table(specification)
        print_json({"inputs": list(full.inputs), "outputs": full.strings()})
        return
    listed = listed_table(specification)
    if isinstance(listed, CubeTable):
        print_notes([f"on every row that is not shown, each output is {SYMBOLS[listed.default]}"])
    for piece in aligned(listed):
        click.echo(piece, nl=False)
