"""`threshlogic compile`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from threshlogic.cli.building import (
    LESS,
    LIMITS,
    effort_option,
    goal_options,
    hardware_fields,
    hardware_options,
    jobs_option,
    output_option,
    physical_fields,
    print_hardware,
    print_network,
    proof_option,
    save_network,
)
from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import json_option, print_json, print_notes, progress_bar
from threshlogic.cli.sources import read_options, read_source, source_argument
from threshlogic.cli.status import Status
from threshlogic.cli.variants import (
    compile_fields,
    max_order_option,
    neuron_option,
    print_sigma_pi,
)
from threshlogic.network.limits import take_limits

if TYPE_CHECKING:
    from threshlogic.api.compile import CompileResult

_SETTINGS = (*LIMITS, "objective", "effort", "seed", "jobs", "proof", "neuron", "max_order")
_PROOFS = {
    "whole": "proof: whole (the network was checked against the source)",
    "stepwise": "proof: stepwise (each step was rechecked, and simulation of the whole agreed)",
}


@click.command("compile", cls=GuidedCommand)
@source_argument
@output_option
@goal_options
@hardware_options
@neuron_option
@max_order_option
@effort_option
@jobs_option
@proof_option
@read_options
@json_option
@click.pass_context
def command(
    context: click.Context,
    /,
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
    from threshlogic.api.compile import compile
    from threshlogic.budget import Deadline
    from threshlogic.formats.targets import check_ports, check_target

    deadline = Deadline(time_limit)
    form = None if output is None else check_target(output)
    specification = read_source(source, options)
    if form:
        check_ports(form, specification)
    settings = {name: options[name] for name in _SETTINGS}
    with progress_bar() as progress:
        left = None if time_limit is None else deadline.remaining
        result = compile(specification, time_limit=left, progress=progress, **settings)
    print_notes(result.notes, printed=specification.notes)
    report(context, result, options["objective"], output, as_json)


def report(
    context: click.Context, result: CompileResult, objective: str, output: str | None, as_json: bool
) -> None:
    """Save and print a result, or exit with the reason why there is none."""
    from threshlogic.api.compile import Outcome

    if not result:
        if as_json:
            print_json({"outcome": result.outcome, "reason": result.reason, **compile_fields(result)})
        else:
            click.echo(result.message)
            print_sigma_pi(result)
        context.exit(Status.NO if result.outcome is Outcome.IMPOSSIBLE else Status.UNKNOWN)
    if result.timed_out:
        print_notes(["the time limit was reached; this is the best network found by then"])
    if output is not None:
        save_network(result.network, output)
    if as_json:
        facts = {"optimal": result.optimal, "proof": result.proof, "timed_out": result.timed_out}
        facts |= hardware_fields(result.hardware) | physical_fields(result.network) if result.hardware else {}
        print_json(
            {"outcome": result.outcome, **result.network.metrics._asdict(), **facts, **compile_fields(result)}
        )
    else:
        limits, _ = take_limits(context.params)
        _print_result(result, objective, limited=bool(limits.given), saved=output is not None)


def _print_result(result: CompileResult, objective: str, limited: bool, saved: bool) -> None:
    print_network(result.network, saved)
    if result.hardware:
        print_hardware(result.hardware)
    print_sigma_pi(result)
    if result.optimal:
        click.echo(f"optimal: no network {'within the limits ' * limited}has {LESS[objective]}")
    click.echo(_PROOFS[str(result.proof)])
