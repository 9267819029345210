"""Set up a walk from a network, run it, and read its best network back."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from threshlogic.logic.table import DONT_CARE
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, TRUE
from threshlogic.synthesis.draft import Job
from threshlogic.synthesis.engine.chance import MODULUS
from threshlogic.synthesis.tables.board import MAX_TOTAL, NONE, Board, State, Wiring
from threshlogic.synthesis.tables.retrain import new_lesson
from threshlogic.synthesis.tables.rows import Task
from threshlogic.synthesis.tables.walk import BASE_PENALTY, walk_over_rows

_STRIDE = 50_000_000  # the kernel returns after so many ticks, so that a deadline is noticed
_USUAL_WEIGHT = 255
_WIDEST = 256
_LANES = 32
_MOST_CELLS = 1 << 24  # signals times rows
_MOST_NEURONS = 4000


def most_neurons(task: Task) -> int:
    """The largest network that a walk has memory for."""
    signals = _MOST_CELLS // max(task.rows, 1)
    return min(_MOST_NEURONS, signals - len(task.inputs)) if len(task.outputs) < signals else 0


class Walker:
    """A walk from a network that need not be right, with room for so many neurons."""

    def __init__(self, task: Task, start: Network, room: int, job: Job, rng: np.random.Generator) -> None:
        self._task, self._job, limits = task, job, job.limits
        first, signals = start.first_neuron, start.first_neuron + max(room, len(start.neurons))
        widest = min(limits.max_fanin or signals, signals, max(_WIDEST, start.metrics.max_fanin))
        heaviest = min(max(start.metrics.max_weight, _USUAL_WEIGHT), limits.max_weight or MAX_TOTAL)
        heaviest = min(heaviest, MAX_TOTAL // 4)
        self._net, self._best = (_wiring(start, signals, widest, heaviest) for _ in range(2))
        self._board = _board(task, signals)
        self._lesson = new_lesson(len(self._board.value), task.rows, heaviest)
        self.state = state = State.new(for_compiled=job.use_numba)
        state.dice.state = int(rng.integers(1, MODULUS))
        state.first, state.signals, state.banned = first, start.signal_count, NONE
        state.max_weight, state.max_depth = heaviest, limits.max_depth or 0
        state.lanes = _LANES if job.use_numba else 1
        self.finished = not start.neurons

    def run(self, ticks: int) -> None:
        end, walk = self.state.ticks + ticks, self._job.kernel(walk_over_rows)
        while self.state.ticks < end and not self.finished and not self._job.deadline.passed:
            until = min(end, self.state.ticks + _STRIDE)
            self.finished = not walk(self.state, self._net, self._best, self._board, self._lesson, until)

    @property
    def network(self) -> Network | None:
        """The smallest right network so far."""
        if not self.state.saved:
            return None
        (builder, inputs), net = self._task.builder(), self._best
        literals = dict(enumerate([0, 1, *inputs]))
        for neuron in net.order[self.state.first : self.state.saved].tolist():
            sources, weights = (
                array[neuron, : net.size[neuron]].tolist() for array in (net.source, net.weight)
            )
            literals[neuron] = builder.neuron(
                map(literals.__getitem__, sources), weights, int(net.threshold[neuron])
            )
        return self._task.built(builder, [literals[sink] for sink in net.sink.tolist()])


def _wiring(network: Network, signals: int, widest: int, heaviest: int) -> Wiring:
    """The network's neurons, each cut down and scaled to fit, even if that changes what it computes."""
    size, threshold = np.zeros((2, signals), np.int64)
    source, weight = np.zeros((2, signals, widest), np.int16)
    for signal, neuron in enumerate(network.neurons, network.first_neuron):
        terms = sorted(zip(neuron.fanins, neuron.weights), key=lambda term: -abs(term[1]))[:widest]
        magnitudes = [abs(w) for _, w in terms]
        excess = max(Fraction(max([heaviest, *magnitudes]), heaviest), Fraction(sum(magnitudes), MAX_TOTAL))
        if excess > 1:
            terms = [(fanin, int(w / excess)) for fanin, w in terms if abs(w) >= excess]
        size[signal] = len(terms)
        threshold[signal] = max(-MAX_TOTAL, min(MAX_TOTAL + 1, round(neuron.threshold / excess)))
        source[signal, : len(terms)], weight[signal, : len(terms)] = np.reshape(terms, (-1, 2)).T
    return Wiring(size, source, weight, threshold, np.arange(signals), np.array(network.sinks, np.int64))


def _board(task: Task, signals: int) -> Board:
    value = np.zeros((-(-signals // _LANES) * _LANES, task.rows), np.uint8)
    value[TRUE], value[FIRST_INPUT : FIRST_INPUT + len(task.inputs)] = 1, task.bits
    margin, flipped = np.zeros((2, signals, task.rows), np.int16)
    cone, members, level, height = np.zeros((4, signals), np.int64)
    return Board(
        value=value,
        by_row=value.T.copy(),
        margin=margin,
        penalty=np.where(task.wanted == DONT_CARE, 0, 2 * task.wanted.astype(np.int16) - 1)
        * np.int16(BASE_PENALTY),
        wrong=np.zeros(task.wanted.size, np.int32),
        place=np.full(task.wanted.size, NONE, np.int32),
        cone=cone,
        members=members,
        change=np.zeros((signals, task.rows), np.int8),
        flipped=flipped,
        gain=np.zeros(task.rows, np.int32),
        rows=np.zeros(task.rows, np.uint32),
        level=level,
        height=height,
    )
