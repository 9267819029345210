"""Plumbing for the formats that are text."""

from __future__ import annotations

from threshlogic.errors import InputError


def decode(data: bytes, origin: str) -> str:
    """UTF-8 text, less its byte order mark. Line ends stay as they are."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{origin}:{line}: this is not UTF-8 text; save the file as UTF-8") from None


def lines(text: str) -> list[str]:
    """The lines as an editor numbers them; `splitlines` would also break at form feeds and the like."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def excerpt(text: str, most: int = 40) -> str:
    """A piece of the user's text, quoted for a message."""
    return repr(text if len(text) <= most else text[:most] + "…")
