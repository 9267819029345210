"""What there is to draw: threshold neurons, some of which stand for products or radial neurons."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from threshlogic.network.composition import cone
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.network.specification import Specification
from threshlogic.network.variants import Radial


@dataclass(frozen=True)
class Scene:
    network: Network
    products: frozenset[str]  # the names of the neurons that only multiply
    radials: Mapping[str, Radial]

    @classmethod
    def of(cls, specification: Specification) -> Scene:
        network, variant = specification.network, specification.variant
        if variant is None:
            return cls(network, frozenset(), {})
        named = zip(variant.names[network.first_neuron :], variant.neurons)
        radials = {name: neuron for name, neuron in named if isinstance(neuron, Radial)}
        return cls(network, frozenset(network.names).difference(variant.names), radials)

    def cone(self, *outputs: str) -> Scene:
        """Only what some outputs depend on. Neurons keep their names."""
        whole = self.network
        labels = whole.names[whole.first_neuron :]
        labelled = Network(whole.inputs, whole.neurons, whole.outputs, whole.delays, labels)
        return replace(self, network=cone(labelled, *outputs))

    def kind(self, signal: int) -> str:
        network = self.network
        if signal < FIRST_INPUT:
            return "constant"
        if signal < network.first_neuron:
            return "input" if signal < FIRST_INPUT + len(network.inputs) else "delay"
        name = network.names[signal]
        return "product" if name in self.products else "radial" if name in self.radials else "neuron"

    def reads(self, signal: int) -> tuple[int, ...]:
        """A neuron's fan-ins, or a delay's source."""
        place = signal - self.network.first_neuron
        if place >= 0:
            return self.network.neurons[place].fanins
        return (self.network.delays[place].source,) if self.kind(signal) == "delay" else ()

    @property
    def caption(self) -> str:
        """Such as `2 inputs, 2 neurons, 5 wires, 1 output`."""
        network = self.network
        products = len(self.products.intersection(network.names))
        counts = {
            "input": len(network.inputs),
            "product": products,
            "neuron": len(network.neurons) - products,
            "delay": len(network.delays),
            "wire": network.metrics.wires,
            "output": len(network.outputs),
        }
        return ", ".join(f"{count:,} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count)
