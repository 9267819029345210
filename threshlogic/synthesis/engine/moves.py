"""The engine's moves. All ask whether a neuron can be computed from other signals, at different prices."""

from __future__ import annotations

from dataclasses import dataclass

# What a move does to each neuron.
REEXPRESS = 0  # give it a new definition
ELIMINATE = 1  # re-express all its readers without it
UNWIRE = 2  # drop one of its wires, by re-expressing a fan-in so that it takes over
PREPARE = 3

ANY = 1 << 40


@dataclass(frozen=True)
class Move:
    """A signal's price for each unit of weight is 1, times the factors here that apply to it."""

    kind: int
    core_price: float = 0.15  # the present fan-ins, and those of the neuron that is to go
    evict_price: float = 0.0  # if not 0, the factor on about one of the present fan-ins instead
    noise: float = 0.3  # up to this much more, at random
    lonely_price: float = 0.3  # on a neuron with few readers, so that it may lose them
    threshold_price: float = 0.001
    strangers: int = 12  # how many candidates there are besides the core
    guesses: int = 0  # how many new neurons to offer; at most one is taken
    pulls: int = 0  # if not 0, offer the neuron less its heaviest fan-in instead, up to so many times over
    helpers: int = 0  # how many fan-ins of a reader that resists are asked to take over
    readers: int = 12  # a neuron with more is not worth trying to eliminate
    levels: int = 0  # -1: it must get shallower; 0: it must stay on time; 1: it may be late, if allowed
    wires: int = ANY  # by how much the wires may grow
    weight_sum: int = ANY


REMOVE = Move(ELIMINATE, strangers=24, helpers=2, levels=1)
"""Save a neuron."""
ABSORB = Move(ELIMINATE, strangers=0, readers=32, levels=1)
"""Save a neuron by having its readers read its fan-ins."""
SWAP = Move(ELIMINATE, guesses=12, readers=2)
"""Trade a neuron for a new one. That gains nothing, but its neighbours may be able to share the new one."""
PULL = Move(ELIMINATE, strangers=0, pulls=12, readers=1)
"""Fill a reader with wires from its fan-in. From the outputs down, this packs chains and trees."""
SHAKE = Move(REEXPRESS, core_price=0.2, evict_price=5, noise=4)
"""Read other signals, at no gain, to leave a local minimum."""
PUSH = Move(UNWIRE, helpers=1)
"""Move a wire down to a fan-in, also at no gain."""
SLIM = Move(REEXPRESS, core_price=1, wires=-1)
"""Read fewer signals, which leaves room to absorb a neighbour."""
LOWER = Move(REEXPRESS, strangers=24, levels=-1)
"""Read only earlier signals."""
TIDY = Move(REEXPRESS, core_price=1, noise=0, lonely_price=0, threshold_price=1, strangers=0, weight_sum=-1)
"""Shrink the weights, using don't-cares."""
