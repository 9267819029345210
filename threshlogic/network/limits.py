"""Hard limits on a network, and the one check of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from threshlogic.arguments import check_choice, whole
from threshlogic.errors import InputError
from threshlogic.network.metrics import Metrics, fanouts, levels
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.network.tolerance import is_safe, percent

if TYPE_CHECKING:
    from threshlogic.network.network import Network


class LimitOptions(TypedDict, total=False):
    """The keywords by which verbs take limits. `Limits.of` reads them."""

    max_fanin: int | None
    max_weight: int | None
    max_depth: int | None
    weights: Iterable[int] | str | None  # such as (-1, 0, 1) or "-1,0,1"
    max_threshold: int | None
    max_fanout: int | None
    non_negative: bool
    layered: bool
    tolerance: Fraction | float | str | None  # such as 0.05 or "5%"
    majority: bool
    target: str | None  # a key of TARGETS; its limits hold as well as the others


@dataclass(frozen=True)
class Limits:
    """None or False means no limit."""

    max_fanin: int | None = None
    max_weight: int | None = None  # bounds the magnitude of weights, not of thresholds
    max_depth: int | None = None
    weights: tuple[int, ...] | None = None  # the allowed ones, sorted; 0, no wire, is always allowed
    max_threshold: int | None = None  # bounds the magnitude of the integer threshold
    max_fanout: int | None = None  # how many neurons, delays and outputs may read one signal
    non_negative: bool = False  # no weight is negative, and inputs may come on two rails
    layered: bool = False  # a neuron reads only the layer before, and outputs and delays only the last
    tolerance: Fraction | None = None  # see `network.tolerance`
    majority: bool = False  # each neuron is a majority of three literals, of which some may be constants

    def __post_init__(self) -> None:
        for name in ("max_fanin", "max_weight", "max_depth", "max_threshold", "max_fanout"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole(value, name, int(name != "max_threshold")))
        for name in ("non_negative", "layered", "majority"):
            if type(value := getattr(self, name)) is not bool:
                raise InputError(f"{name} must be True or False, got {value!r}")
        if self.weights is not None:
            object.__setattr__(self, "weights", _weight_set(self.weights))
        if self.tolerance is not None:
            object.__setattr__(self, "tolerance", _tolerance(self.tolerance))

    @classmethod
    def of(cls, **options: Unpack[LimitOptions]) -> Limits:
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        target = given.pop("target", None)
        if target is None:
            return cls(**given)
        check_choice(target, "the target", TARGETS)
        return cls(**given) & TARGETS[target]

    def __and__(self, other: Limits) -> Limits:
        """The limits of both."""
        ours, theirs = self.given, other.given
        both = ours | theirs
        for name in ours.keys() & theirs.keys():
            if name == "weights":
                both[name] = {0, *ours[name]} & {0, *theirs[name]}
            else:
                both[name] = (max if name == "tolerance" else min)(ours[name], theirs[name])
        return Limits(**both)

    @property
    def given(self) -> dict[str, Any]:
        """The limits that are set."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None and value is not False}

    def without(self, *names: str) -> Limits:
        return Limits(**{name: value for name, value in self.given.items() if name not in names})

    def __str__(self) -> str:
        """The limits as the command line spells them."""
        return " ".join(_spelled(name, value) for name, value in self.given.items()) or "no limits"

    @cached_property
    def envelope(self) -> Limits:
        """What these limits imply for fan-in, weight and depth. A bound proved there holds here too."""
        heaviest = self.weights and max([1, *(abs(w) for w in self.weights if self.allows_weight(w))])
        box = Limits(self.max_fanin, self.max_weight, self.max_depth) & Limits(max_weight=heaviest or None)
        return box & Limits(3, 1) if self.majority else box

    @cached_property
    def is_plain(self) -> bool:
        """Whether the limits say no more than their envelope."""
        if self.without("max_fanin", "max_weight", "max_depth", "weights").given:
            return False
        if self.weights is None:
            return True
        return sum(map(self.allows_weight, self.weights)) == 2 * (self.envelope.max_weight or 0) + 1

    @property
    def may_be_negative(self) -> bool:
        """Whether some negative weight is allowed."""
        return any(weight < 0 and self.allows_weight(weight) for weight in self.weights or (-1,))

    def allows_weight(self, weight: int) -> bool:
        if (self.non_negative and weight < 0) or (self.majority and abs(weight) > 1):
            return False
        if self.max_weight is not None and abs(weight) > self.max_weight:
            return False
        return self.weights is None or weight in self.weights

    def allows(self, neuron: Neuron) -> bool:
        """Whether one neuron is within the limits that concern it alone."""
        if self.max_fanin is not None and len(neuron.fanins) > self.max_fanin:
            return False
        if self.max_weight is not None and max(map(abs, neuron.weights), default=0) > self.max_weight:
            return False
        return (self.weights is None and self.is_plain) or next(self._faults(neuron), None) is None

    def violations(self, metrics: Metrics) -> list[str]:
        """The quick part of `broken_by`: a phrase for each broken limit on fan-in, weight or depth."""
        figures = [
            ("fan-in", metrics.max_fanin, self.max_fanin),
            ("weight", metrics.max_weight, self.max_weight),
            ("depth", metrics.depth, self.max_depth),
        ]
        return [f"{name} {has} exceeds {most}" for name, has, most in figures if most and has > most]

    def broken_by(self, network: Network) -> list[str]:
        """The validator: a phrase for each limit that the network breaks."""
        broken = self.violations(network.metrics)
        if self == self.envelope:
            return broken
        faults: dict[str, str] = {}
        for signal, neuron in enumerate(network.neurons, network.first_neuron):
            for limit, fault in self._faults(neuron):
                faults.setdefault(limit, f"{network.names[signal]} {fault}")
        for name, neuron, physical in zip(
            network.names[network.first_neuron :], network.neurons, network.physical
        ):
            if self.tolerance is not None and not is_safe(neuron, self.tolerance, physical):
                faults.setdefault("tolerance", f"{name} has the unsafe physical threshold {physical}")
        broken += faults.values()
        if self.max_fanout and (most := max(fanouts(network))) > self.max_fanout:
            broken.append(f"fan-out {most} exceeds {self.max_fanout}")
        if self.layered and (skip := layer_fault(network)):
            broken.append(skip)
        return broken

    def _faults(self, neuron: Neuron) -> Iterator[tuple[str, str]]:
        _, weights, threshold = neuron
        if self.weights is not None and (strays := set(weights).difference(self.weights)):
            yield "weights", f"has the weight {min(strays)}, which is not allowed"
        if self.non_negative and min(weights, default=0) < 0:
            yield "non_negative", "has a negative weight"
        if self.max_threshold is not None and abs(threshold) > self.max_threshold:
            yield "max_threshold", f"has the threshold {threshold}, beyond {self.max_threshold}"
        if self.majority and not _is_majority(neuron):
            yield "majority", "is no majority gate"
        if self.tolerance is not None and not is_safe(neuron, self.tolerance):
            yield "tolerance", f"does not tolerate {percent(self.tolerance)}"


