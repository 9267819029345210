"""`compile` with `neuron="sigma-pi"`: one neuron for each output."""

from __future__ import annotations

import os
from typing import cast

from threshlogic.api.compile import CompileResult, Outcome, Proof
from threshlogic.api.variants import sigma_pi
from threshlogic.network.composition import cut_delays, restore_delays
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification
from threshlogic.network.variants import VariantNetwork
from threshlogic.synthesis.draft import Job


def compile_sigma_pi(
    specification: Specification, max_order: int | None, job: Job, proof: str | os.PathLike[str] | None
) -> CompileResult:
    delays = specification.delays
    opened = Specification(cut_delays(specification.network)) if delays else specification
    found = sigma_pi(opened, max_order, job.deadline, job.effort, proof, job.progress)
    timed_out, notes = job.deadline.passed, specification.notes
    if not found.separable:
        outcome = Outcome.UNKNOWN if found.separable is None else Outcome.IMPOSSIBLE
        return CompileResult(outcome, reason=found.reason, timed_out=timed_out, notes=notes, sigma_pi=found)
    network = found.network
    closed = restore_delays(network.wiring, delays)
    network = VariantNetwork(closed.inputs, network.neurons, closed.outputs, closed.delays)
    return CompileResult(
        Outcome.FOUND, cast(Network, network), Proof.WHOLE, timed_out=timed_out, notes=notes, sigma_pi=found
    )
