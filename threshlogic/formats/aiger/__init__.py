"""And-inverter graphs in AIGER, text and binary, up to version 1.9 (fmv.jku.at/aiger)."""

from threshlogic.formats.aiger.reader import read

__all__ = ["read"]
