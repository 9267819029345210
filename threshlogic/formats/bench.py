"""The ISCAS bench format, with the LUTs and constants that ABC adds. Keywords may have any case."""

from __future__ import annotations

import re

from threshlogic.formats.netlist.functions import BUFFER, GATES, MAX_LUT_INPUTS, lut
from threshlogic.formats.netlist.lowering import lower_model
from threshlogic.formats.netlist.model import ONE, ZERO, Latch, Model
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.text import decode, excerpt, lines
from threshlogic.network.specification import Specification

_NAME = r"[^\s=(),]++"
_PORT = re.compile(rf"(input|output)\s*\(\s*({_NAME})\s*\)", re.IGNORECASE)
_GATE = re.compile(rf"({_NAME})\s*=\s*(\w++)\s*+(?:0[xX]([0-9a-fA-F]++)\s*+)?(?:\(([^()]*)\))?")
_CONSTANTS = {"gnd": ZERO, "vdd": ONE}
_SYNONYMS = {"buff": "buf", "inv": "not", "nxor": "xnor"}
_INITIAL = {"dff": None, "dff0": 0, "dff1": 1}


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    model = Model("bench", origin)
    for line, row in enumerate(lines(decode(data, origin)), 1):
        statement = row.partition("#")[0].strip()
        if gate := _GATE.fullmatch(statement):
            _add_gate(model, gate, line)
        elif port := _PORT.fullmatch(statement):
            (model.add_input if port[1].lower() == "input" else model.add_output)(port[2], line)
        elif statement:
            raise model.error(
                line, f"expected INPUT(a), OUTPUT(f) or f = GATE(a, b), got {excerpt(statement)}"
            )
    for name, constant in _CONSTANTS.items():
        if not model.drives(name):
            model.add_gate(name, [constant], BUFFER, 0)
    return lower_model(model, options)


def _add_gate(model: Model, gate: re.Match[str], line: int) -> None:
    net, word, table, arguments = gate.groups()
    kind = _SYNONYMS.get(word.lower(), word.lower())
    reads = (arguments or "").replace(",", " ").split()
    if kind == "dffrse" and reads[1:] == ["gnd"] * 4:  # ABC's spelling of a plain flip-flop
        kind, reads = "dff", reads[:1]
    if kind == "lut" and table:
        if len(reads) > MAX_LUT_INPUTS:
            raise model.error(line, f"the LUT {net} has more than {MAX_LUT_INPUTS} inputs")
        if int(table, 16).bit_length() > 1 << len(reads):
            raise model.error(line, f"the table of {net} is too long for {len(reads)} inputs")
        model.add_gate(net, reads, lut(int(table, 16)), line)
    elif kind in _CONSTANTS and not reads:
        model.add_gate(net, [_CONSTANTS[kind]], BUFFER, line)
    elif table or (kind not in GATES and kind not in _INITIAL):
        known = ", ".join(map(str.upper, GATES))
        raise model.error(
            line, f"{net} has the unknown gate {word}; there are {known}, DFF, LUT 0x…, gnd and vdd"
        )
    elif not reads or (len(reads) > 1 and kind in ("buf", "not", *_INITIAL)):
        raise model.error(line, f"the {word} gate {net} cannot have {len(reads)} inputs")
    elif kind in _INITIAL:
        model.add_latch(net, Latch(reads[0], _INITIAL[kind], line))
    else:
        model.add_gate(net, reads, GATES[kind], line)
