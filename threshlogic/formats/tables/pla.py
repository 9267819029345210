"""Espresso's PLA format, of every `.type`.

The type says which of the on-set (f), the don't-care set (d) and the off-set (r) the rows give; the
rows that are left over belong to the set that is not given. `.phase` is only a hint to the
minimiser, but `#.phase` in its result says that the outputs marked 0 were complemented.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from threshlogic.errors import InputError
from threshlogic.formats.bounds import MAX_PORTS, check_size
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.ports import choose_ports
from threshlogic.formats.spelling import restore, spell
from threshlogic.formats.tables.cubes import Conflict, describe, find_conflict
from threshlogic.formats.tables.listing import SLOT, batches, fill
from threshlogic.formats.text import decode, excerpt, lines
from threshlogic.logic.bits import Bits
from threshlogic.logic.names import default_inputs, default_outputs
from threshlogic.logic.table import DONT_CARE, UNSAID, CubeTable, TruthTable
from threshlogic.network.builder import Builder
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification

_DEFAULTS = {"f": 0, "fd": 0, "fr": DONT_CARE, "fdr": DONT_CARE, "r": 1, "dr": 1}
_INPUT_SYMBOLS = {"0": 0, "1": 1, "-": DONT_CARE, "2": DONT_CARE, "x": DONT_CARE, "X": DONT_CARE}
_OUTPUT_SYMBOLS = _INPUT_SYMBOLS | {"4": 1, "~": UNSAID, "3": UNSAID}
_KEYWORDS = frozenset({".i", ".o", ".ilb", ".ob", ".type", ".p", ".phase", "#.phase", ".pair", ".model"})
_INVALID = 255


@dataclass
class _File:
    origin: str
    settings: dict[str, tuple[int, list[str]]] = field(default_factory=dict)  # each one's line and words
    rows: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # where each row starts
    comment: str = ""
    ended: bool = False

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.origin}:{line}: {cause}")

    def count(self, keyword: str) -> int:
        if keyword not in self.settings:
            raise InputError(f"{self.origin}: expected a {keyword} line before the rows")
        line, words = self.settings[keyword]
        if len(words) != 1 or not re.fullmatch("[0-9]{1,18}", words[0]):
            raise self.error(line, f"expected a number after {keyword}")
        if keyword != ".p":
            check_size(int(words[0]), MAX_PORTS, "ports", f"{self.origin}:{line}")
        return int(words[0])

    def names(self, keyword: str, defaults: tuple[str, ...]) -> list[str]:
        line, words = self.settings.get(keyword, (0, list(defaults)))
        if len(words) != len(defaults):
            raise self.error(line, f"expected {len(defaults)} names after {keyword}, got {len(words)}")
        if len(set(words)) != len(words):
            raise self.error(line, f"{keyword} repeats a name")
        return words


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    file = _scan(decode(data, origin), origin)
    inputs = file.names(".ilb", default_inputs(file.count(".i")))
    outputs = file.names(".ob", default_outputs(file.count(".o")))
    if not outputs:
        raise file.error(file.settings[".o"][0], "a table needs at least one output")
    if not file.ended and ".p" in file.settings and file.count(".p") > len(file.rows):
        cause = (
            f"the file is cut short: .p promises {file.count('.p')} rows, and it ends after {len(file.rows)}"
        )
        raise file.error(file.settings[".p"][0], cause)
    ports = restore(Specification(_ports(inputs, outputs)), file.comment)
    specification = Specification(_table(file, ports), named=".ilb" in file.settings)
    if "#.phase" in file.settings:
        specification = _with_phase(specification, file)
    return choose_ports(specification, options)


def _ports(inputs: Sequence[str], outputs: Sequence[str]) -> Network:
    return Network(inputs, (), dict.fromkeys(outputs, 0))


def _scan(text: str, origin: str) -> _File:
    file = _File(origin)
    numbered = enumerate(lines(text), 1)
    width, row = 0, ""
    for number, line in numbered:
        line = line.strip()
        if line.startswith("#") and not line.startswith("#.phase"):
            file.comment = file.comment or line
        elif line.startswith((".", "#")):
            if row:
                break
            _setting(file, number, line, numbered)
            if file.ended:
                break
        elif symbols := "".join(line.partition("#")[0].replace("|", "").split()):
            width = width or file.count(".i") + file.count(".o")
            if not row:
                file.lines.append(number)
            if len(row) + len(symbols) > width:
                row = row or symbols
                break
            row += symbols
            if len(row) == width:
                file.rows.append(row)
                row = ""
    if row:
        raise file.error(
            file.lines[-1], f"expected a row of {width} symbols, as .i and .o say; got {len(row)}"
        )
    return file


def _setting(file: _File, number: int, line: str, following: Iterator[tuple[int, str]]) -> None:
    keyword, *words = re.split(r"\s#", line)[0].split()
    keyword = keyword.lower()
    if keyword in (".e", ".end"):
        file.ended = True
        for number, line in following:
            if line.strip().startswith("#.phase"):
                _setting(file, number, line.strip(), following)
        return
    if keyword not in _KEYWORDS:
        raise file.error(number, f"{excerpt(keyword)} is not supported; only PLAs of binary variables are")
    if keyword in file.settings:
        raise file.error(number, f"{keyword} was already given on line {file.settings[keyword][0]}")
    counter = {".ilb": ".i", ".ob": ".o"}.get(keyword, "")
    while counter in file.settings and (len(words) < file.count(counter) or words[-1:] == ["\\"]):
        more = next(following, (0, "."))[1]
        words = words[: len(words) - (words[-1:] == ["\\"])]
        if re.match(r"\s*(\.|[-01~|\s]+$)", more):
            raise file.error(
                number, f"expected {file.count(counter)} names after {keyword}, got {len(words)}"
            )
        words += more.split()
    file.settings[keyword] = number, words


def _table(file: _File, ports: Specification) -> CubeTable:
    line, words = file.settings.get(".type", (0, ["fd"]))
    kind = " ".join(words).lower()
    if kind not in _DEFAULTS:
        raise file.error(line, f"expected a type among {', '.join(_DEFAULTS)}, got {excerpt(kind)}")
    inputs, outputs = ports.inputs, ports.outputs
    symbols = np.frombuffer("".join(file.rows).encode("ascii", "replace"), np.uint8)
    symbols = symbols.reshape(len(file.rows), len(inputs) + len(outputs))
    cubes = _decoded(file, symbols[:, : len(inputs)], _INPUT_SYMBOLS, 0)
    values = _decoded(file, symbols[:, len(inputs) :], _OUTPUT_SYMBOLS, len(inputs))
    given = [value if letter in kind else UNSAID for value, letter in enumerate("rfd")]
    table = CubeTable(inputs, outputs, cubes, np.array([*given, UNSAID], np.uint8)[values], _DEFAULTS[kind])
    if table.default == DONT_CARE and (conflict := _on_and_off(table)):
        raise InputError(
            f"{file.origin}: lines {file.lines[conflict.first]} and {file.lines[conflict.second]} conflict: "
            f"for {describe(inputs, conflict.row(cubes))}, "
            f"the output {outputs[conflict.output]} is both 0 and 1"
        )
    return table


def _on_and_off(table: CubeTable) -> Conflict | None:
    return find_conflict(table.cubes, np.where(table.values == DONT_CARE, np.uint8(UNSAID), table.values))


def _decoded(file: _File, symbols: Bits, meanings: dict[str, int], offset: int) -> Bits:
    codes = np.array([meanings.get(chr(byte), _INVALID) for byte in range(128)], np.uint8)[symbols]
    if _INVALID in codes:
        row, column = divmod(int(codes.argmax()), codes.shape[1])
        cause = f"{file.rows[row][offset + column]!r} cannot stand for an {'output' if offset else 'input'}"
        raise file.error(file.lines[row], f"{cause}; expected 0, 1 or -")
    return codes


def _with_phase(specification: Specification, file: _File) -> Specification:
    line, words = file.settings["#.phase"]
    phase = "".join(words)
    if len(phase) != len(specification.outputs) or phase.strip("01"):
        raise file.error(line, f"expected a 0 or 1 for each of {len(specification.outputs)} outputs")
    if "0" not in phase:
        return specification
    builder, network = Builder(), specification.network
    signals = builder.include(network, [builder.input(name) for name in network.inputs])
    for (name, signal), bit in zip(network.outputs.items(), phase):
        builder.output(name, signals[signal] ^ (bit == "0"))
    note = f"#.phase {phase} says that the rows give the complement of each output marked 0; that was undone"
    return replace(specification, logic=builder.build(), exdc=specification.dont_cares, notes=(note,))


def write(specification: Specification) -> bytes:
    """Only types that list the on-set are written, since ABC reads no other."""
    if not specification.outputs:
        raise InputError("a table needs at least one output")
    kind, rows = _cover(specification)
    inputs, outputs = specification.inputs, specification.outputs
    spelling = spell(_ports(inputs, outputs), r"[\s#\\|\x00-\x1f]")
    header = [f"# {spelling.comment}", f".i {len(inputs)}", f".o {len(outputs)}"]
    if specification.named:
        header += [" ".join([".ilb", *spelling.signals[2:]]), " ".join([".ob", *spelling.outputs])]
    header += [f".type {kind}", f".p {len(rows)}", ""]
    return "\n".join(header).encode() + fill(f"{SLOT * len(inputs)} {SLOT * len(outputs)}\n", rows) + b".e\n"


def _cover(specification: Specification) -> tuple[str, Bits]:
    """The type, and the (rows, inputs + outputs) symbols."""
    table: TruthTable | CubeTable
    logic = specification.logic
    if isinstance(logic, CubeTable) and logic.default == DONT_CARE and not _on_and_off(logic):
        return "fdr" if DONT_CARE in logic.values else "fr", next(batches(logic))
    if isinstance(logic, CubeTable) and logic.default == 0:
        table = replace(logic, values=logic.values % UNSAID)
    else:
        table = specification.table
    count = len(table.inputs)
    return "fd", np.concatenate([rows[rows[:, count:].any(axis=1)] for rows in batches(table)])
