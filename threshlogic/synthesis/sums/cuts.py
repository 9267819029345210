"""Every way to see a neuron as a function of two or three earlier signals."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from threshlogic.evidence.steps.flat import OPAQUE, Arrays, Integers
from threshlogic.kernels import kernel
from threshlogic.synthesis.draft import Draft

_KEPT = 14  # cuts for each neuron
_PARTIAL = 40  # cuts of some of a neuron's fan-ins
_WIDEST = 8
_CONE = _PARTIAL
_UNKNOWN = -1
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
    """The cuts, by rising root, but for those that ignore a third leaf."""
    signals = min(draft.flat.signal_count, _MASK)  # later ones cannot be packed, and get no cuts
    keys, tables = np.zeros((2, signals, _KEPT + 1), np.int64)
    values, scratch = np.full(signals, _UNKNOWN), np.zeros((2, _PARTIAL + 1), np.int64)
    draft.job.kernel(enumerate_cuts)(draft.flat.arrays, draft.flat.first, keys, tables, values, scratch)
    root, place = np.nonzero(keys > _MASK)
    cuts = Cuts(root, keys[root, place], tables[root, place])
    return cuts.where((cuts.key >> 2 * _BITS == 0) | (cuts.table >> 4 != cuts.table & 15))


@kernel
def enumerate_cuts(
    net: Arrays, first: int, keys: Integers, tables: Integers, values: Integers, scratch: Integers
) -> None:
    """Fill in, over zeros, each signal's cuts. The first is the signal itself, and a zero ends them."""
    for signal in range(len(keys)):
        keys[signal, 0] = signal
        if signal < first or net.fanin_count[signal] > _WIDEST or net.threshold[signal] >= OPAQUE:
            continue
        found, count = 0, 1
        scratch[0, 0] = 0
        for edge in range(net.start[signal], net.start[signal] + net.fanin_count[signal]):
            count = _combine(scratch[found], count, keys[net.source[edge]], scratch[1 - found])
            found = 1 - found
        count = min(count, _KEPT - 1)
        for at in range(count):
            keys[signal, at + 1] = scratch[found, at]
        for at in range(1, count + 1):
            tables[signal, at] = _table(net, signal, keys[signal, at], values, scratch)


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
def _table(net: Arrays, root: int, key: int, values: Integers, cone: Integers) -> int:
    """A neuron's table on a cut, or 0 if its cone is too large. `values` is all _UNKNOWN, and stays so."""
    stack, met, size, count = cone[0], cone[1], 1, 3
    stack[0] = root
    for at in range(3):
        met[at] = key >> _BITS * at & _MASK
        values[met[at]] = 255 - 255 // ((1 << (1 << at)) + 1)
    while size and size + count < _CONE:
        signal = stack[size - 1]
        edge, end = net.start[signal], net.start[signal] + net.fanin_count[signal]
        while edge < end and values[net.source[edge]] != _UNKNOWN:
            edge += 1
        if edge < end:
            stack[size], size = net.source[edge], size + 1
        else:
            values[signal], met[count] = _fired(net, signal, values), signal
            size, count = size - 1, count + 1
    table = max(0, values[root])
    for at in range(count):
        values[met[at]] = _UNKNOWN
    return int(table)


@kernel
def _fired(net: Arrays, signal: int, values: Integers) -> int:
    table = 0
    for row in range(8):
        total = 0
        for edge in range(net.start[signal], net.start[signal] + net.fanin_count[signal]):
            total += net.weight[edge] * (values[net.source[edge]] >> row & 1)
        table |= int(total >= net.threshold[signal]) << row
    return table
