"""Find the top of a hierarchy of models, and flatten it."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count

from threshlogic.errors import InputError
from threshlogic.formats.bounds import MAX_NAMED_GATES, check_size
from threshlogic.formats.netlist.model import CONSTANTS, Instance, Model, is_named
from threshlogic.logic.names import listing
from threshlogic.network.ordering import LoopError, topological_order


def tops(models: Mapping[str, Model], chosen: str | None) -> list[Model]:
    """The model that the user chose, or else those that no other uses."""
    if chosen is not None:
        if chosen not in models:
            raise InputError(f"no module is named {chosen}; there are {listing(models)}")
        return [models[chosen]]
    used = {instance.model for model in models.values() for instance in model.instances}
    return [model for model in models.values() if model not in used] or list(models.values())[:1]


def flatten(top: Model) -> Model:
    """A model with no instances. A net inside the nth instance is named `model#n.net`."""
    _check_size(top)
    flat = Model(top.name, top.origin, top.inputs, top.outputs, dict(top.gates), dict(top.latches))
    pending, numbers = top.instances[::-1], count(1)
    while pending:
        pending += _inline(flat, pending.pop(), next(numbers))[::-1]
    return flat


def _check_size(top: Model) -> None:
    uses: dict[Model, list[Model]] = {}
    pending = [top]
    while pending:
        if (model := pending.pop()) not in uses:
            uses[model] = [instance.model for instance in model.instances]
            pending += uses[model]
    try:
        order = topological_order(uses, lambda model: model.name)
    except LoopError as error:
        raise InputError(f"a module contains itself, through {listing(error.loop)}") from None
    size: dict[Model, int] = {}
    for model in order:
        size[model] = len(model.gates) + len(model.latches) + sum(1 + size[used] for used in uses[model])
        check_size(size[model], MAX_NAMED_GATES, f"gates and instances in {model.name}", top.origin)


def _inline(flat: Model, instance: Instance, number: int) -> list[Instance]:
    """Copy an instance's gates and latches. Returns the instances inside it."""
    model, pins, line = instance

    def outer(net: str) -> str:
        if net in CONSTANTS:
            return net
        return pins.get(net) or (f"{model.name}#{number}.{net}" if is_named(net) else f"{net}#{number}")

    for net, gate in model.gates.items():
        flat.add_gate(
            outer(net), [*map(outer, gate.reads)], gate.make, (net not in pins and gate.line) or line
        )
    for net, latch in model.latches.items():
        clock = latch.clock and outer(latch.clock)
        flat.add_latch(
            outer(net), latch._replace(source=outer(latch.source), clock=clock, line=latch.line or line)
        )
    return [
        inner._replace(pins={port: outer(net) for port, net in inner.pins.items()})
        for inner in model.instances
    ]
