"""Ports for a table that came without names."""

from __future__ import annotations

from collections.abc import Sequence

from threshlogic.errors import InputError
from threshlogic.formats.options import ReadOptions
from threshlogic.logic.bits import Bits
from threshlogic.logic.names import default_inputs, default_outputs
from threshlogic.logic.table import TruthTable
from threshlogic.network.specification import Specification


def port_names(inputs: int, outputs: int, options: ReadOptions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names in the options, or else ours."""
    return (
        _counted(options.get("inputs"), inputs, "input") or default_inputs(inputs),
        _counted(options.get("outputs"), outputs, "output") or default_outputs(outputs),
    )


def _counted(names: Sequence[str] | None, count: int, kind: str) -> tuple[str, ...]:
    if names and len(names) != count:
        raise InputError(f"--{kind}s gives {len(names)} names, but the table has {count}")
    return tuple(names or ())


def unnamed(values: Bits, options: ReadOptions) -> Specification:
    """The specification of an (outputs, 2^inputs) array."""
    inputs, outputs = port_names(values.shape[1].bit_length() - 1, len(values), options)
    return Specification(TruthTable(inputs, outputs, values), named=bool(options.get("inputs")))
