"""Close the gap between the best network known and a proved lower bound. It can be stopped at any moment."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from threshlogic.evidence.minimality import Absence, Case
from threshlogic.evidence.shapes import Shape, Task
from threshlogic.exact import annealing
from threshlogic.exact.attempt import Attempt, TooLarge, Unbounded
from threshlogic.exact.cubes import Decider
from threshlogic.exact.fitting import assemble, renumbered, trimmed
from threshlogic.logic.bits import rows_of
from threshlogic.logic.table import TruthTable
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron
from threshlogic.threshold.effort import Spent

_POLISH = 1_000  # the effort for a figure that only breaks ties
_GUESS = 50_000  # and for a network where nothing can be proved
_MOST_CELLS_TO_LIGHTEN = 64  # neurons times rows
_MOST_CELLS_TO_DESCEND = 256
_MOST_NEURONS_FROM_ABOVE = 12
_TRIAL_WEIGHT = 8  # a bound under which to look for networks where nothing can be proved
_FIRST_THOROUGH_ROUND = 16_000
_FIRST_ANNEALED_ROUND = 8_000  # a question that ends sooner does not wait for numba


class Minimiser:
    """Makes the first of some figures of `Metrics` least. The others break ties."""

    def __init__(
        self, table: TruthTable, limits: Limits, figures: Sequence[str], decider: Decider, seed: int = 0
    ) -> None:
        task = Task.of(table, limits)
        self.task, self.limits, self.figures = task, limits, figures
        self.at_least: float = min(1, task.floor) if figures[0] == "depth" else task.floor  # inf: no network
        self.proof: Absence | None = None  # of `at_least`, once that is more than a count of outputs
        self.optimisers: list[Callable[[], Network | None]] = []  # asked in turn as questions prove hard
        self._decider, self._rng = decider, np.random.default_rng(seed)
        self._shape, self._turns = Shape.of(0, limits), 0
        self._goal = task.ports, limits, figures
        self.best = decider.kept(task, self._goal)

    @property
    def upper(self) -> float:
        return self._rank(self.best)[0] if self.best else math.inf

    def offer(self, network: Network) -> None:
        network = trimmed(network, self.task)
        if self.limits.broken_by(network):
            return
        if self.best is None or self._rank(network) < self._rank(self.best):
            self.best = network
            self._decider.keep(self.task, self._goal, network)

    def run(self, enough: int | None = None) -> None:
        """Go on until the bounds meet, or are both on one side of `enough` neurons. Raises `Spent`."""
        if self._shape.max_fanin is None and self.upper > len(self.task.rows):
            self.offer(_by_rows(self.task))
        if not self.task.outputs:
            self.offer(assemble(self.task, [], []))
        if self.at_least == math.inf:
            return
        bounded = math.isfinite(self.task.most_neurons(self._shape))
        if bounded or self.figures[0] != "neurons":
            self.consult(1 if self.figures[0] == "neurons" else 2)
        if self.best is None and enough is None and bounded and not self._any_size(self._shape):
            self.at_least = math.inf
        try:
            if self.figures[0] != "neurons":
                self._bisect()
            elif self.at_least < self.upper:
                self._ascend(enough)
        except Unbounded:
            self._guess(enough)
            if self.at_least < self.upper > (enough or 0):
                raise

    def _guess(self, enough: int | None) -> None:
        """Look among networks with small weights. That there is none proves nothing."""
        weight = min(self._shape.max_weight or _TRIAL_WEIGHT, _TRIAL_WEIGHT)
        most = len(self.best.neurons) - 1 if self.best else _MOST_NEURONS_FROM_ABOVE
        least = int(self.at_least) if self.figures[0] == "neurons" else self.task.floor
        for neurons in range(least, min(most, enough or most) + 1):
            if self._try(self._shape._replace(neurons=neurons, max_weight=weight), _GUESS):
                return

    def descend(self, units: int) -> None:
        """Spend a little on each next smaller network, short of the question that `run` was working on."""
        while self.figures[0] == "neurons" and self.at_least + 1 < self.upper:
            neurons = self.upper - 1
            if neurons * len(self.task.rows) > _MOST_CELLS_TO_DESCEND:
                return
            if not self._try(self._shape._replace(neurons=int(neurons)), units):
                return

    def polish(self, units: int = _POLISH) -> None:
        """Spend a little on the figures that break ties. This proves nothing."""
        if self.best is None or self.figures[0] not in ("neurons", "depth"):
            return
        with suppress(Spent):
            unread = self._spare_rails(units)
            while True:
                neurons, depth = self.best.metrics[:2]
                neurons, depth = (
                    (neurons, depth - 1) if self.figures[0] == "neurons" else (neurons - 1, depth)
                )
                shape = self._shape._replace(neurons=neurons, max_depth=depth)
                if not (depth > 0 and self.task.floor <= neurons and self._try(shape, units, unread)):
                    break
            metrics = self.best.metrics
            shape = self._shape._replace(neurons=metrics.neurons, max_depth=metrics.depth)
            if metrics.neurons * len(self.task.rows) <= _MOST_CELLS_TO_LIGHTEN:
                weights = range(1, min(metrics.max_weight, _TRIAL_WEIGHT))
                any(self._try(shape._replace(max_weight=w), units // 2, unread) for w in weights)

    def _spare_rails(self, units: int) -> list[int]:
        """Try to do without the rail of each input that turns no output off. Returns the unread rails."""
        task, half = self.task, self.task.width // 2
        if not (task.railed and self.best):
            return []
        rails = {i: task.ports[task.inputs[i]] for i in range(half, task.width)}
        cube = task.table.values.reshape(-1, *[2] * len(task.table.inputs))
        for i, name in rails.items():
            off, on = (cube.take(bit, 1 + task.inputs[i - half]) for bit in (0, 1))
            if name in self.best.inputs and not ((off == 1) & (on == 0)).any():
                shape = self._shape._replace(neurons=len(self.best.neurons))
                self._try(shape, units, [i, *(k for k in rails if rails[k] not in self.best.inputs)])
        return [i for i in rails if rails[i] not in self.best.inputs]

    def consult(self, turns: int = 1) -> None:
        """Ask the first few optimisers for a network, where that has not been done."""
        while self._turns < min(turns, len(self.optimisers)):
            self._turns += 1
            if network := self.optimisers[self._turns - 1]():
                self.offer(network)

    def _rank(self, network: Network) -> list[int]:
        """Fewer rails break a tie first."""
        first, *others = (getattr(network.metrics, figure) for figure in self.figures)
        return [first, len(network.inputs), *others]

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
        self.consult(1 + (units >= _FIRST_THOROUGH_ROUND))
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
                return self.upper <= shape.neurons
        return False

    def _try(self, shape: Shape, units: int, unread: Sequence[int] = ()) -> bool:
        """Whether a little effort finds a better network of some shape."""
        before, pace = self.best, self._decider.pace
        if shape.neurons <= _MOST_NEURONS_FROM_ABOVE:
            with (
                suppress(TooLarge),
                Attempt(self.task, shape, pace, mirrors=not unread, prove=False) as attempt,
            ):
                attempt.leave_unread(unread)
                if self._decider.advance(attempt, units) and attempt.network:
                    self.offer(attempt.network)
        return self.best is not before

    def _bisect(self) -> None:
        figure = self.figures[0]
        if self.best is None and self.at_least < math.inf and not self._offer_any(self._shape):
            self.at_least = math.inf
        if self.at_least == 0 < self.upper:  # outputs that equal inputs may yet need neurons
            answer = self._decider.decide(self.task, self._shape)
            if isinstance(answer, Network):
                self.offer(answer)
            else:
                self.at_least, self.proof = 1, Absence(self.task, self._shape, answer)
        while self.at_least < self.upper:
            bound = int(self.at_least + self.upper - 1) // 2
            self._decider.progress(f"is there a network with {figure} {bound}?", self.at_least / self.upper)
            shape = self._shape._replace(**{f"max_{figure}": bound})  # type: ignore[arg-type]
            if not (self._any_size(shape) if figure == "depth" else self._offer_any(shape)):
                self.at_least = bound + 1

    def _offer_any(self, shape: Shape) -> bool:
        if network := self._any(self.task, shape):
            self.offer(network)
        return network is not None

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

    def _any_size(self, shape: Shape) -> bool:
        """Offer a network within the limits. Sharing cannot help to meet plain ones, so outputs go singly."""
        if not shape.is_plain:
            return self._offer_any(shape)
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
