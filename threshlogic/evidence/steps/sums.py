"""The stage that rebuilds arithmetic: it adds blocks of neurons, and replaces signals by equal ones.

A *block* has a sum S of weighted literals and a constant, and `width` new signals, low bit first.
Bit j fires when S, less the higher bits at their binary weights, reaches 2^j. So a block of width 1
is any neuron, and a block whose S always fits its width is a *counter*: its bits spell S.

Every claim is about the old network with the blocks added, which has one value for each signal:

- A *cone* says that a signal equals a literal as a function of some leaves or, with no leaves,
  that their neurons have the same normal form.
- An *identity* adds up multiples of counters' equations, and *relations*, which are sums that vanish
  once some neurons are written as polynomials. If what is left says that two rows of k
  literals spell the same number modulo 2^k, they are equal bit by bit.

Those values still meet every definition after the replacements. The result has no loop, so it has
no other values.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from threshlogic.errors import ProofError
from threshlogic.evidence.steps.cones import Diagrams, Gate, linear, normal
from threshlogic.evidence.steps.flat import Flat
from threshlogic.evidence.steps.polynomials import WIDEST, Polynomial, add_term, substitute
from threshlogic.network.builder import Builder
from threshlogic.network.neuron import FIRST_INPUT


class Block(NamedTuple):
    literals: tuple[int, ...]
    weights: tuple[int, ...]
    constant: int
    width: int


class Cone(NamedTuple):
    old: int  # a literal of the signal to replace
    new: int
    leaves: Sequence[int]
    through: Sequence[int] = ()  # signals that count as what earlier cones replaced them by


Relation = tuple[Sequence[tuple[int, int]], Sequence[int]]
"""Weighted literals that add up to zero modulo 2^k, and the signals to expand, in turn, to see that."""


class Identity(NamedTuple):
    counters: Sequence[tuple[int, int]]  # the signal of each one's low bit, and its multiplier
    old: Sequence[int]  # literals, low bit first; those that are not constants get replaced
    new: Sequence[int]
    relations: Sequence[Relation] = ()  # these are subtracted


class Extended:
    """A network and the blocks added to it."""

    def __init__(self, flat: Flat) -> None:
        self.first, self.old_count, self.signal_count = flat.first, flat.signal_count, flat.signal_count
        self.blocks: list[Block] = []
        self._neurons = flat.neurons()
        self._owners: list[tuple[int, Block]] = []

    def add(self, block: Block) -> range:
        """The literals of a new block's bits."""
        low = self.signal_count
        if len(block.literals) != len(block.weights) or not self.has(block.literals) or block.width < 1:
            raise ProofError("a stage adds a block that reads no earlier signal")
        self.blocks.append(block)
        self._owners += [(low, block)] * block.width
        self.signal_count += block.width
        return range(2 * low, 2 * self.signal_count, 2)

    def has(self, literals: Iterable[int]) -> bool:
        return all(0 <= literal < 2 * self.signal_count for literal in literals)

    def gate(self, signal: int) -> Gate | None:
        """A signal's definition, or None for an input."""
        if signal < self.first:
            return None
        if signal < self.old_count:
            fanins, weights, threshold = self._neurons[signal - self.first]
            return Gate(tuple([2 * fanin for fanin in fanins]), weights, threshold)
        low, (literals, weights, constant, width) = self._owners[signal - self.old_count]
        higher = range(signal - low + 1, width)
        return Gate(
            (*literals, *[2 * (low + bit) for bit in higher]),
            (*weights, *[-1 << bit for bit in higher]),
            (1 << signal - low) - constant,
        )

    def equation(self, signal: int) -> list[tuple[int, int]]:
        """Weighted literals that add up to zero, for the counter with this bit."""
        if not self.old_count <= signal < self.signal_count:
            raise ProofError("a stage cites a counter that does not exist")
        low, (literals, weights, constant, width) = self._owners[signal - self.old_count]
        if min((constant, *weights)) < 0 or (constant + sum(weights)) >> width:
            raise ProofError("a stage cites a counter that can overflow")
        return [*zip(literals, weights), (1, constant), *[(2 * (low + j), -1 << j) for j in range(width)]]


