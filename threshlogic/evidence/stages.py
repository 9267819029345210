"""The stages of an equivalence proof. Each is data, and `apply` checks it and returns a simpler miter.

The prover has no other way to make progress, so whatever it claims has been checked by then.
"""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self, get_args

import numpy as np

from threshlogic.errors import ProofError
from threshlogic.evidence.folder import Item, ProofWriter, file_in, read_text
from threshlogic.evidence.formula import Clause, Formula, clause_lines, read_clauses
from threshlogic.evidence.lemmas import Log, check_log
from threshlogic.evidence.miter import MAX_FLAT_SUM, Miter, rebuild
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.rows import every_row
from threshlogic.evidence.rup import check_refutation
from threshlogic.evidence.weights import Form, TooManySums, form_of, is_gate, knapsack, solution
from threshlogic.network.builder import Builder
from threshlogic.network.gates import lower
from threshlogic.network.neuron import FIRST_INPUT, Neuron

MAX_EXHAUSTIVE_INPUTS = 40
MAX_GATE_FANIN = 1024


@dataclass(frozen=True)
class Sweep:
    """Merges of equal signals, each proved by a few lemmas."""

    name: ClassVar = "sweep"
    log: Log

    def apply(self, miter: Miter, pace: Pace) -> Miter:
        if miter.flat is None:
            raise ProofError("a sweep cannot check weights this large")
        return rebuild(miter, pace, check_log(miter.flat, self.log, pace))

    def store(self, writer: ProofWriter) -> Item:
        buffer = io.BytesIO()
        np.savez(buffer, **self.log._asdict())
        return {"log": writer.add_file("sweep.npz", buffer.getvalue())}

    @classmethod
    def read(cls, item: Item, folder: Path) -> Self:
        with np.load(file_in(folder, item["log"]), allow_pickle=False) as arrays:
            return cls(Log(*(arrays[field] for field in Log._fields)))


@dataclass(frozen=True)
class Weights:
    """Merges of neurons over the same signals, each with a ratio for either direction (see `weights`)."""

    name: ClassVar = "weights"
    merges: Mapping[int, Sequence[int]]  # from a signal to (literal, p, q, p, q)

    def apply(self, miter: Miter, pace: Pace) -> Miter:
        built = set()

        def merge(_: Builder, signal: int, literals: list[int]) -> int | None:
            built.add(signal)
            if signal not in self.merges:
                return None
            other, *ratios = self.merges[signal]
            if other >> 1 == signal or other >> 1 not in built:
                raise ProofError(f"neuron {signal} is merged with one that does not come before it")
            own, twin = (
                form_of(miter.neurons[s - miter.first_neuron], literals) for s in (signal, other >> 1)
            )
            _require_equal(own, twin.complement() if other & 1 else twin, ratios, pace)
            return literals[other >> 1] ^ (other & 1)

        return rebuild(miter, pace, rewrite=merge)

    def store(self, writer: ProofWriter) -> Item:
        return {"merges": writer.add_file("weights.txt", _lines(self.merges))}

    @classmethod
    def read(cls, item: Item, folder: Path) -> Self:
        return cls(_numbers(read_text(folder, item["merges"])))


@dataclass(frozen=True)
class Rounding:
    """Other weights and thresholds for some neurons, each with a ratio for either direction."""

    name: ClassVar = "rounding"
    neurons: Mapping[int, Sequence[int]]  # from a signal to (p, q, p, q, threshold, weights…)

    def apply(self, miter: Miter, pace: Pace) -> Miter:
        neurons, literals = dict(enumerate(miter.neurons, miter.first_neuron)), miter.literals
        for signal, numbers in self.neurons.items():
            pace.check()
            old, new = neurons[signal], Neuron(neurons[signal].fanins, tuple(numbers[5:]), numbers[4])
            if len(new.weights) != len(new.fanins):
                raise ProofError(f"neuron {signal} of the miter has {len(new.fanins)} weights")
            _require_equal(form_of(old, literals), form_of(new, literals), numbers[:4], pace)
            neurons[signal] = new
        return rebuild(replace(miter, neurons=tuple(neurons.values())), pace)

    def store(self, writer: ProofWriter) -> Item:
        return {"neurons": writer.add_file("rounding.txt", _lines(self.neurons))}

    @classmethod
    def read(cls, item: Item, folder: Path) -> Self:
        return cls(_numbers(read_text(folder, item["neurons"])))


