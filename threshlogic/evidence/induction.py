"""Questions with delays: both sides as one machine, and the miter of an induction over its ticks.

An *invariant* is a claim about every state that a run can reach. A tick has a *fault* if the sides
differ on it, or if the run goes on to a state that breaks the invariant. No run has a fault if
the initial state meets the invariant, no run has one in its first k ticks, and k ticks without one,
from any state that meets the invariant, are followed by another (Sheeran, Singh and Stålmarck, 2000).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from threshlogic.errors import ProofError
from threshlogic.evidence.miter import Joiner, Miter, Pair, rebuild
from threshlogic.evidence.pacing import Pace
from threshlogic.evidence.question import Question
from threshlogic.network.composition import cone
from threshlogic.network.network import Network
from threshlogic.network.neuron import FALSE, TRUE, Delay

CONSTANT = -1
MAX_UNROLLED_NEURONS = 20_000_000


@dataclass(frozen=True)
class Induction:
    """An invariant over the question's delays, and the k that proves it.

    Delay d is away from its initial value exactly when delay `matches[d]` is. That is d itself, an
    earlier one that matches itself, or CONSTANT for never. No state is in one of the `cubes`, in
    which the number d + 1 says that delay d is 1, and its negative that it is 0. If there are cubes
    `within`, every state is in one of those.
    """

    matches: Sequence[int]
    cubes: Sequence[Sequence[int]] = ()
    depth: int = 0
    within: Sequence[Sequence[int]] = ()


class Step(NamedTuple):
    faults: dict[str, int]
    state: list[int]
    last: int


def induction_miter(question: Question, induction: Induction) -> Miter:
    """Goals that fire where the base or the step of an induction fails."""
    _check_start(question, induction)
    depth, width, delays = induction.depth, len(question.inputs), len(question.delays)
    joiner = Joiner(question, delays + (depth + 1) * width)
    rows = [joiner.inputs[delays + tick * width :][:width] for tick in range(depth + 1)]
    state, over, goals = [delay.initial for delay in question.delays], FALSE, {}
    for tick, row in enumerate(rows[:depth]):
        faults, state, last = _step(joiner, question, induction, row, state, over)
        goals[f"tick {tick}"], over = joiner.any(faults.values()), joiner.any([over, last])
    state = joiner.inputs[:delays]
    over = _outside(joiner, induction, _matched(joiner, question, induction, state))
    for row in rows[:depth]:
        faults, state, last = _step(joiner, question, induction, row, state, over)
        over = joiner.any([over, last, *faults.values()])
    return joiner.miter(goals | _step(joiner, question, induction, rows[depth], state, over).faults)


def tick_miter(question: Question, matches: Sequence[int] | None = None, *, cared: bool = False) -> Miter:
    """One tick. It reads the delays and then the inputs, and gives `fault`, `last` and each delay's number.

    With `cared`, a tick that has anything to compare counts as a fault.
    """
    delays = len(question.delays)
    joiner = Joiner(question, delays + len(question.inputs))
    state, row = joiner.inputs[:delays], joiner.inputs[delays:]
    if cared:
        tick = joiner.tick(row, state)
        step = Step({"cared": joiner.cared(tick)}, tick.state, tick.last)
    else:
        step = _step(joiner, question, Induction(matches or range(delays)), row, state, FALSE)
    sinks = {"fault": joiner.any(step.faults.values()), "last": step.last}
    return joiner.miter(sinks | {str(number): signal for number, signal in enumerate(step.state)})


def closed(question: Question, tick: Miter) -> Network:
    """A rebuilt `tick_miter` as a network. Its outputs are `fault` and `last`.

    Delays are named by their numbers, and inputs by `i` and theirs.
    """
    count, width = len(question.delays), len(question.inputs)
    new = [0, 1, *range(2 + width, 2 + width + count), *range(2, 2 + width)]
    new += range(tick.first_neuron, tick.signal_count)
    neurons = [neuron._replace(fanins=tuple([new[s] for s in neuron.fanins])) for neuron in tick.neurons]
    sinks = {name: new[signal] for name, signal in tick.outputs.items()}
    delays = [Delay(str(d), sinks.get(str(d), FALSE), old.initial) for d, old in enumerate(question.delays)]
    outputs = {name: sinks.get(name, FALSE) for name in ("fault", "last")}
    return Network([f"i{number}" for number in range(width)], neurons, outputs, delays)


def machine_of(question: Question, pace: Pace, *, cared: bool = False) -> Network:
    """Both sides as one network, with only the inputs and delays that can matter."""
    return cone(closed(question, rebuild(tick_miter(question, cared=cared), pace)), "fault", "last")


def _check_start(question: Question, induction: Induction) -> None:
    matches, start = induction.matches, [delay.initial for delay in question.delays]
    if len(matches) != len(start):
        raise ProofError(f"expected a match for each of {len(start)} delays")
    for number, match in enumerate(matches):
        if match != CONSTANT and not (0 <= match <= number and matches[match] == match):
            raise ProofError(f"delay {number} does not match an earlier one that matches itself")
    if not all(0 < abs(literal) <= len(start) for literal in chain(*induction.cubes, *induction.within)):
        raise ProofError("a cube names a delay that does not exist")
    true = {number if value else -number for number, value in enumerate(start, 1)}
    if any(map(true.issuperset, induction.cubes)) or not any(map(true.issuperset, induction.within or [()])):
        raise ProofError("the initial state breaks the invariant")
    if not 0 <= induction.depth * unrolled_size(question) <= MAX_UNROLLED_NEURONS:
        raise ProofError(f"an induction cannot have the depth {induction.depth}")


def unrolled_size(question: Question) -> int:
    """About how many signals the miter gains with each tick of depth."""
    return 2 * (question.left.network.signal_count + question.right.network.signal_count)


def _step(
    joiner: Joiner, question: Question, induction: Induction, row: list[int], state: list[int], over: int
) -> Step:
    """A tick from a state that is taken to meet the matches. Where `over` fires, nothing is a fault."""
    tick = joiner.tick(row, _matched(joiner, question, induction, state))
    faults = {
        f"output {name}": joiner.goal(Pair(left, right, [*excuses, over]))
        for name, (left, right, excuses) in zip(question.outputs, tick.pairs)
    }
    excuses, expected = [over, tick.last], _matched(joiner, question, induction, tick.state)
    for number, match in enumerate(induction.matches):
        if match != number:
            faults[f"delay {number}"] = joiner.goal(Pair(tick.state[number], expected[number], excuses))
    if induction.cubes or induction.within:
        faults["cubes"] = joiner.goal(Pair(_outside(joiner, induction, expected), FALSE, excuses))
    return Step(faults, tick.state, tick.last)


def _matched(joiner: Joiner, question: Question, induction: Induction, state: list[int]) -> list[int]:
    """The state with each delay's value taken from its match."""
    signals = []
    for delay, match in zip(question.delays, induction.matches):
        if match == CONSTANT:
            signals.append(TRUE if delay.initial else FALSE)
        elif question.delays[match].initial == delay.initial:
            signals.append(state[match])
        else:
            signals.append(joiner.add([state[match]], [-1], 0))
    return signals


def _outside(joiner: Joiner, induction: Induction, state: list[int]) -> int:
    """A signal that fires where a state breaks what the cubes claim."""
    if not (induction.cubes or induction.within):
        return FALSE
    allowed = _in_cubes(joiner, induction.within, state) if induction.within else TRUE
    return joiner.add([_in_cubes(joiner, induction.cubes, state), allowed], [1, -1], 0)


def _in_cubes(joiner: Joiner, cubes: Sequence[Sequence[int]], state: list[int]) -> int:
    return joiner.any(
        joiner.add(
            [state[abs(literal) - 1] for literal in cube],
            [1 if literal > 0 else -1 for literal in cube],
            sum(literal > 0 for literal in cube),
        )
        for cube in cubes
    )
