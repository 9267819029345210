"""The claim that no neuron within some limits computes an output, and that claim's opposite as CNF."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from threshlogic.evidence.formula import FALSE, TRUE, Formula

_MOST_UNARY_INPUTS = 24

Number = dict[int, int]  # two's complement: each bit's variable and its place value, the sign last


class Claim(NamedTuple):
    """None is no limit."""

    max_weight: int | None = None
    max_fanin: int | None = None
    max_weight_sum: int | None = None

    def __str__(self) -> str:
        names = "weights", "fan-in", "weight sum"
        limits = [f"{name} at most {most}" for name, most in zip(names, self) if most is not None]
        return f"no neuron with {' and '.join(limits)}" if limits else "no neuron"

    def largest_weight(self, inputs: int) -> int:
        """If some neuron is within the limits, then so is one with no weight above this."""
        enough = self.max_weight_sum
        if enough is None:
            enough = complete_weight(inputs if self.max_fanin is None else min(inputs, self.max_fanin))
        return max(0, enough if self.max_weight is None else min(enough, self.max_weight))


def complete_weight(inputs: int) -> int:
    """A weight that no neuron of n inputs needs to exceed: (n + 1)^((n + 1) / 2) / 2^n.

    The bound is due to Muroga, Toda and Takasu (1961).
    """
    return math.isqrt((inputs + 1) ** (inputs + 1)) >> inputs


class WeightsFormula:
    """Says "some neuron within a claim's limits is right on the rows required so far".

    `numbers` are the weights of the inputs in `support`, and last the threshold. Other inputs are
    taken to be 0 on every row.
    """

    def __init__(self, claim: Claim, support: Sequence[int]) -> None:
        self.formula = formula = Formula()
        self._support, cap = support, claim.largest_weight(len(support))
        self.numbers = [self._number(most) for most in [cap] * len(support) + [cap * len(support) + 1]]
        if claim.max_fanin is not None:
            used = [formula.at_least(list(bits), [1] * len(bits), 1) for bits in self.numbers[:-1]]
            formula.add(-formula.at_least(used, [1] * len(used), claim.max_fanin + 1))
        if claim.max_weight_sum is not None:
            terms: Number = {}
            for number in self.numbers:
                *bits, sign = number  # a negative number's magnitude is its inverted bits plus 1
                terms |= {formula.xor(bit, sign): number[bit] for bit in bits} | {sign: 1}
            formula.add(-self._reaches(terms, claim.max_weight_sum + 1))

    def require(self, row: str, value: int) -> None:
        terms = {bit: -place for bit, place in self.numbers[-1].items()}
        for position, number in zip(self._support, self.numbers):
            terms |= number if row[position] == "1" else {}
        fires = self._reaches(terms, 0)
        self.formula.add(fires if value else -fires)

    def _number(self, most: int) -> Number:
        """A new number from -most to most."""
        places = [*(1 << bit for bit in range(most.bit_length())), -1 << most.bit_length()]
        number = {self.formula.variable(): place for place in places}
        self.formula.add(self._reaches(number, -most))
        self.formula.add(-self._reaches(number, most + 1))
        return number

    def _reaches(self, terms: Number, least: int) -> int:
        """The literal of "the sum is at least `least`", for weights that are powers of two.

        Each column of bits is counted in unary, and half of the count is carried. SAT compares such
        sums far better than those of binary adders, but their size is the square of the height.
        """
        formula = self.formula
        if len(self._support) > _MOST_UNARY_INPUTS:
            return formula.at_least(list(terms), list(terms.values()), least)
        least -= sum(place for place in terms.values() if place < 0)
        top = max(map(abs, terms.values())).bit_length() - 1
        padding = -least % (1 << top)  # so that only the top column needs comparing
        count: list[int] = []  # count[k] says that more than k bits are set
        for column in range(top + 1):
            count = count[1::2]
            bits = [bit if place > 0 else -bit for bit, place in terms.items() if abs(place) == 1 << column]
            for bit in [TRUE] * (padding >> column & 1) + bits:
                count = [
                    formula.or_(a, formula.and_(bit, b)) for a, b in zip([*count, FALSE], [TRUE, *count])
                ]
        return [TRUE, *count, FALSE][max(0, min((least + padding) >> top, len(count) + 1))]
