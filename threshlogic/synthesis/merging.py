"""Merge signals that compute the same function, however far apart they are.

Simulation suggests the pairs, and each is proved on a window, from the inputs upward, so that the
merges below make the proofs above local.
"""

from __future__ import annotations

import numpy as np

from threshlogic.logic.bits import random_columns
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.network.simulation import simulate_columns
from threshlogic.synthesis.draft import Draft
from threshlogic.synthesis.rewriting import rewritten_packed

_MOST_ROWS = 1 << 14
_MOST_BITS = 1 << 30


def merged(draft: Draft, rng: np.random.Generator) -> Draft:
    """With each neuron that is proved equal to an earlier signal or its inverse made a buffer.

    `simplified` or `mapped` then removes the buffers, and depth has not grown.
    """
    rows = min(_MOST_ROWS, _MOST_BITS // draft.flat.signal_count, 64 << min(len(draft.start.inputs), 16))
    network, ones = draft.network, (1 << rows) - 1
    columns = simulate_columns(network, random_columns(len(network.inputs), rows, rng), rows)
    earliest: dict[int, int] = {}
    hunches: list[int] = []
    for signal in np.argsort(draft.levels[0], kind="stable").tolist():
        column = columns[signal]
        other = earliest.setdefault(column ^ ones if column & 1 else column, signal)
        if other != signal and signal >= network.first_neuron:
            inverted = int(column != columns[other])
            if other < FIRST_INPUT:
                hunches += (signal, 0, 1 - inverted, 0)
            elif draft.flat.arrays.fanin_count[signal] > 1:
                hunches += (signal, 1, 1 - inverted, other, 1 - 2 * inverted, 0)
    return rewritten_packed(draft, np.array(hunches, np.int64)) if hunches else draft
