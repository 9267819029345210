"""Write logic to a file, in the format that its extension names."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from threshlogic.errors import InputError
from threshlogic.extras import require
from threshlogic.formats import registry
from threshlogic.formats.sources import Logic, load
from threshlogic.logic.table import MAX_TABLE_INPUTS
from threshlogic.network.network import Network
from threshlogic.network.neuron import FALSE
from threshlogic.network.specification import Specification

_STDIN = 0


def check_target(path: str | os.PathLike[str], format: str | None = None) -> registry.Format:
    """The format for a file, refusing one that cannot be written. Call it before any long work."""
    form = writable_format(os.fspath(path), format)
    check_writable(path)
    return form


def check_writable(path: str | os.PathLike[str]) -> None:
    name = os.fspath(path)
    try:
        target = Path(name).resolve()
        if target.is_dir():
            raise ValueError("it is a folder")
        if not target.parent.is_dir():
            raise ValueError(f"there is no folder {Path(name).parent}")
        if not os.access(target if target.exists() else target.parent, os.W_OK):
            raise ValueError("permission denied")
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot write {name}: {getattr(error, 'strerror', error)}") from None


def check_ports(form: registry.Format, specification: Specification) -> None:
    """Refuse a format that can hold no network with these ports and delays, before one is searched for."""
    if not form.variants and (specification.delays or len(specification.inputs) > MAX_TABLE_INPUTS):
        delays = [delay._replace(source=FALSE) for delay in specification.delays]
        outputs = dict.fromkeys(specification.outputs, FALSE)
        form.write(Specification(Network(specification.inputs, (), outputs, delays)))


def check_sources_survive(sources: Iterable[object], targets: Iterable[object]) -> None:
    """Refuse to write a file that the same job reads, by any name. Whatever is no file is passed over."""
    read = {_identity(_STDIN if isinstance(source, str) and source == "-" else source) for source in sources}
    for target in targets:
        if _identity(target) in read - {None}:
            raise InputError(f"cannot write {target}: this run reads it, and it would be lost")


def _identity(place: object) -> tuple[int, int] | None:
    """The device and the number of a regular file."""
    with suppress(OSError, ValueError):
        if isinstance(place, str | os.PathLike | int) and S_ISREG((status := os.stat(place)).st_mode):  # noqa: PTH116
            return status.st_dev, status.st_ino
    return None


def writable_format(path: str, format: str | None = None) -> registry.Format:
    form = registry.by_name(format) if format else registry.by_extension(path)
    if form is None or form.writer is None:
        known = ", ".join(form.extensions[0] for form in registry.FORMATS if form.writer)
        raise InputError(f"cannot write {path}: the format must be one of {known}")
    for package in form.needs:
        require(package, form.name, f"writing {form.name.upper()}")
    return form


def save(thing: Logic, path: str | os.PathLike[str], format: str | None = None) -> None:
    """Write a network or a table. An existing file is replaced in one step, or not at all."""
    form = check_target(path, format)
    write_atomically(path, form.write(load(thing)))


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    target = Path(path).resolve()  # so that a symbolic link stays one
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        if target.exists() and not target.is_file():  # a pipe or a device must not be replaced
            target.write_bytes(data)
            return
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {error.strerror}") from None
