"""`separable`: can one neuron compute each output?"""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from numpy.typing import ArrayLike

from threshlogic.api.separable_results import OutputSeparability, Separability, network_of
from threshlogic.api.variants import VariantAnswer, VariantSeparability, check_kind, settling, sigma_pi
from threshlogic.arguments import check_choice
from threshlogic.budget import Deadline, Progress, silent
from threshlogic.errors import InputError, ProofError
from threshlogic.evidence import separability
from threshlogic.evidence.folder import check_destination, write_folder
from threshlogic.evidence.pacing import OutOfTime, Pace
from threshlogic.evidence.separability import Proof, Refutation
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.sources import Source, load
from threshlogic.logic.bits import as_bits
from threshlogic.logic.names import listing
from threshlogic.logic.table import DONT_CARE, check_table_size
from threshlogic.network.limits import Limits
from threshlogic.network.specification import Specification
from threshlogic.network.variants import Kind, Radial
from threshlogic.threshold.batch import Separations, separate_tables
from threshlogic.threshold.by_sat import refute, solve_by_sat
from threshlogic.threshold.effort import UNITS_PER_SECOND, Effort, Spent
from threshlogic.threshold.posing import one_output, pose
from threshlogic.threshold.problem import Problem
from threshlogic.threshold.single import POLISH, UNKNOWN, Separable, Separation, solve
from threshlogic.threshold.witnesses import shorten

if TYPE_CHECKING:
    from threshlogic.evidence.equivalence import Evidence

_SOLVERS = {"lp": solve, "sat": solve_by_sat}
_OBJECTIVES = ("weights", "max-weight")
_REFUTATION_EFFORT = 30_000
_RECHECK_GRACE_SECONDS = 1
_RECHECK_ROUNDS = 2  # for weights that are already proved, when no proof is to be saved


@overload
def separable(
    source: Source, *, neuron: Literal["threshold"] = "threshold", **options: Any
) -> Separability: ...
@overload
def separable(
    source: Source, *, neuron: Literal["sigma-pi", "radial"], **options: Any
) -> VariantSeparability: ...
def separable(  # type: ignore[misc]
    source: Source,
    *,
    max_weight: int | None = None,
    max_fanin: int | None = None,
    objective: Literal["weights", "max-weight"] = "weights",
    method: Literal["lp", "sat"] = "lp",
    neuron: Kind = "threshold",
    max_order: int | None = None,
    time_limit: float | None = None,
    proof: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
    **options: Unpack[ReadOptions],
) -> Separability | VariantSeparability:
    """Find the smallest weights with which one neuron computes each output, or prove that none do.

    `proof` names a folder in which to save the evidence for `check`. A radial `neuron` exists just
    when a threshold one does. A sigma-pi one always does, unless `max_order` limits its products.
    """
    check_choice(objective, "the objective", _OBJECTIVES)
    check_choice(method, "the method", _SOLVERS)
    unusual = {"objective": objective != "weights", "method": method != "lp"}
    check_kind(neuron, max_order, max_weight=max_weight, max_fanin=max_fanin, **unusual)
    job = _Job(Limits(max_fanin, max_weight), objective, method, Deadline(time_limit), proof is not None)
    if proof is not None:
        check_destination(proof)
    specification = load(source, **options)
    if specification.is_sequential:
        raise InputError("a neuron has no memory, and this source has delays; --cut-latches makes them ports")
    if not specification.outputs:
        raise InputError("the source has no outputs")
    if neuron == "sigma-pi":
        return sigma_pi(specification, max_order, job.deadline, "normal", proof, progress)
    answers, proofs = {}, []
    for output, name in enumerate(specification.outputs):
        progress(f"separating {name}", output / len(specification.outputs))
        answers[name], held = _recheck(specification, output, job.decide(specification, output), job.deadline)
        proofs += [(output, each) for each in held]
    equivalence, doubts = job.recheck_neurons(specification, answers)
    notes = specification.notes + doubts
    if job.refuting and (lacking := _lacking_drat(answers, proofs)):
        notes += (f"SAT gave up on {listing(lacking)}, so the saved proof is by sums of rows, not DRAT",)
    if proof is not None and (proofs or equivalence):
        _save(proof, specification, proofs, equivalence)
    elif proof is not None:
        notes += ("no proof was saved, since none was found",)
    if neuron == "radial":
        return VariantSeparability.of(
            specification.inputs, {k: _radial(v) for k, v in answers.items()}, notes
        )
    first = settling({name: answer.verdict for name, answer in answers.items()})
    table = specification.table if len(specification.inputs) in (2, 3) else None
    return Separability(
        **vars(answers[first]),
        output=first,
        inputs=specification.inputs,
        outputs=answers,
        notes=notes,
        _table=table,
    )


