"""`table`: every row of a source."""

from __future__ import annotations

from typing import Unpack

from threshlogic.formats.options import ReadOptions
from threshlogic.formats.sources import Source, load
from threshlogic.logic.table import TruthTable


def table(source: Source, **options: Unpack[ReadOptions]) -> TruthTable:
    """The truth table of a source, with its don't-cares.

    >>> table("a ^ b").strings()
    {'f': '0110'}
    """
    return load(source, **options).table
