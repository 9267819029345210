"""The working copy of a network, and the log of what is done to it.

`level` and `required` are bounds that only ever tighten within a sweep: each rises along every
edge, `level` is at least a signal's depth, and `required` is the most that its readers can bear.
"""

from __future__ import annotations

from typing import NamedTuple

from threshlogic.evidence.steps.flat import Arrays, Integers
from threshlogic.evidence.steps.replay import DROP
from threshlogic.kernels import Record, kernel, zeros

NONE = -1
WIDEST = 64  # the most fan-ins that the engine gives a neuron
LOG_SIZE = 1 << 20

# The roles of a signal, from the point of view of one region.
ABSENT = 0  # deleted, or in a later region
CONTEXT = 1  # an earlier region's inner neuron: it explains relations, but may be gone by now
FIXED = 2  # an input, or an earlier region's pinned neuron: it may be read
PINNED = 3  # ours, but read from outside, so it keeps its function
FREE = 4


class Work(NamedTuple):
    net: Arrays  # each of our neurons has room for its widest definition
    role: Integers  # (signals,)
    level: Integers  # (signals,)
    required: Integers  # (signals,)
    fanout: Integers  # (signals,)
    first_reader: Integers  # (signals,) the head of a doubly linked list of the edges that read it
    local: Integers  # (signals,) its variable in the window, or NONE
    stack: Integers  # (signals,)
    stacked: Integers  # (signals,)
    links: Integers  # (edges, 3) OWNER, NEXT, PREVIOUS


OWNER, NEXT, PREVIOUS = range(3)


class Definition(Record):
    size: int = 0
    threshold: int = 0
    source: Integers = zeros(WIDEST)
    weight: Integers = zeros(WIDEST)


class Log(Record):
    """Steps in the form that `evidence.steps.replay` checks. Past its end, only `length` moves on."""

    length: int = 0
    words: Integers = zeros(LOG_SIZE)


@kernel
def write(log: Log, word: int) -> None:
    if log.length < LOG_SIZE:
        log.words[log.length] = word
    log.length += 1


@kernel
def prepare(work: Work, signals: Integers) -> None:
    """Link neurons given in topological order, and make the bounds of our own agree with the others'."""
    net = work.net
    for signal in signals:
        _link(work, signal)
        for edge in range(net.start[signal], net.start[signal] + net.fanin_count[signal]):
            work.level[signal] = max(work.level[signal], work.level[net.source[edge]] + 1)
    for signal in signals[::-1]:
        for edge in range(net.start[signal], net.start[signal] + net.fanin_count[signal]):
            work.required[net.source[edge]] = min(work.required[net.source[edge]], work.required[signal] - 1)


@kernel
def _link(work: Work, signal: int) -> None:
    """Enter a neuron in the reader lists of its fan-ins."""
    start, links = work.net.start[signal], work.links
    for edge in range(start, start + work.net.fanin_count[signal]):
        source = work.net.source[edge]
        head = work.first_reader[source]
        links[edge, OWNER], links[edge, NEXT], links[edge, PREVIOUS] = signal, head, NONE
        if head != NONE:
            links[head, PREVIOUS] = edge
        work.first_reader[source] = edge
        work.fanout[source] += 1


@kernel
def _unlink(work: Work, signal: int) -> None:
    start, links = work.net.start[signal], work.links
    for edge in range(start, start + work.net.fanin_count[signal]):
        source, after, before = work.net.source[edge], links[edge, NEXT], links[edge, PREVIOUS]
        if before == NONE:
            work.first_reader[source] = after
        else:
            links[before, NEXT] = after
        if after != NONE:
            links[after, PREVIOUS] = before
        work.fanout[source] -= 1


@kernel
def define(work: Work, signal: int, definition: Definition) -> None:
    """Give a neuron new fan-ins. Neurons that lose their last reader stay until `drop_unread`."""
    _unlink(work, signal)
    net, start, level = work.net, work.net.start[signal], 0
    net.fanin_count[signal], net.threshold[signal] = definition.size, definition.threshold
    for i in range(definition.size):
        net.source[start + i], net.weight[start + i] = definition.source[i], definition.weight[i]
        level = max(level, work.level[definition.source[i]])
    _link(work, signal)
    work.level[signal] = level + 1
    _raise_levels(work, signal)
    _lower_required(work, signal)


@kernel
def _push(work: Work, size: int, signal: int) -> int:
    if work.stacked[signal]:
        return size
    work.stack[size], work.stacked[signal] = signal, 1
    return size + 1


@kernel
def _raise_levels(work: Work, signal: int) -> None:
    size = _push(work, 0, signal)
    while size:
        size -= 1
        signal = work.stack[size]
        work.stacked[signal], edge = 0, work.first_reader[signal]
        while edge != NONE:
            reader = work.links[edge, OWNER]
            if work.level[reader] <= work.level[signal]:
                work.level[reader] = work.level[signal] + 1
                size = _push(work, size, reader)
            edge = work.links[edge, NEXT]


@kernel
def _lower_required(work: Work, signal: int) -> None:
    size = _push(work, 0, signal)
    while size:
        size -= 1
        signal = work.stack[size]
        work.stacked[signal], start = 0, work.net.start[signal]
        for edge in range(start, start + work.net.fanin_count[signal]):
            source = work.net.source[edge]
            if work.role[source] >= PINNED and work.required[source] >= work.required[signal]:
                work.required[source] = work.required[signal] - 1
                size = _push(work, size, source)


@kernel
def drop_unread(work: Work, log: Log, signal: int) -> int:
    """Delete a neuron if nothing reads it, and so on down its fan-ins. Returns how many went."""
    size = dropped = 0
    if work.role[signal] == FREE and work.fanout[signal] == 0:
        size = _push(work, size, signal)
    while size:
        size -= 1
        signal = work.stack[size]
        work.stacked[signal], work.role[signal], start = 0, ABSENT, work.net.start[signal]
        _unlink(work, signal)
        write(log, DROP)
        write(log, signal)
        dropped += 1
        for edge in range(start, start + work.net.fanin_count[signal]):
            source = work.net.source[edge]
            if work.role[source] == FREE and work.fanout[source] == 0:
                size = _push(work, size, source)
    return dropped
