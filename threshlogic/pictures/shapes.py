"""How one signal's source looks: an input, a constant, a delay, a product or a neuron."""

from __future__ import annotations

import math
from typing import NamedTuple

from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.pictures import svg
from threshlogic.pictures.layout import PITCH, Room
from threshlogic.pictures.scene import Scene
from threshlogic.pictures.svg import BLUE, INK, MUTED, ORANGE, PALE, PALE_BLUE, PAPER, WIRE, numeral, tag

SMALL, LARGE = 11, 14
_RADIUS = 23
_LINE = 15  # the height of a line of small text
_SPACE = 6
_ARROW = 8
_DOT = 3.5


class Ending(NamedTuple):
    """How a wire enters a shape."""

    label: str = ""
    sign: int = 0  # of its weight, if it has one

    @property
    def colour(self) -> str:
        return (WIRE, BLUE, ORANGE)[self.sign]

    @property
    def width(self) -> float:
        """The level stretch that it needs."""
        return (svg.text_width(self.label, SMALL + 1) + 16 if self.label else 0) + _ARROW + 4

    def drawn(self, start: str, left: float, x: float, y: float) -> str:
        """A wire that comes by the path `start` to `left`, where its label begins, and ends at `x`."""
        stop = x - (2 * _DOT if self.sign < 0 else _ARROW - 1)
        dashes = "5 3" if self.sign < 0 else None
        parts = [wire(svg.path(start, "H", stop), self.colour, stroke_dasharray=dashes)]
        if self.sign < 0:
            parts.append(
                tag("circle", cx=x - _DOT - 1, cy=y, r=_DOT, fill=PAPER, stroke=ORANGE, stroke_width=1.5)
            )
        else:
            parts.append(
                tag("path", d=svg.path("M", x, y, "l", -_ARROW, -3.5, "v", 7, "z"), fill=self.colour)
            )
        if self.label:
            width = svg.text_width(self.label, SMALL + 1) + 8
            colour, box = (
                self.colour if self.sign else INK,
                {"x": left, "y": y - 8, "width": width, "height": 16},
            )
            parts.append(tag("rect", **box, rx=5, fill=PAPER, stroke=self.colour, stroke_width=0.75))
            parts.append(
                svg.text(self.label, left + width / 2, y, SMALL + 1, fill=colour, font_weight="bold")
            )
        return "".join(parts)


def wire(steps: str, colour: str = WIRE, **attributes: str | None) -> str:
    return tag("path", d=steps, class_="wire", fill="none", stroke=colour, stroke_width=1.5, **attributes)


class Shape:
    """A rounded box with words inside, and maybe a line above and below. A `live` one shows its state."""

    def __init__(self, scene: Scene, signal: int, live: bool) -> None:
        network, reads = scene.network, scene.reads(signal)
        self.kind, self.name = scene.kind(signal), network.names[signal]
        self.endings = dict.fromkeys(reads, Ending())
        self._inside, self._above, self._below = svg.shortened(self.name), "", ""
        self._live, self._corner, self.height = live, 14.0, 28.0
        if self.kind == "delay":
            start = network.delays[signal - network.first_neuron].initial
            self._inside, self._above, self._below = "delay", self._inside, f"starts at {start}"
            self._corner = 2
        elif self.kind == "product":
            self._inside, self.height = "×", PITCH * len(reads) + 2
        elif signal >= network.first_neuron:
            self._describe_neuron(scene, signal)
        room = 22 * (live and self.kind in ("input", "delay"))
        self.width = max(2 * self._corner, svg.text_width(self._inside, LARGE) + 16 + room)
        self.span = max(self.width, *(svg.text_width(line, SMALL) for line in (self._above, self._below)))
        """The width with the lines above and below."""
        if signal < FIRST_INPUT:
            self._corner = 2

    def _describe_neuron(self, scene: Scene, signal: int) -> None:
        neuron = scene.network.neurons[signal - scene.network.first_neuron]
        self._above = "" if scene.network.outputs.get(self.name) == signal else self._inside
        self._corner, self.height = _RADIUS, max(2 * _RADIUS, PITCH * len(neuron.fanins) + 6)
        if radial := scene.radials.get(self.name):
            self._inside = f"d² ≤ {numeral(radial.squared_radius)}"
            self.endings = {s: Ending(numeral(c)) for s, c in zip(neuron.fanins, radial.centre)}
            start, _, unit, over = radial.nearness()
            longest = f"d² {numeral(start - unit * neuron.sum_range()[0])}/{numeral(over)}"
        else:
            self._inside = f"≥ {numeral(neuron.threshold)}"
            self.endings = {s: Ending(numeral(w), (w > 0) - (w < 0)) for s, w in zip(*neuron[:2])}
            longest = f"Σ = {max(map(numeral, neuron.sum_range()), key=len)}"
        self._below = longest if self._live else ""

    @property
    def room(self) -> Room:
        half = self.height / 2 + _SPACE
        return half + _LINE * bool(self._above), half + _LINE * bool(self._below)

    def inset(self, offset: float) -> float:
        """How far the rounded corner is from the box's side, at some height from the middle."""
        into = max(0.0, abs(offset) - self.height / 2 + self._corner)
        return self._corner - math.sqrt(self._corner**2 - into**2)

    def drawn(self, x: float, y: float) -> str:
        """The shape about its middle."""
        fill = PALE_BLUE if self.kind in ("neuron", "radial") else PALE
        parts = [tag("title", svg.escaped(self.name)), self._box(x, y, 0, class_="body", fill=fill)]
        if self.kind == "radial":
            parts.append(self._box(x, y, 3, fill="none"))
        if self._live and self.kind in ("input", "delay"):
            parts.append(svg.text(self._inside, x - 11, y, LARGE))
            parts.append(svg.text("0", x + self.width / 2 - 14, y, LARGE, class_="value", font_weight="bold"))
        else:
            parts.append(svg.text(self._inside, x, y, LARGE))
        away = self.height / 2 + _LINE / 2 + 1
        if self._above:
            parts.append(svg.text(self._above, x, y - away, SMALL, fill=MUTED))
        if self._below:
            role = None if self.kind == "delay" else "sum"
            parts.append(svg.text(self._below, x, y + away, SMALL, fill=MUTED, class_=role))
        return "".join(parts)

    def _box(self, x: float, y: float, inward: float, **attributes: str) -> str:
        width, height = self.width - 2 * inward, self.height - 2 * inward
        place = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height}
        pen = 0.75 if inward else 1.5
        return tag("rect", **place, rx=self._corner - inward, stroke=INK, stroke_width=pen, **attributes)
