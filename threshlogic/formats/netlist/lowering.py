"""Lower a model to a network, refusing whatever has no single meaning.

Buffers and inverters vanish into weights, equal gates are shared, and gates that reach no output
or latch are dropped. Every other gate keeps its name.
"""

from __future__ import annotations

from threshlogic.errors import InputError
from threshlogic.formats.direct import initial_value
from threshlogic.formats.netlist.hierarchy import flatten
from threshlogic.formats.netlist.model import ONE, UNDEFINED, ZERO, Gate, Model, is_named
from threshlogic.formats.options import ReadOptions
from threshlogic.network.builder import Builder
from threshlogic.network.composition import fix
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.network.ordering import LoopError, topological_order
from threshlogic.network.specification import Specification

_UNKNOWN = -1  # in place of the literal of a net that depends on an undefined value


def lower_model(top: Model, options: ReadOptions) -> Specification:
    model, builder = flatten(top), Builder()
    if not model.outputs and not model.latches:
        raise model.error(1, "there are no outputs")
    missing = str(options.get("missing"))
    literal = {ZERO: 0, ONE: 1, UNDEFINED: int(missing) if missing in ("0", "1") else _UNKNOWN}
    literal |= {net: builder.input(net) for net in model.inputs}
    for net, latch in model.latches.items():
        place = f"{model.origin}:{latch.line}"
        literal[net] = builder.delay(net, initial_value(latch.initial, net, place, options))
    _add_gates(model, builder, literal)
    for net, line in model.outputs.items():
        builder.output(net, _defined(model, literal, net, f"the output {net}", line))
    for net, latch in model.latches.items():
        what = f"{latch.source if is_named(latch.source) else 'the input'} of latch {net}"
        builder.feed(literal[net], _defined(model, literal, latch.source, what, latch.line))
    network, clock = builder.build(), _clock(model, literal)
    if clock is None:
        return Specification(network)
    note = f"{clock} is the clock: each of its edges is one tick, and it is no input of the network"
    return Specification(_without_clock(model, network, clock), notes=(note,))


def _add_gates(model: Model, builder: Builder, literal: dict[str, int]) -> None:
    try:
        order = topological_order({net: gate.reads for net, gate in model.gates.items()})
    except LoopError as error:
        loop = [net for net in error.loop if is_named(net)] or error.loop
        raise model.error(model.gates[loop[0]].line, str(LoopError(loop))) from None
    for net in order:
        gate = model.gates[net]
        try:
            operands = [literal[fanin] for fanin in gate.reads]
        except KeyError as error:
            if len(gate.reads) == 1:  # Yosys leaves such buffers about; only reading one is a fault
                continue
            raise _undriven(model, error.args[0], error.args[0], gate.line) from None
        result = _masked(builder, gate, operands) if _UNKNOWN in operands else gate.make(builder, operands)
        if result > 1 and is_named(net):
            builder.neuron((result,), (1,), 1, label=net)
        literal[net] = result


def _masked(builder: Builder, gate: Gate, operands: list[int]) -> int:
    """The literal of a gate with an undefined fan-in, if it is the only one and makes no difference."""
    if operands.count(_UNKNOWN) > 1:
        return _UNKNOWN
    off, on = (gate.make(builder, [bit if x == _UNKNOWN else x for x in operands]) for bit in (0, 1))
    return on if on == off else _UNKNOWN


def _undriven(model: Model, net: str, what: str, line: int) -> InputError:
    """The error for a net with no value, which may come through buffers from the one at fault."""
    while net in model.gates:
        [net], _, line = model.gates[net]
        what = net
    return model.error(line, f"nothing drives {what}")


def _defined(model: Model, literal: dict[str, int], net: str, what: str, line: int) -> int:
    if net not in literal:
        raise _undriven(model, net, what, line)
    if literal[net] == _UNKNOWN:
        cause = f"{what} depends on an undefined value ($undef, x or z)"
        raise model.error(line, f"{cause}; --missing 0 or --missing 1 settles it")
    return literal[net]


def _clock(model: Model, literal: dict[str, int]) -> str | None:
    """The one input on whose one edge all latches tick, if any latch names a clock."""
    inputs = {literal[net]: net for net in model.inputs}
    found: tuple[str, int] | None = None
    for net, latch in model.latches.items():
        if latch.clock is None:
            continue
        edge = _defined(model, literal, latch.clock, f"the clock {latch.clock}", latch.line) ^ latch.falling
        if edge & ~1 not in inputs:
            raise model.error(
                latch.line, f"the clock of latch {net} must be an input, not the result of logic"
            )
        clock = inputs[edge & ~1], edge & 1
        if found and found != clock:
            edges = " and ".join(
                f"{('rising', 'falling')[falling]} {name}" for name, falling in (found, clock)
            )
            raise model.error(
                latch.line, f"latch {net} brings a second clock ({edges}); a network has only one"
            )
        found = clock
    return found[0] if found else None


def _without_clock(model: Model, network: Network, clock: str) -> Network:
    signal = FIRST_INPUT + network.inputs.index(clock)
    if signal in network.sinks or any(signal in neuron.fanins for neuron in network.neurons):
        raise model.error(model.inputs[clock], f"the clock {clock} is also used as data")
    return fix(network, {clock: 0})
