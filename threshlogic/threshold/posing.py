"""Turn one output of a specification into a `Problem`, by the cheapest means that its form allows.

A function that rises with an input on one row and falls with it on another is no threshold function.
Most functions fail this way, so it is tried first, on the table or by simulation.
"""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from threshlogic.logic.bits import Bits, rows_of
from threshlogic.logic.table import DONT_CARE, CubeTable, TruthTable
from threshlogic.network.builder import Builder
from threshlogic.network.composition import cone
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification
from threshlogic.threshold.effort import Effort, Spent
from threshlogic.threshold.oracles import balanced_rows, diagram_oracle, sat_oracle, table_oracle
from threshlogic.threshold.problem import Problem

NO_ROW = -1
MAX_INPUTS = 4096  # that one output reads; the simplex holds their square
_TABLE_INPUTS = 16  # up to here, a function is listed in full
_MOST_ROWS = 1 << 14
_SMALL_DIAGRAM, _SHORT_WITNESS, _LARGE_DIAGRAM = 1000, 3000, 30_000  # units of effort
_SAMPLE_BITS = 1 << 22


def one_output(specification: Specification, output: int) -> tuple[Specification, list[int]]:
    """An output as a specification of its own, and the positions of the inputs that it keeps."""
    logic, name = specification.logic, specification.outputs[output]
    support = list(range(len(logic.inputs)))
    if isinstance(logic, TruthTable):
        return Specification(TruthTable(logic.inputs, (name,), logic.values[output, None])), support
    if isinstance(logic, CubeTable):
        values = logic.values[:, output, None]
        return Specification(CubeTable(logic.inputs, (name,), logic.cubes, values, logic.default)), support
    cones = [cone(network, name) for network in (logic, specification.exdc) if network]
    read = {name for network in cones for name in network.inputs}
    support = [position for position in support if logic.inputs[position] in read]
    if len(cones) == 1:
        return Specification(cones[0]), support
    names = [logic.inputs[position] for position in support]
    return Specification(_over(cones[0], names), _over(cones[1], names)), support


def _over(network: Network, inputs: list[str]) -> Network:
    """A network of one output, with more inputs that it does not read."""
    builder = Builder()
    signals = builder.include(network, [builder.input(name) for name in network.inputs])
    for name, signal in network.outputs.items():
        builder.output(name, signals[signal])
    return builder.build(inputs)


def lists_rows(function: Specification) -> bool:
    """Whether a function is given by single rows, and every other row is a don't-care."""
    logic = function.logic
    return isinstance(logic, CubeTable) and logic.lists_rows


def pose(function: Specification, problem: Problem, effort: Effort) -> None:
    """Fill an empty problem from a function of one output. Stops early once it has a witness."""
    inputs = len(function.inputs)
    if inputs > MAX_INPUTS:
        raise Spent
    if lists_rows(function):
        _list_cubes(function, problem)
    elif isinstance(function.logic, TruthTable) or inputs <= _TABLE_INPUTS:
        _list_table(function.table.values[0], problem)
    else:
        _sample_pairs(function, problem)
        if not problem.witness:
            _attach_oracle(function, problem, effort.part(effort.left / 2))


def _attach_oracle(function: Specification, problem: Problem, effort: Effort) -> None:
    """Where a small diagram does not do, a short witness is likelier than a large one, and cheaper."""
    built = diagram_oracle(function, _SMALL_DIAGRAM, effort)
    with suppress(Spent):
        if not built and (sides := balanced_rows(function, 2, effort.part(_SHORT_WITNESS))):
            problem.witness = problem.witness_of(sides)
            return
    built = built or diagram_oracle(function, _LARGE_DIAGRAM, effort)
    problem.oracle, sensitive = built or (sat_oracle(function), {})
    if sensitive:
        _try_flips(function, problem, np.array([*sensitive.values()], np.uint8), np.array([*sensitive]))


