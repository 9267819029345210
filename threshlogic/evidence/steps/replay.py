"""Replay a log of local changes to a network, and check each one's certificate in exact integers.

Read the network as a set of constraints, one for each neuron. Every step keeps this true: for each
input row, some assignment meets all constraints and gives the outputs their original values. If
the network has no loop at the end, that assignment is the only one, so its function is unchanged.

A log is a list of integers, made of these steps:

    ADD     signal definition                a new neuron
    DROP    signal                           a neuron that nothing reads
    CHANGE  n entry…  goal… END

    definition = n threshold (fan-in weight)…
    entry      = signal definition | signal KEEP
    goal       = changed old_value root old_value  lemma…
    lemma      = n literal…  n hint…

A change lists, in topological order, the neurons whose values it may affect, and gives some of them
new definitions. A *root* is a listed neuron that an output or an unlisted neuron reads, and no root
may flip. If one did, so would a changed neuron at or before it. A goal assumes such a pair of flips
and refutes it by unit propagation, as in LRAT proofs: a lemma is a clause, and with its literals
false, propagating its hints in order must give a conflict. A lemma with no literals propagates for
good, and its conflict closes the goal.

Variable 2s is signal s before the change, and 2s + 1 after. Literal 2v + b says that variable v is
b. A hint is a neuron's variable, or -1 - i for lemma i of this goal, counting those with literals.
"""

from __future__ import annotations

from typing import NamedTuple

from threshlogic.evidence.steps.flat import MAX_MAGNITUDE, OPAQUE, Arrays, Integers
from threshlogic.kernels import inlined, kernel

ADD, DROP, CHANGE = range(3)
END = KEEP = -1
REJECTED = -1
UNUSED, LIVE, INPUT, CONSTANT = range(4)  # the states of a signal
OPEN, CONFLICT, INVALID = range(3)  # what a hint leads to
UNSET = -1
MAX_ENTRIES = 64
SIGNAL, CHANGED, START, COUNT, THRESHOLD = range(5)  # the columns of `entries`
EDGES, TRAIL, LEMMAS = range(3)  # places in `registers`


class Replay(NamedTuple):
    net: Arrays  # with room for every signal and edge that the log adds
    state: Integers  # (signals,)
    readers: Integers  # (signals,) how many outputs and edges of live neurons read each
    place: Integers  # (signals,) its place in the present change, from 1; 0 if it is not listed
    entries: Integers  # (MAX_ENTRIES + 1, 5) by place, the neuron and its definition after the change
    value: Integers  # (2 * signals,) 0, 1 or UNSET
    trail: Integers  # (2 * signals,) the variables that are set
    lemma_at: Integers  # (log,) where in the log each lemma of this goal starts
    refuted: Integers  # (MAX_ENTRIES + 1,) * 2, by the places of a goal's pair: a bit for each of its values
    registers: Integers


@kernel
def replay_steps(run: Replay, log: Integers, at: int, until: int) -> int:
    """Apply the steps that start from `at` and before `until`. Returns the next one's place, or REJECTED."""
    while 0 <= at < until:
        if not _has(log, at, 2):
            return REJECTED
        kind, signal = log[at], log[at + 1]
        if kind == CHANGE:
            at = _check_change(run, log, at + 1)
        elif kind == ADD and _is(run, signal, UNUSED):
            at = _read_definition(run, log, at + 2, 0)
            _install(run, signal, 0)
        elif kind == DROP and _is(run, signal, LIVE) and run.readers[signal] == 0:
            _count_reads(run, signal, -1)
            run.state[signal] = UNUSED
            at += 2
        else:
            return REJECTED
    return at


@inlined
def _has(log: Integers, at: int, length: int) -> bool:
    return at >= 0 and 0 <= length <= len(log) - at


@inlined
def _has_list(log: Integers, at: int) -> bool:
    return _has(log, at, 1) and _has(log, at + 1, log[at])


@inlined
def _is(run: Replay, signal: int, state: int) -> bool:
    return bool(0 <= signal < len(run.state) and run.state[signal] == state)


@kernel
def _count_reads(run: Replay, signal: int, step: int) -> None:
    start = run.net.start[signal]
    for edge in range(start, start + run.net.fanin_count[signal]):
        run.readers[run.net.source[edge]] += step


