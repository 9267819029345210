"""`threshlogic info`."""

from __future__ import annotations

from typing import Any

import click

from threshlogic.cli.building import hardware_fields, print_hardware
from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import counted, figures, json_option, print_json
from threshlogic.cli.sources import read_options, read_source, source_argument
from threshlogic.logic.names import listing

_MOST_NAMES = 16


@click.command("info", cls=GuidedCommand)
@source_argument
@read_options
@json_option
def command(source: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Show a source's ports and figures, without compiling it.

    \b
    Example:
      threshlogic info adder.blif
    """
    from threshlogic.api.info import info

    result = info(read_source(source, options))
    if as_json:
        fields = {key: value for key, value in vars(result).items() if value is not None and key != "metrics"}
        fields |= hardware_fields(fields.pop("hardware")) if result.hardware else {}
        print_json(fields | (result.metrics._asdict() if result.metrics else {}))
        return
    for noun, names in (("input", result.inputs), ("output", result.outputs), ("delay", result.delays)):
        if names or noun != "delay":
            click.echo(f"{counted(len(names), noun)}: {listing(names, _MOST_NAMES)}")
    size = figures(result.metrics) if result.metrics else f"a table of {counted(result.rows or 0, 'row')}"
    click.echo(size + (", with don't-cares" if result.dont_cares else ""))
    if result.hardware:
        print_hardware(result.hardware)
    if result.neuron:
        products = f", of order up to {result.order} with {result.terms} terms in all" if result.terms else ""
        click.echo(f"the neurons are {result.neuron}{products}")
    if result.ones:
        counts = (f"{name} {ones:,}" for name, ones in zip(result.outputs, result.ones))
        click.echo(f"true rows: {listing(counts, _MOST_NAMES)}")
