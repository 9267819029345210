"""The SOURCE argument, and the options that settle how it is read."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from threshlogic.cli.output import print_notes
from threshlogic.formats.options import CHOICES, ReadOptions

if TYPE_CHECKING:
    from threshlogic.network.specification import Specification

Command = TypeVar("Command", bound=Callable[..., Any])

source_argument = click.argument("source", nargs=-1, required=True, metavar="SOURCE")
"""Passes `source`, a tuple of words for `read_source`."""


def _names(context: click.Context, parameter: click.Parameter, text: str | None) -> list[str] | None:
    if text is None:
        return None
    return [name.strip() for name in text.split(",")] if "," in text else text.split()


_BIT = click.Choice([0, 1])
_CODING = click.Choice(["01", "pm1"])
_OPTIONS = (
    click.option("--format", metavar="NAME", help="The source's format, if its extension does not tell."),
    click.option("--inputs", metavar="A,B,…", callback=_names, help="The inputs, in order."),
    click.option("--outputs", metavar="F,G,…", callback=_names, help="The outputs, in order."),
    click.option(
        "--missing", type=click.Choice(["0", "1", "dont-care"]), help="The value of rows that a table omits."
    ),
    click.option("--cut-latches", is_flag=True, help="Turn latches into ports."),
    click.option("--init", type=_BIT, help="The initial value of latches that state none."),
    click.option("--encoding", type=click.Choice(CHOICES["encoding"]), help="KISS2: the states' codes."),
    click.option("--top", metavar="NAME", help="The top module of a hierarchy."),
    click.option("--coding", type=_CODING, help=".npz: units give 0 and 1, or -1 and +1."),
    click.option("--input-coding", type=_CODING, help=".npz: the inputs' coding, if it differs."),
    click.option("--at-zero", type=_BIT, help=".npz: whether a unit fires on a sum of exactly 0."),
    click.option("--layout", type=click.Choice(["in-out", "out-in"]), help=".npz: the axes of a matrix."),
)


def read_options(command: Command) -> Command:
    """Add an option for each key of `ReadOptions`; the command collects them with `**options`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def split_sources(words: Sequence[str], count: int) -> list[tuple[str, ...]]:
    """The words of each of `count` sources. The word `expr` belongs to the expression after it."""
    sources: list[tuple[str, ...]] = []
    for word in words:
        if sources and sources[-1] == ("expr",) and len(words) > count:
            sources[-1] += (word,)
        else:
            sources.append((word,))
    if len(sources) != count:
        wanted = "one SOURCE" if count == 1 else f"{count} sources"
        raise click.UsageError(f"expected {wanted}, got {len(sources)}; put an expression in quotes")
    return sources


def source_and_options(words: Sequence[str], options: Mapping[str, Any]) -> tuple[str, ReadOptions]:
    """One source, and how to read it. Keys of `options` that are not for reading are ignored."""
    [(*marker, source)] = split_sources(words, 1)
    given = {key: options[key] for key in ReadOptions.__annotations__ if options.get(key) is not None}
    return source, cast(ReadOptions, given | ({"format": "expr"} if marker else {}))


def read_source(words: Sequence[str], options: Mapping[str, Any]) -> Specification:
    """Load one source and print its notes."""
    from threshlogic.formats.sources import load

    source, given = source_and_options(words, options)
    specification = load(source, **given)
    print_notes(specification.notes)
    return specification
