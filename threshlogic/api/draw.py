"""`draw`: a picture of a network, or of a function's cube."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Unpack

from threshlogic.arguments import check_choice
from threshlogic.budget import Progress, silent
from threshlogic.errors import InputError
from threshlogic.formats import registry
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.sources import Source, load
from threshlogic.formats.targets import check_sources_survive, check_target, writable_format, write_atomically
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification

_VIEWS = ("network", "summary", "cube")
_FORMATS = ("svg", "png", "html")


@dataclass(frozen=True, repr=False)
class Drawing:
    view: str
    format: str
    data: bytes
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Drawing of the {self.view}, as {self.format}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str | bytes]:
        from threshlogic.pictures.notebook import frame

        if self.format == "html":
            return {"text/html": frame(self.data.decode())}
        return {"image/png": self.data} if self.format == "png" else {"image/svg+xml": self.data.decode()}


def draw(
    source: Source,
    output: str | os.PathLike[str] | None = None,
    *,
    to: Literal["svg", "png", "html"] | None = None,
    view: Literal["network", "summary", "cube"] | None = None,
    cone: str | Sequence[str] = (),
    progress: Progress = silent,
    **options: Unpack[ReadOptions],
) -> Drawing:
    """Draw a source as it stands, to the file `output` in the format of its extension or else `to`.

    A table has no neurons, so it is compiled first. With no `view`, a large network gets a summary.
    `cone` keeps only what some outputs depend on. With no `output`, the result's `data` is all there is.
    """
    from threshlogic.pictures.page import page
    from threshlogic.pictures.scene import Scene
    from threshlogic.pictures.views import best_view, picture, png

    form, chosen = picture_format(output, to), [cone] if isinstance(cone, str) else list(dict.fromkeys(cone))
    if view is not None:
        check_choice(view, "the view", _VIEWS)
    check_sources_survive([source], [output])
    specification = load(source, **options)
    notes = [*specification.notes]
    if view == "cube":
        if form == "html":
            raise InputError("a cube is a still picture: write it as .svg or .png")
        drawn = _cube(specification, chosen)
    else:
        if not isinstance(specification.logic, Network):
            from threshlogic.api.compile import compile

            specification = load(compile(specification, outputs=chosen or None, progress=progress).network)
            notes.append("a table has no neurons, so it was compiled first")
        scene = Scene.of(specification).cone(*chosen) if chosen else Scene.of(specification)
        asked, view = view, view or best_view(scene)
        if view == "summary" and asked is None:
            notes.append("a large network is summarised; --cone OUTPUT draws a part, and --view network all")
        drawn = page(scene, view) if form == "html" else picture(scene, view)
    data = png(drawn) if form == "png" else f"{drawn.rstrip()}\n".encode()
    if output is not None:
        write_atomically(output, data)
    return Drawing(view, form, data, tuple(notes))


def picture_format(output: str | os.PathLike[str] | None, to: str | None) -> str:
    """The format's name, refusing a file that cannot be written. Call it before any long work."""
    form = registry.by_extension(os.fspath(output)) if to is None and output is not None else None
    name = to or (form.name if form else "svg" if output is None else None)
    if name not in _FORMATS:
        raise InputError(f"cannot draw {output or f'to {to}'}: the format must be .svg, .png or .html")
    return (writable_format("the picture", name) if output is None else check_target(output, name)).name


def _cube(specification: Specification, outputs: Sequence[str]) -> str:
    from threshlogic.api.separable import separable
    from threshlogic.pictures.scene import Scene

    if outputs and isinstance(specification.logic, Network) and not specification.exdc:
        specification = Specification(Scene.of(specification).cone(*outputs).network)
    elif outputs:
        specification = load(specification, outputs=outputs)
    if len(specification.inputs) not in (2, 3):
        raise InputError(f"a cube shows 2 or 3 inputs, and this source has {len(specification.inputs)}")
    return separable(specification).cube()
