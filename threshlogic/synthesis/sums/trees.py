"""Join adder cells into trees, each of which adds weighted bits to give one binary number.

A tree grows from its outputs down. A cell joins the tree that reads its carry or its sum, if
nothing else reads that, and if the weight of its other output is not yet one of the result's.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from threshlogic.synthesis.sums.cells import UNUSED, Cell, Cover


@dataclass(eq=False, slots=True)
class Tree:
    """Places count from that of the first cell's sum. Carries above the top place are dropped."""

    top: int
    cells: list[tuple[Cell, int, int]] = field(default_factory=list)  # each with its place and 1 if negated
    results: dict[int, tuple[Cell, int, int]] = field(default_factory=dict)  # by place: cell, bit, negated
    # The place and sign of each literal that a cell reads from outside, and of each constant 1:
    inputs: dict[tuple[Cell, int], tuple[int, int]] = field(default_factory=dict)
    ones: list[tuple[int, int]] = field(default_factory=list)

    @property
    def outputs(self) -> list[int]:
        return [literal >> 1 for place in self.results if (literal := self.result(place))]

    def result(self, place: int) -> int:
        """The literal of one of the number's bits, or UNUSED."""
        if place not in self.results:
            return UNUSED
        cell, bit, negated = self.results[place]
        literal = cell.carry if bit else cell.sum
        return literal and literal ^ negated


Reader = tuple[Tree, Cell, int, int, int]  # a tree, and its cell, literal, place and sign that read a signal


def grow_trees(cells: Sequence[Cell], uses: Sequence[int]) -> list[Tree]:
    trees: list[Tree] = []
    readers: dict[int, Reader] = {}
    for cell in reversed(cells):
        links = [readers.get(literal >> 1) for literal in (cell.sum, cell.carry)]
        tree, place, negated = _home(cell, links) or (Tree(int(bool(cell.carry))), 0, 0)
        if not tree.cells:
            trees.append(tree)
        tree.cells.append((cell, place, negated))
        for bit, link in enumerate(links):
            if link and link[0] is tree:
                weight = tree.inputs.pop((link[1], link[2]))
                if link[2] not in (cell.sum, cell.carry):  # x + not x = 1
                    tree.ones.append(weight)
            elif place + bit <= tree.top:
                tree.results[place + bit] = cell, bit, negated
        for literal in cell.inputs:
            tree.inputs[cell, literal] = place, negated
            if uses[literal >> 1] == 1:
                readers[literal >> 1] = tree, cell, literal, place, negated
    return trees


def _home(cell: Cell, links: list[Reader | None]) -> tuple[Tree, int, int] | None:
    """The tree that a cell can join, with the cell's place and sign there."""
    homes = [
        link and (link[0], link[3] - bit, link[4] ^ link[2] ^ literal)
        for bit, (link, literal) in enumerate(zip(links, (cell.sum, cell.carry)))
    ]
    if homes[0] and homes[1] and homes[0][0] is homes[1][0]:
        tree, place, _ = homes[0]
        # At the top place, the sign of a carry does not matter.
        return homes[0] if homes[0] == homes[1] or place + 1 == homes[1][1] + 1 == tree.top else None
    if (home := homes[1]) and home[1] not in home[0].results:
        return home
    if (
        (home := homes[0])
        and home[1] + 1 not in home[0].results
        and (home[1] < home[0].top or not cell.carry)
    ):
        return home
    return None


def in_order(cover: Cover, first: int) -> Iterator[Tree | int]:
    """The trees and the plain gates, each after all that it reads.

    A tree that reads its own outputs, through other logic, is cut in two.
    """
    ready = [signal < first for signal in range(len(cover.uses))]
    waiting: defaultdict[int, list[tuple[Tree | int, list[int]]]] = defaultdict(list)
    makers: dict[int, Tree] = {}
    stack: list[tuple[Tree | int, list[int]]] = [(x, list(reads)) for x, reads in cover.gates.items()]

    def plant(cells: Sequence[Cell]) -> None:
        for tree in grow_trees(cells, cover.uses):
            makers.update(dict.fromkeys(tree.outputs, tree))
            stack.append((tree, [literal >> 1 for _, literal in tree.inputs]))

    plant(cover.cells)
    while True:
        while stack:
            part, reads = stack.pop()
            while reads and ready[reads[-1]]:
                reads.pop()
            if reads:
                waiting[reads[-1]].append((part, reads))
            elif isinstance(part, int) or part.cells:
                yield part
                for signal in [part] if isinstance(part, int) else part.outputs:
                    ready[signal] = True
                    makers.pop(signal, None)
                    stack += waiting.pop(signal, ())
        if not makers:
            return
        stuck, early, late, made = makers[min(makers)], list[Cell](), list[Cell](), set[int]()
        for cell, _, _ in reversed(stuck.cells):
            if all(ready[leaf] or leaf in made for leaf in cell.leaves):
                made.update(signal for signal in cell.outputs if signal not in makers)
                early.append(cell)
            else:
                late.append(cell)
        stuck.cells.clear()
        plant(early)
        plant(late)
