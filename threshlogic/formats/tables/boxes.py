"""Tables in markdown and in drawn boxes, and the aligned text that `table` prints."""

from __future__ import annotations

import re
from collections.abc import Iterator

from threshlogic.formats.tables.cells import heading
from threshlogic.formats.tables.delimited import read
from threshlogic.formats.tables.listing import SLOT, batches, fill, listed_table, with_mark
from threshlogic.logic.table import CubeTable, TruthTable
from threshlogic.network.specification import Specification

__all__ = ["aligned", "read", "write"]

_MARKUP = r"[\\`*<>|&~$]|\](?=[(\[])|(?<![^\W_])_|_(?![^\W_])"


def write(specification: Specification) -> bytes:
    table = listed_table(specification)
    names = [re.sub(_MARKUP, r"\\\g<0>", heading(name)) for name in (*table.inputs, *table.outputs)]
    slots = [SLOT.center(len(name)) for name in names]
    header, pattern = (f"| {' | '.join(with_mark(table, cells, ' '))} |\n" for cells in (names, slots))
    rule = "".join(f"|:{'-' * len(name)}:" for name in with_mark(table, names, " ")) + "|\n"
    return b"".join([(header + rule).encode(), *(fill(pattern, rows) for rows in batches(table))])


def aligned(table: TruthTable | CubeTable) -> Iterator[str]:
    """The table for a reader's eye, in pieces, with a bar between the inputs and the outputs."""
    sides = [[n if n.isprintable() else heading(n) for n in side] for side in (table.inputs, table.outputs)]
    left, right = (" ".join(side) for side in sides)
    yield f"{left} | {right}\n{'-' * len(left)}-+-{'-' * len(right)}\n"
    pattern = " | ".join(" ".join(SLOT.center(len(name)) for name in side) for side in sides).rstrip() + "\n"
    for rows in batches(table):
        yield fill(pattern, rows).decode()
