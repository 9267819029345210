"""Choose a cut for each neuron, so that the outputs need few neurons and arrive in time.

Passes go from inputs to outputs, and each takes the cheapest cut that meets the time required by
the previous choice. Cost is first area flow, and later the exact number of neurons that a cut adds.
"""

from __future__ import annotations

from typing import NamedTuple

from threshlogic.evidence.steps.flat import Integers
from threshlogic.kernels import kernel
from threshlogic.synthesis.mapping.cuts import OWN, Cuts, Estimates, arrival_and_flow

# What a pass minimises: arrival and then flow; arrival and then `_crowding`; flow; exact area.
EARLIEST, ROOMY, FLOW, EXACT = range(4)
ANY_TIME = 1 << 40
_HORIZON = 24  # an exact cost looks at no more cuts than this, which keeps long chains linear


class Cover(NamedTuple):
    cut: Integers  # (signals,) the chosen cut
    uses: Integers  # (signals,) how many outputs, and cuts in use, read each
    required: Integers  # (signals,)
    queue: Integers  # (2, signals + 1) cuts
    sinks: Integers  # (outputs,)


@kernel
def choose_cuts(cuts: Cuts, guess: Estimates, cover: Cover, goal: int, depth: int) -> None:
    """One pass. It ends by finding when each signal is required, for the outputs to have this depth.

    An output that is too late is required as it is, except after ROOMY, which so shows what is late.
    """
    for signal in range(len(cover.cut)):
        if cuts.first[signal + 1] > cuts.first[signal] + OWN:
            _choose(cuts, guess, cover, signal, goal)
    for signal in range(len(cover.cut)):
        cover.uses[signal], cover.required[signal] = 0, ANY_TIME
    for sink in cover.sinks:
        cover.uses[sink] += 1
        cover.required[sink] = depth if goal == ROOMY else max(depth, guess.arrival[sink])
    for signal in range(len(cover.cut) - 1, -1, -1):
        cut = cover.cut[signal]
        for at in range(cuts.start[cut], cuts.start[cut + 1] if cover.uses[signal] else 0):
            leaf, lag = cuts.leaf[at], int(cuts.lag[at])
            if lag:
                cover.uses[leaf] += 1
                cover.required[leaf] = min(cover.required[leaf], cover.required[signal] - lag)
        guess.readers[signal] = max(1.0, (guess.readers[signal] + 2 * cover.uses[signal]) / 3)


@kernel
def _choose(cuts: Cuts, guess: Estimates, cover: Cover, signal: int, goal: int) -> None:
    old, in_use = cover.cut[signal], goal == EXACT and cover.uses[signal] > 0
    freed = _count_uses(cuts, cover, old, -1, 0, _HORIZON)[0] if in_use else 0
    best, least = old, (1e30, 0.0)
    for cut in range(cuts.first[signal], cuts.first[signal + 1]):
        if not cuts.area[cut]:
            continue
        arrival, flow = arrival_and_flow(cuts, guess, cut)
        if goal == EARLIEST:
            cost = (float(arrival), flow)
        elif goal == ROOMY:
            cost = (float(arrival), _crowding(cuts, guess, cut, arrival))
        elif arrival > cover.required[signal]:
            continue
        elif in_use:
            taken, area = _count_uses(cuts, cover, cut, 1, 1, _HORIZON)
            _undo(cuts, cover, 1, 1, taken)
            cost = (float(area), flow)
        else:
            cost = (flow, float(arrival))
        if cost < least:
            best, least = cut, cost
    _undo(cuts, cover, -1, 0, freed)
    if in_use and best != old:
        _count_uses(cuts, cover, best, 1, 0, ANY_TIME)
        _count_uses(cuts, cover, old, -1, 0, ANY_TIME)
    arrival, flow = arrival_and_flow(cuts, guess, best)
    cover.cut[signal], guess.arrival[signal], guess.flow[signal] = best, arrival, flow / guess.readers[signal]


@kernel
def _crowding(cuts: Cuts, guess: Estimates, cut: int, arrival: int) -> float:
    """About how many leaves are only just in time. Few of them leave room to merge with a reader."""
    crowd = 0.0
    for at in range(cuts.start[cut], cuts.start[cut + 1]):
        if cuts.lag[at]:
            crowd += 1 / (1 << 2 * min(arrival - guess.arrival[cuts.leaf[at]] - int(cuts.lag[at]), 4))
    return crowd


@kernel
def _count_uses(cuts: Cuts, cover: Cover, cut: int, step: int, queue: int, most: int) -> tuple[int, int]:
    """Take a cut into use (step 1) or out of it (-1), with all that only it needs, nearest first.

    Returns how many cuts that was, which are left in the queue, and their area.
    """
    cover.queue[queue, 0], size, done, area = cut, 1, 0, 0
    while done < min(size, most):
        cut = cover.queue[queue, done]
        done, area = done + 1, area + int(cuts.area[cut])
        for at in range(cuts.start[cut], cuts.start[cut + 1]):
            if cuts.lag[at]:
                leaf = cuts.leaf[at]
                cover.uses[leaf] += step
                if cover.uses[leaf] == max(step, 0) and cuts.area[cover.cut[leaf]]:
                    cover.queue[queue, size] = cover.cut[leaf]
                    size += 1
    return done, area


@kernel
def _undo(cuts: Cuts, cover: Cover, step: int, queue: int, count: int) -> None:
    for cut in cover.queue[queue, :count]:
        for at in range(cuts.start[cut], cuts.start[cut + 1]):
            if cuts.lag[at]:
                cover.uses[cuts.leaf[at]] -= step
