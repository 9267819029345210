"""Formulas in conjunctive normal form, built gate by gate.

A formula is the *statement* of a proof, so it lives with the checker, which builds it again rather
than trust a solver's copy. Literals are as in DIMACS: v is a variable, and -v its inverse.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from threshlogic.errors import ProofError
from threshlogic.network.gates import lower

Clause = Sequence[int]

TRUE = 1
FALSE = -1


class Formula:
    """Clauses over variables 1, 2 and so on. Variable 1 is true; equal gates share a variable."""

    def __init__(self) -> None:
        self.variables = 1
        self.clauses: list[Clause] = [(TRUE,)]
        self._ands: dict[tuple[int, int], int] = {}
        self._xors: dict[tuple[int, int], int] = {}

    def variable(self) -> int:
        self.variables += 1
        return self.variables

    def add(self, *literals: int) -> None:
        """Require one of some literals to be true."""
        self.clauses.append(literals)

    def and_(self, a: int, b: int) -> int:
        if FALSE in (a, b) or a == -b:
            return FALSE
        if a in (TRUE, b):
            return b
        if b == TRUE:
            return a
        key = (a, b) if a < b else (b, a)
        if key not in self._ands:
            gate = self._ands[key] = self.variable()
            self.clauses += (-gate, a), (-gate, b), (gate, -a, -b)
        return self._ands[key]

    def or_(self, a: int, b: int) -> int:
        return -self.and_(-a, -b)

    def xor(self, a: int, b: int) -> int:
        sign = -1 if (a < 0) != (b < 0) else 1
        a, b = sorted((abs(a), abs(b)))
        if a in (TRUE, b):
            return sign * (FALSE if a == b else -b)
        if (a, b) not in self._xors:
            gate = self._xors[a, b] = self.variable()
            self.clauses += (-gate, a, b), (-gate, -a, -b), (gate, -a, b), (gate, a, -b)
        return sign * self._xors[a, b]

    def at_least(self, literals: Sequence[int], weights: Sequence[int], threshold: int) -> int:
        """The literal of "the weighted sum of these literals is at least the threshold"."""
        return lower(literals, tuple(weights), threshold, (FALSE, TRUE), (self.and_, self.or_, self.xor))

    def dimacs(self, comments: Iterable[str] = ()) -> str:
        head = "".join(f"c {line}\n" for comment in comments for line in comment.splitlines())
        return f"{head}p cnf {self.variables} {len(self.clauses)}\n{clause_lines(self.clauses)}"


def clause_lines(clauses: Iterable[Clause]) -> str:
    """A line for each clause, ending in 0: the body of a DIMACS file, or a DRAT proof."""
    return "".join([" ".join(map(str, (*clause, 0))) + "\n" for clause in clauses])


def read_clauses(text: str) -> list[Clause]:
    """The clauses of a DIMACS file, or the lemmas of a DRAT proof without its deletions."""
    clauses: list[Clause] = []
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() and line[0] not in "cpd":
            try:
                *literals, end = map(int, line.split())
            except ValueError:
                raise ProofError(f"line {number}: expected literals, got {line[:40]!r}") from None
            if end or 0 in literals:
                raise ProofError(f"line {number}: expected one clause that ends in 0")
            clauses.append(literals)
    return clauses
