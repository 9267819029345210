"""`train_response`: fit timed cells to waveforms."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from threshlogic.api.analog import drive_of
from threshlogic.arguments import check_choice, whole
from threshlogic.budget import Deadline, Progress, silent
from threshlogic.continuous import stored, waveforms
from threshlogic.continuous.files import (
    Drivers,
    FileName,
    Recording,
    listed,
    load_waveforms,
    output_format,
    timed_network_in,
)
from threshlogic.continuous.fitting import STAGES, Fit, Fitter
from threshlogic.continuous.plot import plot
from threshlogic.continuous.stimuli import Drive
from threshlogic.continuous.timed import Taus, TimedNetwork
from threshlogic.continuous.transient import shown_signals, transient
from threshlogic.continuous.waveforms import Waveforms
from threshlogic.errors import InputError
from threshlogic.formats.targets import write_atomically
from threshlogic.logic.names import listing


@dataclass(frozen=True, eq=False)
class ResponseResult(Fit):
    """The answer to `train_response`."""

    start: TimedNetwork
    targets: Waveforms
    notes: tuple[str, ...]
    _drive: Drive = field(repr=False)

    def waveforms(self) -> Waveforms:
        """What the trained network does under the same inputs."""
        return transient(self.network, self._drive, list(self.targets.signals), 1001, 0.1, silent).waveforms

    def save(self, path: FileName) -> None:
        """Write the trained network (.json), its waveforms (.csv) or their plot with the targets."""
        if (format := output_format(path, True)) == "json":
            data = stored.write(self.network)
        elif format == "csv":
            data = waveforms.write(self.waveforms())
        else:
            data = plot({"trained": self.waveforms(), "target": self.targets}, format, self.network.inputs)
        write_atomically(path, data)


def train_response(
    source: TimedNetwork | FileName,
    target: Recording,
    *,
    drive: Drivers | None = None,
    learn: Literal["both", "weights", "tau"] = "both",
    tau: Taus | None = None,
    attempts: int = 3,
    seed: int = 0,
    time_limit: float | None = None,
    progress: Progress = silent,
    format: str | None = None,
) -> ResponseResult:
    """Fit a timed network's weights and then its time constants to target waveforms.

    The source gives the wires and the values to start from, and `tau` may replace its τ. Columns of `target`
    that name cells or outputs are fitted. Those that name inputs drive them, unless `drive` does.
    If the error that is left does not look like noise, other starts are tried, up to `attempts` in all.
    """
    deadline, rng = Deadline(time_limit), np.random.default_rng(whole(seed, "the seed", 0))
    attempts = whole(attempts, "the number of attempts", 1)
    check_choice(learn, "what to learn", STAGES)
    if (network := timed_network_in(source, format)) is None:
        raise InputError(
            "learning in time starts from a file of timed cells; `analog SOURCE -o FILE.json` makes one"
        )
    network, recording = network.with_tau({} if tau is None else tau), load_waveforms(target)
    notes: list[str] = []
    signals = network.wiring.signal | shown_signals(network, ())
    signals = {name: signal for name, signal in signals.items() if signal >= network.wiring.first_cell}
    if not (columns := recording.matching(signals)):
        raise InputError(
            f"the target has {listing(recording.signals)}, and none is one of the cells {listing(signals)}"
        )
    if recording.times[0] < 0 or recording.times[-1] <= 0:
        raise InputError(
            "the target's times must not be negative, and must end above 0; "
            f"they run from {recording.times[0]:g} to {recording.times[-1]:g}"
        )
    stimuli = drive_of(network, [recording, *listed(drive)], float(recording.times[-1]), notes)
    targets = {signals[name]: values for name, values in columns.items()}
    fit = Fitter(network, stimuli, recording.times, targets, deadline).fit(learn, attempts, rng, progress)
    return ResponseResult(
        **vars(fit),
        start=network,
        targets=Waveforms(recording.times, columns),
        notes=tuple(notes),
        _drive=stimuli,
    )
