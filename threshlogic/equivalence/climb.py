"""Look for a difference where two nearly equal wide neurons part: at the edge of a threshold.

Random rows seldom land there, and clause learning is weak on wide sums. So 64 rows each take a random
walk, keeping the steps that bring one neuron's sum no further from its threshold.
"""

from __future__ import annotations

import numpy as np

from threshlogic.equivalence.patterns import Simulator
from threshlogic.evidence.miter import Miter
from threshlogic.evidence.pacing import Pace

_FLIPS = 2  # inputs changed in a step, on average


def climb(miter: Miter, signal: int, twin: int, steps: int, pace: Pace, rng: np.random.Generator) -> None:
    """Walk towards rows where a signal differs from the literal `twin`. Raises `GoalFires` on success."""
    simulator = Simulator(miter)
    flat, words = simulator.flat, simulator.patterns.words
    terms = slice(flat.start[signal], flat.start[signal + 1])
    rows = rng.random((len(miter.inputs), 64)) < 0.5
    distance = np.full(64, np.inf)
    pace.expect(steps * len(flat.literal))
    for step in range(steps):
        pace.progress("searching near a threshold", step / steps)
        trial = rows ^ (rng.random(rows.shape) < _FLIPS / len(rows))
        simulator.load(np.packbits(trial, axis=1).view(np.int64)[:, 0])
        simulator.run(pace)
        sums = flat.weight[terms] @ np.unpackbits(words[flat.literal[terms]].view(np.uint8)).reshape(-1, 64)
        alike = np.unpackbits((~words[[2 * signal]] ^ words[twin]).view(np.uint8))
        reached = alike * np.abs(sums - flat.need[signal] + 0.5)
        kept = reached <= distance
        rows[:, kept], distance[kept] = trial[:, kept], reached[kept]
