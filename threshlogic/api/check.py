"""`check`: recheck a saved proof, with no solver."""

from __future__ import annotations

import os
from dataclasses import dataclass

from threshlogic.errors import ProofError
from threshlogic.evidence.folder import recheck_folder


@dataclass(frozen=True)
class CheckResult:
    valid: bool
    proved: tuple[str, ...] = ()  # a line for each item of a valid proof
    reason: str | None = None  # why the proof was rejected

    def __bool__(self) -> bool:
        return self.valid


def check(folder: str | os.PathLike[str]) -> CheckResult:
    """Recheck the proof that `compile`, `verify` or `separable` saved in a folder."""
    try:
        return CheckResult(True, tuple(recheck_folder(folder)))
    except ProofError as error:
        return CheckResult(False, reason=str(error))
