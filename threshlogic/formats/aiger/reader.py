"""Read AIGER. Each AND gate becomes one neuron, and an inverted output or latch input one more.

A literal is twice a variable, plus one for its inverse. The binary form numbers the inputs, the
latches and the gates in order, so that variable v is our signal v + 1; the text form is renumbered
to match. Gates are handled as arrays, since there may be millions.
"""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.errors import InputError
from threshlogic.formats.bounds import MAX_GATES, MAX_PORTS, check_size
from threshlogic.formats.direct import initial_value, merged
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.spelling import restore
from threshlogic.formats.text import decode, excerpt
from threshlogic.logic.names import check_names, default_inputs, default_outputs, fresh_names
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Delay, Neuron
from threshlogic.network.ordering import LoopError, topological_order
from threshlogic.network.specification import Specification

Literals = NDArray[np.int64]

_WEIGHTS = ((1, 1), (1, -1), (-1, 1), (-1, -1))  # by which of the two fan-ins are inverted
_MAX_DELTA_BYTES = 5


class _Header(NamedTuple):
    variables: int
    inputs: int
    latches: int
    outputs: int
    gates: int
    bad: int = 0
    constraints: int = 0
    justice: int = 0
    fairness: int = 0


class _File(io.BytesIO):
    def __init__(self, data: bytes, origin: str) -> None:
        super().__init__(data.removeprefix(b"\xef\xbb\xbf"))
        self.origin, self.line = origin, 0

    @property
    def place(self) -> str:
        return f"{self.origin}:{self.line}"

    def words(self) -> list[bytes]:
        """The words of the next line that has any."""
        for row in self:
            self.line += 1
            if words := row.split():
                return words
        return []

    def cut_short(self, highest: int) -> bool:
        """Has reading stopped at a literal, with no line end, that could have had another digit?"""
        last = re.search(rb"\s([1-9][0-9]*)\Z", self.getvalue()[max(0, self.tell() - 20) : self.tell()])
        return self.line > 1 and last is not None and 10 * int(last[1]) <= highest

    def numbers(self, count: int, what: str, lengths: Sequence[int], highest: int) -> list[list[int]]:
        """`count` lines of literals, each with its line's number added at the end."""
        rows = []
        for index in range(count):
            words = self.words()
            if not words:
                raise InputError(f"{self.place}: the file ends before {what} {index + 1} of {count}")
            if len(words) not in lengths or not all(map(bytes.isdigit, words)) or max(map(len, words)) > 18:
                got = excerpt(b" ".join(words).decode("latin-1"))
                raise InputError(f"{self.place}: expected {what} {index + 1} of {count}, got {got}")
            row = [*map(int, words)]
            if max(row) > highest:
                raise InputError(f"{self.place}: literal {max(row)} is above the header's limit of {highest}")
            rows.append([*row, self.line])
        return rows


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    file = _File(data, origin)
    binary, header = _header(file)
    highest = 2 * header.variables + 1
    inputs = [] if binary else file.numbers(header.inputs, "input", (1,), highest)
    latches = file.numbers(header.latches, "latch", (1, 2) if binary else (2, 3), highest)
    outputs = file.numbers(header.outputs + header.bad, "output", (1,), highest)
    if binary:
        latches = [[2 * variable, *row] for variable, row in enumerate(latches, header.inputs + 1)]
        gates = _binary_gates(file, header)
        sinks = [row[0] for row in outputs] + [row[1] for row in latches]
    else:
        rows = file.numbers(header.gates, "AND gate", (3,), highest)
        gates, sinks = _renumbered(inputs, latches, outputs, rows, origin)
    if not (binary and header.gates) and file.cut_short(highest):
        raise InputError(
            f"{file.place}: the file may be cut short in a literal; if it is whole, end its last line"
        )
    symbols, comment = _symbols(file, header)
    input_names, states, output_names = _names(header, symbols)
    neurons, signals = _neurons(gates, sinks, FIRST_INPUT + header.inputs + header.latches)
    delays = [
        Delay(name, source, _reset(row, name, origin, options))
        for name, source, row in zip(states, signals[len(outputs) :], latches)
    ]
    network = Network(input_names, neurons, dict(zip(output_names, signals)), delays)
    notes = ("bad-state properties were read as outputs",) if header.bad else ()
    return restore(Specification(network, named=bool(symbols), notes=notes), comment)


