"""Proof folders: a manifest of typed items, the files that they name, and a checker for each kind.

A checker is `recheck(item, folder) -> str`. It raises `ProofError`, or says in a line what was proved.
"""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from threshlogic.errors import InputError, ProofError
from threshlogic.logic.bits import Bits
from threshlogic.logic.table import CubeTable, TruthTable
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification

Item = dict[str, Any]

MANIFEST = "threshlogic-proof.json"
VERSION = 1
CHECKERS = {
    "equivalence": "threshlogic.evidence.equivalence",
    "minimality": "threshlogic.evidence.minimality",
    "products": "threshlogic.evidence.products",
    "separability": "threshlogic.evidence.separability",
    "stepwise": "threshlogic.evidence.steps.stored",
}
_MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


class ProofWriter:
    """Collects a proof's files and items. A method that adds a file returns the name for an item to hold."""

    def __init__(self, staging: Path, taken: set[str]) -> None:
        self._staging = staging
        self._taken = taken
        self._networks: list[tuple[Network, str]] = []
        self.items: list[Item] = []

    def add_item(self, kind: str, **fields: Any) -> None:
        assert kind in CHECKERS
        self.items.append({"kind": kind, **fields})

    def add_file(self, name: str, content: str | bytes) -> str:
        path = self._reserve(name)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path.name

    def add_network(self, stem: str, network: Network) -> str:
        from threshlogic.formats.targets import save

        path = self._reserve(f"{stem}.json")
        save(network, path)
        self._networks.append((network, path.name))
        return path.name

    def name_of(self, network: Network) -> str | None:
        """The file that already holds a network. Items that name one file are seen to form a chain."""
        return next((name for added, name in self._networks if added is network), None)

    def add_specification(self, stem: str, specification: Specification) -> Item:
        logic, exdc = specification.logic, specification.exdc
        if isinstance(logic, Network):
            stored = {"network": self.add_network(stem, logic)}
            return stored if exdc is None else {**stored, "exdc": self.add_network(f"{stem}-exdc", exdc)}
        table: Item = {"inputs": logic.inputs, "outputs": logic.outputs, "values": _digits(logic.values)}
        if isinstance(logic, CubeTable):
            table |= {"cubes": _digits(logic.cubes), "default": logic.default}
        return {"table": self.add_file(f"{stem}-table.json", json.dumps(table, indent=1))}

    def _reserve(self, name: str) -> Path:
        """A path for a new file, numbered where the user or this proof has one of that name."""
        wanted = Path(name)
        names = (wanted.name if n == 1 else f"{wanted.stem}-{n}{wanted.suffix}" for n in count(1))
        free = next(name for name in names if name.lower() not in self._taken)
        self._taken.add(free.lower())
        return self._staging / free


def check_destination(path: str | os.PathLike[str]) -> None:
    """Refuse, before any work starts, a place where `write_folder` would fail."""
    if not os.fspath(path):
        raise InputError("the folder for the proof needs a name")
    folder = Path(path)
    nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    if not nearest.is_dir():
        raise InputError(f"cannot save a proof in {folder}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"cannot save a proof in {folder}: {nearest} may not be written to")
    if (folder / MANIFEST).exists():
        _manifest(folder)


@contextmanager
def write_folder(path: str | os.PathLike[str]) -> Iterator[ProofWriter]:
    """Write a proof once the block ends well. It replaces an earlier proof's files, and no others."""
    check_destination(path)
    folder = Path(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        listed = _manifest(folder)["files"] if (folder / MANIFEST).exists() else {}
        present = {file.name: file for file in folder.iterdir()}
        old = {name for name, file in present.items() if name in listed and _digest(file) == listed[name]}
        with tempfile.TemporaryDirectory(prefix=".proof-", dir=folder) as temporary:
            staging = Path(temporary)
            writer = ProofWriter(staging, {name.lower() for name in present.keys() - old} | {MANIFEST})
            yield writer
            files = {file.name: _digest(file) for file in sorted(staging.iterdir())}
            manifest = {"format": "threshlogic-proof", "version": VERSION, "items": writer.items}
            (staging / MANIFEST).write_text(json.dumps(manifest | {"files": files}, indent=1) + "\n", "utf-8")
            for name in old:
                (folder / name).unlink()
            for name in (*files, MANIFEST):
                (staging / name).replace(folder / name)
    except OSError as error:
        raise InputError(f"cannot save a proof in {folder}: {error.strerror}") from None


def recheck_folder(path: str | os.PathLike[str]) -> list[str]:
    """What each item of a folder proves. Raises `ProofError` if any fails, or if a file was edited."""
    folder = Path(path)
    manifest = _manifest(folder)
    if not manifest["items"]:
        raise ProofError("the proof has no items")
    proved = [_recheck(item, folder) for item in manifest["items"]]
    for name, digest in manifest["files"].items():
        if _digest(file_in(folder, name)) != digest:
            raise ProofError(f"{name} has changed since the proof was saved")
    return proved


def _recheck(item: Item, folder: Path) -> str:
    try:
        if item["kind"] not in CHECKERS:
            raise ProofError(f"no checker knows proofs of the kind {item['kind']!r}")
        return str(import_module(CHECKERS[item["kind"]]).recheck(item, folder))
    except (OSError, *_MALFORMED) as error:
        raise ProofError(f"the proof is malformed ({type(error).__name__}: {error})") from error


def file_in(folder: Path, name: str) -> Path:
    """The path of a file that an item names. It must be in the folder itself."""
    if Path(name).name != name or not (folder / name).is_file():
        raise ProofError(f"the proof needs the file {name!r}, which is not in {folder}")
    return folder / name


def read_text(folder: Path, name: str) -> str:
    return file_in(folder, name).read_text("utf-8")


def read_network(folder: Path, name: str) -> Network:
    """The inverse of `ProofWriter.add_network`."""
    from threshlogic.formats.sources import load

    return load(file_in(folder, name)).network


def read_specification(folder: Path, stored: Item) -> Specification:
    """The inverse of `ProofWriter.add_specification`."""
    if "network" in stored:
        exdc = read_network(folder, stored["exdc"]) if "exdc" in stored else None
        return Specification(read_network(folder, stored["network"]), exdc)
    table = json.loads(read_text(folder, stored["table"]))
    inputs, outputs = table["inputs"], table["outputs"]
    if "cubes" not in table:
        return Specification(TruthTable(inputs, outputs, _array(table["values"], 1 << len(inputs))))
    cubes, values = _array(table["cubes"], len(inputs)), _array(table["values"], len(outputs))
    return Specification(CubeTable(inputs, outputs, cubes, values, table["default"]))


def _digits(array: Bits) -> list[str]:
    return [row.tobytes().decode() for row in array + np.uint8(ord("0"))]


def _array(rows: list[str], width: int) -> Bits:
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), width) - np.uint8(ord("0"))


def _digest(file: Path) -> str | None:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None


def _manifest(folder: Path) -> Item:
    file = folder / MANIFEST
    if not file.is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a proof folder: {cause}")
    try:
        manifest: Item = json.loads(file.read_bytes())
        if manifest["format"] != "threshlogic-proof":
            raise ValueError("it is in another format")
        if manifest["version"] != VERSION:
            raise ValueError(f"it has version {manifest['version']!r}, and we read version {VERSION}")
        return manifest | {"items": list(manifest["items"]), "files": dict(manifest["files"])}
    except (OSError, *_MALFORMED) as error:
        raise InputError(f"{file} is not the manifest of a proof: {error}") from None
