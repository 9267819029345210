"""The optional packages, and the one message for a missing one."""

from __future__ import annotations

from importlib.util import find_spec

from threshlogic.errors import InputError


def require(package: str, extra: str, purpose: str) -> None:
    """Refuse a job whose package is missing, without importing it. `purpose` is such as "writing ONNX"."""
    if find_spec(package) is None:
        raise InputError(
            f'{purpose} needs {package}. In your clone of threshlogic, run: pip install ".[{extra}]"'
        )
