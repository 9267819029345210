"""What Verilog's operators mean on unsigned vectors, as gates in a model.

Verilog widens an expression's operands to fit its context, which is known only later. So a vector
carries a `fill`: the net that every bit above its own width would have. A sum stays a list of
terms until it is compared, and then is one neuron.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from threshlogic.formats.netlist.functions import GATES, mux
from threshlogic.formats.netlist.model import ONE, ZERO, Make, Model
from threshlogic.formats.verilog.tokens import Tokens
from threshlogic.network.builder import Builder

_BITWISE = {"&": "and", "|": "or", "^": "xor", "~^": "xnor", "^~": "xnor", "~&": "nand", "~|": "nor"}
_KNOWN = {ZERO: 0, ONE: 1}


class Vector(NamedTuple):
    bits: Sequence[str]  # nets, the low bit first
    fill: str = ZERO

    def resized(self, width: int) -> list[str]:
        return [*self.bits[:width], *[self.fill] * (width - len(self.bits))]

    def constant(self) -> int | None:
        if self.fill != ZERO or not _KNOWN.keys() >= set(self.bits):
            return None
        return int("".join([bit[1] for bit in reversed(self.bits)]), 2)


class Sum(NamedTuple):
    terms: list[tuple[str, int]]  # nets with positive weights
    width: int


Value = Vector | Sum


class Operators:
    def __init__(self, model: Model, tokens: Tokens) -> None:
        self._model, self._tokens = model, tokens
        self._numbers = count(2)
        self._folder = Builder()

    def gate(self, make: Make, *reads: str) -> str:
        if _KNOWN.keys() >= set(reads):
            return (ZERO, ONE)[make(self._folder, [_KNOWN[net] for net in reads])]
        net = f" {next(self._numbers)}"
        self._model.add_gate(net, reads, make, self._tokens.line)
        return net

    def vector(self, value: Value) -> Vector:
        if isinstance(value, Sum):
            raise self._tokens.unsupported("a sum or product is used outside a comparison")
        return value

    def unary(self, operator: str, value: Value) -> Vector:
        if operator == "~":
            return self._bitwise(GATES["not"], value)
        return Vector([self.gate(GATES[_BITWISE.get(operator, "nor")], *self.vector(value).bits)])

    def binary(self, operator: str, left: Value, right: Value) -> Value:
        if operator in _BITWISE:
            return self._bitwise(GATES[_BITWISE[operator]], left, right)
        if operator in ("&&", "||"):
            return self.binary(operator[0], self.unary("|", left), self.unary("|", right))
        if operator in ("==", "!="):
            return self.unary("~|" if operator == "==" else "|", self.binary("^", left, right))
        if operator == "+":
            total, more = self._sum(left), self._sum(right)
            total.terms.extend(more.terms)
            return Sum(total.terms, max(total.width, more.width))
        if operator == "*":
            return self._product(left, right)
        greater, less = (left, right) if operator[0] == ">" else (right, left)
        return self._comparison(self._sum(greater), self._sum(less), strict=len(operator) == 1)

    def choice(self, condition: Value, then: Value, otherwise: Value) -> Vector:
        [selector] = self.unary("|", condition).bits
        return self._bitwise(mux, Vector([selector], selector), then, otherwise)

    def _bitwise(self, make: Make, *values: Value) -> Vector:
        vectors = [self.vector(value) for value in values]
        width = max([len(vector.bits) for vector in vectors])
        *bits, fill = [self.gate(make, *reads) for reads in zip(*[v.resized(width + 1) for v in vectors])]
        if make is mux and vectors[1].fill == vectors[2].fill:
            fill = vectors[1].fill
        return Vector(bits, fill)

    def _sum(self, value: Value) -> Sum:
        if isinstance(value, Sum):
            return value
        if value.fill != ZERO:
            raise self._tokens.unsupported("arithmetic on an inverted vector")
        if (number := value.constant()) is not None:
            return Sum([(ONE, number)], len(value.bits))
        return Sum([(net, 1 << at) for at, net in enumerate(value.bits) if net != ZERO], len(value.bits))

    def _product(self, left: Value, right: Value) -> Sum:
        for factor, other in ((left, right), (right, left)):
            if isinstance(factor, Vector) and (number := factor.constant()) is not None:
                terms, width = self._sum(other)
                return Sum([(net, weight * number) for net, weight in terms], max(width, len(factor.bits)))
        raise self._tokens.unsupported("a product of two signals")

    def _comparison(self, greater: Sum, less: Sum, strict: bool) -> Vector:
        most = max(sum(weight for _, weight in side.terms) for side in (greater, less))
        width = max(greater.width, less.width)
        if most.bit_length() > width - (width == 32):  # plain integers have 32 bits, and are signed
            raise self._tokens.unsupported(f"a sum may overflow its {width} bits")
        nets, weights = zip(*greater.terms, *[(net, -weight) for net, weight in less.terms])
        return Vector([self.gate(lambda builder, reads: builder.neuron(reads, weights, int(strict)), *nets)])