@kernel
def _read_definition(run: Replay, log: Integers, at: int, place: int) -> int:
    """Copy a definition to the free edges, and note it in an entry."""
    entry = run.entries[place]
    entry[COUNT] = 0
    if not _has_list(log, at) or not _has(log, at, 2 + 2 * log[at]):
        return REJECTED
    count, start, magnitude = log[at], run.registers[EDGES], abs(log[at + 1])
    for i in range(count):
        source, weight = log[at + 2 + 2 * i], log[at + 3 + 2 * i]
        if not (_is(run, source, LIVE) or _is(run, source, INPUT)):
            return REJECTED
        run.net.source[start + i], run.net.weight[start + i] = source, weight
        magnitude += abs(weight)
    entry[START], entry[COUNT], entry[THRESHOLD] = start, count, log[at + 1]
    run.registers[EDGES] += count
    return int(at + 2 + 2 * count) if magnitude < MAX_MAGNITUDE else REJECTED


@kernel
def _install(run: Replay, signal: int, place: int) -> None:
    net, entry = run.net, run.entries[place]
    net.start[signal], net.fanin_count[signal] = entry[START], entry[COUNT]
    net.threshold[signal], run.state[signal] = entry[THRESHOLD], LIVE
    _count_reads(run, signal, 1)


@inlined
def _definition(run: Replay, variable: int) -> tuple[int, int, int]:
    """The first edge, the edge after the last, and the threshold of a neuron's variable."""
    signal, net = variable >> 1, run.net
    entry = run.entries[run.place[signal]]
    if variable & 1 and entry[CHANGED]:
        return entry[START], entry[START] + entry[COUNT], entry[THRESHOLD]
    return net.start[signal], net.start[signal] + net.fanin_count[signal], net.threshold[signal]


@kernel
def _check_change(run: Replay, log: Integers, at: int) -> int:
    places = log[at] + 1
    if not 1 < places <= MAX_ENTRIES + 1:
        return REJECTED
    at = _read_entries(run, log, at + 1, places)
    if at == REJECTED or not _is_in_order(run, places):
        return REJECTED
    while _has(log, at, 1) and log[at] != END:
        at = _check_goal(run, log, at)
    for place in range(1, places):
        _count_reads(run, run.entries[place, SIGNAL], -1)
    if not _has(log, at, 1) or not _roots_are_safe(run, places):
        return REJECTED
    for place in range(1, places):
        signal = run.entries[place, SIGNAL]
        run.place[signal] = 0
        if run.entries[place, CHANGED]:
            _install(run, signal, place)
        else:
            _count_reads(run, signal, 1)
    return at + 1


@kernel
def _read_entries(run: Replay, log: Integers, at: int, places: int) -> int:
    for place in range(1, places):
        if not _has(log, at, 2) or not _is(run, log[at], LIVE) or run.place[log[at]]:
            return REJECTED
        run.place[log[at]] = place
        run.entries[place, SIGNAL], run.entries[place, CHANGED] = log[at], log[at + 1] != KEEP
        for root in range(places):
            run.refuted[place, root] = 0
        at = at + 2 if log[at + 1] == KEEP else _read_definition(run, log, at + 1, place)
    return at


@kernel
def _is_in_order(run: Replay, places: int) -> bool:
    """Whether each new value reads only the new values before it."""
    for place in range(1, places):
        start, end, _ = _definition(run, 2 * run.entries[place, SIGNAL] + 1)
        for edge in range(start, end):
            if run.place[run.net.source[edge]] >= place:
                return False
    return True


@kernel
def _roots_are_safe(run: Replay, places: int) -> bool:
    """Whether no flip of a changed neuron can flip a root. `readers` now counts only unlisted ones."""
    for changed in range(1, places):
        for old in range(2):
            if run.entries[changed, CHANGED] and not run.refuted[changed, changed] >> 3 * old & 1:
                for root in range(changed, places):
                    if (
                        run.readers[run.entries[root, SIGNAL]]
                        and run.refuted[changed, root] >> 2 * old & 3 != 3
                    ):
                        return False
    return True