def _header(file: _File) -> tuple[bool, _Header]:
    words = file.words()
    match = re.fullmatch(rb"a[ai]g( \d{1,30}){5,9}", b" ".join(words))
    if not match:
        raise InputError(f"{file.place}: expected an AIGER header, such as 'aig M I L O A'")
    header = _Header(*map(int, words[1:]))
    check_size(header.gates, MAX_GATES, "gates", file.place)
    check_size(
        max(header.inputs, header.latches, header.outputs + header.bad), MAX_PORTS, "ports", file.place
    )
    if header.constraints or header.justice or header.fairness:
        raise InputError(f"{file.place}: a network cannot hold constraints, justice or fairness properties")
    defined = header.inputs + header.latches + header.gates
    if header.variables < defined or (words[0] == b"aig" and header.variables != defined):
        raise InputError(f"{file.place}: the header has {header.variables} variables but defines {defined}")
    return words[0] == b"aig", header


def _binary_gates(file: _File, header: _Header) -> Literals:
    """The (gates, 2) fan-ins. The file has differences, in 7-bit groups whose last has no high bit."""
    start, count = file.tell(), 2 * header.gates
    data = np.frombuffer(file.read(count * _MAX_DELTA_BYTES), np.uint8)
    ends = np.flatnonzero(data < 0x80)[:count] + 1
    if len(ends) < count:
        raise InputError(f"{file.origin}: the file ends in AND gate {len(ends) // 2 + 1} of {header.gates}")
    file.seek(start + int(ends.max(initial=0)))
    lengths = np.diff(ends, prepend=0)
    deltas = np.zeros(count, np.int64)
    for group in range(_MAX_DELTA_BYTES):
        has = np.flatnonzero(lengths > group)
        deltas[has] |= (data[ends[has] - lengths[has] + group] & 0x7F).astype(np.int64) << 7 * group
    own = 2 * np.arange(header.variables - header.gates + 1, header.variables + 1)
    gates: Literals = own[:, None] - deltas.reshape(-1, 2).cumsum(axis=1)
    wrong = (gates[:, 0] >= own) | (gates[:, 1] < 0) | (lengths > _MAX_DELTA_BYTES).reshape(-1, 2).any(axis=1)
    if wrong.any():
        raise InputError(f"{file.origin}: AND gate {wrong.argmax() + 1} does not read earlier literals")
    return gates


def _renumbered(
    inputs: list[list[int]],
    latches: list[list[int]],
    outputs: list[list[int]],
    gates: list[list[int]],
    origin: str,
) -> tuple[Literals, list[int]]:
    """The fan-ins of the gates, and the literals of outputs and latches, as the binary form has them."""
    line_of: dict[int, int] = {}
    for row in inputs + latches + gates:
        if row[0] & 1 or not row[0]:
            raise InputError(f"{origin}:{row[-1]}: only an even literal above 0 can be defined, got {row[0]}")
        if line_of.setdefault(row[0], row[-1]) != row[-1]:
            raise InputError(f"{origin}:{row[-1]}: {row[0]} has two drivers; see also line {line_of[row[0]]}")
    try:
        order = topological_order({row[0]: (row[1] & ~1, row[2] & ~1) for row in gates})
    except LoopError as error:
        raise InputError(f"{origin}:{line_of[int(error.loop[0])]}: {error}") from None
    new = {old: 2 * index for index, old in enumerate([0, *(row[0] for row in inputs + latches), *order])}

    def renumber(literal: int, line: int) -> int:
        if literal & ~1 not in new:
            raise InputError(f"{origin}:{line}: nothing drives literal {literal}")
        return new[literal & ~1] | literal & 1

    fanins = {own: (renumber(a, line), renumber(b, line)) for own, a, b, line in gates}
    sinks = [renumber(*row) for row in outputs] + [renumber(row[1], row[-1]) for row in latches]
    return np.array([fanins[own] for own in order], np.int64).reshape(-1, 2), sinks


