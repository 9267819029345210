"""The Berkeley Logic Interchange Format, with the extensions that Yosys writes."""

from threshlogic.formats.blif.reader import read
from threshlogic.formats.blif.writer import write

__all__ = ["read", "write"]
