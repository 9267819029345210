"""The immutable network that every source lowers to and every pass returns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import chain
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from threshlogic.errors import InputError
from threshlogic.logic.bits import Bits, as_bits
from threshlogic.logic.names import check_names, fresh_names, listing
from threshlogic.network.graph import graph_of, parts_of
from threshlogic.network.metrics import Metrics, measure
from threshlogic.network.neuron import FIRST_INPUT, Delay, Neuron
from threshlogic.network.parts import Parts
from threshlogic.network.simulation import evaluate_rows

if TYPE_CHECKING:
    import networkx as nx


class Network(Parts):
    """Named inputs, unit delays, neurons in topological order, and named outputs.

    Parts name each other by signal: 0 and 1 are the constants, and then come the inputs, the delays
    and the neurons. A neuron reads earlier signals, never a constant, and none twice. A delay or an
    output reads any signal, so every loop passes through a delay. `labels` may name the neurons,
    and `physical` may give each the threshold to build, as in `network.tolerance`.
    """

    def __init__(
        self,
        inputs: Iterable[str],
        neurons: Iterable[Neuron],
        outputs: Mapping[str, int],
        delays: Iterable[Delay] = (),
        labels: Iterable[str | None] | None = None,
        physical: Iterable[Fraction] = (),
    ) -> None:
        frozen, names = MappingProxyType(dict(outputs)), tuple(labels or ())
        super().__init__(tuple(inputs), tuple(neurons), frozen, tuple(delays), names, tuple(physical))
        self._check_ports()
        self._check_neurons()

    def _check_ports(self) -> None:
        if len(self.labels) not in (0, len(self.neurons)):
            raise InputError(f"expected a label for each of {len(self.neurons)} neurons")
        if len(self.physical) not in (0, len(self.neurons)):
            raise InputError(f"expected a physical threshold for each of {len(self.neurons)} neurons")
        check_names(self.inputs, "input")
        check_names(self.outputs, "output")
        labels = [label for label in self.labels if label is not None]
        check_names([*self.inputs, *(delay.name for delay in self.delays), *labels], "signal")
        for name, signal in chain(self.outputs.items(), ((d.name, d.source) for d in self.delays)):
            if type(signal) is not int or not 0 <= signal < self.signal_count:
                raise InputError(f"{name} reads signal {signal!r}, which does not exist")
        for delay in self.delays:
            if delay.initial not in (0, 1):
                raise InputError(f"delay {delay.name} must start at 0 or 1, got {delay.initial!r}")

    def _check_neurons(self) -> None:
        if not self.neurons:
            return
        fanins, weights, thresholds = zip(*self.neurons)
        if set(map(type, chain(fanins, weights))) != {tuple}:
            raise InputError("a neuron's fan-ins and weights must be tuples")
        for kind in set(map(type, chain(thresholds, *fanins, *weights))) - {int}:
            raise InputError(f"fan-ins, weights and thresholds must be of type int, got {kind.__name__}")
        for signal, (reads, values, _) in enumerate(self.neurons, self.first_neuron):
            if len(set(reads)) != len(reads) or len(reads) != len(values):
                raise InputError(f"neuron {self.names[signal]} needs distinct fan-ins, with one weight each")
            if reads and (min(reads) < FIRST_INPUT or max(reads) >= signal):
                raise InputError(
                    f"neuron {self.names[signal]} may read only inputs, delays and earlier neurons"
                )

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A name for each signal. A neuron takes its label, else its output's name, else `n1`, `n2`…"""
        names: list[str | None] = ["0", "1", *self.inputs, *(delay.name for delay in self.delays)]
        names += self.labels or [None] * len(self.neurons)
        taken = {name for name in names[FIRST_INPUT:] if name}
        for name, signal in self.outputs.items():
            if names[signal] is None and name not in taken:
                names[signal] = name
        fresh = fresh_names("n", taken | self.outputs.keys())
        return tuple([name or next(fresh) for name in names])

    @cached_property
    def metrics(self) -> Metrics:
        return measure(self)

    @cached_property
    def graph(self) -> nx.DiGraph[str]:
        """The network as a frozen networkx graph; `graph.copy()` gives one to edit."""
        return graph_of(self, self.names)

    @classmethod
    def from_networkx(cls, graph: nx.DiGraph[Any]) -> Network:
        """The inverse of `graph`."""
        parts = parts_of(graph)
        return cls(parts.inputs, parts.neurons, parts.outputs, parts.delays, parts.labels, parts.physical)

    def evaluate(self, row: Mapping[str, int] | None = None, /, **values: int) -> dict[str, int]:
        """The outputs on one row, given as a mapping or as keywords. Delays hold their initial values."""
        given = {**(row or {}), **values}
        if missing := [name for name in self.inputs if name not in given]:
            raise InputError(f"no value for input {listing(missing)}")
        if unknown := given.keys() - set(self.inputs):
            raise InputError(
                f"no input is named {listing(sorted(unknown))}; there are {listing(self.inputs)}"
            )
        bits = as_bits([given[name] for name in self.inputs], "input values")
        if bits.ndim != 1:
            raise InputError("evaluate takes one value for each input; evaluate_batch takes many rows")
        signals = [0, 1, *bits.tolist(), *(delay.initial for delay in self.delays)]
        for neuron in self.neurons:
            signals.append(neuron.fires(signals))
        return {name: signals[signal] for name, signal in self.outputs.items()}

    def evaluate_batch(self, rows: ArrayLike) -> Bits:
        """The (rows, outputs) values on (rows, inputs) bits. Delays hold their initial values."""
        bits = as_bits(rows, "input values")
        if bits.ndim != 2 or bits.shape[1] != len(self.inputs):
            raise InputError(f"expected an array of shape (rows, {len(self.inputs)}), got {bits.shape}")
        return evaluate_rows(self, bits)

    def _key(self) -> tuple[object, ...]:
        return self.inputs, self.neurons, tuple(self.outputs.items()), self.delays, self.names, self.physical

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Network) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (
            self.inputs,
            self.neurons,
            dict(self.outputs),
            self.delays,
            self.labels,
            self.physical,
        )

    def __repr__(self) -> str:
        counts = f"{len(self.inputs)} inputs, {len(self.neurons)} neurons, {len(self.outputs)} outputs"
        return f"<Network of {counts}{f', {len(self.delays)} delays' if self.delays else ''}>"

    def _repr_svg_(self) -> str:
        from threshlogic.pictures.notebook import network_svg

        return network_svg(self)

    def __str__(self) -> str:
        """A line for each neuron, such as `f = [a + b - 2*n1 >= 1]`."""
        return self.listing([neuron.inequality(self.names) for neuron in self.neurons])

    def listing(self, conditions: Iterable[str]) -> str:
        """The network as text, given the condition on which each neuron fires."""
        names = self.names
        lines = [f"{name} = [{text}]" for name, text in zip(names[self.first_neuron :], conditions)]
        lines = [f"{line}  (physical threshold {p})" for line, p in zip(lines, self.physical)] or lines
        lines += [f"next({d.name}) = {names[d.source]}  (starts at {d.initial})" for d in self.delays]
        lines += [
            f"{name} = {names[signal]}"
            for name, signal in self.outputs.items()
            if names[signal] != name or signal < FIRST_INPUT
        ]
        return "\n".join(lines)
