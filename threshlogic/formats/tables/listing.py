"""Write a table's rows as lines of text, by filling in a pattern for all rows at once."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from threshlogic.errors import InputError
from threshlogic.formats.tables.cubes import find_conflict
from threshlogic.logic.bits import Bits, rows_of
from threshlogic.logic.table import DONT_CARE, MAX_TABLE_INPUTS, UNSAID, CubeTable, TruthTable
from threshlogic.network.specification import Specification

SLOT = "?"
_BATCH_CELLS = 1 << 22
_MOST_INPUTS_IN_FULL = 20  # of a table that was given sparse


def listed_table(specification: Specification) -> TruthTable | CubeTable:
    """Every row; or, of a wide table that was given sparse, the rows that it lists."""
    logic = specification.logic
    if not specification.outputs:
        raise InputError("a table needs at least one output")
    if isinstance(logic, CubeTable):
        most = _MOST_INPUTS_IN_FULL if logic.default == DONT_CARE else MAX_TABLE_INPUTS
        if len(logic.inputs) > most and _is_plain_rows(logic):
            return logic
    return specification.table


def _is_plain_rows(table: CubeTable) -> bool:
    speaks = len(table.cubes) > 0 and UNSAID not in table.values
    return speaks and not find_conflict(table.cubes, table.values)


def batches(table: TruthTable | CubeTable) -> Iterator[Bits]:
    """The rows, a (rows, inputs + outputs) array at a time."""
    if isinstance(table, CubeTable):
        yield np.hstack([table.cubes, table.values])
        return
    step = 1 + _BATCH_CELLS // (len(table.inputs) + len(table.outputs))
    for start in range(0, table.values.shape[1], step):
        values = table.values[:, start : start + step].T
        yield np.hstack([rows_of(np.arange(start, start + len(values)), len(table.inputs)), values])


def fill(pattern: str, rows: Bits) -> bytes:
    """The pattern once for each row, with the row's symbols in its slots."""
    template = np.frombuffer(pattern.encode(), np.uint8)
    text = np.tile(template, (len(rows), 1))
    text[:, template == ord(SLOT)] = np.frombuffer(b"01-~", np.uint8)[rows]
    return text.tobytes()


def with_mark(table: TruthTable | CubeTable, cells: list[str], mark: str) -> list[str]:
    """A row's cells, with a mark before the outputs unless the rows themselves show where those start."""
    count = len(table.inputs)
    if isinstance(table, CubeTable) and table.default != DONT_CARE:
        raise InputError(f"this format cannot say that omitted rows are {table.default}; write .pla or .json")
    if not count and len(table.outputs) > 1:
        raise InputError("a table of several outputs needs at least one input; write .pla or .json")
    is_plain = isinstance(table, TruthTable) and (
        len(table.outputs) == 1 or table.values[0].min() < DONT_CARE
    )
    return cells if is_plain else [*cells[:count], mark, *cells[count:]]
