"""The JSON form of a timed network. docs/analog.md describes it."""

from __future__ import annotations

import json
from collections.abc import Collection
from dataclasses import asdict, fields
from typing import Any

from threshlogic.continuous.activations import KINDS, Activation
from threshlogic.continuous.timed import TimedCell, TimedNetwork
from threshlogic.errors import InputError
from threshlogic.formats.json_text import json_block, json_document, json_member
from threshlogic.formats.native import TIMED_FORMAT
from threshlogic.formats.text import excerpt
from threshlogic.logic.names import listing

FORMAT, VERSION = TIMED_FORMAT, 1
_KIND_OF = {kind: name for name, kind in KINDS.items()}


def write(network: TimedNetwork) -> bytes:
    members = [
        f'"format": "{FORMAT}"',
        f'"version": {VERSION}',
        f'"inputs": {json.dumps(network.inputs)}',
        f'"cells": {json_block("[]", [json.dumps(_entry(cell)) for cell in network.cells])}',
        f'"outputs": {json.dumps(dict(network.outputs))}',
    ]
    return (json_block("{}", members) + "\n").encode()


def _entry(cell: TimedCell) -> dict[str, Any]:
    if type(cell.activation) not in _KIND_OF:
        raise InputError(f"the activation of {cell.name} is not one that a file can hold")
    entry = {key: value for key, value in vars(cell).items() if value is not None}
    return entry | {"activation": {"kind": _KIND_OF[type(cell.activation)], **asdict(cell.activation)}}


def read(data: bytes, origin: str) -> TimedNetwork:
    try:
        return _network(json_document(data, origin))
    except InputError as error:
        raise error if str(error).startswith(origin) else InputError(f"{origin}: {error}") from None


def _network(document: Any) -> TimedNetwork:
    if json_member(document, "format", str, "the file") != FORMAT:
        raise InputError(f'expected a JSON object with "format": "{FORMAT}"')
    if (version := json_member(document, "version", int, "the file")) != VERSION:
        raise InputError(f"this file has version {version}, but this release reads only {VERSION}")
    _check_keys(document, ("format", "version", "inputs", "cells", "outputs"), "the file")
    if not isinstance(outputs := document.get("outputs"), list | dict | None):
        raise InputError('"outputs" must be a list of names, or an object that maps names to signals')
    cells = [_cell(entry) for entry in json_member(document, "cells", list, "the file")]
    return TimedNetwork(json_member(document, "inputs", list, "the file", []), cells, outputs)


def _cell(entry: Any) -> TimedCell:
    name = json_member(entry, "name", str, "every cell")
    _check_keys(entry, [field.name for field in fields(TimedCell)], f"cell {name}")
    weights = json_member(entry, "weights", dict, f"cell {name}", {})
    activation = _activation(entry.get("activation", "logistic"), name)
    return TimedCell(**entry | {"weights": weights, "activation": activation})


def _activation(entry: Any, cell: str) -> Activation:
    parameters = dict(entry) if isinstance(entry, dict) else {"kind": entry}
    if (kind := str(parameters.pop("kind", None)).lower()) not in KINDS:
        raise InputError(
            f"the kind of activation of {cell} must be one of {', '.join(KINDS)}; got {excerpt(kind)}"
        )
    _check_keys(parameters, [field.name for field in fields(KINDS[kind])], f"the activation of {cell}")
    try:
        return KINDS[kind](**parameters)
    except InputError as error:
        raise InputError(f"cell {cell}: {error}") from None


def _check_keys(entry: dict[str, Any], known: Collection[str], what: str) -> None:
    """A misspelt key would otherwise leave a default in force."""
    if unknown := [excerpt(key) for key in entry if key not in known]:
        raise InputError(f"{what} has the unknown key {listing(unknown)}; its keys are {listing(known)}")
