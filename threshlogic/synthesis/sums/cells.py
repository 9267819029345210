"""Cover a network with full and half adders, in any polarity, and plain gates between them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from itertools import product

import numpy as np

from threshlogic.constructions.circuit import Circuit
from threshlogic.synthesis.sums.cuts import Cuts

UNUSED = 0


def _table(flips: tuple[int, ...], counts: tuple[int, ...]) -> int:
    """The table that is true where so many leaves differ from their flips."""
    return sum((sum(row >> at & 1 ^ x for at, x in enumerate(flips)) in counts) << row for row in range(8))


# For each table, the inversions of the leaves and of the root that make it a sum or a carry.
SUMS = {_table((0,) * n, (1, 3)) ^ 255 * flip: flip for n in (2, 3) for flip in (0, 1)}
MAJORITIES = {_table(flips, (2, 3)): (flips, 0) for flips in product((0, 1), repeat=3)}
ANDS = {
    _table(flips, (2,)) ^ 255 * flip: (flips, flip) for flips in product((0, 1), repeat=2) for flip in (0, 1)
}
CARRIES = MAJORITIES | ANDS


@dataclass(eq=False, slots=True)
class Cell:
    """Two or three literals that add up to `sum` and twice `carry`. One of these may be UNUSED."""

    inputs: tuple[int, ...]
    sum: int
    carry: int

    @property
    def outputs(self) -> list[int]:
        return [literal >> 1 for literal in (self.sum, self.carry) if literal]

    @property
    def leaves(self) -> list[int]:
        return [literal >> 1 for literal in self.inputs]


@dataclass
class Cover:
    cells: list[Cell]  # in topological order
    gates: dict[int, list[int]]  # the fan-ins of the other neurons that are needed
    uses: list[int]  # for each signal, how many cells, gates and outputs read it


Shape = tuple[tuple[int, ...], int]  # leaves and table


def find_cover(circuit: Circuit, cuts: Cuts, sinks: list[int]) -> Cover:
    sums, carries = _shapes(cuts)
    uses, gates = [0] * circuit.old_count, {}
    for sink in sinks:
        uses[sink] += 1
    found: defaultdict[tuple[int, ...], list[tuple[int, int]]] = defaultdict(list)
    for signal in reversed(range(circuit.first, circuit.old_count)):
        if not uses[signal]:
            continue
        if shape := sums.get(signal) or carries.get(signal):
            found[shape[0]].append((signal, shape[1]))
            reads = list(shape[0])
        else:
            reads = gates[signal] = circuit.fanins(signal)
        for read in reads:
            uses[read] += 1
    cells = []
    for leaves, roots in found.items():
        made = _cells(leaves, roots, uses)
        for leaf in leaves:
            uses[leaf] += len(made) - len(roots)
        cells += made
    cells.sort(key=lambda cell: min(cell.outputs))
    return Cover(cells, gates, uses)


def _shapes(cuts: Cuts) -> tuple[dict[int, Shape], dict[int, Shape]]:
    """The cut by which each neuron is best seen as a sum, or as a carry."""
    is_sum, is_majority = np.isin(cuts.table, list(SUMS)), np.isin(cuts.table, list(MAJORITIES))
    is_half = is_sum & np.isin(cuts.table, [_table((0, 0), (1,)), _table((0, 0), (0, 2))])
    is_carry = is_majority | np.isin(cuts.table, list(ANDS))

    def shapes(*worst_first: np.ndarray) -> dict[int, Shape]:
        return {root: (leaves, table) for x in worst_first for root, leaves, table in cuts.where(x).rows()}

    return (
        shapes(is_sum & ~is_half, is_half, is_sum & np.isin(cuts.key, cuts.key[is_majority])),
        shapes(
            is_majority, *[is_carry & np.isin(cuts.key, cuts.key[x]) for x in (is_half, is_sum & ~is_half)]
        ),
    )


def _cells(leaves: tuple[int, ...], roots: list[tuple[int, int]], uses: list[int]) -> list[Cell]:
    """Pair off the sums and carries of the same leaves."""
    sums = [2 * signal + SUMS[table] for signal, table in roots if table in SUMS]
    cells = []
    for signal, table in roots:
        if table in CARRIES:
            flips, flip = CARRIES[table]
            inputs = tuple([2 * leaf + x for leaf, x in zip(leaves, flips)])
            cells.append(Cell(inputs, sums.pop() ^ sum(flips) & 1 if sums else UNUSED, 2 * signal + flip))
    return cells + [Cell(tuple([2 * leaf for leaf in leaves]), literal, UNUSED) for literal in sums]
