"""Turn each neuron's values on some rows into the smallest weights that give them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from threshlogic.evidence.shapes import Task
from threshlogic.logic.bits import Bits, rows_of
from threshlogic.network.composition import cone
from threshlogic.network.limits import Limits
from threshlogic.network.metrics import fanouts
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.threshold.branching import Relaxation
from threshlogic.threshold.effort import Effort, Spent
from threshlogic.threshold.problem import Problem
from threshlogic.threshold.single import Separable, solve

_POLISH = 100


class Sketch(NamedTuple):
    """A network without weights."""

    signals: Bits  # (rows, inputs + neurons)
    fanins: Sequence[Sequence[int]]  # the columns of `signals` that each neuron may read
    drivers: Sequence[int]  # the neuron of each output of the task; an input counts back from the first

    def _problem(self, j: int) -> Problem:
        fanins = self.fanins[j]
        problem = Problem(len(fanins), range(len(fanins)))
        problem.add_rows(self.signals[:, fanins], self.signals[:, j - len(self.fanins)])
        return problem

    def witness(self, j: int, effort: Effort) -> dict[int, int] | None:
        """Why no weights at all suit a neuron: the counts of a `Balance`, by place in `signals`."""
        witness = Relaxation.of(self._problem(j)).solve(effort)
        if witness is None:
            return None
        seen = self.signals[:, [*self.fanins[j], j - len(self.fanins)]] + np.uint8(ord("0"))
        place = {line.tobytes().decode(): at for at, line in enumerate(seen)}
        counts = {place[row + "1"]: count for row, count in witness.true_counts.items()}
        return counts | {place[row + "0"]: -count for row, count in witness.false_counts.items()}

    def neuron(self, j: int, max_weight: int | None, effort: Effort, least: bool = False) -> Neuron | None:
        """A neuron over the columns of `signals`. Its weights are small, and with `least` the smallest."""
        found = solve(self._problem(j), Limits(max_weight=max_weight), effort, None if least else _POLISH)
        if found.verdict is Separable.UNKNOWN or (least and found.weights and not found.minimal):
            raise Spent
        if found.verdict is Separable.NO:
            return None
        terms = {fanin: weight for fanin, weight in zip(self.fanins[j], found.weights) if weight}
        return Neuron(tuple(terms), tuple(terms.values()), found.threshold)


def simulate(task: Task, neurons: Sequence[Neuron]) -> Bits:
    """The (rows, inputs + neurons) signals on the rows that matter."""
    signals = np.zeros((len(task.rows), task.width + len(neurons)), np.uint8)
    signals[:, : task.width] = rows_of(task.rows, task.width)
    for signal, (fanins, weights, threshold) in enumerate(neurons, task.width):
        exact = np.int64 if sum(map(abs, weights)) < 1 << 62 else object
        signals[:, signal] = signals[:, list(fanins)] @ np.array(weights, exact) >= threshold
    return signals


def assemble(task: Task, neurons: Sequence[Neuron], drivers: Sequence[int]) -> Network:
    """The network for the task's whole table, given neurons over the task's own signals."""
    first = FIRST_INPUT + len(task.ports)
    signal = [*(FIRST_INPUT + i for i in task.inputs), *range(first, first + len(neurons))]
    sinks = task.free | {output: signal[task.width + j] for output, j in zip(task.outputs, drivers)}
    outputs = {name: sinks[output] for output, name in enumerate(task.table.outputs)}
    return Network(task.ports, renumbered(neurons, signal), outputs)


def trimmed(network: Network, task: Task) -> Network:
    """Without the neurons that reach no output, and the rails that nothing reads."""
    return with_ports(cone(network, *network.outputs), task)


def with_ports(network: Network, task: Task) -> Network:
    """With all of the table's inputs, and then the rails that are read."""
    read = {name for name, readers in zip(network.inputs, fanouts(network)[FIRST_INPUT:]) if readers}
    ports = [name for name in task.ports if name in read or name in task.table.inputs]
    place, first = {name: at for at, name in enumerate(ports, FIRST_INPUT)}, FIRST_INPUT + len(ports)
    signal = [
        0,
        1,
        *(place.get(name, 0) for name in network.inputs),
        *range(first, first + len(network.neurons)),
    ]
    outputs = {name: signal[sink] for name, sink in network.outputs.items()}
    return Network(ports, renumbered(network.neurons, signal), outputs)


def renumbered(neurons: Sequence[Neuron], signal: Sequence[int]) -> list[Neuron]:
    return [neuron._replace(fanins=tuple([signal[i] for i in neuron.fanins])) for neuron in neurons]


def lightened(network: Network) -> Network:
    """With hidden neurons inverted wherever that brings thresholds nearer to zero."""
    neurons, first = list(network.neurons), network.first_neuron
    for signal in sorted(set(range(first, network.signal_count)) - set(network.sinks)):
        trial = [with_inverted(neuron, signal) for neuron in neurons]
        trial[signal - first] = trial[signal - first].complement()
        neurons = min(neurons, trial, key=lambda choice: sum(neuron.weight_sum for neuron in choice))
    return Network(network.inputs, neurons, network.outputs)


def with_inverted(neuron: Neuron, signal: int) -> Neuron:
    """The neuron that does the same once a signal has been inverted."""
    if signal not in neuron.fanins:
        return neuron
    weights, at = list(neuron.weights), neuron.fanins.index(signal)
    weights[at] = -weights[at]
    return Neuron(neuron.fanins, tuple(weights), neuron.threshold + weights[at])
