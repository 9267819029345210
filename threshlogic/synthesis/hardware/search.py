"""Look for a network within any limits: sketch it, lay it out, and shrink it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from threshlogic.evidence.equivalence import Evidence
from threshlogic.network.network import Network
from threshlogic.network.rails import single_rail
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.hardware.clashes import clash
from threshlogic.synthesis.hardware.gates import Gates
from threshlogic.synthesis.hardware.layout import laid_out, without_copies
from threshlogic.synthesis.hardware.route import figures, monotone_cover, shrunk, sketches
from threshlogic.synthesis.legalise import legalised
from threshlogic.synthesis.objective import rank
from threshlogic.synthesis.routes import TABLE_ROUTE_INPUTS, Candidate, Search
from threshlogic.synthesis.singles import separations


@dataclass
class HardwareSearch(Search):
    """`best` is within all the limits, but perhaps too deep."""

    sketching: Search | None = None

    @cached_property
    def gates(self) -> Gates:
        return Gates(self.job.limits)

    def offer(self, found: Network | Draft, start_evidence: tuple[Evidence, ...] = ()) -> None:
        """Take a draft that is laid out, or a network as the user would get it."""
        limits = self.job.limits
        if limits.non_negative:
            found = without_copies(found) if isinstance(found, Draft) else single_rail(found)
        candidate = Candidate(found.metrics, found, start_evidence, limits.non_negative)
        result = candidate.result
        if not limits.without("max_depth").broken_by(result):
            self.keep(replace(candidate, metrics=result.metrics))

    def run(self) -> None:
        specification, job = self.specification, self.job
        self.separations = separations(specification, replace(job, limits=job.limits.envelope))
        self.impossibility = clash(self.sample, self.separations, job.limits)
        if self.impossibility:
            return
        if isinstance(specification.logic, Network) and not job.limits.non_negative:
            self.offer(Draft.of(specification.logic, job))
        for sketch in sketches(job):
            self.sketching = Search(specification, sketch, self.sample)
            self.sketching.run()
            self._develop([self.sketching.best] if self.sketching.best else [])
            if self._is_found() or job.deadline.passed:
                break
        if not self._is_found():
            self._develop(list(self._other_starts()))
        self._search_exactly()

    def fall_back(self) -> None:
        sketched = self.sketching and self.sketching.best
        for start in [sketched] if sketched else self._other_starts():
            if draft := self._laid_out(start, replace(self.job, use_numba=False)):
                self._offer_from(start, draft)

    def _is_found(self) -> bool:
        return bool(self.best and not self.job.limits.violations(self.best.metrics))

    def _other_starts(self) -> Iterator[Candidate]:
        """The source as it stands, and where no signal can be inverted, a cover that inverts none."""
        specification, job = self.specification, replace(next(sketches(self.job)), use_numba=False)
        if job.limits.max_fanin == 1:
            return
        draft = legalised(Draft.of(specification.network, job))
        yield Candidate(draft.metrics, draft)
        if not self.gates.inverter and len(specification.inputs) <= TABLE_ROUTE_INPUTS:
            cover = monotone_cover(specification.table)
            if not (self.sample.values + cover.evaluate_batch(self.sample.rows) == 1).any():
                yield Candidate(cover.metrics, cover)

    def _develop(self, starts: list[Candidate]) -> None:
        """Lay out some starts, and shrink the best."""
        job = self.job
        layouts = [(start, draft) for start in starts if (draft := self._laid_out(start, job))]
        if layouts:
            start, draft = min(layouts, key=lambda pair: rank(figures(pair[1]), job.objective, job.limits))
            self._offer_from(start, draft)
            for better in shrunk(draft, self.gates, np.random.default_rng(job.seed), self.floor):
                self._offer_from(start, better)

    def _laid_out(self, start: Candidate, job: Job) -> Draft | None:
        draft = start.found if isinstance(start.found, Draft) else Draft.of(start.found, job)
        return laid_out(draft, job, self.gates)

    def _offer_from(self, start: Candidate, draft: Draft) -> None:
        """Steps prove nothing if their start is unproved, so such a draft is offered for a whole proof."""
        if isinstance(start.found, Draft):
            self.offer(draft, start.start_evidence)
        else:
            limits = self.job.limits
            network = without_copies(draft).network if limits.non_negative else draft.network
            self.offer(network)
