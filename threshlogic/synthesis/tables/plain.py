"""Networks of plain gates for any table: a decision diagram, or a sum of products."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from threshlogic.budget import Deadline
from threshlogic.logic.bits import pack
from threshlogic.logic.table import DONT_CARE, TruthTable
from threshlogic.network.builder import Builder
from threshlogic.network.network import Network
from threshlogic.synthesis.tables.board import Vector
from threshlogic.synthesis.tables.rows import Task

_BEAM_CELLS = 1 << 19  # the beam's width times a table's cells
_WIDEST_BEAM = 12
_FREE = -1  # in place of a literal: any function will do


class _Partial(NamedTuple):
    """The lower levels of a diagram."""

    literals: Vector  # (outputs, 2, 2, ...) the function that is left for each value of the inputs above
    above: tuple[int, ...]
    levels: tuple[tuple[int, Vector], ...]  # an input, and the (nodes, 2) literals that it chooses from
    nodes: int
    outlook: float = 0.0


def diagram(table: TruthTable, deadline: Deadline) -> Network | None:
    """Multiplexers, in an order of the inputs that a beam search finds from the bottom up."""
    values = np.where(table.values == DONT_CARE, np.int32(_FREE), table.values)
    inputs = len(table.inputs)
    beam = [_Partial(values.reshape(-1, *[2] * inputs), tuple(range(inputs)), (), 0)]
    width = min(_WIDEST_BEAM, 1 + _BEAM_CELLS // values.size, 1 + values.size // 256)
    for _ in range(inputs):
        options: dict[tuple[int, ...], _Partial] = {}
        for partial in beam:
            for axis in range(len(partial.above) if partial.literals.size <= 4 * _BEAM_CELLS else 1):
                if deadline.passed:
                    return None
                new = _with_level(partial, len(partial.above) - 1 - axis)
                options[new.above] = min(options.get(new.above, new), new, key=lambda one: one.outlook)
        beam = sorted(options.values(), key=lambda one: one.outlook)[:width]
    builder = Builder()
    selectors, literals = [builder.input(name) for name in table.inputs], [0, 1]
    for selector, pairs in beam[0].levels:
        for off, on in pairs.tolist():
            node = _choice(builder, selectors[selector], literals[on], literals[off])
            literals += node, node ^ 1
    for name, literal in zip(table.outputs, beam[0].literals.tolist()):
        builder.output(name, literals[max(literal, 0)])
    return builder.build()


def _with_level(partial: _Partial, at: int) -> _Partial:
    off, on = partial.literals.take(0, at + 1), partial.literals.take(1, at + 1)
    literals, differ = np.maximum(off, on), (off != on) & (off != _FREE) & (on != _FREE)
    off, on, span = off[differ], on[differ], 2 * partial.nodes + 2
    inverted = off & 1
    keys, node = np.unique((off ^ inverted).astype(np.int64) * span + (on ^ inverted), return_inverse=True)
    literals[differ] = span + 2 * node + inverted
    nodes, counts = partial.nodes + len(keys), np.bincount(np.maximum(literals, 0).ravel())
    shares = counts[counts > 0] / literals.size
    outlook = nodes + len(shares) / 2 - float(shares @ np.log2(shares).round(6))
    level = partial.above[at], np.stack(np.divmod(keys, span), axis=1)
    above = partial.above[:at] + partial.above[at + 1 :]
    return _Partial(literals, above, (*partial.levels, level), nodes, round(outlook, 6))


def _choice(builder: Builder, selector: int, on: int, off: int) -> int:
    """A multiplexer in two neurons, or one if a side is constant."""
    if on < 2:
        return builder.or_(selector, off) if on else builder.and_(selector ^ 1, off)
    if off < 2:
        return builder.or_(selector ^ 1, on) if off else builder.and_(selector, on)
    return builder.neuron((builder.and_(selector, on), selector ^ 1, off), (2, 1, 1), 2)


def cover(task: Task, most_cubes: float, deadline: Deadline) -> Network | None:
    """For each output, the shorter sum of prime products of its true or its false rows."""
    builder, inputs = task.builder()
    everywhere = (1 << task.rows) - 1
    columns = {
        x ^ flip: column ^ everywhere * flip
        for x, column in zip(inputs, pack(task.bits.T))
        for flip in (0, 1)
    }
    outputs = []
    for sides in zip(pack(task.wanted.T == 1), pack(task.wanted.T == 0)):
        left, cubes = list(sides), (list[list[int]](), list[list[int]]())
        while all(left):
            if (most_cubes := most_cubes - 1) < 0 or deadline.passed:
                return None
            for side in (0, 1):
                cube, inside = _prime(columns, left[side], sides[1 - side])
                cubes[side].append(cube)
                left[side] &= ~inside
        side = left.index(0)
        outputs.append(builder.or_(*(builder.and_(*cube) for cube in cubes[side])) ^ side)
    return task.built(builder, outputs)


def _prime(columns: dict[int, int], good: int, bad: int) -> tuple[list[int], int]:
    """A cube with many good rows and no bad one, and the rows in it. Literals join by FOIL's gain."""
    cube, kept, threats = list[int](), good, bad
    while threats:
        goods = np.array([(column & kept).bit_count() for column in columns.values()])
        bads = np.array([(column & threats).bit_count() for column in columns.values()])
        purity = np.maximum(goods, 1) / np.maximum(goods + bads, 1)
        gain = goods * np.log2(purity * (1 + threats.bit_count() / kept.bit_count())).round(9)
        useful = (goods > 0) & (bads < threats.bit_count())
        cube.append(list(columns)[np.argmax(np.where(useful, gain, -np.inf))])
        kept, threats = kept & columns[cube[-1]], threats & columns[cube[-1]]
    after = [good | bad]
    for literal in reversed(cube):
        after.append(after[-1] & columns[literal])
    needed, inside = [], after[0]
    for literal, rest in zip(cube, after[-2::-1]):
        if inside & rest & bad:
            needed.append(literal)
            inside &= columns[literal]
    return needed, inside
