"""Compile Boolean logic to proven networks of McCulloch–Pitts threshold neurons.

Names are imported on first use, so that the command line starts quickly.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from threshlogic._exports import *  # noqa: F403


def __getattr__(name: str) -> Any:
    exports = None if name.startswith("_") and name != "__all__" else import_module("threshlogic._exports")
    if not hasattr(exports, name):
        raise AttributeError(f"module 'threshlogic' has no attribute {name!r}")
    return getattr(exports, name)


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
