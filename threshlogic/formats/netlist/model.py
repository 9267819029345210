"""One module of a netlist, as its file states it: in any order, and with lines for messages."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from threshlogic.errors import InputError
from threshlogic.formats.bounds import MAX_NAMED_GATES
from threshlogic.network.builder import Builder

Make = Callable[[Builder, Sequence[int]], int]
"""A gate's function: the literal of its output, given those of its fan-ins."""

# No file's name for a net starts with a space, so ours do.
ZERO, ONE, UNDEFINED = CONSTANTS = " 0", " 1", " x"


def is_named(net: str) -> bool:
    return net[0] != " "


class Gate(NamedTuple):
    reads: Sequence[str]
    make: Make
    line: int


class Latch(NamedTuple):
    source: str
    initial: int | None
    line: int
    clock: str | None = None
    falling: bool = False


class Instance(NamedTuple):
    model: Model
    pins: Mapping[str, str]  # the outer net of each port
    line: int


@dataclass(eq=False)
class Model:
    name: str
    origin: str
    inputs: dict[str, int] = field(default_factory=dict)  # each with its line
    outputs: dict[str, int] = field(default_factory=dict)
    gates: dict[str, Gate] = field(default_factory=dict)
    latches: dict[str, Latch] = field(default_factory=dict)
    instances: list[Instance] = field(default_factory=list)

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.origin}:{line}: {message}")

    def drives(self, net: str) -> bool:
        return net in self.gates or net in self.inputs or net in self.latches

    def add_input(self, net: str, line: int) -> None:
        self._claim(net, line)
        self.inputs[net] = line

    def add_output(self, net: str, line: int) -> None:
        if net in self.outputs:
            raise self.error(line, f"the output {net} is listed twice")
        self.outputs[net] = line

    def add_gate(self, net: str, reads: Sequence[str], make: Make, line: int) -> None:
        self._claim(net, line)
        self.gates[net] = Gate(reads, make, line)
        if len(self.gates) > MAX_NAMED_GATES:
            raise self.error(line, f"there are more gates than the limit of {MAX_NAMED_GATES:,}")

    def add_latch(self, net: str, latch: Latch) -> None:
        self._claim(net, latch.line)
        self.latches[net] = latch

    def _claim(self, net: str, line: int) -> None:
        if self.drives(net):
            other = (
                self.inputs[net] if net in self.inputs else (self.gates.get(net) or self.latches[net]).line
            )
            raise self.error(line, f"{net} has two drivers; see also line {other}")
