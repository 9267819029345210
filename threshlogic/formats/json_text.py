"""Plumbing for our JSON files: strict reading, and writing with one item on a line."""

from __future__ import annotations

import json
from collections import Counter
from decimal import InvalidOperation
from typing import Any

from threshlogic.errors import InputError
from threshlogic.formats.bounds import MAX_DIGITS
from threshlogic.formats.text import decode

_KINDS = {list: "a list", dict: "an object", str: "text", int: "a whole number", bool: "true or false"}


def json_block(brackets: str, items: list[str]) -> str:
    """A list or an object with one item on each line."""
    body = ",\n".join(items).replace("\n", "\n  ")
    return f"{brackets[0]}\n  {body}\n{brackets[1]}" if items else brackets


def json_document(data: bytes, origin: str, parse_float: type = float) -> Any:
    try:
        text = decode(data, origin)
        return json.loads(text, object_pairs_hook=_object, parse_int=_decimal, parse_float=parse_float)
    except json.JSONDecodeError as error:
        raise InputError(f"{origin}:{error.lineno}: this is not valid JSON: {error.msg}") from None
    except InvalidOperation:
        raise InputError(f"{origin}: a number's exponent is out of range") from None
    except RecursionError:
        raise InputError(f"{origin}: this JSON is nested too deeply to be a network") from None


def json_member(owner: Any, key: str, kind: type, what: str, default: Any = None) -> Any:
    value = owner.get(key, default) if isinstance(owner, dict) else None
    if type(value) is not kind:
        raise InputError(f'{what} needs "{key}", which is {_KINDS[kind]}')
    return value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"an object has the key {key!r} twice")
    return members


def _decimal(text: str) -> int:
    if len(text) > MAX_DIGITS:
        raise InputError(f'a number of more than {MAX_DIGITS:,} digits must be hexadecimal text: "0x…"')
    return int(text)
