"""CSV and TSV, as spreadsheets, pandas, Logisim and Digital save them."""

from __future__ import annotations

import csv
import io

from threshlogic.formats.options import ReadOptions
from threshlogic.formats.tables.cells import heading
from threshlogic.formats.tables.listing import SLOT, batches, fill, listed_table, with_mark
from threshlogic.formats.tables.rows import read_records
from threshlogic.formats.tables.syntax import choose_syntax
from threshlogic.formats.text import decode, lines
from threshlogic.network.specification import Specification


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    """The separator is found from the rows, since extensions do not tell it."""
    text = lines(decode(data, origin))
    return read_records(choose_syntax(text)(text, origin), origin, options)


def write(specification: Specification, delimiter: str = ",") -> bytes:
    table = listed_table(specification)
    names = [heading(name) for name in (*table.inputs, *table.outputs)]
    header = io.StringIO()
    csv.writer(header, delimiter=delimiter, lineterminator="\n").writerow(with_mark(table, names, ""))
    pattern = delimiter.join(with_mark(table, [SLOT] * len(names), "")) + "\n"
    return b"".join([header.getvalue().encode(), *(fill(pattern, rows) for rows in batches(table))])


def write_tsv(specification: Specification) -> bytes:
    return write(specification, "\t")
