"""And-inverter graphs in AIGER, text and binary, up to version 1.9."""

from threshlogic.formats.aiger.reader import read
from threshlogic.formats.aiger.writer import write, write_ascii

__all__ = ["read", "write", "write_ascii"]
