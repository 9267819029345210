"""What drives an input over time: a constant, a step, pulses, a sinusoid or samples."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from threshlogic.continuous.reals import Reals, number_in, positive, real, reals
from threshlogic.errors import InputError
from threshlogic.formats.text import excerpt
from threshlogic.logic.bits import bit_string

_MOST_CORNERS = 1_000_000
_MOST_VALUES = 50_000_000
_DEFAULT_PERIODS = 4


@dataclass(frozen=True, eq=False)
class Stimulus:
    """Straight lines between corners, flat beyond them, plus a sinusoid. A repeated time is a jump."""

    times: Reals
    values: Reals
    period: float = 0.0  # of the sinusoid, or else that with which the corners repeat
    amplitude: float = 0.0
    phase: float = 0.0  # in radians

    @property
    def natural_end(self) -> float:
        return float(max(self.times[-1], self.times[0] + _DEFAULT_PERIODS * self.period, 0))

    def until(self, end: float) -> Stimulus:
        """The same, with the corners that repeat written out."""
        if self.period and (end - self.times[0]) / self.period * 4 > _MOST_CORNERS:
            raise InputError(
                f"a run may span {_MOST_CORNERS // 4:,} periods of an input; shorten the duration"
            )
        if not self.period or self.amplitude:
            return self
        starts = self.period * np.arange(max(1, 1 + (end - self.times[0]) // self.period))
        times = np.maximum.accumulate(np.add.outer(starts, self.times).ravel())
        return Stimulus(times, np.tile(self.values, len(starts)))

    def line(self, times: Reals, side: Literal["left", "right"]) -> Reals:
        """The values without the sinusoid, just before or just after some times."""
        after = self.times.searchsorted(times, side)
        low, high = np.maximum(after - 1, 0), np.minimum(after, len(self.times) - 1)
        length = self.times[high] - self.times[low]
        share = np.divide(times - self.times[low], length, out=np.zeros(len(times)), where=length > 0)
        return np.where(
            share == 1, self.values[high], self.values[low] + share * (self.values[high] - self.values[low])
        )


def constant(value: float) -> Stimulus:
    return sampled([0], [real(value, "a constant input")])


def step(at: float = 0.0, before: float = 0.0, after: float = 1.0) -> Stimulus:
    return sampled([real(at, "the time of a step", 0)] * 2, [before, after])


def pulse(
    at: float, width: float, period: float | None = None, low: float = 0.0, high: float = 1.0
) -> Stimulus:
    """One pulse, or one in each `period`."""
    at, width = real(at, "the time of a pulse", 0), positive(width, "the width of a pulse")
    if period is not None and real(period, "the period of a pulse") <= width:
        raise InputError(f"the period of a pulse must be above its width of {width:g}, got {period:g}")
    one = sampled([at, at, at + width, at + width], [low, high, high, low])
    return Stimulus(one.times, one.values, period or 0.0)


def sine(period: float, amplitude: float = 0.5, offset: float = 0.5, phase: float = 0.0) -> Stimulus:
    """offset + amplitude·sin(2π·t / period + phase), with the phase in degrees."""
    middle = constant(real(offset, "the offset of a sine"))
    period, amplitude = positive(period, "the period of a sine"), real(amplitude, "the amplitude of a sine")
    radians = math.radians(real(phase, "the phase of a sine"))
    return Stimulus(middle.times, middle.values, period, amplitude, radians) if amplitude else middle


def sampled(times: ArrayLike, values: ArrayLike) -> Stimulus:
    """Straight lines between samples. A time that is given twice makes a jump."""
    times, values = checked_times(times), reals(values, "a waveform's values")
    if values.shape != times.shape:
        raise InputError(
            f"a waveform needs a value for each of its {len(times):,} times, got {values.size:,}"
        )
    needed = np.ones(len(times), bool)
    needed[1:-1] = (values[1:-1] != values[:-2]) | (values[1:-1] != values[2:])
    return Stimulus(times[needed], values[needed])


def checked_times(times: ArrayLike) -> Reals:
    times = reals(times, "a waveform's times")
    if times.ndim != 1 or not len(times):
        raise InputError("the waveform is empty: it needs a list of one or more times")
    for at in np.flatnonzero(np.diff(times) < 0)[:1]:
        raise InputError(f"a waveform's times must not fall, but {times[at + 1]:g} follows {times[at]:g}")
    return times


_SHAPES: dict[str, Callable[..., Stimulus]] = {"step": step, "pulse": pulse, "sine": sine, "sin": sine}


def parse(text: str) -> Stimulus:
    """A number, or a call such as `step(2)` or `pulse(1, width=0.5)`."""
    if not text.strip():
        raise InputError("the waveform is empty")
    call = re.fullmatch(r"([a-z]+)\s*(?:\((.*)\))?", text.strip().lower())
    if call is None or call[1] not in _SHAPES:
        if call and call[1] not in ("nan", "inf"):
            raise InputError(f"expected a number, step(…), pulse(…) or sine(…), got {excerpt(text)}")
        return constant(number_in(text, "a waveform that is not step(…), pulse(…) or sine(…)"))
    signature = inspect.signature(shape := _SHAPES[call[1]])
    given: dict[str, float] = {}
    for position, argument in enumerate(call[2].split(",") if (call[2] or "").strip() else ()):
        key, _, number = argument.rpartition("=")
        key = key.strip() or [*signature.parameters, ""][min(position, len(signature.parameters))]
        if key in given or key not in signature.parameters:
            raise InputError(
                f"{call[1]} takes {', '.join(signature.parameters)}, each once; got {excerpt(text)}"
            )
        given[key] = number_in(number, f"`{key}` of {call[1]}")
    for key, parameter in signature.parameters.items():
        if parameter.default is parameter.empty and key not in given:
            raise InputError(f"{call[1]} needs `{key}`, as in {call[1]}({key}=2)")
    return shape(**given)


@dataclass(frozen=True, eq=False)
class Drive:
    """The stimuli of all inputs, cut at `corners` into spans in which each is smooth."""

    corners: Reals  # from 0 up
    before: Reals  # (inputs, corners) without the sinusoids
    after: Reals
    end: float | None  # the last corner, or None for a run that goes on until the cells are at rest
    sines: tuple[tuple[int, Stimulus], ...] = ()

    @classmethod
    def of(cls, stimuli: Sequence[Stimulus], end: float | None) -> Drive:
        last = max((each.natural_end for each in stimuli), default=0.0) if end is None else end
        end = last if any(each.period for each in stimuli) else end
        stimuli = [each.until(last) for each in stimuli]
        times = np.unique(np.concatenate([[0.0, last], *(each.times for each in stimuli)]))
        corners = times[(times >= 0) & (times <= last)]
        shape = len(stimuli), len(corners)
        if math.prod(shape) > _MOST_VALUES:
            raise InputError(f"a run may have {_MOST_VALUES:,} inputs times corners of their waveforms")
        before = np.reshape([each.line(corners, "left") for each in stimuli], shape)
        after = np.reshape([each.line(corners, "right") for each in stimuli], shape)
        return cls(corners, before, after, end, tuple(x for x in enumerate(stimuli) if x[1].amplitude))

    @classmethod
    def holding(cls, values: Reals) -> Drive:
        return cls(np.zeros(1), values[:, None], values[:, None], None)

    @property
    def shortest_period(self) -> float:
        return min((each.period for _, each in self.sines), default=math.inf)

    def within(self, span: int) -> Callable[[Reals], Reals]:
        """The function from some times between corner `span` and the next, to (inputs, times) values."""
        start, first, slope = self.corners[span], self.after[:, span, None], 0.0 * self.after[:, span, None]
        if span + 1 < len(self.corners):
            slope = (self.before[:, span + 1, None] - first) / (self.corners[span + 1] - start)
        return lambda times: self._with_sines(first + slope * (times - start), times)

    def at_start(self) -> Reals:
        """The (inputs, 1) values just before time 0."""
        return self._with_sines(self.before[:, :1].copy(), np.zeros(1))

    def _with_sines(self, values: Reals, times: Reals) -> Reals:
        for at, each in self.sines:
            values[at] += each.amplitude * np.sin(math.tau / each.period * times + each.phase)
        return values

    def changes(self) -> tuple[Reals, list[str]]:
        """The times at which some input passes 1/2, and the rows before, between and after them."""
        times = np.repeat(self.corners, 2)
        values = np.stack([self.before, self.after], axis=2).reshape(len(self.before), len(times))
        high = values > 0.5
        which, at = np.nonzero(high[:, 1:] != high[:, :-1])
        share = (0.5 - values[which, at]) / (values[which, at + 1] - values[which, at])
        moments = times[at] + share * (times[at + 1] - times[at])
        starts: list[float] = []
        row, rows = high[:, 0].copy(), [high[:, 0].copy()]
        for moment, each in sorted(zip(moments.tolist(), which.tolist())):
            if moment == self.end:
                break
            if not starts or not math.isclose(moment, starts[-1]):
                starts.append(moment)
                rows.append(row := row.copy())
            row[each] ^= True
        return np.array(starts), [bit_string(row) for row in rows]
