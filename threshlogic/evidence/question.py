"""What `verify` was asked: two circuits, or a circuit and a property, with their ports matched up.

The checker matches the ports again from the stored circuits, so a proof cannot speak of others.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from threshlogic.errors import InputError
from threshlogic.logic.names import listing
from threshlogic.network.network import Network
from threshlogic.network.neuron import Delay
from threshlogic.network.specification import Specification


class Wiring(NamedTuple):
    """Where each input of a part comes from, as a place among the inputs, left outputs and left delays."""

    inputs: tuple[str, ...]  # those of the whole question; the left side's come first
    right: list[int]
    assume: list[int]
    partners: list[int]  # for two circuits: the right output that each left output is compared with


@dataclass(frozen=True, eq=False)
class Question:
    """Do `left` and `right` agree wherever both are defined and every output of `assume` is true?

    With `holds`, `right` is a property instead. It reads the inputs, outputs and delays of `left`, and
    the question is whether all its outputs are true wherever the outputs that it reads are defined.

    With delays, it is asked of every tick of every run from the initial state. A run ends before a tick
    that breaks the assumption, and after one whose next state is a don't-care.
    """

    left: Specification
    right: Specification
    assume: Network | None = None
    holds: bool = False
    by_position: bool = False

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.wiring.inputs

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the things compared."""
        return self.right.outputs if self.holds else self.left.outputs

    @property
    def is_sequential(self) -> bool:
        return self.left.is_sequential or self.right.is_sequential

    @cached_property
    def wiring(self) -> Wiring:
        left, right = self.left, self.right
        if self.assume and self.assume.delays:
            raise InputError("an assumption cannot have delays")
        if self.holds:
            inputs, reads, partners = left.inputs, self._property_reads(), []
        elif self.by_position:
            _check_counts("input", left.inputs, right.inputs)
            _check_counts("output", left.outputs, right.outputs)
            inputs, reads, partners = left.inputs, [*range(len(left.inputs))], [*range(len(left.outputs))]
        else:
            inputs = tuple(dict.fromkeys(left.inputs + right.inputs))
            if len(inputs) > max(len(left.inputs), len(right.inputs)):
                raise _mismatch("input", left.inputs, right.inputs)
            if set(left.outputs) != set(right.outputs):
                raise _mismatch("output", left.outputs, right.outputs)
            reads, partners = _places(right.inputs, inputs), _places(left.outputs, right.outputs)
        if not self.outputs:
            raise InputError("there is no output to compare")
        assumed = self.assume.inputs if self.assume else ()
        _check_known(assumed, inputs, "the assumption", "input")
        return Wiring(inputs, reads, _places(assumed, inputs), partners)

    def _property_reads(self) -> list[int]:
        left, read = self.left, self.right.inputs
        ports = left.inputs + left.outputs
        delays = tuple(delay.name for delay in left.delays)
        _check_known(read, ports + delays, "the property", "port or delay" if delays else "input or output")
        for name in sorted(set(read) & set(left.inputs) & set(left.outputs)):
            if left.network.outputs[name] != left.network.names.index(name, 2):
                raise InputError(f"the property reads {name}, which is both an input and another output")
        place = {name: i for i, name in [*enumerate(delays, len(ports)), *enumerate(ports)]}
        return [place[name] for name in read]

    @cached_property
    def delays(self) -> tuple[Delay, ...]:
        """Those of the left side, and then those of the right."""
        return self.left.delays + self.right.delays

    @cached_property
    def outputs_read(self) -> list[int]:
        """The left outputs that a property reads."""
        places = [place - len(self.inputs) for place in self.wiring.right]
        return [place for place in places if 0 <= place < len(self.left.outputs)]


def _places(names: Sequence[str], among: Sequence[str]) -> list[int]:
    place = {name: i for i, name in enumerate(among)}
    return [place[name] for name in names]


def _check_known(names: Sequence[str], known: Sequence[str], reader: str, kind: str) -> None:
    if unknown := sorted(set(names).difference(known)):
        raise InputError(f"{reader} reads {listing(unknown)}, which is no {kind}; there are {listing(known)}")


def _check_counts(kind: str, left: Sequence[str], right: Sequence[str]) -> None:
    if len(left) != len(right):
        raise InputError(
            f"cannot match the {kind}s by position: the first source has {len(left)} ({listing(left)}), "
            f"and the second has {len(right)} ({listing(right)})"
        )


def _mismatch(kind: str, left: Sequence[str], right: Sequence[str]) -> InputError:
    shared = set(left) & set(right)
    sides = [
        f"only the {side} source has {listing(extra)}"
        for side, names in (("first", left), ("second", right))
        if (extra := [name for name in names if name not in shared])
    ]
    return InputError(
        f"the {kind} names differ: {', and '.join(sides)}; --by-position matches ports in order"
    )
