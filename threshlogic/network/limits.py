"""Hard limits on a network, and the one check of them."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from threshlogic.errors import InputError
from threshlogic.network.metrics import Metrics
from threshlogic.network.neuron import Neuron


@dataclass(frozen=True)
class Limits:
    """None means no limit. `max_weight` bounds the magnitude of weights, not of thresholds."""

    max_fanin: int | None = None
    max_weight: int | None = None
    max_depth: int | None = None

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if value is not None and (type(value) is not int or value < 1):
                raise InputError(f"{name} must be a whole number of at least 1, got {value!r}")

    def allows(self, neuron: Neuron) -> bool:
        """Whether one neuron is within the limits on fan-in and weight."""
        if self.max_fanin is not None and len(neuron.fanins) > self.max_fanin:
            return False
        return self.max_weight is None or max(map(abs, neuron.weights), default=0) <= self.max_weight

    def violations(self, metrics: Metrics) -> list[str]:
        """A phrase for each limit that a network with these figures breaks."""
        figures = [
            ("fan-in", metrics.max_fanin, self.max_fanin),
            ("weight", metrics.max_weight, self.max_weight),
            ("depth", metrics.depth, self.max_depth),
        ]
        return [f"{name} {has} exceeds {most}" for name, has, most in figures if most and has > most]
