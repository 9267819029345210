"""The rows of 2 or 3 inputs as the corners of a square or cube, with what divides them or why nothing does.

A neuron's line or plane is `w . x = threshold - 1/2`, which meets no corner. A witness has true rows and
false rows with the same average. That point would have to lie on both sides of any such line or plane.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from threshlogic.errors import InputError
from threshlogic.logic.table import DONT_CARE
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.pictures import svg
from threshlogic.pictures.svg import BLUE, INK, MARGIN, MUTED, ORANGE, PAPER, WIRE, Point, path, tag

_SIDE = 170
_DEPTH = 74, 50  # how far the third input moves a corner across and up; then none is near another's edge
_PANEL_WIDTH, _ACROSS = 360, 3
_RADIUS = 9
MOST_CUBES = 24


class Panel(NamedTuple):
    """One output, with either its neuron or the rows of a witness and how often each counts."""

    name: str
    values: Sequence[int]
    neuron: Neuron | None
    witness: tuple[Mapping[str, int], Mapping[str, int]] | None  # true rows, false rows


def cube(inputs: Sequence[str], panels: Sequence[Panel]) -> str:
    if len(panels) > MOST_CUBES:
        raise InputError(f"a picture may have {MOST_CUBES} cubes; --cone OUTPUT chooses some outputs")
    names = ["0", "1", *map(svg.shortened, inputs)]
    titles = [_titles(panel, names) for panel in panels]
    width = max(
        _PANEL_WIDTH + 2 * svg.text_width(max(names, key=len), 13),
        *(svg.text_width(t[0], 15) + 30 for t in titles),
    )
    height, parts = _SIDE + _DEPTH[1] * (len(inputs) == 3) + 138, list[str]()
    for number, (panel, (title, reading)) in enumerate(zip(panels, titles)):
        x, y = width * (number % _ACROSS + 0.5), MARGIN + height * (number // _ACROSS)
        parts += [
            svg.text(title, x, y + 8, 15, font_weight="bold"),
            svg.text(reading, x, y + 29, 12, fill=MUTED),
        ]
        parts += _Cube(panel, len(inputs), (x, y + (height + 14) / 2)).drawn(names[FIRST_INPUT:])
    bottom = MARGIN + height * -(-len(panels) // _ACROSS)
    meanings = {1: "true", 0: "false", DONT_CARE: "don't care"}
    shown = [value for value in meanings if any(value in panel.values for panel in panels)]
    for place, value in enumerate(shown):
        x = MARGIN + 10 + 74 * place
        parts += [
            _corner((x, bottom), value),
            svg.text(meanings[value], x + 15, bottom, 12, "start", fill=MUTED),
        ]
    description = "; ".join(title for title, _ in titles)
    return svg.document(parts, width * min(len(panels), _ACROSS), bottom + MARGIN + 4, description)


def _titles(panel: Panel, names: Sequence[str]) -> tuple[str, str]:
    name, border = svg.shortened(panel.name), "line" if len(panel.values) == 4 else "plane"
    if panel.neuron is None and panel.witness is None:
        return f"No neuron was found for {name}", "within the limits"
    if panel.neuron is None:
        return (
            f"No neuron computes {name}",
            f"True and false rows share an average, so no {border} parts them",
        )
    condition = panel.neuron.inequality(names).rpartition(" >= ")[0]
    reading = f"The {border} parts true rows from false" if panel.neuron.fanins else "It is a constant"
    return f"{name} = [{condition} ≥ {panel.neuron.threshold}]", reading


def _corner(at: Point, value: int) -> str:
    """True is a filled disc, false a hollow square, and a don't-care a small dashed ring."""
    x, y = at
    if value == 1:
        return tag("circle", cx=x, cy=y, r=_RADIUS, fill=BLUE, stroke=PAPER)
    if value == DONT_CARE:
        return tag(
            "circle", cx=x, cy=y, r=6, fill=PAPER, stroke=WIRE, stroke_width=1.5, stroke_dasharray="3 2"
        )
    return tag("rect", x=x - 7, y=y - 7, width=14, height=14, fill=PAPER, stroke=ORANGE, stroke_width=2.5)


