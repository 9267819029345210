"""`info`: describe a source as it stands, without compiling it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Unpack

import numpy as np

from threshlogic.formats.options import ReadOptions
from threshlogic.formats.sources import Source, load
from threshlogic.logic.table import DONT_CARE, CubeTable, TruthTable
from threshlogic.network.margins import Hardware
from threshlogic.network.metrics import Metrics


@dataclass(frozen=True)
class Info:
    kind: Literal["network", "table", "cubes"]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    dont_cares: bool
    delays: tuple[str, ...] = ()
    metrics: Metrics | None = None  # of a network
    rows: int | None = None  # those that a table lists
    ones: tuple[int, ...] | None = None  # for each output of a full table, its true rows
    neuron: str | None = None  # the kind, where they are not threshold neurons
    order: int | None = None  # of sigma-pi neurons
    terms: int | None = None
    hardware: Hardware | None = None  # of a network of threshold neurons


def info(source: Source, **options: Unpack[ReadOptions]) -> Info:
    """The ports and the figures of a source. Each gate of a netlist counts as a neuron."""
    specification = load(source, **options)
    logic, ports = specification.logic, (specification.inputs, specification.outputs)
    if isinstance(logic, TruthTable):
        ones = tuple(np.count_nonzero(logic.values == 1, axis=1).tolist())
        return Info("table", *ports, DONT_CARE in logic.values, rows=logic.values.shape[1], ones=ones)
    if isinstance(logic, CubeTable):
        dont_cares = logic.default == DONT_CARE or DONT_CARE in logic.values
        return Info("cubes", *ports, dont_cares, rows=len(logic.cubes))
    delays = tuple(delay.name for delay in logic.delays)
    metrics, facts = (specification.variant or logic).metrics, getattr(specification.variant, "facts", {})
    hardware = None if specification.variant else Hardware.of(logic)
    return Info(
        "network", *ports, specification.exdc is not None, delays, metrics, hardware=hardware, **facts
    )
