"""Rebuild each tree of adders as wide as the limits allow, and prove it by its linear identity."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from threshlogic.budget import Deadline
from threshlogic.constructions.circuit import Circuit
from threshlogic.constructions.lookahead import summed
from threshlogic.evidence.steps.sums import Cone, Identity, Relation
from threshlogic.network.limits import Limits
from threshlogic.synthesis.draft import Draft
from threshlogic.synthesis.legalise import due_level, legalised
from threshlogic.synthesis.sums.cells import Cell, Cover
from threshlogic.synthesis.sums.comparisons import fold_comparisons
from threshlogic.synthesis.sums.counts import MOST_BITS, Count, whole_counter
from threshlogic.synthesis.sums.deepening import Deepening, Liveness, Terms
from threshlogic.synthesis.sums.equalities import add_equalities
from threshlogic.synthesis.sums.trees import Tree, in_order
from threshlogic.synthesis.sums.uncovering import uncovered
from threshlogic.synthesis.sums.words import broken_words

_NARROW = Limits(4, 2)  # full adders have the fewest wires and the least weights
_GATES_PER_LEVEL = 3  # roughly how much shallower plain gates become
_LARGE = 4  # a tree of so many cells is followed through disguised adders, and into comparisons


@dataclass
class Sum:
    """Weighted literals that add up to some old bits, modulo 2^width, and why they do."""

    terms: Terms
    old: list[int]  # literals, low bit first
    wanted: dict[int, int]  # by place, the signals among them that the network reads
    counters: list[tuple[int, int]] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    whole: range | None = None  # one counter for all of it, where that is small and never wraps


def rebuilt(draft: Draft) -> list[Draft]:
    """Starting points with better arithmetic, within the limits on fan-in and weight. There may be none."""
    if (found := uncovered(draft)) is None:
        return []
    draft, circuit, cover = found
    parts = list(in_order(cover, circuit.first))
    trees = [part for part in parts if isinstance(part, Tree)]
    sums = {tree: _sum_of(circuit, tree) for tree in trees}
    sums = {tree: total for tree, total in sums.items() if len(tree.cells) > 1}
    words = _extend(draft, circuit, cover, sums)
    for part in parts:
        if isinstance(part, Tree) and part in sums:
            _build(circuit, sums[part], draft)
        else:
            _estimate_levels(circuit, cover, part)
    for total in words:
        _build(circuit, total, draft)
    counts = [Count.of_word(total.old, total.whole) for total in sums.values() if total.whole]
    fold_comparisons(circuit, cover, counts, draft.flat.sinks.tolist())
    alone = [tree.cells[0][0] for tree in trees if len(tree.cells) == 1]
    xors = [cell for cell in alone if len(cell.inputs) == 2 and not cell.carry]
    add_equalities(circuit, cover, xors, draft.job.limits)
    return [] if draft.job.deadline.passed else [legalised(draft.after(circuit.stage()))]


def _extend(draft: Draft, circuit: Circuit, cover: Cover, sums: dict[Tree, Sum]) -> list[Sum]:
    """Follow the larger sums further down, and drop those that they take in. Returns sums of outputs."""
    large = [tree for tree in reversed(sums) if len(tree.cells) >= _LARGE]
    if not large:
        return []
    sinks, deadline = draft.flat.sinks.tolist(), draft.job.deadline
    live = Liveness(circuit, cover, sinks)
    words, reads = [], _later_reads(cover, sums)
    for word in broken_words(large, sinks, live):
        if total := _word_sum(circuit, live, word, reads, deadline):
            words.append(total)
    for tree in large:
        _deepen(circuit, live, sums[tree], deadline)
    for tree, total in list(sums.items()):
        if not any(live.references[signal] for signal in tree.outputs):
            del sums[tree]
        elif len(tree.cells) >= _LARGE and 1 < len(total.old) <= MOST_BITS and all(total.old):
            total.whole = whole_counter(circuit, total.terms, len(total.old))
    return words


def _estimate_levels(circuit: Circuit, cover: Cover, part: Tree | int) -> None:
    if isinstance(part, int):
        circuit.levels[part] = 1 + max([circuit.levels[x] for x in cover.gates[part]], default=0)
        return
    for cell, _, _ in reversed(part.cells):
        for up, signal in enumerate(reversed(cell.outputs), 1):
            circuit.levels[signal] = up + max(map(circuit.level, cell.inputs))


def _sum_of(circuit: Circuit, tree: Tree) -> Sum:
    """Put a tree's cells into the form of counters, and add up their equations."""
    low = min(place for _, place, _ in tree.cells)
    bits = {cell: _as_counter(circuit, cell) for cell, _, _ in reversed(tree.cells)}
    terms = [(literal, *weight) for (_, literal), weight in tree.inputs.items()]
    terms += [(1, *weight) for weight in tree.ones]
    terms += [(1, place, 0) for place, (_, _, negated) in tree.results.items() if negated]
    old = [0] * (tree.top - low + 1)
    for place, (cell, bit, negated) in tree.results.items():
        old[place - low] = tree.result(place) or bits[cell][bit] ^ negated
    return Sum(
        [(literal, (-1) ** negated << place - low) for literal, place, negated in terms],
        old,
        {place - low: literal >> 1 for place in tree.results if (literal := tree.result(place))},
        [(bits[cell][0] >> 1, -((-1) ** negated) << place - low) for cell, place, negated in tree.cells],
    )


