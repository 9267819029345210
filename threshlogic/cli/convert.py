"""`threshlogic convert`."""

from __future__ import annotations

from typing import Any

import click

from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import file_or_pipe, json_option, print_notes, print_written
from threshlogic.cli.sources import read_options, read_source, source_argument
from threshlogic.cli.variants import KINDS
from threshlogic.formats.registry import FORMATS

_WRITTEN = " ".join(form.extensions[0] for form in FORMATS if form.writer)


@click.command("convert", cls=GuidedCommand)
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

    if (output := file_or_pipe(output, to, as_json)) is not None:
        check_target(output, to)
    specification = read_source(source, options)
    result = convert(specification, output, to=to, neuron=options["neuron"])
    print_notes(result.notes, printed=specification.notes)
    print_written(output, result.data, as_json, format=result.format)
