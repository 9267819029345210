"""Choose between a diagram and a summary, and turn a picture into a file."""

from __future__ import annotations

import re
from importlib.resources import files
from typing import Literal

from threshlogic.errors import InputError
from threshlogic.pictures.diagram import diagram
from threshlogic.pictures.scene import Scene
from threshlogic.pictures.summary import summary

View = Literal["network", "summary"]

_CLEAR_SHAPES, _CLEAR_WIRES = 100, 200  # beyond these, a diagram is drawn only on request
_MOST_SHAPES, _MOST_WIRES = 1000, 3000
_MOST_PIXELS, _LONGEST_SIDE = 20_000_000, 16_000
_ZOOM, _LEAST_ZOOM = 2, 0.6


def _fits(scene: Scene, shapes: int, wires: int) -> bool:
    network = scene.network
    return (
        len(network.inputs) + len(network.delays) + len(network.neurons) <= shapes
        and network.metrics.wires <= wires
    )


def best_view(scene: Scene) -> View:
    return "network" if _fits(scene, _CLEAR_SHAPES, _CLEAR_WIRES) else "summary"


def picture(scene: Scene, view: View | None = None, live: bool = False) -> str:
    """The SVG of a scene."""
    if (view or best_view(scene)) == "summary":
        return summary(scene)
    if not _fits(scene, _MOST_SHAPES, _MOST_WIRES):
        raise InputError(
            f"a diagram may have {_MOST_SHAPES:,} inputs, delays and neurons, and {_MOST_WIRES:,} wires; "
            f"this has {scene.caption}. --cone OUTPUT draws a part"
        )
    return diagram(scene, live)


def png(picture: str) -> bytes:
    """One of our SVGs at up to twice its size. It brings a font, since a machine may have none."""
    from resvg_py import svg_to_bytes

    width, height = map(int, re.findall(r'(?:width|height)="(\d+)"', picture[:200]))
    zoom = min(_ZOOM, (_MOST_PIXELS / width / height) ** 0.5, _LONGEST_SIDE / max(width, height))
    if zoom < _LEAST_ZOOM:
        raise InputError(f"a picture of {width:,} by {height:,} is too large for PNG; .svg holds it")
    fonts = [
        str(files("ttf_opensans") / "ttf" / f"OpenSans-{face}.ttf")
        for face in ("Regular", "Bold", "BoldItalic")
    ]
    return bytes(svg_to_bytes(picture, zoom=zoom, font_files=fonts))
