"""Bring a network's adders into the open, one kind of disguise after another."""

from __future__ import annotations

from threshlogic.constructions.circuit import Circuit
from threshlogic.synthesis.draft import Draft
from threshlogic.synthesis.legalise import due_level
from threshlogic.synthesis.sums.cells import Cover, count_signs, find_cover
from threshlogic.synthesis.sums.cuts import small_cuts
from threshlogic.synthesis.sums.restoring import add_selections
from threshlogic.synthesis.sums.ripples import add_ripples
from threshlogic.synthesis.sums.sharing import add_sharing

# A network is worth the work if this share of its neurons are sums or carries, or that share is bypassed.
_LEAST_SIGNS = 0.01
_LEAST_BYPASSED = 0.05


def uncovered(draft: Draft) -> tuple[Draft, Circuit, Cover] | None:
    """An equal draft, a circuit over it and its cover by cells; None if it has next to no arithmetic."""
    job, size = draft.job, draft.flat.neuron_count
    circuit, cuts = Circuit(draft.flat), small_cuts(draft)
    add_sharing(circuit, draft.flat)
    if count_signs(cuts) <= _LEAST_SIGNS * size and len(circuit.cones) <= _LEAST_BYPASSED * size:
        return None
    # A selection's carries wait for the selector, which costs depth.
    passes = [add_ripples, add_selections] if due_level(job, 0) is None else [add_ripples]
    cover = None
    while not job.deadline.passed:
        if circuit.cones:
            draft = draft.after(circuit.stage())
            circuit, cuts, cover = Circuit(draft.flat), small_cuts(draft), None
        sinks = draft.flat.sinks.tolist()
        cover = cover or find_cover(circuit, cuts, sinks)
        if not passes:
            return (draft, circuit, cover) if cover.cells else None
        passes.pop(0)(circuit, cover, sinks)
    return None
