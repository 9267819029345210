"""Split the gates that no allowed neuron can be, into gates that one can."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import groupby

from threshlogic.constructions.circuit import Circuit
from threshlogic.constructions.splitting import wide_gate
from threshlogic.evidence.steps.cones import Gate, normal, peeled
from threshlogic.evidence.steps.sums import Cone
from threshlogic.network.gates import AND, OR
from threshlogic.network.limits import Limits
from threshlogic.synthesis.draft import Draft
from threshlogic.synthesis.hardware.gates import Gates

_MOST_ROUNDS = 8  # a round can make two fan-ins of a gate the same, which adds up their weights


def buildable(draft: Draft, gates: Gates) -> Draft:
    """The draft simplified, and with only gates that fit. Those of two inputs stay even if they do not."""
    draft = draft.simplified()
    for _ in range(_MOST_ROUNDS):
        if not (misfits := _misfits(draft, gates)):
            break
        circuit = Circuit(draft.flat, draft.levels[0].tolist())
        splitter = _Splitter(circuit, gates)
        for signal, old in misfits.items():
            gate = normal(old)
            leaves = list(dict.fromkeys(literal >> 1 for literal in (*gate.literals, *old.literals)))
            circuit.cones.append(Cone(2 * signal, new := splitter.split(gate), leaves))
            circuit.levels[signal] = circuit.level(new)
        draft = draft.after(circuit.stage())
    return draft


def _misfits(draft: Draft, gates: Gates) -> dict[int, Gate]:
    misfits = {}
    for signal, (fanins, weights, threshold) in enumerate(draft.flat.neurons(), draft.flat.first):
        magnitudes, need = tuple(map(abs, weights)), threshold - sum([w for w in weights if w < 0])
        if magnitudes not in ((1,), (1, 1)) and not gates.fits(magnitudes, need):
            misfits[signal] = Gate(tuple([2 * fanin for fanin in fanins]), weights, threshold)
    return misfits


class _Splitter:
    def __init__(self, circuit: Circuit, gates: Gates) -> None:
        self._circuit, self._gates = circuit, gates
        self.split = cache(self._split)

    def _split(self, gate: Gate) -> int:
        """The literal of a gate in normal form, by cases on its heaviest inputs."""
        literals, weights, need = gate
        if len(literals) < 2:
            return literals[0] if literals else int(need <= 0)
        if weights == (1, 1) or self._gates.fits(weights, need):
            return self._circuit.neuron(*gate)
        operations, rest = peeled(weights, need)
        if count := len(operations):
            result = self.split(normal(Gate(literals[count:], weights[count:], rest)))
            for operation, run in groupby(reversed(range(count)), operations.__getitem__):
                result = self._tree(operation, [result, *(literals[at] for at in run)])
            return result
        off, on = (self.split(normal(Gate(literals[1:], weights[1:], need - w))) for w in (0, weights[0]))
        if self._gates.fits((1, 1, 1), 2):
            return self._circuit.neuron((literals[0], off, on), (1, 1, 1), 2)  # off implies on
        return self._tree(OR, [off, self._tree(AND, [literals[0], on])])

    def _tree(self, operation: int, literals: Sequence[int]) -> int:
        """AND or OR, from gates as wide as fit, which take the earliest literals first."""
        width = 2
        while width < len(literals) and self._gates.fits((1,) * (width + 1), 1):
            width += 1
        return wide_gate(self._circuit, operation, literals, Limits(max_fanin=width))
