"""The ways to build one gate as an allowed neuron.

A gate has positive weights on literals. Its neuron may read each literal with that weight, or the
inverse literal with the negated weight. The choice moves the threshold, and with it the tolerance.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from math import gcd

from threshlogic.network.limits import Limits
from threshlogic.network.neuron import Neuron

Tuning = tuple[tuple[int, ...], int]
"""Weights and a threshold."""
Signs = tuple[int, ...]
"""For each term of a gate, 1 if it is read with a negative weight."""
Prices = tuple[tuple[int, int], ...]
"""For each term, the price of either sign."""

_ALL_SIGNS = 4  # up to this fan-in, every choice of signs is tried
_MOST_SUM = 1 << 10  # a heavier neuron is not retuned
_SCALES = 6


class Gates:
    """Answers for one set of limits, which are remembered."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.choices = limits.weights and [w for w in limits.weights if w and limits.allows_weight(w)]
        self.tuned, self._cheap_signs = cache(self._tuned), cache(self._signs)
        self.copier, self.inverter = self.tuned((1,), 1), self.tuned((-1,), 0)

    def fits(self, weights: tuple[int, ...], need: int) -> bool:
        """Whether a gate or its inverse can be built, given both polarities of each fan-in."""
        built = [self._any_signs(weights, k) is not None for k in (need, sum(weights) - need + 1)]
        return any(built) if self.inverter else all(built)

    def signs(self, weights: tuple[int, ...], need: int, prices: Prices) -> Signs | None:
        """Cheap signs that give an allowed neuron. If there are none, the prices are not to blame."""
        return self._cheap_signs(weights, need, prices) or self._any_signs(weights, need)

    def _any_signs(self, weights: tuple[int, ...], need: int) -> Signs | None:
        order = sorted(range(len(weights)), key=weights.__getitem__)
        signs = self._cheap_signs(tuple(sorted(weights)), need, ((0, 0),) * len(weights))
        return signs and tuple([sign for _, sign in sorted(zip(order, signs))])

    def _signs(self, weights: tuple[int, ...], need: int, prices: Prices) -> Signs | None:
        options = _cheapest_first(weights, prices) if self.limits.may_be_negative else [(0,) * len(weights)]
        return next((signs for signs in options if self.tuned(*signed(weights, need, signs))), None)

    def _tuned(self, weights: tuple[int, ...], threshold: int) -> Tuning | None:
        """An allowed neuron with the same function of the same fan-ins."""
        if self._allows(weights, threshold):
            return weights, threshold
        if sum(map(abs, weights)) > _MOST_SUM or (self.limits.non_negative and min(weights) < 0):
            return None
        for new in dict.fromkeys(self._other_weights(weights)):
            least = _threshold(weights, threshold, new)
            if least is not None and self._allows(new, least):
                return new, least
        return None

    def _other_weights(self, weights: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        """Multiples of the weights, each rounded to an allowed one."""
        step, heaviest = gcd(*weights), max(map(abs, weights))
        if self.choices is not None:
            magnitudes = sorted({abs(choice) for choice in self.choices})
            sides = [[c for c in self.choices if c * weight > 0] for weight in weights]
            for top in dict.fromkeys(magnitudes[: 2 * _SCALES] + magnitudes[-1:] if all(sides) else ()):
                for unit in (heaviest, min(map(abs, weights))):
                    yield tuple(
                        min(side, key=lambda c: abs(c * unit - w * top)) for w, side in zip(weights, sides)
                    )
        elif tolerance := self.limits.tolerance:
            # A threshold near 0 is off by a fixed amount, which heavier weights outgrow.
            enough = int(2 * tolerance / (1 - tolerance)) + 1
            for scale in (1, 2, enough):
                yield tuple([weight // step * scale for weight in weights])

    def _allows(self, weights: tuple[int, ...], threshold: int) -> bool:
        return self.limits.allows(Neuron(weights, weights, threshold))


def signed(weights: Sequence[int], need: int, signs: Signs) -> Tuning:
    lost = sum([weight for weight, sign in zip(weights, signs) if sign])
    return tuple([-weight if sign else weight for weight, sign in zip(weights, signs)]), need - lost


def _cheapest_first(weights: Sequence[int], prices: Prices) -> Iterator[Signs]:
    yield (cheapest := tuple([int(minus < plus) for plus, minus in prices]))
    is_narrow = len(weights) <= _ALL_SIGNS
    others = product((0, 1), repeat=len(weights)) if is_narrow else _steps(weights, prices, cheapest)
    yield from sorted(others, key=lambda signs: sum([price[sign] for price, sign in zip(prices, signs)]))


def _steps(weights: Sequence[int], prices: Prices, cheapest: Signs) -> Iterator[Signs]:
    """The steps from the cheapest signs to all positive, and to all negative."""
    for goal in (0, 1):
        signs = list(cheapest)
        others = [at for at, sign in enumerate(signs) if sign != goal]
        for at in sorted(others, key=lambda at: (prices[at][goal] - prices[at][1 - goal]) / weights[at]):
            signs[at] = goal
            yield tuple(signs)


def _threshold(old: Sequence[int], threshold: int, new: Sequence[int]) -> int | None:
    """The threshold of least magnitude with which new weights give the old function, if any does."""
    spans = {0: (0, 0)}  # for each old sum, the least and the greatest new one
    for before, after in zip(old, new):
        for total, (low, high) in list(spans.items()):
            least, most = spans.get(total + before, (low + after, high + after))
            spans[total + before] = min(least, low + after), max(most, high + after)
    low = 1 + max(high for total, (_, high) in spans.items() if total < threshold)
    high = min(low for total, (low, _) in spans.items() if total >= threshold)
    return min(max(low, 0), high) if low <= high else None
