"""List a few good cuts of each neuron (Mishchenko et al., "Priority Cuts", 2007).

A *cut* is a set of at most eight signals, its *leaves*, that decide a neuron's value. A neuron's
cuts are unions of a cut of each fan-in. One with more than eight fan-ins stays as it is.

Candidates are ranked by arrival time, by size, and by *area flow*: the neurons of a cone, with
shared ones split among their readers. Each starts with the ranks that one neuron would have, and
gets a truth table and a match only when it is the best left. Cuts with no match are kept too,
since a reader's function of the same leaves may have one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.steps.flat import OPAQUE, Arrays, Integers
from threshlogic.kernels import Record, kernel, zeros
from threshlogic.logic.bits import Bits
from threshlogic.synthesis.engine.fit import Fitter
from threshlogic.synthesis.mapping.matches import NO_MATCH, SINGLE, Matcher, find_match, lag_of
from threshlogic.synthesis.mapping.tables import (
    VARIABLES,
    Table,
    bit_count,
    both,
    choice,
    constant,
    either,
    literal,
    moved,
    read,
    store,
    value_at,
)
from threshlogic.threshold.simplex import Floats

OWN = 1  # a signal's first cut is the signal itself, and the next is its own fan-ins
MAX_CUTS = 24
BY_ARRIVAL, BY_FLOW, BY_SIZE = range(3)
_BEAM = 40  # unions kept from one fan-in to the next
_MAX_CANDIDATES = _BEAM * (VARIABLES + MAX_CUTS)
_NO_TABLE = -1  # as a recipe: a neuron that no cut looks through, since it is too wide or has no fan-ins
_UNTRIED, _UNGROUPED = -2, -3  # as recipes: the ranks are still lower bounds
_NEVER = 1e30
_UNMATCHED_AREA = 4


class Cuts(NamedTuple):
    first: Integers  # (signals + 1,) signal s owns the cuts first[s]:first[s + 1]
    start: Integers  # (cuts + 1,) cut c owns the leaves start[c]:start[c + 1]
    leaf: NDArray[np.int32]  # (leaves,) in rising order within a cut
    lag: NDArray[np.int8]  # (leaves,) see `lag_of`
    table: Integers  # (cuts, 4)
    recipe: NDArray[np.int8]  # (cuts,)
    area: NDArray[np.int8]  # (cuts,) how many neurons the match takes; 0 if there is none


class Estimates(NamedTuple):
    arrival: Integers  # (signals,)
    flow: Floats  # (signals,) each reader's share
    readers: Floats  # (signals,) how many are expected, at least 1


class Lister(Record):
    """The candidates of one neuron."""

    first_neuron: int = 0
    max_leaves: int = 0
    use_groups: int = 0
    keep: Integers = zeros(3)  # how many cuts to keep by each rank
    oldest: int = 0  # the entries before this are unions for only some of the fan-ins
    count: int = 0
    tried: int = 0
    size: Integers = zeros(_MAX_CANDIDATES)
    leaf: Integers = zeros(_MAX_CANDIDATES, VARIABLES)
    parent: Integers = zeros(_MAX_CANDIDATES)  # each is the union of an earlier one
    part: Integers = zeros(_MAX_CANDIDATES)  # and of this cut
    rank: Floats = zeros(3, _MAX_CANDIDATES, dtype=np.float64)
    table: Integers = zeros(_MAX_CANDIDATES, 4)
    recipe: Integers = zeros(_MAX_CANDIDATES)
    area: Integers = zeros(_MAX_CANDIDATES)
    lag: Integers = zeros(_MAX_CANDIDATES, VARIABLES)
    signature: Integers = zeros(_MAX_CANDIDATES)
    history: Integers = zeros(_MAX_CANDIDATES)  # the candidates tried so far
    branch: Integers = zeros(1 << VARIABLES, 4)
    matcher: Matcher = Matcher()


@kernel
def list_cuts(
    lister: Lister,
    fitter: Fitter,
    net: Arrays,
    cuts: Cuts,
    guess: Estimates,
    wanted: Bits,
    low: int,
    high: int,
) -> None:
    """Go on with the signals from `low` to before `high`. Those not wanted get only their own cuts."""
    for signal in range(low, high):
        cuts.first[signal + 1] = cuts.first[signal]
        cuts.leaf[cuts.start[_open_cut(cuts, signal, 1, literal(0, 1), NO_MATCH, 0)]] = signal
        if signal >= lister.first_neuron:
            _add_own_cut(net, cuts, signal)
            if wanted[signal] and cuts.recipe[cuts.first[signal] + OWN] == SINGLE:
                _gather(lister, cuts, guess, cuts.first[signal] + OWN)
                _select(lister, fitter, cuts, guess, signal)
            _estimate(cuts, guess, signal)


@kernel
def _open_cut(cuts: Cuts, signal: int, size: int, f: Table, recipe: int, area: int) -> int:
    cut: int = cuts.first[signal + 1]
    cuts.first[signal + 1], cuts.start[cut + 1] = cut + 1, cuts.start[cut] + size
    cuts.recipe[cut], cuts.area[cut] = recipe, area
    store(cuts.table, cut, f)
    return cut


@kernel
def _add_own_cut(net: Arrays, cuts: Cuts, signal: int) -> None:
    """The neuron's fan-ins must be in rising order."""
    start, count, f = net.start[signal], net.fanin_count[signal], constant(0)
    has_table = 0 < count <= VARIABLES and net.threshold[signal] < OPAQUE
    for row in range(1 << count if has_table else 0):
        total, product = 0, constant(1)
        for i in range(count):
            total += net.weight[start + i] * (row >> i & 1)
            product = both(product, literal(i, row >> i & 1))
        if total >= net.threshold[signal]:
            f = either(f, product)
    at = cuts.start[_open_cut(cuts, signal, count, f, SINGLE if has_table else _NO_TABLE, 1)]
    for i in range(count):
        cuts.leaf[at + i], cuts.lag[at + i] = net.source[start + i], 1


