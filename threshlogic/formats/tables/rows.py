"""Make a specification of a table's columns: choose the inputs, and check the rows against each other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from threshlogic.errors import InputError
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.tables.columns import Columns, read_columns
from threshlogic.formats.tables.cubes import describe, find_conflict, find_gap
from threshlogic.formats.tables.grid import Record, read_grid
from threshlogic.formats.tables.ports import port_names
from threshlogic.logic.bits import Bits
from threshlogic.logic.names import check_names, listing
from threshlogic.logic.table import DONT_CARE, MAX_TABLE_INPUTS, SYMBOLS, CubeTable, TruthTable
from threshlogic.network.specification import Specification

_DENSE_CELLS = 1 << 16  # a table this small is listed in full, however few rows were given
_MISSING = {"0": 0, "1": 1, "dont-care": DONT_CARE}


def read_records(records: Iterable[Record], origin: str, options: ReadOptions) -> Specification:
    """The table in some lines of cells."""
    grid = read_grid(records, origin)
    if not len(grid.cells):
        raise InputError(f"{origin}: the table has no rows")
    inputs, outputs = options.get("inputs"), options.get("outputs")
    columns = read_columns(grid, origin, {*inputs, *outputs} if inputs and outputs else None)
    return from_columns(columns, grid.lines, origin, options)


def from_columns(
    columns: Columns, lines: NDArray[np.uint32], origin: str, options: ReadOptions, unit: str = "lines"
) -> Specification:
    """The table of some columns. Messages call the rows by their `lines`."""
    if not columns.bits:
        raise InputError(f"{origin}: no column has any of the names given")
    rows = np.array(columns.bits).T
    left, right, inferred = _split(columns, rows, options)
    if columns.names is None:
        inputs, outputs = port_names(len(left), len(right), options)
    else:
        inputs, outputs = (tuple(columns.names[at] for at in side) for side in (left, right))
    table = CubeTable(inputs, outputs, rows[:, left], rows[:, right], 0)
    notes = list(columns.notes)
    if inferred:
        notes.append(f"the inputs are {listing(inputs)}, and the outputs {listing(outputs)}: {inferred}")
    if conflict := find_conflict(table.cubes, table.values):
        is_cover = _may_be_a_cover(table) and bool(columns.marks)
        if not is_cover or str(options.get("missing")) != "0":
            first, second, output = conflict
            one, other = (SYMBOLS[table.values[at, output]] for at in (first, second))
            raise InputError(
                f"{origin}: {unit} {lines[first]} and {lines[second]} conflict: for "
                f"{describe(inputs, conflict.row(table.cubes))}, "
                f"the output {outputs[output]} is {one} and {other}"
                + "; if the rows are product terms, in which 0 says nothing, use --missing 0"
                * is_cover
            )
        notes.append("rows overlap, so they were read as product terms, in which 0 says nothing")
    logic = _completed(table, origin, options)
    return Specification(logic, named=bool(columns.names or options.get("inputs")), notes=tuple(notes))


def _may_be_a_cover(table: CubeTable) -> bool:
    """Whether this may be a minimised table, as Digital and Logic Friday export it."""
    return DONT_CARE in table.cubes and DONT_CARE not in table.values and bool(table.values.any(axis=1).all())


def _completed(table: CubeTable, origin: str, options: ReadOptions) -> TruthTable | CubeTable:
    missing = options.get("missing")
    if missing is not None:
        default = _MISSING[missing if isinstance(missing, str) else str(int(missing))]
        table = CubeTable(table.inputs, table.outputs, table.cubes, table.values, default)
    elif (gap := find_gap(table.cubes)) is not False:
        cause = (
            "some rows may be missing"
            if gap is True
            else f"there is no row for {describe(table.inputs, gap)}"
        )
        raise InputError(
            f"{origin}: {cause}; settle missing rows with --missing 0, 1 or dont-care, "
            "or name the columns with --inputs and --outputs"
        )
    return compact(table)


def compact(table: CubeTable) -> TruthTable | CubeTable:
    """A full table where that takes little more room than the cubes do."""
    width = len(table.inputs)
    small = len(table.outputs) << width <= max(_DENSE_CELLS, 2 * table.values.size)
    return table.dense() if width <= MAX_TABLE_INPUTS and small else table


def _split(columns: Columns, rows: Bits, options: ReadOptions) -> tuple[list[int], list[int], str | None]:
    """The places of the inputs and of the outputs, and the reason if nothing stated them."""
    every = range(rows.shape[1])
    inputs, outputs = options.get("inputs") or (), options.get("outputs") or ()
    mark = min(columns.marks) if len(columns.marks) == 1 else None
    if not inputs and not outputs:
        count, reason = (mark, None) if mark else _inferred_inputs(rows, options.get("missing") is not None)
        return list(every[:count]), list(every[count:]), reason
    if columns.names is None:
        count = len(inputs) or mark or max(len(every) - len(outputs), 0)
        left, right = list(every[:count]), list(every[count:])
    else:
        left = _places(inputs, columns.names, reversed(every), "input")
        right = _places(outputs, columns.names, (at for at in every if at not in left), "output")
    if not right:
        right = [at for at in every if at not in left and (mark is None or at >= mark)]
    elif not left:
        if mark is None and options.get("missing") is None and _listing_width(rows) == min(right):
            mark = min(right)
        left = [at for at in every if at not in right and (mark is None or at < mark)]
    if not right:
        raise InputError("--inputs leaves no column for an output")
    return (
        left,
        right,
        None if inputs and outputs else "those that no option named were taken from the other columns",
    )


def _places(wanted: Sequence[str], names: Sequence[str], among: Iterable[int], kind: str) -> list[int]:
    check_names(wanted, kind)
    place = {names[at]: at for at in among}
    if unknown := [name for name in wanted if name not in place]:
        raise InputError(
            f"no column is left for the {kind} {listing(unknown)}; the columns are {listing(names)}"
        )
    return [place[name] for name in wanted]


def _inferred_inputs(rows: Bits, missing_is_given: bool) -> tuple[int, str | None]:
    last, count = rows.shape[1] - 1, _listing_width(rows)
    if count == last or not last:
        return last, None
    if count is None or (missing_is_given and len(np.unique(rows[:, last])) == 1):
        return last, "the last column is the output unless --outputs says otherwise"
    if missing_is_given:
        raise InputError(
            f"the first {count} columns list every row, yet --missing says that some are left out; "
            "name the outputs with --outputs"
        )
    return count, "those inputs already list every row"


def _listing_width(rows: Bits) -> int | None:
    """The least number of leading columns that list each of their rows just once, if there is one."""
    count = _disjoint_listing(rows) or _disjoint_listing(_distinct(rows))
    while count and count < rows.shape[1] - 1 and rows[:, count].min() == DONT_CARE:
        count += 1  # a column of nothing but dashes is an input that does not matter
    return count


def _distinct(rows: Bits) -> Bits:
    whole = np.ascontiguousarray(rows).view(np.dtype((np.void, rows.shape[1])))
    return np.unique(whole).view(np.uint8).reshape(-1, rows.shape[1])


def _disjoint_listing(rows: Bits) -> int | None:
    sizes = np.ones(len(rows), np.int64)
    for count in range(1, min(rows.shape[1], MAX_TABLE_INPUTS + 1)):
        sizes <<= rows[:, count - 1] == DONT_CARE
        if sizes.sum() == 1 << count and find_gap(rows[:, :count]) is False:
            return count
    return None
