"""A network's data without its methods, for the modules that those methods call."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from threshlogic.network.neuron import FIRST_INPUT, Delay, Neuron


@dataclass(frozen=True, eq=False, repr=False)
class Parts:
    inputs: tuple[str, ...]
    neurons: tuple[Neuron, ...]
    outputs: Mapping[str, int]
    delays: tuple[Delay, ...]
    labels: tuple[str | None, ...]  # empty, or one for each neuron
    physical: tuple[Fraction, ...] = ()  # likewise: the thresholds to build, which leave room for error

    @property
    def first_neuron(self) -> int:
        """The signal of `neurons[0]`."""
        return FIRST_INPUT + len(self.inputs) + len(self.delays)

    @property
    def signal_count(self) -> int:
        return self.first_neuron + len(self.neurons)

    @property
    def sinks(self) -> list[int]:
        """The signals that the outputs read, then those that the delays read."""
        return [*self.outputs.values(), *(delay.source for delay in self.delays)]
