"""Sigma-pi and radial neurons, and networks of them.

On inputs of 0 and 1, both kinds lower exactly to threshold neurons. That lowering is their meaning:
every command and every proof works on `VariantNetwork.lowered`, and only files and pictures look further.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from threshlogic.errors import InputError, ProofError
from threshlogic.logic.bits import Bits
from threshlogic.logic.names import fresh_names
from threshlogic.network.metrics import Metrics
from threshlogic.network.network import Network
from threshlogic.network.neuron import Delay, Neuron

Kind = Literal["threshold", "sigma-pi", "radial"]
KINDS = ("threshold", "sigma-pi", "radial")

Term = tuple[int, ...]


class SigmaPi(NamedTuple):
    """Fires when a weighted sum of products of signals is at least the threshold."""

    terms: tuple[Term, ...]
    weights: tuple[int, ...]
    threshold: int

    @classmethod
    def of(cls, neuron: Neuron) -> SigmaPi:
        return cls(tuple(zip(neuron.fanins)), neuron.weights, neuron.threshold)

    @property
    def fanins(self) -> tuple[int, ...]:
        return tuple(sorted({signal for term in self.terms for signal in term}))

    @property
    def order(self) -> int:
        """The most factors in a product."""
        return max(map(len, self.terms), default=0)

    def inequality(self, names: Sequence[str]) -> str:
        """Text such as `a + b - 2*a*b >= 1`, given the name of every signal."""
        products = ["*".join([names[signal] for signal in term]) for term in self.terms]
        return Neuron(tuple(range(len(products))), self.weights, self.threshold).inequality(products)


class Radial(NamedTuple):
    """Fires when `exp(-beta * |x - centre|^2)` is at least `exp(-beta * squared_radius)`.

    Every positive beta gives the same neuron, so the level is held as an exact squared radius.
    """

    fanins: tuple[int, ...]
    centre: tuple[Fraction, ...]
    squared_radius: Fraction

    @classmethod
    def of(cls, neuron: Neuron) -> Radial:
        """A threshold neuron's twin. With `c = (1 + w) / 2`, a row's squared distance is `|c|^2 - w . x`.

        The sphere passes midway between the sums `threshold - 1` and `threshold`.
        """
        centre = tuple([Fraction(1 + weight, 2) for weight in neuron.weights])
        from_origin = sum([(1 + weight) ** 2 for weight in neuron.weights])
        return cls(neuron.fanins, centre, Fraction(from_origin - 4 * neuron.threshold + 2, 4))

    def nearness(self) -> tuple[int, list[int], int, int]:
        """Whole numbers such that the squared distance is `(start - unit * (weights . x)) / over`.

        A fan-in that turns from 0 to 1 takes `c^2 - (1 - c)^2` off it.
        """
        scale = math.lcm(*[c.denominator for c in self.centre])
        centre = [c.numerator * (scale // c.denominator) for c in self.centre]
        gains = [c * c - (scale - c) ** 2 for c in centre]
        unit = math.gcd(scale * scale, *gains)
        return sum([c * c for c in centre]), [gain // unit for gain in gains], unit, scale * scale

    def twin(self) -> Neuron:
        """The threshold neuron that fires on the same rows."""
        start, weights, unit, over = self.nearness()
        top, bottom = self.squared_radius.as_integer_ratio()
        return Neuron(self.fanins, tuple(weights), -((top * over - start * bottom) // (unit * bottom)))

    def inequality(self, names: Sequence[str]) -> str:
        """Text such as `|(a, b) - (1, 1)|^2 <= 1/2`, given the name of every signal."""
        point, centre = ", ".join([names[fanin] for fanin in self.fanins]), ", ".join(map(str, self.centre))
        return f"|({point}) - ({centre})|^2 <= {self.squared_radius}"


Variant = SigmaPi | Radial


class VariantNetwork:
    """Like a `Network`, with the same numbering of signals, but of sigma-pi or radial neurons."""

    def __init__(
        self,
        inputs: Iterable[str],
        neurons: Iterable[Variant],
        outputs: Mapping[str, int],
        delays: Iterable[Delay] = (),
        labels: Iterable[str | None] | None = None,
    ) -> None:
        self.neurons = tuple(neurons)
        for number, neuron in enumerate(self.neurons, 1):
            if fault := _fault(neuron):
                raise InputError(f"neuron {number} of {len(self.neurons)}: {fault}")
        wiring = [Neuron(neuron.fanins, (1,) * len(neuron.fanins), 0) for neuron in self.neurons]
        self.wiring = Network(inputs, wiring, outputs, delays, labels)
        """A network with the same signals and wires, whose weights mean nothing."""
        self.inputs, self.outputs, self.delays = self.wiring.inputs, self.wiring.outputs, self.wiring.delays
        self.names = self.wiring.names

    @cached_property
    def lowered(self) -> Network:
        """The same function in threshold neurons. A product becomes an AND, and a radial neuron its twin."""
        first = self.wiring.first_neuron
        signals, products = list(range(first)), dict[Term, int]()
        made: list[tuple[Neuron, str]] = []
        fresh = fresh_names("p", {*self.names, *self.outputs})

        def signal_of(term: Term) -> int:
            if len(term) > 1 and term not in products:
                products[term] = first + len(made)
                made.append(
                    (Neuron(tuple([signals[s] for s in term]), (1,) * len(term), len(term)), next(fresh))
                )
            return products[term] if len(term) > 1 else signals[term[0]]

        for neuron, name in zip(self.neurons, self.names[first:]):
            if isinstance(neuron, Radial):
                made.append((neuron.twin()._replace(fanins=tuple([signals[s] for s in neuron.fanins])), name))
            else:
                made.append(
                    (Neuron(tuple(map(signal_of, neuron.terms)), neuron.weights, neuron.threshold), name)
                )
            signals.append(first + len(made) - 1)
        outputs = {name: signals[signal] for name, signal in self.outputs.items()}
        delays = [delay._replace(source=signals[delay.source]) for delay in self.delays]
        return Network(self.inputs, [n for n, _ in made], outputs, delays, [name for _, name in made])

    @cached_property
    def metrics(self) -> Metrics:
        """A wire is a signal that a neuron reads. The weights of a radial neuron are its twin's."""
        weighted = [n.twin() if isinstance(n, Radial) else n for n in self.neurons]
        sizes = [abs(weight) for neuron in weighted for weight in neuron.weights]
        total = sum(sizes) + sum(abs(neuron.threshold) for neuron in weighted)
        return self.wiring.metrics._replace(weight_sum=total, max_weight=max(sizes, default=0))

    @property
    def kind(self) -> str:
        kinds = {"radial" if isinstance(neuron, Radial) else "sigma-pi" for neuron in self.neurons}
        return " and ".join(sorted(kinds)) or "threshold"

    @cached_property
    def facts(self) -> dict[str, Any]:
        """The kind of its neurons, and for sigma-pi ones their greatest order and their number of terms."""
        sums = [neuron for neuron in self.neurons if isinstance(neuron, SigmaPi)]
        if not sums:
            return {"neuron": self.kind}
        order, terms = max(neuron.order for neuron in sums), sum(len(neuron.terms) for neuron in sums)
        return {"neuron": self.kind, "order": order, "terms": terms}

    def evaluate(self, row: Mapping[str, int] | None = None, /, **values: int) -> dict[str, int]:
        return self.lowered.evaluate(row, **values)

    def evaluate_batch(self, rows: ArrayLike) -> Bits:
        return self.lowered.evaluate_batch(rows)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, VariantNetwork):
            return NotImplemented
        return (self.neurons, self.wiring) == (other.neurons, other.wiring)

    def __hash__(self) -> int:
        return hash((self.neurons, self.wiring))

    def __reduce__(self) -> tuple[Any, ...]:
        return VariantNetwork, (
            self.inputs,
            self.neurons,
            dict(self.outputs),
            self.delays,
            self.wiring.labels,
        )

    def __repr__(self) -> str:
        return f"<Variant{repr(self.wiring)[1:]}"

    def _repr_svg_(self) -> str:
        from threshlogic.pictures.notebook import network_svg

        return network_svg(self)

    def __str__(self) -> str:
        return self.wiring.listing([neuron.inequality(self.names) for neuron in self.neurons])


