"""Turn a draft in which inversion is free into one that is within all the limits, neuron for neuron.

Under `non_negative`, the first level of such a *laid out* draft holds only the rails: a copy and an
inverter of the inputs. They are ports of the result, so they count for neither neurons nor depth.
"""

from __future__ import annotations

from dataclasses import replace

from threshlogic.evidence.steps.retuning import RetuningStage
from threshlogic.evidence.steps.structure import StructuralStage
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.hardware.gates import Gates
from threshlogic.synthesis.hardware.polarity import polarised
from threshlogic.synthesis.hardware.relays import Wiring
from threshlogic.synthesis.hardware.splitting import buildable

_COPY, _INVERT = ((1,), 1), ((-1,), 0)


def laid_out(draft: Draft, job: Job, gates: Gates) -> Draft | None:
    """The draft within the job's limits, that on depth aside, or None if no way is found."""
    limits, first = job.limits, draft.flat.first
    draft = buildable(replace(draft, job=job), gates)
    shallow = limits.layered or bool(limits.max_depth) or job.objective == "depth"
    if not (built := polarised(draft.flat, gates, shallow)):
        return None
    free, neurons, sinks = _with_rails(first, *built) if limits.non_negative else (first, *built)
    if limits.max_fanout or limits.layered:
        wiring = Wiring(first, free, neurons, sinks)
        if limits.max_fanout and not wiring.limit_fanout(limits.max_fanout, inverting=not gates.copier):
            return None
        if limits.layered:
            wiring.layer(job.deadline)
        neurons, sinks = wiring.finished()
    tuned = neurons[: free - first]
    for fanins, weights, threshold in neurons[free - first :]:
        if not (tuning := gates.tuned(weights, threshold)):
            return None
        tuned.append(Neuron(fanins, *tuning))
    draft = draft.after(StructuralStage(neurons, sinks))
    return draft if tuned == neurons else draft.after(RetuningStage(tuned))


def without_copies(draft: Draft) -> Draft:
    """A laid out draft in which each upright rail is the input itself."""
    first, kept = draft.flat.first, list[Neuron]()
    signal = list(range(first))
    for fanins, weights, threshold in draft.flat.neurons():
        if (weights, threshold) == _COPY and fanins[0] < first:
            signal.append(fanins[0])
        else:
            signal.append(first + len(kept))
            kept.append(Neuron(tuple([signal[fanin] for fanin in fanins]), weights, threshold))
    return draft.after(StructuralStage(kept, [signal[sink] for sink in draft.flat.sinks.tolist()]))


def _with_rails(first: int, neurons: list[Neuron], sinks: list[int]) -> tuple[int, list[Neuron], list[int]]:
    """Add a copy of each input, before the inverters. Also returns the signal after the last rail."""
    ports = first - FIRST_INPUT
    rails = [Neuron((port,), *_COPY) for port in range(FIRST_INPUT, first)]
    rails += [neuron for neuron in neurons if neuron[1:] == _INVERT]
    moved = [n._replace(fanins=tuple([x + ports for x in n.fanins])) for n in neurons[len(rails) - ports :]]
    return first + len(rails), rails + moved, [sink + ports * (sink >= FIRST_INPUT) for sink in sinks]
