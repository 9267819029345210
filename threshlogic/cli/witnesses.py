"""How a witness is printed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from threshlogic.evidence.separability import Witness

_WIDEST_TABLE = 110
_MOST_ROWS_WITH_PRODUCTS = 64


def witness_fields(witness: Witness) -> dict[str, Any]:
    from threshlogic.evidence.separability import MAX_LISTED_ROWS

    keys = ("true_counts", "false_counts", *(("true_rows", "false_rows") * (witness.size <= MAX_LISTED_ROWS)))
    return {key: getattr(witness, key) for key in keys}


def explanation(witness: Witness, inputs: Sequence[str], order: int = 1) -> Iterator[str]:
    """The witness as two sums in columns, and why no weights on products up to `order` can work."""
    if order == 1 or len(witness.true_counts) + len(witness.false_counts) <= _MOST_ROWS_WITH_PRODUCTS:
        yield from _columns(witness, inputs)
    else:
        yield "  The witness is too long to list here; --json gives it."
    if order == 1:
        yield f"  Both groups have {witness.size} rows and the same sum in each column, so any weights give"
    else:
        yield f"  Multiply any {order} columns or fewer, and the product has the same sum in both groups."
        yield f"  They also have {witness.size} rows each, so any weights on all such products give"
    yield "  them the same total. But each true row must reach the threshold and each false row must"
    yield "  stay below it, which would make the first total the larger."


def _columns(witness: Witness, inputs: Sequence[str]) -> Iterator[str]:
    from threshlogic.evidence.separability import column_sums

    sums = [str(total) for total in column_sums(witness.true_counts, len(inputs))]
    lines = [("", list(inputs))]
    for value, counts in (("true", witness.true_counts), ("false", witness.false_counts)):
        lines += [(f"{value} row" + f" x {times}" * (times > 1), list(row)) for row, times in counts.items()]
        lines.append(("sum", sums))
    widths, margin = (
        [max(map(len, pair)) for pair in zip(inputs, sums)],
        max(len(label) for label, _ in lines),
    )
    if sum(widths) + len(widths) <= _WIDEST_TABLE:
        yield from (
            f"  {label:>{margin}}  {' '.join(map(str.rjust, cells, widths))}" for label, cells in lines
        )
    else:
        yield f"  The columns are {', '.join(inputs)}."
        yield from (
            f"  {label:>{margin}}  {''.join(cells)}" for label, cells in lines[1:] if cells is not sums
        )
