"""The answers that `separable` gives for threshold neurons."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from threshlogic.errors import InputError
from threshlogic.evidence.separability import Witness
from threshlogic.logic.table import TruthTable
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.threshold.single import Separable, voting_game


@dataclass(frozen=True)
class Decided:
    """A verdict on one neuron of any kind. It is true if that is yes."""

    verdict: Separable

    @property
    def separable(self) -> bool | None:
        return None if self.verdict is Separable.UNKNOWN else self.verdict is Separable.YES

    def __bool__(self) -> bool:
        return self.verdict is Separable.YES


@dataclass(frozen=True)
class OutputSeparability(Decided):
    """The answer for one output. Weights are None unless it is yes."""

    weights: Mapping[str, int] | None
    threshold: int | None
    minimal: bool  # whether the weights are proved to be the smallest
    witness: Witness | None  # None for a no that is due to the limits alone
    proved: tuple[str, ...]  # what the checker confirmed about neurons that do not exist

    @property
    def neuron(self) -> Neuron | None:
        """The neuron, over the signals of the inputs."""
        if self.weights is None or self.threshold is None:
            return None
        terms = {signal: weight for signal, weight in enumerate(self.weights.values(), FIRST_INPUT) if weight}
        return Neuron(tuple(terms), tuple(terms.values()), self.threshold)

    @property
    def voting_game(self) -> str | None:
        if self.weights is None or self.threshold is None:
            return None
        return voting_game(self.weights.values(), self.threshold)


@dataclass(frozen=True)
class Separability(OutputSeparability):
    """The answers for all outputs.

    The inherited fields are those of the output that settles the verdict: the first no, else the
    first unknown, else the first output.
    """

    output: str  # the name of that output
    inputs: tuple[str, ...]
    outputs: Mapping[str, OutputSeparability]
    notes: tuple[str, ...]
    _table: TruthTable | None = field(default=None, repr=False, compare=False)  # of 2 or 3 inputs

    @property
    def network(self) -> Network:
        """A neuron for each output that has one."""
        return network_of(self.inputs, self.outputs)

    def cube(self) -> str:
        """An SVG of each output's square or cube, with its line, plane or witness."""
        from threshlogic.pictures.cube import Panel, cube

        if self._table is None:
            raise InputError(f"a cube shows 2 or 3 inputs, and this source has {len(self.inputs)}")
        panels = [
            Panel(name, values, one.neuron, (w.true_counts, w.false_counts) if (w := one.witness) else None)
            for (name, one), values in zip(self.outputs.items(), self._table.values.tolist())
        ]
        return cube(self.inputs, panels)

    def _repr_html_(self) -> str:
        from threshlogic.pictures.cube import MOST_CUBES
        from threshlogic.pictures.notebook import answers_html, image

        settled = all(one.neuron or one.witness for one in self.outputs.values())
        if self._table and settled and len(self.outputs) <= MOST_CUBES:
            return image(self.cube(), f"separable: {self.verdict}")
        return answers_html(
            self.inputs, [(k, v.verdict, v.neuron, v.proved) for k, v in self.outputs.items()]
        )


def network_of(inputs: tuple[str, ...], answers: Mapping[str, OutputSeparability]) -> Network:
    neurons = {name: neuron for name, answer in answers.items() if (neuron := answer.neuron)}
    signals = {name: signal for signal, name in enumerate(neurons, FIRST_INPUT + len(inputs))}
    return Network(inputs, neurons.values(), signals)