def _require_equal(a: Form, b: Form, ratios: Sequence[int], pace: Pace) -> None:
    try:
        for problem, (p, q) in ((knapsack(a, b), ratios[:2]), (knapsack(b, a), ratios[2:])):
            if solution(problem, p, q, pace) is not None:
                raise ProofError("two neurons that are said to be equal differ")
    except TooManySums:
        raise ProofError("a comparison of weights is too large") from None


def _lines(numbers: Mapping[int, Sequence[int]]) -> str:
    return "".join([" ".join(map(str, (signal, *rest))) + "\n" for signal, rest in numbers.items()])


def _numbers(text: str) -> dict[int, list[int]]:
    return {signal: rest for signal, *rest in (map(int, line.split()) for line in text.splitlines())}


@dataclass(frozen=True)
class Gates:
    """Neurons with more than `fanin` inputs become gates, unless they are gates; so do huge weights."""

    name: ClassVar = "gates"
    fanin: int

    def replaces(self, neuron: Neuron) -> bool:
        if len(neuron.fanins) > self.fanin and (len(neuron.fanins) > MAX_GATE_FANIN or not is_gate(neuron)):
            return True
        return neuron.weight_sum > MAX_FLAT_SUM

    def apply(self, miter: Miter, pace: Pace) -> Miter:
        def gates(builder: Builder, signal: int, literals: list[int]) -> int | None:
            neuron = miter.neurons[signal - miter.first_neuron]
            if not self.replaces(neuron):
                return None
            operands = [literals[fanin] for fanin in neuron.fanins]
            operations = builder.and_, builder.or_, builder.xor
            return lower(operands, neuron.weights, neuron.threshold, (0, 1), operations)

        return rebuild(miter, pace, rewrite=gates)

    def store(self, writer: ProofWriter) -> Item:
        return {"fanin": self.fanin}

    @classmethod
    def read(cls, item: Item, folder: Path) -> Self:
        return cls(item["fanin"])


@dataclass(frozen=True)
class Exhaustive:
    """Some goals never fire, on any values of the inputs that they read."""

    name: ClassVar = "exhaustive"
    goals: Sequence[str]

    def apply(self, miter: Miter, pace: Pace) -> Miter:
        part = rebuild(miter.only(self.goals), pace)
        support = [s for s in part.cone(part.outputs) if FIRST_INPUT <= s < part.first_neuron]
        if len(support) > MAX_EXHAUSTIVE_INPUTS:
            raise ProofError(f"{len(support)} inputs are too many to go through")
        for columns, rows in every_row(len(support)):
            pace.check()
            given = dict(zip(support, columns))
            part.require_silence(
                [given.get(signal, 0) for signal in range(FIRST_INPUT, part.first_neuron)], rows, pace
            )
        return miter.without(self.goals)

    def store(self, writer: ProofWriter) -> Item:
        return {"goals": list(self.goals)}

    @classmethod
    def read(cls, item: Item, folder: Path) -> Self:
        return cls(item["goals"])


@dataclass(frozen=True)
class Refutation:
    """Some goals never fire, by a DRAT proof that the clauses of `formula_of` cannot all hold."""

    name: ClassVar = "refutation"
    goals: Sequence[str]
    lemmas: Sequence[Clause]

    def apply(self, miter: Miter, pace: Pace) -> Miter:
        check_refutation(formula_of(miter, self.goals, pace).clauses, self.lemmas, pace)
        return miter.without(self.goals)

    def store(self, writer: ProofWriter) -> Item:
        drat = writer.add_file("refutation.drat", clause_lines([*self.lemmas, ()]))
        return {"goals": list(self.goals), "drat": drat}

    @classmethod
    def read(cls, item: Item, folder: Path) -> Self:
        return cls(item["goals"], read_clauses(read_text(folder, item["drat"])))


Stage = Sweep | Weights | Rounding | Gates | Exhaustive | Refutation
STAGES: dict[str, type[Stage]] = {stage.name: stage for stage in get_args(Stage)}


def formula_of(miter: Miter, goals: Sequence[str], pace: Pace) -> Formula:
    """Clauses that can hold just where one of some goals fires. An input's variable is its signal."""
    formula = Formula()
    literals = dict(enumerate([-1, 1, *(formula.variable() for _ in miter.inputs)]))
    for signal in miter.cone(goals):
        if signal >= miter.first_neuron:
            pace.check()
            fanins, weights, threshold = miter.neurons[signal - miter.first_neuron]
            literals[signal] = formula.at_least([literals[fanin] for fanin in fanins], weights, threshold)
    formula.add(*(literals[miter.outputs[goal]] for goal in goals))
    return formula
