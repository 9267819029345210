"""Run kernels side by side. Compiled kernels release the GIL, so threads are enough."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threshlogic.budget import Deadline

Task = TypeVar("Task")
Result = TypeVar("Result")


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
