"""Structural Verilog: wires and buses, `assign`, gate primitives, instances and plain flip-flops.

A bus `k` becomes the ports `k[0]`, `k[1]`…, with the low bit first, as in Yosys's BLIF.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from threshlogic.errors import InputError
from threshlogic.formats.netlist.cells import builtin
from threshlogic.formats.netlist.functions import BUFFER, GATES
from threshlogic.formats.netlist.hierarchy import tops
from threshlogic.formats.netlist.lowering import lower_model
from threshlogic.formats.netlist.model import ONE, UNDEFINED, ZERO, Instance, Latch, Model, is_named
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.verilog.expressions import Expressions, check_width
from threshlogic.formats.verilog.keywords import KEYWORDS
from threshlogic.formats.verilog.tokens import END, NotStructuralError, Tokens
from threshlogic.formats.verilog.values import Operators, Vector
from threshlogic.logic.names import listing
from threshlogic.network.specification import Specification

_DIRECTIONS = ("input", "output", "inout")
_KINDS = ("wire", "reg", "logic", "tri", "supply0", "supply1")


class _Use(NamedTuple):
    module: str
    pins: dict[str | int, Vector]  # by name or by position
    line: int


def read_structure(text: str, origin: str, options: ReadOptions) -> Specification:
    tokens = Tokens(text, origin)
    modules: dict[str, _Module] = {}
    while tokens.next is not END or not modules:
        line, module = tokens.line, _Module(tokens)
        if modules.setdefault(module.model.name, module) is not module:
            raise module.model.error(line, f"the module {module.model.name} is defined twice")
    for module in modules.values():
        module.model.instances = [_instance(module.model, use, modules) for use in module.uses]
    found = tops({name: module.model for name, module in modules.items()}, options.get("top"))
    if len(found) > 1:
        names = listing(model.name for model in found)
        raise InputError(f"{origin}: any of {names} could be the top module; choose one with --top")
    return lower_model(found[0], options)


def _instance(parent: Model, use: _Use, modules: Mapping[str, _Module]) -> Instance:
    if use.module in modules:
        model, ports = modules[use.module].model, modules[use.module].ports
    else:
        model = builtin(use.module, {}, parent.origin, use.line)
        ports = {pin: [pin] for pin in [*model.inputs, *model.outputs]}
    order = list(ports) if use.module in modules else []
    pins: dict[str, str] = {}
    for key, value in use.pins.items():
        port = order[key] if isinstance(key, int) and key < len(order) else key
        if not isinstance(port, str) or port not in ports:
            raise parent.error(
                use.line, f"{use.module} has no port {key if isinstance(key, str) else key + 1}"
            )
        nets = ports[port]
        if nets[0] in model.outputs and not (len(value.bits) == len(nets) and all(map(is_named, value.bits))):
            raise NotStructuralError(
                f"{parent.origin}:{use.line}: output {port} needs {len(nets)} plain wires"
            )
        pins.update(zip(nets, value.resized(len(nets))))
    return Instance(model, pins, use.line)


class _Module:
    """Parses one module into `model`, but for its instances, which may be of modules further on."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        tokens.expect("module")
        self.model = Model(tokens.name(), tokens.origin)
        self.ports: dict[str, list[str]] = {}
        self.uses: list[_Use] = []
        self._buses: dict[str, range | None] = {}  # indices from the low bit up; None for a single wire
        self._directions: dict[str, tuple[str, int]] = {}
        self._initial: dict[str, str] = {}
        self._operators = Operators(self.model, tokens)
        self._expression = Expressions(tokens, self._operators, self._reference).parse
        line, names = tokens.line, self._header()
        while not tokens.accept("endmodule"):
            self._item()
        self._finish(names, line)

    def _listed(self, closer: str) -> Iterator[int]:
        """Yield the line of each item of a list with commas; the caller parses the item."""
        yield self._tokens.line
        while self._tokens.accept(","):
            yield self._tokens.line
        self._tokens.expect(closer)

    def _header(self) -> list[str]:
        tokens, names = self._tokens, []
        if tokens.accept("(") and not tokens.accept(")"):
            declare = tokens.name
            for _ in self._listed(")"):
                declare = self._declarer() if tokens.next in _DIRECTIONS else declare
                names.append(declare())
        tokens.expect(";")
        return names

    def _item(self) -> None:
        tokens = self._tokens
        if tokens.accept("assign"):
            self._skip_delay()
            for line in self._listed(";"):
                for net, source in self._assignment("="):
                    self.model.add_gate(net, (source,), BUFFER, line)
        elif tokens.next in _DIRECTIONS or tokens.next in _KINDS:
            declare = self._declarer()
            for _ in self._listed(";"):
                declare()
        elif tokens.next in GATES:
            self._primitives(tokens.take())
        elif tokens.accept("always") or tokens.accept("always_ff"):
            self._flip_flops()
        elif tokens.accept("initial"):
            for _ in self._block():
                self._initial.update(self._assignment("=", "<="))
        elif tokens.next in KEYWORDS or tokens.next is END:
            raise tokens.unexpected("a declaration, assign, a gate or endmodule")
        elif not tokens.accept(";"):
            self._instances(tokens.name())

    def _declarer(self) -> Callable[[], str]:
        """Parse the start of a declaration. Returns the parser of each name after it."""
        tokens = self._tokens
        direction = tokens.take() if tokens.next in _DIRECTIONS else None
        kind = tokens.take() if tokens.next in _KINDS else "wire"
        bus = self._selection() if tokens.next == "[" else None

        def declare() -> str:
            if tokens.next in ("signed", "unsigned", "integer", "int", "bit", "var"):
                raise tokens.unexpected("a name")
            line, name = tokens.line, tokens.name()
            if self._buses.setdefault(name, bus) != bus:
                raise tokens.unsupported(f"{name} was used or declared before with another width")
            if direction and self._directions.setdefault(name, (direction, line))[0] != direction:
                raise self.model.error(line, f"{name} is both an input and an output")
            if kind.startswith("supply") or tokens.accept("="):
                value = Vector([], ONE if kind[-1] == "1" else ZERO) if kind[0] == "s" else self._expression()
                for net, source in zip(nets := self._nets(name, bus), value.resized(len(nets))):
                    if kind in ("reg", "logic"):
                        self._initial[net] = source
                    else:
                        self.model.add_gate(net, (source,), BUFFER, line)
            return name

        return declare

    def _selection(self) -> range:
        """`[high:low]` or `[bit]`, as indices from the right one to the left one."""
        tokens = self._tokens
        tokens.expect("[")
        left = tokens.index()
        right = tokens.index() if tokens.accept(":") else left
        tokens.expect("]")
        check_width(abs(left - right) + 1, tokens)
        return range(right, left + 1) if left >= right else range(right, left - 1, -1)

    def _nets(self, name: str, indices: range | None) -> list[str]:
        return [name] if indices is None else [f"{name}[{index}]" for index in indices]

    def _reference(self) -> list[str]:
        tokens = self._tokens
        name = tokens.name()
        bus = self._buses.setdefault(name, None)
        if tokens.next != "[":
            return self._nets(name, bus)
        line, part = tokens.line, self._selection()
        if bus is None:
            raise tokens.unsupported(f"{name} is not declared as a bus")
        if part[0] not in bus or part[-1] not in bus or (len(part) > 1 and part.step != bus.step):
            raise self.model.error(line, f"the selection from {name} lies outside [{bus[-1]}:{bus[0]}]")
        return self._nets(name, part)

    def _target(self) -> list[str]:
        if not self._tokens.accept("{"):
            return self._reference()
        parts = [self._reference() for _ in self._listed("}")]
        return [net for part in reversed(parts) for net in part]

    def _assignment(self, *signs: str) -> list[tuple[str, str]]:
        nets = self._target()
        self._tokens.expect(self._tokens.next if self._tokens.next in signs else signs[0])
        return list(zip(nets, self._expression().resized(len(nets))))

    def _skip_delay(self) -> None:
        if self._tokens.accept("#"):
            self._tokens.index()

    def _primitives(self, kind: str) -> None:
        tokens = self._tokens
        self._skip_delay()
        for line in self._listed(";"):
            if tokens.next != "(":
                tokens.name()
            tokens.expect("(")
            terminals = [self._expression() for _ in self._listed(")")]
            nets = [terminal.bits[0] for terminal in terminals]
            driven = len(nets) - 1 if kind in ("buf", "not") else 1
            if any(len(t.bits) > 1 and t.constant() not in (0, 1) for t in terminals):
                raise tokens.unsupported(f"a bus is connected to the gate {kind}")
            if len(nets) < 2 or not all(map(is_named, nets[:driven])):
                raise self.model.error(line, f"the gate {kind} needs an output wire, then its inputs")
            for net in nets[:driven]:
                self.model.add_gate(net, nets[driven:], GATES[kind], line)

    def _instances(self, module: str) -> None:
        tokens = self._tokens
        for line in self._listed(";"):
            if tokens.next != "(":
                tokens.name()
            tokens.expect("(")
            pins: dict[str | int, Vector] = {}
            for position, _ in enumerate(self._listed(")")):
                port: str | int = tokens.name() if tokens.accept(".") else position
                if port in pins:
                    raise self.model.error(line, f"the port {port} of {module} is connected twice")
                if port != position:
                    tokens.expect("(")
                if tokens.next not in (",", ")"):
                    pins[port] = self._expression()
                if port != position:
                    tokens.expect(")")
            self.uses.append(_Use(module, pins, line))

    def _block(self) -> Iterator[int]:
        """Yield the line of one statement, or of each between `begin` and `end`."""
        tokens = self._tokens
        several = tokens.accept("begin")
        while not (several and tokens.accept("end")):
            if tokens.next in KEYWORDS:
                raise tokens.unexpected("an assignment")
            yield tokens.line
            tokens.expect(";")
            if not several:
                return

    def _flip_flops(self) -> None:
        tokens = self._tokens
        tokens.expect("@")
        tokens.expect("(")
        falling = tokens.accept("negedge")
        if not falling:
            tokens.expect("posedge")
        clock = self._reference()[0]
        tokens.expect(")")
        assigned: dict[str, Latch] = {}  # the last assignment in a block wins
        for line in self._block():
            assigned |= {
                net: Latch(source, None, line, clock, falling) for net, source in self._assignment("<=")
            }
        for net, latch in assigned.items():
            self.model.add_latch(net, latch)

    def _finish(self, names: Sequence[str], line: int) -> None:
        model = self.model
        for name in sorted(set(names) ^ self._directions.keys()):
            raise model.error(line, f"{name} must be both in the list of ports and an input or output")
        for name, bus in self._buses.items():
            base, _, index = name.removesuffix("]").rpartition("[")
            if bus is None and index.isdigit() and self._buses.get(base) is not None:
                raise self._tokens.unsupported(f"the escaped name {name} looks like a bit of the bus {base}")
        for name in names:
            direction, at = self._directions[name]
            if direction == "inout":
                raise model.error(at, f"{name} is an inout port, which a network cannot have")
            self.ports[name] = self._nets(name, self._buses[name])
            for net in self.ports[name]:
                (model.add_input if direction == "input" else model.add_output)(net, at)
        for net, value in self._initial.items():
            if net not in model.latches or value not in (ZERO, ONE, UNDEFINED):
                raise self._tokens.unsupported(f"the initial value of {net} is no constant of a flip-flop")
            model.latches[net] = model.latches[net]._replace(initial={ZERO: 0, ONE: 1}.get(value))
