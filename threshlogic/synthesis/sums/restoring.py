"""Find "add, then keep the sum or the first operand", as in dividers and square roots.

Where q selects the sum of x and y, let the carries g run only while q holds. Then a column takes
two neurons, selection included: g' = [x + y + g + 2q >= 4], and [2x + y + 2g - 4g' + q >= 2].
If q itself comes from the old carries, they are left as a plain comparison.
"""

from __future__ import annotations

from threshlogic.constructions.circuit import Circuit
from threshlogic.evidence.steps.sums import Cone
from threshlogic.logic.bits import counting_columns
from threshlogic.network.gates import lower
from threshlogic.synthesis.sums.cells import Cell, Cover
from threshlogic.synthesis.sums.deepening import Liveness

_NEARBY = 24  # neurons above a carry cell
_LEAST_COLUMNS = 4
_ALL = 0xFFFF
*_INPUTS, _SELECT = counting_columns(4)


def add_selections(circuit: Circuit, cover: Cover, sinks: list[int]) -> None:
    """Claim each neuron that selects between a cell's sum and one of its inputs."""
    cells = [cell for cell in cover.cells if len(cell.inputs) == 3 and cell.carry]
    if len(cells) < _LEAST_COLUMNS:
        return
    live = Liveness(circuit, cover, sinks)
    carries = {cell.carry >> 1 for cell in cover.cells}
    gated: dict[tuple[int, int], int] = {}  # by selector and carry, their AND
    done = set()
    for cell in cells:
        if carries.isdisjoint(cell.leaves) or not (found := _selection(circuit, live, cell)):
            continue
        old, select, kept = found
        others = sorted({*cell.inputs} - {kept}, key=lambda x: ((select, x) in gated, x >> 1 in carries, x))
        if old >> 1 in done:
            continue
        done.add(old >> 1)
        addend, carry = others
        before = gated.get((select, carry)) or circuit.neuron((select, carry), (1, 1), 2)
        after = circuit.neuron((kept, addend, before, select), (1, 1, 1, 2), 4)
        new = circuit.neuron((kept, addend, before, after, select), (2, 1, 2, -4, 1), 2)
        gated[select, cell.carry] = circuit.neuron((select, cell.carry), (1, 1), 2)
        leaves = [*cell.leaves, select >> 1]
        circuit.claim(Cone(old, new, leaves), Cone(gated[select, cell.carry], after, leaves))


def _selection(circuit: Circuit, live: Liveness, cell: Cell) -> tuple[int, int, int] | None:
    """A neuron that selects the cell's sum or an input, its selector and that input, as literals."""
    nearby = [leaf for leaf in cell.leaves if not live.is_busy(leaf)]
    for signal in nearby:
        if len(nearby) < _NEARBY and not live.is_busy(signal):
            nearby += [reader for reader in live.readers[signal] if reader not in nearby]
    read = {fanin for signal in nearby for fanin in live.fanins[signal]} - {*cell.leaves}
    order = sorted((read | {*nearby}) - {*cell.leaves})
    for select in sorted(x for x in read if live.is_busy(x) and x != cell.carry >> 1):
        values = {x >> 1: column ^ _ALL * (x & 1) for x, column in zip(cell.inputs, _INPUTS)} | {
            select: _SELECT
        }
        for signal in order:
            fanins = live.fanins[signal]
            if signal != select and all(x in values for x in fanins) and (gate := circuit.gate(signal)):
                values[signal] = lower([values[x] for x in fanins], gate.weights, gate.threshold, (0, _ALL))
                if (shape := _SELECTIONS.get(values[signal])) and signal > select:
                    return 2 * signal + shape[0], 2 * select + shape[1], cell.inputs[shape[2]]
    return None


def _selections() -> dict[int, tuple[int, int, int]]:
    """By table: whether the neuron and the selector are inverted, and which input is kept."""
    total = _INPUTS[0] ^ _INPUTS[1] ^ _INPUTS[2]
    return {
        (select & total | ~select & kept) ^ _ALL * flip: (flip, inverted, at)
        for flip in (0, 1)
        for inverted, select in enumerate((_SELECT, _SELECT ^ _ALL))
        for at, kept in enumerate(_INPUTS)
    }


_SELECTIONS = _selections()
