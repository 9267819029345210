"""`threshlogic separable`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from threshlogic.cli.output import json_option, print_json, print_notes, progress_bar
from threshlogic.cli.sources import read_options, read_source, source_argument
from threshlogic.cli.status import Status

if TYPE_CHECKING:
    from threshlogic.api.separable import OutputSeparability
    from threshlogic.evidence.separability import Witness

_STATUSES = {True: Status.YES, False: Status.NO, None: Status.UNKNOWN}
_WIDEST_TABLE = 110


@click.command("separable")
@source_argument
@click.option("--max-weight", type=click.IntRange(1), metavar="W", help="The largest magnitude of a weight.")
@click.option("--max-fanin", type=click.IntRange(1), metavar="K", help="The most inputs that may be used.")
@click.option(
    "--objective",
    type=click.Choice(["weight-sum", "max-weight"]),
    default="weight-sum",
    show_default=True,
    help="What to make smallest.",
)
@click.option(
    "--method",
    type=click.Choice(["lp", "sat"]),
    default="lp",
    show_default=True,
    help="Find weights by exact linear programming, or by SAT alone.",
)
@click.option("--time-limit", type=float, metavar="SECONDS", help="Stop with the best weights, or unknown.")
@click.option("--proof", metavar="DIR", help="Save the evidence, for `threshlogic check DIR`.")
@read_options
@json_option
@click.pass_context
def command(context: click.Context, /, source: Sequence[str], as_json: bool, **options: Any) -> None:
    """Can one neuron compute each output? Gives the smallest weights, or a proof that there are none.

    The exit status is 0 if every output is separable, 1 if one is not, and else 3.

    \b
    Examples:
      threshlogic separable "a ^ b"
      threshlogic separable "[51; 50, 49, 1]"
      threshlogic separable "a & (b | c)" --max-weight 1 --proof why-not
    """
    from threshlogic.api.separable import separable

    settings = {key: options[key] for key in ("max_weight", "max_fanin", "objective", "method", "proof")}
    specification = read_source(source, options)
    with progress_bar() as progress:
        result = separable(specification, time_limit=options["time_limit"], progress=progress, **settings)
    print_notes(result.notes)
    if as_json:
        outputs = {name: _fields(answer) for name, answer in result.outputs.items()}
        print_json({**_fields(result), "output": result.output, "inputs": result.inputs, "outputs": outputs})
    else:
        blocks = (_lines(name, answer, result.inputs, options) for name, answer in result.outputs.items())
        click.echo("\n\n".join(map("\n".join, blocks)))
    context.exit(_STATUSES[result.separable])


def _fields(answer: OutputSeparability) -> dict[str, Any]:
    from threshlogic.evidence.separability import MAX_LISTED_ROWS

    fields: dict[str, Any] = {"separable": answer.separable, "proved": answer.proved}
    if neuron := answer.neuron:
        fields |= {key: getattr(answer, key) for key in ("weights", "threshold", "minimal", "voting_game")}
        fields["weight_sum"] = neuron.weight_sum
    if witness := answer.witness:
        keys = (
            "true_counts",
            "false_counts",
            *(("true_rows", "false_rows") * (witness.size <= MAX_LISTED_ROWS)),
        )
        fields["witness"] = {key: getattr(witness, key) for key in keys}
    return fields


def _lines(
    name: str, answer: OutputSeparability, inputs: Sequence[str], options: dict[str, Any]
) -> Iterator[str]:
    if neuron := answer.neuron:
        largest = max(map(abs, neuron.weights), default=0)
        sizes = [f"weight sum {neuron.weight_sum}", f"largest weight {largest}"]
        first, second = reversed(sizes) if options["objective"] == "max-weight" else sizes
        yield f"{name} is separable: {name} = [{neuron.inequality(['0', '1', *inputs])}]"
        yield f"  {first} ({'' if answer.minimal else 'not '}proved minimal), {second}"
        yield f"  as a voting game of {', '.join(inputs) or 'nobody'}: {answer.voting_game}"
    elif answer.witness:
        yield f"{name} is not separable: no single neuron computes it."
        yield from _explanation(answer.witness, inputs)
    elif answer.separable is None:
        yield f"{name} is unknown: neither weights nor a proof were found."
    else:
        yield f"{name} is not separable within the limits."
        yield from (f"  proved: {line}" for line in answer.proved)


def _explanation(witness: Witness, inputs: Sequence[str]) -> Iterator[str]:
    """The witness as two sums in columns, and why they leave no room for weights."""
    from threshlogic.evidence.separability import column_sums

    sums = [str(total) for total in column_sums(witness.true_counts, len(inputs))]
    lines = [("", list(inputs))]
    for value, counts in (("true", witness.true_counts), ("false", witness.false_counts)):
        lines += [(f"{value} row" + f" x {times}" * (times > 1), list(row)) for row, times in counts.items()]
        lines.append(("sum", sums))
    widths, margin = (
        [max(map(len, pair)) for pair in zip(inputs, sums)],
        max(len(label) for label, _ in lines),
    )
    if sum(widths) + len(widths) <= _WIDEST_TABLE:
        yield from (
            f"  {label:>{margin}}  {' '.join(map(str.rjust, cells, widths))}" for label, cells in lines
        )
    else:
        yield f"  The columns are {', '.join(inputs)}."
        yield from (
            f"  {label:>{margin}}  {''.join(cells)}" for label, cells in lines[1:] if cells is not sums
        )
    yield f"  Both groups have {witness.size} rows and the same sum in each column, so any weights give"
    yield "  them the same total. But each true row must reach the threshold and each false row must"
    yield "  stay below it, which would make the first total the larger."
