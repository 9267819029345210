"""State machines in KISS2: a row for each transition, with its inputs, state, next state and outputs.

The states get binary, Gray or one-hot codes, in the delays `state[0]`, `state[1]` and so on. What the
rows leave open, and every unused code, is a don't-care.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial, reduce
from operator import and_
from typing import NamedTuple

from threshlogic.errors import InputError
from threshlogic.formats.bounds import MAX_PORTS, check_size
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.text import decode, excerpt, lines
from threshlogic.logic.bits import counting_columns
from threshlogic.logic.names import default_inputs, default_outputs, listing
from threshlogic.network.builder import Builder
from threshlogic.network.specification import Specification

_ANY = ("*", "-", "ANY")
_COUNTS = {".i": "inputs", ".o": "outputs", ".p": "rows", ".s": "states"}
_NAMES = {".ilb": ".i", ".inputs": ".i", ".ob": ".o", ".outputs": ".o"}
_SKIPPED = (".model", ".start_kiss", ".end_kiss", ".e", ".end")
_MAX_STATES = 4096
_MAX_TRANSITIONS = 1 << 17
_COUNTED_INPUTS = 16


class _Row(NamedTuple):
    line: int
    inputs: str
    state: str | None  # None is every state
    next: str | None  # None is a don't-care
    outputs: str


@dataclass
class _Machine:
    counts: dict[str, int] = field(default_factory=dict)
    names: dict[str, list[str]] = field(default_factory=dict)
    codes: dict[str, str] = field(default_factory=dict)
    rows: list[_Row] = field(default_factory=list)
    reset: str | None = None


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    machine = _parsed(decode(data, origin), origin)
    states = _states(machine)
    for key, count in ((".p", len(machine.rows)), (".s", len(states))):
        if machine.counts.get(key, count) != count:
            raise InputError(f"{key} announces {machine.counts[key]} {_COUNTS[key]}, but there are {count}")
    check_size(len(states), _MAX_STATES, "states", origin)
    size = sum(1 if row.state else len(states) for row in machine.rows)
    check_size(size, _MAX_TRANSITIONS, "transitions", origin)
    leaving: dict[str, list[_Row]] = {state: [] for state in states}
    for row in machine.rows:
        for state in [row.state] if row.state else states:
            leaving[state].append(row)
    for state, rows in leaving.items():
        _check_agreement(state, rows, origin)
    inputs, outputs = _ports(machine, ".i"), _ports(machine, ".o")
    return _specification(leaving, _codes(machine, states, options), inputs, outputs, bool(machine.names))


def _parsed(text: str, origin: str) -> _Machine:
    machine, started = _Machine(), False
    for line, content in enumerate(lines(text), 1):
        words, place = content.partition("#")[0].split(), f"{origin}:{line}"
        if words and words[0].startswith("."):
            _declare(machine, words[0].lower(), words[1:], place)
            started = True
        elif words and (started or not words[0].strip("01-")):  # anything else is a title
            machine.rows.append(_row(machine, words, line, place))
    if not machine.rows:
        raise InputError("there is no transition")
    return machine


def _declare(machine: _Machine, key: str, values: list[str], place: str) -> None:
    if key in _COUNTS and re.fullmatch("[0-9]{1,18}", " ".join(values)) and key not in machine.counts:
        machine.counts[key] = int(values[0])
        check_size(machine.counts[key], MAX_PORTS, _COUNTS[key], place)
    elif key in _NAMES:
        machine.names.setdefault(_NAMES[key], []).extend(values)
    elif key == ".r" and len(values) == 1 and machine.reset is None:
        machine.reset = values[0]
    elif key == ".code" and len(values) == 2 and not values[1].strip("01") and values[0] not in machine.codes:
        machine.codes[values[0]] = values[1]
    elif key not in _SKIPPED:
        wanted = ".i N, .o N, .p N, .s N, .r STATE, .code STATE BITS (each once), .ilb or .ob"
        raise InputError(f"{place}: expected {wanted}; got {excerpt(' '.join([key, *values]))}")


def _row(machine: _Machine, words: list[str], line: int, place: str) -> _Row:
    if not machine.counts.keys() >= {".i", ".o"}:
        raise InputError(f"{place}: .i and .o must come before the first transition")
    inputs, outputs, at = machine.counts[".i"], machine.counts[".o"], 0
    while at < len(words) and inputs > len("".join(words[:at])):
        at += 1
    given, states, made = "".join(words[:at]), words[at : at + 2], "".join(words[at + 2 :])
    if (len(given), len(states), len(made)) != (inputs, 2, outputs) or set(given + made) - set("01-"):
        wanted = f"{inputs} inputs, a state, the next state and {outputs} outputs, with bits as 0, 1 or -"
        raise InputError(f"{place}: expected {wanted}; got {excerpt(' '.join(words))}")
    state, following = (None if name in _ANY else name for name in states)
    return _Row(line, given, state, following, made)


def _states(machine: _Machine) -> list[str]:
    """The reset state, which is the first one named unless `.r` says otherwise, and then the others."""
    states = [*dict.fromkeys(name for row in machine.rows for name in (row.state, row.next) if name)]
    if not states:
        raise InputError("no transition names a state")
    if machine.reset not in (None, *states):
        raise InputError(f"the reset state {machine.reset} is in no transition; there are {listing(states)}")
    return [*dict.fromkeys([machine.reset or states[0], *states])]


def _check_agreement(state: str, rows: Sequence[_Row], origin: str) -> None:
    """Refuse rows that share some inputs, but not their results. Sets of rows are held as bits."""
    having: defaultdict[tuple[int, str], int] = defaultdict(int)
    leading: defaultdict[str | None, int] = defaultdict(int)
    for at, row in enumerate(rows):
        earlier = overlapping = (1 << at) - 1
        differing = earlier & ~(leading[row.next] | leading[None]) if row.next else 0
        for column, bit in enumerate(row.inputs + row.outputs):
            if bit != "-":
                opposed = having[column, "1" if bit == "0" else "0"]
                having[column, bit] |= 1 << at
                if column < len(row.inputs):
                    overlapping &= ~opposed
                else:
                    differing |= opposed
        if clash := overlapping & differing:
            raise InputError(
                f"{origin}:{row.line}: this row and line {rows[clash.bit_length() - 1].line} both apply "
                f"to some inputs in state {state}, but give different results"
            )
        leading[row.next] |= 1 << at


def _ports(machine: _Machine, key: str) -> Sequence[str]:
    count = machine.counts[key]
    names = machine.names.get(key, (default_inputs if key == ".i" else default_outputs)(count))
    if not len(names) == len(set(names)) == count:
        raise InputError(f"expected {count} distinct names of {_COUNTS[key]}, got {listing(names)}")
    return names


def _codes(machine: _Machine, states: list[str], options: ReadOptions) -> dict[str, str]:
    """The value of each delay in each state."""
    encoding, given = options.get("encoding"), machine.codes
    if given and not encoding:
        distinct = set(given.values())
        if given.keys() != set(states) or len(distinct) < len(states) or len(set(map(len, distinct))) > 1:
            raise InputError(".code must give each state a code of its own, all of one length")
        return {state: given[state] for state in states}
    width = len(states) if encoding == "one-hot" else max(1, (len(states) - 1).bit_length())
    numbers = (
        1 << n if encoding == "one-hot" else n ^ n >> 1 if encoding == "gray" else n
        for n in range(len(states))
    )
    return {state: f"{number:0{width}b}"[::-1] for state, number in zip(states, numbers)}


def _specification(
    leaving: dict[str, list[_Row]],
    codes: dict[str, str],
    inputs: Sequence[str],
    outputs: Sequence[str],
    named: bool,
) -> Specification:
    builder, start = Builder(), next(iter(codes.values()))
    reads, stem = [*map(builder.input, inputs)], "state"
    while any(name.startswith(f"{stem}[") for name in (*inputs, *outputs)):
        stem += "_"
    delays = [builder.delay(f"{stem}[{at}]", int(bit)) for at, bit in enumerate(start)]
    ones = {state: [at for at, bit in enumerate(code) if bit == "1"] for state, code in codes.items()}
    if len(delays) == len(codes) and all(len(places) == 1 for places in ones.values()):
        here = {state: delays[place] for state, [place] in ones.items()}
        unused = builder.or_(builder.or_(*delays) ^ 1, builder.at_least(2, delays))
    else:
        here = {state: builder.and_(*_cube(delays, code)) for state, code in codes.items()}
        unused = builder.or_(*here.values()) ^ 1 if len(codes) < 1 << len(delays) else 0
    firing: list[list[int]] = [[] for _ in (*outputs, *delays)]
    gaps = [[unused] for _ in range(len(outputs) + 1)]  # of each output, and of the next state
    uncovered = cache(partial(_uncovered, builder, reads))
    for state, rows in leaving.items():
        for row in rows:
            taken = builder.and_(here[state], *_cube(reads, row.inputs))
            for at, bit in enumerate(row.outputs):
                firing[at] += [taken] * (bit == "1")
            for at in ones[row.next] if row.next else ():
                firing[len(outputs) + at].append(taken)
        for at, terms in enumerate(gaps):
            stating = [row for row in rows if (row.outputs[at] != "-" if at < len(outputs) else row.next)]
            terms.append(builder.and_(here[state], uncovered(tuple(row.inputs for row in stating))))
    values, free = ([builder.or_(*terms) for terms in sinks] for sinks in (firing, gaps))
    exdc = builder.variant(outputs, free + free[-1:] * (len(delays) - 1)) if any(free) else None
    return Specification(builder.variant(outputs, values), exdc, named)


def _uncovered(builder: Builder, reads: Sequence[int], cubes: Sequence[str]) -> int:
    """The literal of "the inputs are in none of these cubes". It is 0 where that is easily seen."""
    used = [at for at, bits in enumerate(zip(*cubes)) if set(bits) != {"-"}]
    if len(used) <= _COUNTED_INPUTS:
        every = left = (1 << (1 << len(used))) - 1
        sides = [{"0": ~column, "1": column, "-": every} for column in counting_columns(len(used))]
        for cube in cubes:
            left &= ~reduce(and_, (side[cube[at]] for at, side in zip(used, sides)), every)
        if not left:
            return 0
    return builder.or_(*(builder.and_(*_cube(reads, cube)) for cube in cubes)) ^ 1


def _cube(literals: Sequence[int], bits: str) -> list[int]:
    return [literal ^ (bit == "0") for literal, bit in zip(literals, bits) if bit != "-"]
