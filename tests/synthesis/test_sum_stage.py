"""The checker must refuse a stage that is wrong, or else give the right network all the same."""

import random
from dataclasses import replace

import pytest
from helpers import direct_table

from threshlogic.errors import ProofError
from threshlogic.evidence.steps.cones import Gate, normal
from threshlogic.evidence.steps.flat import Flat
from threshlogic.evidence.steps.sums import Block, Cone, Identity, SumStage
from threshlogic.formats.sources import load
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.legalise import legalised
from threshlogic.synthesis.sums.rebuild import rebuilt

# The literals 4 and 6 are the inputs, 8 is their AND and 10 their OR; added blocks start at 12.
GATES = Network(["a", "b"], [Neuron((2, 3), (1, 1), 2), Neuron((2, 3), (1, 1), 1)], {"and": 4, "or": 5})
HALF_ADDER = Block((4, 6), (1, 1), 0, 2)


@pytest.mark.parametrize(
    ("blocks", "cones", "identities", "complaint"),
    [
        ([HALF_ADDER], [Cone(10, 14, [2, 3])], [], "another function"),
        ([HALF_ADDER], [Cone(10, 14, ())], [], "another function"),
        ([HALF_ADDER], [Cone(8, 14, [2])], [], "another function"),
        ([Block((12,), (1,), 0, 1)], [], [], "no earlier signal"),
        ([Block((8, 10), (1, 1), -1, 1)], [Cone(8, 12, [2, 3])], [], "loop"),
        ([Block((4, 6), (1, 1), 0, 1)], [], [Identity([(6, 1)], [8], [12])], "overflow"),
        ([HALF_ADDER], [], [Identity([(4, 1)], [8], [14])], "does not exist"),
        ([HALF_ADDER], [], [Identity([(6, 1)], [8], [12])], "do not add up"),
        ([], [], [Identity([], [8], [10], [([(10, 1), (8, -1)], [5, 4])])], "does not hold"),
    ],
)
def test_each_kind_of_false_claim_is_refused(blocks, cones, identities, complaint):
    with pytest.raises(ProofError, match=complaint):
        SumStage(blocks, cones, identities).apply(Flat.of(GATES))


def test_a_relation_can_stand_for_a_cell():
    relation = ([(4, 1), (6, 1), (8, -1), (10, -1)], [5, 4])  # a + b = and + or
    parity = Block((8, 10), (1, 1), 0, 2)
    stage = SumStage([parity, HALF_ADDER], [], [Identity([(6, -1), (8, 1)], [12, 14], [16, 18], [relation])])
    assert direct_table(stage.apply(Flat.of(GATES)).network(GATES)) == direct_table(GATES)


def tampered(value, rng):
    """With one number changed, or one item of a list gone."""
    if isinstance(value, int):
        return value + rng.choice((-2, -1, 1, 2))
    items = list(value)
    if items:
        at = rng.randrange(len(items))
        items[at] = tampered(items[at], rng)
        if isinstance(value, list) and rng.random() < 0.1:
            del items[at]
    return value._make(items) if hasattr(value, "_make") else items


def real_stages():
    job = Job(Limits(5, 7), use_numba=False, keep_stages=True)
    adder = load("s = a^b^c; _k = maj(a,b,c); t = d^e^_k; _l = maj(d,e,_k); u = g^_l; v = g&_l").network
    wide = Network(list("abcdefg"), [Neuron(tuple(range(2, 9)), (3, 2, 2, 1, -1, 1, 1), 5)], {"f": 9})
    return [rebuilt(Draft.of(adder, job))[0], legalised(Draft.of(wide, job))]


def test_no_tampering_changes_the_function():
    rng, refused = random.Random(0), 0
    for draft in real_stages():
        flat, stage = Flat.of(draft.start), draft.stages[0]
        for _ in range(300):
            field = rng.choice(["blocks", "cones", "identities"])
            try:
                after = replace(stage, **{field: tampered(getattr(stage, field), rng)}).apply(flat)
            except ProofError:
                refused += 1
            else:
                assert direct_table(after.network(draft.start)) == direct_table(draft.start)
    assert refused > 250


def test_the_normal_form_keeps_the_function():
    def table(gate):
        rows = [[(row >> (x >> 1) - 2 ^ x) & 1 for x in gate.literals] for row in range(32)]
        return [sum(w for w, bit in zip(gate.weights, row) if bit) >= gate.threshold for row in rows]

    rng = random.Random(0)
    for _ in range(1500):
        weights = [rng.randint(-4, 4) * rng.choice((1, 2, 2, 6)) for _ in range(5)]
        gate = Gate([rng.randrange(4, 14) for _ in weights], weights, rng.randint(-12, 12))
        assert table(normal(gate)) == table(gate)
