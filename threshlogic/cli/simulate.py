"""`threshlogic simulate`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from threshlogic.cli.output import json_option, print_json
from threshlogic.cli.sources import read_options, read_source

if TYPE_CHECKING:
    from threshlogic.api.simulate import Simulation


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="SOURCE [ROW]...")
@click.option(
    "--rows", "rows_file", metavar="FILE", help="A file with a row on each line, or a CSV; - for stdin."
)
@read_options
@json_option
def command(words: tuple[str, ...], rows_file: str | None, as_json: bool, **options: Any) -> None:
    """Show the outputs on given rows.

    A ROW is a bit for each input in order, or settings by name. Where there are latches, the rows
    are successive ticks.

    \b
    Examples:
      threshlogic simulate "maj(a, b, c)" 101 001
      threshlogic simulate adder.json a=1 b=0 c=1
      threshlogic simulate counter.blif --rows ticks.csv
    """
    from threshlogic.api.simulate import simulate

    length = 2 if words[0] == "expr" and len(words) > 1 else 1
    if (len(words) > length) == (rows_file is not None):
        raise click.UsageError(
            "give either rows after the SOURCE, such as 101 or a=1,b=0,c=1, or --rows FILE"
        )
    if rows_file == "-" == words[0]:
        raise click.UsageError("standard input cannot hold both the SOURCE and the rows")
    specification = read_source(words[:length], options)
    result = simulate(
        specification, _rows(words[length:], len(specification.inputs)) or None, rows_file=rows_file
    )
    if as_json:
        rows = [row.tobytes().decode() for row in result.rows + ord("0")]
        print_json({"inputs": result.inputs, "rows": rows, "outputs": result.strings()})
    else:
        click.echo(_table(result))


def _rows(words: Sequence[str], inputs: int) -> list[str]:
    """Join words such as `a=1 b=0`, or `1 0`, until they give every input."""
    rows: list[list[str]] = []
    given = inputs
    for word in words:
        count = word.count("=") or (1 if len(word) == 1 else inputs)
        if given + count > inputs or not rows:
            rows.append([])
            given = 0
        rows[-1].append(word)
        given += count
    return [" ".join(row) for row in rows]


def _table(result: Simulation) -> str:
    import numpy as np

    from threshlogic.logic.table import SYMBOLS

    names = [*result.inputs, "|", *result.outputs]
    widths = np.array([len(name) + 1 for name in names])
    starts = widths.cumsum() - widths
    cells = np.insert(np.hstack([result.rows, result.values]), len(result.inputs), len(SYMBOLS), axis=1)
    grid = np.full((len(cells), starts[-1] + 2), ord(" "), np.uint8)
    grid[:, starts], grid[:, -1] = np.frombuffer(f"{SYMBOLS}|".encode(), np.uint8)[cells], ord("\n")
    return f"{' '.join(names)}\n{grid.tobytes().decode()}".rstrip()
