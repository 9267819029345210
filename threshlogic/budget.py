"""The time, cores and attention that a long job may use."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable
from numbers import Real

from threshlogic.arguments import whole
from threshlogic.errors import InputError

Progress = Callable[[str, float | None], None]
"""Told what a job is doing and the share of it that is done, or None for a one-off remark."""


def silent(activity: str, done: float | None) -> None:
    """The `Progress` that reports nothing."""


class Deadline:
    """A moment to stop by. `Deadline(None)` never comes."""

    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and not (isinstance(seconds, Real) and seconds >= 0):
            raise InputError(f"the time limit must be 0 seconds or more, got {seconds!r}")
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    def expire(self) -> None:
        self._end = -math.inf

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def passed(self) -> bool:
        return time.monotonic() >= self._end


def worker_count(jobs: int | None) -> int:
    """The number of workers to use: `jobs`, or one for each core that this process may run on."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return whole(jobs, "jobs", 1)
