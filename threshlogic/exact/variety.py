"""Several networks for one task: all the smallest ones, and those that no other beats."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import le

from threshlogic.budget import Deadline
from threshlogic.errors import InputError
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.shapes import Shape, Task
from threshlogic.exact.attempt import Attempt, TooLarge
from threshlogic.exact.fitting import with_ports
from threshlogic.logic.bits import pack
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.threshold.effort import Effort

_MOST_ROWS = 1024


def distinct_networks(task: Task, limits: Limits, smallest: Network) -> Iterator[Network]:
    """Each network as small as the smallest, up to the order, inversion and weights of its neurons."""
    if not smallest.neurons:
        yield smallest
        return
    if len(task.rows) > _MOST_ROWS:
        raise InputError(f"networks can be listed for up to {_MOST_ROWS} rows, got {len(task.rows)}")
    shape, seen = Shape.of(len(smallest.neurons), limits), set()
    try:
        with Attempt(task, shape, Pace(), mirrors=False) as attempt:
            attempt.require_all_rows()
            attempt.advance(Effort(Deadline()))
            while network := attempt.network:
                fires = attempt.exclude_found()
                if (functions := frozenset(pack(fires ^ fires[0]))) not in seen:
                    seen.add(functions)
                    yield with_ports(network, task)
                attempt.advance(Effort(Deadline()))
    except TooLarge:
        raise InputError(f"networks with {shape.describe()} are too large to list") from None


def front(networks: Sequence[Network]) -> tuple[Network, ...]:
    """Those that no other matches or beats in neurons, depth and largest weight at once."""
    kept: dict[tuple[int, int, int], Network] = {}
    points = [((n.metrics.neurons, n.metrics.depth, n.metrics.max_weight), n) for n in networks]
    for point, network in sorted(points, key=lambda pair: (pair[0], pair[1].metrics.weight_sum)):
        if not any(all(map(le, other, point)) for other in kept):
            kept[point] = network
    return tuple(kept.values())
