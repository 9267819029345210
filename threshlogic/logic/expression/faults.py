"""Errors that point at a place in a text."""

from __future__ import annotations

import unicodedata

from threshlogic.errors import InputError

_SHOWN = 50  # characters on either side of the caret


class Fault(InputError):
    """Something is wrong at offset `at`. Whoever holds the text calls `placed`."""

    def __init__(self, at: int, cause: str) -> None:
        super().__init__(cause)
        self.at = at

    def placed(self, text: str, origin: str | None) -> InputError:
        """The error with its line and column, and a caret under the place."""
        line, column = text.count("\n", 0, self.at) + 1, self.at - text.rfind("\n", 0, self.at)
        if origin is not None:
            place = f"{origin}:{line}:{column}"
        else:
            place = f"line {line}, column {column}" if "\n" in text.rstrip() else f"column {column}"
        before = "..." * (column > _SHOWN + 1) + text[self.at - min(column - 1, _SHOWN) : self.at]
        after = text[self.at : self.at + _SHOWN + 1].partition("\n")[0]
        shown = "".join(c if c.isprintable() else " " for c in before + after[:_SHOWN]).rstrip()
        indent = " " * sum(map(_width, before))
        return InputError(f"{place}: {self}\n  {shown}{'...' * (len(after) > _SHOWN)}\n  {indent}^")


def _width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