class _Cube:
    def __init__(self, panel: Panel, inputs: int, middle: Point) -> None:
        self._panel, self._middle, self._weights = panel, middle, np.zeros(inputs)
        if panel.neuron:
            self._weights[[fanin - FIRST_INPUT for fanin in panel.neuron.fanins]] = panel.neuron.weights
        # It is seen from the right or the left, whichever shows more of the plane.
        facing = [abs(self._weights @ (lean * _DEPTH[0], _DEPTH[1], -_SIDE)[:inputs]) for lean in (-1, 1)]
        self._right = int(inputs == 2 or facing[1] >= facing[0])
        depth = _DEPTH[0] * (2 * self._right - 1), -_DEPTH[1]
        self._axes = np.array([(_SIDE, 0), (0, -_SIDE), depth][:inputs])
        self._corners = np.array(list(product((0, 1), repeat=inputs)))
        rows = range(len(self._corners))
        self._edges = [(row, row | 1 << bit) for row in rows for bit in range(inputs) if not row >> bit & 1]

    def _at(self, point: np.ndarray) -> Point:
        x, y = (self._middle + (point - 0.5) @ self._axes).tolist()
        return x, y

    def drawn(self, names: Sequence[str]) -> Iterator[str]:
        panel = self._panel
        hidden, near = ((0b101, 0b010), (0b001, 0b110))[self._right] if len(names) == 3 else (None, None)
        for ends in self._edges:
            start, end = map(self._at, self._corners[list(ends)])
            yield svg.line(
                start, end, WIRE, stroke_width=1.2, stroke_dasharray="2 4" if hidden in ends else None
            )
        if panel.neuron:
            yield from self._border(panel.neuron)
        elif panel.witness:
            yield from self._averages(*panel.witness)
        repeats = {**panel.witness[0], **panel.witness[1]} if panel.witness else {}
        for corner, value in zip(self._corners, panel.values):
            (x, y), row = self._at(corner), "".join(map(str, corner))
            words = row + (f" ×{repeats[row]}" if repeats.get(row, 1) > 1 else "")
            upward = corner[1] ^ (int(row, 2) in (hidden, near))  # outward, or else between two edges
            yield _corner((x, y), value)
            yield self._label(words, x + (13 if corner[0] else -13), y + (-14 if upward else 14), corner[0])
        yield from self._axis_names(names)

    def _label(self, words: str, x: float, y: float, rightward: int) -> str:
        anchor = "start" if rightward else "end"
        return svg.text(
            words, x, y, 12, anchor, fill=MUTED, paint_order="stroke", stroke=PAPER, stroke_width=4
        )

    def _axis_names(self, names: Sequence[str]) -> Iterator[str]:
        """Each input's name, beside an outer edge along which it turns from 0 to 1."""
        outward, anchors = 2 * self._right - 1, ("end", "start")
        places = [
            ((0.5, 0, 0), 0, 18, "middle"),
            ((1 - self._right, 0.5, 0), -12 * outward, 0, anchors[1 - self._right]),
            ((self._right, 0, 0.5), 12 * outward, 12, anchors[self._right]),
        ]
        for name, (point, across, down, anchor) in zip(names, places):
            x, y = self._at(np.array(point[: len(names)]))
            yield svg.text(name, x + across, y + down, 14, anchor, font_style="italic", font_weight="bold")

    def _border(self, neuron: Neuron) -> Iterator[str]:
        margins = self._corners @ self._weights - neuron.threshold + 0.5
        cuts = [
            self._corners[a] + (self._corners[b] - self._corners[a]) * margins[a] / (margins[a] - margins[b])
            for a, b in self._edges
            if margins[a] * margins[b] < 0
        ]
        if not cuts:
            return
        if len(self._axes) == 2:
            yield tag(
                "polygon", points=self._outline([*cuts, *self._corners[margins > 0]]), fill=BLUE, opacity=0.1
            )
            yield svg.line(
                self._at(cuts[0]), self._at(cuts[1]), BLUE, stroke_width=2.5, stroke_linecap="round"
            )
        else:
            pen = {"stroke": BLUE, "stroke_linejoin": "round", "fill_opacity": "0.16"}
            yield tag("polygon", points=self._outline(cuts), fill=BLUE, stroke_width=2, **pen)

    def _outline(self, points: Sequence[np.ndarray]) -> str:
        """The corners of a convex polygon, in turn."""
        flat = np.array([self._at(point) for point in points])
        across, down = (flat - flat.mean(axis=0)).T
        return path(*flat[np.argsort(np.arctan2(down, across))].ravel().tolist())

    def _averages(self, true: Mapping[str, int], false: Mapping[str, int]) -> Iterator[str]:
        total = sum(times * self._corners[int(row, 2)] for row, times in true.items())
        x, y = self._at(np.asarray(total) / sum(true.values()))
        for rows, colour, dashes in ((true, BLUE, None), (false, ORANGE, "7 4")):
            for row in rows:
                corner = self._at(self._corners[int(row, 2)])
                yield svg.line((x, y), corner, colour, stroke_width=2.5, stroke_dasharray=dashes)
        yield tag(
            "path", d=path("M", x, y - 7, "l 7 7 -7 7 -7 -7 z"), fill=INK, stroke=PAPER, stroke_width=1.5
        )
