"""Change a source's format, but not its structure."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Unpack

from threshlogic.formats.options import ReadOptions
from threshlogic.formats.sources import Source, load
from threshlogic.formats.targets import check_target, writable_format, write_atomically


@dataclass(frozen=True)
class Conversion:
    format: str
    data: bytes
    notes: tuple[str, ...]  # what the format could not keep


def convert(
    source: Source,
    output: str | os.PathLike[str] | None = None,
    *,
    to: str | None = None,
    **options: Unpack[ReadOptions],
) -> Conversion:
    """Write a source to the file `output`, in the format of its extension or else `to`.

    With no `output`, the result's `data` is all there is. A network keeps its neurons where the
    format has neurons, and a table that goes to a netlist format becomes plain gates.
    """
    form = writable_format("the result", to) if output is None else check_target(output, to)
    specification = load(source, **options)
    data = form.write(specification)
    if output is not None:
        write_atomically(output, data)
    notes = []
    keeps = form.name == "json" if specification.is_sequential else form.dont_cares
    if not keeps and specification.dont_cares:
        notes.append(f"{form.name} cannot hold the don't-cares, so those rows now have fixed values")
    if not form.names and specification.named:
        notes.append(f"{form.name} has no names, so ports keep only their order")
    return Conversion(form.name, data, tuple(notes))
