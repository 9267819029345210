"""The stage that makes local changes: it replays a log, then puts the neurons in a new order."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from threshlogic.errors import ProofError
from threshlogic.evidence.steps import replay
from threshlogic.evidence.steps.flat import Arrays, Flat, Integers
from threshlogic.kernels import compiled, is_loaded
from threshlogic.network.neuron import FIRST_INPUT

_PLAIN_LOG = 20_000  # a log up to this long is checked before numba would have loaded
_STRIDE = 1 << 22  # the kernel returns this often, so that Ctrl-C is heard


@dataclass(frozen=True, eq=False)
class LocalStage:
    log: NDArray[np.int32]  # see `replay`
    room: int  # how many signals the log may add
    order: Integers  # the neurons that remain, in topological order

    def apply(self, flat: Flat) -> Flat:
        return reordered(flat, replayed(flat, self.log, self.room), self.order)


def replayed(flat: Flat, log: NDArray[np.int32], room: int) -> replay.Replay:
    """The network after a log's steps, each of which is checked."""
    signals, edges = flat.signal_count + room, len(flat.arrays.source)
    extra = [room] * 3 + [len(log) // 2] * 2
    net = Arrays(*(np.concatenate([a, np.zeros(n, np.int64)]) for a, n in zip(flat.arrays, extra)))
    state = np.full(signals, replay.UNUSED)
    state[FIRST_INPUT : flat.first], state[flat.first : flat.signal_count] = replay.INPUT, replay.LIVE
    run = replay.Replay(
        net=net,
        state=state,
        readers=np.bincount(np.concatenate([flat.arrays.source, flat.sinks]), minlength=signals),
        place=np.zeros(signals, np.int64),
        value=np.full(2 * signals, replay.UNSET),
        trail=np.zeros(2 * signals, np.int64),
        lemma_at=np.zeros(len(log), np.int64),
        entries=np.zeros((replay.MAX_ENTRIES + 1, replay.THRESHOLD + 1), np.int64),
        refuted=np.zeros((replay.MAX_ENTRIES + 1,) * 2, np.int64),
        registers=np.zeros(replay.LEMMAS + 1, np.int64),
    )
    state[:FIRST_INPUT] = replay.CONSTANT  # no neuron reads a constant, and none takes its place
    run.registers[replay.EDGES] = edges
    plain = len(log) <= _PLAIN_LOG and not is_loaded(replay.replay_steps)
    apply_steps = replay.replay_steps if plain else compiled(replay.replay_steps)
    words, at = log.astype(np.int32, casting="safe").astype(np.int64), 0
    while at < len(log):
        at = apply_steps(run, words, at, min(len(log), at + _STRIDE))
        if at == replay.REJECTED:
            raise ProofError("a step of the optimiser does not follow from its certificate")
    return run


def reordered(flat: Flat, run: replay.Replay, order: Integers) -> Flat:
    """The replayed network with just the neurons in `order`, which shows that it has no loop."""
    known = (order >= flat.first) & (order < len(run.state))
    if not known.all() or (run.state[order] != replay.LIVE).any() or len(np.unique(order)) < len(order):
        raise ProofError("a stage keeps a neuron that does not exist")
    old = np.concatenate([np.arange(flat.first), order])
    new = np.full(len(run.state), len(old))
    new[old] = np.arange(len(old))
    counts = run.net.fanin_count[old]
    start = np.cumsum(counts) - counts
    owner = np.repeat(np.arange(len(old)), counts)
    edges = (run.net.start[old] - start)[owner] + np.arange(len(owner))
    source, sinks = new[run.net.source[edges]], new[flat.sinks]
    if (source >= owner).any() or (sinks == len(old)).any():
        raise ProofError("a stage leaves a loop, or drops a neuron that is still read")
    arrays = Arrays(start, counts, run.net.threshold[old], source, run.net.weight[edges])
    return Flat(flat.first, arrays, sinks, flat.huge)
