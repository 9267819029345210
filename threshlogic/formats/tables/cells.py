"""What the text of one cell means, and how a name is written so that it can mean nothing else."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

from threshlogic.logic.table import DONT_CARE

EMPTY, BAR, OTHER = 3, 4, 5
BUS = re.compile(r"(.+)\[([0-9]{1,4})(?:\.\.|:)([0-9]{1,4})\]")
_FORMATTED_BIT = re.compile(r"[01]([.,]0+)?(e[-+]0+)?")
_BIT_STRING = re.compile(r"\s*(?![xX][01]+\s*$)[01xX-]+\s*")
_WORDS = {
    0: "f false no off l low ⊥ falsch faux falso",
    1: "t true yes on h high ⊤ wahr vrai verdadero vero",
    DONT_CARE: "- x * ? – — − × dc",
    BAR: "| || : => -> → │ ‖",
}
_CODES = {"": EMPTY, "0": 0, "1": 1} | {
    word: code for code, words in _WORDS.items() for word in words.split()
}


def code_of(text: str) -> int:
    """0, 1, DONT_CARE, EMPTY, BAR for a mark between inputs and outputs, or OTHER."""
    text = text.strip().lower()
    if text in _CODES:
        return _CODES[text]
    return int(text[0]) if _FORMATTED_BIT.fullmatch(text) else OTHER


def is_value(text: str) -> bool:
    """Whether a cell looks like a bit or a string of bits. `x1` is a name."""
    return bool(_BIT_STRING.fullmatch(text)) or code_of(text) <= DONT_CARE


def filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if code_of(cell) not in (EMPTY, BAR)]


def is_rule(cells: Sequence[str]) -> bool:
    """Whether a row is only a drawn line, such as `|:--|--:|` or `~~~~~`, and not a row of dashes."""
    text = "".join(cells)
    return bool(re.fullmatch(r"[-=~_+:|*`\s\u2500-\u257f]*", text)) and any(len(c.strip()) > 1 for c in cells)


def values_in_row(cells: Sequence[str]) -> int:
    """How many cells look like values, if most do and there are several; else 0."""
    cells = filled(cells)
    count = sum(map(is_value, cells))
    return count if count > 1 and 2 * count > len(cells) and not is_rule(cells) else 0


def bits_of(text: str, width: int) -> list[int] | None:
    """A bus's bits, high bit first. As in Logisim, a cell that is shorter than its bus is hexadecimal."""
    text = text.strip().lower().replace("x", "-")
    if len(text) != width:
        if len(text) != (width + 3) // 4 or text.strip("0123456789abcdef-"):
            return None
        digits = "".join("----" if digit == "-" else f"{int(digit, 16):04b}" for digit in text)
        if "1" in digits[:-width]:
            return None
        text = digits[-width:]
    return None if text.strip("01-") else ["01-".index(digit) for digit in text]


def heading(name: str) -> str:
    """The header cell of a name.

    A name that a spreadsheet would run as a formula, or that our reader would take for anything but a
    name, gets the spreadsheets' apostrophe in front, and whatever could end a cell is percent-encoded.
    """
    plain = re.fullmatch(r"(?:[^\W\d]|[(~!¬\[])[^;\t]*", name) and name.isprintable() and name == name.strip()
    special = BUS.fullmatch(name) or name.startswith("Unnamed: ") or (is_value(name) and not name.isalpha())
    if plain and not special:
        return name
    return "'" + "".join(
        c if c.isprintable() and c not in "%; '" else quote(c, errors="replace") for c in name
    )


def name_of(cell: str) -> str:
    """The inverse of `heading`."""
    cell = cell.strip()
    return unquote(cell[1:]) if cell.startswith("'") and not re.fullmatch("'[^']+'", cell) else cell
