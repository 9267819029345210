"""Bring every neuron within the limits on fan-in and weight.

A narrow neuron first gets its least weights. One that still does not fit is split by cases or
becomes a tree of counters, whichever is smaller. Counters need a fan-in of 4 and a weight of 2, so
under lower limits a second round splits their neurons by cases.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from threshlogic.budget import Deadline
from threshlogic.constructions.circuit import Circuit
from threshlogic.constructions.splitting import by_cases, by_counting, fits
from threshlogic.errors import InputError
from threshlogic.evidence.steps.cones import Gate, normal, peeled
from threshlogic.evidence.steps.flat import OPAQUE, Flat
from threshlogic.evidence.steps.sums import Cone
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.network.specification import Specification
from threshlogic.synthesis.draft import Draft, Job

_NARROW = 12  # the most inputs for which cases and least weights are tried
_ALWAYS_CASES = 4
_SHRINK_EFFORT = 300


def legalised(draft: Draft) -> Draft:
    """The draft with every neuron within its job's limits; the same object if it already is."""
    limits = draft.job.limits
    while signals := _illegal(draft.flat, limits):
        circuit = Circuit(draft.flat, draft.levels[0].tolist())
        for signal in signals:
            _replace(circuit, signal, limits, due_level(draft.job, int(draft.levels[1][signal])))
        draft = draft.after(circuit.stage())
    return draft


def due_level(job: Job, levels_after: int) -> int | None:
    """The level by which a signal is wanted, or None if depth does not matter."""
    if job.objective == "depth":
        return 0
    return job.limits.max_depth and job.limits.max_depth - levels_after


def _illegal(flat: Flat, limits: Limits) -> list[int]:
    net = flat.arrays
    illegal = net.fanin_count > (limits.max_fanin or len(net.source))
    if limits.max_weight is not None:
        heavy = np.flatnonzero(np.abs(net.weight) > min(limits.max_weight, OPAQUE))
        illegal[np.searchsorted(net.start, heavy, side="right") - 1] = True
        for signal in np.flatnonzero(net.threshold >= OPAQUE):
            weights = flat.huge[net.threshold[signal] - OPAQUE][0]
            illegal[signal] |= max(map(abs, weights), default=0) > limits.max_weight
    return [int(signal) for signal in np.flatnonzero(illegal)]


def _replace(circuit: Circuit, signal: int, limits: Limits, due: int | None) -> None:
    old = circuit.gate(signal)
    assert old is not None
    gate = normal(old)
    leaves = list(dict.fromkeys(literal >> 1 for literal in (*gate.literals, *old.literals)))
    if fits(gate, limits):
        circuit.cones.append(Cone(2 * signal, circuit.neuron(*gate), ()))
        return
    if limits.max_fanin == 1:
        raise InputError("a fan-in of 1 cannot combine inputs; max_fanin must be at least 2")
    if not fits(gate._replace(literals=()), limits) and len(gate.literals) <= _NARROW:
        gate = normal(Gate(gate.literals, *_least_weights(gate.weights, gate.threshold)))
    if _prefers_cases(gate.weights, gate.threshold, limits):
        new = by_cases(circuit, gate, limits)
        circuit.cones.append(Cone(2 * signal, new, leaves))
    else:
        whole, new = by_counting(circuit, gate, limits, due)
        circuit.cones.append(Cone(2 * signal, whole, leaves if len(leaves) <= _NARROW else ()))
    circuit.levels[signal] = circuit.level(new)


def _alone(weights: tuple[int, ...], threshold: int) -> Network:
    inputs = range(FIRST_INPUT, FIRST_INPUT + len(weights))
    return Network([f"x{i}" for i in inputs], [Neuron(tuple(inputs), weights, threshold)], {"f": inputs.stop})


@lru_cache(maxsize=1 << 12)
def _least_weights(weights: tuple[int, ...], threshold: int) -> tuple[tuple[int, ...], int]:
    if max(weights) <= 2:
        return weights, threshold
    from threshlogic.threshold.single import find_neuron

    found = find_neuron(Specification(_alone(weights, threshold)), 0, Limits(), Deadline(), _SHRINK_EFFORT)
    return (found.weights, found.threshold) if found.weights else (weights, threshold)


@lru_cache(maxsize=1 << 12)
def _prefers_cases(weights: tuple[int, ...], threshold: int, limits: Limits) -> bool:
    core = len(weights) - len(peeled(weights, threshold)[0])
    if not _ALWAYS_CASES < core <= _NARROW:
        return core <= _ALWAYS_CASES
    if len(weights) > _NARROW:
        return True
    trial = Circuit(Flat.of(_alone(weights, threshold)))
    gate = Gate(tuple(range(2 * FIRST_INPUT, 2 * trial.first, 2)), weights, threshold)
    second_round = 4 if limits.max_fanin == 2 else 2 if limits.max_fanin == 3 or limits.max_weight == 1 else 1
    counting = second_round * trial.cost(by_counting(trial, gate, limits)[1])
    return trial.cost(by_cases(trial, gate, limits)) <= counting
