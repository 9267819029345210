"""Machines with delays in several codings, and a search of their runs that shares no code with `verify`."""

import itertools

from helpers import random_network

from threshlogic.formats.kiss import read
from threshlogic.network.builder import Builder
from threshlogic.network.network import Network
from threshlogic.network.neuron import Delay


def random_machine(rng, inputs=2, delays=4, neurons=10):
    logic = random_network(rng, inputs + delays, neurons, 1, fanin=3, weight=2)
    sources = rng.sample(range(logic.first_neuron, logic.signal_count), delays)
    looped = [Delay(f"q{i}", source, rng.randint(0, 1)) for i, source in enumerate(sources)]
    return Network(logic.inputs[:inputs], logic.neurons, logic.outputs, looped)


def random_kiss(rng, states=8, inputs=2, outputs=1, gaps=0.0):
    """The text of a state machine. `gaps` is the share of transitions, and of outputs, left open."""
    rows = [f".i {inputs}", f".o {outputs}", ".r s0"]
    for state, row in itertools.product(range(states), range(1 << inputs)):
        if row == 0 or rng.random() >= gaps:
            following = (state + 1) % states if row == 0 else rng.randrange(states)
            made = "".join("-" if rng.random() < gaps else rng.choice("01") for _ in range(outputs))
            rows.append(f"{row:0{inputs}b} s{state} s{following} {made}")
    return "\n".join(rows)


def kiss(text, encoding=None):
    return read(text.encode(), "m.kiss2", {"encoding": encoding})


def counter(bits, fault_at=None, idle=0):
    """Counts while `go` and all the idle inputs are 1. The fault flips the low output at one count."""
    builder = Builder()
    go = builder.and_(builder.input("go"), *(builder.input(f"on{i}") for i in range(idle)))
    state = [builder.delay(f"q{i}") for i in range(bits)]
    fault = 0 if fault_at is None else builder.and_(*(q ^ 1 ^ fault_at >> i & 1 for i, q in enumerate(state)))
    for i, q in enumerate(state):
        builder.feed(q, builder.xor(q, builder.and_(go, *state[:i])))
        builder.output(f"count{i}", builder.xor(q, fault) if i == 0 else q)
    return builder.build()


def tick(network, state, row):
    values = [0, 1, *row, *state]
    for fanins, weights, threshold in network.neurons:
        values.append(int(sum(w * values[f] for f, w in zip(fanins, weights)) >= threshold))
    return [values[s] for s in network.outputs.values()], tuple(values[d.source] for d in network.delays)


def shortest_difference(a, b):
    """The number of ticks in a shortest run on which two networks differ, or None."""
    frontier = {tuple(tuple(delay.initial for delay in side.delays) for side in (a, b))}
    seen = set(frontier)
    ticks = 0
    while frontier:
        reached, ticks = set(), ticks + 1
        for (ours, theirs), row in itertools.product(
            frontier, itertools.product((0, 1), repeat=len(a.inputs))
        ):
            (x, ours), (y, theirs) = tick(a, ours, row), tick(b, theirs, row)
            if x != y:
                return ticks
            reached.add((ours, theirs))
        frontier = reached - seen
        seen |= reached
    return None
