"""`threshlogic draw`."""

from __future__ import annotations

from typing import Any

import click

from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import file_or_pipe, json_option, print_notes, print_written, progress_bar
from threshlogic.cli.sources import read_options, read_source, source_argument


@click.command("draw", cls=GuidedCommand)
@source_argument
@click.option("-o", "--output", metavar="FILE", help="The file to write: .svg, .png or .html")
@click.option(
    "--to",
    type=click.Choice(["svg", "png", "html"], case_sensitive=False),
    help="The format to write; with no file, it goes to standard output.",
)
@click.option(
    "--view",
    type=click.Choice(["network", "summary", "cube"]),
    help="What to draw. The default is the network, or its summary if it is large.",
)
@click.option("--cone", multiple=True, metavar="OUTPUT", help="Only what this output depends on. Repeatable.")
@read_options
@json_option
def command(source: tuple[str, ...], output: str | None, as_json: bool, **options: Any) -> None:
    """Draw a network as a picture, or as a page on which it runs.

    The source is drawn as it stands; `compile SOURCE -o FILE.svg` draws the best network for it.

    \b
    Examples:
      threshlogic draw adder.json -o adder.html
      threshlogic draw alu.json --cone zero -o zero.svg
      threshlogic draw "a ^ b" --view cube -o xor.png
    """
    from threshlogic.api.draw import draw, picture_format

    output = file_or_pipe(output, options["to"], as_json)
    picture_format(output, options["to"])
    specification = read_source(source, options)
    with progress_bar() as progress:
        settings = {key: options[key] for key in ("to", "view", "cone")}
        result = draw(specification, output, progress=progress, **settings)
    print_notes(result.notes, printed=specification.notes)
    print_written(output, result.data, as_json, format=result.format, view=result.view)
