"""Truth tables as strings of digits: `.truth` files, with a line for each output, and `0x…` and `0b…`.

These follow ABC: the leftmost digit is the all-ones row, and the first input is the *low* bit.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from threshlogic.errors import InputError
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.tables.ports import unnamed
from threshlogic.formats.text import decode
from threshlogic.logic.bits import Bits
from threshlogic.logic.table import DONT_CARE, MAX_TABLE_INPUTS
from threshlogic.network.specification import Specification


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    lines = enumerate((line.partition("#")[0].strip() for line in decode(data, origin).splitlines()), 1)
    tables = [(f"{origin}: line {number}", line) for number, line in lines if line]
    if not tables:
        raise InputError(f"{origin}: expected a line of 0 and 1 for each output, found none")
    return from_lines(tables, options)


def from_lines(lines: Sequence[tuple[str, str]], options: ReadOptions) -> Specification:
    """The table of some strings of digits, each given with its place."""
    inputs = len(options.get("inputs") or ()) or None
    outputs: list[Bits] = []
    for place, line in lines:
        try:
            outputs.append(values_of(line, inputs))
        except InputError as error:
            raise InputError(f"{place} {error}") from None
        if len(outputs[-1]) != len(outputs[0]):
            raise InputError(f"{place} has {len(outputs[-1])} rows, but the first has {len(outputs[0])}")
    return unnamed(np.stack(outputs), options)


def values_of(text: str, inputs: int | None) -> Bits:
    """The values, in our row order, of one string. An error's message continues the name of the place."""
    is_hex = text[:2].lower() == "0x"
    digits = (text[2:] if is_hex or text[:2].lower() == "0b" else text).replace("_", "")
    if wrong := re.search("[^0-9a-fA-F]" if is_hex else "[^01]", digits):
        raise InputError(f"has {wrong[0]!r} where a {'hexadecimal digit' if is_hex else '0 or 1'} belongs")
    if len(digits).bit_count() != 1:
        raise InputError(f"has {len(digits)} digits, which is not a power of two")
    width = len(digits).bit_length() - 1 + 2 * is_hex
    if width > MAX_TABLE_INPUTS:
        raise InputError(f"has {width} inputs; a full truth table may have {MAX_TABLE_INPUTS}")
    if is_hex:
        digits = f"{int(digits, 16):0{1 << width}b}"
        if inputs == 1 and digits == "00" + digits[-2:]:
            digits, width = digits[-2:], 1
    if inputs not in (None, width):
        raise InputError(f"has the rows of {width} inputs, but {inputs} are declared")
    return _other_order(np.frombuffer(digits.encode(), np.uint8) - np.uint8(ord("0")))


def write(specification: Specification) -> bytes:
    table = specification.table
    if DONT_CARE in table.values:
        raise InputError("a .truth file cannot hold don't-cares; write .pla or .csv")
    return b"".join((_other_order(row) + ord("0")).tobytes() + b"\n" for row in table.values)


def _other_order(values: Bits) -> Bits:
    """ABC's order from ours, or ours from ABC's: the rows and the inputs both reversed."""
    return values[::-1].reshape((2,) * (len(values).bit_length() - 1)).T.ravel()
