"""Text of no stated format: a table if it has rows of values, and else equations."""

from __future__ import annotations

import re
from collections.abc import Sequence

from threshlogic.errors import InputError
from threshlogic.formats import expressions
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.tables.ports import unnamed
from threshlogic.formats.tables.rows import read_records
from threshlogic.formats.tables.syntax import Syntax, choose_syntax, sample_rows
from threshlogic.formats.text import decode, excerpt, lines
from threshlogic.logic.bits import unpack
from threshlogic.logic.table import check_table_size
from threshlogic.network.specification import Specification


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    whole = decode(data, origin)
    text = lines(whole)
    if text[0].strip() == "v2.0 raw":
        return _read_words(text, origin, options)
    syntax = choose_syntax(text)
    if _is_table(syntax, text):
        return read_records(syntax(text, origin), origin, options)
    return expressions.parse(whole, options, origin)


def _is_table(syntax: Syntax, text: Sequence[str]) -> bool:
    """`f = x * 1` looks like a row of values too, and so may a line inside brackets."""
    for number, _ in sample_rows(syntax, text):
        line, above = text[number - 1].partition("#")[0], "".join(text[: number - 1])
        is_inside = _open_brackets(above) > 0 > _open_brackets("".join(text[number : number + 1000]))
        if above.strip() and not is_inside and not re.search(r"=(?!>)|[][()+&^~!]|\w \* \w\s*;", line):
            return True
    return False


def _open_brackets(text: str) -> int:
    return sum(map(text.count, "([")) - sum(map(text.count, ")]"))


def _read_words(text: Sequence[str], origin: str, options: ReadOptions) -> Specification:
    """Digital's hexadecimal export: a word for each row, with the first output in its low bit."""
    words = []
    for number, line in enumerate(text[1:], 2):
        for word in line.partition("#")[0].split():
            if not re.fullmatch("[0-9a-fA-F]{1,256}", word):
                raise InputError(f"{origin}:{number}: expected a hexadecimal word, found {excerpt(word)}")
            words.append(int(word, 16))
    if len(words).bit_count() != 1:
        raise InputError(f"{origin}: there are {len(words)} words, which is not a power of two")
    outputs = max(max(words).bit_length(), len(options.get("outputs") or "f"))
    check_table_size(len(words).bit_length() - 1, outputs)
    return unnamed(unpack(words, outputs), options)
