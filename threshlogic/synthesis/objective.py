"""Which of two networks is the better one."""

from __future__ import annotations

from threshlogic.network.limits import Limits
from threshlogic.network.metrics import Metrics

OBJECTIVES = {
    "neurons": ("neurons", "depth", "weight_sum"),
    "depth": ("depth", "neurons", "weight_sum"),
    "wires": ("wires", "neurons", "depth", "weight_sum"),
    "weights": ("weight_sum", "neurons", "depth"),
}
"""The figures that each objective compares, in order."""


def rank(metrics: Metrics, objective: str, limits: Limits) -> tuple[int, ...]:
    """A sort key, lowest for the best. Being too deep counts before all else."""
    excess = max(0, metrics.depth - limits.max_depth) if limits.max_depth else 0
    return excess, *(getattr(metrics, figure) for figure in OBJECTIVES[objective])