def _fault(neuron: Variant) -> str | None:
    if isinstance(neuron, Radial):
        if len(neuron.centre) != len(neuron.fanins):
            return "a radial neuron's centre needs one coordinate for each fan-in"
        if not all(isinstance(number, int | Fraction) for number in (*neuron.centre, neuron.squared_radius)):
            return "a radial neuron's centre and squared radius must be of type int or Fraction"
        return None
    if not isinstance(neuron, SigmaPi):
        return f"expected a SigmaPi or a Radial, got {type(neuron).__name__}"
    if not all(0 < len(term) == len(set(term)) for term in neuron.terms):
        return "a product needs at least one factor, and none twice"
    if not len(set(map(frozenset, neuron.terms))) == len(neuron.terms) == len(neuron.weights):
        return "a sigma-pi neuron needs distinct products, with one weight each"
    if not all(type(number) is int for number in (*neuron.weights, neuron.threshold)):
        return "a sigma-pi neuron's weights and threshold must be of type int"
    return None


def variant_of(network: Network, kind: Kind) -> VariantNetwork:
    """The same network, neuron for neuron, in another kind. It is proved by lowering it again."""
    neurons = [Radial.of(neuron) if kind == "radial" else SigmaPi.of(neuron) for neuron in network.neurons]
    variant = VariantNetwork(network.inputs, neurons, network.outputs, network.delays, network.labels)
    if variant.lowered != Network(
        network.inputs, network.neurons, network.outputs, network.delays, network.labels
    ):
        raise ProofError(
            f"the {kind} neurons do not lower to those they were made from; please report this bug"
        )
    return variant
