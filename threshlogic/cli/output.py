"""What every command prints the same way. Results go to stdout; progress and notes go to stderr."""

from __future__ import annotations

import json
import sys
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

from threshlogic.budget import Deadline, Progress

if TYPE_CHECKING:
    from threshlogic.network.metrics import Metrics

_QUIET_SECONDS = 0.5  # a job that ends sooner shows no bar, and does not wait for rich to load

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def print_json(result: Mapping[str, Any]) -> None:
    click.echo(json.dumps(result))


def print_notes(notes: Iterable[str], *, printed: Container[str] = ()) -> None:
    """A result's notes start with its source's, which were `printed` when that was read."""
    for note in notes:
        if note not in printed:
            click.echo(f"note: {note}", file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def figures(metrics: Metrics) -> str:
    return (
        f"{counted(metrics.neurons, 'neuron')}, depth {metrics.depth}, {counted(metrics.wires, 'wire')}, "
        f"weight sum {metrics.weight_sum}, max fan-in {metrics.max_fanin}, max weight {metrics.max_weight}"
    )


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A `Progress` that prints remarks, and on a terminal draws a bar once the job has run a while."""
    quiet = Deadline(_QUIET_SECONDS)
    bar = None
    with ExitStack() as stack:

        def report(activity: str, done: float | None) -> None:
            nonlocal bar
            if done is None:
                print_notes([activity])
            elif sys.stderr.isatty() and quiet.passed:
                import rich.console
                import rich.markup
                import rich.progress

                if bar is None:
                    console = rich.console.Console(stderr=True)
                    bar = stack.enter_context(rich.progress.Progress(console=console, transient=True))
                    bar.add_task("", total=1)
                bar.update(bar.task_ids[0], description=rich.markup.escape(activity), completed=done)

        yield report


def file_or_pipe(output: str | None, to: str | None, as_json: bool) -> str | None:
    """The file to write, or None for standard output."""
    if output not in (None, "-"):
        return output
    if to is None or as_json:
        raise click.UsageError(
            "give -o FILE" if as_json else "give -o FILE, or --to NAME for standard output"
        )
    return None


def print_written(output: str | None, data: bytes, as_json: bool, **facts: str) -> None:
    if output is None:
        click.echo(data, nl=False)
    elif as_json:
        print_json({"output": output, **facts, "bytes": len(data)})
    else:
        click.echo(f"wrote {click.format_filename(output)}")
