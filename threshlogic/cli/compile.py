"""`threshlogic compile`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from threshlogic.cli.output import figures, json_option, print_json, print_notes, progress_bar
from threshlogic.cli.sources import read_options, read_source, source_argument
from threshlogic.cli.status import Status

if TYPE_CHECKING:
    from threshlogic.api.compile import CompileResult

_MOST_LINES = 40
_MOST_WIRES = 400
_POSITIVE = click.IntRange(min=1)
_SETTINGS = ("max_fanin", "max_weight", "max_depth", "objective", "effort", "seed", "jobs", "proof")
_PROOFS = {
    "whole": "proof: whole (the network was checked against the source)",
    "stepwise": "proof: stepwise (each step was rechecked, and simulation of the whole agreed)",
}


@click.command("compile")
@source_argument
@click.option("-o", "--output", metavar="FILE", help="Write the network; the extension picks the format.")
@click.option("--max-fanin", type=_POSITIVE, metavar="K", help="No neuron reads more than K signals.")
@click.option("--max-weight", type=_POSITIVE, metavar="W", help="No weight is larger than W in magnitude.")
@click.option("--max-depth", type=_POSITIVE, metavar="D", help="No path passes more than D neurons.")
@click.option(
    "--objective",
    type=click.Choice(["neurons", "depth", "wires", "weights"]),
    default="neurons",
    show_default=True,
    help="What to make least.",
)
@click.option(
    "--effort",
    type=click.Choice(["fast", "normal", "high"]),
    default="normal",
    show_default=True,
    help="How long to search.",
)
@click.option("--time-limit", type=float, metavar="SECONDS", help="Then take the best network so far.")
@click.option("--seed", type=click.IntRange(min=0), metavar="N", default=0, help="Try another random search.")
@click.option("--jobs", type=_POSITIVE, metavar="N", help="Cores to use (all). The result is the same.")
@click.option("--proof", metavar="DIR", help="Save the evidence, for `threshlogic check`.")
@read_options
@json_option
@click.pass_context
def command(
    context: click.Context,
    source: tuple[str, ...],
    output: str | None,
    time_limit: float | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Build a network of threshold neurons, and prove it.

    If no network is found within the limits, the exit status is 1 where none can exist, else 3.

    \b
    Examples:
      threshlogic compile "carry = maj(a, b, c); sum = a ^ b ^ c"
      threshlogic compile alu.blif --max-fanin 8 -o alu.json
    """
    from threshlogic.api.compile import Outcome, compile
    from threshlogic.budget import Deadline
    from threshlogic.formats.targets import check_target, save

    deadline = Deadline(time_limit)
    if output is not None:
        check_target(output)
    specification = read_source(source, options)
    settings = {name: options[name] for name in _SETTINGS}
    with progress_bar() as progress:
        left = None if time_limit is None else deadline.remaining
        result = compile(specification, time_limit=left, progress=progress, **settings)
    if not result:
        if as_json:
            print_json({"outcome": result.outcome, "reason": result.reason})
        else:
            click.echo(result.message)
        context.exit(Status.NO if result.outcome is Outcome.IMPOSSIBLE else Status.UNKNOWN)
    if result.timed_out:
        print_notes(["the time limit was reached; this is the best network found by then"])
    if output is not None:
        save(result.network, output)
    if as_json:
        facts = {"optimal": result.optimal, "proof": result.proof, "timed_out": result.timed_out}
        print_json({"outcome": result.outcome, **result.network.metrics._asdict(), **facts})
    else:
        _print_result(result, options["objective"], saved=output is not None)


def _print_result(result: CompileResult, objective: str, saved: bool) -> None:
    network = result.network
    if len(network.neurons) + len(network.outputs) <= _MOST_LINES and network.metrics.wires <= _MOST_WIRES:
        click.echo(f"{network}\n")
    elif not saved:
        print_notes(["the network is too large to list here; -o FILE saves it"])
    click.echo(figures(network.metrics))
    if result.optimal:
        click.echo(f"optimal: no network has {'less depth' if objective == 'depth' else 'fewer neurons'}")
    click.echo(_PROOFS[str(result.proof)])
