"""`compile`: build a network of threshold neurons for a source, and prove it."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Literal, Unpack, cast

from threshlogic.api.options import BuildOptions
from threshlogic.api.variants import VariantSeparability, check_kind
from threshlogic.arguments import check_choice, whole
from threshlogic.budget import Deadline, Progress, silent, worker_count
from threshlogic.errors import InputError, ProofError, ThreshlogicError
from threshlogic.evidence.folder import check_destination, write_folder
from threshlogic.formats.sources import Source, load
from threshlogic.network.composition import restore_delays
from threshlogic.network.limits import Limits, take_limits
from threshlogic.network.margins import Hardware, hardware_under, with_physical
from threshlogic.network.network import Network
from threshlogic.network.rails import check_rail_names, closed_rails, with_inverse_states
from threshlogic.network.specification import Specification
from threshlogic.network.variants import Kind, variant_of
from threshlogic.synthesis.compiler import Failure, Proof, compiled_network
from threshlogic.synthesis.draft import EFFORTS, Job
from threshlogic.synthesis.objective import OBJECTIVES

__all__ = ["CompileResult", "Outcome", "Proof", "compile"]


class Outcome(StrEnum):
    FOUND = "found"
    IMPOSSIBLE = "impossible"  # it is proved that no network is within the limits
    UNKNOWN = "unknown"  # none was found, but one may exist


@dataclass(frozen=True)
class CompileResult:
    """The answer to `compile`. It is true if a network was found."""

    outcome: Outcome
    found: Network | None = None
    proof: Proof | None = None
    optimal: bool = False  # whether it is proved that no network beats it on the objective's own figure
    reason: str | None = None  # why none was found
    timed_out: bool = False  # whether the time limit cut the search short
    notes: tuple[str, ...] = ()
    hardware: Hardware | None = None  # given if there are limits beyond fan-in, weight and depth
    sigma_pi: VariantSeparability | None = None  # for such neurons, what is proved about each output

    @property
    def network(self) -> Network:
        """The network that was found. If there is none, this raises an error that says why."""
        if self.found is None:
            raise ThreshlogicError(self.message)
        return self.found

    @property
    def message(self) -> str:
        if self.outcome is Outcome.IMPOSSIBLE:
            return f"no network within the limits exists: {self.reason}"
        if self.outcome is Outcome.UNKNOWN:
            return f"no network within the limits was found, but one may exist: {self.reason}"
        return "a network was found"

    def _repr_html_(self) -> str:
        from threshlogic.pictures.notebook import result_html

        return result_html(self.found, f"proof: {self.proof}" if self else self.message, self.optimal)

    def __bool__(self) -> bool:
        return self.found is not None


def compile(
    source: Source,
    *,
    neuron: Kind = "threshold",
    max_order: int | None = None,
    objective: Literal["neurons", "depth", "wires", "weights"] = "neurons",
    effort: Literal["fast", "normal", "high"] = "normal",
    time_limit: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    proof: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
    **options: Unpack[BuildOptions],
) -> CompileResult:
    """The best network found for a source, within hard limits: see `LimitOptions`.

    The same source, options and `seed` give the same network, whatever `jobs` is, unless `time_limit`
    (in seconds) cuts the search short. `proof` is a folder for the evidence. Delays are kept as they
    are, and the logic between them is compiled. With another kind of `neuron`, the result's network
    is a `VariantNetwork`.
    """
    deadline, (limits, reading) = Deadline(time_limit), take_limits(options)
    check_choice(objective, "the objective", OBJECTIVES)
    check_choice(effort, "the effort", EFFORTS)
    seed = whole(seed, "the seed", 0)
    check_kind(neuron, max_order, objective=objective != "neurons", **asdict(limits))
    if proof is not None:
        check_destination(proof)
    job = Job(
        limits, objective, effort, seed, worker_count(jobs), deadline, progress, keep_stages=proof is not None
    )
    specification = load(source, **reading)
    if not (specification.outputs or specification.delays):
        raise InputError("the source has no outputs")
    if neuron == "sigma-pi":
        from threshlogic.api.compile_sigma_pi import compile_sigma_pi

        return compile_sigma_pi(specification, max_order, job, proof)
    notes, delays = specification.notes, specification.delays
    result = compiled_network(_one_tick(specification, len(delays), limits), job)
    has_inverse_states = bool(delays) and limits.non_negative  # the question asked may be too hard, then
    if isinstance(result, Failure):
        outcome = Outcome.IMPOSSIBLE if result.impossible and not has_inverse_states else Outcome.UNKNOWN
        if proof is not None:
            notes += ("no proof was saved, as there is no network; `search` can prove that none exists",)
        return CompileResult(outcome, reason=result.reason, timed_out=deadline.passed, notes=notes)
    if has_inverse_states:
        network = closed_rails(result.network, specification.inputs, delays)
    else:
        network = restore_delays(result.network, delays)
    if broken := limits.broken_by(network):
        raise ProofError(f"the optimiser's result breaks a limit: {broken[0]}")
    network, optimal = with_physical(network, limits.tolerance), result.optimal and not has_inverse_states
    hardware = hardware_under(limits, network)
    if proof is not None:
        with write_folder(proof) as writer:
            for link in result.evidence:
                link.store(writer)
    if neuron == "radial":
        network = cast(Network, variant_of(network, neuron))
    return CompileResult(
        Outcome.FOUND, network, result.proof, optimal, None, deadline.passed, notes, hardware
    )


def _one_tick(specification: Specification, states: int, limits: Limits) -> Specification:
    """The logic between the delays. With dual rails, it also feeds a delay for the inverse of each."""
    cut = specification.without_delays()
    if not limits.non_negative:
        return cut
    check_rail_names(cut.inputs)
    if not states:
        return cut
    exdc = cut.exdc and with_inverse_states(cut.exdc, states, inverting=False)
    return Specification(with_inverse_states(cut.network, states), exdc)
