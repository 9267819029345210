"""Apply the `inputs` and `outputs` options to logic that already has ports."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from threshlogic.errors import InputError
from threshlogic.formats.options import ReadOptions
from threshlogic.logic.names import check_names, listing
from threshlogic.logic.table import CubeTable, TruthTable
from threshlogic.network.builder import Builder
from threshlogic.network.composition import cut_delays, restore_delays
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification


def choose_ports(specification: Specification, options: ReadOptions) -> Specification:
    """Put the inputs in the order given, and keep the outputs given. Ports with no names take these."""
    inputs = tuple(options.get("inputs") or specification.inputs)
    outputs = tuple(options.get("outputs") or specification.outputs)
    if (inputs, outputs) == (specification.inputs, specification.outputs):
        return specification
    columns = _positions(inputs, specification.inputs, "input", specification.named)
    if len(columns) < len(specification.inputs):
        left_out = [name for name in specification.inputs if name not in set(inputs)]
        raise InputError(f"--inputs must list every input, but leaves out {listing(left_out)}")
    picks = _positions(outputs, specification.outputs, "output", specification.named)
    logic, exdc = specification.logic, specification.exdc
    if isinstance(logic, Network):
        logic = _rewired(logic, dict(zip(inputs, columns)), dict(zip(outputs, picks)))
        exdc = exdc and _rewired(exdc, dict(zip(inputs, columns)), dict(zip(outputs, picks)))
    elif isinstance(logic, CubeTable):
        logic = CubeTable(inputs, outputs, logic.cubes[:, columns], logic.values[:, picks], logic.default)
    else:
        by_input = logic.values[picks].reshape((len(picks),) + (2,) * len(inputs))
        values = by_input.transpose(0, *(column + 1 for column in columns)).reshape(len(picks), -1)
        logic = TruthTable(inputs, outputs, values)
    named = specification.named or inputs != specification.inputs
    return replace(specification, logic=logic, exdc=exdc, named=named)


def _positions(wanted: Sequence[str], present: Sequence[str], kind: str, named: bool) -> list[int]:
    check_names(wanted, kind)
    position = {name: index for index, name in enumerate(present)}
    unknown = [name for name in wanted if name not in position]
    if not unknown:
        return [position[name] for name in wanted]
    if named:
        raise InputError(f"no {kind} is named {listing(unknown)}; there are {listing(present)}")
    if len(wanted) != len(present):
        raise InputError(f"expected a name for each of {len(present)} {kind}s, got {len(wanted)}")
    return list(range(len(present)))


def _rewired(network: Network, inputs: dict[str, int], outputs: dict[str, int]) -> Network:
    opened, builder = cut_delays(network), Builder(simplify=len(outputs) < len(network.outputs))
    literal = {column: builder.input(name) for name, column in inputs.items()}
    states = [builder.input(delay.name) for delay in network.delays]
    signals = builder.include(opened, [literal[column] for column in sorted(literal)] + states)
    sinks = list(opened.outputs.items())
    for name, pick in outputs.items():
        builder.output(name, signals[sinks[pick][1]])
    for name, signal in sinks[len(network.outputs) :]:
        builder.output(name, signals[signal])
    return restore_delays(builder.build(), network.delays)
