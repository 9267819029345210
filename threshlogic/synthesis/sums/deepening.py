"""Follow a sum down through logic in which earlier optimisation has left no whole adder cells.

The sum is a polynomial in signals. Replacing a neuron by its own polynomial makes it non-linear;
replacing the neuron's siblings and fan-ins too makes it linear again where the logic is an adder
in disguise (backward rewriting, as in Ciesielski et al., "Verification of Gate-level Arithmetic
Circuits by Function Extraction", 2015). Products of operands may stay: they are partial products.
"""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from heapq import heapify, heappop, heappush

from threshlogic.budget import Deadline
from threshlogic.constructions.circuit import Circuit
from threshlogic.constructions.heap import signed_digits
from threshlogic.evidence.steps.cones import linear
from threshlogic.evidence.steps.polynomials import WIDEST, Monomial, Polynomial, add_term, substitute
from threshlogic.evidence.steps.sums import Relation
from threshlogic.synthesis.sums.cells import Cover

BUSY = 12  # a signal with this many readers is an operand, or a product of two
_MOST_TERMS = 600
_MOST_STEPS = 200
_MOST_WALK = 80
_GATES_PER_NEURON = 3  # roughly what the engine makes of plain gates
_CREDIT = 4000  # terms that may be handled in vain; each freed neuron earns some more
_EARNED = 60

Terms = list[tuple[int, int]]  # weighted literals


