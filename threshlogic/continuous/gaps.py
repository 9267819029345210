"""The gap between the nearest sums on which a neuron is silent and on which it fires."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

from threshlogic.network.neuron import Neuron

_MOST_BIT_STEPS = 1 << 28  # fan-in times the range of sums
_MOST_LISTED_SUMS = 1 << 12


class Gap(NamedTuple):
    """No sum of the neuron lies strictly between `false` and `true`."""

    false: int
    true: int
    reached: bool  # whether both are known to be sums of the neuron

    @property
    def middle(self) -> float:
        return (self.false + self.true) / 2


def gap_of(neuron: Neuron) -> Gap:
    """This is a subset-sum problem. Where that is too large, only the weights' common divisor counts."""
    least, greatest = neuron.sum_range()
    if neuron.threshold <= least:
        return Gap(least - 1, least, False)
    if neuron.threshold > greatest:
        return Gap(greatest, greatest + 1, False)
    unit = math.gcd(*neuron.weights)
    sizes = tuple(sorted([abs(weight) // unit for weight in neuron.weights]))
    false, true, reached = _nearest(sizes, -((least - neuron.threshold) // unit))
    return Gap(least + false * unit, least + true * unit, reached)


@lru_cache(maxsize=4096)
def _nearest(sizes: tuple[int, ...], threshold: int) -> Gap:
    """For weights that are not negative, in rising order."""
    total = 0
    for size in sizes:
        if size > total + 1:
            break
        total += size
    else:
        return Gap(threshold - 1, threshold, True)  # every whole number up to the total is a sum
    if sum(sizes) * len(sizes) <= _MOST_BIT_STEPS:
        bits = 1  # bit s says that s is a sum
        for size in sizes:
            bits |= bits << size
        above, below = bits >> threshold, bits & ((1 << threshold) - 1)
        return Gap(below.bit_length() - 1, threshold + (above & -above).bit_length() - 1, True)
    sums = {0}
    for size in sizes:
        sums |= {each + size for each in sums}
        if len(sums) > _MOST_LISTED_SUMS:
            return Gap(threshold - 1, threshold, False)
    return Gap(max(s for s in sums if s < threshold), min(s for s in sums if s >= threshold), True)
