"""Counts: a few weighted signals that add up, exactly, to a sum of many."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from threshlogic.constructions.circuit import Circuit
from threshlogic.evidence.steps.cones import linear
from threshlogic.synthesis.sums.cells import Cell, Cover

MOST_BITS = 16
_LEAST_CELLS = 3


class Count(NamedTuple):
    """The bits and the counters' equations add up to a sum in which no bit is left."""

    bits: Sequence[tuple[int, int]]  # old literals, and their positive weights
    counters: Sequence[tuple[int, int]] = ()  # the low signal of each, and its multiplier
    same: Sequence[tuple[int, int]] = ()  # old literals, and the literals that they equal

    @classmethod
    def of_word(cls, old: Sequence[int], counter: range) -> Count:
        bits = [(literal, 1 << place) for place, literal in enumerate(old)]
        return cls(bits, [(counter[0] >> 1, 1)], list(zip_longest(old, counter, fillvalue=0)))

    @classmethod
    def joined(cls, counts: Sequence[Count], flips: Sequence[int]) -> Count:
        """The sum of some counts, with the bits of some of them inverted."""
        return cls(
            [
                (literal ^ flip, weight)
                for count, flip in zip(counts, flips)
                for literal, weight in count.bits
            ],
            [
                (signal, (-1) ** flip * k)
                for count, flip in zip(counts, flips)
                for signal, k in count.counters
            ],
            [pair for count in counts for pair in count.same],
        )

    @property
    def signals(self) -> list[int]:
        return [literal >> 1 for literal, _ in self.bits]

    def inputs(self, circuit: Circuit, aliases: Mapping[int, int]) -> list[tuple[int, int]]:
        """The weighted literals that are counted. `aliases` has the counter's bit for each cell's output."""
        same = {old >> 1: new ^ old & 1 for old, new in self.same}
        terms = [
            *self.bits,
            *((x, w * k) for signal, k in self.counters for x, w in circuit.equation(signal)),
        ]
        sums = linear((same.get(x >> 1, aliases.get(x >> 1, x & ~1)) ^ x & 1, weight) for x, weight in terms)
        return [(2 * signal or 1, weight) for signal, weight in sums.items() if weight]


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


def unfinished_counts(cover: Cover, aliases: Mapping[int, int]) -> Iterator[Count]:
    """The connected groups of whole cells, which may leave several bits of one weight."""
    makers: dict[int, tuple[Cell, int, int]] = {}  # a cell, its literal, and 1 for a carry
    made = {signal for cell in cover.cells for signal in cell.outputs if cell.sum and cell.carry}
    links: defaultdict[Cell, list[tuple[Cell, int, int]]] = defaultdict(list)  # to a cell: places up, negated
    inner = set()
    for cell in cover.cells:
        if cell.sum and cell.carry and all(x in makers and cover.uses[x] == 1 for x in made & {*cell.leaves}):
            for literal in cell.inputs:
                if literal >> 1 in makers:
                    maker, output, bit = makers[literal >> 1]
                    links[maker].append((cell, bit, literal ^ output))
                    links[cell].append((maker, -bit, literal ^ output))
                    inner.add(literal >> 1)
            makers |= {x >> 1: (cell, x, bit) for bit, x in enumerate((cell.sum, cell.carry))}
    seen: set[Cell] = set()
    for start in list(links):
        if start in seen:
            continue
        places, group, agrees = {start: (0, 0)}, [start], True
        for cell in group:
            for other, up, flip in links[cell]:
                place = places[cell][0] + up, places[cell][1] ^ flip
                group += [other] * (other not in places)
                agrees &= places.setdefault(other, place) == place
        seen.update(group)
        if agrees and len(group) >= _LEAST_CELLS:
            low = min(place for place, _ in places.values())
            outputs = [
                (x, bit, *places[cell]) for cell in group for bit, x in enumerate((cell.sum, cell.carry))
            ]
            bits = [
                (x ^ negated, 1 << place + bit - low)
                for x, bit, place, negated in outputs
                if x >> 1 not in inner
            ]
            counters = [
                (aliases[c.sum >> 1] >> 1, (-1) ** negated << at - low) for c, (at, negated) in places.items()
            ]
            if len(bits) <= MOST_BITS and max(weight for _, weight in bits) <= 1 << MOST_BITS:
                yield Count(bits, counters)
