"""The classic threshold circuits, each in a few lines on a `Builder`. A word lists its low bit first.

Most rest on one trick: a neuron that fires can take a fixed amount off a sum for the neurons after it.
Nothing here knows about limits, or proves anything.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from math import isqrt

from threshlogic.network.builder import Builder

Word = list[int]  # literals
Terms = list[tuple[int, int]]  # a sum, as literals and their weights


def ones(bits: Sequence[int]) -> Terms:
    return [(bit, 1) for bit in bits]


def number(word: Word, scale: int = 1) -> Terms:
    return [(bit, scale << place) for place, bit in enumerate(word)]


def reaches(builder: Builder, terms: Terms, threshold: int) -> int:
    return builder.neuron([literal for literal, _ in terms], [weight for _, weight in terms], threshold)


def digits(builder: Builder, terms: Terms, most: int, depth: int | None = None) -> Word:
    """The bits of a sum from 0 to `most`: from the top down, a neuron each.

    To keep within a depth of 2 or more, a layer settles several bits at once by counting in unary.
    """
    rest, bits, top = list(terms), list[int](), most.bit_length()
    for layers in reversed(range(1, min(top, max(2, depth or top)))):
        low = top + (1 - top) // layers
        steps = [reaches(builder, rest, step) for step in range(1 << low, most + 1, 1 << low)]
        bits += [odd(builder, steps[(1 << up) - 1 :: 1 << up]) for up in reversed(range(top - low))]
        rest += [(step, -1 << low) for step in steps]
        top, most = low, (1 << low) - 1
    return [reaches(builder, rest, 1), *reversed(bits)]


def odd(builder: Builder, steps: Word) -> int:
    """Whether a number in unary is odd."""
    return reaches(builder, [(step, (-1) ** at) for at, step in enumerate(steps)], 1)


def full_adders(builder: Builder, terms: Terms, width: int) -> Word:
    """The low bits of a sum whose weights are powers of two, by adding up each column in threes."""
    bits, carries = [], list[int]()
    for place in range(width):
        column, carries = deque([x for x, weight in terms if weight == 1 << place] + carries), []
        while len(column) > 1:
            low, carry = digits(builder, ones([column.popleft() for _ in range(min(3, len(column)))]), 3)
            column.append(low)
            carries.append(carry)
        bits.append(column[0] if column else 0)
    return bits


def block_adder(builder: Builder, a: Word, b: Word, span: int) -> Word:
    """a + b at a depth of span + 1: the carry out of every `span` columns comes straight from the inputs."""
    bits, carry = [], 0
    for low in range(0, len(a), span):
        high = min(low + span, len(a))
        terms = [*number(a[low:high]), *number(b[low:high]), (carry, 1)]
        carry = reaches(builder, number(a[:high]) + number(b[:high]), 1 << high)
        bits += digits(builder, [*terms, (carry, -1 << high - low)], (1 << high - low) - 1)
    return [*bits, carry]


def flipping(builder: Builder, terms: Terms, flips: Sequence[int], most: int) -> int:
    """Whether a sum up to `most` reaches an odd number of the rising `flips`. The depth is 2.

    Each second flip gets a neuron, which pushes the sum back to below the first flip.
    """
    if not flips:
        return 0
    rises = [*flips[::2], most + 1]
    back = [(reaches(builder, terms, fall), rises[at] - rises[at + 1]) for at, fall in enumerate(flips[1::2])]
    return reaches(builder, terms + back, flips[0])


def telescoped(builder: Builder, terms: Terms, flips: Sequence[int], most: int) -> int:
    """The same at depth 3, with about twice the root of the number of flips in neurons.

    The first layer finds which group of flips the sum is in, and so sets the thresholds of the second.
    """
    size = 2 * (isqrt(len(flips)) // 2 or 1)
    padded = [*flips, *[most + 1] * (-len(flips) % size)]
    groups = [reaches(builder, terms, flip) for flip in padded[size::size]]
    steps = []
    for own in (padded[at::size] for at in range(min(size, len(flips)))):
        moves = [(group, own[at] - own[at + 1]) for at, group in enumerate(groups)]
        steps.append(reaches(builder, terms + moves, own[0]))
    return odd(builder, steps)


def parity_tree(builder: Builder, bits: Word, block: int) -> int:
    """Parity as a tree of blocks, each of depth 2, with weights of 1 and a fan-in of `block`."""
    while len(bits) > 1:
        count = -(-len(bits) // block)
        parts = [bits[at::count] for at in range(count)]
        bits = [odd(builder, unary(builder, ones(part), len(part))) for part in parts]
    return bits[0]


def unary(builder: Builder, terms: Terms, most: int) -> Word:
    """Whether a sum reaches 1, 2, and so on up to `most`."""
    return [reaches(builder, terms, step) for step in range(1, most + 1)]


def greater(builder: Builder, a: Word, b: Word, span: int) -> int:
    """a > b, as a chain of neurons that each take `span` columns."""
    result = 0
    for low in range(0, len(a), span):
        terms = number(a[low : low + span]) + number(b[low : low + span], -1)
        result = reaches(builder, [*terms, (result, 1)], 1)
    return result


def equal(builder: Builder, a: Word, b: Word, span: int) -> int:
    """a == b, as "neither is greater" in every `span` columns."""
    parts = [(a[low : low + span], b[low : low + span]) for low in range(0, len(a), span)]
    return builder.and_(*(greater(builder, *pair, span) ^ 1 for x, y in parts for pair in ((x, y), (y, x))))


def decoded(builder: Builder, address: Word, widest: int) -> Word:
    """A line for each value of the address. One of more than `widest` bits is decoded in halves."""
    if len(address) <= widest:
        return [builder.and_(*spelling(address, value)) for value in range(1 << len(address))]
    half = len(address) // 2
    lows, highs = decoded(builder, address[:half], widest), decoded(builder, address[half:], widest)
    return [builder.and_(low, high) for high in highs for low in lows]


def spelling(address: Word, value: int) -> Word:
    return [bit ^ (~value >> place & 1) for place, bit in enumerate(address)]


def selected(builder: Builder, address: Word, data: Word, span: int) -> int:
    """data[address], as a tree whose nodes take `span` address bits, and a neuron for each data input."""
    for low in range(0, len(address), span):
        part = address[low : low + span]
        size, need = 1 << len(part), len(part) + 1
        groups, data = [data[at : at + size] for at in range(0, len(data), size)], []
        for group in groups:
            *cases, last = [[bit, *spelling(part, value)] for value, bit in enumerate(group)]
            data.append(reaches(builder, ones(last) + [(builder.and_(*x), need) for x in cases], need))
    return data[0]


def merge_sorted(builder: Builder, words: list[Word]) -> list[Word]:
    """The words in rising order, by Batcher's odd-even merge sort."""
    words = list(words)
    for low, high in _exchanges(len(words)):
        words[low], words[high] = _ordered(builder, words[low], words[high])
    return words


def _ordered(builder: Builder, a: Word, b: Word) -> tuple[Word, Word]:
    """The lesser word and the greater. Their top bits need no comparison."""
    swap = greater(builder, a, b, len(a))
    lesser = [selected(builder, [swap], [x, y], 1) for x, y in zip(a[:-1], b)]
    other = [reaches(builder, [(x, 1), (y, 1), (z, -1)], 1) for x, y, z in zip(a, b, lesser)]
    return [*lesser, builder.and_(a[-1], b[-1])], [*other, builder.or_(a[-1], b[-1])]


def _exchanges(count: int) -> Iterator[tuple[int, int]]:
    for run in (1 << power for power in range((count - 1).bit_length())):
        for gap in (run >> power for power in range(run.bit_length())):
            for start in range(gap % run, count - gap, 2 * gap):
                for low in range(start, min(start + gap, count - gap)):
                    if low // (2 * run) == (low + gap) // (2 * run):
                        yield low, low + gap
