"""Independent parts of a job, run through one `concurrent.futures.Executor`."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any, Self, TypeVar

from threshlogic.budget import Deadline, worker_count
from threshlogic.errors import InputError, ThreshlogicError
from threshlogic.extras import require

Key = TypeVar("Key")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_CLUSTER_WINDOW = 1024  # parts in flight, at least
_between_parts = threading.Lock()  # held in a local worker, except while it works on a part


class Workers:
    """This process alone, `jobs` local processes, a Dask scheduler's address, or any executor.

    Local processes start when they are first needed. They end with the `with` block, or with this process.
    """

    def __init__(self, jobs: int | None = 1, scheduler: str | Executor | None = None) -> None:
        self._jobs = worker_count(jobs)
        self._window = 2 * self._jobs if scheduler is None else _CLUSTER_WINDOW
        self._stack = ExitStack()
        self._is_local = scheduler is None
        self._executor = self._connect(scheduler) if isinstance(scheduler, str) else scheduler

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def run(
        self,
        function: Callable[..., Result],
        parts: Iterable[tuple[Key, tuple[Any, ...]]],
        deadline: Deadline | None = None,
    ) -> Iterator[tuple[Key, Result]]:
        """Call a function with each part's arguments, and give results as they arrive, until a deadline."""
        parts, deadline = iter(parts), deadline or Deadline()
        if self._executor is None and self._jobs == 1:
            while not deadline.passed and (part := next(parts, None)):
                yield part[0], function(*part[1])
            return
        running: dict[Future[Result], Key] = {}
        function = partial(_abandonable, function) if self._is_local else function
        try:
            while not deadline.passed:
                for key, arguments in islice(parts, self._window - len(running)):
                    self._executor = self._executor or self._start()
                    running[self._executor.submit(function, *arguments)] = key
                if not running:
                    return
                for future in wait(running, min(deadline.remaining, 1), FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        except BrokenExecutor:
            raise ThreshlogicError(
                "a worker process died: it was killed, memory ran out, or a script that uses "
                'several jobs lacks `if __name__ == "__main__":`'
            ) from None
        finally:
            for future in running:
                future.cancel()

    def _start(self) -> Executor:
        context = multiprocessing.get_context("spawn")
        watched, lifeline = context.Pipe(duplex=False)
        pool = ProcessPoolExecutor(self._jobs, context, _follow, (watched, gc.get_threshold()))
        self._stack.enter_context(watched)
        self._stack.callback(pool.shutdown)
        self._stack.callback(lifeline.close)
        return pool

    def _connect(self, address: str) -> Executor:
        require("distributed", "cluster", "a Dask scheduler")
        from distributed import Client

        try:
            client = self._stack.enter_context(
                Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._window = max(_CLUSTER_WINDOW, 2 * sum(client.nthreads().values()))
        executor: Executor = client.get_executor(pure=False)
        return executor


def _abandonable(function: Callable[..., Result], *arguments: Any) -> Result:
    _between_parts.release()
    try:
        return function(*arguments)
    finally:
        _between_parts.acquire()


def _follow(lifeline: Connection, gc_thresholds: tuple[int, int, int]) -> None:
    """In a new worker: collect garbage as the parent does, leave Ctrl-C to it, and end with its pipe.

    While the parent lives, a worker must not end with a result half sent: the pool would wait for the rest.
    """

    def watch() -> None:
        lifeline.poll(None)
        parent = multiprocessing.parent_process()
        while parent and parent.is_alive() and not _between_parts.acquire(timeout=0.05):
            pass
        os._exit(0)

    gc.set_threshold(*gc_thresholds)
    _between_parts.acquire()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
