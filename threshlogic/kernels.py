"""Hot loops, written once and run either as plain Python or compiled by numba.

Importing numba and loading its cache takes longer than a whole small job, so `@kernel` only marks
a function. A small job calls it as it is; a large one calls `compiled(function)`.

A kernel allocates nothing: its caller hands it every array. That lets numba drop reference
counting, which would otherwise cost more than the work of a small function.

numba's own cache notices edits only to the file of the outermost function. Ours is keyed by the
source and the constants of every kernel reached, so kernels may call each other across files,
and every installation of the same version shares it.
"""

from __future__ import annotations

import hashlib
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numpy as np

from threshlogic.budget import Progress, silent

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_kernels: set[Callable[..., Any]] = set()
_inlined: set[Callable[..., Any]] = set()
_registered: set[Callable[..., Any]] = set()
_dispatchers: dict[Callable[..., Any], Any] = {}
_lock = threading.Lock()


def kernel(function: Function) -> Function:
    """Mark a function as one that numba can compile, and leave it plain Python."""
    _kernels.add(function)
    return function


def inlined(function: Function) -> Function:
    """Mark a kernel that is copied into its callers. Passing many arrays costs more than a short call."""
    _inlined.add(function)
    return kernel(function)


class Record:
    """Scratch space of a fixed size, which compiled kernels pass around as a single pointer.

    A subclass lists its fields with their zero values: 0, 0.0, `zeros(...)` or another record.
    Outside kernels, numpy's own attributes, such as `size`, hide fields of the same name.
    """

    @classmethod
    def new(cls, *, for_compiled: bool) -> Self:
        if for_compiled:
            return cast(Self, np.zeros(1, cls._dtype()).view(np.recarray)[0])
        record = cls()
        for name, zero in cls._fields().items():
            if isinstance(zero, Record):
                setattr(record, name, zero.new(for_compiled=False))
            elif isinstance(zero, np.dtype):
                setattr(record, name, np.zeros(zero.shape, zero.base))
        return record

    @classmethod
    def _fields(cls) -> dict[str, Any]:
        return {name: getattr(cls, name) for name in cls.__annotations__}

    @classmethod
    def _dtype(cls) -> np.dtype[Any]:
        def kind(zero: Any) -> Any:
            if isinstance(zero, Record):
                return zero._dtype()
            return zero if isinstance(zero, np.dtype) else np.int64 if isinstance(zero, int) else np.float64

        return np.dtype([(name, kind(zero)) for name, zero in cls._fields().items()], align=True)


def zeros(*shape: int, dtype: type = np.int64) -> Any:
    """Declare an array as a field of a `Record`."""
    return np.dtype((dtype, shape))


def is_loaded(function: Callable[..., Any]) -> bool:
    """Whether this process has already paid for `compiled(function)`."""
    return function in _dispatchers


def is_cached(function: Callable[..., Any]) -> bool:
    """Whether `compiled(function)` will load from disk instead of compiling."""
    return any(_cache_folder(function).glob("*.nbc"))


def compiled(function: Function, progress: Progress = silent) -> Function:
    """The machine-code version of a kernel. It releases the GIL, so threads run it in parallel."""
    with _lock:
        if function not in _dispatchers:
            if not is_cached(function):
                name = function.__name__.strip("_").replace("_", " ")
                unkept = f"it cannot be kept, as {_cache_folder(function).parent} is not writable"
                later = "later runs reuse it" if _Locator(function).is_writable() else unkept
                progress(f"compiling the '{name}' kernel to machine code; {later}", None)
            _dispatchers[function] = _dispatcher(function)
    return cast(Function, _dispatchers[function])


def _dispatcher(function: Callable[..., Any]) -> Any:
    import numba
    from numba.extending import register_jitable

    for callee in _reached(function)[0] - _registered:
        register_jitable(**_OPTIONS, forceinline=callee in _inlined)(callee)
        _registered.add(callee)
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    if _Locator(function).is_writable():
        dispatcher._cache = _cache(function)
    return dispatcher


def _cache(function: Callable[..., Any]) -> Any:
    """numba's cache of a kernel, in our folder, and quicker to load."""
    from numba.core import caching, runtime

    class Keeping(caching.CompileResultCacheImpl):  # type: ignore[misc]
        _locator_classes = (_Locator,)

    class Cache(caching.FunctionCache):  # type: ignore[misc]
        _impl_class = Keeping

        def load_overload(self, signature: Any, context: Any) -> Any:
            # numba would first import all that it needs to compile, which takes half of our start-up.
            runtime.rtsys.initialize(context)
            with self._guard_against_spurious_io_errors():
                return self._load_overload(signature, context)

    return Cache(function)


class _Locator:
    """Tells numba where a kernel is cached. The folder's name is the key, so nothing in it goes stale."""

    def __init__(self, function: Callable[..., Any], file: str = "") -> None:
        self._folder, self._py_file = _cache_folder(function), file

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self:
        return cls(function, file)

    def is_writable(self) -> bool:
        with suppress(OSError):
            self.ensure_cache_path()
        return os.access(self._folder, os.W_OK)

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> int:
        return 0

    def get_disambiguator(self) -> str:
        return ""


def _reached(function: Callable[..., Any]) -> tuple[set[Callable[..., Any]], set[str]]:
    """The kernels that a kernel calls, at any depth, and the constants that they read."""
    found, constants, pending = {function}, set(), [function]
    while pending:
        caller = pending.pop()
        for name in caller.__code__.co_names:
            value = caller.__globals__.get(name)
            if isinstance(value, int | float):
                constants.add(f"{name}={value}")
            elif callable(value) and value in _kernels and value not in found:
                found.add(value)
                pending.append(value)
    return found, constants


@cache
def _cache_folder(function: Callable[..., Any]) -> Path:
    import platformdirs

    functions, constants = _reached(function)
    digest = hashlib.sha256(repr((sys.version_info[:2], sorted(constants))).encode())
    for file in sorted({callee.__code__.co_filename for callee in functions}):
        digest.update(Path(file).read_bytes())
    return platformdirs.user_cache_path("threshlogic") / f"{function.__name__}-{digest.hexdigest()[:16]}"
