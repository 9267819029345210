"""The families of circuits that `generate` knows. The limits only tune which constructions are offered."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial
from operator import add, eq, gt, mul
from typing import Any, NamedTuple

from threshlogic.arguments import whole
from threshlogic.constructions import textbook as book
from threshlogic.constructions.design import Design, Way, bus
from threshlogic.constructions.textbook import Terms, Word, number, ones
from threshlogic.errors import InputError
from threshlogic.logic.names import default_inputs
from threshlogic.network.builder import Builder
from threshlogic.network.limits import Limits

_MOST_INPUTS = 1024
_MOST_UNARY_BITS = 8  # how many bits of a product one layer may settle


class Family(NamedTuple):
    sizes: str  # a name in brackets may be left out, and one with dots repeated
    function: str
    neurons: str  # at most, with no limits
    largest: tuple[int, ...]  # of each size; a K goes from 0 to N instead
    design: Callable[..., Design]  # from the limits and the sizes


def _depths(limits: Limits) -> list[int | None]:
    return list(dict.fromkeys([None, limits.max_depth, 2]))


def _span(limits: Limits, width: int, others: int) -> int:
    """How many columns of two numbers one neuron can read, besides some other inputs."""
    by_fanin = (limits.max_fanin - others) // 2 if limits.max_fanin else width
    return max(1, min(width, by_fanin, limits.max_weight.bit_length() if limits.max_weight else width))


def _symmetric(limits: Limits, n: int, counts: Collection[int]) -> Design:
    """Whether the number of ones is among `counts`."""
    true = set(counts)
    flips, invert = [k for k in range(1, n + 1) if (k in true) != (k - 1 in true)], 0 in true

    def direct(method: Callable[[Builder, Terms, list[int], int], int]) -> Way:
        return lambda b, x: [method(b, ones(x), flips, n) ^ invert]

    def counted(b: Builder, x: Word) -> Word:
        return [book.flipping(b, number(book.full_adders(b, ones(x), n.bit_length())), flips, n) ^ invert]

    starts, finished = [direct(book.flipping)], [direct(book.telescoped)]
    if len(flips) == n > 1:  # parity
        finished += starts
        finished += [lambda b, x, d=d: [book.digits(b, ones(x), n, d)[0] ^ invert] for d in _depths(limits)]
        starts = [lambda b, x: [book.full_adders(b, ones(x), 1)[0] ^ invert]]
        if limits.max_depth or limits.max_weight == 1:
            starts.append(lambda b, x: [book.parity_tree(b, x, max(2, limits.max_fanin or n)) ^ invert])
    elif len(flips) > 1:
        finished.append(lambda b, x: [book.odd(b, [b.at_least(flip, x) for flip in flips]) ^ invert])
        if limits.max_fanin:
            finished, starts = finished + starts, [counted]
    return Design([default_inputs(n)], ["f"], lambda x: x.bit_count() in true, starts, finished)


def _counting(sizes: str, function: str, neurons: str, counts: Callable[..., Collection[int]]) -> Family:
    """A symmetric family, given the numbers of ones at which a member is true."""

    def design(limits: Limits, n: int = 2, *more: int) -> Design:
        return _symmetric(limits, n, counts(n, *more))

    return Family(sizes, function, neurons, (_MOST_INPUTS,), design)


def _popcount(limits: Limits, n: int) -> Design:
    width = n.bit_length()
    finished: list[Way] = [lambda b, x, d=d: book.digits(b, ones(x), n, d) for d in _depths(limits)]
    starts: list[Way] = [lambda b, x: book.full_adders(b, ones(x), width)]
    return Design([default_inputs(n)], bus("count", width), int.bit_count, starts, finished)


def _comparator(limits: Limits, n: int) -> Design:
    ways: list[Way] = [lambda b, x, y, s=s: [book.greater(b, x, y, s)] for s in (1, _span(limits, n, 1), n)]
    return Design([bus("a", n), bus("b", n)], ["gt"], gt, ways[:1], ways[1:])


def _equality(limits: Limits, n: int) -> Design:
    def at_once(b: Builder, x: Word, y: Word) -> Word:
        return [book.flipping(b, number(x) + number(y, -1), [0, 1], (1 << n) - 1)]

    starts: list[Way] = [lambda b, x, y: [book.equal(b, x, y, _span(limits, n, 0))]]
    return Design([bus("a", n), bus("b", n)], ["eq"], eq, starts, [at_once])


def _adder(limits: Limits, n: int) -> Design:
    spans = [max(1, depth - 1) if depth else n for depth in _depths(limits)]
    finished = [partial(book.block_adder, span=span) for span in spans]
    starts: list[Way] = [lambda b, x, y: book.full_adders(b, number(x) + number(y), n + 1)]
    return Design([bus("a", n), bus("b", n)], bus("s", n + 1), add, starts, finished)


def _multiplier(limits: Limits, n: int, m: int | None = None) -> Design:
    width, most = n + (m or n), ((1 << n) - 1) * ((1 << (m or n)) - 1)

    def products(b: Builder, x: Word, y: Word) -> Terms:
        return [(b.and_(p, q), 1 << i + j) for i, p in enumerate(x) for j, q in enumerate(y)]

    def counted(b: Builder, x: Word, y: Word, depth: int | None) -> Word:
        (lowest, _), *terms = products(b, x, y)
        bits = book.digits(b, [(literal, weight >> 1) for literal, weight in terms], most >> 1, depth)
        return [lowest, *bits, 0][:width]

    depths = [d and d - 1 for d in _depths(limits) if not d or (d - 2) * _MOST_UNARY_BITS >= width - 2]
    finished = [partial(counted, depth=depth) for depth in depths]
    starts: list[Way] = [lambda b, x, y: book.full_adders(b, products(b, x, y), width)]
    return Design([bus("a", n), bus("b", m or n)], bus("p", width), mul, starts, finished)


def _multiplexer(limits: Limits, n: int) -> Design:
    def plain(b: Builder, s: Word, d: Word) -> Word:
        return [b.or_(*(b.and_(bit, *book.spelling(s, value)) for value, bit in enumerate(d)))]

    ways: list[Way] = [lambda b, s, d, span=span: [book.selected(b, s, d, span)] for span in (1, n)]
    starts, finished = [ways[0], plain], ways[1:]
    return Design([bus("s", n), bus("d", 1 << n)], ["y"], lambda s, d: d >> s & 1, starts, finished)


def _decoder(limits: Limits, n: int) -> Design:
    start = partial(book.decoded, widest=limits.max_fanin or n)
    return Design([bus("a", n)], bus("y", 1 << n), lambda a: 1 << a, [start])


def _sorter(limits: Limits, n: int, width: int = 1) -> Design:
    def meaning(*values: int) -> int:
        return sum(value << at * width for at, value in enumerate(sorted(values)))

    def counted(b: Builder, *words: Word) -> Word:
        total = book.full_adders(b, ones([bit for (bit,) in words]), n.bit_length())
        return book.unary(b, number(total), n)[::-1]

    if width > 1 and n * width > _MOST_INPUTS // 4:
        raise InputError(f"sorter: N times W must be at most {_MOST_INPUTS // 4}, got {n * width}")
    inputs, outputs = (
        [bus(f"{name}{at}", width) if width > 1 else [f"{name}{at}"] for at in range(n)] for name in "xy"
    )
    starts: list[Way] = [lambda b, *words: [x for word in book.merge_sorted(b, list(words)) for x in word]]
    direct: list[Way] = [lambda b, *words: book.unary(b, ones([bit for (bit,) in words]), n)[::-1]]
    ways = ([counted, *starts], direct) if width == 1 else (starts, [])
    return Design(inputs, [name for port in outputs for name in port], meaning, *ways)


_LOG = "floor(log2 N) + 1"
FAMILIES = {
    "not": Family("", "x0 is 0", "1", (), lambda limits: _symmetric(limits, 1, [0])),
    "and": _counting("[N]", "all inputs are 1", "1", lambda n: [n]),
    "or": _counting("[N]", "some input is 1", "1", lambda n: range(1, n + 1)),
    "nand": _counting("[N]", "some input is 0", "1", range),
    "nor": _counting("[N]", "all inputs are 0", "1", lambda n: [0]),
    "xor": _counting("[N]", "an odd number of inputs are 1", _LOG, lambda n: range(1, n + 1, 2)),
    "xnor": _counting("[N]", "an even number of inputs are 1", _LOG, lambda n: range(0, n + 1, 2)),
    "parity": _counting("N", "the same as xor", _LOG, lambda n: range(1, n + 1, 2)),
    "majority": _counting("N", "more than half of the inputs are 1", "1", lambda n: range(n // 2 + 1, n + 1)),
    "atleast": _counting("N K", "at least K inputs are 1", "1", lambda n, k: range(k, n + 1)),
    "exactly": _counting("N K", "exactly K inputs are 1", "2", lambda n, k: [k]),
    "symmetric": _counting(
        "N K...", "the number of ones is one of the Ks", "runs of Ks + 1", lambda n, *k: k
    ),
    "popcount": Family("N", "count = the number of ones", _LOG, (_MOST_INPUTS,), _popcount),
    "comparator": Family("N", "gt = a > b", "1", (256,), _comparator),
    "equality": Family("N", "eq = a == b", "2", (256,), _equality),
    "adder": Family("N", "s = a + b", "N + 1", (128,), _adder),
    "multiplier": Family("N [M]", "p = a * b, of N and M bits", "NM + N + M - 1", (32, 32), _multiplier),
    "multiplexer": Family("N", "y = d[s], where s has N bits", "2^N", (10,), _multiplexer),
    "decoder": Family("N", "y[a] = 1, and the others are 0", "2^N", (12,), _decoder),
    "sorter": Family(
        "N [W]", "N bits, or numbers of W bits, in rising order", "N for bits", (256, 32), _sorter
    ),
}


def design_of(name: str, sizes: tuple[Any, ...], limits: Limits) -> Design:
    """The member of a family with these sizes, or an error that says what is allowed."""
    if not isinstance(name, str) or (family := FAMILIES.get(name := name.lower())) is None:
        raise InputError(f"no circuit is named {name!r}; there are {', '.join(FAMILIES)}, turing")
    words = family.sizes.split()
    needed = sum(not word.startswith("[") for word in words)
    if len(sizes) < needed or (len(sizes) > len(words) and not family.sizes.endswith("...")):
        wanted = f"`{name} {family.sizes}`" if words else f"`{name}`, with no size"
        raise InputError(f"expected {wanted}, got `{' '.join([name, *map(str, sizes)])}`")
    numbers: list[int] = []
    for at, size in enumerate(sizes):
        letter = words[min(at, len(words) - 1)].strip("[].")
        least, most = (0, numbers[0]) if letter == "K" else (1, family.largest[at])
        numbers.append(whole(size, f"{name}: {letter}", least, most))
    return family.design(limits, *numbers)
