"""A network that is too large to draw wire by wire: its neurons by layer, and by fan-in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from threshlogic.network.metrics import levels
from threshlogic.pictures import svg
from threshlogic.pictures.scene import Scene
from threshlogic.pictures.svg import BLUE, MARGIN, MUTED, RULE, numeral, tag

_WIDTH, _PLOT_HEIGHT, _PANEL_HEIGHT = 640, 110, 175
_AXIS = 56  # the room for the counts
_MOST_BARS = 64
_TOP = 84


def summary(scene: Scene) -> str:
    network, metrics = scene.network, scene.network.metrics
    inhibiting = sum(weight < 0 for neuron in network.neurons for weight in neuron.weights)
    facts = f"depth {metrics.depth:,}, largest fan-in {metrics.max_fanin:,}"
    if not scene.radials:
        facts += f", largest weight {numeral(metrics.max_weight)}; {inhibiting:,} of the wires inhibit"
    level, neurons = levels(network), list(range(network.first_neuron, network.signal_count))
    if scene.products:
        neurons = [signal for signal in neurons if scene.kind(signal) != "product"]
    parts = [
        svg.text(scene.caption, MARGIN, MARGIN + 10, 15, "start", font_weight="bold"),
        svg.text(facts, MARGIN, MARGIN + 32, 13, "start", fill=MUTED),
        *_bars("Neurons in each layer", Counter(level[signal] for signal in neurons), _TOP),
        *_bars("Neurons by fan-in", Counter(len(scene.reads(s)) for s in neurons), _TOP + _PANEL_HEIGHT),
    ]
    width = max(_WIDTH, svg.text_width(scene.caption, 15) + 2 * MARGIN)
    return svg.document(parts, width, _TOP + 2 * _PANEL_HEIGHT - 8, f"A summary of {scene.caption}")


def _round_step(most: int, steps: int) -> int:
    """The least of 1, 2, 5, 10, 20… that reaches `most` in so many steps."""
    return next(
        s for power in range(20) for unit in (1, 2, 5) if (s := int(unit * 10**power)) * steps >= most
    )


def _bars(title: str, counts: Counter[int], top: float) -> Iterator[str]:
    """A histogram of whole numbers. Where there are many, a bar holds several."""
    first, last = min([1, *counts]), max([1, *counts])
    group, bars = _round_step(last - first + 1, _MOST_BARS), Counter[int]()
    for value, count in counts.items():
        bars[(value - first) // group] += count
    yield svg.text(
        title + f", {group:,} to a bar" * (group > 1), MARGIN, top, 13, "start", font_weight="bold"
    )
    left, right, base = MARGIN + _AXIS, _WIDTH - MARGIN - 8, top + 20 + _PLOT_HEIGHT
    step = _round_step(highest := max([1, *bars.values()]), 4)
    scale = _PLOT_HEIGHT / (-(-highest // step) * step)
    for count in range(0, highest + step, step):
        yield svg.line((left, base - count * scale), (right, base - count * scale), RULE)
        yield svg.text(f"{count:,}", left - 6, base - count * scale, 11, "end", fill=MUTED)
    pitch = (right - left) / ((last - first) // group + 1)
    for bar, count in sorted(bars.items()):
        height, width = max(1.5, count * scale), min(0.8 * pitch, 40)
        place = {"x": left + (bar + 0.5) * pitch - width / 2, "y": base - height}
        yield tag("rect", tag("title", f"{count:,}"), **place, width=width, height=height, fill=BLUE)
    step = _round_step(last, 12)
    for value in range(-(-first // step) * step, last + 1, step):
        yield svg.text(f"{value:,}", left + (value - first + 0.5) / group * pitch, base + 12, 11, fill=MUTED)
