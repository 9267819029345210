"""Outputs that are the bits of a polynomial in the inputs, as those of a multiplier or a parity check are.

Each output is a polynomial with integer coefficients, and so is a binary *word* of outputs. In the
right word nearly all terms cancel, so words are put together from the low bit up, keeping few terms.
A word of one bit is an exclusive-or of products.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from threshlogic.constructions.circuit import Circuit
from threshlogic.constructions.heap import Heap
from threshlogic.evidence.steps.flat import Flat, Integers
from threshlogic.logic.bits import rows_of
from threshlogic.logic.table import DONT_CARE
from threshlogic.network.builder import Builder
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.synthesis.tables.rows import Task

_MOST_WORK = 1 << 25  # outputs squared, times rows
_WIDEST_WORD = 40


def polynomial(task: Task, most_terms: float, limits: Limits) -> Network | None:
    """Sums of products of inputs, for a task that lists all rows in order. None if they need more terms."""
    inputs, outputs = len(task.inputs), len(task.outputs)
    if task.rows != 1 << inputs or DONT_CARE in task.wanted or outputs**2 * task.rows > _MOST_WORK:
        return None
    coefficients = task.wanted.astype(np.int64)
    for position in range(inputs):
        halves = coefficients.reshape(outputs, 1 << position, 2, -1)
        halves[:, :, 1] -= halves[:, :, 0]
    builder, literals = task.builder()
    pending, bits = list(range(outputs)), dict[int, int]()
    while pending:
        word, total = _next_word(coefficients, pending)
        if (most_terms := most_terms - np.count_nonzero(total)) < 0:
            return None
        factors = rows_of(np.flatnonzero(total), inputs)
        products = [builder.and_(*(literals[at] for at in np.flatnonzero(row))) for row in factors]
        terms = list(zip(products, total[total != 0].tolist()))
        bits.update(zip(word, sum_bits(builder, terms, range(len(word)), limits)))
    return task.built(builder, [bits[output] for output in range(outputs)])


def _next_word(coefficients: Integers, pending: list[int]) -> tuple[list[int], Integers]:
    """Take a word's outputs out of `pending`. Also returns its coefficients, modulo 2^width."""
    word, total, terms = list[int](), np.zeros_like(coefficients[0]), 0
    while pending and len(word) < _WIDEST_WORD:
        totals = total + (coefficients[pending] << len(word))
        counts = np.count_nonzero(totals & (2 << len(word)) - 1, axis=1)
        best = int(np.argmin(counts))
        if counts[best] > terms + np.count_nonzero(coefficients[pending[best]] & 1):
            break
        word.append(pending.pop(best))
        total, terms = totals[best], counts[best]
    return word, total & (1 << len(word)) - 1


def sum_bits(builder: Builder, terms: Sequence[tuple[int, int]], places: range, limits: Limits) -> list[int]:
    """Some bits of a sum of weighted literals, from counters that are as wide as the limits allow."""
    literals = [0, 1, *(literal for literal, _ in terms)]  # for each signal of the circuit
    circuit = Circuit(Flat.of(Network([f"t{i}" for i in range(len(terms))], (), {})))
    heap = Heap(circuit, limits, places.stop, places)
    heap.add((old if old < 2 else 2 * new, weight) for new, (old, weight) in enumerate(terms, FIRST_INPUT))
    bits = heap.total()[places.start :]

    def translated(in_circuit: Sequence[int]) -> list[int]:
        return [literals[literal >> 1] ^ literal & 1 for literal in in_circuit]

    for block in circuit.blocks:
        made: list[int] = []  # the counter's bits, high bit first
        for place in reversed(range(block.width)):
            weights = [*block.weights, *(-1 << up for up in range(block.width - 1, place, -1))]
            made.append(
                builder.neuron(translated(block.literals) + made, weights, (1 << place) - block.constant)
            )
        literals += reversed(made)
    return translated(bits)
