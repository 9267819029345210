import pytest

from threshlogic.budget import Deadline
from threshlogic.evidence import pacing
from threshlogic.evidence.pacing import Pace


@pytest.mark.parametrize(("seconds", "ends_compiled"), [(None, True), (600, False)])
def test_a_long_series_of_small_jobs_gets_compiled_unless_they_have_deadlines(
    seconds, ends_compiled, monkeypatch
):
    monkeypatch.setattr(Pace, "_all_work", 0)
    monkeypatch.setattr(pacing, "_loaded", set())
    monkeypatch.setattr(pacing, "is_cached", lambda function: False)
    monkeypatch.setattr(pacing, "compiled", lambda *_: lambda work: "compiled")

    def kernel(work):
        return "plain"

    ways = []
    for _ in range(200):
        pace = Pace(Deadline(seconds))
        pace.expect(50_000)
        ways.append(pace.run(kernel))
    assert set(ways[:20]) == {"plain"}
    assert ("compiled" in ways) == ends_compiled
