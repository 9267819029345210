"""How far a neuron's weights and threshold may be off before it answers wrongly.

With a tolerance e, each weight w lies anywhere within e|w| of w, and the *physical* threshold p anywhere
within e·max(|p|, 1) of p. A pattern of fan-ins whose active weights have the sum S, and whose magnitudes
have the sum A, then gives anything from S - eA to S + eA. The neuron is safe if p, with its own error,
fits between the lowest sum that must fire and the highest that must not. Every pattern counts, even one
that no row of the network's inputs produces. All arithmetic is exact.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from math import floor

from threshlogic.network.neuron import Neuron

_MOST_SUMS = 1 << 12  # with more subset sums than this, a neuron is judged as if every integer were one
_STEPS = 1_000_000  # tolerances are rounded down to a millionth

Corners = tuple[tuple[int, int], ...]
"""Pairs (S, A) among which the worst pattern lies, whatever the tolerance."""


def physical_threshold(neuron: Neuron, tolerance: Fraction) -> Fraction | None:
    """A simple fraction near the middle of the thresholds that are safe, or None if none is."""
    return _physical(tuple(sorted(neuron.weights)), neuron.threshold, tolerance)


def tolerance_of(neuron: Neuron, physical: Fraction | None = None) -> Fraction:
    """The tolerance up to which the neuron is safe, with this physical threshold or else the best one."""
    return _tolerance(tuple(sorted(neuron.weights)), neuron.threshold, physical)


def is_safe(neuron: Neuron, tolerance: Fraction, physical: Fraction | None = None) -> bool:
    """Whether the neuron is safe with this physical threshold, or else with some."""
    return _is_safe(tuple(sorted(neuron.weights)), neuron.threshold, tolerance, physical)


def can_tell_apart(firing: tuple[int, int], resting: tuple[int, int], tolerance: Fraction) -> bool:
    """Whether some physical threshold is safe for two patterns, each a pair (S, A)."""
    return -_highest(((-resting[0], resting[1]),), tolerance) < _highest((firing,), tolerance)


def percent(tolerance: Fraction) -> str:
    return f"{float(100 * tolerance):.4g}%"


@lru_cache(maxsize=1 << 16)
def _is_safe(
    weights: tuple[int, ...], threshold: int, tolerance: Fraction, physical: Fraction | None
) -> bool:
    low, high = _room(weights, threshold, tolerance)
    return low < high if physical is None else low < physical <= high


@lru_cache(maxsize=1 << 14)
def _physical(weights: tuple[int, ...], threshold: int, tolerance: Fraction) -> Fraction | None:
    low, high = _room(weights, threshold, tolerance)
    margin = (high - low) * Fraction(2, 5)
    return _simplest(low + margin, high - margin) if low < high else None


@lru_cache(maxsize=1 << 14)
def _tolerance(weights: tuple[int, ...], threshold: int, physical: Fraction | None) -> Fraction:
    def fails(steps: int) -> bool:
        return not _is_safe.__wrapped__(weights, threshold, Fraction(steps, _STEPS), physical)

    return Fraction(max(0, bisect_left(range(_STEPS), True, key=fails) - 1), _STEPS)


def _room(weights: tuple[int, ...], threshold: int, tolerance: Fraction) -> tuple[Fraction, Fraction]:
    """The safe physical thresholds lie above the first value, and up to the second."""
    firing = _corners(weights, threshold)
    resting = _corners(tuple([-w for w in weights]), 1 - threshold)
    if not firing:  # a constant has room without end on one side
        low = -_highest(resting, tolerance)
        return low, low + 1
    high = _highest(firing, tolerance)
    return -_highest(resting, tolerance) if resting else high - 1, high


def _highest(corners: Corners, tolerance: Fraction) -> Fraction:
    """The highest physical threshold that these patterns are sure to reach."""
    parts, whole = tolerance.as_integer_ratio()
    least = min(whole * total - parts * active for total, active in corners)
    if least >= whole + parts:
        return Fraction(least, whole + parts)
    return Fraction(least, whole - parts) if least <= parts - whole else Fraction(least - parts, whole)


@lru_cache(maxsize=1 << 14)
def _corners(weights: tuple[int, ...], threshold: int) -> Corners:
    """Those of the patterns that fire."""
    gains, losses = _sums(w for w in weights if w > 0), _sums(-w for w in weights if w < 0)
    if isinstance(losses, range):  # for each gain, the most that can be lost is worst
        ends = (min(gains[-1], losses[-1] + threshold), gains[-1]) if isinstance(gains, range) else gains
        losses = [max(0, min(losses[-1], gain - threshold)) for gain in ends]
    active = {}
    for loss in losses:
        if (need := threshold + loss) <= gains[-1]:
            gain = max(need, 0) if isinstance(gains, range) else gains[bisect_left(gains, need)]
            active[gain - loss] = gain + loss
    corners: list[tuple[int, int]] = []
    for total in sorted(active):
        if not corners or active[total] > corners[-1][1]:
            corners.append((total, active[total]))
    return tuple(corners)


def _sums(magnitudes: Iterable[int]) -> Sequence[int]:
    """The sums of the subsets, in order, or else a range that holds them."""
    values, sums, reach = sorted(magnitudes), {0}, 0
    for value in values:
        reach += value if value <= reach + 1 else 0
    if reach == sum(values):
        return range(reach + 1)
    for value in values:
        sums |= {total + value for total in sums}
        if len(sums) > _MOST_SUMS:
            return range(sum(values) + 1)
    return sorted(sums)


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator from `low` to `high`, by continued fractions."""
    whole = floor(low)
    if whole == low or whole + 1 <= high:
        return Fraction(whole + (whole != low))
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))
