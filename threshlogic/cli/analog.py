"""`threshlogic analog`."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from threshlogic.cli.building import POSITIVE, seed_option
from threshlogic.cli.guidance import GuidedCommand
from threshlogic.cli.output import counted, json_option, print_json, print_notes, progress_bar
from threshlogic.cli.sources import read_options, source_and_options, source_argument
from threshlogic.cli.status import Status

if TYPE_CHECKING:
    from threshlogic.api.analog import AnalogResult
    from threshlogic.continuous.spread import Yield
    from threshlogic.continuous.timing import Timing
    from threshlogic.continuous.transient import Transient
    from threshlogic.continuous.verdict import GainResult
    from threshlogic.continuous.watching import Response

_SETTINGS = (
    "noise tolerance activation gain tau drive duration probe samples band timing changes "
    "spread tau_spread deadline trials seed"
)
_STATUSES = {"proved": Status.YES, "fails": Status.NO, "unknown": Status.UNKNOWN}
_MOST_LINES = 12
_LONGEST_ROW = 32


def _taus(
    context: click.Context, parameter: click.Parameter, texts: Sequence[str]
) -> dict[str, float] | None:
    from threshlogic.continuous.reals import number_in

    settings = [
        part.rpartition("=") for text in texts for part in (text.split(",") if "=" in text else [text])
    ]
    return {
        name.strip() or "*": number_in(value, f"the τ of {name.strip()}" if name else "τ")
        for name, _, value in settings
    } or None


SHAPES = click.Choice(["logistic", "tanh", "ramp"])
tau_option = click.option(
    "--tau",
    multiple=True,
    callback=_taus,
    metavar="[CELL=]T",
    help="The time constant of one cell, or of all others (1). 0 is instant.",
)
drive_option = click.option(
    "--drive",
    multiple=True,
    metavar="INPUT=WAVE|FILE",
    help="A CSV file of waveforms, or an input's: "
    "a number, step(at), pulse(at, width[, period]) or sine(period).",
)


@click.command(
    "analog", cls=GuidedCommand, short_help="Will it still work with smooth, slow and varied neurons?"
)
@source_argument
@click.option("--noise", type=float, default=0.0, metavar="E", help="Inputs are within E of 0 and 1.")
@click.option("--tolerance", type=float, metavar="E", help="Prove the outputs within E of 0 and 1.")
@click.option("--activation", type=SHAPES, help="What replaces the step (logistic).")
@click.option("--gain", type=float, metavar="G", help="Judge and use this gain, instead of finding one.")
@tau_option
@drive_option
@click.option("--duration", type=float, metavar="T", help="How long to run (until the cells are at rest).")
@click.option("--probe", multiple=True, metavar="CELL", help="Record this cell too; '*' for all.")
@click.option("--samples", type=int, default=1001, metavar="N", help="How many times to record (1001).")
@click.option("--timing", is_flag=True, help="Report settling times and glitches over changes of the inputs.")
@click.option("--changes", type=POSITIVE, metavar="N", help="Time this many changes.")
@click.option("--change", multiple=True, metavar="ROW:ROW", help="Time this change, such as 01:11.")
@click.option("--band", type=float, default=0.1, metavar="E", help="Settled is within E of 0 or 1 (0.1).")
@click.option("--spread", type=float, metavar="S", help="Report the yield when weights vary by the share S.")
@click.option("--tau-spread", type=float, metavar="S", help="The same for time constants.")
@click.option(
    "--deadline", type=float, metavar="T", help="For the yield: no output may flip later than this."
)
@click.option("--trials", type=POSITIVE, default=500, metavar="N", help="Varied copies for the yield (500).")
@seed_option
@click.option(
    "-o",
    "--output",
    multiple=True,
    metavar="FILE",
    help="Write the timed network (.json), the waveforms (.csv) or their plot (.svg, .png, .pdf).",
)
@read_options
@json_option
@click.pass_context
def command(
    context: click.Context, /, source: Sequence[str], output: Sequence[str], as_json: bool, **options: Any
) -> None:
    """Will a network still work when its neurons are smooth, slow and varied?

    Proves a gain, and on request gives waveforms, settling times, glitches and yield. SOURCE may also be a
    file of timed cells. --tau, --drive, --probe, --change and -o may be repeated.

    \b
    Examples:
      threshlogic analog alu.json --noise 0.01
      threshlogic analog "a ^ b" --tau n1=5 --drive a=1 --drive "b=pulse(2, 30)" -o xor.svg
      threshlogic analog "a ^ b" --timing --spread 0.1
    """
    from threshlogic.api.analog import analog
    from threshlogic.continuous.files import output_format

    if options["change"] and options["changes"]:
        raise click.UsageError("give either --changes N or some --change ROW:ROW")
    settings = {name: options[name] for name in _SETTINGS.split()}
    settings |= {"drive": options["drive"] or None, "changes": options["change"] or options["changes"]}
    name, reading = source_and_options(source, options)
    in_time = bool(options["drive"]) or options["duration"] is not None
    for path in output:
        output_format(path, in_time)
    with progress_bar() as progress:
        result = analog(name, progress=progress, **settings, **reading)
    print_notes(result.notes)
    if result.proof is None or result.proof.gain is not None:
        for path in output:
            result.save(path)
    elif output:
        print_notes(["nothing was written, as there is no gain; --gain sets one"])
    if as_json:
        print_json(_fields(result))
    else:
        click.echo("\n\n".join("\n".join(block) for block in _blocks(result, options["deadline"])))
    if result.timing is not None and result.timing.wrong:
        context.exit(Status.NO)
    context.exit(Status.YES if result.proof is None else _STATUSES[result.proof.verdict])


def _fields(result: AnalogResult) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if (proof := result.proof) is not None:
        fields = vars(proof) | {"failure": proof.failure and proof.failure._asdict()}
    if run := result.transient:
        fields["transient"] = {
            "duration": run.waveforms.times[-1],
            "final": {name: values[-1] for name, values in run.waveforms.signals.items()},
            "at_rest": run.at_rest,
            "solver": run.solver,
            "responses": [_response_fields(each) for each in run.responses],
        }
    if (timing := result.timing) is not None:
        fields["timing"] = {
            "settling": timing.slowest and timing.slowest.settling,
            "glitching": len(timing.glitching),
            "wrong": len(timing.wrong),
            "complete": timing.complete,
            "responses": [_response_fields(each) for each in timing.responses],
        }
    if found := result.yield_:
        fields["yield"] = {"share": found.share, "interval": found.interval, **vars(found)}
    return fields or {"inputs": result.network.inputs, "tau": result.network.taus}


def _response_fields(response: Response) -> dict[str, Any]:
    return response._asdict() | {"glitches": [glitch._asdict() for glitch in response.glitches]}


def _blocks(result: AnalogResult, deadline: float | None) -> Iterator[Iterator[str]]:
    if result.proof is not None:
        yield _proof_lines(result.proof)
    else:
        network = result.network
        counts = zip(
            map(len, (network.cells, network.inputs, network.outputs)), ("timed cell", "input", "output")
        )
        yield iter([", ".join(counted(*each) for each in counts)])
    if result.transient:
        yield _transient_lines(result.transient)
    if result.timing is not None:
        yield _timing_lines(result.timing, result.network.inputs)
    if result.yield_:
        yield _yield_lines(result.yield_, deadline)


def _proof_lines(proof: GainResult) -> Iterator[str]:
    yield f"{'proved: ' if proof else ''}{proof.message}"
    if (failure := proof.failure) and proof:
        assert proof.gain
        ratio = math.ceil(1000 * proof.gain / failure.gain) / 1000
        yield f"gain {failure.gain:g} fails, so that is at most {ratio:g} times the least safe gain"
    elif failure:
        row = _brief([f"{name}={value:g}" for name, value in failure.inputs.items()])
        yield f"  {failure.output} is {failure.value:.4g} at {row}"
    if not proof and proof.proved_from is not None:
        yield f"any gain from {proof.proved_from:g} up is proved"
    yield f"a gain can be proved for noise up to {proof.max_noise:g}" + (
        f"; {proof.limited_by} allows no more" if proof.limited_by else ""
    )


def _brief(items: list[str]) -> str:
    from threshlogic.logic.names import listing

    return listing(items, _MOST_LINES)


def _transient_lines(run: Transient) -> Iterator[str]:
    state = "at rest" if run.at_rest else "still moving"
    yield f"ran to time {run.waveforms.times[-1]:.4g} with {run.solver}; the cells were {state}"
    final = [f"{x} = {values[-1]:z.4f}" for x, values in run.waveforms.signals.items() if x not in run.inputs]
    if final:
        yield f"at the end: {_brief(final)}"
    yield from _listed(run.responses, run.inputs, timed=True)


def _timing_lines(timing: Timing, inputs: Sequence[str]) -> Iterator[str]:
    tried = f"{'all ' * timing.complete}{counted(len(timing.responses), 'change')} of {_brief(list(inputs))}"
    if slowest := timing.slowest:
        yield f"settling time {slowest.settling:.4g}, the longest of {tried}: {_change(slowest, inputs)}"
    if timing.wrong:
        yield f"the outputs do not settle on the right bits after {counted(len(timing.wrong), 'change')}:"
        yield from _listed(timing.wrong, inputs)
    yield f"glitches after {counted(len(timing.glitching), 'change')}:" if timing.glitching else "no glitches"
    yield from _listed(timing.glitching, inputs)


def _change(response: Response, inputs: Sequence[str]) -> str:
    if len(inputs) <= _LONGEST_ROW:
        return f"{response.before} -> {response.after}"
    moved = [
        f"{x} {'rises' if new > old else 'falls'}"
        for x, old, new in zip(inputs, *response[1:3])
        if old != new
    ]
    return ", ".join(moved) if len(moved) <= 2 else f"{len(moved)} inputs change"


def _listed(responses: Sequence[Response], inputs: Sequence[str], timed: bool = False) -> Iterator[str]:
    for each in responses[:_MOST_LINES]:
        facts = [f"{x.output} glitches from {x.start:.4g} to {x.end:.4g}" for x in each.glitches[:2]]
        facts += [f"and {len(each.glitches) - 2:,} more"] * (len(each.glitches) > 2)
        bits = f" on {each.outputs}" * (len(each.outputs) <= _LONGEST_ROW)
        facts.append(
            "does not settle" if each.settling is None else f"settles{bits} after {each.settling:.4g}"
        )
        yield f"  {f'at {each.time:.4g}, ' * timed}{_change(each, inputs)}: {'; '.join(facts)}"
    if len(responses) > _MOST_LINES:
        yield f"  and {len(responses) - _MOST_LINES:,} more; --json lists all"


def _yield_lines(found: Yield, deadline: float | None) -> Iterator[str]:
    low, high = found.interval
    trials = counted(found.trials, "trial")
    yield f"yield {found.share:.1%} (95% confidence: {low:.1%} to {high:.1%}), from {trials}"
    yield f"  {found.wrong:,} wrong on any of {counted(found.rows, 'row')}"
    if deadline is not None:
        yield f"  {found.late:,} later than {deadline:g} after any of {counted(found.changes, 'change')}"
    if not found.complete:
        yield "  Not every case was tried, so the true yield may be lower."