def _symbols(file: _File, header: _Header) -> tuple[dict[tuple[str, int], str], str]:
    """The names by kind and position, and the first line of the comment."""
    counts = {"i": header.inputs, "l": header.latches, "o": header.outputs, "b": header.bad}
    symbols: dict[tuple[str, int], str] = {}
    for row in file:
        if row.startswith(b"c") and not re.match(rb"c\d+ ", row):  # ABC follows its "c" with binary data
            return symbols, file.readline().decode("latin-1")
        if text := decode(row, file.origin).strip():
            match = re.fullmatch(r"([ilob])([0-9]{1,9})\s+(.+)", text)
            if match and int(match[2]) < counts[match[1]] and (match[1], int(match[2])) not in symbols:
                symbols[match[1], int(match[2])] = match[3]
            else:
                raise InputError(
                    f"{file.origin}: expected a port's name after the gates, got {excerpt(text)}"
                )
    return symbols, ""


def _names(header: _Header, symbols: dict[tuple[str, int], str]) -> tuple[list[str], list[str], list[str]]:
    taken = set(symbols.values())
    fresh = fresh_names("port", taken)

    def named(kind: str, defaults: Sequence[str]) -> list[str]:
        return [
            symbols.get((kind, index)) or (next(fresh) if default in taken else default)
            for index, default in enumerate(defaults)
        ]

    outputs = named("o", default_outputs(header.outputs)) + named("b", [f"bad{i}" for i in range(header.bad)])
    check_names(outputs, "output")
    states = named("l", [f"q{i}" for i in range(header.latches)])
    return named("i", default_inputs(header.inputs)), states, outputs


def _neurons(gates: Literals, sinks: list[int], first: int) -> tuple[list[Neuron], list[int]]:
    """The neurons, and the signal of each sink."""
    signals, inverted = np.where(gates > 1, (gates >> 1) + 1, 0), gates & 1
    pairs = zip(*signals.T.tolist())
    weights = map(_WEIGHTS.__getitem__, (2 * inverted[:, 0] + inverted[:, 1]).tolist())
    thresholds = (2 - inverted.sum(axis=1)).tolist()
    # This is `Neuron._make` without a Python frame for each gate.
    neurons: list[Neuron] = list(map(tuple.__new__, repeat(Neuron), zip(pairs, weights, thresholds)))
    for index in np.flatnonzero((signals[:, 0] == signals[:, 1]) | (signals == 0).any(axis=1)).tolist():
        neurons[index] = merged(*neurons[index])
    signal_of = {0: 0, 1: 1}
    for literal in sinks:
        if literal not in signal_of:
            signal_of[literal] = first + len(neurons) if literal & 1 else (literal >> 1) + 1
            if literal & 1:
                neurons.append(Neuron(((literal >> 1) + 1,), (-1,), 0))
    return neurons, [signal_of[literal] for literal in sinks]


def _reset(latch: list[int], name: str, origin: str, options: ReadOptions) -> int:
    """A latch starts at 0 unless its line says 1, or has its own literal for "unknown"."""
    own, _, *stated, line = latch
    value = stated[0] if stated else 0
    if value not in (0, 1, own):
        raise InputError(f"{origin}:{line}: latch {name} must start at 0, 1 or its own literal, got {value}")
    return initial_value(None if value == own else value, name, f"{origin}:{line}", options)
