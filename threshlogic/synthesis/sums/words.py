"""Find outputs that spell one number, though the adder that makes them was found only in pieces."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from threshlogic.synthesis.sums.trees import Tree

_LEAST_OUTPUTS = 3  # a piece with fewer is no sign of a number


def broken_words(trees: Sequence[Tree], sinks: Sequence[int]) -> Iterator[list[int]]:
    """The literals of each likely number, low bit first.

    A piece is a tree whose results are neighbouring outputs. If its lowest sum bit is unused, it
    only borrows a carry, and the number goes on below.
    """
    index = {sink: at for at, sink in enumerate(sinks)}
    pieces = []
    for tree in trees:
        bits = [tree.result(place) for place in range(min(tree.results), tree.top + 1)]
        found = [(index[x >> 1], at) for at, x in enumerate(bits) if x > 1 and x >> 1 in index]
        if len(found) >= _LEAST_OUTPUTS and len({output - at for output, at in found}) == 1:
            output, at = found[0]
            if all(bits[at:]):
                pieces.append((output, [x ^ bits[at] & 1 for x in bits[at:]], not bits[0]))
    top: tuple[int, list[int]] | None = None
    for output, bits, borrows in sorted(pieces, reverse=True):
        if borrows:
            top = top or (output, bits)
        elif top:
            yield [2 * sink if sink > 1 else sink for sink in sinks[output : top[0]]] + top[1]
            top = None
