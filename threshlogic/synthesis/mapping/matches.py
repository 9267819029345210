"""Ways to compute a cut's function from its leaves: one neuron, or a *top* neuron above *helpers*.

Parity has a helper for each even count of ones, and a top that takes 2 off the leaves' sum for each;
where that breaks a limit, it has a helper for every count, with alternating signs.

Any other function, or its inverse, is written as a sum of products, and these are gathered into
*groups* that one neuron can compute. The top ORs the groups, and computes one of them itself, so
the leaves of that group may arrive a level later.
"""

from __future__ import annotations

from threshlogic.evidence.steps.flat import Integers
from threshlogic.kernels import Record, kernel, zeros
from threshlogic.synthesis.engine.fit import Fitter
from threshlogic.synthesis.mapping.tables import (
    VARIABLES,
    Table,
    bit_count,
    both,
    cofactor,
    constant,
    either,
    first_row,
    implies,
    inverted,
    is_empty,
    literal,
    read,
    store,
    trends,
    without,
)
from threshlogic.synthesis.mapping.weights import Scales, weigh

NO_MATCH, SINGLE, PARITY, GROUPS = range(4)  # a *recipe*; GROUPS + 2 * the top's group + whether inverted
_MAX_PRODUCTS = 16


class Matcher(Record):
    recipe: int = 0  # this and the next three describe the best match so far
    area: int = 0
    direct: int = 0  # a mask of the leaves that the top reads
    indirect: int = 0  # and of those that helpers read
    arrival: Integers = zeros(VARIABLES)  # of the leaves; the caller sets it
    products: int = 0
    groups: int = 0
    product: Integers = zeros(_MAX_PRODUCTS, 4)
    group: Integers = zeros(VARIABLES + 1, 4)  # group 0 is the products of one literal, which the top reads
    support: Integers = zeros(VARIABLES + 1)
    scales: Scales = Scales()


@kernel
def find_match(matcher: Matcher, fitter: Fitter, f: Table, variables: int, use_groups: bool) -> None:
    """Find the earliest match, and among those the smallest. With none, the lags are lower bounds."""
    rises, falls = trends(f, variables)
    support, count, scales = rises | falls, bit_count(rises | falls), matcher.scales
    _note(matcher, NO_MATCH, 0, support, rises & falls)
    if not rises & falls and weigh(scales, fitter, f, variables):
        _note(matcher, SINGLE, 1, support, 0)
    elif rises == falls and count <= scales.max_fanin and _is_parity(f, support):
        if count + count // 2 <= scales.max_fanin and scales.max_weight > 1:
            _note(matcher, PARITY, 1 + count // 2, support, support)
        else:
            _note(matcher, PARITY, 1 + count, 0, support)
    elif use_groups:
        for invert in range(2):
            if find_groups(matcher, fitter, inverted(f, invert), variables):
                _choose_top(matcher, fitter, invert, variables)


@kernel
def _note(matcher: Matcher, recipe: int, area: int, direct: int, indirect: int) -> None:
    matcher.recipe, matcher.area, matcher.direct, matcher.indirect = recipe, area, direct, indirect


@kernel
def lag_of(direct: int, indirect: int, variable: int) -> int:
    """The levels between a leaf and the top's output; 0 if the leaf is not read."""
    return 2 if indirect >> variable & 1 else direct >> variable & 1


@kernel
def _cost(matcher: Matcher, area: int, direct: int, indirect: int) -> int:
    arrival = 0
    for variable in range(VARIABLES):
        if (direct | indirect) >> variable & 1:
            arrival = max(arrival, matcher.arrival[variable] + lag_of(direct, indirect, variable))
    return (16 * arrival + area) * 16 + bit_count(indirect)


@kernel
def _is_parity(f: Table, support: int) -> bool:
    for variable in range(VARIABLES):
        if support >> variable & 1 and cofactor(f, variable, 0) != inverted(cofactor(f, variable, 1), 1):
            return False
    return True


@kernel
def _choose_top(matcher: Matcher, fitter: Fitter, invert: int, variables: int) -> None:
    scales = matcher.scales
    for top in range(matcher.groups):
        helpers = matcher.groups - (2 if top else 1)
        direct, indirect = matcher.support[0] | matcher.support[top], 0
        for other in range(1, matcher.groups):
            indirect |= 0 if other == top else matcher.support[other]
        best = _cost(matcher, matcher.area, matcher.direct, matcher.indirect)
        if (
            bit_count(direct) + helpers <= scales.max_fanin
            and (matcher.recipe == NO_MATCH or _cost(matcher, 1 + helpers, direct, indirect) < best)
            and weigh(scales, fitter, top_function(matcher, top), variables)
            and scales.margin <= scales.max_weight
        ):
            _note(matcher, GROUPS + 2 * top + invert, 1 + helpers, direct, indirect)


@kernel
def top_function(matcher: Matcher, top: int) -> Table:
    return either(read(matcher.group, 0), read(matcher.group, top))


@kernel
def find_groups(matcher: Matcher, fitter: Fitter, f: Table, variables: int) -> bool:
    """Write a function as an OR of few threshold functions."""
    if not _find_products(matcher, f, variables):
        return False
    matcher.groups = 1
    for i in range(matcher.products):
        product, at = read(matcher.product, i), 1
        if is_empty(product):
            continue
        while at < matcher.groups and not weigh(
            matcher.scales, fitter, either(read(matcher.group, at), product), variables
        ):
            at += 1
        if at < matcher.groups:
            store(matcher.group, at, either(read(matcher.group, at), product))
        elif at > VARIABLES:
            return False
        else:
            store(matcher.group, at, product)
            matcher.groups += 1
    for at in range(matcher.groups):
        rises, falls = trends(read(matcher.group, at), variables)
        matcher.support[at] = rises | falls
        if bit_count(rises | falls) > matcher.scales.max_fanin:
            return False
    return True


@kernel
def _find_products(matcher: Matcher, f: Table, variables: int) -> bool:
    """Cover the function with prime products; those that turn out redundant are left empty."""
    loose = constant(0)
    for variable in range(variables):
        for value in range(2):
            if implies(literal(variable, value), f):
                loose = either(loose, literal(variable, value))
    store(matcher.group, 0, loose)
    rest, count = without(f, loose), 0
    while not is_empty(rest):
        if count == _MAX_PRODUCTS:
            return False
        product = _prime(f, first_row(rest), variables)
        store(matcher.product, count, product)
        rest, count = without(rest, product), count + 1
    for i in range(count):
        others = loose
        for j in range(count):
            if j != i:
                others = either(others, read(matcher.product, j))
        if implies(f, others):
            store(matcher.product, i, constant(0))
    matcher.products = count
    return True


@kernel
def _prime(f: Table, row: int, variables: int) -> Table:
    """A largest product that holds a row and implies the function."""
    product = constant(1)
    for variable in range(variables):
        product = both(product, literal(variable, row >> variable & 1))
    for variable in range(variables):
        wider = cofactor(product, variable, row >> variable & 1)
        if implies(wider, f):
            product = wider
    return product
