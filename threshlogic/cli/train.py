"""`threshlogic train`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from threshlogic.cli.analog import SHAPES, drive_option, tau_option
from threshlogic.cli.building import POSITIVE, print_network, seed_option
from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import counted, json_option, print_json, print_notes, progress_bar
from threshlogic.cli.sources import read_options, source_and_options, source_argument
from threshlogic.cli.status import Status
from threshlogic.cli.witnesses import explanation, witness_fields

if TYPE_CHECKING:
    from threshlogic.api.train import TrainResult
    from threshlogic.api.train_response import ResponseResult

_FOR_DESCENT = ("activation", "rate")
_FOR_ROWS = ("hidden", "epochs", *_FOR_DESCENT)
_FOR_TIME = ("drive", "learn", "tau")
_STAGES = {
    "start": "at the start",
    "weights": "after learning the weights",
    "tau": "after learning τ",
    "together": "after refining both",
}
_MOST_LINES = 20


def _sizes(context: click.Context, parameter: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(size) for size in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"expected sizes such as 4 or 8,4; got {text!r}") from None


@click.command("train", cls=GuidedCommand)
@source_argument
@click.option(
    "--hidden", callback=_sizes, metavar="N,…", help="Gradient descent with these hidden layers; 0 for none."
)
@click.option("--activation", type=SHAPES, default="tanh", help="Of the hidden cells (tanh).")
@click.option("--rate", type=float, default=0.05, metavar="R", help="The learning rate (0.05).")
@click.option(
    "--epochs", type=POSITIVE, default=1000, metavar="N", help="The most passes through the rows (1000)."
)
@click.option("--attempts", type=POSITIVE, metavar="N", help="The most starts (10, or 3 with --target).")
@seed_option
@click.option("--save-wrong", is_flag=True, help="Write the network even if it has wrong rows.")
@click.option("--target", metavar="FILE", help="Fit timed cells to these waveforms instead.")
@click.option(
    "--learn", type=click.Choice(["both", "weights", "tau"]), default="both", help="What to fit (both)."
)
@drive_option
@tau_option
@click.option("--time-limit", type=float, metavar="SECONDS", help="Then take the best so far.")
@click.option(
    "-o",
    "--output",
    multiple=True,
    metavar="FILE",
    help="Write the network, or with --target also waveforms or a plot.",
)
@read_options
@json_option
@click.pass_context
def command(
    context: click.Context, /, source: Sequence[str], output: Sequence[str], as_json: bool, **options: Any
) -> None:
    """Learn a table or a response in time.

    By default each output is one neuron, trained by the perceptron rule. With --hidden, a smooth network is
    trained by gradient descent and hardened. Either is verified; the exit status is 1 if rows are wrong.

    \b
    Examples:
      threshlogic train "maj(a, b, c)"
      threshlogic train "a ^ b" --hidden 2 -o xor.json
      threshlogic train cells.json --target measured.csv -o fitted.json -o fit.svg
    """
    from threshlogic.api.train import train
    from threshlogic.api.train_response import train_response
    from threshlogic.continuous.files import output_format
    from threshlogic.formats.targets import check_target, save

    name, settings = source_and_options(source, options)
    shared = {key: options[key] for key in ("time_limit", "seed", "attempts") if options[key] is not None}
    if options["target"] is not None:
        _refuse(context, (*_FOR_ROWS, "save_wrong"), "does not go with --target")
        for path in output:
            output_format(path, has_waveforms=True)
        with progress_bar() as progress:
            given = {key: options[key] for key in ("target", *_FOR_TIME)} | shared
            fit = train_response(name, progress=progress, format=options["format"], **given)
        for path in output:
            fit.save(path)
        _print_fit(fit, as_json)
        context.exit(Status.YES if fit.converged else Status.UNKNOWN)
    _refuse(context, _FOR_TIME, "needs --target")
    if options["hidden"] is None:
        _refuse(context, (*_FOR_DESCENT, "attempts"), "is for gradient descent, so it needs --hidden")
    for path in output:
        check_target(path)
    with progress_bar() as progress:
        given = {key: options[key] for key in _FOR_ROWS} | shared
        result = train(name, progress=progress, **given, **settings)
    print_notes(result.notes)
    if result or options["save_wrong"]:
        for path in output:
            save(result.network, path)
    elif output:
        print_notes(["nothing was written, as the network is wrong; --save-wrong writes it anyway"])
    if as_json:
        print_json(_fields(result))
    else:
        _print_result(result, saved=bool(output))
    context.exit(Status.YES if result else Status.NO)


def _refuse(context: click.Context, names: Sequence[str], reason: str) -> None:
    for name in names:
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} {reason}")


def _fields(result: TrainResult) -> dict[str, Any]:
    return {
        "verified": bool(result),
        **{key: getattr(result, key) for key in ("rows", "epochs", "attempts")},
        "mistakes": [each._asdict() for each in result.mistakes],
        "witnesses": {name: witness_fields(witness) for name, witness in result.witnesses.items()},
        **result.network.metrics._asdict(),
    }


def _print_result(result: TrainResult, saved: bool) -> None:
    inputs = result.network.inputs
    for name, witness in result.witnesses.items():
        click.echo(
            f"{name} is not separable, so the perceptron rule would never end; try --hidden 2 or more."
        )
        click.echo("\n".join(explanation(witness, inputs)))
    if result.witnesses:
        return
    print_network(result.network, saved)
    attempts = f", in {counted(result.attempts, 'attempt')}" * (result.attempts > 1)
    click.echo(f"trained for {counted(result.epochs, 'epoch')}{attempts}")
    if result:
        click.echo(f"verified: it is right on all {counted(result.rows, 'row')}")
        return
    click.echo(f"wrong on {len(result.mistakes):,} of {counted(result.rows, 'row')} of {', '.join(inputs)}:")
    for row, outputs in result.mistakes[:_MOST_LINES]:
        click.echo(f"  {row}  {', '.join(outputs)}")
    if len(result.mistakes) > _MOST_LINES:
        click.echo(f"  and {len(result.mistakes) - _MOST_LINES:,} more; --json lists all")


def _print_fit(fit: ResponseResult, as_json: bool) -> None:
    print_notes(fit.notes)
    if as_json:
        cells = {
            c.name: {"tau": c.tau, "threshold": c.threshold, "weights": c.weights} for c in fit.network.cells
        }
        print_json(
            {
                "errors": fit.errors,
                "converged": fit.converged,
                "systematic": fit.systematic,
                "undetermined": fit.undetermined,
                "cells": cells,
            }
        )
        return
    for stage, error in fit.errors.items():
        click.echo(f"RMS error {error:.3g} {_STAGES[stage]}")
    for old, new in zip(fit.start.cells, fit.network.cells):
        if old.tau != new.tau or new.name in fit.undetermined:
            doubt = "; the targets do not pin it down" * (new.name in fit.undetermined)
            click.echo(f"  τ of {new.name}: {new.tau:.4g}, from {old.tau:.4g}{doubt}")
    if fit.systematic:
        click.echo("the error that is left is not noise: other starting values or other wires may fit better")
    if not fit.converged:
        click.echo("the fit was still improving when it was stopped; train its result again to go on")
