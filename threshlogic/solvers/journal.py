"""The finished parts of a job, saved as they arrive, so that a later run can go on from them."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from threshlogic.errors import InputError

_HEADER = b'{"format": "threshlogic-parts", "version": 1}\n'


class Journal:
    """Finished parts by key. With a path, each is appended to that file at once, and read back next time.

    A key says all that its result depends on, so one file may serve any jobs.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = None if path is None else Path(path)
        self.parts: dict[str, Any] = {}
        if self.path is None:
            return
        try:
            with self.path.open("a+b") as file:
                file.seek(0)
                header = file.read(len(_HEADER))
                if header not in (b"", _HEADER):
                    raise InputError(f"cannot resume from {self.path}: it is not a file of finished parts")
                *lines, torn = file.read().split(b"\n")
                self.parts = dict(map(json.loads, lines))
                file.truncate(file.tell() - len(torn))
                file.write(b"" if header else _HEADER)
        except OSError as error:
            raise InputError(f"cannot keep finished parts in {self.path}: {error.strerror}") from None
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot resume from {self.path}: it is damaged ({error})") from None

    def add(self, key: str, result: Any) -> None:
        self.parts[key] = result
        if self.path is not None:
            try:
                with self.path.open("ab") as file:
                    file.write(json.dumps([key, result]).encode() + b"\n")
            except OSError as error:
                raise InputError(f"cannot keep finished parts in {self.path}: {error.strerror}") from None
