"""A repeatable measure of work, so that a capped search gives the same answer on every machine."""

from __future__ import annotations

import math

from threshlogic.budget import Deadline

UNITS_PER_SECOND = 10_000  # roughly


class Spent(Exception):
    """The work or the time ran out. No verb lets it out: it becomes "unknown"."""


class Effort:
    """Work that is left before a deadline. A unit is a SAT conflict or a small pivot: about 0.1 ms."""

    def __init__(self, deadline: Deadline, units: float | None = None, whole: Effort | None = None) -> None:
        self.deadline = deadline
        self.left = math.inf if units is None else units
        self._whole = whole

    def part(self, units: float | None) -> Effort:
        """At most `units` of this effort."""
        return Effort(self.deadline, self.left if units is None else min(units, self.left), self)

    def spend(self, units: float) -> None:
        self.left -= units
        if self._whole:
            self._whole.spend(units)
        if self.left < 0 or self.deadline.passed:
            raise Spent
