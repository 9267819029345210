import random

import pytest

from threshlogic.constructions.circuit import Circuit
from threshlogic.constructions.heap import signed_digits
from threshlogic.constructions.lookahead import summed
from threshlogic.evidence.steps.flat import Flat
from threshlogic.evidence.steps.sums import Identity
from threshlogic.network.limits import Limits

INPUTS = 60


def values_on(circuit, row):
    values = [0, 1, *row, *[None] * (circuit.signal_count - circuit.first)]
    low = circuit.first
    for block in circuit.blocks:
        for signal in reversed(range(low, low + block.width)):
            literals, weights, threshold = circuit.gate(signal)
            values[signal] = int(
                sum(w * (values[x >> 1] ^ x & 1) for x, w in zip(literals, weights)) >= threshold
            )
        low += block.width
    return values


@pytest.mark.parametrize("due", [None, 0, 12])
@pytest.mark.parametrize("limits", [(), (4, 2), (5, 7), (7, 4), (8, 255), (16, 3), (None, 255)])
def test_the_bits_spell_the_sum_and_the_checker_agrees(limits, due):
    rng, flat = random.Random(f"{limits} {due}"), Flat.of_neurons(2 + INPUTS, [], [])
    for width, spread in ((1, 1), (8, 2), (24, 20)):
        circuit = Circuit(flat)
        terms = [
            (2 * x + rng.randrange(2), rng.choice((1, 1, -1, 3)) << rng.randrange(spread))
            for x in range(2, 2 + INPUTS)
        ]
        terms.append((1, rng.getrandbits(width)))
        bits, counters = summed(circuit, Limits(*limits), terms, width, range(width), due)
        for _ in range(5):
            values = values_on(circuit, [rng.randrange(2) for _ in range(INPUTS)])
            total = sum(weight * (values[x >> 1] ^ x & 1) for x, weight in terms)
            assert [values[x >> 1] ^ x & 1 for x in bits] == [total >> place & 1 for place in range(width)]
        plain, cited = summed(circuit, Limits(4, 2), terms, width, range(width))
        circuit.identities.append(Identity(counters + [(x, -weight) for x, weight in cited], plain, bits))
        circuit.stage().apply(flat)


def test_signed_digits_are_few_and_add_up():
    assert signed_digits(255) == [(0, -1), (8, 1)]
    for number in range(-300, 300):
        digits = signed_digits(number)
        assert sum(sign << place for place, sign in digits) == number
        assert len(digits) <= number.bit_count()
