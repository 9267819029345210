"""What a whole network asks of hardware: its figures, its tolerance and its physical thresholds."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from itertools import zip_longest

from threshlogic.network.limits import Limits, layer_fault
from threshlogic.network.metrics import fanouts, relays
from threshlogic.network.network import Network
from threshlogic.network.rails import rails
from threshlogic.network.tolerance import is_safe, physical_threshold, tolerance_of


@dataclass(frozen=True)
class Hardware:
    """What a network asks of hardware, beyond its `Metrics`."""

    max_threshold: int
    max_fanout: int
    relays: int
    latency: int | None  # in ticks, where each neuron takes one; None unless it is layered and has no delay
    rails: tuple[str, ...]  # the inputs that carry the inverse of another
    tolerance: Fraction | None  # None if there is no neuron
    weakest_neuron: str | None

    @classmethod
    def of(cls, network: Network) -> Hardware:
        name, tolerance = weakest_neuron(network) or (None, None)
        return cls(
            max_threshold=max((abs(neuron.threshold) for neuron in network.neurons), default=0),
            max_fanout=max(fanouts(network)),
            relays=relays(network),
            latency=None if network.delays or layer_fault(network) else network.metrics.depth,
            rails=rails(network.inputs),
            tolerance=tolerance,
            weakest_neuron=name,
        )


def hardware_under(limits: Limits, network: Network | None) -> Hardware | None:
    """The figures of a result, if its limits go beyond fan-in, weight and depth."""
    return None if network is None or limits == limits.envelope else Hardware.of(network)


def with_physical(network: Network, tolerance: Fraction | None) -> Network:
    """The network with a safe physical threshold for each neuron, if it is to have a tolerance."""
    if tolerance is None:
        return network
    physical = [physical_threshold(neuron, tolerance) for neuron in network.neurons]
    safe = [value for value in physical if value is not None]
    assert len(safe) == len(physical)
    return Network(network.inputs, network.neurons, network.outputs, network.delays, network.labels, safe)


def weakest_neuron(network: Network) -> tuple[str, Fraction] | None:
    """The name and the tolerance of the first neuron that tolerates least, if there is a neuron.

    Neurons count with their physical thresholds, or if the network has none, with the best possible.
    """
    weakest = None
    for signal, (neuron, physical) in enumerate(zip_longest(network.neurons, network.physical)):
        if weakest is None or (weakest[1] and not is_safe(neuron, weakest[1], physical)):
            weakest = network.names[network.first_neuron + signal], tolerance_of(neuron, physical)
    return weakest
