"""Write out the neurons of chosen cuts, with the leaves on which each is to be proved."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.evidence.steps.flat import Arrays, Integers
from threshlogic.kernels import kernel
from threshlogic.synthesis.engine.fit import Fitter
from threshlogic.synthesis.engine.window import MAX_VARIABLES
from threshlogic.synthesis.mapping.cuts import Cuts
from threshlogic.synthesis.mapping.matches import GROUPS, PARITY, SINGLE, Matcher, find_groups, top_function
from threshlogic.synthesis.mapping.tables import VARIABLES, inverted, read, value_at
from threshlogic.synthesis.mapping.weights import Scales, weigh


class Rows(NamedTuple):
    """Neurons with room for eight terms, and 0 in unused places: first the tops, then their helpers."""

    signal: Integers  # (tops,)
    cut: Integers  # (tops,)
    leaf: Integers  # (tops, 8)
    source: Integers  # (neurons, 8) helpers are numbered from the network's last signal on
    weight: Integers  # (neurons, 8)
    threshold: Integers  # (neurons,)


@kernel
def write_neurons(
    matcher: Matcher, fitter: Fitter, net: Arrays, cuts: Cuts, rows: Rows, scratch: Integers
) -> None:
    """Fill in the rows from their cuts. `scratch` is (2, signals) zeros."""
    helper, offset = len(rows.cut), len(net.start) - len(rows.cut)
    for top, cut in enumerate(rows.cut):
        f, recipe = read(cuts.table, cut), int(cuts.recipe[cut])
        leaves = cuts.leaf[cuts.start[cut] : cuts.start[cut + 1]]
        if recipe == PARITY:
            _write_parity(cuts, rows, top, helper, offset)
            invert = value_at(f, 0)
        elif recipe == SINGLE:
            weigh(matcher.scales, fitter, f, len(leaves))
            _write_weighed(matcher.scales, leaves, rows, top)
            invert = 0
        else:
            own, invert = divmod(recipe - GROUPS, 2)
            find_groups(matcher, fitter, inverted(f, invert), len(leaves))
            _write_groups(matcher, fitter, leaves, rows, top, own, helper, offset)
        if invert:
            rows.threshold[top] = 1 - rows.threshold[top]
            for i in range(VARIABLES):
                rows.weight[top, i] = -rows.weight[top, i]
        helper += int(cuts.area[cut]) - 1
        for i in range(len(leaves)):
            if not _is_decided(net, leaves, i, scratch, VARIABLES * top + i + 1):
                rows.leaf[top, i] = leaves[i]


@kernel
def _add_term(rows: Rows, row: int, source: int, weight: int) -> None:
    """Keep the terms heaviest first, as the prover likes them."""
    place = VARIABLES - 1
    while place and abs(rows.weight[row, place - 1]) < abs(weight):
        rows.source[row, place], rows.weight[row, place] = (
            rows.source[row, place - 1],
            rows.weight[row, place - 1],
        )
        place -= 1
    rows.source[row, place], rows.weight[row, place] = source, weight


@kernel
def _write_weighed(scales: Scales, leaves: NDArray[np.int32], rows: Rows, row: int) -> None:
    rows.threshold[row] = scales.threshold
    for i in range(len(leaves)):
        if scales.weight[i]:
            _add_term(rows, row, int(leaves[i]), scales.weight[i])


@kernel
def _write_parity(cuts: Cuts, rows: Rows, top: int, helper: int, offset: int) -> None:
    cut, count = rows.cut[top], 0
    for at in range(cuts.start[cut], cuts.start[cut + 1]):
        count += cuts.lag[at] != 0
    helpers = int(cuts.area[cut]) - 1
    step = 1 if helpers == count else 2
    rows.threshold[top] = 1
    if step == 2:
        _add_leaves(cuts, cut, rows, top)
    for i in range(helpers):
        rows.threshold[helper + i] = step * (i + 1)
        _add_leaves(cuts, cut, rows, helper + i)
        _add_term(rows, top, offset + helper + i, -2 if step == 2 else 1 - 2 * (i & 1))


@kernel
def _add_leaves(cuts: Cuts, cut: int, rows: Rows, row: int) -> None:
    for at in range(cuts.start[cut], cuts.start[cut + 1]):
        if cuts.lag[at]:
            _add_term(rows, row, int(cuts.leaf[at]), 1)


@kernel
def _write_groups(
    matcher: Matcher,
    fitter: Fitter,
    leaves: NDArray[np.int32],
    rows: Rows,
    top: int,
    own: int,
    helper: int,
    offset: int,
) -> None:
    scales = matcher.scales
    weigh(scales, fitter, top_function(matcher, own), len(leaves))
    _write_weighed(scales, leaves, rows, top)
    margin = scales.margin
    for group in range(1, matcher.groups):
        if group != own:
            weigh(scales, fitter, read(matcher.group, group), len(leaves))
            _write_weighed(scales, leaves, rows, helper)
            _add_term(rows, top, offset + helper, margin)
            helper += 1


@kernel
def _is_decided(net: Arrays, leaves: NDArray[np.int32], i: int, scratch: Integers, mark: int) -> bool:
    """Whether the earlier leaves decide leaf i.

    One side of a cut may have stopped at that leaf while the other looked through it, so the cut's
    function is right only where they agree, and the proof must not take the leaf as a free input.
    """
    seen, stack = scratch[0], scratch[1]
    for leaf in leaves[:i]:
        seen[leaf] = mark
    stack[0], size = leaves[i], 1
    for _ in range(MAX_VARIABLES):
        size -= 1
        signal = stack[size]
        if signal < leaves[0] or not net.fanin_count[signal]:
            return False
        for edge in range(net.start[signal] + net.fanin_count[signal] - 1, net.start[signal] - 1, -1):
            if seen[net.source[edge]] != mark:
                seen[net.source[edge]], stack[size] = mark, net.source[edge]
                size += 1
        if not size:
            return True
    return False
