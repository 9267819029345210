"""`threshlogic simulate`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import json_option, print_json
from threshlogic.cli.sources import read_options, read_source
from threshlogic.logic.names import bus_bits

if TYPE_CHECKING:
    from threshlogic.api.simulate import Simulation


@click.command("simulate", cls=GuidedCommand)
@click.argument("words", nargs=-1, required=True, metavar="SOURCE [ROW]...")
@click.option(
    "--rows", "rows_file", metavar="FILE", help="A file with a row on each line, or a CSV; - for stdin."
)
@click.option("--ticks", type=click.IntRange(1), metavar="N", help="Hold the last row until there are N.")
@click.option("--state", is_flag=True, help="Show the delays too.")
@click.option("-o", "--output", metavar="FILE", help="Write a .vcd, .csv or .tsv file instead.")
@read_options
@json_option
def command(
    words: tuple[str, ...],
    rows_file: str | None,
    ticks: int | None,
    state: bool,
    output: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Show the outputs on given rows.

    A ROW is a bit for each input in order, or settings by name; k=5 sets a whole bus k[0], k[1]…
    Where there are latches, the rows are successive ticks.

    \b
    Examples:
      threshlogic simulate "maj(a, b, c)" 101 001
      threshlogic simulate adder.json a=1 b=0 c=1
      threshlogic simulate counter.blif --rows ticks.csv -o counter.vcd
      threshlogic simulate "next(q) = q ^ t" t=1 --ticks 4
    """
    from threshlogic.api.simulate import simulate

    length = 2 if words[0] == "expr" and len(words) > 1 else 1
    if (len(words) > length) == (rows_file is not None) and (rows_file is not None or ticks is None):
        raise click.UsageError(
            "give either rows after the SOURCE, such as 101 or a=1,b=0,c=1, or --rows FILE"
        )
    if rows_file == "-" == words[0]:
        raise click.UsageError("standard input cannot hold both the SOURCE and the rows")
    if output is not None:
        from threshlogic.formats.waves import check_waves_target

        check_waves_target(output)
    specification = read_source(words[:length], options)
    result = simulate(
        specification,
        _rows(words[length:], specification.inputs) or None,
        rows_file=rows_file,
        ticks=ticks,
    )
    if output is not None:
        result.save(output, state=state)
    if as_json:
        rows = [row.tobytes().decode() for row in result.rows + ord("0")]
        delays = {"delays": result.strings(state=True)} if state else {}
        print_json({"inputs": result.inputs, "rows": rows, "outputs": result.strings(), **delays})
    elif output is None:
        click.echo(_table(result, state))
    else:
        click.echo(f"wrote {output}")


def _rows(words: Sequence[str], names: Sequence[str]) -> list[str]:
    """Join words such as `a=1 b=0`, or `1 0`, until they give every input."""
    rows: list[list[str]] = []
    given = inputs = len(names)
    buses = {bus: bits for bus, bits in bus_bits(names).items() if bus not in names}
    for word in words:
        count = word.count("=") or (1 if len(word) == 1 else inputs)
        count += sum(len(buses[name]) - 1 for name in re.findall(r"([^\s,;=]+)=", word) if name in buses)
        if given + count > inputs or not rows:
            rows.append([])
            given = 0
        rows[-1].append(word)
        given += count
    return [" ".join(row) for row in rows]


def _table(result: Simulation, state: bool) -> str:
    import numpy as np

    from threshlogic.logic.table import SYMBOLS

    bar = np.full((len(result.rows), 1), len(SYMBOLS), np.uint8)
    names, parts = [*result.inputs, "|", *result.outputs], [result.rows, bar, result.values]
    if state and result.delays:
        names, parts = [*names, "|", *result.delays], [*parts, bar, result.states]
    widths = np.array([len(name) + 1 for name in names])
    starts = widths.cumsum() - widths
    cells = np.hstack(parts)
    grid = np.full((len(cells), starts[-1] + 2), ord(" "), np.uint8)
    grid[:, starts], grid[:, -1] = np.frombuffer(f"{SYMBOLS}|".encode(), np.uint8)[cells], ord("\n")
    return f"{' '.join(names)}\n{grid.tobytes().decode()}".rstrip()
