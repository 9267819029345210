"""Find outputs that spell one number, though the adder that makes them was found only in pieces."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from threshlogic.synthesis.sums.deepening import Liveness
from threshlogic.synthesis.sums.trees import Tree

_LEAST_OUTPUTS = 3  # a piece with fewer is no sign of a number
_NEAR = 4  # a sum bit lies at most this many gates above a signal that the higher bits read


def broken_words(trees: Sequence[Tree], sinks: Sequence[int], live: Liveness) -> Iterator[list[int]]:
    """The literals of each likely number, low bit first.

    A piece is a tree whose results are neighbouring outputs. The number goes on below it for as
    long as the outputs branch off the logic that the piece reads.
    """
    index = {sink: at for at, sink in enumerate(sinks)}
    pieces = []
    for tree in trees:
        bits = [tree.result(place) for place in range(min(tree.results), tree.top + 1)]
        found = [(index[x >> 1], at) for at, x in enumerate(bits) if x > 1 and x >> 1 in index]
        if len(found) >= _LEAST_OUTPUTS and len({output - at for output, at in found}) == 1:
            output, at = found[0]
            if all(bits[at:]):
                pieces.append((output, [x ^ bits[at] & 1 for x in bits[at:]]))
    low = len(sinks)
    for output, bits in sorted(pieces, reverse=True):
        if output < low:
            low, read = output, live.only(x >> 1 for x in bits).references
            while low and _branches_off(live, sinks[low - 1], read):
                low -= 1
            if low < output:
                yield [2 * sink for sink in sinks[low:output]] + bits


def _branches_off(live: Liveness, signal: int, read: Sequence[int]) -> bool:
    near = {signal}
    for _ in range(_NEAR):
        near |= {fanin for x in near for fanin in live.fanins[x]}
    return not read[signal] and any(read[x] and not live.is_operand(x) for x in near)
