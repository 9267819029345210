"""The few pieces of SVG that every picture is made of.

A picture brings its own light background and has no style sheet or identifiers, so it looks the same
on any page, and two on one page do not clash. Text reaches a picture only through `escaped`.
"""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

PAPER, INK, MUTED, WIRE, RULE = "#ffffff", "#1f2328", "#59636e", "#7d8792", "#d1d9e0"
BLUE, PALE_BLUE, ORANGE, PALE = "#0b62c4", "#e7f1fd", "#c2410c", "#f3f5f7"
FONTS = "Helvetica, Arial, 'Liberation Sans', 'Open Sans', sans-serif"
MARGIN = 20

Point = tuple[float, float]

# What XML cannot hold, what is invisible, and what would turn the text around it.
_UNSHOWN = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SHARES = {
    c: share for some, share in ((" iljI.,:;'|![]()", 0.36), ("−≥≤≈×²", 0.64), ("mwMW@%", 1)) for c in some
}
_MOST_CHARACTERS = 24
_EXACT_BELOW = 10**20


def visible(text: str) -> str:
    """Text with a symbol in place of each control character."""
    return _UNSHOWN.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


def escaped(text: str) -> str:
    return html.escape(visible(text))


def shortened(name: str) -> str:
    """A long name loses its middle, as names mostly differ at their ends."""
    half = _MOST_CHARACTERS // 2
    return name if len(name) <= _MOST_CHARACTERS else f"{name[: half - 1]}…{name[-half:]}"


def numeral(value: int | Fraction) -> str:
    """Exact up to 20 digits, and marked as rounded beyond."""
    top, bottom = value.as_integer_ratio()
    if max(abs(top), bottom) < _EXACT_BELOW:
        return str(value).replace("-", "−")
    return f"≈{Decimal(top) / bottom:.3e}".replace("e+", "e").replace("-", "−")


def text_width(text: str, size: float) -> float:
    """At least the width that any of `FONTS` needs."""

    def share(character: str) -> float:
        if character in _SHARES:
            return _SHARES[character]
        if character.isascii():
            return 0.76 if character.isupper() else 0.62
        return 1.3 if unicodedata.east_asian_width(character) == "W" else 1.05

    return size * sum(map(share, visible(text)))


def length(value: float) -> str:
    return f"{round(value, 1) + 0.0:.1f}".removesuffix(".0")


def tag(name: str, content: str = "", /, **attributes: float | str | None) -> str:
    """An element. `content` is markup; `class_` gives `class`, and `font_size` gives `font-size`."""
    given = {
        key.rstrip("_").replace("_", "-"): value for key, value in attributes.items() if value is not None
    }
    pairs = [
        f' {key}="{escaped(value) if isinstance(value, str) else length(value)}"'
        for key, value in given.items()
    ]
    return f"<{name}{''.join(pairs)}>{content}</{name}>" if content else f"<{name}{''.join(pairs)}/>"


def text(
    words: str, x: float, y: float, size: float = 13, anchor: str = "middle", **attributes: float | str | None
) -> str:
    """One line of text whose middle is at the height `y`."""
    attributes = {"fill": INK, "text_anchor": anchor, **attributes}
    return tag("text", escaped(words), x=x, y=y + 0.35 * size, font_size=size, **attributes)


def path(*steps: str | float) -> str:
    """The value of a `d` or `points` attribute."""
    return " ".join([step if isinstance(step, str) else length(step) for step in steps])


def line(start: Point, end: Point, colour: str, **attributes: float | str | None) -> str:
    return tag("path", d=path("M", *start, "L", *end), stroke=colour, **attributes)


def document(parts: Iterable[str], width: float, height: float, description: str) -> str:
    width, height = round(width), round(height)
    paper = tag("rect", x=0.5, y=0.5, width=width - 1, height=height - 1, rx=8, fill=PAPER, stroke=RULE)
    return tag(
        "svg",
        "\n".join(["", tag("desc", escaped(description)), paper, *parts, ""]),
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family=FONTS,
        role="img",
        aria_label=description,
    )
