"""What `compile` and `separable` do for sigma-pi and radial neurons."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from threshlogic.api.separable_results import Decided
from threshlogic.arguments import check_choice, whole
from threshlogic.budget import Deadline, Progress
from threshlogic.errors import InputError, ProofError
from threshlogic.evidence import products
from threshlogic.evidence.folder import write_folder
from threshlogic.evidence.separability import Witness
from threshlogic.formats.sources import load
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.network.specification import Specification
from threshlogic.network.variants import KINDS, SigmaPi, Variant, VariantNetwork
from threshlogic.threshold.single import Separable

_EFFORTS = {"fast": 0.1, "normal": 1, "high": 20}


@dataclass(frozen=True)
class VariantAnswer(Decided):
    """Whether one sigma-pi or radial neuron computes an output. It is true if one does."""

    neuron: Variant | None  # over the signals of the inputs
    witness: Witness | None  # rows that rule out every order up to `witness_order`
    witness_order: int
    fewest_terms: bool  # whether it is proved that no neuron of this order has fewer
    proved: tuple[str, ...]  # what the checker confirmed about neurons that do not exist
    reason: str | None  # why there is no neuron

    @property
    def least_order(self) -> bool:
        """Whether it is proved that no lower order will do. Order 0 is a constant."""
        return isinstance(self.neuron, SigmaPi) and self.neuron.order <= self.witness_order + 1


@dataclass(frozen=True)
class VariantSeparability(VariantAnswer):
    """The answers for all outputs. The inherited fields are those of the output named `output`, which is
    the first no, else the first unknown, else the first.
    """

    output: str
    inputs: tuple[str, ...]
    outputs: Mapping[str, VariantAnswer]
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls, inputs: tuple[str, ...], answers: Mapping[str, VariantAnswer], notes: tuple[str, ...] = ()
    ) -> VariantSeparability:
        first = settling({name: answer.verdict for name, answer in answers.items()})
        return cls(**vars(answers[first]), output=first, inputs=inputs, outputs=answers, notes=notes)

    @property
    def network(self) -> VariantNetwork:
        """A neuron for each output that has one, unless an input, a constant or another neuron will do."""
        wires: dict[Variant, int] = {SigmaPi((), (), 1): 0, SigmaPi((), (), 0): 1}
        wires |= {SigmaPi(((signal,),), (1,), 1): signal for signal, _ in enumerate(self.inputs, FIRST_INPUT)}
        found = {name: answer.neuron for name, answer in self.outputs.items() if answer.neuron}
        neurons = [neuron for neuron in dict.fromkeys(found.values()) if neuron not in wires]
        wires |= {neuron: signal for signal, neuron in enumerate(neurons, FIRST_INPUT + len(self.inputs))}
        return VariantNetwork(self.inputs, neurons, {name: wires[neuron] for name, neuron in found.items()})

    def _repr_html_(self) -> str:
        from threshlogic.pictures.notebook import answers_html

        return answers_html(
            self.inputs, [(k, v.verdict, v.neuron, v.proved) for k, v in self.outputs.items()]
        )


def settling(verdicts: Mapping[str, Separable]) -> str:
    """The output that settles the verdict of all."""
    rank = [Separable.NO, Separable.UNKNOWN, Separable.YES].index
    return min(verdicts, key=lambda name: rank(verdicts[name]))


def check_kind(neuron: str, max_order: int | None = None, **unsuited: Any) -> None:
    """Refuse options that do not go with the kind of neuron. Sigma-pi takes none of `unsuited`."""
    check_choice(neuron, "the neuron", KINDS)
    if max_order is not None and neuron != "sigma-pi":
        raise InputError("--max-order limits the products of a sigma-pi neuron; add --neuron sigma-pi")
    if max_order is not None:
        whole(max_order, "max_order", 1)
    given = [name for name, value in unsuited.items() if value is not None and value is not False]
    if neuron == "radial" and "tolerance" in given:
        raise InputError("--tolerance does not apply to radial neurons, which have no weights to be off")
    if neuron == "sigma-pi" and given:
        raise InputError(
            f"--{given[0].replace('_', '-')} does not apply to sigma-pi neurons: each output gets one, "
            "of the least order and then the fewest terms"
        )


def sigma_pi(
    specification: Specification,
    max_order: int | None,
    deadline: Deadline,
    effort: str,
    proof: str | os.PathLike[str] | None,
    progress: Progress,
) -> VariantSeparability:
    """A sigma-pi neuron for each output of a specification without delays, with everything rechecked."""
    from threshlogic.api.verify import verify
    from threshlogic.threshold.sigma_pi.search import UNITS, find_sigma_pi

    answers, shortages, evidence = {}, [], None
    for output, name in enumerate(specification.outputs):
        progress(f"fitting products to {name}", output / len(specification.outputs))
        found = find_sigma_pi(specification, output, max_order, deadline, UNITS * _EFFORTS[effort], progress)
        held = {products.check(specification, output, s): s for s in (found.order, found.terms) if s}
        shortages += [(output, each) for each in held.values()]
        order, witness = (found.order.order, found.order.groups[0]) if found.order else (0, None)
        if found.neuron:
            fewest = bool(found.terms) or not found.neuron.terms
            answers[name] = VariantAnswer(
                Separable.YES, found.neuron, witness, order, fewest, tuple(held), None
            )
        elif max_order is not None and order >= max_order:
            answers[name] = VariantAnswer(
                Separable.NO, None, witness, order, False, tuple(held), next(iter(held))
            )
        else:
            reason = f"{found.reason}, for {name}"
            answers[name] = VariantAnswer(Separable.UNKNOWN, None, witness, order, False, tuple(held), reason)
    result = VariantSeparability.of(specification.inputs, answers, specification.notes)
    if (network := result.network).outputs:
        checked = verify(load(specification, outputs=list(network.outputs)), network, progress=progress)
        if not checked:
            raise ProofError(
                f"the neurons found are wrong on {checked.counterexample}; please report this bug"
            )
        evidence = checked.evidence
    if proof is not None and (evidence or shortages):
        with write_folder(proof) as writer:
            if evidence:
                evidence.store(writer)
            source = writer.add_specification("source", specification) if shortages else {}
            for output, each in shortages:
                products.store(writer, source, output, each)
    return result
