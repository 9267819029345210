"""How a pass outside the engine changes a draft: it proposes definitions, and they are proved for it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from threshlogic.errors import ProofError
from threshlogic.evidence.steps.flat import Arrays, Flat, Integers
from threshlogic.evidence.steps.replay import ADD
from threshlogic.network.neuron import Neuron
from threshlogic.synthesis.draft import Draft
from threshlogic.synthesis.engine.certify import WRONG, Certifier, certify_changes
from threshlogic.synthesis.engine.work import NONE, WIDEST


class Change(NamedTuple):
    """A neuron's new definition, which has the same function of the leaves as its old cone has.

    The definition may read added neurons. A change whose cones hold more than a few hundred
    neurons, or whose proof is too hard, is left out.
    """

    signal: int
    neuron: Neuron
    leaves: Sequence[int]


def rewritten(
    draft: Draft, changes: Iterable[Change], added: Sequence[Neuron] = (), keep: Sequence[int] = ()
) -> Draft:
    """Add neurons, numbered from the draft's `signal_count`, and then make the changes.

    Neurons that no output needs are dropped, except those in `keep`.
    """
    packed = [
        [signal, *_words(neuron), len(leaves), *leaves]
        for signal, neuron, leaves in sorted(changes, reverse=True)
        if len(neuron.fanins) <= WIDEST
    ]
    return rewritten_packed(draft, np.fromiter(chain.from_iterable(packed), np.int64), added, keep)


def rewritten_packed(
    draft: Draft, changes: Integers, added: Sequence[Neuron] = (), keep: Sequence[int] = ()
) -> Draft:
    """`rewritten`, for changes as `certify_changes` reads them.

    Those with leaves go from the highest signal down, so that each finds its cone as it was at the start.
    """
    flat, job = draft.flat, draft.job
    more = Flat.of_neurons(flat.signal_count, added, ()).arrays
    tails = [more.start + len(flat.arrays.source), more.fanin_count, more.threshold]
    tails = [tail[flat.signal_count :] for tail in tails] + [more.source, more.weight]
    net = Arrays(*map(np.concatenate, zip(flat.arrays, tails)))
    additions = ([ADD, signal, *_words(n)] for signal, n in enumerate(added, flat.signal_count))
    logs = [np.fromiter(chain.from_iterable(additions), np.int32)]
    tools, local = Certifier.new(for_compiled=job.use_numba), np.full(len(net.start), NONE)
    tools.dice.state, at = 1, 0
    while at < len(changes):
        at = job.kernel(certify_changes)(tools, net, flat.first, local, changes, at)
        if at == WRONG:
            raise ProofError("the optimiser proposed a change that alters a neuron's function")
        logs.append(tools.log.words[: tools.log.length].astype(np.int32))
        tools.log.length = 0
    return draft.after_log(np.concatenate(logs), len(added), keep=keep)


def _words(neuron: Neuron) -> list[int]:
    terms = sorted(zip(neuron.fanins, neuron.weights), key=lambda term: -abs(term[1]))
    return [len(terms), neuron.threshold, *chain.from_iterable(terms)]
