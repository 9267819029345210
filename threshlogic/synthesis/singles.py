"""Outputs that one neuron can compute straight from the inputs."""

from __future__ import annotations

from collections.abc import Mapping

from threshlogic.logic.table import TruthTable
from threshlogic.network.builder import Builder
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification
from threshlogic.synthesis.draft import Job
from threshlogic.threshold.single import Separable, Separation, find_neuron

_EFFORT = {"fast": 3_000, "normal": 20_000, "high": 200_000}  # for all outputs together
_MOST_OUTPUTS = 16
_MOST_WORK = 4_000  # outputs times neurons


def separations(specification: Specification, job: Job) -> dict[int, Separation]:
    """What is known of each output, where asking is cheap next to optimising, or is the only way."""
    outputs, logic, limits = len(specification.outputs), specification.logic, job.limits
    size = len(logic.neurons) if isinstance(logic, Network) else 0
    only_way = 1 in (limits.max_depth, limits.max_fanin)
    if not only_way and (outputs > _MOST_OUTPUTS or outputs * size > _MOST_WORK):
        return {}
    effort = _EFFORT["high"] if only_way else _EFFORT[job.effort] // max(outputs, 1)
    found = {}
    for output in range(outputs):
        found[output] = find_neuron(specification, output, limits, job.deadline, effort)
        if only_way and found[output].verdict is not Separable.YES:
            break
    return found


def with_single_neurons(specification: Specification, found: Mapping[int, Separation]) -> Network | None:
    """The specification's network with those outputs replaced, or None if that is not worth building."""
    neurons = {output: one for output, one in found.items() if one.verdict is Separable.YES}
    some_left = len(neurons) < len(specification.outputs)
    if not neurons or (some_left and isinstance(specification.logic, TruthTable)):
        return None
    builder = Builder()
    inputs = [builder.input(name) for name in specification.inputs]
    signals = builder.include(specification.network, inputs) if some_left else []
    for output, name in enumerate(specification.outputs):
        if one := neurons.get(output):
            builder.output(name, builder.neuron(inputs, one.weights, one.threshold))
        else:
            builder.output(name, signals[specification.network.outputs[name]])
    return builder.build()
