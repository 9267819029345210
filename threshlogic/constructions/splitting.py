"""One neuron as several that keep within limits on fan-in and weight."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from heapq import heapify, heappop, heappush
from itertools import groupby

from threshlogic.constructions.circuit import Circuit
from threshlogic.constructions.heap import signed_digits
from threshlogic.constructions.lookahead import summed
from threshlogic.evidence.steps.cones import Gate, normal, peeled
from threshlogic.evidence.steps.sums import Identity
from threshlogic.network.gates import AND, OR
from threshlogic.network.limits import Limits
from threshlogic.network.neuron import Neuron

_WORTH_COUNTING = 4  # so many inputs of one awkward weight are counted first, and then multiplied


def fits(gate: Gate, limits: Limits) -> bool:
    return limits.allows(Neuron(*gate))


def wide_gate(circuit: Circuit, operation: int, literals: Sequence[int], limits: Limits) -> int:
    """AND or OR, as a tree with the fewest neurons, which takes the earliest literals first."""
    fanin = limits.max_fanin or len(literals) + 1
    queue = [(circuit.level(literal), literal) for literal in literals if literal != (operation == AND)]
    heapify(queue)
    while len(queue) > 1:
        taken = [heappop(queue)[1] for _ in range((len(queue) - 2) % (fanin - 1) + 2)]
        literal = circuit.neuron(taken, [1] * len(taken), len(taken) if operation == AND else 1)
        heappush(queue, (circuit.level(literal), literal))
    return queue[0][1] if queue else int(operation == AND)


def by_cases(circuit: Circuit, gate: Gate, limits: Limits) -> int:
    """Split a gate in normal form on its heaviest inputs, until the rest fits.

    The size is linear in the inputs that decide the gate alone, and exponential in the others.
    """

    def split(gate: Gate) -> int:
        literals, weights, need = gate
        if not literals or fits(gate, limits):
            return circuit.neuron(*gate) if literals else int(need <= 0)
        operations, need = peeled(weights, need)
        if count := len(operations):
            result = known(normal(Gate(literals[count:], weights[count:], need)))
            for operation, run in groupby(reversed(range(count)), operations.__getitem__):
                result = wide_gate(circuit, operation, [result, *(literals[at] for at in run)], limits)
            return result
        off, on = (known(normal(Gate(literals[1:], weights[1:], need - w))) for w in (0, weights[0]))
        if limits.max_fanin == 2:
            return wide_gate(circuit, OR, [off, wide_gate(circuit, AND, [literals[0], on], limits)], limits)
        return circuit.neuron((literals[0], off, on), (1, 1, 1), 2)  # off implies on

    known = cache(split)
    return known(gate)


def by_counting(circuit: Circuit, gate: Gate, limits: Limits, due: int | None = None) -> tuple[int, int]:
    """A gate in normal form as the top bit of a sum: its literal in one counter, and in small ones."""
    literals, weights, need = gate
    top = (max(need, sum(weights) - need + 1) - 1).bit_length()
    whole = circuit.counter(literals, weights, (1 << top) - need)
    addends, counters = [(1, (1 << top) - need)], [(whole[0] >> 1, -1)]
    multiples: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for literal, weight in zip(literals, weights):
        power = weight & -weight
        multiples[weight // power].append((literal, power))
    for odd, terms in multiples.items():
        width = sum(power for _, power in terms).bit_length()
        if len(terms) >= max(_WORTH_COUNTING, width + 2) and len(signed_digits(odd)) > 1:
            bits, cited = summed(circuit, limits, terms, top + 1, range(top + 1))
            terms = [(literal, 1 << place) for place, literal in enumerate(bits)]
            counters += [(signal, odd * weight) for signal, weight in cited]
        addends += [(literal, odd * power) for literal, power in terms]
    bits, cited = summed(circuit, limits, addends, top + 1, (top,), due)
    circuit.identities.append(Identity(counters + cited, list(whole), bits))
    return whole[top], bits[top]
