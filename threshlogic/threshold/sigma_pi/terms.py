"""The fewest terms at a given order.

Terms are first dropped one at a time. Then SAT proposes a smaller set that has an unbalanced product
from every group of rows met so far. If the set is not enough, it is grown until any further term
would make it so, and the rows that still defeat it are a new group, which leaves SAT few choices.
When SAT has none left, the groups prove that no smaller set exists.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from threshlogic.evidence.formula import Formula
from threshlogic.evidence.products import Shortage, terms_formula, unbalanced
from threshlogic.evidence.separability import Witness
from threshlogic.network.variants import SigmaPi, Term
from threshlogic.solvers.sat import Solver
from threshlogic.threshold.effort import Effort
from threshlogic.threshold.oracles import CLAUSES_PER_UNIT, decide
from threshlogic.threshold.sigma_pi.fitting import Fitter
from threshlogic.threshold.sigma_pi.listing import Subcube

_PRODUCTS_PER_UNIT = 200


def _products_of(subcube: Subcube, order: int) -> Iterator[Term]:
    """The products that are unbalanced on a subcube of parity."""
    for size in range(order - len(subcube.free) + 1):
        for more in combinations(subcube.ones, size):
            yield tuple(sorted(subcube.free + more))


class Thinning:
    """Improves `best`, which is a right neuron whenever a method returns or its effort is spent."""

    def __init__(self, fitter: Fitter, order: int, subcubes: Sequence[Subcube], best: SigmaPi) -> None:
        self.best = best
        self._fitter, self._order = fitter, order
        self._place = {term: place for place, term in enumerate(fitter.terms)}
        self._subcubes = {subcube: sorted(_products_of(subcube, order)) for subcube in subcubes}
        self.forced = {self._place[need[0]] for need in self._subcubes.values() if len(need) == 1}

    def drop_terms(self, effort: Effort) -> None:
        """After a fit, try without each term in turn."""
        fitter, tried = self._fitter, set(self.forced)
        while (term := next((j for j in fitter.used() if j not in tried), None)) is not None:
            tried.add(term)
            if fitter.drop(term, effort) and len(fitter.used()) < len(self.best.terms):
                self.best = fitter.rounded(effort)

    def minimise(self, effort: Effort) -> Shortage:
        """Search until it is proved that no neuron has fewer terms than `best`."""
        formula, groups = Formula(), []
        chosen = [formula.variable() for _ in self._fitter.terms]
        needs, bound, given = list(self._subcubes.values()), None, 0
        for need in needs:
            formula.add(*(chosen[self._place[term]] for term in need))
        with Solver() as solver:
            while len(self.forced) < len(self.best.terms):
                if bound != len(self.best.terms):
                    bound = len(self.best.terms)
                    formula.add(-formula.at_least(chosen, [1] * len(chosen), bound))
                effort.spend(5 + (len(formula.clauses) - given) / CLAUSES_PER_UNIT + len(chosen) / 5)
                solver.add(formula.clauses[given:])
                given = len(formula.clauses)
                if not decide(solver, effort):
                    break
                proposed = [place for place, used in enumerate(solver.values(chosen)) if used]
                if self._fitter.fits(proposed, effort):
                    self.best = self._fitter.rounded(effort)
                    continue
                groups.append(self._group_against(proposed, effort))
                needs.append(self._need_of(groups[-1], effort))
                formula.add(*(chosen[self._place[term]] for term in needs[-1]))
        return self._proof(groups, effort)

    def _group_against(self, chosen: list[int], effort: Effort) -> Witness:
        fitter, rows = self._fitter, self._fitter.last_rows()
        for place in sorted(set(self._place.values()).difference(chosen)):
            if not fitter.fits([*chosen, place], effort):
                chosen, rows = [*chosen, place], fitter.last_rows()
        return fitter.group(chosen, rows, effort)

    def _need_of(self, group: Witness, effort: Effort) -> list[Term]:
        rows = [*group.true_counts, *group.false_counts]
        effort.spend(sum(min(1 << row.count("1"), len(self._place)) for row in rows) / _PRODUCTS_PER_UNIT)
        position = self._fitter.listing.support.index
        return [tuple(map(position, term)) for term in unbalanced(group, self._order)]

    def _proof(self, groups: list[Witness], effort: Effort) -> Shortage:
        """Refute the checker's own formula. Positions keep their order, so its variables are ours."""
        terms = {self._fitter.terms[place] for place in self.forced}
        useful = [cube for cube, need in self._subcubes.items() if len(need) == 1 or terms.isdisjoint(need)]
        effort.spend(sum(3 ** len(cube.free) for cube in useful) / _PRODUCTS_PER_UNIT)
        groups = [*map(self._fitter.listing.group, useful), *groups]
        most = len(self.best.terms) - 1
        formula = terms_formula([self._need_of(group, effort) for group in groups], most)
        with Solver(formula.clauses, proof=True) as solver:
            satisfiable = decide(solver, effort)
            assert not satisfiable
            return Shortage(self._order, tuple(groups), most, solver.lemmas())
