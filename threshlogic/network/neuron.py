"""The parts of a network. They name each other by *signal*, a small integer.

Signals 0 and 1 are the constants. Then come a network's inputs, its delays and its neurons.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

FALSE = 0
TRUE = 1
FIRST_INPUT = 2


class Neuron(NamedTuple):
    """Fires when the weighted sum of its fan-ins is at least the threshold."""

    fanins: tuple[int, ...]
    weights: tuple[int, ...]
    threshold: int

    def fires(self, values: Sequence[int]) -> int:
        """0 or 1, given the value of every signal."""
        return int(sum(w for fanin, w in zip(self.fanins, self.weights) if values[fanin]) >= self.threshold)

    def complement(self) -> Neuron:
        """The neuron that fires exactly when this one does not."""
        return Neuron(self.fanins, tuple([-w for w in self.weights]), 1 - self.threshold)

    def sum_range(self) -> tuple[int, int]:
        """The least and the greatest weighted sum."""
        least = sum(w for w in self.weights if w < 0)
        return least, sum(self.weights) - least

    @property
    def weight_sum(self) -> int:
        return sum(map(abs, self.weights)) + abs(self.threshold)

    def inequality(self, names: Sequence[str]) -> str:
        """Text such as `a + b - 2*n1 >= 1`, given the name of every signal."""
        terms = [
            f"{'-' if w < 0 else '+'} {'' if abs(w) == 1 else f'{abs(w)}*'}{names[fanin]}"
            for fanin, w in zip(self.fanins, self.weights)
        ]
        text = " ".join(terms) or "+ 0"
        return f"{text[0].strip('+')}{text[2:]} >= {self.threshold}"


class Delay(NamedTuple):
    """Shows `initial` on the first tick, and from then on what `source` was one tick before."""

    name: str
    source: int
    initial: int = 0
