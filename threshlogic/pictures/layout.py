"""Which column each signal starts in, and the height at which it runs from there to its last reader."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from statistics import fmean

from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.pictures.crossings import Segment, untangled
from threshlogic.pictures.scene import Scene

PITCH = 20  # between the wires that enter a neuron
_WIRE_ROOM = 6  # above and below a passing wire
_LABEL_ROOM = 14  # the same for an output's name
_ROUNDS = 100
_GRAVITY = 0.97  # each round shrinks the picture, so that unconnected parts come together
_SNAP = 8

Room = tuple[float, float]  # above and below


class Layout:
    """`room` says how much a signal's shape needs above and below its wire."""

    def __init__(self, scene: Scene, room: Callable[[int], Room]) -> None:
        network = scene.network
        self._sinks = set(network.sinks)
        signals = [s for s in range(network.signal_count) if s >= FIRST_INPUT or s in self._sinks]
        self.reads = {signal: scene.reads(signal) for signal in signals}
        self.loops: dict[int, int] = {}
        """The delays that close a loop, and their sources. They stand in the first column."""
        self.column: dict[int, int] = {}
        self._finished = self._assign_columns(scene)
        self.columns = 1 + max(self.column.values(), default=0)
        self.last = dict(self.column)
        """The last column that each signal passes. An output's reaches a further one, for its name."""
        for signal, reads in self.reads.items():
            for source in reads:
                self.last[source] = max(self.last[source], self.column[signal] - 1)
        self.last |= dict.fromkeys(self.loops.values(), self.columns - 1)
        self.last |= dict.fromkeys(network.outputs.values(), self.columns)
        self.order = self._ordered([*range(FIRST_INPUT, FIRST_INPUT + len(network.inputs))])
        rank = {signal: place for place, signal in enumerate(self.order)}
        self.ports = {signal: self._ports(reads, rank) for signal, reads in self.reads.items()}
        """For each signal, how far below its middle each of its sources enters."""
        self.y = self._heights({signal: room(signal) for signal in signals})

    def _assign_columns(self, scene: Scene) -> list[int]:
        """Walk back from the outputs, opening each loop at a delay. Returns the order of finishing."""
        for root in [*scene.network.outputs.values(), *self.reads]:
            path = {} if root in self.column else {root: None}
            while path:
                signal = next(reversed(path))
                waiting = next((s for s in self.reads[signal] if s not in self.column), None)
                if waiting is None:
                    start = 0 if signal >= scene.network.first_neuron else -1
                    self.column[path.popitem()[0]] = 1 + max(
                        [start, *map(self.column.__getitem__, self.reads[signal])]
                    )
                elif waiting in path:
                    while scene.kind(delay := path.popitem()[0]) != "delay":
                        pass
                    self.loops[delay], self.reads[delay], self.column[delay] = self.reads[delay][0], (), 0
                else:
                    path[waiting] = None
        return list(self.column)

    def _ordered(self, inputs: list[int]) -> list[int]:
        signals = list(self.reads)
        item = {signal: number for number, signal in enumerate(signals)}
        gaps: list[list[Segment]] = [[] for _ in range(self.columns + 2)]
        for signal, reads in self.reads.items():
            gaps[self.column[signal]] += [(item[source], item[signal]) for source in reads]
            for column in range(self.column[signal] + 1, self.last[signal] + 1):
                gaps[column].append((item[signal], item[signal]))
        gaps[self.columns] += [(item[source], len(signals)) for source in self.loops.values()]
        starts = [self._centred(signals), self._centred(self._finished), self._finished]
        order = untangled([[item[s] for s in start] for start in starts], gaps, [item[s] for s in inputs])
        return [signals[number] for number in order]

    def _centred(self, signals: list[int]) -> list[int]:
        """The first column in this order, and every other signal amid its sources."""
        height = {signal: float(place) for place, signal in enumerate(signals)}
        for signal in self._finished:
            if self.reads[signal]:
                height[signal] = fmean(height[source] for source in self.reads[signal])
        return sorted(signals, key=height.__getitem__)

    def _ports(self, reads: tuple[int, ...], rank: dict[int, int]) -> dict[int, float]:
        in_order = sorted(reads, key=rank.__getitem__)
        return {source: PITCH * (at - (len(reads) - 1) / 2) for at, source in enumerate(in_order)}

    def _heights(self, rooms: dict[int, Room]) -> dict[int, float]:
        """Let each wire pull its ends level, and after each pull push apart what has come too close."""
        above, below = self._neighbours(rooms)
        pulls: dict[int, list[tuple[int, float]]] = {signal: [] for signal in self.order}
        for signal, ports in self.ports.items():
            for source, offset in ports.items():
                pulls[signal].append((source, -offset))
                pulls[source].append((signal, offset))
        y = dict.fromkeys(self.order, 0.0)
        for _ in range(_ROUNDS):
            for signal in self.order:
                level = fmean([y[signal], *(y[other] + offset for other, offset in pulls[signal])])
                y[signal] = level * _GRAVITY
            down, up = dict(y), dict(y)
            for upper, lower in zip(self.order, reversed(self.order)):
                down[upper] = max([down[upper], *(down[s] + gap for s, gap in above[upper].items())])
                up[lower] = min([up[lower], *(up[s] - gap for s, gap in below[lower].items())])
            y = {signal: (down[signal] + up[signal]) / 2 for signal in y}
        for signal in [*reversed(self._finished), *self._finished]:  # take out the slight bends
            least = max((y[s] + gap for s, gap in above[signal].items()), default=-float("inf"))
            most = min((y[s] - gap for s, gap in below[signal].items()), default=float("inf"))
            levels = [y[other] + offset for other, offset in pulls[signal]]
            near = [at for at in levels if least <= at <= most and abs(at - y[signal]) <= _SNAP]
            y[signal] = min(near, key=lambda at: abs(at - y[signal]), default=y[signal])
        return _without_empty_bands(y, rooms)

    def _neighbours(self, rooms: dict[int, Room]) -> list[dict[int, dict[int, float]]]:
        """For each signal, those just above it and those just below, with the distance to keep."""
        stacks: list[list[tuple[int, Room]]] = [[] for _ in range(self.columns + 1)]
        for signal in self.order:
            stacks[self.column[signal]].append((signal, rooms[signal]))
            for column in range(self.column[signal] + 1, self.last[signal] + 1):
                room = _LABEL_ROOM if column == self.columns else _WIRE_ROOM
                stacks[column].append((signal, (room, room)))
        above, below = ({signal: dict[int, float]() for signal in self.order} for _ in range(2))
        for stack in stacks:
            for (upper, (_, down)), (lower, (up, _)) in pairwise(stack):
                above[lower][upper] = below[upper][lower] = max(down + up, below[upper].get(lower, 0))
        return [above, below]


def _without_empty_bands(y: dict[int, float], rooms: dict[int, Room]) -> dict[int, float]:
    """Move signals up, so that the picture starts at 0 and no stretch of it holds only slanting wires."""
    tops = {signal: y[signal] - max(rooms[signal][0], _LABEL_ROOM) for signal in y}
    moved, rise = {}, min(tops.values(), default=0.0)
    reached = rise
    for signal in sorted(y, key=tops.__getitem__):
        rise += max(0.0, tops[signal] - reached)
        reached = max(reached, y[signal] + max(rooms[signal][1], _LABEL_ROOM))
        moved[signal] = y[signal] - rise
    return moved