def separable_batch(tables: ArrayLike, *, progress: Progress = silent) -> Separations:
    """Decide each row of a (tables, 2^inputs) array of 0, 1 and `DONT_CARE`, with least weight sums."""
    values = as_bits(tables, "the tables' values", DONT_CARE)
    if values.ndim != 2 or values.shape[1].bit_count() != 1:
        raise InputError(f"expected an array of shape (tables, 2^inputs), got {values.shape}")
    check_table_size(values.shape[1].bit_length() - 1)
    return separate_tables(values, progress)


@dataclass(frozen=True)
class _Job:
    limits: Limits
    objective: str
    method: str
    deadline: Deadline
    saving: bool

    @property
    def refuting(self) -> bool:
        """Whether a no is to be proved again by SAT, for checkers of DRAT."""
        return self.saving and self.method != "sat" and self.limits != Limits()

    def decide(self, specification: Specification, output: int) -> Separation:
        function, support = one_output(specification, output)
        problem, effort = Problem(len(specification.inputs), support), Effort(self.deadline)
        try:
            pose(function, problem, effort)
        except Spent:
            return UNKNOWN
        polish = self._polish(len(specification.outputs) - output)
        found = _SOLVERS[self.method](problem, self.limits, effort, polish, self.objective == "max-weight")
        if found.verdict is not Separable.NO:
            return found
        if self.method == "sat":  # SAT has decided; a witness explains why
            found = replace(found, witness=solve(problem, Limits(), effort, polish=0).witness)
        if found.witness:
            found = replace(found, witness=shorten(function, problem, found.witness, effort))
        if self.refuting:
            found = refute(problem, self.limits, found, effort.part(_REFUTATION_EFFORT))
        return found

    def _polish(self, outputs_left: int) -> float:
        """With a time limit, an output may spend about half of its share on smaller weights."""
        seconds = self.deadline.remaining
        return POLISH if seconds == float("inf") else UNITS_PER_SECOND * seconds / outputs_left / 2

    def recheck_neurons(
        self, specification: Specification, answers: Mapping[str, OutputSeparability]
    ) -> tuple[Evidence | None, tuple[str, ...]]:
        """Have the equivalence checker confirm the weights. Returns its evidence, or a note."""
        network = network_of(specification.inputs, answers)
        if not network.outputs:
            return None, ()
        from threshlogic.api.verify import verify

        result = verify(
            load(specification, outputs=list(network.outputs)),
            network,
            time_limit=self.deadline.remaining + _RECHECK_GRACE_SECONDS,
            rounds=None if self.saving else _RECHECK_ROUNDS,
        )
        if result.verdict == "different":
            raise ProofError(
                f"the weights found are wrong on {result.counterexample}; please report this bug"
            )
        if result.verdict == "unknown":
            return None, (
                f"the weights of {listing(network.outputs)} are proved, but their recheck was cut short",
            )
        return result.evidence, ()


def _recheck(
    specification: Specification, output: int, found: Separation, deadline: Deadline
) -> tuple[OutputSeparability, list[Proof]]:
    """The answer, as far as the checker confirms it in time, and the proofs that it confirmed."""
    proofs: list[Proof] = [*filter(None, [found.witness]), *found.proofs]
    proved = []
    with suppress(OutOfTime):
        for each in proofs:
            proved.append(separability.check(specification, output, each, Pace(deadline)))
    if found.verdict is Separable.YES:
        weights = dict(zip(specification.inputs, found.weights))
        minimal = found.minimal and len(proved) == len(proofs)
        answer = OutputSeparability(found.verdict, weights, found.threshold, minimal, None, tuple(proved))
    else:
        verdict = Separable.NO if proved else Separable.UNKNOWN
        answer = OutputSeparability(verdict, None, None, False, found.witness, tuple(proved))
    return answer, proofs[: len(proved)]


def _radial(answer: OutputSeparability) -> VariantAnswer:
    """On 0 and 1, a squared distance is a weighted sum, so the same rows rule out a radial neuron."""
    if neuron := answer.neuron:
        twin = Radial.of(neuron)
        if twin.twin() != neuron:
            raise ProofError("a radial neuron differs from its twin; please report this bug")
        return VariantAnswer(answer.verdict, twin, None, 0, False, (), None)
    reason = "neither weights nor a proof were found"
    if answer.proved:
        reason = f"a radial neuron has a threshold twin, and {answer.proved[0]}"
    return VariantAnswer(
        answer.verdict, None, answer.witness, int(bool(answer.witness)), False, answer.proved, reason
    )


def _lacking_drat(answers: Mapping[str, OutputSeparability], proofs: list[tuple[int, Proof]]) -> list[str]:
    refuted = {output for output, each in proofs if isinstance(each, Refutation)}
    return [name for i, name in enumerate(answers) if answers[name].separable is False and i not in refuted]


def _save(
    folder: str | os.PathLike[str],
    specification: Specification,
    proofs: list[tuple[int, Proof]],
    equivalence: Evidence | None,
) -> None:
    with write_folder(folder) as writer:
        if equivalence:
            equivalence.store(writer)
        source = writer.add_specification("source", specification) if proofs else {}
        for output, each in proofs:
            separability.store(writer, source, output, each)
