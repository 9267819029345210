"""Run kernels in slices: as plain Python while a job is small, then compiled, and never past a deadline."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from math import isinf
from typing import Any, TypeVar

import numpy as np

from threshlogic.budget import Deadline, Progress, silent
from threshlogic.kernels import compiled, is_cached

Result = TypeVar("Result")

# Work is counted in looks at a term or a clause.
_PLAIN_WORK = 300_000  # about what plain Python does in the time that numba takes to load
_COLD_FACTOR = 4  # and so many times as much, in the time that it takes to compile a kernel
_EARLIER_DISCOUNT = 4  # earlier jobs' work counts too, divided by this, so a long series gets compiled
_PLAIN_SLICE = 30_000
_COMPILED_SLICE = 5_000_000
_GRACE_SECONDS = 0.5
_loaded: set[Callable[..., Any]] = set()


class OutOfTime(Exception):
    """The deadline passed. Whatever was under way is neither proved nor refuted."""


class Pace:
    """One job's deadline, and its choice between plain and compiled kernels."""

    _all_work = 0  # in this process

    def __init__(self, deadline: Deadline | None = None, progress: Progress = silent) -> None:
        self.deadline = deadline or Deadline()
        self.progress = progress
        # Earlier jobs must not make one with a deadline wait for numba.
        self._work = Pace._all_work // _EARLIER_DISCOUNT if isinf(self.deadline.remaining) else 0

    def check(self) -> None:
        if self.deadline.passed:
            raise OutOfTime

    def with_grace(self) -> Pace:
        """A pace with a moment more, in which to check what was found by the deadline."""
        later = Pace(Deadline(self.deadline.remaining + _GRACE_SECONDS), self.progress)
        later._work = self._work
        return later

    def expect(self, work: int) -> None:
        """Announce work to come. Once there has been enough, kernels run compiled."""
        self._work += work
        Pace._all_work += work

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call a kernel whose last parameter is the work after which it should return."""
        self.check()
        if function in _loaded:
            return compiled(function)(*arguments, _COMPILED_SLICE)
        if self._is_quicker_plain(function):
            with np.errstate(over="ignore"):  # hashes wrap around
                return function(*arguments, _PLAIN_SLICE)
        cached = is_cached(function)
        fast = compiled(function, self.progress)
        result = (
            fast(*arguments, _COMPILED_SLICE) if cached else self._aside(fast, *arguments, _COMPILED_SLICE)
        )
        _loaded.add(function)
        return result

    def again(self) -> None:
        """Note that a kernel used up its slice."""
        self.expect(_PLAIN_SLICE)

    def _is_quicker_plain(self, function: Callable[..., Any]) -> bool:
        if self._work < _PLAIN_WORK and not _loaded:
            return True
        return self._work < _COLD_FACTOR * _PLAIN_WORK and not is_cached(function)

    def _aside(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Make a call in a thread, so that numba's one-off compile cannot outlast the deadline."""
        future: Future[Result] = Future()

        def call() -> None:
            try:
                future.set_result(function(*arguments))
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=call, name="threshlogic-compile").start()
        while not wait([future], timeout=0.1).done:
            self.check()
        return future.result()
