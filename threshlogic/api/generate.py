"""`generate`: a well-known circuit of any size, within hard limits, and proved.

A family offers a few textbook constructions. `compile` brings each within the limits and proves that it
changed nothing. The best result is then compared with the family's meaning in plain arithmetic.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Literal, Unpack

import numpy as np

from threshlogic.api.compile import CompileResult, Outcome, compile
from threshlogic.arguments import check_choice
from threshlogic.budget import Deadline, Progress, silent
from threshlogic.constructions.design import Design
from threshlogic.constructions.families import design_of
from threshlogic.constructions.turing import turing_equations
from threshlogic.errors import ProofError
from threshlogic.logic.bits import rows_of
from threshlogic.network.limits import LimitOptions, Limits
from threshlogic.network.network import Network
from threshlogic.synthesis.objective import OBJECTIVES, rank

ALL_ROWS_INPUTS = 16
SAMPLE_ROWS = 2048


def generate(
    name: str,
    *sizes: int | str,
    objective: Literal["neurons", "depth", "wires", "weights"] = "neurons",
    effort: Literal["fast", "normal", "high"] = "normal",
    time_limit: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
    **options: Unpack[LimitOptions],
) -> CompileResult:
    """The best network found for a named circuit, such as `generate("adder", 8, max_fanin=6)`.

    The limits, the other options and the result mean what they do in `compile`.
    """
    deadline, limits = Deadline(time_limit), Limits.of(**options)
    check_choice(objective, "the objective", OBJECTIVES)
    optimised = partial(compile, objective=objective, effort=effort, seed=seed, jobs=jobs, progress=progress)
    if str(name).lower() == "turing":
        return optimised(turing_equations(*sizes), time_limit=time_limit, **limits.given)
    design = design_of(name, sizes, limits.envelope)
    starts, results = _starts(design, limits, objective), []
    for left, start in zip(range(len(starts), 0, -1), starts):
        results.append(optimised(start, time_limit=time_limit and deadline.remaining / left, **limits.given))
        if results[-1].optimal or results[-1].outcome is Outcome.IMPOSSIBLE:
            break
    found = [result for result in reversed(results) if result]
    best = min(found, key=lambda result: rank(result.network.metrics, objective, limits), default=results[-1])
    if best:
        _check_meaning(design, best.network)
    return replace(best, timed_out=any(result.timed_out for result in results))


def _starts(design: Design, limits: Limits, objective: str) -> list[Network]:
    """The best construction that is within the limits, and the others if those limits cost anything."""
    starts = list(dict.fromkeys(map(design.network, design.starts)))
    networks = [*map(design.network, design.finished), *starts]
    legal = [network for network in networks if not limits.broken_by(network)]
    if not legal:
        return starts
    best = min(legal, key=lambda network: rank(network.metrics, objective, limits))
    if objective == "neurons" and all(best.metrics.neurons <= other.metrics.neurons for other in networks):
        return [best]
    return list(dict.fromkeys([best, *starts]))


def _check_meaning(design: Design, network: Network) -> None:
    names = [name for port in design.inputs for name in port]
    if len(names) <= ALL_ROWS_INPUTS:
        rows = rows_of(np.arange(1 << len(names)), len(names))
    else:  # from all zeros to all ones, since evenly random rows never have a high or a low count
        chance = np.linspace(0, 1, SAMPLE_ROWS)[:, None]
        rows = (np.random.default_rng(0).random((SAMPLE_ROWS, len(names))) < chance).astype(np.uint8)
    rails = dict(zip(names, rows.T)) | {f"~{name}": 1 - column for name, column in zip(names, rows.T)}
    values = network.evaluate_batch(np.array([rails[name] for name in network.inputs]).T)
    for row in rows[(values != design.expected(rows)).any(axis=1)]:
        raise ProofError(f"the construction is wrong on the row {''.join(map(str, row))}")
