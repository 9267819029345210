"""`threshlogic search`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from threshlogic.cli import building
from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import counted, json_option, print_json, print_notes, progress_bar
from threshlogic.cli.sources import read_options, read_source, source_argument
from threshlogic.cli.status import Status

if TYPE_CHECKING:
    from threshlogic.api.search import ParetoResult, SearchResult

_SETTINGS = (*building.LIMITS, "seed", "jobs", "scheduler", "resume")
_QUESTION = ("objective", "neurons", "proof")


@click.command("search", cls=GuidedCommand)
@source_argument
@building.output_option
@building.goal_options
@building.hardware_options
@click.option(
    "--neurons", type=click.IntRange(min=0), metavar="K", help="Only ask whether K neurons suffice."
)
@click.option("--pareto", "trade_off", is_flag=True, help="Trade off neurons, depth and largest weight.")
@building.jobs_option
@building.scheduler_option
@building.resume_option
@building.proof_option
@read_options
@json_option
@click.pass_context
def command(
    context: click.Context,
    /,
    source: tuple[str, ...],
    output: str | None,
    time_limit: float | None,
    trade_off: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the provably smallest network.

    After the time limit or Ctrl-C, it gives the best network and lower bound so far, with exit status 3.
    The status is 1 if no network is within the limits.

    \b
    Examples:
      threshlogic search "a ^ b ^ c ^ d" --max-fanin 3
      threshlogic search "a ^ b ^ c" --pareto
    """
    from threshlogic.api.search import pareto, search
    from threshlogic.budget import Deadline
    from threshlogic.formats.targets import check_target
    from threshlogic.network.limits import take_limits

    deadline, question = Deadline(time_limit), {name: options[name] for name in _QUESTION}
    if trade_off and [*question.values()] != ["neurons", None, None]:
        raise click.UsageError("--pareto cannot be combined with --objective, --neurons or --proof")
    if output is not None:
        check_target(output)
    specification = read_source(source, options)
    with progress_bar() as progress:
        settings = {name: options[name] for name in _SETTINGS}
        settings |= {"time_limit": deadline.remaining, "progress": progress}
        if trade_off:
            front = pareto(specification, **settings)
        else:
            result = search(specification, **settings, **question)
            print_notes(result.notes, printed=specification.notes)
    if trade_off:
        context.exit(_show_front(front, output, as_json))
    limits, _ = take_limits(context.params)
    context.exit(_show(result, output, as_json, question, limited=bool(limits.given)))


def _show(
    result: SearchResult, output: str | None, as_json: bool, question: dict[str, Any], limited: bool
) -> Status:
    from threshlogic.network.metrics import Metrics

    objective, network = question["objective"], result.found if result else None
    print_notes(filter(None, [result.stopped]))
    if network and output is not None:
        building.save_network(network, output)
    if as_json:
        metrics = network.metrics._asdict() if network else dict.fromkeys(Metrics._fields)
        facts = {name: getattr(result, name) for name in ("at_least", "optimal", "proved", "stopped")}
        facts["optimal"] &= network is not None
        if network and result.hardware:
            facts |= building.hardware_fields(result.hardware) | building.physical_fields(network)
        print_json({"outcome": result.outcome, **metrics, "objective": objective, **facts})
    else:
        if network:
            building.print_network(network, saved=output is not None)
            if result.hardware:
                building.print_hardware(result.hardware)
        click.echo(_verdict(result, objective, question["neurons"], limited))
    return Status.UNKNOWN if result.stopped else Status.YES if result else Status.NO


def _verdict(result: SearchResult, objective: str, asked: int | None, limited: bool) -> str:
    if result.at_least is None:
        return str(result.proved)
    none_has, less = f"no network {'within the limits ' * limited}has", building.LESS[objective]
    if result.outcome == "impossible" and asked is not None:
        return f"{none_has} at most {counted(asked, 'neuron')}"
    if result.optimal:
        return f"optimal: {none_has} {less}"
    bound = f"{none_has} {less} than {result.at_least}"
    if result:
        return f"not proved optimal: {bound}"
    return f"unknown: {bound}" + (
        f"; the best found has {result.found.metrics.neurons}" if result.found else ""
    )


def _show_front(front: ParetoResult, output: str | None, as_json: bool) -> Status:
    if front.stopped:
        print_notes([f"{front.stopped}; there may be better trade-offs"])
    for network in front.networks:
        if output is not None:
            path, metrics = Path(output), network.metrics
            building.save_network(
                network,
                path.with_stem(f"{path.stem}-n{metrics.neurons}-d{metrics.depth}-w{metrics.max_weight}"),
            )
        if not as_json:
            building.print_network(network, saved=output is not None)
            click.echo("\n" * (network is not front.networks[-1]), nl=False)
    if as_json:
        points = [network.metrics._asdict() for network in front.networks]
        print_json({"front": points, "optimal": not front.stopped, "stopped": front.stopped})
    elif not front.stopped:
        click.echo(
            "optimal: no network offers a better trade-off"
            if front.networks
            else "no network is within the limits"
        )
    return Status.UNKNOWN if front.stopped else Status.YES if front.networks else Status.NO
