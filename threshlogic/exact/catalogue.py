"""The smallest network of each class of functions under inversion and permutation (NPN).

Inverting inputs or the output only changes weights, so one network serves its whole class. A function is
an integer whose bit r is its value on row r, and the least function of a class stands for it.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.shapes import Task
from threshlogic.exact.fitting import assemble, lightened, with_inverted
from threshlogic.logic.bits import Bits, numbers_of, pack, rows_of, unpack
from threshlogic.logic.table import DONT_CARE, TruthTable
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Neuron

MAX_INPUTS = 5
SHIPPED_INPUTS = 4


class Entry(NamedTuple):
    """A function, with a network that has provably the fewest neurons."""

    table: str  # its value on each row
    members: int  # the functions in its class; 1 in a sample
    network: Network

    def as_json(self) -> dict[str, Any]:
        """Each neuron is a weight for each input and earlier neuron, and then its threshold."""
        network, lines = self.network, []
        for signal, (fanins, weights, threshold) in enumerate(network.neurons, network.first_neuron):
            terms = dict(zip(fanins, weights))
            lines.append([*(terms.get(i, 0) for i in range(FIRST_INPUT, signal)), threshold])
        return {"table": self.table, "members": self.members, "neurons": lines, "output": network.sinks[0]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Entry:
        neurons = []
        for *weights, threshold in stored["neurons"]:
            terms = {signal: weight for signal, weight in enumerate(weights, FIRST_INPUT) if weight}
            neurons.append(Neuron(tuple(terms), tuple(terms.values()), threshold))
        inputs = input_names(len(stored["table"]).bit_length() - 1)
        return cls(stored["table"], stored["members"], Network(inputs, neurons, {"f": stored["output"]}))


def input_names(inputs: int) -> tuple[str, ...]:
    return tuple("abcde"[:inputs])


def table_of(function: int, inputs: int) -> TruthTable:
    return TruthTable(input_names(inputs), ("f",), unpack([function], 1 << inputs).T)


def as_text(entries: Iterable[Entry]) -> str:
    """A JSON list, with a line for each entry."""
    return "[\n" + ",\n".join([json.dumps(entry.as_json()) for entry in entries]) + "\n]\n"


def _transforms(inputs: int) -> tuple[list[tuple[int, ...]], NDArray[np.int64]]:
    """The orders of the inputs, and (orders, inversions, rows): the row that each row turns into."""
    orders, numbers = list(permutations(range(inputs))), np.arange(1 << inputs)
    moved = np.array([numbers_of(rows_of(numbers, inputs)[:, order]) for order in orders])
    return orders, moved[:, None, :] ^ numbers[:, None]


def classes(inputs: int) -> dict[int, int]:
    """The least function of each class, with the size of the class.

    The upper half of a least function is itself least, so only those candidates are sieved.
    """
    if inputs == 0:
        return {0: 2}
    half, maps = 1 << (inputs - 1), _transforms(inputs)[1].reshape(-1, 1 << inputs)
    uppers = np.array(list(classes(inputs - 1)), np.uint32)
    functions = (uppers[:, None] << half | np.arange(1 << half, dtype=np.uint32)).ravel()
    fixed, ones = np.zeros(len(functions), np.uint16), np.uint32((1 << 2 * half) - 1)
    for rows in np.random.default_rng(0).permutation(maps):  # a mixed order sieves the most early on
        low, high = (_images(part) for part in (rows[:half], rows[half:]))
        image = low.take(functions & (1 << half) - 1) | high.take(functions >> half)
        image = np.minimum(image, image ^ ones)
        fixed += image == functions
        if not (kept := image >= functions).all():
            functions, fixed = functions[kept], fixed[kept]
    return dict(zip(functions.tolist(), (2 * len(maps) // fixed).tolist()))


def _images(places: Iterable[int]) -> NDArray[np.uint32]:
    """For each number, the one that has its bits in other places."""
    images = np.zeros(1, np.uint32)
    for place in places:
        images = np.concatenate([images, images | np.uint32(1 << place)])
    return images


@cache
def _shipped() -> tuple[Sequence[dict[str, Any]], Bits]:
    stored = json.loads(files(__package__).joinpath(f"catalogue{SHIPPED_INPUTS}.json").read_bytes())
    return stored, np.array([[*map(int, entry["table"])] for entry in stored], np.uint8)


def look_up(task: Task) -> Network | None:
    """A network with the fewest neurons under no limits, for one output of at most four inputs."""
    if len(task.outputs) != 1 or task.width > SHIPPED_INPUTS:
        return None
    (stored, tables), (orders, maps) = _shipped(), _transforms(SHIPPED_INPUTS)
    wanted = np.repeat(task.values[0], 1 << (SHIPPED_INPUTS - task.width))  # the inputs added are the last
    on, care = pack(np.stack([wanted == 1, wanted != DONT_CARE], axis=1))
    images = np.packbits(tables[:, maps], axis=-1, bitorder="little").view("<u2")
    matches = np.argwhere(((images & care) ^ on) == np.array([0, care], np.uint16))
    sizes = np.array([len(entry["neurons"]) or 1 for entry in stored])[matches[:, 0]]
    matches = matches[sizes == sizes.min()]
    networks = []
    for number, order, inversions, inverted in matches[:: 1 + len(matches) // 16].tolist():
        network = Entry.from_json(stored[number]).network
        neurons = list(network.neurons) or [Neuron(tuple(network.sinks), (1,), 1)]
        for position in np.flatnonzero(rows_of([inversions], SHIPPED_INPUTS)).tolist():
            neurons = [with_inverted(neuron, FIRST_INPUT + position) for neuron in neurons]
        neurons[-1] = neurons[-1].complement() if inverted else neurons[-1]
        networks.append(
            lightened(assemble(task, _moved(neurons, orders[order], task.width), [len(neurons) - 1]))
        )
    return min(networks, key=lambda network: (network.metrics.depth, network.metrics.weight_sum))


def _moved(neurons: Sequence[Neuron], order: Sequence[int], width: int) -> list[Neuron]:
    """Over the signals of a task. The inputs that it lacks are 0."""
    signal = {FIRST_INPUT + position: source for position, source in enumerate(order) if source < width}
    signal |= {FIRST_INPUT + len(order) + j: width + j for j in range(len(neurons))}
    terms = [sorted((signal[i], w) for i, w in zip(n.fanins, n.weights) if i in signal) for n in neurons]
    return [Neuron(tuple(dict(t)), tuple(dict(t).values()), n.threshold) for t, n in zip(terms, neurons)]
