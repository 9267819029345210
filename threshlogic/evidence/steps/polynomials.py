"""Integer polynomials over signals, in which a neuron can be replaced by its own polynomial."""

from __future__ import annotations

from functools import lru_cache

from threshlogic.evidence.steps.cones import Gate, linear

Monomial = frozenset[int]  # a product of signals
Polynomial = dict[Monomial, int]
WIDEST = 6  # a neuron's polynomial has up to 2^fan-in terms


def substitute(polynomial: Polynomial, signal: int, gate: Gate, modulus: int) -> None:
    """Replace a signal by its definition, in place. Coefficients that vanish are dropped."""
    sums = linear(zip(gate.literals, gate.weights))
    threshold = gate.threshold - sums.pop(0)
    fanins = list(sums)
    terms = [
        (frozenset([fanins[at] for at in places]), factor)
        for places, factor in _terms(tuple(sums.values()), threshold)
    ]
    for monomial in [monomial for monomial in polynomial if signal in monomial]:
        coefficient, rest = polynomial.pop(monomial), monomial - {signal}
        for term, factor in terms:
            add_term(polynomial, rest | term, coefficient * factor, modulus)


def add_term(polynomial: Polynomial, monomial: Monomial, coefficient: int, modulus: int) -> None:
    if total := (polynomial.get(monomial, 0) + coefficient) % modulus:
        polynomial[monomial] = total
    else:
        polynomial.pop(monomial, None)


@lru_cache(maxsize=1 << 12)
def _terms(weights: tuple[int, ...], threshold: int) -> list[tuple[list[int], int]]:
    """The Möbius transform of a neuron's truth table."""
    rows = [[at for at in range(len(weights)) if row >> at & 1] for row in range(1 << len(weights))]
    values = [int(sum(weights[at] for at in row) >= threshold) for row in rows]
    for at in range(len(weights)):
        for row in range(len(rows)):
            if row >> at & 1:
                values[row] -= values[row ^ 1 << at]
    return [(row, value) for row, value in zip(rows, values) if value]
