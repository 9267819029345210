"""A two-symbol Turing machine on a bounded tape, as equations with a delay for each state, cell and place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from string import ascii_uppercase

from threshlogic.arguments import whole
from threshlogic.errors import InputError
from threshlogic.formats.text import excerpt

SIZES = "RULES N [K]"
FUNCTION = "a Turing machine on N cells, starting at cell K"
_MOST_CELLS = 4096
_RULE = "[01][LR][A-Z]|---"
_EXAMPLE = "1RB1LB_1LA1RH"


def turing_equations(*sizes: int | str) -> str:
    """The equations for a rule table, a number of cells and the first cell, which is else the middle one.

    The table has a group for each of the states A, B and so on, joined by `_`. A group is two rules, for
    reading 0 and 1. A rule is the bit to write, the move and the next state; a state with no group halts,
    and so does `---`. One tick is one step. A head that leaves the tape stops the machine.
    """
    if len(sizes) not in (2, 3):
        raise InputError(f"expected `turing {SIZES}`, as in `turing {_EXAMPLE} 6`")
    table, length, *start = sizes
    cells = whole(length, "turing: N", 1, _MOST_CELLS)
    first = whole(start[0], "turing: K", 0, cells - 1) if start else cells // 2
    return "".join(f"{line}\n" for line in _lines(_rules(str(table)), cells, first))


def _rules(table: str) -> dict[tuple[str, int], str]:
    text = re.sub(r"[\s_,]", "", table.upper())
    if not re.fullmatch(f"(?:(?:{_RULE}){{2}}){{1,25}}", text):
        wanted = f"two rules for each of up to 25 states, as in {_EXAMPLE}"
        raise InputError(f"turing: expected {wanted}; got {excerpt(table)}")
    return {(ascii_uppercase[at // 2], at % 2): rule for at, rule in enumerate(re.findall(_RULE, text))}


def _lines(rules: dict[tuple[str, int], str], cells: int, first: int) -> Iterator[str]:
    states = [*dict.fromkeys(state for state, _ in rules)]
    applying = {f"_{state}{bit}": rule.replace("-", str(bit), 1) for (state, bit), rule in rules.items()}

    def having(place: int, letters: Iterable[str]) -> str:
        return " | ".join(name for name, rule in applying.items() if rule[place] in letters) or "0"

    yield f"init(_{states[0]}) = 1; init(_head[{first}]) = 1"
    yield f"_read = {' | '.join(f'(_head[{cell}] & tape[{cell}])' for cell in range(cells))}"
    for state in states:
        yield f"_{state}0 = _{state} & ~_read; _{state}1 = _{state} & _read"
    yield f"_write = {having(0, '1')}"
    yield f"_left = {having(1, 'L')}"
    yield f"_right = {having(1, 'R')}"
    yield f"_leaves = (_head[0] & _left) | (_head[{cells - 1}] & _right)"
    for state in states:
        yield f"next(_{state}) = ({having(2, state)}) & ~_leaves"
    yield f"next(halted) = halted | {having(2, {*ascii_uppercase, '-'}.difference(states))}"
    yield "next(off_tape) = off_tape | _leaves"
    yield "# A stopped machine has no state and no head, so its tape stays as it is."
    for cell in range(cells):
        moves = [(cell - 1, "_right"), (cell + 1, "_left")]
        arrivals = " | ".join(f"(_head[{origin}] & {move})" for origin, move in moves if 0 <= origin < cells)
        yield f"next(_head[{cell}]) = ({arrivals or 0}) & _goes_on"
    yield f"_goes_on = {having(2, states)}"
    for cell in range(cells):
        yield f"next(tape[{cell}]) = _head[{cell}] ? _write : tape[{cell}]"
