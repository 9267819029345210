"""Truth tables with don't-cares: `TruthTable` lists every row, `CubeTable` only some."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from threshlogic.errors import InputError
from threshlogic.logic.bits import Bits, as_bits, numbers_of, pack, unpack
from threshlogic.logic.names import check_names

DONT_CARE = 2
"""As an output: any value will do. As an input of a cube: both values are meant."""
UNSAID = 3
"""As an output of a cube: this cube says nothing about it."""
MAX_TABLE_INPUTS = 24
MAX_TABLE_CELLS = 1 << 30
SYMBOLS = "01-"


def check_table_size(inputs: int, outputs: int = 1) -> None:
    """Refuse a full table that would be too large, before anything is allocated."""
    if inputs > MAX_TABLE_INPUTS:
        raise InputError(f"a full truth table may have {MAX_TABLE_INPUTS} inputs; this one has {inputs}")
    if outputs << inputs > MAX_TABLE_CELLS:
        raise InputError(f"a full truth table may have 2^30 cells; this one has {outputs} x 2^{inputs}")


def symbol_string(values: Bits) -> str:
    """Values as text, such as "01-"."""
    return np.frombuffer(SYMBOLS.encode(), np.uint8)[values].tobytes().decode()


def _settle(table: TruthTable | CubeTable, **arrays: Bits) -> None:
    """Validate a new table's names, and give it read-only copies of its arrays."""
    for field, kind in (("inputs", "input"), ("outputs", "output")):
        object.__setattr__(table, field, tuple(getattr(table, field)))
        check_names(getattr(table, field), kind)
    for field, array in arrays.items():
        copy = np.array(array, order="C")
        copy.flags.writeable = False
        object.__setattr__(table, field, copy)


@dataclass(frozen=True, eq=False)
class TruthTable:
    """Each output's value on each row. Rows count up, with the first input as the high bit."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    values: Bits  # (outputs, 2^inputs): 0, 1 or DONT_CARE

    def __post_init__(self) -> None:
        check_table_size(len(self.inputs), len(self.outputs))
        _settle(self, values=as_bits(self.values, "a table's values", DONT_CARE))
        shape = (len(self.outputs), 1 << len(self.inputs))
        if self.values.shape != shape:
            raise InputError(f"expected (outputs, rows) = {shape} values, got {self.values.shape}")

    @classmethod
    def from_strings(cls, inputs: Sequence[str], outputs: Mapping[str, str]) -> TruthTable:
        """A table from a string of `0`, `1` and `-` for each output, such as `{"f": "0110"}`."""
        check_table_size(len(inputs), len(outputs))
        values = np.empty((len(outputs), 1 << len(inputs)), np.uint8)
        codes = str.maketrans(SYMBOLS, "\0\1\2")
        for row, (name, text) in zip(values, outputs.items()):
            if len(text) != len(row) or text.strip(SYMBOLS):
                raise InputError(f"output {name}: expected {len(row)} of 0, 1 and -, got {text[:40]!r}")
            row[:] = np.frombuffer(text.translate(codes).encode(), np.uint8)
        return cls(tuple(inputs), tuple(outputs), values)

    def strings(self) -> dict[str, str]:
        """The inverse of `from_strings`."""
        return dict(zip(self.outputs, map(symbol_string, self.values)))

    def evaluate_batch(self, rows: Bits) -> Bits:
        """The (rows, outputs) values on (rows, inputs) bits."""
        return self.values[:, numbers_of(rows)].T

    def _repr_html_(self) -> str:
        from threshlogic.pictures.notebook import table_html

        return table_html(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TruthTable):
            return NotImplemented
        same_ports = (self.inputs, self.outputs) == (other.inputs, other.outputs)
        return same_ports and np.array_equal(self.values, other.values)

    def __hash__(self) -> int:
        return hash((self.inputs, self.outputs, self.values.tobytes()))


@dataclass(frozen=True, eq=False)
class CubeTable:
    """A table that lists cubes of rows, so it needs no array of 2^n entries.

    Where cubes overlap, a don't-care wins over a 1, and a 1 over a 0; a reader refuses the overlaps
    that its format forbids. A row on which no cube speaks has the value `default`.
    """

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    cubes: Bits  # (cubes, inputs): 0, 1 or DONT_CARE
    values: Bits  # (cubes, outputs): 0, 1, DONT_CARE or UNSAID
    default: int = DONT_CARE

    def __post_init__(self) -> None:
        cubes = as_bits(self.cubes, "a cube's inputs", DONT_CARE)
        _settle(self, cubes=cubes, values=as_bits(self.values, "a cube's outputs", UNSAID))
        shapes = (len(cubes), len(self.inputs)), (len(cubes), len(self.outputs))
        if (cubes.shape, self.values.shape) != shapes:
            raise InputError(f"expected cubes and values of {shapes}, got {cubes.shape, self.values.shape}")
        as_bits(self.default, "the default", DONT_CARE)

    @property
    def lists_rows(self) -> bool:
        """Whether each cube is a single row, and no other row matters."""
        return self.default == DONT_CARE and DONT_CARE not in self.cubes

    def evaluate_batch(self, rows: Bits) -> Bits:
        """The (rows, outputs) values on (rows, inputs) bits."""
        ones = (1 << len(rows)) - 1
        literals = [(column ^ ones, column, ones) for column in pack(rows)]
        said = [[0] * len(self.outputs) for _ in range(UNSAID + 1)]
        for cube, values in zip(self.cubes.tolist(), self.values.tolist()):
            inside = ones
            for literal, value in zip(literals, cube):
                inside &= literal[value]
                if not inside:
                    break
            else:
                for output, value in enumerate(values):
                    said[value][output] |= inside
        result = np.full((len(rows), len(self.outputs)), self.default, np.uint8)
        for value in (0, 1, DONT_CARE):
            result[unpack(said[value], len(rows)) == 1] = value
        return result

    def _repr_html_(self) -> str:
        from threshlogic.pictures.notebook import table_html

        return table_html(self)

    def dense(self) -> TruthTable:
        """The same function with every row listed."""
        check_table_size(len(self.inputs), len(self.outputs))
        values = np.full((len(self.outputs), 1 << len(self.inputs)), self.default, np.uint8)
        by_input = values.reshape((len(self.outputs),) + (2,) * len(self.inputs))
        single = (self.cubes != DONT_CARE).all(axis=1)
        numbers, choices = numbers_of(self.cubes[single]), (0, 1, slice(None))
        for value in (0, 1, DONT_CARE):
            says = self.values == value
            cubes, outputs = np.nonzero(says[single])
            values[outputs, numbers[cubes]] = value
            for cube in np.flatnonzero(~single & says.any(axis=1)):
                by_input[(says[cube], *(choices[bit] for bit in self.cubes[cube]))] = value
        return TruthTable(self.inputs, self.outputs, values)
