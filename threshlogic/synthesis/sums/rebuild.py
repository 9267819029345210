"""Rebuild each tree of adders as wide as the limits allow, and prove it by its linear identity."""

from __future__ import annotations

from threshlogic.constructions.circuit import Circuit
from threshlogic.constructions.heap import Heap
from threshlogic.evidence.steps.sums import Cone, Identity
from threshlogic.network.limits import Limits
from threshlogic.synthesis.draft import Draft
from threshlogic.synthesis.legalise import legalised
from threshlogic.synthesis.sums.cells import Cell, find_cover
from threshlogic.synthesis.sums.cuts import small_cuts
from threshlogic.synthesis.sums.trees import Tree, in_order


def rebuilt(draft: Draft) -> list[Draft]:
    """Starting points with better arithmetic, within the limits on fan-in and weight. There may be none."""
    circuit = Circuit(draft.flat)
    cover = find_cover(circuit, small_cuts(draft), draft.flat.sinks.tolist())
    if not cover.cells:
        return []
    for part in in_order(cover, circuit.first):
        if isinstance(part, Tree):
            _rebuild(circuit, part, draft.job.limits)
        else:
            circuit.levels[part] = 1 + max([circuit.levels[x] for x in cover.gates[part]], default=0)
    return [legalised(draft.after(circuit.stage()))]


def _as_counter(circuit: Circuit, cell: Cell) -> range:
    bits, leaves = circuit.counter(cell.inputs, (1,) * len(cell.inputs)), cell.leaves
    for old, new in zip((cell.sum, cell.carry), bits):
        if old:
            circuit.cones.append(Cone(old, new, leaves))
            circuit.levels[old >> 1] = circuit.level(new)
    return bits


def _rebuild(circuit: Circuit, tree: Tree, limits: Limits) -> None:
    bits = {cell: _as_counter(circuit, cell) for cell, _, _ in reversed(tree.cells)}
    if len(bits) == 1:
        return
    low = min(place for _, place, _ in tree.cells)
    results = {place - low: result for place, result in tree.results.items()}
    olds = {place: x >> 1 for place, (cell, bit, _) in results.items() if (x := (cell.sum, cell.carry)[bit])}
    heap = Heap(circuit, limits, tree.top - low + 1, olds)
    heap.add((x, (-1) ** negated << place - low) for (_, x), (place, negated) in tree.inputs.items())
    heap.add((1, (-1) ** negated << place - low) for place, negated in tree.ones)
    old = [0] * heap.width
    for place, (cell, bit, negated) in results.items():
        old[place] = bits[cell][bit] ^ negated
        heap.constant += negated << place
    new = heap.total()
    counters = [
        (bits[cell][0] >> 1, -((-1) ** negated) << place - low) for cell, place, negated in tree.cells
    ]
    circuit.identities.append(Identity(counters + heap.counters, old, new))
    for place, signal in olds.items():
        circuit.levels[signal] = circuit.level(new[place])