@kernel
def _signature(cuts: Cuts, cut: int) -> int:
    """A bit for each leaf, some of them the same."""
    bits = 0
    for at in range(cuts.start[cut], cuts.start[cut + 1]):
        bits |= 1 << int(cuts.leaf[at]) % 61
    return bits


@kernel
def _gather(lister: Lister, cuts: Cuts, guess: Estimates, own: int) -> None:
    """Make the candidates: extend the empty union by a cut of each fan-in in turn."""
    fanins = cuts.leaf[cuts.start[own] : cuts.start[own + 1]]
    lister.size[0] = lister.signature[0] = lister.oldest = lister.tried = 0
    lister.count = 1
    for done, fanin in enumerate(fanins):
        low, high, left = lister.oldest, lister.count, len(fanins) - done - 1
        lister.oldest = high
        most, room = lister.max_leaves - max(0, left - 1), high + (_BEAM if left else _BEAM * MAX_CUTS)
        for cut in range(cuts.first[fanin], cuts.first[fanin + 1]):
            if cuts.recipe[cut] != _NO_TABLE:
                _extend(lister, cuts, cut, low, high, most, room)
    for candidate in range(lister.oldest, lister.count):
        lister.recipe[candidate], lister.area[candidate] = _UNTRIED, 1
        _rank(lister, guess.arrival, guess.flow, candidate)
    if lister.oldest < lister.count and _is_own(lister, lister.oldest, fanins):
        lister.oldest += 1


@kernel
def _is_own(lister: Lister, candidate: int, fanins: NDArray[np.int32]) -> bool:
    same = lister.size[candidate] == len(fanins)
    for i in range(len(fanins)):
        same = same and lister.leaf[candidate, i] == fanins[i]
    return bool(same)


@kernel
def _extend(lister: Lister, cuts: Cuts, cut: int, low: int, high: int, most: int, room: int) -> None:
    """Add the unions of a cut with the earlier ones from `low` to `high` that have at most `most` leaves."""
    bits, leaves = _signature(cuts, cut), cuts.leaf[cuts.start[cut] : cuts.start[cut + 1]]
    for old in range(low, high):
        new, signature = lister.count, bits | lister.signature[old]
        if new < room and bit_count(signature) <= most and _merge(lister, old, leaves, most):
            lister.parent[new], lister.part[new], lister.signature[new] = old, cut, signature
            lister.count += 1


@kernel
def _merge(lister: Lister, old: int, leaves: NDArray[np.int32], most: int) -> bool:
    i = j = size = 0
    while i < lister.size[old] or j < len(leaves):
        if size >= most:
            return False
        a = lister.leaf[old, i] if i < lister.size[old] else 1 << 40
        b = int(leaves[j]) if j < len(leaves) else 1 << 40
        lister.leaf[lister.count, size], lister.lag[lister.count, size] = min(a, b), 1
        i, j, size = i + (a <= b), j + (b <= a), size + 1
    lister.size[lister.count] = size
    return True


@kernel
def _rank(lister: Lister, arrivals: Integers, flows: Floats, candidate: int) -> None:
    arrival, flow, size = 0, float(lister.area[candidate] or _UNMATCHED_AREA), lister.size[candidate]
    for i in range(size):
        leaf, lag = lister.leaf[candidate, i], lister.lag[candidate, i]
        if lag:
            arrival, flow = max(arrival, arrivals[leaf] + lag), flow + flows[leaf]
    lister.rank[BY_ARRIVAL, candidate] = 1e6 * (arrival + 2.5 * (not lister.area[candidate])) + flow + size
    lister.rank[BY_FLOW, candidate] = flow + 0.15 * size
    lister.rank[BY_SIZE, candidate] = size + 0.1 * flow


