"""Whether one neuron within the limits computes a small function, and with which weights.

No other function has the Chow parameters of a threshold function (Chow, 1961). So those numbers,
sorted and without their signs, are an exact key for remembering both answers, and the LP runs only
once for each class of functions under permutation and negation of the inputs.
"""

from __future__ import annotations

import numpy as np

from threshlogic.evidence.steps.flat import Integers
from threshlogic.kernels import Record, kernel, zeros
from threshlogic.logic.bits import Bits
from threshlogic.synthesis.engine.fit import BIAS, Bounds, Fitter, fit
from threshlogic.synthesis.engine.work import Definition
from threshlogic.synthesis.mapping.tables import VARIABLES, Table, both, literal, ones, trends, value_at
from threshlogic.threshold.simplex import Rows, restart

ROWS = 1 << VARIABLES
_SLOTS = 16381
_KEY, _ONES, _THRESHOLD, _WEIGHTS = range(4)  # columns of `known`; `_ONES` is 1 more, so 0 means unused
_IMPOSSIBLE = -1


class Scales(Record):
    max_fanin: int = 0
    max_weight: int = 0
    fanin: int = 0  # this and the next three describe the neuron that `weigh` last found
    threshold: int = 0
    margin: int = 0  # the threshold less the least sum: the weight of an input that fires it alone
    weight: Integers = zeros(VARIABLES)
    rank: Integers = zeros(VARIABLES)  # 8 times a Chow parameter plus its variable, in falling order
    known: Integers = zeros(_SLOTS, _WEIGHTS + VARIABLES)
    found: Definition = Definition()
    bits: Bits = zeros(VARIABLES + 1, ROWS, dtype=np.uint8)
    target: Bits = zeros(ROWS, dtype=np.uint8)


@kernel
def weigh(scales: Scales, fitter: Fitter, f: Table, variables: int) -> bool:
    """Look for a neuron that computes the function, and leave it in `scales`."""
    rises, falls = trends(f, variables)
    if rises & falls:
        return False
    total = ones(f)
    key = _rank_variables(scales, f, total, rises | falls)
    if scales.fanin > scales.max_fanin:
        return False
    slot, known = (key + 7919 * total) % _SLOTS, scales.known
    if known[slot, _KEY] != key or known[slot, _ONES] != total + 1:
        known[slot, _KEY], known[slot, _ONES] = key, total + 1
        _solve(scales, fitter, f, falls, slot)
    scales.margin = scales.threshold = known[slot, _THRESHOLD]
    for variable in range(VARIABLES):
        scales.weight[variable] = 0
    for i in range(scales.fanin):
        variable, weight = scales.rank[i] & 7, known[slot, _WEIGHTS + i]
        scales.weight[variable] = -weight if falls >> variable & 1 else weight
        scales.threshold += min(scales.weight[variable], 0)
    return bool(scales.margin != _IMPOSSIBLE)


@kernel
def _rank_variables(scales: Scales, f: Table, total: int, support: int) -> int:
    """Sort the support by influence. Returns the halved Chow parameters, whose parity is the total's."""
    count = key = 0
    for variable in range(VARIABLES):
        if support >> variable & 1:
            entry, place = 8 * abs(2 * ones(both(f, literal(variable, 1))) - total) + variable, count
            while place and scales.rank[place - 1] < entry:
                scales.rank[place] = scales.rank[place - 1]
                place -= 1
            scales.rank[place] = entry
            count += 1
    scales.fanin = count
    for i in range(count):
        key |= scales.rank[i] >> 4 << 7 * i
    return key


@kernel
def _solve(scales: Scales, fitter: Fitter, f: Table, falls: int, slot: int) -> None:
    """Fit the rising, sorted form of the function, and remember the result."""
    count, found = scales.fanin, scales.found
    for row in range(1 << count):
        original = falls
        for i in range(count):
            scales.bits[i + 1, row] = row >> i & 1
            original ^= (row >> i & 1) << (scales.rank[i] & 7)
        scales.bits[BIAS, row], scales.target[row] = 1, value_at(f, original)
    for j in range(count + 1):
        fitter.lp.signal[j], fitter.lp.cost[j] = j, 0.001 if j == BIAS else 1.0
    restart(fitter.lp, count + 1)
    rows, bounds = Rows(scales.bits[:], scales.target[:]), Bounds(count, scales.max_weight, 1000.0, 200, 0)
    scales.known[slot, _THRESHOLD] = _IMPOSSIBLE
    if fit(fitter, count + 1, rows, 1 << count, bounds, found):
        scales.known[slot, _THRESHOLD] = found.threshold
        for i in range(found.size):
            scales.known[slot, _WEIGHTS + found.source[i] - 1] = found.weight[i]
