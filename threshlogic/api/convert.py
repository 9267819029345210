"""`convert`: change a source's format, but not its structure."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from typing import Unpack

from threshlogic.api.variants import check_kind
from threshlogic.errors import InputError
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.registry import Format
from threshlogic.formats.sources import Source, load
from threshlogic.formats.targets import check_sources_survive, check_target, writable_format, write_atomically
from threshlogic.network.specification import Specification
from threshlogic.network.variants import Kind, variant_of


@dataclass(frozen=True)
class Conversion:
    format: str
    data: bytes
    notes: tuple[str, ...]  # how the source was read, and what the format could not keep


def convert(
    source: Source,
    output: str | os.PathLike[str] | None = None,
    *,
    to: str | None = None,
    neuron: Kind | None = None,
    **options: Unpack[ReadOptions],
) -> Conversion:
    """Write a source to the file `output`, in the format of its extension or else `to`.

    With no `output`, the result's `data` is all there is. A network keeps its neurons where the
    format has neurons, and a table that goes to a netlist format becomes plain gates. `neuron`
    replaces each neuron by its exact twin of that kind; a product's twin is an AND.
    """
    form = writable_format("the result", to) if output is None else check_target(output, to)
    check_sources_survive([source], [output])
    specification = load(source, **options)
    if neuron is not None:
        check_kind(neuron)
        if neuron != "threshold" and not form.variants:
            raise InputError(f"{form.name} cannot hold {neuron} neurons; .json can")
        specification = _in_kind(specification, neuron)
    data = form.write(specification)
    if output is not None:
        write_atomically(output, data)
    notes = [*specification.notes, *lowering_notes(specification, form)]
    keeps = form.name == "json" if specification.is_sequential else form.dont_cares
    if not keeps and specification.dont_cares:
        notes.append(f"{form.name} cannot hold the don't-cares, so those rows now have fixed values")
    if not form.names and specification.named:
        notes.append(f"{form.name} has no names, so ports keep only their order")
    return Conversion(form.name, data, tuple(notes))


def lowering_notes(specification: Specification, form: Format) -> list[str]:
    if specification.physical and not form.physical:
        return [f"{form.name} cannot hold the physical thresholds that the tolerance rests on; .json can"]
    if specification.variant is None or form.variants:
        return []
    return [
        f"{form.name} has no {specification.variant.kind} neurons, so they were lowered to threshold ones"
    ]


def _in_kind(specification: Specification, kind: Kind) -> Specification:
    if kind == "threshold":
        return replace(specification, variant=None)
    if specification.variant and specification.variant.kind == kind:
        return specification
    variant = variant_of(specification.network, kind)
    exdc, notes = specification.dont_cares, specification.notes
    if specification.physical:
        notes += (f"{kind} neurons have no physical thresholds",)
    return replace(specification, logic=variant.lowered, exdc=exdc, notes=notes, variant=variant)
