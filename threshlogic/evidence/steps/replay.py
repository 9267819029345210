"""Replay a log of local changes to a network, and check each one's certificate in exact integers.

Read the network as a set of constraints, one for each neuron. Every step keeps this true: for each
input row, some assignment meets all constraints and gives the outputs their original values. If
the network has no loop at the end, that assignment is the only one, so its function is unchanged.

A log is a list of integers, made of these steps:

    ADD     signal definition                a new neuron
    DROP    signal                           a neuron that nothing reads
    CHANGE  signal definition  n affected…  goal… END

    definition = n threshold (fan-in weight)…
    goal       = root old_value old_root_value  lemma…
    lemma      = n literal…  n hint…

A change gives a neuron a new definition. The *affected* neurons, listed in topological order, are
readers that may change their value with it. A *root* is the changed or an affected neuron that an
output or any other neuron reads, and no root may change. A goal assumes that the changed neuron
flips and that one root flips, and refutes this by unit propagation, as in LRAT proofs: a lemma is
a clause, and with its literals false, propagating its hints in order must give a conflict. A lemma
with no literals propagates for good, and its conflict closes the goal.

Variable 2s is signal s before the change, and 2s + 1 after. Literal 2v + b says that variable v is
b. A hint is a neuron's variable, or -1 - i for lemma i of this goal, counting those with literals.
"""

from __future__ import annotations

from typing import NamedTuple

from threshlogic.evidence.steps.flat import MAX_MAGNITUDE, OPAQUE, Arrays, Integers
from threshlogic.kernels import kernel

ADD, DROP, CHANGE = range(3)
END = -1
REJECTED = -1
UNUSED, LIVE, INPUT, DROPPED = range(4)  # the states of a signal
OPEN, CONFLICT, INVALID = range(3)  # what a hint leads to
UNSET = -1
MAX_AFFECTED = 64
EDGES, TRAIL, CHANGED, NEW_START, NEW_COUNT, NEW_THRESHOLD, LEMMAS = range(7)  # places in `registers`


class Replay(NamedTuple):
    net: Arrays  # with room for every signal and edge that the log adds
    state: Integers  # (signals,)
    readers: Integers  # (signals,) how many outputs and edges of live neurons read each
    place: Integers  # (signals,) 1 for the changed neuron, 2… for the affected ones, else 0
    value: Integers  # (2 * signals,) 0, 1 or UNSET
    trail: Integers  # (2 * signals,) the variables that are set
    lemma_at: Integers  # (log,) where in the log each lemma of this goal starts
    refuted: Integers  # (MAX_AFFECTED + 2,) by place, a bit for each of its four goals
    registers: Integers


@kernel
def replay_steps(run: Replay, log: Integers, at: int, until: int) -> int:
    """Apply the steps that start from `at` and before `until`. Returns the next one's place, or REJECTED."""
    while 0 <= at < until:
        if not _has(log, at, 2) or not 0 <= log[at + 1] < len(run.state):
            return REJECTED
        kind, signal = log[at], log[at + 1]
        if kind == ADD and run.state[signal] == UNUSED:
            at = _read_definition(run, log, at + 2)
            _install(run, signal)
        elif kind == DROP and run.state[signal] == LIVE and run.readers[signal] == 0:
            _count_reads(run, signal, -1)
            run.state[signal] = DROPPED
            at += 2
        elif kind == CHANGE and run.state[signal] == LIVE:
            at = _check_change(run, log, _read_definition(run, log, at + 2), signal)
            _count_reads(run, signal, -1)
            _install(run, signal)
        else:
            return REJECTED
    return at


@kernel
def _has(log: Integers, at: int, length: int) -> bool:
    return at >= 0 and 0 <= length <= len(log) - at


@kernel
def _has_list(log: Integers, at: int) -> bool:
    return _has(log, at, 1) and _has(log, at + 1, log[at])


@kernel
def _exists(run: Replay, signal: int) -> bool:
    return bool(0 <= signal < len(run.state) and LIVE <= run.state[signal] <= INPUT)


@kernel
def _count_reads(run: Replay, signal: int, step: int) -> None:
    start = run.net.start[signal]
    for edge in range(start, start + run.net.fanin_count[signal]):
        run.readers[run.net.source[edge]] += step


@kernel
def _read_definition(run: Replay, log: Integers, at: int) -> int:
    """Copy a definition to the free edges, and note it in the registers."""
    registers = run.registers
    registers[NEW_COUNT] = 0
    if not _has_list(log, at) or not _has(log, at, 2 + 2 * log[at]):
        return REJECTED
    count, start, magnitude = log[at], registers[EDGES], abs(log[at + 1])
    for i in range(count):
        source, weight = log[at + 2 + 2 * i], log[at + 3 + 2 * i]
        if not _exists(run, source):
            return REJECTED
        run.net.source[start + i], run.net.weight[start + i] = source, weight
        magnitude += abs(weight)
    registers[NEW_START], registers[NEW_COUNT], registers[NEW_THRESHOLD] = start, count, log[at + 1]
    registers[EDGES] += count
    return int(at + 2 + 2 * count) if magnitude < MAX_MAGNITUDE else REJECTED


