"""Truth tables of eight variables, as four 64-bit words that stay in registers.

Variable v is bit v of a row's number. A function of fewer variables simply ignores the rest.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from threshlogic.evidence.steps.flat import Integers
from threshlogic.kernels import kernel

Table = tuple[Any, Any, Any, Any]  # numpy's int64, whose shifts wrap as the compiled ones do

VARIABLES = 8
_ROWS = np.arange(1 << VARIABLES)
_COLUMNS = np.packbits(_ROWS >> np.arange(VARIABLES)[:, None] & 1, axis=1, bitorder="little").view("<i8")


@kernel
def read(words: Integers, at: int) -> Table:
    return words[at, 0], words[at, 1], words[at, 2], words[at, 3]


@kernel
def store(words: Integers, at: int, f: Table) -> None:
    words[at, 0], words[at, 1], words[at, 2], words[at, 3] = f


@kernel
def constant(value: int) -> Table:
    word = np.int64(-value)
    return word, word, word, word


@kernel
def literal(variable: int, value: int) -> Table:
    """The rows on which a variable has a value."""
    return inverted(read(_COLUMNS, variable), 1 - value)


@kernel
def inverted(f: Table, invert: int) -> Table:
    return f[0] ^ -invert, f[1] ^ -invert, f[2] ^ -invert, f[3] ^ -invert


@kernel
def both(f: Table, g: Table) -> Table:
    return f[0] & g[0], f[1] & g[1], f[2] & g[2], f[3] & g[3]


@kernel
def either(f: Table, g: Table) -> Table:
    return f[0] | g[0], f[1] | g[1], f[2] | g[2], f[3] | g[3]


@kernel
def without(f: Table, g: Table) -> Table:
    return f[0] & ~g[0], f[1] & ~g[1], f[2] & ~g[2], f[3] & ~g[3]


@kernel
def choice(condition: Table, then: Table, otherwise: Table) -> Table:
    return either(both(then, condition), without(otherwise, condition))


@kernel
def is_empty(f: Table) -> bool:
    return bool(f[0] | f[1] | f[2] | f[3] == 0)


@kernel
def implies(f: Table, g: Table) -> bool:
    return is_empty(without(f, g))


@kernel
def value_at(f: Table, row: int) -> int:
    return int(f[row >> 6] >> (row & 63) & 1)


@kernel
def bit_count(word: int) -> int:
    x = int(word)
    x -= x >> 1 & 0x5555555555555555
    x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333)
    return ((x + (x >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56 & 0x7F


@kernel
def ones(f: Table) -> int:
    return bit_count(f[0]) + bit_count(f[1]) + bit_count(f[2]) + bit_count(f[3])


@kernel
def first_row(f: Table) -> int:
    """The lowest true row of a table that is not empty."""
    at = 0 if f[0] else 1 if f[1] else 2 if f[2] else 3
    word = int(f[at])
    return 64 * at + bit_count(~word & (word - 1))


@kernel
def cofactor(f: Table, variable: int, value: int) -> Table:
    if variable == 7:
        return (f[2], f[3], f[2], f[3]) if value else (f[0], f[1], f[0], f[1])
    if variable == 6:
        return (f[1], f[1], f[3], f[3]) if value else (f[0], f[0], f[2], f[2])
    low, down, up = ~_COLUMNS[variable, 0], value << variable, 1 << variable
    a, b, c, d = f[0] >> down & low, f[1] >> down & low, f[2] >> down & low, f[3] >> down & low
    return a | a << up, b | b << up, c | c << up, d | d << up


@kernel
def moved(f: Table, old: int, new: int) -> Table:
    """With one variable renamed to another, which the function ignores."""
    return choice(literal(new, 1), cofactor(f, old, 1), cofactor(f, old, 0))


@kernel
def trends(f: Table, variables: int) -> tuple[int, int]:
    """Masks of the variables with which the function can rise, and of those with which it can fall."""
    rises = falls = 0
    for variable in range(variables):
        off, on = cofactor(f, variable, 0), cofactor(f, variable, 1)
        rises |= (0 if implies(on, off) else 1) << variable
        falls |= (0 if implies(off, on) else 1) << variable
    return rises, falls
