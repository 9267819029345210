"""Many random runs of both sides at once, with a bit for each run (see `logic.bits`)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.equivalence.patterns import Patterns, Simulator, simulate
from threshlogic.evidence.induction import tick_miter
from threshlogic.evidence.miter import Flat, rebuild
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.question import Question
from threshlogic.evidence.states import Run
from threshlogic.kernels import kernel
from threshlogic.logic.bits import random_columns
from threshlogic.network.neuron import FALSE, FIRST_INPUT
from threshlogic.network.simulation import simulate_columns

RUNS = 1024
ALL = (1 << RUNS) - 1
LARGE_TERMS = 2000  # a smaller machine is not worth loading numba for


class Moment(NamedTuple):
    state: list[int]  # after a tick
    alive: int  # the runs that go on
    failing: Run | None  # a run that has a fault on this tick


class Runner:
    def __init__(self, question: Question, pace: Pace) -> None:
        self._tick, self._pace = rebuild(tick_miter(question), pace), pace
        names = ["fault", "last", *map(str, range(len(question.delays)))]
        self._sinks = [self._tick.outputs.get(name, FALSE) for name in names]
        self._width, self.rng = len(question.inputs), np.random.default_rng(0)
        self.start = [delay.initial * ALL for delay in question.delays]
        large = self._tick.terms > LARGE_TERMS and self._tick.flat is not None
        self._simulator = Simulator(self._tick) if large else None
        self.work = 200 + 40 * self._width + self._tick.terms / (6 if large else 1)  # of a tick: see `Report`

    def runs(self, state: list[int], given: Sequence[list[int]] = ()) -> Iterator[Moment]:
        """Runs from some states, on some given inputs and then on random ones, until all have ended.

        In most runs, some inputs never change. A reset that came on every other tick would keep all shallow.
        """
        history, alive = [], ALL
        held = random_columns(self._width, RUNS, self.rng)
        frozen = [column & ALL >> RUNS // 4 for column in random_columns(self._width, RUNS, self.rng)]
        for tick in count():
            fresh = random_columns(self._width, RUNS, self.rng)
            mixed = [old & stays | new & ~stays for old, stays, new in zip(held, frozen, fresh)]
            history.append(given[tick] if tick < len(given) else mixed)
            fault, last, *state = self._step(state + history[-1])
            at = (fault & alive).bit_length() - 1
            alive &= ~last
            yield Moment(state, alive, [[c >> at & 1 for c in row] for row in history] if at >= 0 else None)
            if not alive:
                return

    def _step(self, columns: list[int]) -> list[int]:
        self._pace.check()
        if self._simulator is None:
            values = simulate_columns(self._tick, columns, RUNS)
            return [values[signal] for signal in self._sinks]
        data = bytearray().join([column.to_bytes(RUNS // 8, "little") for column in columns])
        words = np.frombuffer(data, np.int64).reshape(len(columns), RUNS // 64)
        sinks = np.empty((len(self._sinks), RUNS // 64), np.int64)
        self._pace.expect(self._tick.terms * RUNS)
        self._pace.run(
            _tick_runs, self._simulator.flat, self._simulator.patterns, words, np.array(self._sinks), sinks
        )
        return [int.from_bytes(row.tobytes(), "little") for row in sinks]


@kernel
def _tick_runs(
    flat: Flat,
    p: Patterns,
    words: NDArray[np.int64],
    signals: NDArray[np.int64],
    sinks: NDArray[np.int64],
    work: int,
) -> None:
    for word in range(words.shape[1]):
        for signal in range(FIRST_INPUT, flat.first):
            p.words[2 * signal] = words[signal - FIRST_INPUT, word]
            p.words[2 * signal + 1] = ~p.words[2 * signal]
        for signal in range(flat.first, len(flat.need)):
            simulate(flat, p, signal)
        for at in range(len(signals)):
            sinks[at, word] = p.words[2 * signals[at] if signals[at] != 1 else 1]
