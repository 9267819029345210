"""`analog`: will a network still work when its neurons are smooth, slow and varied?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Literal, Unpack

import numpy as np

from threshlogic.arguments import whole
from threshlogic.budget import Progress, silent
from threshlogic.continuous import stored, waveforms
from threshlogic.continuous.files import Drivers, FileName, output_format, stimuli_in, timed_network_in
from threshlogic.continuous.gain import RIGHT_SIDE
from threshlogic.continuous.plot import plot
from threshlogic.continuous.reals import positive, real
from threshlogic.continuous.spread import Spread, Yield
from threshlogic.continuous.stimuli import Drive, constant
from threshlogic.continuous.timed import Taus, TimedNetwork
from threshlogic.continuous.timing import Changes, Timing, given_changes, some_changes
from threshlogic.continuous.timing import timing as time_changes
from threshlogic.continuous.transient import Transient, transient
from threshlogic.continuous.verdict import GainResult, judge_gain
from threshlogic.errors import InputError, ThreshlogicError
from threshlogic.extras import require
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.sources import Source, load
from threshlogic.formats.targets import write_atomically
from threshlogic.logic.bits import Bits
from threshlogic.logic.names import listing
from threshlogic.network.composition import cut_delays
from threshlogic.network.network import Network

_MOST_TRIALS = 10_000_000
_MOST_CHANGES = 1_000_000
_CHANGES_PER_TRIAL = 12


@dataclass(frozen=True, eq=False)
class AnalogResult:
    """The answer to `analog`. A part is None if it was not asked for, or if no gain was found.

    It is false if the gain is not proved, or if the outputs settle on wrong bits.
    """

    proof: GainResult | None  # None for a source that is already a timed network
    _build: Callable[[], TimedNetwork] = field(repr=False)
    transient: Transient | None = None
    timing: Timing | None = None
    yield_: Yield | None = None
    notes: tuple[str, ...] = ()

    @property
    def network(self) -> TimedNetwork:
        """The timed cells. If no gain was found, this raises an error that says why."""
        return self._build()

    def __bool__(self) -> bool:
        return (self.proof is None or bool(self.proof)) and (self.timing is None or not self.timing.wrong)

    def save(self, path: FileName) -> None:
        """Write the timed network (.json), the waveforms (.csv) or their plot (.svg, .png or .pdf)."""
        format, run = output_format(path, self.transient is not None), self.transient
        if run is None or format == "json":
            data = stored.write(self.network)
        elif format == "csv":
            data = waveforms.write(run.waveforms)
        else:
            glitches = [glitch for response in run.responses for glitch in response.glitches]
            data = plot({"": run.waveforms}, format, run.inputs, glitches)
        write_atomically(path, data)


def analog(
    source: Source | TimedNetwork,
    *,
    noise: float = 0.0,
    tolerance: float | None = None,
    activation: Literal["logistic", "tanh", "ramp"] | None = None,
    gain: float | None = None,
    tau: Taus | None = None,
    drive: Drivers | None = None,
    duration: float | None = None,
    probe: Sequence[str] = (),
    samples: int = 1001,
    band: float = 0.1,
    timing: bool = False,
    changes: int | Sequence[str] | None = None,
    spread: float | None = None,
    tau_spread: float | None = None,
    deadline: float | None = None,
    trials: int = 500,
    seed: int = 0,
    progress: Progress = silent,
    **options: Unpack[ReadOptions],
) -> AnalogResult:
    """Smooth a network's neurons, and prove a gain for inputs within `noise` of 0 and 1.

    The outputs are proved to be within `tolerance` of their bits. By default that is 1/2, or for a
    simulation a tenth of `band`. Given a `gain`, that one is judged and used.

    `drive` or `duration` asks for waveforms, `timing` for settling times and glitches over some
    `changes` (a number, or a list such as `["01:11"]`), and `spread` or `tau_spread` for the yield.
    docs/analog.md has the details.
    """
    noise = _below_half(real(noise, "the noise", 0), "the noise")
    band, seed = _below_half(positive(band, "the band"), "the band"), whole(seed, "the seed", 0)
    in_time, varied = drive is not None or duration is not None, spread is not None or tau_spread is not None
    timing = timing or changes is not None or deadline is not None
    _check_needs(in_time, varied, probe, tau_spread, deadline)
    if in_time or timing:
        require("scipy", "analog", "simulating in time")
    spreads = _share(spread, "the spread"), _share(tau_spread, "the spread of τ")
    variation = Spread(*spreads, noise, whole(trials, "the number of trials", 1, _MOST_TRIALS), seed)
    notes: list[str] = []
    proof, logic = None, None
    if (given := timed_network_in(source, options.get("format"))) is not None:
        if (gain, tolerance, activation) != (None, None, None) or (noise and not varied):
            raise InputError(
                "a gain is proved for a network of threshold neurons, and these are timed cells already"
            )
        build = cache(lambda: given if tau is None else given.with_tau(tau))
    else:
        assert not isinstance(source, TimedNetwork)
        network, shape = _network(source, options, notes), activation or "logistic"
        simulating = in_time or timing or varied
        if tolerance is None:
            tolerance = band / 10 if simulating and gain is None else RIGHT_SIDE
        proof = judge_gain(network, shape, noise, tolerance, gain, seed, search=not simulating)
        build, logic = cache(partial(_smoothed, network, proof, shape, tau)), network.evaluate_batch
        if proof.gain is None or not (simulating or tau is not None):
            return AnalogResult(proof, build, notes=tuple(notes))
    cells, run, times, share = build(), None, None, None
    if in_time:
        stimuli = drive_of(cells, drive, duration, notes)
        run = transient(cells, stimuli, probe, whole(samples, "the number of samples", 2), band, progress)
    if timing or varied:
        cells.wiring.refuse_feedback("timing" if timing else "the yield")
        logic = logic or partial(_sides, cells)
        tried = _changes(cells, changes, seed) if timing else None
        times = time_changes(cells.wiring, logic, tried, band, progress) if tried else None
        if varied:
            critical = _slowest(tried, times) if changes is None else tried
            share = variation.measure(cells.wiring, logic, critical, deadline, progress)
    return AnalogResult(proof, build, run, times, share, tuple(notes))


def _below_half(value: float, what: str) -> float:
    if value >= 0.5:
        raise InputError(f"{what} must be below 0.5, or 0 and 1 would overlap; got {value:g}")
    return value


def _share(value: float | None, what: str) -> float:
    if (share := real(value or 0, what, 0)) > 1:
        raise InputError(f"{what} is a share of at most 1, such as 0.05 for 5%; got {share:g}")
    return share


def _check_needs(
    in_time: bool, varied: bool, probe: Sequence[str], tau_spread: float | None, deadline: float | None
) -> None:
    if isinstance(probe, str):
        raise InputError(f"probe must be a list of names, got the text {probe!r}")
    if probe and not in_time:
        raise InputError("--probe adds to the waveforms, and there are none without --drive or --duration")
    if tau_spread and deadline is None:
        raise InputError("a spread of τ matters only against a time; give --deadline")
    if deadline is not None:
        real(deadline, "the deadline", 0)
        if not varied:
            raise InputError("a deadline is for the yield; give --spread or --tau-spread")


def _network(source: Source, options: ReadOptions, notes: list[str]) -> Network:
    specification = load(source, **options)
    notes += specification.notes
    if specification.variant is not None:
        notes.append("these are not threshold neurons, so their exact lowering to such neurons is smoothed")
    if not specification.outputs and not specification.is_sequential:
        raise InputError("the source has no outputs")
    if not isinstance(specification.logic, Network):
        notes.append("this table is taken as a neuron for each row; `compile` it first for a smaller network")
    if specification.is_sequential:
        notes.append("each delay q is taken as a clocked latch: an input q and an output next(q)")
        return cut_delays(specification.network)
    return specification.network


def _smoothed(network: Network, proof: GainResult, shape: str, tau: Taus | None) -> TimedNetwork:
    if proof.gain is None:
        raise ThreshlogicError(proof.message)
    return TimedNetwork.from_network(network, proof.gain, 1.0 if tau is None else tau, shape)


def drive_of(cells: TimedNetwork, drive: Drivers | None, duration: float | None, notes: list[str]) -> Drive:
    stimuli = stimuli_in(drive, cells.inputs)
    if idle := [name for name in cells.inputs if name not in stimuli]:
        notes.append(
            f"nothing drives {listing(idle)}, so {'it stays' if len(idle) == 1 else 'they stay'} at 0"
        )
    end = None if duration is None else positive(duration, "the duration")
    return Drive.of([stimuli.get(name) or constant(0) for name in cells.inputs], end)


def _sides(cells: TimedNetwork, rows: Bits) -> Bits:
    """The logic of a network that was written as timed cells: the side of each output at rest."""
    middles = cells.wiring.levels(cells.wiring.outputs).mean(axis=0)
    return np.asarray(cells.evaluate_batch(rows) > middles, np.uint8)


def _changes(cells: TimedNetwork, changes: int | Sequence[str] | None, seed: int) -> Changes:
    if not cells.inputs:
        raise InputError("the network has no inputs to change")
    if isinstance(changes, Sequence):
        return given_changes([changes] if isinstance(changes, str) else changes, cells.inputs)
    count = None if changes is None else whole(changes, "the number of changes", 1, _MOST_CHANGES)
    return some_changes(cells.wiring, count, seed)


def _slowest(changes: Changes | None, times: Timing | None) -> Changes | None:
    if changes is None or times is None or len(changes.before) <= _CHANGES_PER_TRIAL:
        return changes
    settling = [np.inf if each.settling is None else each.settling for each in times.responses]
    chosen = np.argsort(settling, kind="stable")[-_CHANGES_PER_TRIAL:]
    return Changes(changes.before[chosen], changes.after[chosen])
