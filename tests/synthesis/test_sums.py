import random
import subprocess

import numpy as np
import pytest
from helpers import direct_table, tool

import threshlogic as tl
from threshlogic.formats.sources import load
from threshlogic.network.builder import Builder
from threshlogic.network.limits import Limits
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.sums.rebuild import rebuilt


class Gates(Builder):
    """Arithmetic from two-input ANDs."""

    def word(self, name, width):
        return [self.input(f"{name}{i}") for i in range(width)]

    def xor2(self, a, b):
        return self.and_(self.and_(a, b) ^ 1, self.or_(a, b))

    def full_adder(self, a, b, c):
        half = self.xor2(a, b)
        return self.xor2(half, c), self.or_(self.and_(a, b), self.and_(half, c))

    def add(self, left, right, carry=0):
        bits = []
        for at in range(max(len(left), len(right))):
            bit, carry = self.full_adder(*(x[at] if at < len(x) else 0 for x in (left, right)), carry)
            bits.append(bit)
        return [*bits, carry]

    def times(self, left, right):
        total = []
        for shift, bit in enumerate(right):
            total = self.add(total, [0] * shift + [self.and_(bit, x) for x in left])
        return total[: len(left) + len(right)]

    def count(self, bits):
        words = [[bit] for bit in bits]
        while len(words) > 1:
            words.append(self.add(words.pop(0), words.pop(0)))
        return words[0]

    def finish(self, literals):
        for at, literal in enumerate(literals):
            self.output(f"y{at}", literal)
        return self.build()


def result(network, *limits, objective="neurons"):
    """The rebuilt network, which must keep to the limits and agree on rows of every density."""
    drafts = rebuilt(Draft.of(network, Job(Limits(*limits), objective, use_numba=False)))
    new = drafts[0].network if drafts else network
    assert not drafts or not Limits(*limits[:2]).violations(new.metrics)
    rng = np.random.default_rng(0)
    rows = (rng.random((600, len(network.inputs))) < rng.random((600, 1))).astype(np.uint8)
    assert np.array_equal(new.evaluate_batch(rows), network.evaluate_batch(rows))
    return new


def adder(width):
    gates = Gates()
    return gates.finish(gates.add(gates.word("a", width), gates.word("b", width)))


@pytest.mark.parametrize(("limits", "neurons"), [((), 33), ((8, 255), 48), ((None, 255), 37), ((4, 2), 64)])
def test_an_adder_is_as_wide_as_the_limits_allow(limits, neurons):
    assert result(adder(32), *limits).metrics.neurons == neurons


@pytest.mark.parametrize(("depth", "neurons"), [(34, 96), (20, 116), (12, 130), (8, 140)])
def test_an_adder_pays_for_just_the_lookahead_that_it_needs(depth, neurons):
    metrics = result(adder(64), 8, 255, depth).metrics
    assert metrics.depth <= depth
    assert metrics.neurons <= neurons


@pytest.mark.parametrize("count", [3, 4, 7, 8, 33])
def test_parity_takes_a_neuron_for_each_bit_of_the_count(count):
    network = load(" ^ ".join(f"x{i}" for i in range(count))).network
    assert result(network).metrics.neurons == count.bit_length()


def test_a_full_adder_takes_two_neurons():
    assert result(load("s = a ^ b ^ c; k = a & b | a & c | b & c").network).metrics.neurons == 2


def test_a_multiplier_is_its_products_and_a_neuron_for_each_result_bit():
    gates = Gates()
    assert (
        result(gates.finish(gates.times(gates.word("a", 6), gates.word("b", 6)))).metrics.neurons <= 36 + 12
    )


def test_a_comparison_of_two_counts_is_one_neuron():
    gates = Gates()
    left, right = gates.count(gates.word("a", 12)), gates.count(gates.word("b", 11))
    greater = 0
    for a, b in zip(left, right):
        greater = gates.or_(gates.and_(a, b ^ 1), gates.and_(greater, gates.xor2(a, b) ^ 1))
    assert result(gates.finish([greater])).metrics.neurons == 1


def test_plain_logic_gives_no_starting_point():
    assert rebuilt(Draft.of(load("a & b | c & d").network, Job(use_numba=False))) == []