class Liveness:
    """Who reads each signal, and which neurons are still needed as sums take over from them."""

    def __init__(self, circuit: Circuit, cover: Cover, sinks: Iterable[int]) -> None:
        self.fanins = [circuit.fanins(signal) for signal in range(circuit.old_count)]
        self.inner = {signal for signal, uses in enumerate(cover.uses) if not uses}  # parts of cells
        self.reads = [set(fanins) for fanins in self.fanins]  # the same, but for cells their leaves
        for cell in cover.cells:
            for signal in cell.outputs:
                self.reads[signal] = set(cell.leaves)
        self.readers: list[list[int]] = [[] for _ in self.fanins]
        for signal, fanins in enumerate(self.fanins):
            for fanin in fanins:
                self.readers[fanin].append(signal)
        busy = {x for x, fanins in enumerate(self.fanins) if not fanins and len(self.readers[x]) >= BUSY // 2}
        self._products = {
            x for x, fanins in enumerate(self.fanins) if len(fanins) == 2 and busy >= set(fanins)
        }
        self.references = [0] * len(self.fanins)
        self.cut: set[int] = set()  # neurons that no longer read their fan-ins
        self.change(sinks, 1)

    def only(self, roots: Iterable[int]) -> Liveness:
        """The same network with other outputs."""
        other = copy(self)
        other.references, other.cut = [0] * len(self.fanins), set()
        other.change(roots, 1)
        return other

    def change(self, signals: Iterable[int], step: int) -> int:
        """Add or remove a reference to each signal. Returns how many neurons that revives or frees."""
        stack, count = list(signals), 0
        while stack:
            signal = stack.pop()
            self.references[signal] += step
            if self.references[signal] == (step > 0) and self.fanins[signal] and signal not in self.cut:
                stack += self.fanins[signal]
                count += 1
        return count

    def replace(self, outputs: Iterable[int], inputs: Iterable[int]) -> None:
        """Let some neurons be computed from other signals."""
        self.change(inputs, 1)
        for signal in sorted(outputs):
            if self.references[signal] and signal not in self.cut:
                self.cut.add(signal)
                self.change(self.fanins[signal], -1)

    def is_busy(self, signal: int) -> bool:
        return len(self.readers[signal]) >= BUSY

    def is_operand(self, signal: int) -> bool:
        if not 0 < len(self.fanins[signal]) <= WIDEST or signal in self.cut:
            return True
        return self.is_busy(signal) and not self.is_product(signal)

    def is_product(self, signal: int) -> bool:
        return signal in self._products


class Deepening:
    """A sum modulo 2^width, whose signals each hold one reference."""

    def __init__(
        self, circuit: Circuit, live: Liveness, terms: Terms, width: int, bold: bool = False
    ) -> None:
        self._bold, self._credit = bold, _CREDIT
        self._circuit, self._live, self._modulus = circuit, live, 1 << width
        self._weights = {x: w % self._modulus for x, w in linear(terms).items() if w % self._modulus or not x}
        self._products: Polynomial = {}
        self._ands: dict[Monomial, int] = {}
        self._stuck: set[int] = set()
        self.relations: list[Relation] = []

    @property
    def signals(self) -> list[int]:
        return sorted({*self._weights}.union(*self._products) - {0})

    def terms(self) -> Terms:
        return self._literals(
            {frozenset([x] if x else []): w for x, w in self._weights.items()} | self._products
        )

    def run(self, deadline: Deadline) -> None:
        queue = [-signal for signal in self._weights]
        heapify(queue)
        while queue and self._credit > 0 and not deadline.passed:
            signal = -heappop(queue)
            if signal not in self._weights or self._live.references[signal] > 1 or self._is_final(signal):
                continue
            if (found := self._expand(signal)) is None:
                self._stuck.add(signal)
            for new in found or ():
                heappush(queue, -new)

    def _is_final(self, signal: int) -> bool:
        live = self._live
        return (
            signal in self._stuck or live.is_operand(signal) or (live.is_product(signal) and not self._bold)
        )

    def _expand(self, signal: int | None) -> list[int] | None:
        """Rewrite until the sum is linear again. Returns its new signals, or None if that does not pay."""
        taken: dict[int, int] = {}
        polynomial: Polynomial = {}
        expanded: list[int] = []
        while signal is not None:
            if len(polynomial) > _MOST_TERMS or len(expanded) > _MOST_STEPS:
                return None
            if signal in self._weights and signal not in taken:
                taken[signal] = self._weights[signal]
                add_term(polynomial, frozenset([signal]), taken[signal], self._modulus)
            gate = self._circuit.gate(signal)
            assert gate is not None
            substitute(polynomial, signal, gate, self._modulus)
            expanded.append(signal)
            self._credit -= len(polynomial)
            signal = self._next(polynomial, taken)
        return self._adopt(taken, polynomial, expanded)

    def _next(self, polynomial: Polynomial, taken: dict[int, int]) -> int | None:
        """The factor of a product that brings in the least that is new, or first something that reads it."""
        live = self._live
        factors = set[int]().union(*[monomial for monomial in polynomial if len(monomial) > 1])
        present = factors.union(*[monomial for monomial in polynomial if len(monomial) == 1])
        for factor in sorted(factors):
            if live.is_product(factor) and (self._bold or live.is_busy(factor)):
                return factor

        def rank(signal: int) -> tuple[bool, bool, int, int]:
            new = len(live.reads[signal] - present)
            return live.is_operand(signal), signal not in live.inner, new, -signal

        for factor in sorted(factors, key=rank):
            if reader := self._reader(factor, present, taken):
                return reader
            if not live.is_operand(factor):
                return factor
        return None

    def _reader(self, factor: int, present: set[int], taken: dict[int, int]) -> int | None:
        """A nearby signal of the sum that depends on a factor, and so may cancel its products."""
        live = self._live
        walk, seen = [] if live.is_busy(factor) else list(live.readers[factor]), set()
        for reader in walk:
            if reader not in seen and live.references[reader] and not live.is_operand(reader):
                seen.add(reader)
                if reader in present or (reader in self._weights and reader not in taken):
                    return reader
                if len(seen) < _MOST_WALK and reader not in taken and not live.is_busy(reader):
                    walk += live.readers[reader]
        return None

    def _adopt(self, taken: dict[int, int], polynomial: Polynomial, expanded: list[int]) -> list[int] | None:
        products = {m: w for m, w in polynomial.items() if len(m) > 1}
        if any(len(monomial) > WIDEST for monomial in products):
            return None
        weights = dict.fromkeys(taken, 0)
        for monomial, weight in polynomial.items():
            if len(monomial) <= 1:
                signal = max(monomial, default=0)
                weights[signal] = (weights.get(signal, self._weights.get(signal, 0)) + weight) % self._modulus
        come = [x for x, weight in weights.items() if x and weight and x not in self._weights]
        gone = [x for x, weight in weights.items() if x and not weight]
        cost = sum(self._bits(w) - self._bits(self._weights.get(x, 0)) for x, w in weights.items() if x)
        for monomial, weight in products.items():
            before = self._products.get(monomial, 0)
            cost += self._bits(before + weight) - self._bits(before) + (not before)
        freed = -self._live.change(come, 1) + self._live.change(gone, -1)
        hopeful = self._bold and not any(self._live.fanins[x] for m in products for x in m)
        if not hopeful and cost * _GATES_PER_NEURON > freed + _GATES_PER_NEURON * (len(products) + 1):
            self._live.change(gone, 1)
            self._live.change(come, -1)
            return None
        self._credit += _EARNED * freed
        self._weights.update(weights)
        for signal in gone:
            del self._weights[signal]
        self._live.change({x for m in products if m not in self._ands for x in m}, 1)
        for monomial, weight in products.items():
            add_term(self._products, monomial, weight, self._modulus)
        terms = [(2 * signal, -weight) for signal, weight in taken.items()] + self._literals(polynomial)
        order = sorted({*expanded, *(self._ands[m] >> 1 for m in products)}, reverse=True)
        self.relations.append((terms, order))
        return come

    def _signed(self, weight: int) -> int:
        half = self._modulus // 2
        return half - (half - weight) % self._modulus

    def _bits(self, weight: int) -> int:
        return sum(1 << place < self._modulus for place, _ in signed_digits(self._signed(weight)))

    def _literals(self, polynomial: Polynomial) -> Terms:
        return [(self._literal(monomial), self._signed(weight)) for monomial, weight in polynomial.items()]

    def _literal(self, monomial: Monomial) -> int:
        if len(monomial) <= 1:
            return 2 * max(monomial) if monomial else 1
        if monomial not in self._ands:
            factors = [2 * signal for signal in sorted(monomial)]
            self._ands[monomial] = self._circuit.neuron(factors, [1] * len(factors), len(factors))
        return self._ands[monomial]
