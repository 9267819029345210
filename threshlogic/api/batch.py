"""`batch`: compile many files into a folder, side by side."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Unpack

from threshlogic.api.compile import CompileResult, Outcome, compile
from threshlogic.api.convert import lowering_notes
from threshlogic.api.options import BuildOptions
from threshlogic.budget import Progress, silent
from threshlogic.errors import InputError
from threshlogic.formats.sources import load
from threshlogic.formats.targets import check_ports, check_target, save, writable_format
from threshlogic.network.limits import take_limits
from threshlogic.network.metrics import Metrics
from threshlogic.network.specification import Specification
from threshlogic.solvers.executor import Workers
from threshlogic.solvers.journal import Journal

JOURNAL = ".threshlogic-batch"


@dataclass(frozen=True)
class BatchItem:
    """What became of one file. It is true if its network was written."""

    source: Path
    target: Path | None = None  # None unless a network was written
    outcome: Outcome | None = None  # None if the file could not be read, or its network not written
    metrics: Metrics | None = None
    optimal: bool = False
    reason: str | None = None  # why no network was written
    resumed: bool = False  # whether an earlier run wrote it
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.target is not None


def batch(
    sources: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    folder: str | os.PathLike[str],
    *,
    to: str = "json",
    objective: Literal["neurons", "depth", "wires", "weights"] = "neurons",
    effort: Literal["fast", "normal", "high"] = "normal",
    time_limit: float | None = None,
    seed: int = 0,
    jobs: int | None = 1,
    scheduler: str | Executor | None = None,
    progress: Progress = silent,
    **options: Unpack[BuildOptions],
) -> list[BatchItem]:
    """Compile each file to one of the same stem in a folder, in the format `to`. `time_limit` is for each.

    A file that cannot be used does not stop the others. One that an earlier run compiled with the same
    settings is skipped, unless it or its result has changed since.
    """
    limits, reading = take_limits(options)
    settings: dict[str, Any] = limits.given
    settings |= {
        "objective": objective,
        "effort": effort,
        "time_limit": time_limit,
        "seed": seed,
    }
    compile("a", **settings)  # refuses bad settings before any work
    files = [sources] if isinstance(sources, str | os.PathLike) else sources
    targets = _targets([*map(Path, files)], Path(folder), writable_format("the results", to).extensions[0])
    journal, items = Journal(Path(folder, JOURNAL)), dict[Path, BatchItem]()

    def parts() -> Iterator[tuple[tuple[Path, str], tuple[Any, ...]]]:
        for source, target in targets.items():
            try:
                specification = load(source, **reading)
                check_ports(check_target(target), specification)
            except InputError as error:
                items[source] = BatchItem(source, reason=str(error))
                continue
            key = f"{_digest(source)} {settings} {sorted(reading.items())} {target.name}"
            if (done := journal.parts.get(key)) and done["digest"] == _digest(target):
                metrics = Metrics(*done["metrics"])
                items[source] = BatchItem(
                    source, target, Outcome.FOUND, metrics, done["optimal"], resumed=True
                )
            else:
                yield (source, key), (specification, settings)

    with Workers(jobs, scheduler) as workers:
        for (source, key), result in workers.run(_compile_one, parts()):
            item = items[source] = _saved(source, targets[source], result)
            if item.target:
                journal.add(
                    key, {"digest": _digest(item.target), "metrics": item.metrics, "optimal": item.optimal}
                )
            progress(f"{len(items)} of {len(targets)} files", len(items) / len(targets))
    return [items[source] for source in targets]


def _targets(sources: list[Path], folder: Path, extension: str) -> dict[Path, Path]:
    """Where each result goes. No result may replace a source or another result."""
    targets = {source: folder / f"{source.stem}{extension}" for source in sources}
    taken = {os.path.realpath(source).casefold(): f"the source {source}" for source in sources}
    for source, target in targets.items():
        if (place := os.path.realpath(target).casefold()) in taken:
            raise InputError(f"the result of {source} would replace {taken[place]}")
        taken[place] = f"that of {source}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    for target in targets.values():
        check_target(target)
    return targets


def _digest(file: Path) -> str:
    """Of a file's content. A pipe or a missing file matches nothing."""
    return hashlib.sha256(file.read_bytes() if file.is_file() else os.urandom(16)).hexdigest()


def _compile_one(specification: Specification, settings: dict[str, Any]) -> CompileResult | str:
    try:
        return compile(specification, jobs=1, **settings)
    except InputError as error:
        return str(error)


def _saved(source: Path, target: Path, result: CompileResult | str) -> BatchItem:
    if isinstance(result, str):
        return BatchItem(source, reason=result)
    if not result:
        return BatchItem(source, outcome=result.outcome, reason=result.message, notes=result.notes)
    try:
        save(result.network, target)
    except InputError as error:
        return BatchItem(source, reason=str(error))
    notes = (*result.notes, *lowering_notes(load(result.network), check_target(target)))
    return BatchItem(source, target, result.outcome, result.network.metrics, result.optimal, notes=notes)
