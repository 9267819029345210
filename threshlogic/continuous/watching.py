"""Look at a solution as it goes by: sample some signals, and find when the outputs pass given levels."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.continuous.dynamics import SolverStep, System
from threshlogic.continuous.reals import Indices, Reals

_BUFFER_VALUES = 1 << 19
_LOOKS = 12  # in each step of the solver
_LOOKS_IF_INSTANT = 32  # the solver does not shorten its steps for an instant output
_HALVINGS = 30
_MIDDLE = 1  # of the three levels


class Sampler:
    """Hands `take` some times, and the (signals, copies, times) potentials there, in large pieces."""

    def __init__(self, system: System, signals: Indices, take: Callable[[Reals, Reals], None]) -> None:
        self._system, self._signals, self._take = system, signals, take
        self._buffer: list[tuple[Reals, Reals, Reals]] = []
        self._room = self._capacity = max(1, _BUFFER_VALUES // (len(system.wiring.names) * system.copies))

    def look(self, step: SolverStep, times: Reals) -> None:
        for at in range(0, len(times), self._capacity):
            part = times[at : at + self._capacity]
            self.add(part, step.inputs(part), step.states(part))

    def add(self, times: Reals, inputs: Reals, states: Reals) -> None:
        self._buffer.append((times, inputs, states))
        self._room -= len(times)
        if self._room <= 0:
            self.flush()

    def flush(self) -> None:
        if self._buffer:
            times, inputs, states = (np.concatenate(parts, axis=-1) for parts in zip(*self._buffer))
            self._buffer, self._room = [], self._capacity
            self._take(times, self._system.potentials(self._signals, inputs, states))


class Glitch(NamedTuple):
    """An output passed its middle level at `start`, and went back at `end`."""

    output: str
    start: float
    end: float


class Response(NamedTuple):
    """What the outputs did after one change of the inputs, and before the next."""

    time: float  # of the change
    before: str  # the inputs' bits
    after: str
    outputs: str  # at the end: `0`, `1`, or `?` for one that is in neither band
    settling: float | None  # how long until all stayed in their bands; None if one did not end in a band
    glitches: tuple[Glitch, ...]


class _Passage(NamedTuple):
    time: float
    output: int
    level: int
    rising: bool


class Watcher:
    """Notes when each output leaves or enters the band near 0, the band near 1, or a side of the middle."""

    def __init__(self, system: System, band: float, inputs: Reals, state: Reals) -> None:
        self._wiring, self._outputs = system.wiring, system.wiring.outputs
        false, true = system.wiring.levels(self._outputs)
        self._levels: Reals = false + np.outer([band, 0.5, 1 - band], true - false)  # (3, outputs)
        self._sampler = Sampler(system, self._outputs, self._take)
        self._shares = np.linspace(
            0, 1, 1 + (_LOOKS if system.wiring.tau[self._outputs].all() else _LOOKS_IF_INSTANT)
        )
        self._last = np.zeros(1), system.potentials(self._outputs, inputs, state[:, None])
        self._first = self._above(self._last[1])[..., 0].sum(axis=0)  # (outputs, copies) levels below each
        self._passages: list[list[_Passage]] = [[] for _ in range(system.copies)]

    def look(self, step: SolverStep) -> None:
        self._sampler.look(step, step.start + (step.end - step.start) * self._shares)

    def _above(self, potentials: Reals) -> NDArray[np.bool_]:
        return self._wiring.activities(self._outputs, potentials) > self._levels[:, :, None, None]

    def _take(self, times: Reals, potentials: Reals) -> None:
        times, potentials = (np.concatenate(both, axis=-1) for both in zip(self._last, (times, potentials)))
        self._last = times[-1:], potentials[..., -1:]
        above = self._above(potentials)
        level, output, copy, at = np.nonzero(above[..., 1:] != above[..., :-1])
        if not len(at):
            return
        rising = above[level, output, copy, at + 1]
        first, last = potentials[output, copy, at], potentials[output, copy, at + 1]
        share, signals = np.full(len(at), 0.5), self._outputs[output]
        # The potential is nearly straight between looks; the value is not.
        for halving in range(2, _HALVINGS):
            values = self._wiring.activities(signals, first + share * (last - first))
            share += np.where((values > self._levels[level, output]) == rising, -1, 1) * 0.5**halving
        moments = times[at] + share * (times[at + 1] - times[at])
        for which, *passage in zip(*(each.tolist() for each in (copy, moments, output, level, rising))):
            self._passages[which].append(_Passage(*passage))

    def responses(self, copy: int, starts: Reals, rows: list[str]) -> list[Response]:
        """One for each change. `rows` are the inputs' bits before, between and after the `starts`."""
        self._sampler.flush()
        windows: list[list[_Passage]] = [[] for _ in rows]
        for passage in sorted(self._passages[copy], key=lambda passage: passage.time):
            windows[starts.searchsorted(passage.time * (1 + 1e-9), "right")].append(passage)
        zones, responses = self._first[:, copy].tolist(), []
        for at, window in enumerate(windows):
            for passage in window:
                zones[passage.output] += 1 if passage.rising else -1
            if at:
                start, bits = float(starts[at - 1]), "".join(["0??1"[zone] for zone in zones])
                settling = None if "?" in bits else max([start, *(each.time for each in window)]) - start
                responses.append(
                    Response(start, rows[at - 1], rows[at], bits, settling, self._glitches(window))
                )
        return responses

    def _glitches(self, window: list[_Passage]) -> tuple[Glitch, ...]:
        opened: dict[int, float] = {}
        found = []
        for time, output, level, _ in window:
            if level == _MIDDLE and output in opened:
                found.append(Glitch(self._wiring.output_names[output], opened.pop(output), time))
            elif level == _MIDDLE:
                opened[output] = time
        return tuple(sorted(found, key=lambda glitch: glitch.start))

    def last_flips(self) -> Reals:
        """For each copy, when an output last passed its middle."""
        self._sampler.flush()
        return np.array(
            [max([p.time for p in each if p.level == _MIDDLE], default=0.0) for each in self._passages]
        )
