"""The options for sigma-pi and radial neurons, and how answers about them are printed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from threshlogic.cli.output import counted
from threshlogic.cli.witnesses import explanation, witness_fields

if TYPE_CHECKING:
    from threshlogic.api.compile import CompileResult
    from threshlogic.api.variants import VariantAnswer

KINDS = click.Choice(["threshold", "sigma-pi", "radial"])
neuron_option = click.option(
    "--neuron", type=KINDS, default="threshold", show_default=True, help="The kind of neuron."
)
max_order_option = click.option(
    "--max-order", type=click.IntRange(min=1), metavar="K", help="Sigma-pi: no product has over K factors."
)
_MOST_OUTPUTS = 40


def answer_fields(answer: VariantAnswer, inputs: Sequence[str]) -> dict[str, Any]:
    """One output's keys of `--json`."""
    from threshlogic.network.variants import SigmaPi

    names, neuron = ["0", "1", *inputs], answer.neuron
    fields: dict[str, Any] = {"separable": answer.separable, "proved": answer.proved}
    if isinstance(neuron, SigmaPi):
        factors = ([names[signal] for signal in term] for term in neuron.terms)
        fields["products"] = [{"of": of, "weight": weight} for of, weight in zip(factors, neuron.weights)]
        fields |= {"threshold": neuron.threshold, "order": neuron.order}
        fields |= {"least_order": answer.least_order, "fewest_terms": answer.fewest_terms}
    elif neuron:
        fields["centre"] = {names[fanin]: str(c) for fanin, c in zip(neuron.fanins, neuron.centre)}
        fields["squared_radius"] = str(neuron.squared_radius)
    else:
        fields["reason"] = answer.reason
    if answer.witness:
        fields["witness"] = {"order": answer.witness_order, **witness_fields(answer.witness)}
    return fields


def answer_lines(name: str, answer: VariantAnswer, inputs: Sequence[str]) -> Iterator[str]:
    if answer.neuron:
        yield f"{name} is separable: {name} = [{answer.neuron.inequality(['0', '1', *inputs])}]"
        yield from (f"  {size}" for size in _size(answer))
    elif answer.separable is None:
        yield f"{name} is unknown: {answer.reason}."
    else:
        yield f"{name} is not separable: {answer.reason}."
        if answer.witness:
            yield from explanation(answer.witness, inputs, answer.witness_order)


def _size(answer: VariantAnswer) -> Iterator[str]:
    from threshlogic.network.variants import SigmaPi

    if isinstance(neuron := answer.neuron, SigmaPi):
        order = "proved least" if answer.least_order else f"at least {answer.witness_order + 1} is needed"
        terms = "proved fewest" if answer.fewest_terms else "not proved fewest"
        yield f"order {neuron.order} ({order}), {counted(len(neuron.terms), 'term')} ({terms})"


def compile_fields(result: CompileResult) -> dict[str, Any]:
    """The further keys of `compile --json`."""
    fields = dict(getattr(result.found, "facts", {}))
    if (found := result.sigma_pi) is not None:
        fields["outputs"] = {name: answer_fields(one, found.inputs) for name, one in found.outputs.items()}
        if found.separable is False:
            fields["witness"] = fields["outputs"][found.output]["witness"]
    return fields


def print_sigma_pi(result: CompileResult) -> None:
    """What `compile` proved about each sigma-pi neuron, or the witness that there is none."""
    found = result.sigma_pi
    if found is not None and found.separable is False and found.witness:
        click.echo("\n".join(explanation(found.witness, found.inputs, found.witness_order)))
    elif found and len(found.outputs) <= _MOST_OUTPUTS:
        for name, answer in found.outputs.items():
            click.echo(f"{name}: {next(_size(answer))}")
