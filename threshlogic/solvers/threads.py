"""Run kernels side by side. Compiled kernels release the GIL, so threads are enough."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from threshlogic.budget import Deadline

Task = TypeVar("Task")
Result = TypeVar("Result")

_GRACE_SECONDS = 1.0


def map_in_threads(
    function: Callable[[Task], Result], tasks: Sequence[Task], workers: int, deadline: Deadline
) -> list[Result]:
    """The function's result for each task, in order. An error or Ctrl-C ends the deadline for the rest."""
    if workers == 1 or len(tasks) == 1:
        return [function(task) for task in tasks]
    executor = ThreadPoolExecutor(workers)
    try:
        return list(executor.map(function, tasks))
    except BaseException:
        deadline.expire()
        raise
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def run_until(function: Callable[[], None], deadline: Deadline) -> None:
    """Run a function, but wait for it only until just after the deadline, or until Ctrl-C.

    It runs in a thread, because numba's one-off compile heeds neither. Left behind, it finds the
    deadline passed when it next looks.
    """
    executor = ThreadPoolExecutor(1)
    try:
        future = executor.submit(function)
        grace = Deadline(deadline.remaining + _GRACE_SECONDS)
        while not grace.passed:
            if wait([future], timeout=0.1).done:
                return future.result()
    except BaseException:
        deadline.expire()
        raise
    finally:
        executor.shutdown(wait=False)
    return None
