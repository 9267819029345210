"""One run of a timed network under given stimuli."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from threshlogic.budget import Progress
from threshlogic.continuous.dynamics import SolverStep, System
from threshlogic.continuous.reals import Reals
from threshlogic.continuous.stimuli import Drive
from threshlogic.continuous.timed import TimedNetwork
from threshlogic.continuous.watching import Response, Sampler, Watcher
from threshlogic.continuous.waveforms import Waveforms
from threshlogic.errors import InputError
from threshlogic.logic.names import fresh_names, listing

_ACCURACY = 1e-8
_LARGE = 200  # cells. Their switchings crowd the steps, so each is given less accuracy.
_ACCURACY_IF_LARGE = 1e-6
_MOST_VALUES = 50_000_000


@dataclass(frozen=True, eq=False)
class Transient:
    waveforms: Waveforms  # the inputs, the probed cells and the outputs
    potentials: Waveforms  # u, for the same signals
    inputs: tuple[str, ...]
    responses: tuple[Response, ...]  # one for each time that an input passes 1/2; none under sinusoids
    at_rest: bool  # whether the cells had stopped moving by the end
    solver: str  # its name in scipy


def transient(
    network: TimedNetwork, drive: Drive, probe: Sequence[str], samples: int, band: float, progress: Progress
) -> Transient:
    system, shown = System(network.wiring), shown_signals(network, probe)
    if samples * len(shown) > _MOST_VALUES:
        raise InputError(f"the waveforms may hold {_MOST_VALUES:,} values; ask for fewer samples")
    signals, inputs = np.array(list(shown.values())), drive.at_start()
    state, grid = system.starting_state(inputs), _Grid(drive, samples, system.slowest)
    pieces: list[tuple[Reals, Reals]] = []
    sampler = Sampler(system, signals, lambda times, potentials: pieces.append((times, potentials[:, 0])))
    if 0.0 in grid.jumps:
        sampler.add(np.zeros(1), inputs, state[:, None])
    starts, rows = drive.changes()
    watcher = (
        Watcher(system, band, inputs, state) if len(starts) and drive.shortest_period == math.inf else None
    )
    for step in system.steps(drive, state, _ACCURACY_IF_LARGE if len(state) > _LARGE else _ACCURACY):
        sampler.look(step, grid.within(step))
        if watcher:
            watcher.look(step)
        if drive.end:
            progress("simulating", step.end / drive.end)
    sampler.flush()
    times, potentials = (np.concatenate(parts, axis=-1) for parts in zip(*pieces))
    kept = grid.kept(times)
    times, potentials = times[kept], potentials[:, kept]
    return Transient(
        Waveforms(times, dict(zip(shown, system.wiring.activities(signals, potentials)))),
        Waveforms(times, dict(zip(shown, potentials))),
        network.inputs,
        tuple(watcher.responses(0, starts, rows)) if watcher else (),
        system.came_to_rest and not drive.sines,
        system.solver_for(drive),
    )


def shown_signals(network: TimedNetwork, probe: Sequence[str]) -> dict[str, int]:
    """The signal of each waveform's name. The probe `*` means all cells."""
    signal = network.wiring.signal
    if unknown := [
        name for name in probe if name != "*" and name not in signal and name not in network.outputs
    ]:
        raise InputError(f"cannot probe {listing(unknown)}: the cells are {listing(network.taus)}")
    outputs = set(network.outputs.values())
    cells = [name for name in network.taus if name not in outputs] if "*" in probe else []
    shown = {name: signal[name] for name in (*network.inputs, *cells, *probe) if name in signal}
    for name, source in network.outputs.items():
        is_clash = signal.get(name, signal[source]) != signal[source]
        shown[next(fresh_names(f"{name}_out", signal)) if is_clash else name] = signal[source]
    return shown


class _Grid:
    """The times to record: evenly spaced ones, the end, and both sides of every jump.

    Where the end is not known beforehand, the spacing is a power of two that doubles as the run goes on.
    """

    def __init__(self, drive: Drive, samples: int, slowest: float) -> None:
        self.jumps = set(drive.corners[(drive.before != drive.after).any(axis=0)].tolist())
        self._samples, self._last_corner, self._end = samples, float(drive.corners[-1]), drive.end
        self._least_length = max(self._last_corner, slowest) or 1.0
        self._fixed = None if drive.end is None else np.arange(samples) * drive.end / (samples - 1)

    def _spacing(self, length: float) -> float:
        return 2.0 ** math.floor(math.log2(max(length, self._least_length) / self._samples))

    def within(self, step: SolverStep) -> Reals:
        times: Reals
        if self._fixed is None:
            spacing = self._spacing(step.end)
            times = spacing * np.arange(
                math.ceil(step.start / spacing), math.ceil(step.end / spacing), dtype=np.float64
            )
        else:
            times = self._fixed[slice(*self._fixed[:-1].searchsorted([step.start, step.end]))]
        if step.start in self.jumps and step.start not in times[:1]:
            times = np.append(step.start, times)
        is_last = step.end == self._end or step.end > self._last_corner
        return np.append(times, step.end) if step.ends_span and (is_last or step.end in self.jumps) else times

    def kept(self, times: Reals) -> NDArray[np.bool_]:
        if self._fixed is not None:
            return np.ones(len(times), bool)
        return np.isin(times, [*self.jumps, times[-1]]) | np.isin(times % self._spacing(times[-1]), 0)
