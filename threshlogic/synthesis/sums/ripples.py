"""Turn the carries of fast adders back into a chain of full adders, which trees can then take in.

However its carries are made, a sum bit is a ^ b ^ c. Simulation finds the signal that looks like
their majority, and decision diagrams over the lower columns' operands confirm it.
"""

from __future__ import annotations

import random
from collections import defaultdict

from threshlogic.constructions.circuit import Circuit
from threshlogic.evidence.steps.sums import Cone
from threshlogic.network.gates import lower
from threshlogic.synthesis.sums.cells import Cover

_ROWS = 1024
_ALL = (1 << _ROWS) - 1
_LEAST_BITS = 3  # fewer sum bits with no carry are not worth a simulation
_MOST_COLUMNS = 256
_GATES_PER_LEAF = 12


def add_ripples(circuit: Circuit, cover: Cover, sinks: list[int]) -> None:
    """Claim each carry that is found to be the majority of the column below it."""
    halves = {cell.sum >> 1: cell.leaves for cell in cover.cells if cell.sum and len(cell.inputs) == 2}
    columns = {(*halves[x], y) for pair in halves.values() for x, y in (pair, pair[::-1]) if x in halves}
    columns |= {(*cell.leaves,) for cell in cover.cells if len(cell.inputs) == 3 and not cell.carry}
    if len(columns) < _LEAST_BITS:
        return
    made = {(*cell.leaves,): cell.carry >> 1 for cell in cover.cells if len(cell.inputs) == 3 and cell.carry}
    values = _simulated(circuit)
    alike: defaultdict[int, list[int]] = defaultdict(list)  # by values, the literals that may be carries
    for signal in sorted({*sinks}.union(*columns, *made, *halves.values()), reverse=True):
        alike[values[signal]].append(2 * signal)
        alike[values[signal] ^ _ALL].append(2 * signal + 1)
    readers: defaultdict[int, list[tuple[int, ...]]] = defaultdict(list)
    for column in sorted(columns | set(made)):
        for leaf in column:
            readers[leaf].append(column)
    done: set[int] = set()
    stack = [
        (column, [column[2]], column[2]) for column in sorted(columns | set(made), key=max, reverse=True)
    ]
    while stack:
        column, below, carry = stack.pop()
        leaves = [*below, *(leaf for leaf in column if leaf != carry)]
        if len(leaves) > 2 * _MOST_COLUMNS or len(set(leaves)) < len(leaves):
            continue
        if (found := made.get(column)) is None:
            claims = _majorities(circuit, column, leaves, values, alike, done)
            found = next((claim.old >> 1 for claim in claims if circuit.claim(claim)), None)
        if found and found not in done:
            done.add(found)
            stack += [(above, leaves, found) for above in readers[found]]


def _majorities(
    circuit: Circuit,
    column: tuple[int, ...],
    leaves: list[int],
    values: list[int],
    alike: dict[int, list[int]],
    done: set[int],
) -> list[Cone]:
    """Claims that simulation supports, in any polarity, and for which the leaves are a cut."""
    claims = []
    for inverted in (None, *column):
        a, b, c = (values[leaf] ^ _ALL * (leaf == inverted) for leaf in column)
        for literal in alike.get(a & b | c & (a | b), [])[:2]:
            roots = [literal >> 1, *column]
            if (
                roots[0] > max(leaves)
                and roots[0] not in (*column, *done)
                and _is_cut(circuit, roots, leaves)
            ):
                new = circuit.neuron([2 * leaf + (leaf == inverted) for leaf in column], (1, 1, 1), 2)
                claims.append(Cone(literal, new, leaves))
    return claims


def _is_cut(circuit: Circuit, roots: list[int], leaves: list[int]) -> bool:
    seen, stack = set(leaves), list(roots)
    while stack:
        if (signal := stack.pop()) not in seen:
            if signal < circuit.first or len(seen) > _GATES_PER_LEAF * len(leaves):
                return False
            seen.add(signal)
            stack += circuit.fanins(signal)
    return True


def _simulated(circuit: Circuit) -> list[int]:
    """Every signal's values on random rows, a third of them sparse and a third dense."""
    draw, third = random.Random(0).getrandbits, _ROWS // 3
    values = [0, _ALL]
    for signal in range(2, circuit.old_count):
        if gate := circuit.gate(signal):
            values.append(
                lower([values[x >> 1] for x in gate.literals], gate.weights, gate.threshold, (0, _ALL))
            )
        else:
            values.append((draw(_ROWS) | draw(third) | draw(third)) & ~(draw(third) << third))
    return values
