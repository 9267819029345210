"""Read BLIF: covers, latches, hierarchy, external don't-cares, and Yosys's cells."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from threshlogic.errors import InputError
from threshlogic.formats.netlist.cells import builtin
from threshlogic.formats.netlist.functions import BUFFER, cover
from threshlogic.formats.netlist.hierarchy import tops
from threshlogic.formats.netlist.lowering import lower_model
from threshlogic.formats.netlist.model import ONE, UNDEFINED, ZERO, Instance, Latch, Make, Model
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.spelling import restore
from threshlogic.formats.text import decode, excerpt, lines
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification

_YOSYS_CONSTANTS = {"$false": ZERO, "$true": ONE, "$undef": UNDEFINED}
_INITIAL = {"0": 0, "1": 1, "2": None, "3": None}
# Timing, layout and comments on cells: none of them bears on the function.
_IGNORED = re.compile(
    r"\.(area|delay|wire|wire_load_slope|cycle|clock_event|and_gate_delay|cname|attr|attrib"
    r"|(default_)?(input_arrival|output_required|input_drive|max_input_load|output_load))"
)


class _Command(NamedTuple):
    line: int
    keyword: str
    words: list[str]
    rows: list[tuple[int, list[str]]]  # the lines after it that are no commands


class _Use(NamedTuple):
    parent: Model
    command: _Command
    parameters: dict[str, str]


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    text = lines(decode(data, origin))
    file = _File(origin)
    last = None
    for last in _commands(text, origin):
        file.add(last)
    if last is None:
        raise InputError(f"{origin}: there is no .model")
    if last.keyword == ".names" and len(last.words) > 1 and not last.rows:
        raise InputError(f"{origin}:{last.line}: the file ends before the rows of {last.words[-1]}")
    file.link()
    top = tops(file.models, options.get("top"))[0]
    specification = lower_model(top, options)
    if top in file.exdc:
        specification = replace(specification, exdc=_dont_cares(top, file.exdc[top], specification, options))
    if last.keyword != ".end":
        specification = replace(
            specification, notes=(*specification.notes, f"{origin} has no .end; is it whole?")
        )
    return restore(specification, text[0])


def _statements(text: list[str]) -> Iterator[tuple[int, list[str]]]:
    """The words of each line and its continuations, less comments."""
    words: list[str] = []
    start = 0
    for line, row in enumerate([*text, ""], 1):
        row = row.partition("#")[0].rstrip()
        start = start if words else line
        words += row.removesuffix("\\").split()
        if words and not row.endswith("\\"):
            yield start, words
            words = []


def _commands(text: list[str], origin: str) -> Iterator[_Command]:
    command = None
    for line, words in _statements(text):
        if words[0][0] == ".":
            if command:
                yield command
            command = _Command(line, words[0].lower(), words[1:], [])
        elif command and command.keyword == ".names":
            command.rows.append((line, words))
        else:
            raise InputError(
                f"{origin}:{line}: expected a command such as .names, got {excerpt(' '.join(words))}"
            )
    if command:
        yield command


class _File:
    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.models: dict[str, Model] = {}
        self.exdc: dict[Model, Model] = {}
        self._model: Model | None = None
        self._uses: list[_Use] = []
        self._clocks: list[tuple[Model, str, int]] = []
        self._covers: dict[tuple[object, ...], Make] = {}

    def add(self, command: _Command) -> None:
        line, keyword, words, _ = command
        if keyword == ".model" or not (self._model or self.models):
            name = " ".join(words) if keyword == ".model" else "top"
            if name in self.models:
                raise InputError(f"{self.origin}:{line}: the model {name} is defined twice")
            self._model = self.models[name] = Model(name, self.origin)
        if (model := self._model) is None:
            if keyword != ".end":
                raise InputError(f"{self.origin}:{line}: expected .model after .end, got {excerpt(keyword)}")
        elif keyword == ".end":
            self._model = None
        elif keyword == ".exdc":
            self._model = self.exdc.setdefault(model, Model(model.name, self.origin))
        elif keyword == ".blackbox":
            self.models.pop(model.name, None)
        elif keyword != ".model" and not _IGNORED.fullmatch(keyword):
            self._add_part(model, command)

    def _add_part(self, model: Model, command: _Command) -> None:
        line, keyword, words, _ = command
        match keyword, words:
            case ".names", ["$undef"]:
                model.add_gate("$undef", [UNDEFINED], BUFFER, line)
            case ".names", [*reads, net]:
                model.add_gate(net, reads, self._cover(model, command), line)
            case ".inputs" | ".input" | ".outputs" | ".output", _:
                for net in words:
                    (model.add_input if keyword[1] == "i" else model.add_output)(net, line)
            case ".clock", _:
                self._clocks += [(model, net, line) for net in words]
            case ".conn" | ".barbuf", [source, net]:
                model.add_gate(net, [source], BUFFER, line)
            case ".latch", [source, net, *rest]:
                model.add_latch(net, _latch(model, source, net, rest, line))
            case ".subckt" | ".gate", [_, *_]:
                self._uses.append(_Use(model, command, {}))
            case ".param", [name, *value] if self._uses:
                self._uses[-1].parameters[name] = " ".join(value)
            case _:
                raise model.error(
                    line, f"unknown or incomplete command {excerpt(' '.join([keyword, *words]))}"
                )

    def _cover(self, model: Model, command: _Command) -> Make:
        width, net = len(command.words) - 1, command.words[-1]
        key = width, *[" ".join(words) for _, words in command.rows]
        if key not in self._covers:
            cubes, value = [], command.rows[0][1][-1] if command.rows else "1"
            for line, (*parts, said) in command.rows:
                cubes.append("".join(parts))
                if len(cubes[-1]) != width or cubes[-1].strip("01-") or said not in ("0", "1"):
                    got = excerpt(" ".join([*parts, said]))
                    raise model.error(
                        line, f"a row of {net} needs {width} of 0, 1 and -, then 0 or 1; got {got}"
                    )
                if said != value:
                    raise model.error(line, f"the rows of {net} must all end in 1, or all in 0")
            self._covers[key] = cover(cubes, value == "1")
        return self._covers[key]

    def link(self) -> None:
        """Resolve what may be used before it is defined."""
        if not self.models:
            raise InputError(f"{self.origin}: every model is a black box")
        for model, net, line in self._clocks:
            if not model.drives(net):
                model.add_input(net, line)
        for parent, (line, _, (name, *pairs), _), parameters in self._uses:
            model = self.models.get(name) or builtin(name, parameters, self.origin, line)
            pins: dict[str, str] = {}
            for port, _, net in (pair.partition("=") for pair in pairs):
                if not net or port in pins or (port not in model.inputs and port not in model.outputs):
                    raise parent.error(
                        line, f"expected each port of {name} once, as port=net; got {port}={net}"
                    )
                pins[port] = net
            parent.instances.append(Instance(model, pins, line))
        for model in self.models.values():
            for net, constant in _YOSYS_CONSTANTS.items():
                if not model.drives(net):
                    model.add_gate(net, [constant], BUFFER, 0)


def _latch(model: Model, source: str, net: str, rest: list[str], line: int) -> Latch:
    """`rest` is an optional kind and clock, then an optional initial value."""
    initial = rest[-1] if len(rest) % 2 else "3"
    kind, clock = rest[:2] if len(rest) > 1 else ("re", "NIL")
    if kind in ("ah", "al", "as"):
        raise model.error(
            line, f"latch {net} is level-sensitive or asynchronous, which a unit delay cannot express"
        )
    if len(rest) > 3 or initial not in _INITIAL or kind not in ("re", "fe"):
        raise model.error(line, f"expected .latch {source} {net} [re|fe CLOCK] [0|1|2|3]")
    return Latch(source, _INITIAL[initial], line, None if clock == "NIL" else clock, kind == "fe")


def _dont_cares(top: Model, exdc: Model, specification: Specification, options: ReadOptions) -> Network:
    """The .exdc network with the ports of the model. It need list only those that it uses."""
    if specification.is_sequential or exdc.latches:
        raise InputError(f"{top.origin}: .exdc cannot be read together with latches")
    for kind, ports, known in (("input", exdc.inputs, top.inputs), ("output", exdc.outputs, top.outputs)):
        for net, line in ports.items():
            if net not in known:
                raise top.error(line, f".exdc has the {kind} {net}, which the model lacks")
    given = {net for net in top.outputs if net in exdc.outputs or net in exdc.gates} - top.inputs.keys()
    exdc.inputs = top.inputs
    exdc.outputs = {net: exdc.outputs.get(net, 0) for net in top.outputs if net in given}
    network = lower_model(exdc, options).network if given else Network(top.inputs, (), {})
    return Network(network.inputs, network.neurons, {net: network.outputs.get(net, 0) for net in top.outputs})
