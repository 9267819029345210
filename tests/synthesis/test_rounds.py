"""When the optimiser stops, and what high effort adds."""

import numpy as np
import pytest
from helpers import direct_table

import threshlogic as tl
from threshlogic.network.limits import Limits
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.improve import kicked, stalled


def gates(count, **job):
    return Draft.of(tl.load("; ".join(f"y{i} = a{i} & b" for i in range(count))).network, Job(**job))


@pytest.mark.parametrize(
    ("before", "after", "effort", "expected"),
    [
        (1000, 999, "normal", True),
        (1000, 990, "normal", False),
        (1000, 1000, "high", False),
        (50, 50, "normal", False),
    ],
)
def test_only_a_large_draft_stops_for_want_of_gain(before, after, effort, expected):
    assert stalled(gates(before, effort=effort), gates(after, effort=effort)) is expected


def test_a_kick_ends_within_the_limits():
    network = tl.load("p = a ^ b ^ c ^ d ^ e; q = a & b | c & d & !e").network
    draft = Draft.of(network, Job(Limits(max_fanin=3), effort="high"))
    result = kicked(draft, np.random.default_rng(0))
    assert result.job is draft.job
    assert result.network.neurons != network.neurons
    assert result.network.metrics.max_fanin <= 3
    assert direct_table(result.network) == direct_table(network)
