"""What the commands that build networks share: their options, and how they list a result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from threshlogic.cli.output import counted, figures, print_notes
from threshlogic.cli.sources import Command
from threshlogic.logic.names import listing
from threshlogic.network.limits import TARGETS, LimitOptions

if TYPE_CHECKING:
    from pathlib import Path

    from threshlogic.network.margins import Hardware
    from threshlogic.network.network import Network

LESS = {
    "neurons": "fewer neurons",
    "depth": "less depth",
    "wires": "fewer wires",
    "weights": "a smaller weight sum",
}
LIMITS = tuple(LimitOptions.__annotations__)
"""The names under which `goal_options` and `hardware_options` pass limits."""
POSITIVE = click.IntRange(min=1)
_MOST_LINES = 40
_MOST_WIRES = 400

output_option = click.option(
    "-o", "--output", metavar="FILE", help="Write the network; the extension picks the format."
)
effort_option = click.option(
    "--effort",
    type=click.Choice(["fast", "normal", "high"]),
    default="normal",
    show_default=True,
    help="How long to search.",
)
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), metavar="N", default=0, help="Make other random choices."
)
jobs_option = click.option(
    "--jobs", type=POSITIVE, metavar="N", help="Cores to use (all). The result is the same."
)
proof_option = click.option("--proof", metavar="DIR", help="Save the evidence, for `threshlogic check`.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Use the workers of a Dask scheduler.")
resume_option = click.option(
    "--resume", metavar="FILE", help="Keep finished parts here, and go on from them."
)

_GOAL_OPTIONS = (
    click.option("--max-fanin", type=POSITIVE, metavar="K", help="No neuron reads more than K signals."),
    click.option("--max-weight", type=POSITIVE, metavar="W", help="No weight is larger than W in magnitude."),
    click.option("--max-depth", type=POSITIVE, metavar="D", help="No path passes more than D neurons."),
    click.option(
        "--objective",
        type=click.Choice(list(LESS)),
        default="neurons",
        show_default=True,
        help="What to make least.",
    ),
    click.option("--time-limit", type=float, metavar="SECONDS", help="Then take the best network so far."),
    seed_option,
)
_HARDWARE_OPTIONS = (
    click.option("--weights", metavar="W,W,…", help="The allowed weights, as in --weights=-1,0,1."),
    click.option(
        "--max-threshold",
        type=click.IntRange(min=0),
        metavar="T",
        help="No threshold is larger than T in magnitude.",
    ),
    click.option("--max-fanout", type=POSITIVE, metavar="K", help="No signal is read more than K times."),
    click.option("--non-negative", is_flag=True, help="No negative weights; input ~a is the inverse of a."),
    click.option("--layered", is_flag=True, help="Each neuron reads only the layer before it."),
    click.option("--tolerance", metavar="P%", help="Stay right if weights and thresholds are off by P%."),
    click.option("--majority", is_flag=True, help="Each neuron is a majority gate of three inputs."),
    click.option("--target", type=click.Choice(list(TARGETS)), help="A bundle of limits."),
)


def hardware_options(command: Command) -> Command:
    """Add the limits other than those on fan-in, weight and depth."""
    for option in reversed(_HARDWARE_OPTIONS):
        command = option(command)
    return command


def goal_options(command: Command) -> Command:
    """Add the limits, the objective, the time limit and the seed."""
    for option in reversed(_GOAL_OPTIONS):
        command = option(command)
    return command


def save_network(network: Network, path: str | Path) -> None:
    """Write a result, and say what its format could not keep."""
    from threshlogic.api.convert import lowering_notes
    from threshlogic.formats.sources import load
    from threshlogic.formats.targets import save, writable_format

    save(network, path)
    print_notes(lowering_notes(load(network), writable_format(str(path))))


def print_network(network: Network, saved: bool) -> None:
    """List a network if it is small, and give its figures."""
    if len(network.neurons) + len(network.outputs) <= _MOST_LINES and network.metrics.wires <= _MOST_WIRES:
        click.echo(f"{network}\n")
    elif not saved:
        print_notes(["the network is too large to list here; -o FILE saves it"])
    click.echo(figures(network.metrics))


def print_hardware(hardware: Hardware) -> None:
    timing = (
        "" if hardware.latency is None else f", layered with a latency of {counted(hardware.latency, 'tick')}"
    )
    click.echo(
        f"max threshold {hardware.max_threshold}, max fan-out {hardware.max_fanout}, "
        f"{counted(hardware.relays, 'relay')}{timing}"
    )
    if hardware.rails:
        click.echo(f"inverse inputs: {listing(hardware.rails)}")
    if hardware.tolerance is not None:
        rounded_down = int(10_000 * hardware.tolerance) / 100
        click.echo(f"tolerance {rounded_down:g}%; the weakest neuron is {hardware.weakest_neuron}")


def hardware_fields(hardware: Hardware) -> dict[str, Any]:
    return vars(hardware) | {"tolerance": None if hardware.tolerance is None else float(hardware.tolerance)}


def physical_fields(network: Network) -> dict[str, Any]:
    physical = getattr(network, "physical", ())  # radial neurons have none
    thresholds = dict(zip(network.names[len(network.names) - len(physical) :], map(str, physical)))
    return {"physical_thresholds": thresholds} if thresholds else {}
