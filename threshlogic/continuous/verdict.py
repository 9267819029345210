"""What can be said of a gain: proved by the bounds, refuted by a noisy row, or neither."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from threshlogic.continuous.gain import RIGHT_SIDE, Bounds
from threshlogic.continuous.least import Failure, NoisyRows
from threshlogic.continuous.reals import positive
from threshlogic.errors import InputError
from threshlogic.network.network import Network


class GainVerdict(StrEnum):
    PROVED = "proved"
    FAILS = "fails"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class GainResult:
    """It is true if `gain` is proved. Then so is any larger gain, even one that differs from cell to cell."""

    verdict: GainVerdict
    message: str
    gain: float | None  # the one that was given, else the least that is proved, or 1 if any will do
    proved_from: float | None  # the least that is proved: 0 if any will do, and None if none is
    max_noise: float  # the largest for which some gain can be proved
    limited_by: str | None  # the cell that allows no more
    failure: Failure | None  # at the given gain, or in a small network at the largest gain found to fail

    def __bool__(self) -> bool:
        return self.verdict is GainVerdict.PROVED


def judge_gain(
    network: Network, shape: str, noise: float, tolerance: float, gain: float | None, seed: int, search: bool
) -> GainResult:
    """Find a gain, or judge a given one. `search` also looks for the largest that fails."""
    if positive(tolerance, "the tolerance") > RIGHT_SIDE:
        raise InputError(f"the tolerance may be at most 0.5, got {tolerance:g}")
    bounds = Bounds(network, shape, tolerance)
    least, limit, failure = bounds.least_gain(noise), bounds.noise_limit(), None
    rows = NoisyRows(network, shape, noise, tolerance, seed)
    near = "on the right side of 1/2" if tolerance == RIGHT_SIDE else f"within {tolerance:g} of its bit"
    claim = f"every output {near}, " + (
        f"for inputs within {noise:g} of 0 and 1" if noise else "for exact inputs"
    )
    if gain is not None and bounds.holds(gain := positive(gain, "the gain"), noise):
        verdict, message = GainVerdict.PROVED, f"gain {gain:g} keeps {claim}"
    elif gain is not None:
        failure = rows.failure(gain)
        verdict = GainVerdict.FAILS if failure else GainVerdict.UNKNOWN
        message = f"gain {gain:g} {'does not' if failure else 'is not proved to'} keep {claim}"
    elif least is not None:
        failure = rows.largest_failure(least) if search and least and rows.is_small else None
        verdict, gain = GainVerdict.PROVED, least or 1.0
        message = f"any gain {f'from {least:g} up' if least else 'above 0'} keeps {claim}"
    elif output := bounds.hopeless_output(noise):
        verdict = GainVerdict.FAILS
        message = f"the noise is too large: at any gain, inputs that are off by {noise:g} can flip {output}"
    else:
        verdict, message = GainVerdict.UNKNOWN, f"the noise is too large: no gain is proved to keep {claim}"
    limited_by = None if limit.signal is None else network.names[limit.signal]
    return GainResult(verdict, message, gain, least, limit.noise, limited_by, failure)
