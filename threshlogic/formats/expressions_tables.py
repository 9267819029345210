"""The operands that stand for a whole function of the inputs: `Σm(1, 3)`, `0xE8` and `[2; 1, 1, 1]`."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from threshlogic.errors import InputError
from threshlogic.formats.expressions_lowering import compare, number
from threshlogic.formats.tables.truth import values_of
from threshlogic.logic.bits import pack
from threshlogic.logic.expression.faults import Fault
from threshlogic.logic.expression.tokens import MAX_DIGITS, ROW_LIST
from threshlogic.logic.expression.tree import Node
from threshlogic.logic.names import default_inputs
from threshlogic.logic.table import DONT_CARE, check_table_size
from threshlogic.network.builder import Builder
from threshlogic.network.lowering import shannon


def own_inputs(node: Node) -> tuple[str, ...]:
    """The names of a table's inputs where none are declared."""
    if node.text[0] == "[":
        return tuple(f"x{i}" for i in range(1, len(_game(node))))
    if node.text[0] == "0":
        return default_inputs(len(_bits(node, None)).bit_length() - 1)
    raise Fault(node.start, "row numbers need the inputs, in order; use --inputs, or write f(a, b, c) = ...")


def lower_table(builder: Builder, node: Node, inputs: Sequence[int]) -> tuple[int, int]:
    """The literals of a table's value and of its don't-cares."""
    if node.text[0] == "[":
        quota, *weights = map(number, _game(node))
        if len(weights) != len(inputs):
            raise Fault(
                node.start, f"the game has {len(weights)} weights, but there are {len(inputs)} inputs"
            )
        return compare(builder, inputs, weights, ">=", quota), 0
    values = _bits(node, len(inputs)) if node.text[0] == "0" else _listed_rows(node, len(inputs))
    ones, free = pack(np.stack([values == 1, values == DONT_CARE], axis=1))
    return shannon(builder, inputs, ones), shannon(builder, inputs, free)


def _game(node: Node) -> list[str]:
    """The quota, then the weights."""
    words = re.split(r"\s*[,;:]\s*|\s+", node.text[1:-1].strip().replace("−", "-"))
    for word in words:
        if len(word) > MAX_DIGITS or not re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", word):
            raise Fault(node.start, f"expected numbers, as in [3; 2, 1, 1], found {word[:20]!r}")
    return words


def _bits(node: Node, inputs: int | None) -> np.ndarray:
    try:
        return values_of(node.text, inputs)
    except InputError as error:
        raise Fault(node.start, f"this table {error}") from None


def _listed_rows(node: Node, inputs: int) -> np.ndarray:
    match = re.fullmatch(ROW_LIST, node.text)
    assert match
    sign = match[1].lstrip("\\").rstrip(" \t\n_")
    is_sum = sign[0] in "Σ∑sSm"
    if sign[-1] == ("M" if is_sum else "m") and sign.upper() not in ("SUM", "SUM M"):
        raise Fault(node.start, "write Σm for the rows that are 1, or ΠM for the rows that are 0")
    check_table_size(inputs)
    values = np.full(1 << inputs, not is_sum, np.uint8)
    kind = "minterm" if is_sum else "maxterm"
    for rows, _ in _ranges(match[2], node.start + match.start(2), kind, inputs):
        values[rows] = is_sum
    for rows, at in _ranges(match[3] or "", node.start + match.start(3), "don't-care", inputs):
        if is_sum in values[rows]:
            row = rows.start + int(np.argmax(values[rows] == is_sum))
            raise Fault(at, f"row {row} is both a {kind} and a don't-care")
        values[rows] = DONT_CARE
    return values


def _ranges(text: str, start: int, kind: str, inputs: int) -> list[tuple[slice, int]]:
    """The rows of a list such as `1, 4-7`, with the place of each entry."""
    found = []
    for match in re.finditer(r"([0-9]{1,30})(?:\s*(?:[-–]|\.\.)\s*([0-9]{1,30}))?|[^,\s]", text):
        at = start + match.start()
        if match[1] is None or int(match[2] or match[1]) < int(match[1]):
            raise Fault(at, "expected a row number, or a rising range such as 4-7")
        if (last := int(match[2] or match[1])) >> inputs:
            raise Fault(at, f"{kind} {last} is too large: {inputs} inputs allow 0..{(1 << inputs) - 1}")
        found.append((slice(int(match[1]), last + 1), at))
    return found
