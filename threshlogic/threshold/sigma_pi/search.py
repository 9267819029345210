"""The least order, then the fewest terms, then small weights.

A subcube on which the output is the parity of k inputs rules out every order below k at once. From
there each order is a linear program over all its products. The output's own polynomial ends the climb.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb

from threshlogic.budget import Deadline, Progress, silent
from threshlogic.evidence.products import Shortage
from threshlogic.logic.table import MAX_TABLE_INPUTS
from threshlogic.network.limits import Limits
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.network.specification import Specification
from threshlogic.network.variants import SigmaPi, Term
from threshlogic.threshold.effort import Effort, Spent
from threshlogic.threshold.posing import lists_rows, one_output
from threshlogic.threshold.sigma_pi.fitting import Fitter
from threshlogic.threshold.sigma_pi.listing import MAX_TERMS, Listing, Subcube
from threshlogic.threshold.sigma_pi.terms import Thinning
from threshlogic.threshold.single import Separable, find_neuron

UNITS = 20_000
"""The effort for each step that only improves an answer, or proves it best."""


@dataclass(frozen=True)
class Found:
    neuron: SigmaPi | None  # over the signals of the inputs
    order: Shortage | None = None  # the highest order that is ruled out
    terms: Shortage | None = None  # that no neuron of its order has fewer terms
    reason: str | None = None  # why there is neither a neuron nor a proof that none is allowed


def find_sigma_pi(
    specification: Specification,
    output: int,
    max_order: int | None,
    deadline: Deadline,
    units: float = UNITS,
    progress: Progress = silent,
) -> Found:
    """The best neuron for one output of a specification without delays."""
    function, support = one_output(specification, output)
    if len(support) > MAX_TABLE_INPUTS and not lists_rows(function):
        return _first_order(specification, output, deadline, len(support))
    listing = Listing(function, support, len(specification.inputs))
    if (value := listing.constant()) is not None:
        return Found(SigmaPi((), (), 1 - value))
    found = _Search(listing, max_order or len(listing.support), Effort(deadline), units, progress).run()
    if found.neuron is None:
        return found
    ranked = sorted(zip(*found.neuron[:2]), key=lambda pair: (len(pair[0]), pair[0]))
    terms = tuple(tuple([FIRST_INPUT + listing.support[j] for j in term]) for term, _ in ranked)
    return replace(found, neuron=SigmaPi(terms, tuple([w for _, w in ranked]), found.neuron.threshold))


def _first_order(specification: Specification, output: int, deadline: Deadline, inputs: int) -> Found:
    """Where the rows cannot be listed, only a plain threshold neuron is looked for."""
    found = find_neuron(specification, output, Limits(), deadline)
    if found.verdict is Separable.YES:
        used = {(signal,): weight for signal, weight in enumerate(found.weights, FIRST_INPUT) if weight}
        return Found(SigmaPi(tuple(used), tuple(used.values()), found.threshold))
    reason = f"products are searched on at most {MAX_TABLE_INPUTS} inputs, and there are {inputs}"
    return Found(None, Shortage(1, (found.witness,)) if found.witness else None, reason=reason)


class _Search:
    def __init__(self, listing: Listing, most: int, effort: Effort, units: float, progress: Progress) -> None:
        self._listing, self._most, self._progress = listing, most, progress
        self._effort, self._units = effort, units
        self._subcubes: list[Subcube] = []
        self._failed: Fitter | None = None  # of the last order that seemed too low
        self._reason: str | None = None
        polynomial = listing.polynomial()
        self._polynomial = polynomial if polynomial and polynomial.order <= most else None

    def run(self) -> Found:
        with suppress(Spent):
            self._subcubes += self._parities()
        lowest = max((len(subcube.free) for subcube in self._subcubes), default=1)
        best, fitter = self._climb(lowest)
        ruled_out = self._rule_out(lowest, decisive=best is None)
        if best is None:
            return Found(None, ruled_out, reason=self._reason or "the search was cut short")
        if fitter is None:
            return Found(best, ruled_out)
        order = len(fitter.terms[-1])
        thinning, fewest = Thinning(fitter, order, self._subcubes, best), None
        with suppress(Spent):
            if len(thinning.forced) < len(best.terms):
                thinning.drop_terms(self._step())
        with suppress(Spent):
            fewest = thinning.minimise(self._step())
        return Found(fitter.polished(thinning.best, self._step(1 / 4)), ruled_out, fewest)

    def _step(self, share: float = 1) -> Effort:
        return self._effort.part(self._units * share)

    def _parities(self) -> Iterator[Subcube]:
        for subcube in self._listing.parities(min(self._most + 1, MAX_TERMS.bit_length()), self._step(1 / 2)):
            yield subcube
            if len(subcube.free) > self._most:
                return

    def _products(self, order: int) -> list[Term] | None:
        inputs, sizes = len(self._listing.support), range(1, order + 1)
        if (count := sum(comb(inputs, size) for size in sizes)) > MAX_TERMS:
            self._reason = f"order {order} has {count:,} products, and at most {MAX_TERMS:,} are searched"
            return None
        return [term for size in sizes for term in combinations(range(inputs), size)]

    def _climb(self, lowest: int) -> tuple[SigmaPi | None, Fitter | None]:
        """The neuron of the first order that has one, and the fitter that holds its weights."""
        known = self._polynomial
        effort = self._step(25) if known else self._effort
        with suppress(Spent):
            for order in range(lowest, self._most + 1):
                if (terms := self._products(order)) is None:
                    break
                fitter = Fitter(self._listing, terms, self._progress)
                rival = known if known and known.order == order else None
                if rival and {Subcube(term, ()) for term in rival.terms} <= set(self._subcubes):
                    return rival, fitter
                if fitter.fits(range(len(terms)), effort):
                    fitted = fitter.rounded(effort)
                    return rival if rival and len(rival.terms) <= len(fitted.terms) else fitted, fitter
                self._failed = fitter
        return known, None

    def _narrowed(self, failed: Fitter) -> Fitter:
        """Fix inputs for as long as the fit still fails, since a smaller cube has a far shorter witness.

        Where an input is fixed, a product with it is zero or a shorter product, so it needs no term.
        """
        effort = self._step(5)
        with suppress(Spent):
            for position in reversed(range(len(self._listing.support))):
                terms = [term for term in failed.terms if position not in term]
                for bit in (0, 1):
                    fitter = Fitter(failed.listing.face(position, bit), terms, self._progress)
                    if not fitter.fits(range(len(terms)), effort):
                        failed = fitter
                        break
        return failed

    def _rule_out(self, lowest: int, decisive: bool) -> Shortage | None:
        """The best witness to be had. One that settles the verdict may take as long as it needs."""
        if self._failed:
            order, fitter = len(self._failed.terms[-1]), self._narrowed(self._failed)
            effort = self._effort if decisive and order == self._most else self._step(5)
            with suppress(Spent):
                return Shortage(order, (fitter.group(range(len(fitter.terms)), fitter.last_rows(), effort),))
        widest = [subcube for subcube in self._subcubes if len(subcube.free) == lowest > 1]
        return Shortage(lowest - 1, (self._listing.group(widest[0]),)) if widest else None
