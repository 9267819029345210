"""Find logic that only compares a few counts with a constant, and let one neuron read their inputs.

However tangled, such logic is a function of the counts' bits, so its truth table shows what it is.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from threshlogic.constructions.circuit import Circuit
from threshlogic.evidence.steps.cones import Gate
from threshlogic.evidence.steps.sums import Cone, Identity
from threshlogic.logic.bits import counting_columns, unpack
from threshlogic.network.gates import lower
from threshlogic.synthesis.sums.cells import Cover
from threshlogic.synthesis.sums.counts import Count, unfinished_counts, whole_counter
from threshlogic.synthesis.sums.deepening import BUSY

_MOST_LEAVES = 16
_MOST_COUNTS = 2
_MOST_SINGLES = 2  # other signals that the logic may read
_MOST_GATES = 1000


def fold_comparisons(circuit: Circuit, cover: Cover, words: Sequence[Count], sinks: Sequence[int]) -> None:
    """Replace the outputs and the much-read neurons that are comparisons."""
    aliases = {old >> 1: new ^ old & 1 for old, new, _, _ in circuit.cones if old >> 1 < circuit.old_count}
    stops = {signal for signal, uses in enumerate(cover.uses) if uses >= BUSY}
    roots = {signal for signal in (*stops, *sinks) if signal >= circuit.first} - aliases.keys()
    results = {signal for count in words for signal in count.signals}
    # A count that reads another's bits is part of the logic above that one.
    lowest = [count for count in words if results.isdisjoint(circuit.fanins(count.counters[0][0]))]
    for counts in (lowest, list(unfinished_counts(cover, aliases))):
        owners = {signal: at for at, count in enumerate(counts) for signal in count.signals}
        for root in sorted(roots - owners.keys() if owners else ()):
            gates, leaves = _cone(circuit, root, aliases, owners, stops) or ({}, [])
            read = [counts[at] for at in sorted({owners[x] for x in leaves if x in owners})]
            parts = read + [Count([(2 * x, 1)]) for x in leaves if x not in owners]
            if (
                0 < len(read) <= _MOST_COUNTS
                and sum(len(x.signals) for x in parts) <= _MOST_LEAVES
                and _fold(circuit, gates, parts, aliases)
            ):
                roots.remove(root)


def _cone(
    circuit: Circuit, root: int, aliases: dict[int, int], owners: dict[int, int], stops: set[int]
) -> tuple[dict[int, Gate], list[int]] | None:
    """The gates under a root, in topological order and with cells as counters, and their leaves."""
    gates: dict[int, Gate] = {}
    leaves: set[int] = set()
    stack, singles = [root], 0
    while stack:
        signal = stack[-1]
        gate = Gate((aliases[signal],), (1,), 1) if signal in aliases else circuit.gate(signal)
        if gate is None or signal in owners or (signal in stops and signal != root):
            singles += signal not in owners
            leaves.add(stack.pop())
        elif missing := [x >> 1 for x in gate.literals if x >> 1 not in gates and x >> 1 not in leaves]:
            stack.append(missing[0])
        else:
            gates[stack.pop()] = gate
        if singles > _MOST_SINGLES or len(gates) + len(stack) > _MOST_GATES:
            return None
    return gates, sorted(leaves)


def _fold(circuit: Circuit, gates: dict[int, Gate], counts: list[Count], aliases: dict[int, int]) -> bool:
    """Replace the last gate, if it compares the counts' sum, each with either sign, with a constant."""
    table = _table(gates, [literal for count in counts for literal, _ in count.bits])
    for flips in product((0, 1), repeat=len(counts)):
        total = Count.joined(counts, flips)
        inputs = total.inputs(circuit, aliases)
        low, high = (sum(w for x, w in inputs if x == 1 or sign * w > 0) for sign in (-1, 1))
        sums = np.zeros(1, np.int64)
        for count, flip in zip(counts, flips):
            for _, weight in count.bits:
                sums = np.add.outer(sums, (weight, 0) if flip else (0, weight)).ravel()
        met = (low <= sums) & (sums <= high)
        need = int(sums[met & table].min(initial=high + 1))
        if 0 <= low < need <= high < sums.max() + 1 and np.array_equal(met & (sums >= need), met & table):
            break
    else:
        return False
    # The logic may do anything on sums that never occur, so the cone keeps it for those.
    above_low, fires, above_high = (_reaches(circuit, total, inputs, x) for x in (low, need, high + 1))
    root, never = next(reversed(gates)), circuit.neuron((above_low ^ 1, above_high), (1, 1), 1)
    either = [(never, circuit.neuron(*gates[root])), (never ^ 1, fires)]
    new = circuit.neuron([circuit.neuron(pair, (1, 1), 2) for pair in either], (1, 1), 1)
    leaves = [literal >> 1 for literal, _ in sorted(total.bits, key=lambda term: -term[1])]
    circuit.cones.append(Cone(2 * root, new, leaves, sorted(gates.keys() & aliases)))
    return True


def _reaches(circuit: Circuit, total: Count, inputs: list[tuple[int, int]], need: int) -> int:
    """The literal of "the bits reach this sum", with the identity that makes it read the inputs instead."""
    literals, weights = zip(*total.bits)
    top = (sum(weights) + 1).bit_length()
    before = circuit.counter(literals, weights, (1 << top) - need)
    after = whole_counter(circuit, [*inputs, (1, (1 << top) - need)], top + 1)
    assert after is not None
    counters = [(before[0] >> 1, -1), (after[0] >> 1, 1), *((signal, -k) for signal, k in total.counters)]
    old, new = ([*bits, *[0] * top][: top + 1] for bits in (before, after))
    circuit.identities.append(Identity(counters, old, new))
    return old[top]


def _table(gates: dict[int, Gate], literals: list[int]) -> NDArray[np.bool_]:
    rows = 1 << len(literals)
    constants = (0, (1 << rows) - 1)
    values = {
        x >> 1: column ^ constants[x & 1] for x, column in zip(literals, counting_columns(len(literals)))
    }
    for signal, gate in gates.items():
        operands = [values[x >> 1] ^ constants[x & 1] for x in gate.literals]
        values[signal] = lower(operands, gate.weights, gate.threshold, constants)
    return unpack([values[next(reversed(gates))]], rows).ravel() > 0
