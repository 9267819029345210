"""Show that limits leave no network for a function, and find which of them are to blame."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from threshlogic.network.limits import Limits
from threshlogic.network.neuron import Neuron
from threshlogic.synthesis import bounds
from threshlogic.synthesis.bounds import Sample
from threshlogic.threshold.single import Separation


def clash(sample: Sample, separations: Mapping[int, Separation], limits: Limits) -> str | None:
    """Why no network is within the limits, and some limits of which none can be spared for that reason.

    `separations` were decided under the envelope of the limits.
    """

    def reason(some: Limits) -> str | None:
        is_same = some.envelope.without("max_depth") == limits.envelope.without("max_depth")
        known = {output: one for output, one in separations.items() if is_same or one.witness}
        found = bounds.impossibility(sample, known, some.envelope)
        return found or (None if some.is_plain else next(_reasons(sample, some), None))

    if not reason(limits):
        return None
    blamed = limits
    for name in limits.given:
        if reason(blamed.without(name)):
            blamed = blamed.without(name)
    return blaming(str(reason(blamed)), blamed)


def blaming(reason: str, limits: Limits) -> str:
    return f"{reason} ({limits})"


def _reasons(sample: Sample, limits: Limits) -> Iterator[str]:
    names = sample.specification.outputs
    needy = [names[output] for output in sample.distinct_outputs]
    if needy and not _allows_a_neuron(limits):
        yield f"{needy[0]} needs a neuron, but only constant ones are allowed"
    if not limits.may_be_negative and not _allows_and(limits):
        for output in np.flatnonzero(~_are_clauses(sample)):
            yield f"only OR gates are allowed, and {names[output]} is no OR of inputs"
    may_invert = limits.may_be_negative or limits.non_negative
    if may_invert and limits.max_fanout != 1 and max(limits.weights or (1,)) > 0:
        return  # the slopes cost a simulation for each input
    rises, falls = sample.slopes
    inputs = sample.specification.inputs
    if not may_invert:
        for output, position in np.argwhere(falls):
            yield (
                f"{names[output]} can fall when {inputs[position]} rises, which takes a negative weight, "
                "or the inverse inputs of --non-negative"
            )
    if limits.layered and limits.weights and max(limits.weights) == 0 and rises.any() and falls.any():
        yield "layers of negative weights make every output rise with all inputs, or fall with all"
    if limits.max_fanout == 1:
        paths = rises.sum(axis=0) + falls.sum(axis=0)
        for position in np.flatnonzero(paths > 1 + limits.non_negative):
            yield f"{inputs[position]} must take {paths[position]} paths to the outputs, but may not branch"


def _allows_a_neuron(limits: Limits) -> bool:
    """Some fan-in must be able to tip the neuron, in spite of its own error and the threshold's."""
    if limits.weights and not any(weight and limits.allows_weight(weight) for weight in limits.weights):
        return False
    if limits.max_threshold == 0 and not limits.may_be_negative:
        return False
    heaviest, error = limits.envelope.max_weight, limits.tolerance or 0
    return heaviest is None or heaviest * (1 - error) > 2 * error


def _allows_and(limits: Limits) -> bool:
    """With no negative weight, any neuron but an OR asks at least as much as the lightest AND of two."""
    weight = min([w for w in limits.weights or (1,) if w > 0], default=1)
    return limits.without("max_fanin").allows(Neuron((0, 0), (weight, weight), weight + 1))


def _are_clauses(sample: Sample) -> NDArray[np.bool_]:
    """For each output, whether it could be an OR of inputs and their inverses."""
    literals, answers = np.hstack([sample.rows, 1 - sample.rows]).astype(bool), []
    for values in sample.values.T:
        usable = ~literals[values == 0].any(axis=0)
        answers.append(literals[values == 1][:, usable].any(axis=1).all() or not (values == 0).any())
    return np.array(answers, bool)
