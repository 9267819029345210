"""The optimiser for netlists: build a few starting structures, and shrink the most promising."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from threshlogic.network.network import Network
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.improve import improved, tidied
from threshlogic.synthesis.legalise import legalised
from threshlogic.synthesis.mapping.mapper import mapped


def optimise(network: Network, job: Job, offer: Callable[[Draft], None], floor: int = 0) -> None:
    """Offer drafts that equal the network, as they are found. No draft has fewer neurons than `floor`."""
    rng = np.random.default_rng(job.seed)
    draft = legalised(Draft.of(network, job))
    offer(draft)
    if draft.flat.neuron_count > floor:
        draft = improved(mapped(draft), 6, rng)
    offer(tidied(draft, rng))
