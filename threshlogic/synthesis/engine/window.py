"""A window: the small part of a network in which one neuron, the *target*, is re-expressed.

It holds ancestors of the target, their other readers (siblings), and a few readers above the
target (the affected neurons), which may hide a change and so give don't-cares. Its leaves count as
free inputs, so whatever holds in the window holds in the network.

The window has its own numbering, of *variables*. The target and each affected neuron have a second
variable, their *twin*, for their value after the change.
"""

from __future__ import annotations

import numpy as np

from threshlogic.evidence.steps.flat import OPAQUE, Arrays, Integers
from threshlogic.kernels import Record, kernel, zeros
from threshlogic.synthesis.engine.work import (
    FREE,
    NEXT,
    NONE,
    OWNER,
    PINNED,
    WIDEST,
    Definition,
    Work,
)

MAX_VARIABLES = 384
MAX_EDGES = 6144
MAX_AFFECTED = 16
MAX_GUESSES = 24
ONE, TARGET = 0, 1  # variables: a constant that carries the threshold, and the target
LEAF = -1  # in `fanin_count`
_READERS_SCANNED = 24  # a signal with more readers is a poor guide to siblings


class Window(Record):
    size: int = 0
    edges: int = 0
    first_twin: int = 0  # the target's twin; that of variable TARGET + i is i further on
    affected: int = 0  # the affected neurons are the variables after TARGET
    partner: int = 0  # an affected neuron that gets a new definition too, or NONE
    first_guess: int = 0  # from here to the twins, variables are neurons that do not exist yet
    core: int = 0  # the fan-ins of the target and of the victim end here
    signal: Integers = zeros(MAX_VARIABLES)
    is_root: Integers = zeros(MAX_AFFECTED + 2)
    below: Integers = zeros(MAX_VARIABLES)  # whether it is known not to depend on the target
    start: Integers = zeros(MAX_VARIABLES)
    fanin_count: Integers = zeros(MAX_VARIABLES)
    threshold: Integers = zeros(MAX_VARIABLES)
    source: Integers = zeros(MAX_EDGES, dtype=np.int32)
    weight: Integers = zeros(MAX_EDGES, dtype=np.int32)


@kernel
def open_window(win: Window, local: Integers, target: int) -> None:
    win.size, win.edges, win.affected, win.partner = 1, 0, 0, NONE
    win.fanin_count[ONE] = LEAF
    include(win, local, target, 0)
    win.is_root[TARGET] = 1


@kernel
def close_window(win: Window, local: Integers) -> None:
    for variable in range(TARGET, win.first_twin):
        local[win.signal[variable]] = NONE


@kernel
def include(win: Window, local: Integers, signal: int, below: int) -> int:
    """A signal's variable, which is added as a leaf if need be."""
    if local[signal] == NONE:
        local[signal] = win.size
        win.signal[win.size], win.fanin_count[win.size], win.below[win.size] = signal, LEAF, 0
        win.size += 1
    variable: int = local[signal]
    win.below[variable] |= below
    return variable


@kernel
def expand(win: Window, local: Integers, net: Arrays, variable: int, most: int) -> bool:
    """Turn a leaf into a neuron, with its fan-ins as leaves, unless that takes more than `most` variables."""
    signal = win.signal[variable]
    start, count = net.start[signal], net.fanin_count[signal]
    if net.threshold[signal] >= OPAQUE or win.edges + count > MAX_EDGES - 8 * WIDEST:
        return False
    if win.size + count > most and win.size + _outside(local, net, signal) > max(most, win.size):
        return False
    below = 1 if variable == TARGET else win.below[variable]
    win.start[variable], win.fanin_count[variable] = win.edges, count
    win.threshold[variable] = net.threshold[signal]
    for edge in range(start, start + count):
        win.source[win.edges] = include(win, local, net.source[edge], below)
        win.weight[win.edges] = net.weight[edge]
        win.edges += 1
    return True


@kernel
def _outside(local: Integers, net: Arrays, signal: int) -> int:
    """How many of a neuron's fan-ins are not in the window."""
    count = 0
    for edge in range(net.start[signal], net.start[signal] + net.fanin_count[signal]):
        count += local[net.source[edge]] == NONE
    return count


@kernel
def add_twins(win: Window) -> None:
    """Close the window with the twins. The target's has no definition until `define_twin`."""
    win.first_twin = win.size
    win.signal[win.size], win.start[win.size], win.fanin_count[win.size] = win.signal[TARGET], win.edges, 0
    win.size, win.edges = win.size + 1, win.edges + WIDEST
    for variable in range(TARGET + 1, TARGET + 1 + win.affected):
        win.signal[win.size], win.threshold[win.size] = win.signal[variable], win.threshold[variable]
        win.start[win.size], win.fanin_count[win.size] = win.edges, win.fanin_count[variable]
        for edge in range(win.start[variable], win.start[variable] + win.fanin_count[variable]):
            source = win.source[edge]
            win.source[win.edges] = twin(win, source) if source <= TARGET + win.affected else source
            win.weight[win.edges] = win.weight[edge]
            win.edges += 1
        win.size += 1


@kernel
def twin(win: Window, variable: int) -> int:
    return win.first_twin + variable - TARGET