@kernel
def _select(lister: Lister, fitter: Fitter, cuts: Cuts, guess: Estimates, signal: int) -> None:
    for order in range(3):
        kept = 0
        while kept < lister.keep[order]:
            best, least = 0, _NEVER
            for candidate in range(lister.oldest, lister.count):
                if lister.rank[order, candidate] < least:
                    best, least = candidate, lister.rank[order, candidate]
            if least == _NEVER:
                return
            if lister.recipe[best] >= NO_MATCH:
                _keep(lister, cuts, signal, best)
                kept += 1
            elif lister.recipe[best] == _UNGROUPED or not _is_needless(lister, best):
                _try(lister, fitter, cuts, guess, cuts.first[signal] + OWN, best)
                continue
            lister.rank[BY_ARRIVAL, best] = lister.rank[BY_FLOW, best] = lister.rank[BY_SIZE, best] = _NEVER


@kernel
def _is_needless(lister: Lister, candidate: int) -> bool:
    """Whether the same leaves have been tried, or one neuron does with a part of them."""
    size = lister.size[candidate]
    for other in lister.history[: lister.tried]:
        if not lister.signature[other] & ~lister.signature[candidate] and (
            lister.recipe[other] == SINGLE or lister.size[other] == size
        ):
            shared = 0
            for i in range(size):
                if shared < lister.size[other] and lister.leaf[other, shared] == lister.leaf[candidate, i]:
                    shared += 1
            if shared == lister.size[other]:
                return True
    return False


@kernel
def _try(lister: Lister, fitter: Fitter, cuts: Cuts, guess: Estimates, own: int, candidate: int) -> None:
    """Tighten a candidate's ranks: the first time by its function, the second by the costly groups."""
    size, matcher, is_second = lister.size[candidate], lister.matcher, lister.recipe[candidate] == _UNGROUPED
    if not is_second:
        store(lister.table, candidate, _function(lister, cuts, own, candidate))
        lister.history[lister.tried] = candidate
        lister.tried += 1
    for i in range(size):
        matcher.arrival[i] = guess.arrival[lister.leaf[candidate, i]]
    find_match(matcher, fitter, read(lister.table, candidate), size, is_second)
    lister.recipe[candidate], lister.area[candidate] = matcher.recipe, matcher.area
    if matcher.recipe == NO_MATCH and lister.use_groups and not is_second:
        lister.recipe[candidate], lister.area[candidate] = _UNGROUPED, 2
    for i in range(size):
        lister.lag[candidate, i] = lag_of(matcher.direct, matcher.indirect, i)
    _rank(lister, guess.arrival, guess.flow, candidate)


@kernel
def _function(lister: Lister, cuts: Cuts, own: int, candidate: int) -> Table:
    """The neuron's own function of its fan-ins' functions: a tree of choices, the last fan-in's first."""
    count, gate, union = cuts.start[own + 1] - cuts.start[own], read(cuts.table, own), candidate
    for row in range(1 << count):
        store(lister.branch, row, constant(value_at(gate, row)))
    for fanin in range(count - 1, -1, -1):
        f, half = _stretched(lister, cuts, candidate, lister.part[union]), 1 << fanin
        for row in range(half):
            store(lister.branch, row, choice(f, read(lister.branch, half + row), read(lister.branch, row)))
        union = lister.parent[union]
    return read(lister.branch, 0)


@kernel
def _stretched(lister: Lister, cuts: Cuts, candidate: int, cut: int) -> Table:
    """A cut's function, over the candidate's leaves."""
    new = lister.size[candidate] - 1
    f, start = read(cuts.table, cut), cuts.start[cut]
    for old in range(cuts.start[cut + 1] - start - 1, -1, -1):
        while lister.leaf[candidate, new] != cuts.leaf[start + old]:
            new -= 1
        if new != old:
            f = moved(f, old, new)
    return f


@kernel
def _keep(lister: Lister, cuts: Cuts, signal: int, candidate: int) -> None:
    size, f = lister.size[candidate], read(lister.table, candidate)
    at = cuts.start[_open_cut(cuts, signal, size, f, lister.recipe[candidate], lister.area[candidate])]
    for i in range(size):
        cuts.leaf[at + i], cuts.lag[at + i] = lister.leaf[candidate, i], lister.lag[candidate, i]


@kernel
def arrival_and_flow(cuts: Cuts, guess: Estimates, cut: int) -> tuple[int, float]:
    arrival, flow = 1, float(cuts.area[cut])
    for at in range(cuts.start[cut], cuts.start[cut + 1]):
        if cuts.lag[at]:
            arrival = max(arrival, guess.arrival[cuts.leaf[at]] + cuts.lag[at])
            flow += guess.flow[cuts.leaf[at]]
    return arrival, flow


@kernel
def _estimate(cuts: Cuts, guess: Estimates, signal: int) -> None:
    """Note the earliest arrival and the least flow of any match."""
    earliest, least = 1 << 40, _NEVER
    for cut in range(cuts.first[signal], cuts.first[signal + 1]):
        if cuts.area[cut]:
            arrival, flow = arrival_and_flow(cuts, guess, cut)
            earliest, least = min(earliest, arrival), min(least, flow)
    guess.arrival[signal], guess.flow[signal] = earliest, least / guess.readers[signal]
