"""What every command does for its user: help in sections, file names to complete, and no source lost."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_TAKES_A_PATH = re.compile(r"\b(FILE|DIR|SOURCE)\b|^A \[B]")
# The parameters, of any command, that may name files.
_READ = ("source", "sources", "words", "rows_file", "assume", "holds", "target", "drive")
_WRITTEN = ("output", "trace", "miter")


class _TextOrPath(click.types.StringParamType):
    """Any text, since a source may be an expression. The shell completes it as a file's name."""

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return click.Path().shell_complete(ctx, param, incomplete)


class GuidedCommand(click.Command):
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        for parameter in self.params:
            if _TAKES_A_PATH.search(parameter.metavar or ""):
                parameter.type = _TextOrPath()

    def invoke(self, ctx: click.Context) -> Any:
        if targets := _values(ctx, _WRITTEN):
            from threshlogic.formats.targets import check_sources_survive

            check_sources_survive(_values(ctx, _READ), targets)
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The command's own options come first, and then the two families that many commands share."""
        from threshlogic.formats.options import ReadOptions
        from threshlogic.network.limits import LimitOptions

        own = {p.name: p for p in self.get_params(ctx) if isinstance(p, click.Option)}
        shared = {
            title: [own.pop(name) for name in family.__annotations__]
            for title, family in (("Limits", LimitOptions), ("Reading a source", ReadOptions))
            if family.__annotations__.keys() <= own.keys()
        }
        for title, options in {"Options": list(own.values()), **shared}.items():
            with formatter.section(title):
                formatter.write_dl([record for option in options if (record := option.get_help_record(ctx))])


def _values(context: click.Context, names: Sequence[str]) -> list[str]:
    given = filter(None, map(context.params.get, names))
    return [word for value in given for word in ([value] if isinstance(value, str) else value)]
