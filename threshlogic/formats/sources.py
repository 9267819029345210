"""Turn whatever the user has into a `Specification`."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias, Unpack

from numpy.typing import NDArray

from threshlogic.errors import InputError
from threshlogic.formats import registry
from threshlogic.formats.options import CHOICES, ReadOptions
from threshlogic.formats.ports import choose_ports
from threshlogic.logic.table import CubeTable, TruthTable
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification
from threshlogic.network.variants import VariantNetwork


class Symbolic(Protocol):
    """A sympy expression."""

    @property
    def free_symbols(self) -> Any: ...


Logic: TypeAlias = Specification | Network | VariantNetwork | TruthTable | CubeTable
Source: TypeAlias = str | os.PathLike[str] | Logic | Callable[..., Any] | NDArray[Any] | Symbolic

_OPERATORS = re.compile(r"[=&|^!*<>;\n]|/\\|\\/")
_PATH = re.compile(r"(?:\.{0,2}/|~/|[A-Za-z]:\\).*|[\w./-]*\w/[\w./-]*|[\w./\\-]+\.[a-z][a-z0-9]{1,7}")


def load(source: Source, **options: Unpack[ReadOptions]) -> Specification:
    """Read an expression, a file, "-" for standard input, or an object that stands for some logic.

    Text is a file's name if there is such a file, and else an expression; `format="expr"` says that
    it is an expression in any case.
    """
    _check(options)
    if isinstance(source, VariantNetwork):
        source = Specification(source.lowered, variant=source)
    if isinstance(source, Logic):
        return _with_ports(source if isinstance(source, Specification) else Specification(source), options)
    if not isinstance(source, str | os.PathLike):
        from threshlogic.formats.objects import read_object

        return read_object(source, options)
    if isinstance(source, str) and (options.get("format") == "expr" or _is_expression(source, options)):
        from threshlogic.formats.expressions import parse

        return parse(source, options)
    return _read_file(source, options)


def _with_ports(specification: Specification, options: ReadOptions) -> Specification:
    variant, physical = specification.variant, specification.physical
    if options.get("cut_latches"):
        specification = specification.without_delays()
    specification = choose_ports(specification, options)
    if variant and not specification.variant:
        note = f"to change its ports, the {variant.kind} network was lowered to threshold neurons"
        return replace(specification, notes=(*specification.notes, note))
    if physical and not specification.physical:
        note = "to change its ports, the network was rebuilt without its physical thresholds"
        return replace(specification, notes=(*specification.notes, note))
    return specification


def _check(options: ReadOptions) -> None:
    for name, value in options.items():
        if name not in ReadOptions.__annotations__:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is not None and name in CHOICES and value not in CHOICES[name]:
            raise InputError(f"{name} must be one of {CHOICES[name]}, got {value!r}")
        if name in ("inputs", "outputs") and isinstance(value, str):
            raise InputError(f"{name} must be a list of names, got the text {value!r}")


def _is_expression(text: str, options: ReadOptions) -> bool:
    if text == "-" or options.get("format") or os.path.exists(text):  # noqa: PTH110 (Path's raises on long text)
        return False
    if len(text) > 4096 or _OPERATORS.search(text):
        return True
    if registry.by_extension(text) and not re.search(r"\s\.\w+$", text):
        return False
    return not _PATH.fullmatch(text)


def read_bytes(path: str | os.PathLike[str]) -> tuple[bytes, str]:
    """The content of a file, or of standard input for "-", and its name for messages."""
    origin = "<stdin>" if path == "-" else os.fspath(path)
    if path == "-" and sys.stdin is None:
        raise InputError("cannot read <stdin>: it is closed")
    try:
        return sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes(), origin
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {origin}: {getattr(error, 'strerror', error)}") from None


def _read_file(path: str | os.PathLike[str], options: ReadOptions) -> Specification:
    name = options.get("format")
    form = registry.by_name("eqn" if name == "expr" else name) if name else None
    data, origin = read_bytes(path)
    if not data or data.isspace():
        raise InputError(f"{origin}: the file is empty")
    form = form or registry.recognise(origin, data)
    try:
        specification = form.read(data, origin, options)
        return _with_ports(specification, options) if form.netlist else specification
    except InputError as error:
        if not str(error).startswith(origin):
            error.args = (f"{origin}: {error}",)
        raise