@pytest.mark.parametrize("seed", range(60))
def test_tangles_of_adders_keep_their_function(seed):
    """Inverted, shared, dropped and fed back through other logic."""
    rng, gates = random.Random(seed), Gates()
    pool = gates.word("x", 7)
    fresh = list(pool)

    def pick():
        literal = fresh.pop(rng.randrange(len(fresh))) if fresh and rng.random() < 0.8 else rng.choice(pool)
        return literal ^ (rng.random() < 0.2)

    for _ in range(rng.randint(3, 14)):
        kind, width = rng.randrange(4), rng.randint(1, 4)
        if kind == 0:
            made = gates.add([pick() for _ in range(width)], [pick() for _ in range(width)], rng.randrange(2))
        else:
            made = [gates.and_(pick(), pick())] if kind == 1 else gates.full_adder(pick(), pick(), pick())
        pool += made
        fresh += [literal for literal in made if rng.random() < 0.9]
    network = gates.finish([*fresh, pool[-1]])
    limits = rng.choice([(), (8, 255), (8, 255, 3), (2, 1), (5, 3, 2), (None, 4), (7, None, 4)])
    assert direct_table(result(network, *limits)) == direct_table(network)


@pytest.mark.parametrize("script", ["strash", "strash; balance", "strash; dc2; balance"])
def test_a_multiplier_is_found_after_another_tool_has_optimised_it(script, tmp_path):
    commands = f"gen -N 12 -m m.blif; read m.blif; {script}; write m.aig"
    subprocess.run([tool("berkeley-abc"), "-q", commands], cwd=tmp_path, check=True, capture_output=True)
    assert result(load(tmp_path / "m.aig").network, None, 255).metrics.neurons <= 144 + 60


def test_a_lookahead_adder_is_an_adder():
    gates = Gates()
    left, right = gates.word("a", 16), gates.word("b", 16)
    halves = [gates.xor2(a, b) for a, b in zip(left, right)]
    runs = [(gates.and_(a, b), half) for a, b, half in zip(left, right, halves)]
    for step in (1, 2, 4, 8):
        above = zip(runs[step:], runs)
        runs[step:] = [(gates.or_(g, gates.and_(p, low[0])), gates.and_(p, low[1])) for (g, p), low in above]
    bits = [gates.xor2(half, carry) for half, (carry, _) in zip([*halves, 0], [(0, 0), *runs])]
    assert result(gates.finish(bits)).metrics.neurons == 17


def test_subtracting_and_restoring_takes_two_neurons_a_bit_and_a_comparison():
    gates = Gates()
    rest, divisor = gates.word("r", 24), gates.word("d", 24)
    *difference, fits = gates.add(rest, [bit ^ 1 for bit in divisor], 1)
    network = gates.finish([fits, *(gates.ite(fits, new, old) for new, old in zip(difference, rest))])
    assert result(network, 8, 255).metrics.neurons <= 2 * 24 + 24 // 3 + 8


@pytest.mark.parametrize(("limits", "neurons"), [((8, 255), 9), ((None, 255), 5), ((), 3)])
def test_equality_takes_two_neurons_for_several_pairs(limits, neurons):
    gates, same = Gates(), 1
    for a, b in zip(gates.word("a", 16), gates.word("b", 16)):
        same = gates.and_(same, gates.xor2(a, b) ^ 1)
    assert result(gates.finish([same]), *limits).metrics.neurons == neurons


def test_a_count_that_is_merged_with_its_comparison_is_one_neuron(tmp_path):
    terms = " + ".join(f"a[{i}]" for i in range(31))
    (tmp_path / "m.v").write_text(
        f"module m(input [30:0] a, output y); wire [4:0] s = {terms}; assign y = s >= 13; endmodule"
    )
    commands = "read_verilog m.v; synth; aigmap; write_aiger m.aig"
    subprocess.run([tool("yosys"), "-q", "-p", commands], cwd=tmp_path, check=True, capture_output=True)
    assert result(load(tmp_path / "m.aig").network).metrics.neurons == 1


@pytest.mark.parametrize("groups", [1, 5])
def test_a_majority_whose_adders_have_idle_carries_compiles_to_one_neuron(groups):
    gates = Gates()
    bits, size = gates.word("x", 45), 45 // groups
    total = gates.count(bits[:size])
    for start in range(size, 45, size):
        total = gates.add(total, gates.count(bits[start : start + size]))
    bias = [(2 ** len(total) - 23) >> place & 1 for place in range(len(total))]
    result = tl.compile(gates.finish(gates.add(total, bias)[-1:]), effort="fast")
    assert result.proof == "stepwise"  # by its sums, which is far quicker than by SAT
    assert [(neuron.weights, neuron.threshold) for neuron in result.network.neurons] == [((1,) * 45, 23)]