@kernel
def _check_goal(run: Replay, log: Integers, at: int) -> int:
    if not _has(log, at, 4):
        return REJECTED
    changed, old, root, old_root = log[at], log[at + 1] & 1, log[at + 2], log[at + 3] & 1
    for signal, value in ((changed, old), (root, old_root)):
        if not _is(run, signal, LIVE) or not run.place[signal] or run.value[2 * signal] == 1 - value:
            return REJECTED
        if run.value[2 * signal] == UNSET:
            _set(run, 2 * signal, value)
            _set(run, 2 * signal + 1, 1 - value)
    run.registers[LEMMAS] = 0
    at, closed = at + 4, False
    while not closed and at != REJECTED:
        at, closed = _check_lemma(run, log, at)
    _undo(run, 0)
    run.refuted[run.place[changed], run.place[root]] |= 1 << 2 * old + old_root
    return at


@kernel
def _check_lemma(run: Replay, log: Integers, at: int) -> tuple[int, bool]:
    """The place after the lemma, or REJECTED, and whether it closes its goal."""
    if not _has_list(log, at) or not _has_list(log, at + 1 + log[at]):
        return REJECTED, False
    hints, settled, outcome = at + 1 + log[at], run.registers[TRAIL], OPEN
    for literal in log[at + 1 : hints]:
        if not 0 <= literal < 2 * len(run.value):
            return REJECTED, False
        if run.value[literal >> 1] == UNSET:
            _set(run, literal >> 1, 1 - (literal & 1))
        elif run.value[literal >> 1] == literal & 1:
            outcome = CONFLICT
    after = hints + 1 + log[hints]
    for hint in log[hints + 1 : after]:
        if outcome == OPEN:
            outcome = _propagate_neuron(run, hint) if hint >= 0 else _propagate_lemma(run, log, -1 - hint)
    if log[at] == 0:
        return (REJECTED if outcome == INVALID else after), outcome == CONFLICT
    _undo(run, settled)
    run.lemma_at[run.registers[LEMMAS]] = at
    run.registers[LEMMAS] += 1
    return (after if outcome == CONFLICT else REJECTED), False


@inlined
def _set(run: Replay, variable: int, value: int) -> None:
    run.value[variable] = value
    run.trail[run.registers[TRAIL]] = variable
    run.registers[TRAIL] += 1


@inlined
def _undo(run: Replay, size: int) -> None:
    for i in range(size, run.registers[TRAIL]):
        run.value[run.trail[i]] = UNSET
    run.registers[TRAIL] = size


@inlined
def _propagate_lemma(run: Replay, log: Integers, lemma: int) -> int:
    if lemma >= run.registers[LEMMAS]:
        return INVALID
    at, free = run.lemma_at[lemma], UNSET
    for literal in log[at + 1 : at + 1 + log[at]]:
        value = run.value[literal >> 1]
        if value == literal & 1 or (value == UNSET and free != UNSET):
            return OPEN
        if value == UNSET:
            free = literal
    if free == UNSET:
        return CONFLICT
    _set(run, free >> 1, free & 1)
    return OPEN


@inlined
def _propagate_neuron(run: Replay, variable: int) -> int:
    """Set whatever the bounds of a neuron's sum force: its own value, or else those of its fan-ins."""
    signal, is_new = variable >> 1, variable & 1
    if not _is(run, signal, LIVE) or (is_new and not run.place[signal]):
        return INVALID
    start, end, threshold = _definition(run, variable)
    if threshold >= OPAQUE:
        return INVALID
    sources, weights, values, places = run.net.source, run.net.weight, run.value, run.place
    least = greatest = 0
    for edge in range(start, end):
        value = values[2 * sources[edge] + (is_new if places[sources[edge]] else 0)]
        least += min(weights[edge], 0) if value == UNSET else weights[edge] * value
        greatest += max(weights[edge], 0) if value == UNSET else weights[edge] * value
    fires = values[variable]
    if fires == UNSET:
        if not least < threshold <= greatest:
            _set(run, variable, 1 if least >= threshold else 0)
        return OPEN
    slack = greatest - threshold if fires else threshold - 1 - least
    if slack < 0:
        return CONFLICT
    for edge in range(start, end):
        fanin = 2 * sources[edge] + (is_new if places[sources[edge]] else 0)
        if values[fanin] == UNSET and abs(weights[edge]) > slack:
            _set(run, fanin, fires if weights[edge] > 0 else 1 - fires)
    return OPEN
