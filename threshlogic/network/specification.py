"""What any source is once it has been read: a network or a table, with its don't-cares."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from threshlogic.errors import InputError
from threshlogic.logic.bits import Bits
from threshlogic.logic.table import DONT_CARE, CubeTable, TruthTable
from threshlogic.network.composition import cut_delays
from threshlogic.network.lowering import where_equal
from threshlogic.network.network import Network
from threshlogic.network.neuron import Delay
from threshlogic.network.simulation import truth_table
from threshlogic.network.variants import VariantNetwork


@dataclass(frozen=True, eq=False)
class Specification:
    """Where there are delays, `exdc` has the same ones. They read the state of `logic`, and their sources
    fire where its next state is a don't-care. After such a tick, nothing more is specified.
    """

    logic: Network | TruthTable | CubeTable
    exdc: Network | None = None  # for a network: one with the same ports that fires on its don't-cares
    named: bool = True  # False where the format has no port names, so that ours are made up
    notes: tuple[str, ...] = ()  # what the user should know about how the source was read
    variant: VariantNetwork | None = None  # the sigma-pi or radial neurons that `logic` was lowered from

    def __post_init__(self) -> None:
        if self.variant and self.variant.lowered is not self.logic:  # `replace` has changed the logic
            object.__setattr__(self, "variant", None)
        if self.exdc and (self.exdc.inputs, tuple(self.exdc.outputs)) != (self.inputs, self.outputs):
            raise InputError("the network of don't-cares must have the same inputs and outputs")
        if self.exdc and [d.name for d in self.exdc.delays] != [d.name for d in self.network.delays]:
            raise InputError("the network of don't-cares must have the same delays")

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.logic.inputs

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(self.logic.outputs)

    @property
    def is_sequential(self) -> bool:
        return bool(self.delays)

    @property
    def delays(self) -> tuple[Delay, ...]:
        return self.logic.delays if isinstance(self.logic, Network) else ()

    @property
    def physical(self) -> tuple[Fraction, ...]:
        return self.logic.physical if isinstance(self.logic, Network) else ()

    def without_delays(self) -> Specification:
        """The logic of one tick: each delay `q` becomes an input `q` and an output `next(q)`."""
        if not self.is_sequential:
            return self
        return replace(self, logic=cut_delays(self.network), exdc=self.exdc and cut_delays(self.exdc))

    @cached_property
    def network(self) -> Network:
        """A network that meets the specification. A table's don't-cares become 0."""
        return self.logic if isinstance(self.logic, Network) else where_equal(self.logic, 1)

    @cached_property
    def dont_cares(self) -> Network | None:
        """A network with the same ports that fires on the don't-cares, or None if there are none."""
        if isinstance(self.logic, Network):
            return self.exdc
        unlisted = isinstance(self.logic, CubeTable) and self.logic.default == DONT_CARE
        return where_equal(self.logic, DONT_CARE) if unlisted or DONT_CARE in self.logic.values else None

    @cached_property
    def table(self) -> TruthTable:
        """Every row. Refused where there are delays, or too many inputs."""
        if isinstance(self.logic, TruthTable):
            return self.logic
        if isinstance(self.logic, CubeTable):
            return self.logic.dense()
        if self.is_sequential:
            raise InputError("a network with delays has no truth table; --cut-latches turns them into ports")
        table = truth_table(self.logic)
        if self.exdc is None:
            return table
        values = np.where(truth_table(self.exdc).values, np.uint8(DONT_CARE), table.values)
        return TruthTable(table.inputs, table.outputs, values)

    def evaluate_batch(self, rows: Bits) -> Bits:
        """The (rows, outputs) values, each 0, 1 or DONT_CARE, on (rows, inputs) bits."""
        values = self.logic.evaluate_batch(rows)
        if self.exdc is None:
            return values
        return np.where(self.exdc.evaluate_batch(rows), np.uint8(DONT_CARE), values)