def take_limits(options: Mapping[str, Any]) -> tuple[Limits, Any]:
    """The limits among a verb's keywords, and the other keywords."""
    names = LimitOptions.__annotations__
    limits = Limits.of(**{name: value for name, value in options.items() if name in names})
    return limits, {name: value for name, value in options.items() if name not in names}


def layer_fault(network: Network) -> str | None:
    """Why the network is not layered, if it is not. A constant output belongs to every layer."""
    level = levels(network)
    for signal, neuron in enumerate(network.neurons, network.first_neuron):
        for fanin in neuron.fanins:
            if level[fanin] != level[signal] - 1:
                return f"{network.names[signal]} reads {network.names[fanin]} across a layer"
    last = max(level)
    for signal in network.sinks:
        if signal >= FIRST_INPUT and level[signal] != last:
            return f"{network.names[signal]} is read as a result, but is not in the last layer"
    return None


def _is_majority(neuron: Neuron) -> bool:
    count = len(neuron.weights)
    if count > 3 or not set(neuron.weights) <= {-1, 1}:
        return False
    return count < 3 or neuron.threshold + neuron.weights.count(-1) == 2


def _weight_set(weights: Iterable[int] | str) -> tuple[int, ...]:
    values: list[Any] = list(weights) if isinstance(weights, Iterable) else []
    if isinstance(weights, str):
        words = re.findall(r"[^\s,;{}\[\]()]+", weights.replace("\N{MINUS SIGN}", "-"))
        values = [int(word) if re.fullmatch(r"[-+]?[0-9]{1,999}", word) else word for word in words]
    if not values or not all(isinstance(value, Integral) for value in values):
        raise InputError(f"weights must list whole numbers, such as -1,0,1; got {weights!r}")
    return tuple(sorted({0, *map(int, values)}))


def _tolerance(value: Fraction | float | str) -> Fraction:
    text = str(value).strip()
    match = re.fullmatch(r"([0-9]+/0*[1-9][0-9]*|[0-9]*[.,]?[0-9]+(?:e-[0-9]{1,2})?)\s*(%?)", text)
    tolerance = match and Fraction(match[1].replace(",", ".")) / (100 if match[2] else 1)
    if tolerance is None or tolerance >= 1:
        raise InputError(f"the tolerance must be at least 0 and below 100%, such as 5% or 0.05; got {text!r}")
    return tolerance


def _spelled(name: str, value: Any) -> str:
    option = f"--{name.replace('_', '-')}"
    if name == "weights":
        return f"{option}={','.join(map(str, value))}"
    return option if value is True else f"{option} {percent(value) if name == 'tolerance' else value}"


TARGETS = {
    "ternary": Limits(weights=(-1, 0, 1)),
    "majority3": Limits(majority=True),
    "mlp": Limits(layered=True),
    "crossbar": Limits(layered=True, non_negative=True, tolerance=Fraction(1, 20)),
}
