"""Ordered binary decision diagrams, to find the row on which proposed weights fail worst.

That row is a shortest path, so one pass over the diagram answers what SAT would have to refute
again for every proposal. Threshold functions with modest weights have small diagrams however their
circuit is built, which is also where SAT is weakest: a majority made of adders. A diagram that
grows too large is given up, and SAT takes over.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from threshlogic.network.metrics import levels
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.threshold.effort import Effort

_STEPS_PER_UNIT = 64


class Diagram:
    """Nodes 0 and 1 are the constants. Any other tests one input, and its children come before it."""

    def __init__(self, order: Sequence[int], effort: Effort) -> None:
        self._order = order  # the input that each level tests
        self._effort = effort
        self._nodes = [(len(order), 0, 0), (len(order), 1, 1)]  # (level, off, on)
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._choices: dict[tuple[int, int, int], int] = {}
        self._below: dict[int, list[int]] = {}

    def of_network(self, network: Network) -> int:
        """The node of a network's one output."""
        signals = [0, 1] + [0] * len(self._order)
        for level, position in enumerate(self._order):
            signals[FIRST_INPUT + position] = self._node(level, 0, 1)
        for neuron in network.neurons:
            signals.append(self._of_neuron(neuron, signals))
        return signals[network.sinks[0]]

    def _node(self, level: int, off: int, on: int) -> int:
        if off == on:
            return on
        number = self._numbers.setdefault((level, off, on), len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append((level, off, on))
        return number

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        """The node of "if, then, else"."""
        nodes, known = self._nodes, self._choices
        done: list[int] = []
        pending = [((condition, then, otherwise), -1)]  # a level marks a task whose halves are done
        while pending:
            key, level = pending.pop()
            f, g, h = key
            if level >= 0:
                on = done.pop()
                done[-1] = known[key] = self._node(level, done[-1], on)
                if not len(known) % _STEPS_PER_UNIT:
                    self._effort.spend(1)
            elif f < 2 or g == h:
                done.append(g if f else h)
            elif g == 1 and h == 0:
                done.append(f)
            elif key in known:
                done.append(known[key])
            else:
                (i, f0, f1), (j, g0, g1), (k, h0, h1) = nodes[f], nodes[g], nodes[h]
                top = min(i, j, k)
                pending += (
                    (key, top),
                    ((f1 if i == top else f, g1 if j == top else g, h1 if k == top else h), -1),
                    ((f0 if i == top else f, g0 if j == top else g, h0 if k == top else h), -1),
                )
        return done[0]

    def _of_neuron(self, neuron: Neuron, signals: list[int]) -> int:
        """Branch on each fan-in in turn. Amounts still needed that give one function share a node."""
        terms = [(signals[fanin], weight) for fanin, weight in zip(neuron.fanins, neuron.weights)]
        terms.sort(key=lambda term: (-abs(term[1]), self._nodes[term[0]][0]))
        rest = [*accumulate((abs(weight) for _, weight in reversed(terms)), initial=0)][::-1]
        far = 2 * rest[0] + 1
        # For each depth, (most, least, node): every need from least to most has that node.
        known = [[(0, -far, 1), (far, total + 1, 0)] for total in rest]

        def find(depth: int, need: int) -> tuple[int, int, int] | None:
            span = known[depth][bisect_left(known[depth], (need,))]
            return span if span[1] <= need else None

        start = min(max(neuron.threshold - neuron.sum_range()[0], 0), far)
        pending = [(0, start)]
        while not (whole := find(0, start)):
            depth, need = pending[-1]
            operand, weight = terms[depth]
            size = abs(weight)
            if not (off := find(depth + 1, need)):
                pending.append((depth + 1, need))
            elif not (on := find(depth + 1, need - size)):
                pending.append((depth + 1, need - size))
            else:
                node = self.choose(operand, *((on[2], off[2]) if weight > 0 else (off[2], on[2])))
                span = min(off[0], on[0] + size), max(off[1], on[1] + size), node
                known[depth].insert(bisect_left(known[depth], span), span)
                self._effort.spend(4 / _STEPS_PER_UNIT)
                pending.pop()
        return whole[2]

    def _inner_nodes(self, root: int) -> list[int]:
        """The root and the nodes below it, children first, without the constants."""
        if root not in self._below:
            found, pending = {0, 1}, [root]
            while pending:
                if (node := pending.pop()) not in found:
                    found.add(node)
                    pending += self._nodes[node][1:]
            self._below[root] = sorted(found)[2:]
        return self._below[root]

    def lightest_row(self, root: int, weights: Sequence[int], effort: Effort) -> list[int] | None:
        """The row with the least weighted sum among those where the root is 1, if there is one."""
        if not root:
            return None
        inner, nodes = self._inner_nodes(root), self._nodes
        effort.spend(len(inner) / (4 * _STEPS_PER_UNIT))
        # What each value of an input adds over the better value, so that a skipped input adds nothing.
        extras = [(max(-weights[position], 0), max(weights[position], 0)) for position in self._order]
        distance = {0: sum(map(abs, weights)) + 1, 1: 0}
        for node in inner:
            level, off, on = nodes[node]
            if_off, if_on = extras[level]
            if_off += distance[off]
            if_on += distance[on]
            distance[node] = if_off if if_off < if_on else if_on
        row, node = [int(weight < 0) for weight in weights], root
        while node > 1:
            level, off, on = nodes[node]
            bit = row[self._order[level]] = int(distance[node] != distance[off] + extras[level][0])
            node = on if bit else off
        return row

    def sensitive_rows(self, root: int) -> dict[int, list[int]]:
        """For each input that the root depends on, a row on which flipping that input flips the root."""
        parent: dict[int, tuple[int, int]] = {}
        tester: dict[int, int] = {}
        for node in self._inner_nodes(root):
            level, off, on = self._nodes[node]
            parent[off], parent[on], tester[level] = (node, 0), (node, 1), node
        rows = {}
        for level, node in tester.items():
            self._effort.spend(1)
            row = rows[self._order[level]] = self._parting_row(*self._nodes[node][1:])
            while node != root:
                node, bit = parent[node]
                row[self._order[self._nodes[node][0]]] = bit
        return rows

    def _parting_row(self, a: int, b: int) -> list[int]:
        """A row on which two different nodes differ."""
        row = [0] * len(self._order)
        while max(a, b) > 1:
            top = min(self._nodes[a][0], self._nodes[b][0])
            halves = [self._nodes[n][1:] if self._nodes[n][0] == top else (n, n) for n in (a, b)]
            bit = row[self._order[top]] = int(halves[0][0] == halves[1][0])
            a, b = halves[0][bit], halves[1][bit]
        return row


def input_orders(network: Network) -> list[tuple[int, ...]]:
    """Orders of the inputs that are worth trying."""
    return list(dict.fromkeys([_walk(network), tuple(range(len(network.inputs)))]))


def _walk(network: Network) -> tuple[int, ...]:
    """The inputs as a walk from the output meets them, heavy and shallow fan-ins first."""
    first, depth = network.first_neuron, levels(network)
    seen: dict[int, None] = {}
    pending = [*reversed(range(FIRST_INPUT, first)), *network.sinks]
    while pending:
        signal = pending.pop()
        if signal not in seen and signal >= first:
            fanins, weights, _ = network.neurons[signal - first]
            ranked = sorted((-abs(w), depth[fanin], fanin) for fanin, w in zip(fanins, weights))
            pending += [fanin for *_, fanin in reversed(ranked)]
        seen[signal] = None
    return tuple(signal - FIRST_INPUT for signal in seen if FIRST_INPUT <= signal < first)
