"""Rebuild tests for equality: several pairs of bits agree when, as numbers, neither is the greater.

That takes two neurons for as many pairs as fit in one, in place of an XOR for each pair.
"""

from __future__ import annotations

from threshlogic.constructions.circuit import Circuit
from threshlogic.constructions.splitting import wide_gate
from threshlogic.evidence.steps.cones import normal
from threshlogic.evidence.steps.sums import Cone
from threshlogic.network.gates import AND
from threshlogic.network.limits import Limits
from threshlogic.synthesis.sums.cells import Cell, Cover

_MOST_PAIRS = 24  # in one neuron, so that the engine can still work on its weights


def add_equalities(circuit: Circuit, cover: Cover, xors: list[Cell], limits: Limits) -> None:
    """Claim each tree of ANDs that reads some of these two-input sums, which nothing else reads."""
    most = min(
        (limits.max_fanin or 2 * _MOST_PAIRS) // 2, (limits.max_weight or 1 << _MOST_PAIRS).bit_length()
    )
    agreeing: dict[int, tuple[int, int]] = {}  # for a literal, the two literals that agree when it holds
    for cell in xors:
        if cover.uses[cell.sum >> 1] == 1:
            left, right = cell.inputs
            agreeing |= {cell.sum ^ 1: (left, right), cell.sum: (left, right ^ 1)}
    if most < 2 or not agreeing:
        return
    for root, factors in _and_trees(circuit, cover).items():
        pairs = sorted(
            (agreeing[x] for x in factors if x in agreeing), key=lambda x: max(map(circuit.level, x))
        )
        if len(pairs) < 3:
            continue
        tests = [x for x in factors if x not in agreeing]
        leaves = [literal >> 1 for pair in pairs for literal in pair] + [literal >> 1 for literal in tests]
        if len(set(leaves)) < len(leaves):
            continue
        for at in range(0, len(pairs), min(most, _MOST_PAIRS)):
            group = pairs[at : at + min(most, _MOST_PAIRS)]
            weights = [sign << place for place in range(len(group)) for sign in (1, -1)]
            literals = [literal for pair in group for literal in pair]
            tests += [circuit.neuron(literals, [sign * w for w in weights], 0) for sign in (1, -1)]
        circuit.claim(Cone(root, wide_gate(circuit, AND, tests, limits), leaves))


def _and_trees(circuit: Circuit, cover: Cover) -> dict[int, list[int]]:
    """The factors of each literal that is the root of a tree of plain ANDs."""
    trees: dict[int, list[int]] = {}
    for signal in reversed(cover.gates):
        gate = circuit.gate(signal)
        assert gate is not None
        literals, weights, need = normal(gate)
        if len(literals) == len(gate.literals) and set(weights) == {1} and need in (1, len(weights)):
            flip = int(need == 1)
            parts = [
                trees.pop(x, [x]) if cover.uses[x >> 1] == 1 else [x] for x in (y ^ flip for y in literals)
            ]
            factors = trees[2 * signal + flip] = max(parts, key=len)
            factors += [literal for part in parts if part is not factors for literal in part]
    return trees
