"""Add up a heap by a given level: first down to two rows, earliest bits first, then with lookahead.

One neuron gives the carry over several columns. A run of columns acts on a carry like a single
column whose two bits are "their sum overflows" and "it would with a carry in", at two neurons a
run; and runs of runs likewise. Only as many runs are made as the level requires.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import cache
from itertools import pairwise

from threshlogic.constructions.circuit import Circuit
from threshlogic.constructions.heap import Heap
from threshlogic.evidence.steps.sums import Cone
from threshlogic.network.limits import Limits

_LONGEST_RUN = 8
_TRIES = 12  # how many starting columns are tried for each length of run

Run = tuple[int, int]  # the first column, and how many
Jump = tuple[int, list[Run]]  # the level of a carry, and the runs that lead to it from an earlier one


def summed(
    circuit: Circuit,
    limits: Limits,
    terms: Sequence[tuple[int, int]],
    width: int,
    wanted: Container[int],
    due: int | None = None,
) -> tuple[list[int], list[tuple[int, int]]]:
    """The bits of a sum modulo 2^width, and its counters. The wanted bits come by `due`, if they can."""

    def filled() -> Heap:
        heap = Heap(circuit, limits, width, wanted)
        heap.add(terms)
        return heap

    def latest(bits: list[int]) -> int:
        return max((circuit.level(bit) for place, bit in enumerate(bits) if place in wanted), default=0)

    heap = filled()
    bits = heap.total()
    if due is not None and latest(bits) > due:
        other = filled()
        faster = _Adder(other, other.two_rows(), any(place in wanted for place in range(width - 2))).bits(due)
        if latest(faster) < latest(bits):
            return faster, other.counters
    return bits, heap.counters


class _Adder:
    def __init__(self, heap: Heap, columns: list[list[int]], has_sums: bool) -> None:
        self._heap, self._circuit, self._columns = heap, heap.circuit, columns
        self._span = 2 if has_sums and heap.fanin >= 7 and heap.weight >= 4 else 1  # columns in a counter
        places = min(heap.weight.bit_length(), _LONGEST_RUN)
        self._reach = min((heap.fanin - 1) // 2, places)  # runs in a carry
        self._radix = min(heap.fanin // 2, places) & ~1  # runs in a longer run
        self._ends = [*range(0, len(columns), self._span), len(columns)]
        self._level, self._pair = cache(self._run_level), cache(self._run_pair)

    def bits(self, due: int) -> list[int]:
        plans = []
        for jumps in self._plans():
            plans.append((max(level for level, _ in jumps.values()) + self._span, jumps))
            if plans[-1][0] <= due:
                break
        jumps = min(plans, key=lambda plan: plan[0])[1]
        bits, carries = [], {0: 0}
        for low, high in pairwise(self._ends):
            literals, weights = _weighted(self._columns[low:high], carries[low])
            counter = self._circuit.counter(literals, weights)
            self._heap.counters.append((counter[0] >> 1, 1 << low))
            *sums, carries[high] = [*counter, 0, 0][: high - low + 1]
            bits += sums
            if (start := jumps[high][1][0][0]) < low and carries[high]:
                self._skip(counter, carries[start], jumps[high][1], self._columns[start:high])
        return bits

    def _skip(self, counter: range, carry: int, runs: list[Run], columns: list[list[int]]) -> None:
        """Replace a counter's top bit by a neuron that reads an earlier carry."""
        circuit = self._circuit
        new = circuit.neuron(*_weighted([self._pair(run) for run in runs], carry), 1 << len(runs))
        literals = [literal for column in reversed(columns) for literal in column] + [carry]
        circuit.cones.append(Cone(counter[-1], new, list(dict.fromkeys(x >> 1 for x in literals))))
        ready = max(circuit.level(new) + 1, circuit.level(counter[-1]))
        for up, bit in enumerate(reversed(counter[:-1])):
            circuit.levels[bit >> 1] = ready + up
        circuit.levels[counter[-1] >> 1] = circuit.level(new)

    def _plans(self) -> Iterator[dict[int, Jump]]:
        """Ways to compute the carries, from the smallest to the fastest."""
        count, sizes = len(self._columns), [1]
        yield self._jumps(sizes, count)
        while (size := sizes[-1] * self._radix) < count:
            sizes.append(size)
            for start in reversed(range(0, count, size * -(-count // (size * _TRIES)))):
                yield self._jumps(sizes, start)

    def _jumps(self, sizes: list[int], start: int) -> dict[int, Jump]:
        """The earliest carries, with the longest runs only from `start` on."""
        jumps: dict[int, Jump] = {0: (0, [])}
        for before, end in pairwise(self._ends):
            ripple = [(column, 1) for column in range(before, end)]
            jumps[end] = 1 + max(jumps[before][0], *map(self._level, ripple)), ripple
            for longest in sizes:
                low, runs, level = end, list[Run](), 0
                while low and len(runs) < self._reach:
                    allowed = sizes if low - sizes[-1] >= start else sizes[:-1] or sizes
                    size = max(x for x in allowed if x <= longest and low % x == 0)
                    low -= size
                    runs, level = [(low, size), *runs], max(level, self._level((low, size)))
                    if low in jumps and 1 + max(level, jumps[low][0]) < jumps[end][0]:
                        jumps[end] = 1 + max(level, jumps[low][0]), runs
        return jumps

    def _parts(self, run: Run) -> list[Run]:
        low, size = run
        return [(at, size // self._radix) for at in range(low, low + size, size // self._radix)]

    def _run_level(self, run: Run) -> int:
        if run[1] == 1:
            return max(map(self._circuit.level, self._columns[run[0]]), default=0)
        return 1 + max(map(self._level, self._parts(run)))

    def _run_pair(self, run: Run) -> list[int]:
        if run[1] == 1:
            return self._columns[run[0]]
        terms = _weighted([self._pair(part) for part in self._parts(run)], 0)
        return [self._circuit.neuron(*terms, (1 << self._radix) - carry) for carry in (0, 1)]


def _weighted(columns: Sequence[Sequence[int]], carry: int) -> tuple[list[int], list[int]]:
    terms = [(carry, 1), *((literal, 1 << up) for up, column in enumerate(columns) for literal in column)]
    return [literal for literal, _ in terms if literal], [weight for literal, weight in terms if literal]
