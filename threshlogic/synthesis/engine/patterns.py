"""Sample rows of a window, with what the target must be on each.

Rows come in blocks of a fixed length, a byte for each, so that the loops over them vectorise.
"""

from __future__ import annotations

import numpy as np

from threshlogic.evidence.steps.flat import Integers
from threshlogic.kernels import Record, kernel, zeros
from threshlogic.logic.bits import Bits
from threshlogic.logic.table import DONT_CARE
from threshlogic.synthesis.engine.chance import Dice, roll
from threshlogic.synthesis.engine.window import LEAF, MAX_VARIABLES, ONE, TARGET, Window, twin
from threshlogic.synthesis.engine.work import NONE

BLOCK = 32
MAX_ROWS = 64 * BLOCK
NOISE = 1 << 12


class Patterns(Record):
    rows: int = 0
    impossible: int = 0  # whether, on some row, neither value of the target will do
    leaves: int = 0
    neurons: int = 0
    leaf: Integers = zeros(MAX_VARIABLES)
    neuron: Integers = zeros(MAX_VARIABLES)  # in topological order, twins aside
    sums: Integers = zeros(BLOCK, dtype=np.int32)
    noise: Bits = zeros(NOISE + BLOCK, dtype=np.uint8)  # random bits, which the caller fills once
    wrong: Bits = zeros(2, BLOCK, dtype=np.uint8)
    target: Bits = zeros(MAX_ROWS, dtype=np.uint8)  # 0, 1 or DONT_CARE
    bits: Bits = zeros(MAX_VARIABLES, MAX_ROWS + BLOCK, dtype=np.uint8)


@kernel
def start_patterns(sample: Patterns, win: Window, level: Integers) -> None:
    sample.rows = sample.impossible = sample.leaves = sample.neurons = 0
    for variable in range(win.first_twin - 1, ONE, -1):
        if win.fanin_count[variable] == LEAF:
            sample.leaf[sample.leaves] = variable
            sample.leaves += 1
            continue
        place, height = sample.neurons, level[win.signal[variable]]
        while place and level[win.signal[sample.neuron[place - 1]]] > height:
            sample.neuron[place] = sample.neuron[place - 1]
            place -= 1
        sample.neuron[place] = variable
        sample.neurons += 1


@kernel
def add_random_block(sample: Patterns, win: Window, dice: Dice) -> None:
    for i in range(sample.leaves):
        bits, noise = sample.bits[sample.leaf[i], sample.rows :], sample.noise[roll(dice, NOISE) :]
        for row in range(BLOCK):
            bits[row] = noise[row]
    _finish_block(sample, win)


@kernel
def add_neighbours(sample: Patterns, win: Window, values: Integers, dice: Dice) -> None:
    """Add the row in `values`, and rows that differ from it in one leaf: a block of them, or more if the
    target is wide. A leaf with a negative value did not matter to that row, and takes random values.
    """
    first, blocks = (
        sample.rows,
        min(1 + (win.core - win.affected) // BLOCK, (MAX_ROWS - sample.rows) // BLOCK),
    )
    others = blocks * BLOCK - 1
    flipped = roll(dice, others)
    for i in range(sample.leaves):
        bits, value = sample.bits[sample.leaf[i], first:], values[sample.leaf[i]]
        for block in range(blocks):
            part = bits[block * BLOCK :]
            noise = sample.noise[roll(dice, NOISE) if value < 0 else 0 :]
            for row in range(BLOCK):
                part[row] = noise[row] if value < 0 else value
        if value >= 0:
            flipped = flipped % others + 1
            bits[flipped] = 1 - value
    for _ in range(blocks):
        _finish_block(sample, win)


@kernel
def _finish_block(sample: Patterns, win: Window) -> None:
    first = sample.rows
    for i in range(sample.neurons):
        _simulate(sample, win, sample.neuron[i], first)
    ones = sample.bits[ONE, first:]
    for row in range(BLOCK):
        ones[row] = 1
    find_targets(sample, win, first)
    sample.rows += BLOCK


@kernel
def find_targets(sample: Patterns, win: Window, first: int) -> None:
    """Try both values of the target on a block, to see which of them leave every root as it was."""
    old, new, target = sample.bits[TARGET, first:], sample.bits[win.first_twin, first:], sample.target[first:]
    for flip in range(2):
        wrong = sample.wrong[flip]
        for row in range(BLOCK):
            new[row], wrong[row] = old[row] ^ flip, 0
        for variable in range(TARGET, TARGET + 1 + win.affected if flip or win.partner != NONE else 0):
            if variable != TARGET:
                _simulate(sample, win, twin(win, variable), first)
            if win.is_root[variable]:
                before, after = sample.bits[variable, first:], sample.bits[twin(win, variable), first:]
                for row in range(BLOCK):
                    wrong[row] |= before[row] ^ after[row]
    kept, flipped, impossible = sample.wrong[0], sample.wrong[1], 0
    for row in range(BLOCK):
        target[row] = old[row] ^ kept[row] if kept[row] | flipped[row] else DONT_CARE
        impossible |= kept[row] & flipped[row]
    sample.impossible |= int(impossible)


@kernel
def _simulate(sample: Patterns, win: Window, variable: int, first: int) -> None:
    sums, start, block = sample.sums, win.start[variable], np.uint64(first)  # unsigned: no wrap-around test
    for row in range(BLOCK):
        sums[row] = -win.threshold[variable]
    for edge in range(start, start + win.fanin_count[variable]):
        weight, bits = win.weight[edge], sample.bits[win.source[edge]]
        for row in range(BLOCK):
            sums[row] += weight * bits[block + np.uint64(row)]
    bits = sample.bits[variable]
    for row in range(BLOCK):
        bits[block + np.uint64(row)] = sums[row] >= 0
