"""`threshlogic convert`."""

from __future__ import annotations

from typing import Any

import click

from threshlogic.cli.output import json_option, print_json, print_notes
from threshlogic.cli.sources import read_options, read_source, source_argument
from threshlogic.cli.variants import KINDS
from threshlogic.formats.registry import FORMATS

_WRITTEN = " ".join(form.extensions[0] for form in FORMATS if form.writer)


@click.command()
@source_argument
@click.option("-o", "--output", metavar="FILE", help=f"The file to write: {_WRITTEN}")
@click.option("--to", metavar="NAME", help="The format to write; with no file, it goes to standard output.")
@click.option("--neuron", type=KINDS, help="Replace each neuron by its exact twin of this kind.")
@read_options
@json_option
def command(
    source: tuple[str, ...], output: str | None, to: str | None, as_json: bool, **options: Any
) -> None:
    """Change the format, but not the structure.

    \b
    Examples:
      threshlogic convert adder.json -o adder.v
      threshlogic convert "a ^ b" --to csv
      threshlogic convert adder.json --neuron radial -o radial.json
    """
    from threshlogic.api.convert import convert
    from threshlogic.formats.targets import check_target

    output = None if output == "-" else output
    if output is not None:
        check_target(output, to)
    elif to is None or as_json:
        raise click.UsageError(
            "give -o FILE" if as_json else "give -o FILE, or --to NAME for standard output"
        )
    result = convert(read_source(source, options), output, to=to, neuron=options["neuron"])
    print_notes(result.notes)
    if output is None:
        click.echo(result.data, nl=False)
    elif as_json:
        print_json({"output": output, "format": result.format, "bytes": len(result.data)})
    else:
        click.echo(f"wrote {click.format_filename(output)}")
