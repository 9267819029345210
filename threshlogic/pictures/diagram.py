"""A network in layers, from left to right.

Wires bend only in the gaps between columns. Within a column they run level, above or below its shapes
or into them, and a weight stands on that last level stretch. So nothing is ever drawn across a label.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from threshlogic.logic.names import listing
from threshlogic.pictures import svg
from threshlogic.pictures.layout import Layout
from threshlogic.pictures.scene import Scene
from threshlogic.pictures.shapes import LARGE, SMALL, Ending, Shape, wire
from threshlogic.pictures.svg import MARGIN, MUTED, WIRE, path, tag

_LEAST_GAP, _MOST_GAP = 44, 400
_LANE = 10  # between the wires that run back
_KEY_HEIGHT = 30


def diagram(scene: Scene, live: bool = False) -> str:
    """The SVG. A `live` one has room for sums and values, and marks each part with its signal."""
    return _Diagram(scene, live).drawn()


class _Diagram:
    def __init__(self, scene: Scene, live: bool) -> None:
        self._scene, self._live = scene, live
        self._shapes = {signal: Shape(scene, signal, live) for signal in range(scene.network.signal_count)}
        self._layout = layout = Layout(scene, lambda signal: self._shapes[signal].room)
        self._y = {signal: MARGIN + y for signal, y in layout.y.items()}
        self._bottom = max((y + self._shapes[s].room[1] for s, y in self._y.items()), default=MARGIN)
        self._readers = Counter([*scene.network.outputs.values(), *layout.loops.values()])
        self._readers.update(source for reads in layout.reads.values() for source in reads)
        self._lefts: list[float] = []  # of each column; then its weights come, and then its shapes
        self._middles: list[float] = []
        self._rights: list[float] = []
        self._place_columns()

    def _place_columns(self) -> None:
        layout, x = self._layout, float(MARGIN)
        members: list[list[int]] = [[] for _ in range(layout.columns)]
        for signal in layout.order:
            members[layout.column[signal]].append(signal)
        for column, signals in enumerate(members):
            shapes = [self._shapes[signal] for signal in signals]
            rises = [abs(self._y[s] + at - self._y[r]) for s in signals for r, at in layout.ports[s].items()]
            x += (
                min(_LEAST_GAP + max(rises, default=0) / 4, _MOST_GAP)
                if column
                else _LANE * len(layout.loops)
            )
            half = max((shape.span for shape in shapes), default=0) / 2
            reach = [ending.width + shape.width / 2 for shape in shapes for ending in shape.endings.values()]
            self._lefts.append(x)
            self._middles.append(x + max([half, *reach]))
            x = self._middles[-1] + half + 4
            self._rights.append(x)

    def drawn(self) -> str:
        layout, names = self._layout, dict[int, list[str]]()
        for name, signal in self._scene.network.outputs.items():
            names.setdefault(signal, []).append(name)
        end = self._rights[-1] + _LANE * len(layout.loops) + 30
        labels = {signal: listing(map(svg.shortened, those), 3) for signal, those in names.items()}
        parts = [self._part("wires", s, self._wires(s, end)) for s in layout.order]
        parts += self._entries()
        parts += self._loops()
        for signal in layout.order:
            shape, x = self._shapes[signal], self._middles[layout.column[signal]]
            parts.append(self._part(f"node {shape.kind}", signal, shape.drawn(x, self._y[signal])))
        parts += [
            self._part("output", s, self._output(label, end, self._y[s])) for s, label in labels.items()
        ]
        widest = max((svg.text_width(label, LARGE + 1) for label in labels.values()), default=0)
        bottom = self._bottom + _LANE * len(layout.loops) + _KEY_HEIGHT
        key, key_end = self._key(bottom - 4)
        width = max(end + 6 + widest + 30 * self._live, key_end) + MARGIN
        return svg.document([*parts, *key], width, bottom + MARGIN - 4, f"A network of {self._scene.caption}")

    def _part(self, role: str, signal: int, content: str) -> str:
        if not self._live or not content:
            return content and tag("g", content)
        column = self._layout.column[signal]
        return tag("g", content, class_=role, data_signal=signal, style=f"--column: {column}")

    def _wires(self, signal: int, end: float) -> str:
        """The level wire from a shape to the last column that it passes."""
        layout, y = self._layout, self._y[signal]
        start = f"M {svg.length(self._middles[layout.column[signal]])} {svg.length(y)}"
        if layout.last[signal] == layout.columns:
            return Ending().drawn(start, end, end, y)
        if not self._readers[signal] or self._goes_straight_in(signal):
            return ""
        return wire(path(start, "H", self._rights[layout.last[signal]]))

    def _goes_straight_in(self, signal: int) -> bool:
        """Whether a signal's only reader is in the next column, so that one wire in one colour will do."""
        layout = self._layout
        return (
            self._readers[signal] == 1 and layout.last[signal] == layout.column[signal] < layout.columns - 1
        )

    def _entries(self) -> Iterator[str]:
        """Each wire's last stretch, from the column before its reader."""
        layout, forks = self._layout, dict[tuple[int, int], None]()
        for signal, ports in layout.ports.items():
            shape, column = self._shapes[signal], layout.column[signal]
            for source, offset in ports.items():
                x0, y0 = self._rights[column - 1], self._y[source]
                x1, y1 = self._lefts[column], self._y[signal] + offset
                first = self._middles[column - 1] if self._goes_straight_in(source) else x0
                start = path("M", first, y0, "H", x0, "C", (x0 + x1) / 2, y0, (x0 + x1) / 2, y1, x1, y1)
                ending, side = shape.endings[source], self._middles[column] - shape.width / 2
                content = ending.drawn(start, side - ending.width, side + shape.inset(offset) - 0.5, y1)
                yield self._part("wires", source, content)
                if layout.last[source] >= column:
                    forks[source, column - 1] = None
        for source, column in forks:
            yield tag("circle", cx=self._rights[column], cy=self._y[source], r=2.5, fill=WIRE)

    def _loops(self) -> Iterator[str]:
        """Wires that run back below the network, to the delays in the first column."""
        layout = self._layout
        for lane, delay in enumerate(sorted(layout.loops, key=lambda signal: -self._y[signal]), 1):
            source, y = layout.loops[delay], self._y[delay]
            right, left = self._rights[-1] + _LANE * lane, self._lefts[0] - _LANE * lane
            start = path("M", self._rights[-1], self._y[source], "H", right, "V", self._bottom + _LANE * lane)
            side = self._middles[0] - self._shapes[delay].width / 2
            yield self._part("wires", source, Ending().drawn(path(start, "H", left, "V", y), side, side, y))
            if layout.last[source] == layout.columns:
                yield tag("circle", cx=right, cy=self._y[source], r=2.5, fill=WIRE)

    def _output(self, label: str, x: float, y: float) -> str:
        value = tag("tspan", "0", class_="value") if self._live else ""
        words = svg.escaped(label) + (value and f" = {value}")
        return tag("text", words, x=x + 6, y=y + 5, font_size=LARGE, font_weight="bold", fill=svg.INK)

    def _key(self, y: float) -> tuple[list[str], float]:
        """What the marks mean, and where that line ends."""
        shapes, x = self._shapes.values(), float(MARGIN)
        signs = {ending.sign for shape in shapes for ending in shape.endings.values()}
        kinds, parts = {shape.kind for shape in shapes}, []
        for sign, words, shown in (
            (1, "excites", 1 in signs),
            (-1, "inhibits", -1 in signs),
            (0, "≥ threshold", "neuron" in kinds),
            (0, "× product", "product" in kinds),
            (0, "d² is the squared distance from the centre that the wires give", "radial" in kinds),
        ):
            if shown and sign:
                parts.append(Ending("", sign).drawn(path("M", x, y), x, x + 28, y))
                x += 33
            if shown:
                parts.append(svg.text(words, x, y, SMALL, "start", fill=MUTED))
                x += svg.text_width(words, SMALL) + 12
        return parts, x - 12
