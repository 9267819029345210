"""The keywords of the verbs that build a network from a source."""

from __future__ import annotations

from threshlogic.formats.options import ReadOptions
from threshlogic.network.limits import LimitOptions


class BuildOptions(LimitOptions, ReadOptions, total=False):
    """`network.limits.take_limits` parts the two kinds."""
