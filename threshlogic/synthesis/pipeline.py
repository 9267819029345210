"""The optimiser for netlists: build a few starting structures, race them, and shrink the winners."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import numpy as np

from threshlogic.network.network import Network
from threshlogic.solvers.threads import map_in_threads
from threshlogic.synthesis.depth import shallower
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.improve import improved, is_tiny, is_wide, kicked, stalled, tidied
from threshlogic.synthesis.legalise import legalised
from threshlogic.synthesis.mapping.mapper import mapped
from threshlogic.synthesis.merging import merged
from threshlogic.synthesis.sums.rebuild import rebuilt
from threshlogic.synthesis.sweeps import ONE_REGION

_HOPELESS = 1.6  # a start with this many times the neurons of the best will not catch up
_MOSTLY_ADDERS = 0.5  # a network that rebuilding its sums shrinks below this share
_BLOCK = 4  # rounds, after which rivals are compared
_FIRST_KICK = 24  # at high effort, in rounds
_KICK_PERIOD = 12
_ROUNDS = {"fast": (45, 0, 3), "normal": (280, 4, 20), "high": (2400, 12, 400)}
"""By effort: rounds times the root of the neurons, then the least and the most rounds."""


@dataclass
class _Race:
    job: Job
    offer: Callable[[Draft], None]
    floor: int
    rng: np.random.Generator

    def is_won(self, draft: Draft) -> bool:
        """Whether no further round could help."""
        reached = self.job.objective == "neurons" and draft.flat.neuron_count <= self.floor
        return reached and not self.job.limits.violations(draft.metrics)

    def heat(self, drafts: list[Draft], rounds: int, fresh: bool = False, kick: bool = False) -> list[Draft]:
        """Some rounds on each draft. Returns the results, best first."""

        def run(task: tuple[Draft, np.random.Generator]) -> Draft:
            return improved(kicked(*task) if kick else task[0], rounds, task[1], self.is_won, fresh)

        tasks = list(zip(drafts, self.rng.spawn(len(drafts))))
        workers = self.job.threads if drafts[0].flat.neuron_count < ONE_REGION else 1
        results = sorted(map_in_threads(run, tasks, workers, self.job.deadline), key=Draft.rank)
        self.offer(results[0])
        return results


def optimise(network: Network, job: Job, offer: Callable[[Draft], None], floor: int = 0) -> None:
    """Offer drafts that equal the network, as they are found. No draft has fewer neurons than `floor`."""
    race = _Race(job, offer, floor, np.random.default_rng(job.seed))
    job.progress("building starting points", 0.0)
    drafts = [legalised(Draft.of(network, job))]
    offer(drafts[0])
    if not race.is_won(drafts[0]):
        drafts = race.heat(_starts(drafts[0], race.rng), 1, fresh=True)
    best = _shrunk(drafts, race)
    job.progress("shrinking weights", 0.95)
    offer(tidied(best, race.rng))


def _shrunk(drafts: list[Draft], race: _Race) -> Draft:
    """The best draft that the effort's rounds lead to. The drafts come best first."""
    job, rounds, best = race.job, _rounds(drafts[0]), drafts[0]
    for done in range(0, rounds, _BLOCK):
        leader = drafts[0]
        if race.is_won(leader) or job.deadline.passed:
            break
        job.progress(f"{best.flat.neuron_count:,} neurons", 0.9 * (done + 1) / rounds)
        if done and not is_tiny(leader):
            drafts[0] = merged(leader, race.rng).simplified()
        drafts = _survivors(drafts, done / rounds)
        if job.effort == "high" and done >= _FIRST_KICK and done % _KICK_PERIOD == 0:
            start = drafts[0] if drafts[0].rank()[:2] <= best.rank()[:2] else best
            drafts = race.heat([start] * len(drafts), 1, fresh=True, kick=True)
        drafts = race.heat(drafts, min(_BLOCK, rounds - done))
        best = min(drafts[0], best, key=Draft.rank)
        if stalled(leader, drafts[0], _BLOCK):
            break
    return best


def _starts(draft: Draft, rng: np.random.Generator) -> list[Draft]:
    job = draft.job
    structures = _structures(draft, rng)
    starts = sorted([_mapped_in_time(structure, rng) for structure in structures], key=Draft.rank)
    if job.objective in ("wires", "weights"):
        return starts + structures
    if job.effort == "fast":
        return starts[:1]
    return [start for start in starts if start.flat.neuron_count <= _HOPELESS * starts[0].flat.neuron_count]


def _structures(draft: Draft, rng: np.random.Generator) -> list[Draft]:
    """The draft with equal signals merged and, if it has sums, with those rebuilt as well."""
    shared = merged(draft, rng)
    sums = rebuilt(shared)
    if sums and shared is not draft and sums[0].flat.neuron_count < _MOSTLY_ADDERS * shared.flat.neuron_count:
        # Merging drops carries that never fire, which can cut one tree of adders into many.
        sums = [min(sums + rebuilt(draft), key=lambda found: found.flat.neuron_count)]
    return [shared, *sums]


def _mapped_in_time(draft: Draft, rng: np.random.Generator) -> Draft:
    max_depth = draft.job.limits.max_depth
    if draft.job.objective == "depth":
        start = shallower(draft, None, rng)
        return shallower(start, max_depth, rng) if max_depth and start.depth > max_depth else start
    return shallower(draft, max_depth, rng) if max_depth else mapped(draft)


def _rounds(draft: Draft) -> int:
    """Small networks get more rounds, as a round costs them little. Wide neurons make it dearer."""
    scale, least, most = _ROUNDS[draft.job.effort]
    neurons = draft.flat.neuron_count
    if is_tiny(draft):
        return least
    rounds = max(least, min(most, int(scale / sqrt(neurons + 1))))
    return rounds * 3 // 4 if is_wide(draft.job) and draft.job.effort != "fast" else rounds


def _survivors(drafts: list[Draft], progress: float) -> list[Draft]:
    """The best draft. One too small to split between cores gets a rival, in time a copy of itself."""
    if is_tiny(drafts[0]) or drafts[0].flat.neuron_count >= ONE_REGION:
        return drafts[:1]
    return [drafts[0], drafts[1] if len(drafts) > 1 and progress < 0.5 else drafts[0]]