@kernel
def define_twin(win: Window, definition: Definition) -> None:
    """Propose a definition for the target, over variables of the window."""
    start = win.start[win.first_twin]
    win.fanin_count[win.first_twin], win.threshold[win.first_twin] = definition.size, definition.threshold
    for i in range(definition.size):
        win.source[start + i], win.weight[start + i] = definition.source[i], definition.weight[i]


@kernel
def unwire_partner(win: Window, victim: int, constant: int, slope: int) -> None:
    """Propose that the partner reads `constant + slope * target` where it now reads the victim."""
    new, old = twin(win, win.partner), win.start[win.partner]
    freed, end, kept = 0, old + win.fanin_count[win.partner], win.start[new]
    for edge in range(old, end):
        if win.signal[win.source[edge]] == victim:
            freed = int(win.weight[edge])
    for edge in range(old, end):
        source = win.source[edge]
        weight = win.weight[edge] + (slope * freed if source == TARGET else 0)
        if weight and win.signal[source] != victim:
            win.source[kept] = twin(win, source) if source <= TARGET + win.affected else source
            win.weight[kept] = weight
            kept += 1
    win.fanin_count[new], win.threshold[new] = (
        kept - win.start[new],
        win.threshold[win.partner] - constant * freed,
    )


@kernel
def gather(win: Window, work: Work, target: int, victim: int, most: int, most_affected: int) -> None:
    """Fill a window of about `most` variables, nearest first. The victim's fan-ins count as near."""
    net, local = work.net, work.local
    open_window(win, local, target)
    _gather_affected(win, work, most_affected)
    expand(win, local, net, TARGET, MAX_VARIABLES)
    if victim != NONE and work.level[victim] and (local[victim] == NONE or win.below[local[victim]]):
        below = 1 if work.level[victim] <= work.level[target] else 0
        expand(win, local, net, include(win, local, victim, below), 2 * WIDEST + MAX_AFFECTED + 2)
    win.core = win.size
    for variable in range(TARGET + 1, TARGET + 1 + win.affected):
        expand(win, local, net, variable, MAX_VARIABLES)
    most = min(max(most, win.size + most // 8), MAX_VARIABLES - MAX_AFFECTED - MAX_GUESSES - 1)
    variable = scanned = TARGET + 1 + win.affected
    while variable < win.size:
        layer_end = win.size
        for near in range(scanned, layer_end):
            if work.level[win.signal[near]] <= work.level[target]:
                win.below[near] = 1
        while scanned < win.size:
            if win.below[scanned]:
                _gather_siblings(win, work, win.signal[scanned], most)
            scanned += 1
        while variable < layer_end:
            if win.below[variable] and win.fanin_count[variable] == LEAF and work.level[win.signal[variable]]:
                expand(win, local, net, variable, most)
            variable += 1
    win.first_guess = win.size


@kernel
def _gather_affected(win: Window, work: Work, most: int) -> None:
    """Take in all readers of the target, then all of theirs, while they are few."""
    edges = 0
    variable = TARGET
    while variable < win.size:
        signal = win.signal[variable]
        more, more_edges = _unseen_readers(work, signal, most)
        if work.role[signal] == FREE and win.size + more <= most + 2 and edges + more_edges <= 2 * WIDEST:
            edges, edge = edges + more_edges, work.first_reader[signal]
            while edge != NONE:
                include(win, work.local, work.links[edge, OWNER], 0)
                edge = work.links[edge, NEXT]
        variable += 1
    win.affected = win.size - 2
    for unsorted in range(TARGET + 2, win.size):
        signal, place = win.signal[unsorted], unsorted
        while work.level[win.signal[place - 1]] > work.level[signal]:
            win.signal[place] = win.signal[place - 1]
            place -= 1
        win.signal[place] = signal
    for variable in range(TARGET, win.size):
        signal = win.signal[variable]
        work.local[signal] = variable
        win.is_root[variable] = work.role[signal] == PINNED or _unseen_readers(work, signal, most)[0] > 0


@kernel
def _unseen_readers(work: Work, signal: int, most: int) -> tuple[int, int]:
    """How many of a signal's readers are outside the window, and their edges; above `most` if hopeless."""
    if work.fanout[signal] > most:
        return most + 1, 0
    count, edges, edge = 0, 0, work.first_reader[signal]
    while edge != NONE:
        reader = work.links[edge, OWNER]
        if work.local[reader] == NONE:
            count += most + 1 if work.net.threshold[reader] >= OPAQUE else 1
            edges += work.net.fanin_count[reader]
        edge = work.links[edge, NEXT]
    return count, edges


@kernel
def _gather_siblings(win: Window, work: Work, signal: int, most: int) -> None:
    """Take in those readers of a signal whose fan-ins are all in the window, and not above the target."""
    net, local, edge = work.net, work.local, work.first_reader[signal]
    for _ in range(_READERS_SCANNED):
        if edge == NONE or win.size >= most:
            return
        reader = work.links[edge, OWNER]
        edge = work.links[edge, NEXT]
        if local[reader] == NONE:
            at, end = net.start[reader], net.start[reader] + net.fanin_count[reader]
            while at < end and local[net.source[at]] != NONE and win.below[local[net.source[at]]]:
                at += 1
            if at == end:
                expand(win, local, net, include(win, local, reader, 1), most)
