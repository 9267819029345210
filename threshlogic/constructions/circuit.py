"""A network that constructions add to, with the claims that will prove them."""

from __future__ import annotations

from collections.abc import Sequence

from threshlogic.evidence.steps.cones import Diagrams
from threshlogic.evidence.steps.flat import Flat
from threshlogic.evidence.steps.sums import Block, Cone, Extended, Identity, SumStage


class Circuit(Extended):
    """Works in literals: twice a signal, plus one if inverted."""

    def __init__(self, flat: Flat, levels: Sequence[int] = ()) -> None:
        super().__init__(flat)
        self.levels = list(levels) or [0] * flat.signal_count  # when each signal is expected
        self._diagrams = Diagrams(self.gate)
        self.cones: list[Cone] = []
        self.identities: list[Identity] = []

    def level(self, literal: int) -> int:
        return self.levels[literal >> 1]

    def fanins(self, signal: int) -> list[int]:
        gate = self.gate(signal)
        return [literal >> 1 for literal in gate.literals] if gate else []

    def add(self, block: Block) -> range:
        start = max([self.levels[literal >> 1] for literal in block.literals], default=0)
        self.levels += range(start + block.width, start, -1)
        return super().add(block)

    def neuron(self, literals: Sequence[int], weights: Sequence[int], threshold: int) -> int:
        return self.add(Block(tuple(literals), tuple(weights), 1 - threshold, 1))[0]

    def counter(self, literals: Sequence[int], weights: Sequence[int], constant: int = 0) -> range:
        """The bits of a sum with no negative part, low bit first."""
        width = max(1, (constant + sum(weights)).bit_length())
        return self.add(Block(tuple(literals), tuple(weights), constant, width))

    def claim(self, *cones: Cone) -> bool:
        """Make some claims if all of them hold. Their leaves may turn out to be no cut."""
        holds = all(self._diagrams.equal(cone.old, cone.new, cone.leaves, {}) for cone in cones)
        self.cones += cones * holds
        return holds

    def cost(self, literal: int) -> int:
        """How many added neurons a literal needs."""
        found, stack = set(), [literal >> 1]
        while stack:
            if (signal := stack.pop()) >= self.old_count and signal not in found:
                found.add(signal)
                stack += self.fanins(signal)
        return len(found)

    def stage(self) -> SumStage:
        return SumStage(self.blocks, self.cones, self.identities)
