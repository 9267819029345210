"""CaDiCaL, through python-sat, held to a deadline and to Ctrl-C.

CaDiCaL cannot be interrupted, so it runs in slices of conflicts that are sized to last a fraction
of a second. python-sat's own Ctrl-C handler jumps out of the solver and leaves it spoilt, so the
slices go to its extension module with that handler off, and Python sees the signal between them.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Self

import numpy as np

from threshlogic.budget import Deadline
from threshlogic.evidence.formula import Clause

_FIRST_SLICE = 200  # conflicts
_SLICE_SECONDS = 0.2


class Answer(Enum):
    SAT = "satisfiable"
    UNSAT = "unsatisfiable"
    UNKNOWN = "unknown"


class Solver:
    """An incremental SAT solver. With `proof`, it records the lemmas that it learns."""

    def __init__(self, clauses: Iterable[Clause] = (), *, proof: bool = False) -> None:
        import pysolvers
        from pysat.solvers import Cadical195

        self._native = pysolvers
        self._solver = Cadical195(with_proof=proof)
        self._solver.configure({"quiet": 1})
        self.add(clauses)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._solver.delete()

    def add(self, clauses: Iterable[Clause]) -> None:
        add, handle = self._native.cadical195_add_cl, self._solver.cadical
        for clause in clauses:
            add(handle, clause)

    def solve(
        self,
        assumptions: Sequence[int] = (),
        *,
        conflicts: int | None = None,
        deadline: Deadline | None = None,
    ) -> Answer:
        """Decide the clauses under some assumptions, within a number of conflicts and a deadline.

        Slices follow the clock only when there is no limit on conflicts or a slice was slow, so a
        search with a small limit is repeatable.
        """
        size = _FIRST_SLICE
        while conflicts != 0 and not (deadline and deadline.passed):
            if conflicts is not None:
                size = min(size, conflicts)
                conflicts -= size
            started = time.monotonic()
            self._solver.conf_budget(size)
            if status := self._native.cadical195_solve_lim(self._solver.cadical, list(assumptions), 0):
                return Answer.SAT if status > 0 else Answer.UNSAT
            seconds = time.monotonic() - started
            if seconds < _SLICE_SECONDS:
                size *= 2
            elif seconds > 3 * _SLICE_SECONDS:
                size = max(10, size // 2)
        return Answer.UNKNOWN

    def values(self, literals: Iterable[int]) -> list[int]:
        """Each literal's value, 0 or 1, after the answer SAT. A variable in no clause is false."""
        model = self._native.cadical195_model(self._solver.cadical) or []
        return [int((abs(x) <= len(model) and model[abs(x) - 1] > 0) == (x > 0)) for x in literals]

    def core(self, assumptions: Sequence[int]) -> set[int]:
        """Some of the assumptions that already cannot all hold, after the answer UNSAT."""
        return set(self._native.cadical195_core(self._solver.cadical, list(assumptions)) or ())

    @property
    def propagations(self) -> int:
        """How much work it has done, by a measure that needs no clock."""
        return int(self._native.cadical195_acc_stats(self._solver.cadical)["propagations"])

    def lemmas(self) -> list[Clause]:
        """The clauses learnt so far. Each follows by unit propagation from those before it.

        After the answer UNSAT, so does the empty clause once the assumptions are added as units.
        `clause_lines([*lemmas, ()])` is then a DRAT proof.
        """
        self._native.flushpr(self._solver.prfp)
        self._solver.prfile.seek(0)
        return _added_clauses(self._solver.prfile.read())


def _added_clauses(drat: bytes) -> list[Clause]:
    """Decode binary DRAT, many times faster than python-sat does.

    A step is the letter a or d, its literals, and 0. A literal is 2v, or 2v + 1 if negated, in groups
    of seven bits, lowest first; all but the last have the eighth bit set.
    """
    data = np.frombuffer(drat, np.uint8)
    ends = np.flatnonzero(data < 0x80)
    lengths = np.diff(ends, prepend=-1)
    numbers = data[ends].astype(np.int64)
    for back in range(1, lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 7 | data[ends[longer] - back] & 0x7F
    stops = np.flatnonzero(numbers == 0)
    starts = np.concatenate(([0], stops + 1))[:-1]
    added = (numbers[starts] == ord("a")) & (stops > starts + 1)
    literals = np.where(numbers & 1, -(numbers >> 1), numbers >> 1)
    return [literals[start + 1 : stop].tolist() for start, stop in zip(starts[added], stops[added])]
