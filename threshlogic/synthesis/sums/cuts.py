"""Every way to see a neuron as a function of two or three earlier signals."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from threshlogic.evidence.steps.flat import OPAQUE, Arrays, Integers
from threshlogic.kernels import kernel
from threshlogic.synthesis.draft import Draft

_KEPT = 14  # cuts for each neuron
_PARTIAL = 40  # cuts of some of a neuron's fan-ins
_WIDEST = 7  # a byte for each fan-in fits in a word
_BITS = 21  # a cut is its leaves, packed in rising order from the low end
_MASK = (1 << _BITS) - 1
_TOO_MANY = -1


class Cuts(NamedTuple):
    """Parallel arrays. Leaf i is bit i of a row, and a cut of two has 0 as its third leaf."""

    root: Integers
    key: Integers  # the same for the same leaves
    table: Integers  # bit r is the value on row r, of 8

    def where(self, chosen: np.ndarray) -> Cuts:
        return Cuts(*(array[chosen] for array in self))

    def rows(self) -> list[tuple[int, tuple[int, ...], int]]:
        """The root, the leaves and the table of each."""
        leaves = zip(*((self.key >> _BITS * at & _MASK).tolist() for at in range(3)))
        return [*zip(self.root.tolist(), (x if x[2] else x[:2] for x in leaves), self.table.tolist())]


def small_cuts(draft: Draft) -> Cuts:
    """The cuts, by rising root. Signals from two million on have none."""
    signals = min(draft.flat.signal_count, _MASK)
    keys, tables = np.zeros((2, signals, _KEPT + 1), np.int64)
    scratch = np.zeros((2, _PARTIAL + 1), np.int64)
    draft.job.kernel(enumerate_cuts)(draft.flat.arrays, draft.flat.first, keys, tables, scratch)
    root, place = np.nonzero(keys > _MASK)
    return Cuts(root, keys[root, place], tables[root, place])


@kernel
def enumerate_cuts(net: Arrays, first: int, keys: Integers, tables: Integers, scratch: Integers) -> None:
    """Fill in, over zeros, each signal's cuts. The first is the signal itself, and a zero ends them."""
    for signal in range(len(keys)):
        keys[signal, 0], tables[signal, 0] = signal, 0b10101010
        if signal < first or net.fanin_count[signal] > _WIDEST or net.threshold[signal] >= OPAQUE:
            continue
        found, count = 0, 1
        scratch[0, 0] = 0
        for edge in range(net.start[signal], net.start[signal] + net.fanin_count[signal]):
            count = _combine(scratch[found], count, keys[net.source[edge]], scratch[1 - found])
            found = 1 - found
        for at in range(min(count, _KEPT - 1)):
            keys[signal, at + 1] = scratch[found, at]
            tables[signal, at + 1] = _table(net, signal, scratch[found, at], keys, tables)


@kernel
def _combine(partial: Integers, count: int, own: Integers, unions: Integers) -> int:
    made = 0
    for at in range(count):
        for key in own:
            if not key or made == _PARTIAL:
                break
            union = unions[made] = _union(partial[at], key)
            place = 0
            while unions[place] != union:
                place += 1
            made += place == made and union != _TOO_MANY
    return made


@kernel
def _union(left: int, right: int) -> int:
    union = 0
    for at in range(3):
        a, b = left & _MASK, right & _MASK
        leaf = min(a, b) if a and b else a | b
        union |= leaf << _BITS * at
        left, right = left >> _BITS * (a == leaf), right >> _BITS * (b == leaf)
    return _TOO_MANY if left or right else union


@kernel
def _table(net: Arrays, signal: int, key: int, keys: Integers, tables: Integers) -> int:
    """A neuron's table on a cut. Those of its fan-ins are gathered first, a byte each."""
    start, count = net.start[signal], net.fanin_count[signal]
    operands, table = 0, 0
    for at in range(count):
        fanin, place = net.source[start + at], 0
        while _union(key, keys[fanin, place]) != key:
            place += 1
        operands = operands << 8 | _widened(tables[fanin, place], keys[fanin, place], key)
    for row in range(8):
        total = 0
        for at in range(count):
            total += net.weight[start + at] * (operands >> 8 * (count - 1 - at) + row & 1)
        table |= (total >= net.threshold[signal]) << row
    return table


@kernel
def _widened(table: int, inner: int, outer: int) -> int:
    """A table on some of a cut's leaves, as one on all of them."""
    if inner == outer:
        return table
    wide = 0
    for row in range(8):
        inner_row, taken = 0, 0
        for at in range(3):
            if outer >> _BITS * at & _MASK == inner >> _BITS * taken & _MASK:
                inner_row, taken = inner_row | (row >> at & 1) << taken, taken + 1
        wide |= (table >> inner_row & 1) << row
    return wide