@dataclass(frozen=True, eq=False)
class SumStage:
    blocks: Sequence[Block]
    cones: Sequence[Cone]
    identities: Sequence[Identity]

    def apply(self, flat: Flat) -> Flat:
        net = Extended(flat)
        for literals, weights, constant, width in self.blocks:
            net.add(Block(tuple(literals), tuple(weights), constant, width))
        diagrams = Diagrams(net.gate)
        same: dict[int, int] = {}
        for old, new, leaves, through in self.cones:
            aliases = {signal: same[signal] for signal in through if signal in same}
            if not net.has((old, new)) or not (
                diagrams.equal(old, new, leaves, aliases) if leaves else _form(net, old) == _form(net, new)
            ):
                raise ProofError("a stage replaces a signal by one with another function")
            same[old >> 1] = new ^ old & 1
        for identity in map(Identity._make, self.identities):
            _check_identity(net, same, identity)
            for old, new in zip(identity.old, identity.new):
                old, new = _resolved(same, old), _resolved(same, new)
                if old >> 1 >= net.first and old >> 1 != new >> 1:
                    same[old >> 1] = new ^ old & 1
        return _substituted(net, same, flat.sinks.tolist())


def _form(net: Extended, literal: int) -> Gate:
    gate = net.gate(literal >> 1)
    return Gate((literal,), (1,), 1) if gate is None or literal & 1 else normal(gate)


def _check_identity(net: Extended, same: dict[int, int], identity: Identity) -> None:
    counters, old, new, relations = identity
    modulus = 1 << len(old)
    if len(old) != len(new) or not net.has((*old, *new)):
        raise ProofError("a stage compares signals that do not exist")

    def terms() -> Iterator[tuple[int, int]]:
        for signal, multiplier in counters:
            for literal, weight in net.equation(signal):
                yield literal, weight * multiplier
        for relation in relations:
            _check_relation(net, relation, modulus)
            yield from ((literal, -weight) for literal, weight in relation[0])
        for place, (before, after) in enumerate(zip(old, new)):
            yield before, -1 << place
            yield after, 1 << place

    sums = linear((_resolved(same, literal), weight) for literal, weight in terms())
    if any(weight % modulus for weight in sums.values()):
        raise ProofError("a stage's counters do not add up to its identity")


def _resolved(same: dict[int, int], literal: int) -> int:
    """The literal that stands for this one after the replacements so far."""
    for _ in range(len(same)):
        if (new := same.get(literal >> 1)) is None or new >> 1 == literal >> 1:
            break
        literal = new ^ literal & 1
    return literal


def _check_relation(net: Extended, relation: Relation, modulus: int) -> None:
    terms, expansions = relation
    polynomial: Polynomial = {}
    for signal, weight in linear(terms).items():
        add_term(polynomial, frozenset([signal] if signal else []), weight, modulus)
    for signal in expansions:
        gate = net.gate(signal) if net.has([2 * signal]) else None
        if gate is None or len(gate.literals) > WIDEST:
            raise ProofError("a stage expands a signal that is no narrow neuron")
        substitute(polynomial, signal, gate, modulus)
    if polynomial:
        raise ProofError("a stage cites a relation that does not hold")


def _substituted(net: Extended, replaced: dict[int, int], sinks: Sequence[int]) -> Flat:
    """What the outputs need, with the replacements made and equal neurons shared."""
    builder = Builder()
    made = dict(enumerate([0, 1, *(builder.input(str(signal)) for signal in range(FIRST_INPUT, net.first))]))
    waiting: dict[int, Gate] = {}
    stack = list(sinks[::-1])
    while stack:
        signal = stack.pop()
        if signal in made:
            continue
        if signal in waiting:
            literals, weights, threshold = waiting.pop(signal)
            if not all(literal >> 1 in made for literal in literals):
                raise ProofError("a stage leaves a loop")
            made[signal] = builder.neuron([made[x >> 1] ^ x & 1 for x in literals], weights, threshold)
            continue
        new = replaced.get(signal, 2 * signal)
        gate = net.gate(signal) if new == 2 * signal else Gate((new,), (1,), 1)
        assert gate is not None
        waiting[signal] = gate
        stack.append(signal)
        stack += [literal >> 1 for literal in reversed(gate.literals)]
    for place, sink in enumerate(sinks):
        builder.output(str(place), made[sink])
    return Flat.of(builder.build())
