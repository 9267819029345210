"""Waveforms as a picture, with a lane for each signal."""

from __future__ import annotations

import io
import warnings
from collections.abc import Collection, Mapping, Sequence

from threshlogic.continuous.watching import Glitch
from threshlogic.continuous.waveforms import Waveforms
from threshlogic.extras import require

FORMATS = ("svg", "png", "pdf")
_MOST_LANES = 24
_INPUT, _GLITCH = "#6b7280", "#dc262640"
_COLOURS = ("#1d4ed8", "#ea580c", "#15803d", "#9333ea")
_DASHES = ("-", "--", "-.", ":")
_STYLE = {
    "font.size": 9,
    "path.simplify_threshold": 0.25,
    "text.parse_math": False,  # names stay text
    "svg.fonttype": "none",
    "svg.hashsalt": "threshlogic",  # the same run gives the same file
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
}


def check_plotting() -> None:
    require("matplotlib", "analog", "plotting")


def _lanes(waveforms: Waveforms, inputs: Collection[str]) -> list[str]:
    """The signals to draw. If there are too many, those that move come first, and outputs before inputs."""
    names = list(waveforms.signals)
    ranked = sorted(names, key=lambda name: (round(float(waveforms[name].std()), 3) == 0, name in inputs))
    chosen = set(ranked[:_MOST_LANES])
    return [name for name in names if name in chosen]


def plot(
    runs: Mapping[str, Waveforms], format: str, inputs: Collection[str] = (), glitches: Sequence[Glitch] = ()
) -> bytes:
    """Draw the signals of the first run, with those of the other runs over them. Glitches are shaded."""
    check_plotting()
    from matplotlib import style
    from matplotlib.figure import Figure

    first = next(iter(runs.values()))
    names, picture = _lanes(first, inputs), io.BytesIO()
    heights = [0.55 if name in inputs else 0.95 if len(names) <= 10 else 0.6 for name in names]
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((7, 0.7 + 0.3 * (len(runs) > 1) + sum(heights)), layout="constrained")
        lanes = figure.subplots(len(names), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
        lines = {}
        for name, lane in zip(names, lanes):
            if name in inputs:
                lane.plot(first.times, first[name], color=_INPUT, linewidth=1.2)
            for at, (label, run) in enumerate(runs.items()):
                if name in run.signals and name not in inputs:
                    look = {"color": _COLOURS[at % len(_COLOURS)], "linestyle": _DASHES[at % len(_DASHES)]}
                    [lines[label]] = lane.plot(run.times, run[name], linewidth=1.5, **look)
            for glitch in glitches:
                if glitch.output == name:
                    lane.axvspan(glitch.start, glitch.end, color=_GLITCH, linewidth=0)
            low, high = lane.dataLim.intervaly
            if -0.01 <= low <= high <= 1.01:
                lane.set(ylim=(-0.1, 1.1), yticks=(0, 1))
            lane.set_ylabel(name if len(name) <= 24 else name[:23] + "…", rotation=0, ha="right", va="center")
            lane.margins(x=0)
            lane.grid(axis="x", alpha=0.3)
        lanes[-1].set_xlabel("time")
        if len(names) < len(first.signals):
            lanes[0].set_title(f"{len(names)} of {len(first.signals):,} signals", loc="right")
        figure.align_ylabels()
        if len(runs) > 1:
            figure.legend(
                lines.values(), lines.keys(), loc="outside upper center", ncols=len(runs), frameon=False
            )
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
        figure.savefig(picture, format=format, dpi=130, metadata=undated)
    return picture.getvalue()