def narrow(values: Bits, needed: NDArray[np.bool_], variable: int) -> NDArray[np.int64]:
    """Find one input's pairs in (rows, tables) values, and clear `needed` for the rows that they imply.

    Returns (2, tables) numbers: a true row that turns false as the input leaves 0, or 1; or NO_ROW.
    """
    tables, stride = values.shape[1], len(values) >> variable + 1
    halves, needs = (array.reshape(-1, 2, stride, tables) for array in (values, needed))
    found = np.full((2, tables), NO_ROW)
    for bit in (0, 1):
        decides = ((halves[:, bit] == 1) & (halves[:, 1 - bit] == 0)).reshape(-1, tables)
        if (shown := decides.any(axis=0)).any():
            high, low = np.divmod(decides.argmax(axis=0), stride)
            found[bit, shown] = ((2 * high + bit) * stride + low)[shown]
            needs[:, bit] &= ~(shown & (halves[:, 1 - bit] == 1))
            needs[:, 1 - bit] &= ~(shown & (halves[:, bit] == 0))
    return found


def _list_table(values: Bits, problem: Problem) -> None:
    """Add a table's pairs and the rows that those do not imply."""
    inputs = len(problem.support)
    needed = values != DONT_CARE
    for variable in range(inputs):
        for number in narrow(values[:, None], needed[:, None], variable)[:, 0].tolist():
            if number != NO_ROW:
                problem.add_pair(variable, [number >> shift & 1 for shift in reversed(range(inputs))])
        if problem.witness:
            return
    numbers = np.flatnonzero(needed)
    if len(numbers) <= _MOST_ROWS:
        problem.add_rows(rows_of(numbers, inputs), values[numbers])
    else:
        problem.oracle = table_oracle(numbers, values[numbers], inputs)


def _list_cubes(function: Specification, problem: Problem) -> None:
    """Add the listed rows, and the pairs among them."""
    assert isinstance(function.logic, CubeTable)
    rows, said = function.logic.cubes, function.logic.values[:, 0]
    numbers = [int.from_bytes(row.tobytes(), "little") for row in np.packbits(rows, 1, bitorder="little")]
    # Of a row's listings, the one with the highest value holds.
    holding = {
        numbers[at]: at for value in (0, 1, DONT_CARE) for at in np.flatnonzero(said == value).tolist()
    }
    false, true = ([at for at in holding.values() if said[at] == value] for value in (0, 1))
    problem.add_rows(rows[false + true], said[false + true])
    false_numbers, flips = {numbers[at] for at in false}, [1 << j for j in range(rows.shape[1])]
    for at in true:
        for variable, flip in enumerate(flips):
            if numbers[at] ^ flip in false_numbers:
                problem.add_pair(variable, rows[at].tolist())
        if problem.witness:
            return


def _sample_pairs(function: Specification, problem: Problem) -> None:
    """Flip each input on random rows, from mostly zeros to mostly ones."""
    inputs = len(function.inputs)
    count = min(64, _SAMPLE_BITS // inputs**2) or 1
    share = np.linspace(0, 1, count + 2)[1:-1, None]
    rows = (np.random.default_rng(0).random((count, inputs)) < share).astype(np.uint8)
    _try_flips(function, problem, rows.repeat(inputs, axis=0), np.tile(np.arange(inputs), count))


def _try_flips(function: Specification, problem: Problem, rows: Bits, variables: NDArray[np.int64]) -> None:
    """Add a pair wherever flipping a row's variable changes the output."""
    both = np.stack([rows, rows])
    both[0, np.arange(len(rows)), variables], both[1, np.arange(len(rows)), variables] = 0, 1
    off, on = function.evaluate_batch(np.concatenate(both)).reshape(2, -1)
    for bit in (0, 1):
        hits = np.flatnonzero((on == bit) & (off == 1 - bit))
        for hit in hits[np.unique(variables[hits], return_index=True)[1]]:
            if not problem.witness:
                problem.add_pair(int(variables[hit]), both[bit, hit].tolist())
