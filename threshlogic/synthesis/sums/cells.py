"""Cover a network with full and half adders, in any polarity, and plain gates between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from threshlogic.constructions.circuit import Circuit
from threshlogic.evidence.steps.cones import normal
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
_XOR = _table((0, 0), (1,))
CARRIES = MAJORITIES | ANDS


@dataclass(eq=False, slots=True)
class Cell:
    """Two or three literals that add up to `sum` and twice `carry`. One of these may be UNUSED."""

    inputs: tuple[int, ...]
    sum: int
    carry: int
    cuts: tuple[Sequence[int], ...]  # the signals over which that shows, for the sum and the carry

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
Roots = defaultdict[tuple[int, ...], list[tuple[int, int]]]  # for some leaves, each neuron and its table


def count_signs(cuts: Cuts) -> int:
    """How many neurons are a sum or a majority."""
    return len(np.unique(cuts.root[np.isin(cuts.table, [*SUMS, *MAJORITIES])]))


def find_cover(circuit: Circuit, cuts: Cuts, sinks: list[int]) -> Cover:
    sums, carries = _shapes(cuts)
    ands: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    for signal, (leaves, _) in carries.items():
        ands[leaves].append(signal)
    uses, gates = [0] * circuit.old_count, {}
    for sink in sinks:
        uses[sink] += 1
    found: Roots = defaultdict(list)
    for signal in reversed(range(circuit.first, circuit.old_count)):
        if not uses[signal]:
            continue
        shape, carry = sums.get(signal), carries.get(signal)
        # A carry may be the XOR of two that exclude each other. It is a sum only if their AND is read.
        if not shape or (
            carry and len(carry[0]) > len(shape[0]) and not any(uses[x] for x in ands[shape[0]])
        ):
            shape = carry
        if shape:
            found[shape[0]].append((signal, shape[1]))
        else:
            gates[signal] = circuit.fanins(signal)
        for read in shape[0] if shape else gates[signal]:
            uses[read] += 1
    wider = _share_halves(found, uses)
    cells = []
    for leaves, roots in found.items():
        made = _cells(leaves, roots, wider)
        for leaf in leaves:
            uses[leaf] += len(made) - len(roots)
        cells += made
    cells += _first_carries(circuit, cells, gates, uses)
    cells.sort(key=lambda cell: min(cell.outputs))
    return Cover(cells, gates, uses)


def _shapes(cuts: Cuts) -> tuple[dict[int, Shape], dict[int, Shape]]:
    """The cut by which each neuron is best seen as a sum, or as a carry."""
    is_sum, is_majority = np.isin(cuts.table, list(SUMS)), np.isin(cuts.table, list(MAJORITIES))
    is_half = np.isin(cuts.table, [_XOR, _XOR ^ 255])
    is_carry = is_majority | np.isin(cuts.table, list(ANDS))

    def shapes(*worst_first: np.ndarray) -> dict[int, Shape]:
        return {root: (leaves, table) for x in worst_first for root, leaves, table in cuts.where(x).rows()}

    return (
        shapes(is_sum & ~is_half, is_half, is_sum & np.isin(cuts.key, cuts.key[is_majority])),
        shapes(
            is_majority, *[is_carry & np.isin(cuts.key, cuts.key[x]) for x in (is_half, is_sum & ~is_half)]
        ),
    )


def _share_halves(found: Roots, uses: list[int]) -> dict[int, tuple[int, ...]]:
    """Let each sum of three with no carry read an earlier sum of two of them. Returns their old leaves."""
    wider = {}
    for leaves, roots in list(found.items()):
        root, table = roots[0]
        for third in leaves if len(leaves) == 3 and len(roots) == 1 and table in SUMS else ():
            pair = tuple([leaf for leaf in leaves if leaf != third])
            half, half_table = next((x for x in found.get(pair, ()) if x[1] in SUMS), (root, 0))
            if third != half < root and half not in wider:
                found[min(half, third), max(half, third)].append(
                    (root, _XOR ^ 255 * (SUMS[table] ^ SUMS[half_table]))
                )
                del found[leaves]
                wider[root] = leaves
                uses[half] += 1
                for leaf in pair:
                    uses[leaf] -= 1
                break
    return wider


def _first_carries(
    circuit: Circuit, cells: list[Cell], gates: dict[int, list[int]], uses: list[int]
) -> list[Cell]:
    """Turn the ANDs and ORs at which chains of carries start into cells."""
    made = []
    for leaf in [leaf for cell in cells if not cell.sum for leaf in cell.leaves]:
        gate = circuit.gate(leaf) if leaf in gates and uses[leaf] == 1 else None
        if gate and (gate := normal(gate)).weights == (1, 1) and len(gates[leaf]) == 2:
            flip = int(gate.threshold == 1)
            made.append(
                Cell(
                    tuple([x ^ flip for x in gate.literals]), UNUSED, 2 * leaf + flip, (gates.pop(leaf),) * 2
                )
            )
    return made


def _cells(
    leaves: tuple[int, ...], roots: list[tuple[int, int]], wider: dict[int, tuple[int, ...]]
) -> list[Cell]:
    """Pair off the sums and carries of the same leaves."""
    sums = [(2 * signal + SUMS[table], wider.get(signal, leaves)) for signal, table in roots if table in SUMS]
    cells = []
    for signal, table in roots:
        if table in CARRIES:
            flips, flip = CARRIES[table]
            inputs = tuple([2 * leaf + x for leaf, x in zip(leaves, flips)])
            literal, cut = sums.pop() if sums else (UNUSED, leaves)
            cells.append(Cell(inputs, literal and literal ^ sum(flips) & 1, 2 * signal + flip, (cut, leaves)))
    inputs = tuple([2 * leaf for leaf in leaves])
    return cells + [Cell(inputs, literal, UNUSED, (cut, leaves)) for literal, cut in sums]
