"""Undo the balancing of AND trees, which hides adders.

Optimisers for depth turn `x & (a & b)` into `(x & a) & b` even where `a & b` exists, so that a
carry is bypassed by its own readers. Here each tree is rebuilt from the pairs that exist anyway.
"""

from __future__ import annotations

from itertools import combinations

import numpy as np

from threshlogic.constructions.circuit import Circuit
from threshlogic.evidence.steps.flat import Flat
from threshlogic.evidence.steps.sums import Cone

_WIDEST = 10


def add_sharing(circuit: Circuit, flat: Flat) -> None:
    """Claim each tree of two-input ANDs that can be made from existing pairs."""
    pairs = _and_pairs(flat)
    existing = {pair: literal for literal, pair in pairs.items()}
    uses = np.bincount(np.concatenate([flat.arrays.source, flat.sinks]), minlength=flat.signal_count).tolist()
    inner = {x for pair in pairs.values() for x in pair if x in pairs and uses[x >> 1] == 1}
    for literal in inner:
        existing.pop(pairs[literal], None)
    for root, pair in pairs.items():
        if root in inner or inner.isdisjoint(pair):
            continue
        factors = list(pair)
        while len(factors) < _WIDEST and (found := inner.intersection(factors)):
            factors.remove(max(found))
            factors += pairs[max(found)]
        fewer, used = _paired(factors, existing, root)
        if used:
            leaves = [literal >> 1 for literal in factors if literal >> 1 not in used]
            new = fewer[0] if len(fewer) == 1 else circuit.neuron(fewer, [1] * len(fewer), len(fewer))
            circuit.cones.append(Cone(root, new, leaves))
            if len(fewer) == 2:
                existing.setdefault((fewer[0], fewer[1]), new)


def _and_pairs(flat: Flat) -> dict[int, tuple[int, int]]:
    """For each two-input AND or OR, the literal that is an AND, and its factors in rising order."""
    net = flat.arrays
    signals = np.flatnonzero(net.fanin_count == 2)
    edges = net.start[signals] + np.arange(2)[:, None]
    weights = net.weight[edges]
    need = net.threshold[signals] - np.minimum(weights, 0).sum(axis=0)
    plain = (np.abs(weights) == 1).all(axis=0) & (need >= 1) & (need <= 2)
    factors = np.sort((2 * net.source[edges] + (weights < 0) ^ (need == 1))[:, plain], axis=0)
    return dict(zip((2 * signals + (need == 1))[plain].tolist(), zip(*factors.tolist())))


def _paired(
    factors: list[int], existing: dict[tuple[int, int], int], root: int
) -> tuple[list[int], set[int]]:
    """Fewer factors with the same product, and the signals of the pairs that went into them."""
    left, used = set(factors), set()
    while pair := next((x for x in combinations(sorted(left), 2) if existing.get(x, root) != root), None):
        left = left - set(pair) | {existing[pair]}
        used.add(existing[pair] >> 1)
    return sorted(left), used
