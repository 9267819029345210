"""Rows and columns of bits.

Rows count up from all zeros, with the first input as the high bit. A *column* is one signal's
values on many rows, held in a Python integer whose bit r is row r.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from threshlogic.errors import InputError

Bits = NDArray[np.uint8]

_PLACES = np.array([1 << bit for bit in range(8)], np.uint8)
_BLOCK = 512  # bytes of each column that are transposed together, within the processor's cache
_WIDE = 16  # signals; shorter rows do not fill a vector register


def as_bits(values: ArrayLike, what: str, highest: int = 1) -> Bits:
    """`values` as an array of bytes, refusing anything but whole numbers from 0 to `highest`."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{what} must all have the same length") from None
    if array.dtype.kind in "biu":
        if (array.dtype.kind != "i" or array.min(initial=0) >= 0) and array.max(initial=0) <= highest:
            return array.astype(np.uint8, copy=False)
        wrong = array[(array < 0) | (array > highest)]
    else:
        wrong = array[~np.isin(array, range(highest + 1))] if array.dtype.kind in "fO" else array.ravel()
    if wrong.size:
        wanted = "0 or 1" if highest == 1 else f"0 to {highest}"
        raise InputError(f"{what} must be {wanted}, got {wrong[:1].tolist()[0]!r}")
    return array.astype(np.uint8, copy=False)


def rows_of(numbers: ArrayLike, width: int) -> Bits:
    """The (rows, width) bits of some row numbers."""
    numbers = np.asarray(numbers, np.int64)
    rows = np.empty((width, len(numbers)), np.uint8)
    for position in range(width):
        rows[position] = numbers >> (width - 1 - position) & 1
    return rows.T


def numbers_of(rows: Bits) -> NDArray[np.int64]:
    """The row numbers of (rows, width) bits, for a width below 64."""
    numbers = np.zeros(len(rows), np.int64)
    for column in rows.T:
        numbers = numbers << 1 | column
    return numbers


def bit_string(bits: ArrayLike) -> str:
    """One row as text, such as "011"."""
    return (np.asarray(bits, np.uint8) + ord("0")).tobytes().decode()


def pack(rows: Bits | NDArray[np.bool_]) -> list[int]:
    """The columns of a (rows, signals) array."""
    return [int.from_bytes(column.tobytes(), "little") for column in pack_bytes(rows)]


def pack_bytes(rows: Bits | NDArray[np.bool_]) -> NDArray[np.uint8]:
    """The same columns as a (signals, bytes) array, low byte first."""
    count, width = rows.shape
    if width < _WIDE or not rows.flags.c_contiguous:
        return np.packbits(np.ascontiguousarray(rows.T), axis=1, bitorder="little")
    packed, whole = np.empty((width, (count + 7) // 8), np.uint8), count // 8
    eights = rows[: 8 * whole].astype(np.uint8, copy=False).reshape(whole, 8, width)
    for start in range(0, whole, _BLOCK):  # transposing is the slow part, so it comes last
        block = np.einsum("k,rks->rs", _PLACES, eights[start : start + _BLOCK])
        packed[:, start : start + len(block)] = block.T
    packed[:, whole:] = np.packbits(rows[8 * whole :], axis=0, bitorder="little").T
    return packed


def unpack(columns: Sequence[int], rows: int) -> Bits:
    """The (rows, signals) array of some columns."""
    size = (rows + 7) // 8
    packed = np.frombuffer(b"".join(column.to_bytes(size, "little") for column in columns), np.uint8)
    return np.unpackbits(packed.reshape(len(columns), size), axis=1, count=rows, bitorder="little").T


def counting_columns(width: int) -> list[int]:
    """The input columns of all 2^width rows, in order."""
    columns: list[int] = []
    for done in range(width):
        rows = 1 << done
        columns = [((1 << rows) - 1) << rows] + [column << rows | column for column in columns]
    return columns


def random_columns(width: int, rows: int, rng: np.random.Generator) -> list[int]:
    """Random rows. Half have even odds throughout. In the rest, runs of inputs are mostly zeros or
    mostly ones, which reaches into wide ANDs, long carries and small numbers.
    """
    densities = np.array([128, 128, 0, 0, 256, 32, 224, 4, 252], np.int16)
    density = densities[rng.integers(len(densities), size=rows)]
    change = np.resize(
        np.array([0, 0, 0, 0, 0, 6, 6, 20], np.uint8), rows
    )  # of 256, from one input to the next
    density[np.arange(rows) % 8 < 4] = 128
    columns = []
    for _ in range(width):
        odds, turn = rng.integers(0, 256, (2, rows), np.uint8)
        turning = np.flatnonzero(turn < change)
        density[turning] = densities[rng.integers(len(densities), size=len(turning))]
        columns += pack((odds < density)[:, None])
    return columns
