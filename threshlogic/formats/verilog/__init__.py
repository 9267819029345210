"""Verilog. We read the structural subset ourselves, and hand anything else to Yosys."""

from __future__ import annotations

from threshlogic.formats.options import ReadOptions
from threshlogic.formats.spelling import restore
from threshlogic.formats.text import decode, lines
from threshlogic.formats.verilog.modules import read_structure
from threshlogic.formats.verilog.tokens import NotStructuralError
from threshlogic.formats.verilog.writer import write
from threshlogic.network.specification import Specification

__all__ = ["read", "write"]


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    text = "\n".join(lines(decode(data, origin)))
    try:
        specification = read_structure(text, origin, options)
    except NotStructuralError as error:
        reason = str(error)
    else:
        return restore(specification, text.partition("\n")[0])
    from threshlogic.formats.verilog.behavioural import synthesise

    return restore(synthesise(text, origin, options, reason), text.partition("\n")[0])
