"""Read and write timed networks and waveforms."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from threshlogic.continuous import plot, stimuli, stored, waveforms
from threshlogic.continuous.stimuli import Stimulus
from threshlogic.continuous.timed import TimedNetwork
from threshlogic.continuous.waveforms import Waveforms
from threshlogic.errors import InputError
from threshlogic.formats.sources import read_bytes
from threshlogic.formats.targets import check_writable
from threshlogic.logic.names import listing

FileName: TypeAlias = str | os.PathLike[str]
Recording: TypeAlias = Waveforms | FileName
Driver: TypeAlias = Recording | Mapping[str, Stimulus | str | float]
"""Waveforms, their file, a stimulus for each of some inputs, or one such as text: `a=step(1)`."""
Drivers: TypeAlias = Driver | Sequence[Driver]

_TIMED = re.compile(rb'"format"\s*:\s*"%s"' % stored.FORMAT.encode())


def timed_network_in(source: Any, format: str | None) -> TimedNetwork | None:
    """The timed network that a source is or names, or None for any other source."""
    if isinstance(source, TimedNetwork):
        return source
    if format == "timed":
        return stored.read(*read_bytes(source))
    if isinstance(source, str | os.PathLike) and os.path.isfile(source) and format in (None, "json"):  # noqa: PTH113 (Path's raises on long text)
        data, origin = read_bytes(source)
        return stored.read(data, origin) if _TIMED.search(data) else None
    return None


def load_waveforms(source: Recording) -> Waveforms:
    """Read a CSV file with a column of times and one for each signal, or "-" for standard input."""
    return source if isinstance(source, Waveforms) else waveforms.read(*read_bytes(source))


def listed(drivers: Drivers | None) -> Sequence[Driver]:
    if isinstance(drivers, str) or not isinstance(drivers, Sequence):
        return () if drivers is None else [drivers]
    return drivers


def stimuli_in(drivers: Drivers | None, inputs: Sequence[str]) -> dict[str, Stimulus]:
    """The stimulus of each input that is driven. One that is given by name overrides a recording."""
    found: dict[str, Stimulus] = {}
    named: set[str] = set()
    recorded: list[str] | None = None
    for driver in listed(drivers):
        if isinstance(driver, str) and "=" in driver and not os.path.exists(driver):  # noqa: PTH110
            name, _, text = driver.partition("=")
            driver = {name.strip(): text}
        if isinstance(driver, Mapping):
            if unknown := [str(name) for name in driver if name not in inputs]:
                raise InputError(f"no input is named {listing(unknown)}; there are {listing(inputs)}")
            if twice := named & driver.keys():
                raise InputError(f"input {listing(sorted(twice))} is driven twice")
            named |= driver.keys()
            found |= {name: _stimulus(name, each) for name, each in driver.items()}
        elif isinstance(driver, Waveforms | str | os.PathLike):
            recording = load_waveforms(driver)
            columns = recording.matching(inputs)
            recorded = [*(recorded or ()), *recording.signals]
            found |= {x: stimuli.sampled(recording.times, columns[x]) for x in columns if x not in named}
        else:
            raise InputError(f"a drive must be waveforms, a file or a mapping from inputs, got {driver!r}")
    if recorded is not None and (missing := [name for name in inputs if name not in found]):
        raise InputError(
            f"there is no waveform for {listing(missing)}, only for {listing(recorded)}; "
            f"add a column of numbers, or a drive such as {missing[0]}=0"
        )
    return found


def _stimulus(name: str, given: Stimulus | str | float) -> Stimulus:
    if isinstance(given, Stimulus):
        return given
    try:
        return stimuli.parse(given) if isinstance(given, str) else stimuli.constant(given)
    except InputError as error:
        raise InputError(f"input {name}: {error}") from None


def output_format(path: FileName, has_waveforms: bool) -> str:
    """The format that a file's extension names, refusing one that cannot be written."""
    format, name = Path(path).suffix[1:].lower(), os.fspath(path)
    if format not in ("json", "csv", *plot.FORMATS):
        raise InputError(
            f"cannot write {name}: use .json for the timed network, .csv for waveforms, "
            "or .svg, .png or .pdf for their plot"
        )
    if format != "json" and not has_waveforms:
        raise InputError(f"cannot write {name}: there are no waveforms without --drive or --duration")
    if format in plot.FORMATS:
        plot.check_plotting()
    check_writable(path)
    return format
