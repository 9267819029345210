"""`threshlogic separable`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from threshlogic.cli.building import proof_option
from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import json_option, print_json, print_notes, progress_bar
from threshlogic.cli.sources import read_options, read_source, source_argument
from threshlogic.cli.status import Status
from threshlogic.cli.variants import answer_fields, answer_lines, max_order_option, neuron_option
from threshlogic.cli.witnesses import explanation, witness_fields

if TYPE_CHECKING:
    from threshlogic.api.separable_results import OutputSeparability

_SETTINGS = ("max_weight", "max_fanin", "objective", "method", "neuron", "max_order", "proof")
_STATUSES = {True: Status.YES, False: Status.NO, None: Status.UNKNOWN}


@click.command(
    "separable", cls=GuidedCommand, short_help="Can one neuron do it? Gives its weights, or a proof of none."
)
@source_argument
@click.option("--max-weight", type=click.IntRange(1), metavar="W", help="The largest magnitude of a weight.")
@click.option("--max-fanin", type=click.IntRange(1), metavar="K", help="The most inputs that may be used.")
@click.option(
    "--objective",
    type=click.Choice(["weights", "max-weight"]),
    default="weights",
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
@neuron_option
@max_order_option
@click.option("--time-limit", type=float, metavar="SECONDS", help="Stop with the best weights, or unknown.")
@proof_option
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
      threshlogic separable "a ^ b ^ c" --neuron sigma-pi --max-order 2
    """
    from threshlogic.api.separable import separable

    settings = {key: options[key] for key in _SETTINGS}
    specification = read_source(source, options)
    with progress_bar() as progress:
        result = separable(specification, time_limit=options["time_limit"], progress=progress, **settings)
    print_notes(result.notes, printed=specification.notes)
    plain, inputs = options["neuron"] == "threshold", result.inputs
    answers: dict[str, Any] = dict(result.outputs)
    if as_json:
        outputs = {
            name: _fields(one) if plain else answer_fields(one, inputs) for name, one in answers.items()
        }
        print_json({**outputs[result.output], "output": result.output, "inputs": inputs, "outputs": outputs})
    else:
        blocks = (
            _lines(name, one, inputs, options) if plain else answer_lines(name, one, inputs)
            for name, one in answers.items()
        )
        click.echo("\n\n".join(map("\n".join, blocks)))
    context.exit(_STATUSES[result.separable])


def _fields(answer: OutputSeparability) -> dict[str, Any]:
    fields: dict[str, Any] = {"separable": answer.separable, "proved": answer.proved}
    if neuron := answer.neuron:
        fields |= {key: getattr(answer, key) for key in ("weights", "threshold", "minimal", "voting_game")}
        fields["weight_sum"] = neuron.weight_sum
    if witness := answer.witness:
        fields["witness"] = witness_fields(witness)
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
        yield from explanation(answer.witness, inputs)
    elif answer.separable is None:
        yield f"{name} is unknown: neither weights nor a proof were found."
    else:
        yield f"{name} is not separable within the limits."
        yield from (f"  proved: {line}" for line in answer.proved)
