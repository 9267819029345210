"""Find logic that only compares a few counts with a constant, and let one neuron read their inputs.

However tangled, such logic is a function of the counts' bits, so its truth table shows what it is.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from threshlogic.constructions.circuit import Circuit
from threshlogic.evidence.steps.cones import Gate, linear
from threshlogic.evidence.steps.sums import Cone, Identity
from threshlogic.logic.bits import counting_columns, unpack
from threshlogic.network.gates import lower

MOST_BITS = 16  # in one count
_MOST_LEAVES = 18
_MOST_SINGLES = 3  # other signals that the logic may read
_MOST_GATES = 1000


class Count(NamedTuple):
    """Old literals, low bit first, that equal the bits of one counter, and are 0 above them."""

    old: Sequence[int]
    counter: range


def fold_comparisons(
    circuit: Circuit, counts: Sequence[Count], roots: Iterable[int], stops: set[int]
) -> None:
    """Replace those roots that are comparisons. Their cones end at counts, inputs and `stops`."""
    results = {literal >> 1 for count in counts for literal in count.old}
    # A count that reads another's bits is part of the logic above that one.
    counts = [count for count in counts if results.isdisjoint(circuit.fanins(count.counter[0] >> 1))]
    owners = {literal >> 1: count for count in counts for literal in count.old}
    aliases = {old >> 1: new ^ old & 1 for old, new, _, _ in circuit.cones}
    for root in roots:
        if (
            root >= circuit.first
            and root not in owners
            and (found := _cone(circuit, root, aliases, owners, stops))
        ):
            gates, leaves = found
            read = list({owners[x].counter: owners[x] for x in leaves if x in owners}.values())
            singles = [Count([2 * x], range(0)) for x in leaves if x not in owners]
            if read and sum(len(count.old) for count in read + singles) <= _MOST_LEAVES:
                _fold(circuit, gates, read + singles, [x for x in gates if x in aliases])


def _cone(
    circuit: Circuit, root: int, aliases: dict[int, int], owners: dict[int, Count], stops: set[int]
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


def _fold(circuit: Circuit, gates: dict[int, Gate], counts: list[Count], through: list[int]) -> None:
    used = [count.old[: len(count.counter) or 1] for count in counts]
    zeros = [literal for count, bits in zip(counts, used) for literal in count.old[len(bits) :]]
    table = _table(gates, [x for bits in used for x in bits[::-1]], zeros)
    if not (found := _as_comparison(table.reshape([1 << len(bits) for bits in used]))):
        return
    flips, need = found
    terms = [(x ^ flip, 1 << at) for bits, flip in zip(used, flips) for at, x in enumerate(bits)]
    top = sum(weight for _, weight in terms).bit_length()
    before = circuit.counter([x for x, _ in terms], [w for _, w in terms], (1 << top) - need)
    # The logic may do anything where a bit that is always 0 is 1, so the cone keeps it for those rows.
    root = next(reversed(gates))
    never, logic = circuit.neuron(zeros, [1] * len(zeros), 1), circuit.neuron(*gates[root])
    either = (circuit.neuron((never ^ x, y), (1, 1), 2) for x, y in ((0, logic), (1, before[top])))
    leaves = [x >> 1 for x, _ in sorted(terms, key=lambda term: -term[1])]
    new = circuit.neuron(list(either), (1, 1), 1)
    circuit.cones.append(Cone(2 * root, new, [x >> 1 for x in zeros] + leaves, through))
    cited = [(count.counter[0] >> 1, (-1) ** flip) for count, flip in zip(counts, flips) if count.counter]
    parts = [(x, w * sign) for signal, sign in cited for x, w in circuit.equation(signal)]
    places = {x: bit for count in counts for x, bit in zip(count.old, count.counter)}
    parts += [
        (places[x] if x in places else places[x ^ 1] ^ 1 if x ^ 1 in places else x, w) for x, w in terms
    ]
    after = whole_counter(circuit, [*parts, (1, (1 << top) - need)], top + 1)
    assert after is not None
    counters = [(before[0] >> 1, -1), (after[0] >> 1, 1), *((signal, -sign) for signal, sign in cited)]
    circuit.identities.append(Identity(counters, list(before), [*after, *[0] * len(before)][: len(before)]))


def whole_counter(circuit: Circuit, terms: Iterable[tuple[int, int]], width: int) -> range | None:
    """One counter for a sum modulo 2^width, or None if the sum can wrap around."""
    modulus, sums = 1 << width, linear(terms)
    constant = sums.pop(0)
    signed = {x: w - modulus * (2 * w > modulus) for x, weight in sums.items() if (w := weight % modulus)}
    constant = (constant + sum(w for w in signed.values() if w < 0)) % modulus
    weights = [abs(w) for w in signed.values()]
    if constant + sum(weights) >= modulus:
        return None
    return circuit.counter([2 * x + (w < 0) for x, w in signed.items()], weights, constant)


def _table(gates: dict[int, Gate], literals: list[int], zeros: list[int]) -> np.ndarray:
    rows = 1 << len(literals)
    constants = (0, (1 << rows) - 1)
    columns = [*zip(literals, counting_columns(len(literals))), *((x, 0) for x in zeros)]
    values = {x >> 1: column ^ constants[x & 1] for x, column in columns}
    for signal, gate in gates.items():
        operands = [values[x >> 1] ^ constants[x & 1] for x in gate.literals]
        values[signal] = lower(operands, gate.weights, gate.threshold, constants)
    return unpack([values[next(reversed(gates))]], rows).ravel()


def _as_comparison(table: np.ndarray) -> tuple[list[int], int] | None:
    """Which axes to reverse, and the threshold, such that the table says "the indices reach it"."""
    flips = [int(table.take(0, axis).sum() > table.take(-1, axis).sum()) for axis in range(table.ndim)]
    table = np.flip(table, tuple(axis for axis, flip in enumerate(flips) if flip))
    totals = sum(np.indices(table.shape, np.int32, sparse=True))
    if table.all() or not table.any():
        return None
    need = int(np.min(totals, where=table > 0, initial=table.size))
    return (flips, need) if np.array_equal(totals >= need, table) else None
