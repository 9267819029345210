"""Close the gap between the best network known and a proved lower bound. It can be stopped at any moment."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from threshlogic.evidence.minimality import Absence, Case
from threshlogic.evidence.shapes import Shape, Task
from threshlogic.exact import annealing
from threshlogic.exact.attempt import Attempt, TooLarge
from threshlogic.exact.cubes import Decider
from threshlogic.exact.fitting import assemble, renumbered, trimmed
from threshlogic.logic.bits import rows_of
from threshlogic.logic.table import TruthTable
from threshlogic.network.limits import Limits
from threshlogic.network.metrics import Metrics
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron
from threshlogic.threshold.effort import Spent

_POLISH = 1_000  # the effort for a figure that only breaks ties
_MOST_CELLS_TO_LIGHTEN = 64  # neurons times rows
_MOST_NEURONS_FROM_ABOVE = 12
_FIRST_ANNEALED_ROUND = 8_000  # a question that ends sooner does not wait for numba


class Minimiser:
    """Makes the first of some figures of `Metrics` least. The others break ties."""

    def __init__(
        self, task: Task, limits: Limits, figures: Sequence[str], decider: Decider, seed: int = 0
    ) -> None:
        self.task, self.limits, self.figures = task, limits, figures
        self.best: Network | None = None
        self.at_least: float = min(1, task.floor) if figures[0] == "depth" else task.floor  # inf: no network
        self.proof: Absence | None = None  # of `at_least`, once that is more than a count of outputs
        self.optimiser: Callable[[], Network | None] | None = None  # asked once a question proves hard
        self._decider, self._rng = decider, np.random.default_rng(seed)
        self._shape = Shape(0, limits.max_fanin, limits.max_weight, limits.max_depth)

    @property
    def upper(self) -> float:
        return self._rank(self.best.metrics)[0] if self.best else math.inf

    def offer(self, network: Network) -> None:
        network = trimmed(network)
        if self.limits.violations(network.metrics):
            return
        if self.best is None or self._rank(network.metrics) < self._rank(self.best.metrics):
            self.best = network

    def run(self, enough: int | None = None) -> None:
        """Go on until the bounds meet, or are both on one side of `enough` neurons. Raises `Spent`."""
        if self.limits.max_fanin is None and self.upper > len(self.task.rows):
            self.offer(_by_rows(self.task))
        if not self.task.outputs:
            self.offer(assemble(self.task, [], []))
        bounded = math.isfinite(self.task.most_neurons(self._shape))
        if bounded or self.figures[0] != "neurons":
            self.consult()
        if self.best is None and enough is None and bounded and not self._output_by_output(self._shape):
            self.at_least = math.inf
        if self.figures[0] != "neurons":
            self._bisect()
        elif self.at_least < self.upper:
            self._ascend(enough)

    def polish(self, units: int = _POLISH) -> None:
        """Spend a little on the figures that break ties. This proves nothing."""
        if self.best is None or self.figures[0] not in ("neurons", "depth"):
            return
        with suppress(Spent):
            while True:
                neurons, depth = self.best.metrics[:2]
                neurons, depth = (
                    (neurons, depth - 1) if self.figures[0] == "neurons" else (neurons - 1, depth)
                )
                shape = self._shape._replace(neurons=neurons, max_depth=depth)
                if not (depth > 0 and self.task.floor <= neurons and self._try(shape, units)):
                    break
            metrics = self.best.metrics
            shape = self._shape._replace(neurons=metrics.neurons, max_depth=metrics.depth)
            if metrics.neurons * len(self.task.rows) <= _MOST_CELLS_TO_LIGHTEN:
                any(self._try(shape._replace(max_weight=w), units // 2) for w in range(1, metrics.max_weight))

    def consult(self) -> None:
        """Ask the optimiser for a network, if that has not been done."""
        optimiser, self.optimiser = self.optimiser, None
        if optimiser and (network := optimiser()):
            self.offer(network)

    def _rank(self, metrics: Metrics) -> list[int]:
        return [getattr(metrics, figure) for figure in self.figures]

    def _ascend(self, enough: int | None) -> None:
        task, cases = self.task, list[Case]()
        while self.at_least < self.upper and (enough is None or self.at_least <= enough < self.upper):
            shape = self._shape._replace(neurons=int(self.at_least))
            self._decider.progress(f"is there a network with {shape.describe()}?", self.at_least / self.upper)
            answer = self._decider.decide(task, shape, lambda units: self._from_above(units, enough))
            if isinstance(answer, Network):
                self.offer(answer)
            else:
                cases = cases + answer
                self.proof = Absence(task, shape, cases)
                self.at_least = shape.neurons + 1 if shape.neurons < task.most_neurons(shape) else math.inf

    def _from_above(self, units: int, enough: int | None) -> Network | None:
        """Look for a smaller network than the best. Returns one that ends the search."""
        self.consult()
        while self.at_least < self.upper > (enough or 0):
            neurons = min(self.upper - 1, enough or math.inf)
            if not (
                math.isfinite(neurons) and self._shrink(self._shape._replace(neurons=int(neurons)), units)
            ):
                return None
        return self.best

    def _shrink(self, shape: Shape, units: int) -> bool:
        decider = self._decider
        if self.at_least < shape.neurons <= _MOST_NEURONS_FROM_ABOVE and self._try(shape, units // 4):
            return True
        if units >= _FIRST_ANNEALED_ROUND and annealing.suits(self.task, shape):
            with suppress(Spent):
                effort = decider.effort.part(units // 2)
                self.offer(annealing.anneal(self.task, shape, self._rng, effort, decider.pace))
                return True
        return False

    def _try(self, shape: Shape, units: int) -> bool:
        if shape.neurons > _MOST_NEURONS_FROM_ABOVE:
            return False
        with suppress(TooLarge), Attempt(self.task, shape, self._decider.pace, prove=False) as attempt:
            if self._decider.advance(attempt, units) and attempt.network:
                self.offer(attempt.network)
                return True
        return False

    def _bisect(self) -> None:
        figure = self.figures[0]
        if self.best is None and self.at_least < math.inf:
            first = self._any(self.task, self._shape)
            assert first, "only limits that bound the number of neurons can be impossible"
            self.offer(first)
        while self.at_least < self.upper:
            bound = int(self.at_least + self.upper - 1) // 2
            self._decider.progress(f"is there a network with {figure} {bound}?", self.at_least / self.upper)
            shape = self._shape._replace(**{f"max_{figure}": bound})  # type: ignore[arg-type]
            if figure == "depth":
                found = self._output_by_output(shape)
            elif found := bool(network := self._any(self.task, shape)):
                assert network
                self.offer(network)
            if not found:
                self.at_least = bound + 1

    def _any(self, task: Task, shape: Shape) -> Network | None:
        """A network of any size within a shape's limits. With None, `proof` shows that there is none."""
        cases, neurons, most = list[Case](), task.floor, task.most_neurons(shape)
        while neurons <= max(most, task.floor):
            answer = self._decider.decide(task, shape._replace(neurons=neurons))
            if isinstance(answer, Network):
                return answer
            cases, neurons = cases + answer, neurons + 1
        self.proof = Absence(task, shape._replace(neurons=neurons - 1), cases)
        return None

    def _output_by_output(self, shape: Shape) -> bool:
        """Offer a network within limits on depth, fan-in and weight. Sharing cannot help to meet those."""
        if shape.max_fanin is None and shape.max_depth != 1:
            self.offer(_by_rows(self.task))
            return True
        table, neurons, sinks = self.task.table, list[Neuron](), dict(self.task.free)
        for output in self.task.outputs:
            alone = Task.of(TruthTable(table.inputs, (table.outputs[output],), table.values[[output]]))
            if (part := self._any(alone, shape)) is None:
                return False
            first, shift = part.first_neuron, len(neurons)
            neurons += renumbered(
                part.neurons, [*range(first), *range(first + shift, part.signal_count + shift)]
            )
            sinks[output] = part.sinks[0] + shift
        self.offer(Network(table.inputs, neurons, {name: sinks[i] for i, name in enumerate(table.outputs)}))
        return True


def _by_rows(task: Task) -> Network:
    """Depth 2 and weights of 1: a neuron for each true row, and an OR for each output."""
    rows = np.flatnonzero((task.values == 1).any(axis=0))
    neurons = [
        Neuron(tuple(range(task.width)), tuple([2 * bit - 1 for bit in bits]), sum(bits))
        for bits in rows_of(rows, task.width).tolist()
    ]
    for values in task.values[:, rows]:
        fanins = tuple((task.width + np.flatnonzero(values == 1)).tolist())
        neurons.append(Neuron(fanins, (1,) * len(fanins), 1))
    return assemble(task, neurons, range(len(rows), len(neurons)))
