"""Measure `analog` and `train`. Times are CPU seconds, without imports.

Usage: python benchmarks/analog.py [gain] [least] [transient] [yield] [train] [fit] [--circuit FILE]...

`gain` and `yield` compile each circuit, such as ISCAS'85 c880. Without one they take an 8-bit multiplier.
"""

from __future__ import annotations

import argparse
import statistics
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import scipy.integrate
import scipy.optimize  # noqa: F401 (imported before any clock starts)

import threshlogic as tl

SIX = Path(__file__).parent.parent / "docs/analog/six.json"
PULSES = {"x1": "pulse(2, 8, 20)", "x2": "pulse(6, 5, 13)", "x3": "pulse(15, 4, 12)"}


def timed(job, *arguments, **options):
    start = time.process_time()
    return job(*arguments, **options), time.process_time() - start


def multiplier(bits: int) -> tl.Network:
    """An array of two-neuron full adders."""
    builder = tl.Builder()
    a, b = ([builder.input(f"{word}{i}") for i in range(bits)] for word in "ab")
    total = [0] * (2 * bits)
    for row in range(bits):
        carry = 0
        for at in range(row, row + bits):
            terms = [total[at], builder.and_(a[at - row], b[row]), carry]
            carry = builder.at_least(2, terms)
            total[at] = builder.neuron([*terms, carry], [1, 1, 1, -2], 1)
        total[row + bits] = carry
    for at, literal in enumerate(total):
        builder.output(f"p{at}", literal)
    return builder.build()


def compiled(circuits):
    for circuit in circuits or [multiplier(8)]:
        for max_weight in (None, 2):
            network = tl.compile(circuit, max_weight=max_weight).network
            yield f"{circuit if circuits else 'multiplier'}, max weight {network.metrics.max_weight}", network


def gain(circuits):
    rng = np.random.default_rng(0)
    for label, network in compiled(circuits):
        limit = tl.analog(network).proof.max_noise
        result, seconds = timed(tl.analog, network, noise=(noise := 0.9 * limit))
        bits = rng.integers(0, 2, (100_000, len(network.inputs)))
        offsets = np.concatenate([rng.choice((-1, 1), bits[::2].shape), rng.uniform(-1, 1, bits[::2].shape)])
        errors = np.abs(result.network.evaluate_batch(bits + noise * offsets) - network.evaluate_batch(bits))
        print(
            f"{label}: {len(network.neurons)} neurons, noise {noise:.3g} of at most {limit}, "
            f"gain {result.proof.gain} in {seconds:.3f} s; "
            f"{(errors >= 0.5).any(axis=1).sum()} of {len(bits):,} noisy rows wrong"
        )
    for bits in (19, 64):
        network = multiplier(bits)
        result, seconds = timed(tl.analog, network, noise=0.1)
        print(f"{len(network.neurons):,} neurons: gain {result.proof.gain} in {seconds:.2f} s")


def least(_):
    """The proved gain over the largest that fails, for random functions of four inputs."""
    rng = np.random.default_rng(0)
    tables = (tl.TruthTable("abcd", "f", rng.integers(0, 2, (1, 16))) for _ in range(50))
    networks = [tl.compile(table).network for table in tables]
    limits = [tl.analog(network).proof.max_noise for network in networks]
    for share in (0, 0.5, 0.9):
        proofs = [tl.analog(network, noise=share * limit).proof for network, limit in zip(networks, limits)]
        ratios = [proof.gain / proof.failure.gain for proof in proofs if proof.failure]
        print(
            f"noise at {share:.0%} of its limit: median {statistics.median(ratios):.2f}, "
            f"worst {max(ratios):.2f}, over {len(ratios)} networks"
        )


def transient(_):
    network, rng = multiplier(19), np.random.default_rng(0)
    drive = {name: "step(1, 0, 1)" if rng.integers(2) else "step(1, 1, 0)" for name in network.inputs}
    for decades in (0, 2, 5):
        tau = {name: 10 ** rng.uniform(-decades, 0) for name in network.names[network.first_neuron :]}
        result, seconds = timed(tl.analog, network, drive=drive, tau=tau)
        [response] = result.transient.responses
        print(
            f"{len(network.neurons):,} neurons, τ over {decades} decades: {seconds:.2f} s with "
            f"{result.transient.solver}; settling time {response.settling:.3g}"
        )


def yield_(circuits):
    for label, network in compiled(circuits):
        found, seconds = timed(tl.analog, network, spread=0.02)
        print(f"{label}: yield {found.yield_.share:.1%} at a spread of 2%, in {seconds:.2f} s")


def train(_):
    results = [timed(tl.train, "a ^ b", hidden=2, seed=seed) for seed in range(100)]
    print(
        f"XOR, 2 hidden cells: {sum(bool(result) for result, _ in results)} of 100 seeds verified, "
        f"{sum(result.attempts == 1 for result, _ in results)} at the first attempt; "
        f"median {statistics.median(seconds for _, seconds in results):.3f} s"
    )


def fit(_):
    cells = tl.analog(SIX).network
    target = tl.analog(cells, drive=PULSES, duration=40, samples=401).transient.waveforms
    for noise, seed in product((0, 0.002), range(10)):
        rng = np.random.default_rng(seed)
        noisy = tl.Waveforms(target.times, {"y": target["y"] + rng.normal(0, noise, len(target.times))})
        guesses = [
            replace(cell, tau=1, weights={x: w * rng.normal(1, 0.3) for x, w in cell.weights.items()})
            for cell in cells.cells
        ]
        found, seconds = timed(tl.train_response, tl.TimedNetwork(cells.inputs, guesses), noisy, drive=PULSES)
        worst = max(abs(found.network.taus[name] / tau - 1) for name, tau in cells.taus.items())
        error = found.errors["together"]
        print(
            f"noise {noise}, start {seed}: RMS error {error:.1e}, every τ within {worst:.3%}, "
            f"{len(found.undetermined)} called undetermined, in {seconds:.1f} s",
            flush=True,
        )


def main() -> None:
    parts = {part.__name__.strip("_"): part for part in (gain, least, transient, yield_, train, fit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(parts)}; by default all")
    parser.add_argument("--circuit", action="append")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.circuit)


if __name__ == "__main__":
    main()
