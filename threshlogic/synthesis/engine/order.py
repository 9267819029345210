"""Kernels that walk a whole network: topological orders and levels."""

from __future__ import annotations

from threshlogic.evidence.steps.flat import Arrays, Integers
from threshlogic.kernels import kernel


@kernel
def depth_first_order(net: Arrays, first: int, roots: Integers, order: Integers, scratch: Integers) -> int:
    """List the neurons that the roots depend on, each after its fan-ins. Returns how many there are.

    Neighbours in the network stay close in this order. `scratch` is (2, signals) zeros.
    """
    stack, visited, count = scratch[0], scratch[1], 0  # visited: 1 + how many fan-ins are done
    for root in roots:
        size = 0
        if root >= first and not visited[root]:
            stack[0], visited[root], size = root, 1, 1
        while size:
            signal = stack[size - 1]
            if visited[signal] > net.fanin_count[signal]:
                order[count] = signal
                count, size = count + 1, size - 1
                continue
            fanin = net.source[net.start[signal] + visited[signal] - 1]
            visited[signal] += 1
            if fanin >= first and not visited[fanin]:
                stack[size], visited[fanin] = fanin, 1
                size += 1
    return count


@kernel
def find_levels(net: Arrays, first: int, level: Integers, height: Integers) -> None:
    """Fill in, over zeros, the most neurons on a path up to each signal, and on one after it."""
    for signal in range(first, len(level)):
        level[signal] = 1
        for edge in range(net.start[signal], net.start[signal] + net.fanin_count[signal]):
            level[signal] = max(level[signal], level[net.source[edge]] + 1)
    for signal in range(len(level) - 1, first - 1, -1):
        for edge in range(net.start[signal], net.start[signal] + net.fanin_count[signal]):
            height[net.source[edge]] = max(height[net.source[edge]], height[signal] + 1)
