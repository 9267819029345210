"""`threshlogic verify`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import click

from threshlogic.budget import Deadline
from threshlogic.cli.building import proof_option
from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import counted, json_option, print_json, print_notes, progress_bar
from threshlogic.cli.sources import read_options, read_source, split_sources
from threshlogic.cli.status import Status

if TYPE_CHECKING:
    from threshlogic.api.verify import VerifyResult
    from threshlogic.network.specification import Specification

_STATUS = {"equivalent": Status.YES, "different": Status.NO, "unknown": Status.UNKNOWN}
_METHODS = {
    "sweep": "sweeping",
    "weights": "reasoning on weights",
    "rounding": "rounding weights",
    "exhaustive": "going through rows",
    "refutation": "SAT",
    "states": "going through every reachable state",
    "matching": "register matching",
    "invariant": "a learnt invariant",
    "induction": "induction",
}


@click.command(
    "verify", cls=GuidedCommand, short_help="Prove two sources equivalent, or show where they differ."
)
@click.argument("sources", nargs=-1, required=True, metavar="A [B]")
@click.option("--by-position", is_flag=True, help="Match ports in order, not by name.")
@click.option("--assume", metavar="EXPR", help="Compare only the rows where this is true.")
@click.option("--holds", metavar="EXPR", help="Instead of B: prove this of A's ports and delays.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Answer 'unknown' after this long.")
@click.option(
    "--max-rows", type=click.IntRange(1), default=20, metavar="N", help="List up to N differing rows."
)
@proof_option
@click.option("--miter", metavar="FILE", help="Also write the problem, as .cnf (DIMACS) or .opb.")
@click.option("--trace", metavar="FILE", help="Write a failing run's inputs, as .csv, .tsv or .vcd.")
@read_options
@json_option
@click.pass_context
def command(context: click.Context, /, sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Prove that A and B agree on every row that both define, or show a row where they do not.

    With delays, every run from the initial state is covered, and a shortest failing one is shown.
    The exit status is 0 for equivalent, 1 for different and 3 for unknown.

    \b
    Examples:
      threshlogic verify "a ^ b" "(a | b) & !(a & b)"
      threshlogic verify adder.aig adder.json --proof adder-proof
      threshlogic verify door.json --holds "!(open & shut)" --assume "!(up & down)"
    """
    from threshlogic.api.verify import verify

    deadline, holds = Deadline(options["time_limit"]), options["holds"] is not None
    if len(sources) == 1 and not holds:
        raise click.UsageError("give a second source to compare with, or a property with --holds")
    sides = [read_source(words, options) for words in split_sources(sources, 1 if holds else 2)]
    assume, holding = (
        None if options[key] is None else read_source([options[key]], {}) for key in ("assume", "holds")
    )
    with progress_bar() as progress:
        result = verify(
            sides[0],
            None if holds else sides[1],
            assume=assume,
            holds=holding,
            time_limit=deadline.remaining,
            progress=progress,
            **{key: options[key] for key in ("by_position", "max_rows", "proof", "miter", "trace")},
        )
    printed = {note for side in (*sides, holding) if side for note in side.notes}
    print_notes(result.notes, printed=printed)
    if as_json:
        print_json(_summary(result))
    else:
        click.echo("\n".join(_lines(result, holds, "{0}" if holds else _wording(sides))))
    context.exit(_STATUS[result.verdict])


def _summary(result: VerifyResult) -> dict[str, Any]:
    plain = (
        "verdict",
        "counterexample",
        "differing_rows",
        "compared_rows",
        "trace",
        "checked_ticks",
        "open_outputs",
        "reason",
        "methods",
    )
    return {key: getattr(result, key) for key in plain} | {"differences": [*map(asdict, result.differences)]}


def _wording(sides: list[Specification]) -> str:
    """How to show a difference. A table that faces a network says what is expected."""
    from threshlogic.network.network import Network

    first, second = (isinstance(side.logic, Network) for side in sides)
    if first == second:
        return "A has {0}, B has {1}"
    return "expected {1}, actual {0}" if first else "expected {0}, actual {1}"


def _lines(result: VerifyResult, holds: bool, wording: str) -> Iterator[str]:
    from threshlogic.logic.names import listing

    if result.verdict == "unknown":
        yield f"unknown: {result.reason}"
        yield f"{counted(len(result.open_outputs), 'output')} still open: {listing(result.open_outputs, 20)}"
    elif result:
        how = " and ".join(_METHODS[method] for method in result.methods if method in _METHODS)
        how = f"proved by {how or 'structure'}{'' if 'states' in result.methods else ', and rechecked'}"
        if result.compared_rows is not None:
            how = f"checked row by row, {counted(result.compared_rows, 'row')} in all"
        yield f"{'holds' if holds else 'equivalent'}: {how}"
    else:
        yield from _difference_lines(result, holds, wording)


def _difference_lines(result: VerifyResult, holds: bool, wording: str) -> Iterator[str]:
    if result.trace:
        shortest = " shortest" if result.checked_ticks == len(result.trace) - 1 else ""
        where = f"at tick {len(result.trace) - 1} of this{shortest} run from the initial state"
    elif result.differing_rows is None or result.compared_rows is None:
        where = "on this row" if len(result.differences) == 1 else "on these rows"
    else:
        where = f"on {result.differing_rows:,} of {counted(result.compared_rows, 'row')}"
    yield f"{'fails' if holds else 'different'} {where}:"
    for _, group in groupby(enumerate(result.trace[:-1]), key=itemgetter(1)):
        (first, row), *rest = group
        yield f"  {f'ticks {first} to {rest[-1][0]}' if rest else f'tick {first}'}: {_values(row)}"
    tick = f"tick {len(result.trace) - 1}: " if result.trace else ""
    for difference in result.differences:
        sides = wording.format(_values(difference.left), _values(difference.right))
        yield f"  {tick}{_values(difference.inputs)}  ->  {sides}"
    if (more := (result.differing_rows or 0) - len(result.differences)) > 0:
        yield f"  … and {more:,} more; --max-rows lists more"


def _values(row: Mapping[str, int]) -> str:
    return " ".join(f"{name}={value}" for name, value in row.items()) or "(no inputs)"