def _as_counter(circuit: Circuit, cell: Cell) -> range:
    bits = circuit.counter(cell.inputs, (1,) * len(cell.inputs))
    circuit.cones += [Cone(*claim) for claim in zip((cell.sum, cell.carry), bits, cell.cuts) if claim[0]]
    return bits


def _deepen(circuit: Circuit, live: Liveness, total: Sum, deadline: Deadline) -> None:
    outputs = total.wanted.values()
    if any(live.references[signal] for signal in outputs) and live.cut.isdisjoint(outputs):
        deepening = Deepening(circuit, live, total.terms, len(total.old))
        live.replace(outputs, deepening.signals)
        deepening.run(deadline)
        if deepening.relations:
            total.terms, total.relations = deepening.terms(), deepening.relations


def _later_reads(cover: Cover, trees: Iterable[Tree]) -> dict[int, list[int]]:
    """What else each signal may read once it is a counter's bit."""
    reads = {cell.outputs[0]: cell.outputs[1:] for cell in cover.cells}
    for tree in trees:
        first, *others = tree.outputs
        reads |= {signal: [first, *reads.get(signal, ())] for signal in others}
        reads[first] = [*reads.get(first, ()), *others, *(literal >> 1 for _, literal in tree.inputs)]
    return reads


def _word_sum(
    circuit: Circuit, live: Liveness, word: list[int], reads: dict[int, list[int]], deadline: Deadline
) -> Sum | None:
    """What some bits spell, if it can be followed down to signals that will not depend on them."""
    wanted = {place: literal >> 1 for place, literal in enumerate(word) if literal >> 1 >= circuit.first}
    terms = [(literal, 1 << place) for place, literal in enumerate(word)]
    deepening = Deepening(circuit, live.only(wanted.values()), terms, len(word), bold=True)
    deepening.run(deadline)
    below, stack = set[int](), deepening.signals
    while stack:
        if (signal := stack.pop()) not in below:
            below.add(signal)
            stack += [*live.fanins[signal], *reads.get(signal, ())]
    if not below.isdisjoint(wanted.values()):
        return None
    live.replace(wanted.values(), deepening.signals)
    for signal in wanted.values():
        reads[signal] = [*reads.get(signal, ()), *deepening.signals]
    return Sum(deepening.terms(), word, wanted, relations=deepening.relations)


def _build(circuit: Circuit, total: Sum, draft: Draft) -> None:
    width, old, counters, relations = len(total.old), total.old, total.counters, total.relations
    if total.whole:
        new = [*total.whole, *[0] * width][:width]
        circuit.identities.append(Identity([*counters, (total.whole[0] >> 1, 1)], old, new, relations))
        old, counters, relations = new, [(total.whole[0] >> 1, -1)], []
    for literal, _ in total.terms:
        if literal >> 1 >= circuit.old_count:  # a product, added before its factors had their levels
            circuit.levels[literal >> 1] = 1 + max(circuit.levels[x] for x in circuit.fanins(literal >> 1))
    job = draft.job
    limits = job.limits if job.objective in ("neurons", "depth") else _NARROW
    after = int(draft.levels[1][list(total.wanted.values())].min()) // _GATES_PER_LEVEL
    new, cited = summed(circuit, limits, total.terms, width, total.wanted, due_level(job, after))
    circuit.identities.append(Identity(counters + cited, old, new, relations))
    for place, signal in total.wanted.items():
        circuit.levels[signal] = circuit.level(new[place])
