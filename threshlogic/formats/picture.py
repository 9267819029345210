"""Write a network as a picture or as a page. `draw` has more choices."""

from __future__ import annotations

from threshlogic.network.specification import Specification
from threshlogic.pictures.page import page
from threshlogic.pictures.scene import Scene
from threshlogic.pictures.views import picture, png


def write(specification: Specification) -> bytes:
    return f"{picture(Scene.of(specification))}\n".encode()


def write_png(specification: Specification) -> bytes:
    return png(picture(Scene.of(specification)))


def write_html(specification: Specification) -> bytes:
    return page(Scene.of(specification)).encode()
