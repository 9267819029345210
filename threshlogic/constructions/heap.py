"""Add up weighted bits with counters that are as wide as the limits allow.

The bits lie in columns by weight. A counter with m inputs and k result bits costs k neurons and a
fan-in of m + k - 1, and takes m - k bits off the heap. Columns are worked off from the low end, by
the most thrifty counter until one counter can finish the column, and perhaps several after it. A
low result bit that nobody wants costs nothing, so a comparison is an addition that wants one bit.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cache
from heapq import heappop, heappush

from threshlogic.constructions.circuit import Circuit
from threshlogic.network.limits import Limits

# These stand in for "no limit": a counter has inputs x result bits wires, so it must end somewhere.
_WIDEST = 4096
_HEAVIEST = 1 << 256


class Heap:
    """A sum modulo 2^width. It needs a fan-in of 4 and a weight of 2, and passes lower limits."""

    def __init__(self, circuit: Circuit, limits: Limits, width: int, wanted: Container[int]) -> None:
        self.circuit, self.width, self._wanted = circuit, width, wanted
        self.fanin, self.weight = max(4, limits.max_fanin or _WIDEST), max(2, limits.max_weight or _HEAVIEST)
        self.constant = 0
        self.columns: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)  # (level, literal)
        self.counters: list[tuple[int, int]] = []  # the low signal and the weight of each
        self.thrifty = _thriftiest(self.fanin, self.weight)
        self._span = (self.weight + 1).bit_length() - 1  # a literal may be in each column of a counter

    def add(self, terms: Iterable[tuple[int, int]]) -> None:
        """Add weighted literals, each weight in the signed binary form with the fewest digits."""
        for literal, weight in terms:
            if literal < 2:
                self.constant += literal * weight
                continue
            for place, sign in signed_digits(weight):
                self.constant -= (sign < 0) << place
                self._put(place, literal ^ (sign < 0))

    def total(self) -> list[int]:
        """The literals of the sum's bits, low bit first."""
        bits: list[int] = []
        while (place := len(bits)) < self.width:
            column = self.columns[place]
            if len(column) > 1:
                if not (span := self._best_span(place)):
                    self._compress(place, self._next_size(place, 1))
                    continue
                bits += self._finish(place, span)
            elif column and self.constant >> place & 1:  # x + 1 = 2x + not x
                bits.append(column[0][1] ^ 1)
                self._put(place + 1, column[0][1])
            else:
                bits.append(column[0][1] if column else self.constant >> place & 1)
        return bits

    def two_rows(self) -> list[list[int]]:
        """The literals that are left in each column, two at most, after counters with no long chain.

        A column's last counter is a full adder, so that only one late bit passes to the next.
        """
        rows = []
        for place in range(self.width):
            column = self.columns[place]
            if self.constant >> place & 1:
                self._put(place, 1)
            while (excess := len(column) - 2) > 0:
                size = (excess - 3) % (self.thrifty - 1) + 2 if excess > 2 else excess + 1
                self._compress(place, size)
            rows.append([literal for _, literal in column])
        return rows

    def _compress(self, place: int, size: int) -> None:
        """Count the earliest bits of a column."""
        self._count(place, [size], 0, 0)

    def _finish(self, place: int, span: int) -> list[int]:
        """The sum's bits in some columns, from one counter."""
        sizes = [len(self.columns[place + up]) for up in range(span)]
        return self._count(place, sizes, self.constant >> place & (1 << span) - 1, span)

    def _count(self, place: int, sizes: list[int], constant: int, span: int) -> list[int]:
        total = constant + sum(size << up for up, size in enumerate(sizes))
        width, up = total.bit_length(), len(sizes)
        if up < self._span:  # bits of the next column ride along while there is room
            room = self.fanin - sum(sizes) - max(0, width - 1 - self._lowest_live(place, span))
            latest = max(
                level for at in range(up) for level, _ in sorted(self.columns[place + at])[: sizes[at]]
            )
            ready = sum(level <= latest for level, _ in self.columns[place + up])
            sizes = [*sizes, min(room, (1 << width) - 1 - total >> up, ready)]
        terms = [
            (heappop(self.columns[place + up])[1], 1 << up) for up, n in enumerate(sizes) for _ in range(n)
        ]
        bits = self.circuit.counter([literal for literal, _ in terms], [w for _, w in terms], constant)
        self.counters.append((bits[0] >> 1, 1 << place))
        for up in range(span, len(bits)):
            self._put(place + up, bits[up])
        return [*bits, *[0] * span][:span]

    def _put(self, place: int, literal: int) -> None:
        if place < self.width:
            heappush(self.columns[place], (self.circuit.level(literal), literal))

    def _lowest_live(self, place: int, span: int) -> int:
        return next((up for up in range(span) if place + up in self._wanted), span)

    def _best_span(self, place: int) -> int:
        """How many whole columns the next counter should take, or 0 if even one is too much."""
        rate = self.thrifty.bit_length() / (self.thrifty - self.thrifty.bit_length())
        best, least, inputs, total = 0, float("inf"), 0, 0
        for span in range(1, min(self._span, self.width - place) + 1):
            size = len(self.columns[place + span - 1])
            inputs += size
            total += size + (self.constant >> place + span - 1 & 1) << span - 1
            width = total.bit_length()
            neurons = width - self._lowest_live(place, span)
            if inputs > self.fanin:
                break
            if inputs + neurons - 1 > self.fanin or (neurons > 1 and 1 << width - 1 > self.weight):
                continue
            if place + span == self.width:
                return span
            waste = (neurons - rate * (inputs - max(width, span))) / span
            if waste <= least:
                best, least = span, waste
        if best or len(self.columns[place]) > self.thrifty or not self.constant >> place & 1:
            return best
        return int(len(self.columns[place]) == 2)

    def _next_size(self, place: int, leave: int) -> int:
        """The inputs of the next counter in a column, such that those after it come out even."""
        excess, step = len(self.columns[place]) - leave, self.thrifty - 1
        shorter = self.thrifty > 4 and 0 < -excess % step * (step - 1) <= excess
        return min(self.thrifty - (shorter and bool(self.columns[place + 1])), excess + 1)


def signed_digits(number: int) -> list[tuple[int, int]]:
    """The places and signs of the fewest powers of two that add up to a number."""
    digits = []
    while number:
        place = (number & -number).bit_length() - 1
        sign = -1 if number >> place & 2 and number >> place != 3 else 1
        digits.append((place, sign))
        number -= sign << place
    return digits


@cache
def _thriftiest(fanin: int, weight: int) -> int:
    """The inputs of the one-column counter that removes the most bits for each neuron."""
    widths = range(2, min(weight.bit_length(), fanin.bit_length()) + 1)
    sizes = [min((1 << width) - 1, fanin + 1 - width) for width in widths]
    return max(sizes, key=lambda size: size / size.bit_length())