@kernel
def _install(run: Replay, signal: int) -> None:
    run.net.start[signal] = run.registers[NEW_START]
    run.net.fanin_count[signal] = run.registers[NEW_COUNT]
    run.net.threshold[signal] = run.registers[NEW_THRESHOLD]
    run.state[signal] = LIVE
    _count_reads(run, signal, 1)


@kernel
def _definition(run: Replay, variable: int) -> tuple[int, int, int]:
    """The first edge, the edge after the last, and the threshold of a neuron's variable."""
    signal, registers = variable >> 1, run.registers
    if variable == 2 * registers[CHANGED] + 1:
        return registers[NEW_START], registers[NEW_START] + registers[NEW_COUNT], registers[NEW_THRESHOLD]
    start = run.net.start[signal]
    return start, start + run.net.fanin_count[signal], run.net.threshold[signal]


@kernel
def _check_change(run: Replay, log: Integers, at: int, changed: int) -> int:
    if not _has_list(log, at) or log[at] > MAX_AFFECTED:
        return REJECTED
    affected = log[at + 1 : at + 1 + log[at]]
    run.registers[CHANGED] = changed
    if not _place_affected(run, changed, affected):
        return REJECTED
    at += 1 + len(affected)
    while _has(log, at, 1) and log[at] != END:
        at = _check_goal(run, log, at)
    if not _has(log, at, 1) or not _roots_are_safe(run, changed, affected):
        return REJECTED
    run.place[changed] = 0
    for signal in affected:
        run.place[signal] = 0
    return at + 1


@kernel
def _place_affected(run: Replay, changed: int, affected: Integers) -> bool:
    """Number the neurons that get new values, and check that each new value reads only earlier ones."""
    run.place[changed], run.refuted[1] = 1, 0
    for i in range(len(affected)):
        signal = affected[i]
        if not _exists(run, signal) or run.state[signal] != LIVE or run.place[signal]:
            return False
        run.place[signal], run.refuted[i + 2] = i + 2, 0
    for place in range(1, len(affected) + 2):
        start, end, _ = _definition(run, 2 * (changed if place == 1 else affected[place - 2]) + 1)
        for edge in range(start, end):
            if run.place[run.net.source[edge]] >= place:
                return False
    return True


@kernel
def _roots_are_safe(run: Replay, changed: int, affected: Integers) -> bool:
    """Whether, for each way that the changed neuron may flip, no root can flip."""
    for signal in affected:
        _count_reads(run, signal, -1)
    safe = True
    for old in range(2):
        if not run.refuted[1] >> 3 * old & 1:  # else it cannot flip from this value at all
            safe = safe and run.readers[changed] == 0
            for signal in affected:
                if run.readers[signal] and run.refuted[run.place[signal]] >> 2 * old & 3 != 3:
                    safe = False
    for signal in affected:
        _count_reads(run, signal, 1)
    return safe


@kernel
def _check_goal(run: Replay, log: Integers, at: int) -> int:
    if not _has(log, at, 3):
        return REJECTED
    root, old, old_root, changed = log[at], log[at + 1] & 1, log[at + 2] & 1, run.registers[CHANGED]
    if not _exists(run, root) or not run.place[root] or (root == changed and old != old_root):
        return REJECTED
    _set(run, 2 * changed, old)
    _set(run, 2 * changed + 1, 1 - old)
    if root != changed:
        _set(run, 2 * root, old_root)
        _set(run, 2 * root + 1, 1 - old_root)
    run.registers[LEMMAS] = 0
    at, closed = at + 3, False
    while not closed and at != REJECTED:
        at, closed = _check_lemma(run, log, at)
    _undo(run, 0)
    run.refuted[run.place[root]] |= 1 << 2 * old + old_root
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


@kernel
def _set(run: Replay, variable: int, value: int) -> None:
    run.value[variable] = value
    run.trail[run.registers[TRAIL]] = variable
    run.registers[TRAIL] += 1


@kernel
def _undo(run: Replay, size: int) -> None:
    for i in range(size, run.registers[TRAIL]):
        run.value[run.trail[i]] = UNSET
    run.registers[TRAIL] = size


@kernel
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


@kernel
def _propagate_neuron(run: Replay, variable: int) -> int:
    """Set whatever the bounds of a neuron's sum force: its own value, or else those of its fan-ins."""
    signal, is_new = variable >> 1, variable & 1
    if not _exists(run, signal) or run.state[signal] != LIVE or (is_new and not run.place[signal]):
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
