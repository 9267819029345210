"""Circuits that come in several shapes, and changes to networks that keep or break their function."""

from threshlogic.evidence.miter import difference_miter
from threshlogic.evidence.question import Question
from threshlogic.network.builder import Builder
from threshlogic.network.gates import lower
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron
from threshlogic.network.specification import Specification


def miter_of(a, b):
    return difference_miter(Question(Specification(a), Specification(b)))


def with_neurons(network, neurons):
    return Network(network.inputs, neurons, network.outputs, network.delays)


def mutated(network, rng):
    """The network with one weight or threshold changed a little."""
    neurons = list(network.neurons)
    at, change = rng.randrange(len(neurons)), rng.choice((-2, -1, 1, 2))
    fanins, weights, threshold = neurons[at]
    numbers = [*weights, threshold]
    numbers[rng.randrange(len(numbers))] += change
    neurons[at] = Neuron(fanins, tuple(numbers[:-1]), numbers[-1])
    return with_neurons(network, neurons)


def rescaled(network, rng, factor=1):
    """The same function with other weights: scaled up, plus noise that is too small to matter."""
    neurons = []
    for fanins, weights, threshold in network.neurons:
        scale = (2 * len(fanins) + 2) * factor
        noisy = tuple(weight * scale + rng.randint(-1, 1) for weight in weights)
        neurons.append(Neuron(fanins, noisy, threshold * scale - scale // 2))
    return with_neurons(network, neurons)


def as_gates(network):
    builder = Builder()
    signals = [0, 1, *map(builder.input, network.inputs)]
    operations = builder.and_, builder.or_, builder.xor
    for fanins, weights, threshold in network.neurons:
        signals.append(lower([signals[fanin] for fanin in fanins], weights, threshold, (0, 1), operations))
    for name, signal in network.outputs.items():
        builder.output(name, signals[signal])
    return builder.build()


def adder(bits, *, gates, fault=False):
    """A ripple adder of gates or of two neurons a bit. The fault shows on one row only."""
    builder, carry = Builder(), 0
    pairs = [(builder.input(f"a{i}"), builder.input(f"b{i}")) for i in range(bits)]
    for i, (a, b) in enumerate(pairs):
        if gates:
            total, carry = builder.xor(a, b, carry), builder.ite(builder.xor(a, b), carry, a)
        else:
            out = builder.at_least(2, (a, b, carry))
            total, carry = builder.neuron((a, b, carry, out), (1, 1, 1, -2), 1), out
        builder.output(f"s{i}", total)
    rare = builder.and_(*(literal ^ (i % 3 == 0) for i, pair in enumerate(pairs) for literal in pair))
    builder.output("carry", builder.xor(carry, rare) if fault else carry)
    return builder.build()


def layers(rng, width, depth):
    """Fully connected layers with small random weights."""
    neurons = []
    for layer in range(depth):
        fanins = tuple(range(2 + layer * width, 2 + (layer + 1) * width))
        for _ in range(width):
            weights = tuple(rng.randint(-15, 15) for _ in fanins)
            neurons.append(Neuron(fanins, weights, sum(weights) // 2 + rng.randint(-20, 20)))
    outputs = {f"y{i}": 2 + depth * width + i for i in range(width)}
    return Network([f"x{i}" for i in range(width)], neurons, outputs)


def one_neuron(weights, threshold):
    count = len(weights)
    neuron = Neuron(tuple(range(2, 2 + count)), tuple(weights), threshold)
    return Network([f"x{i}" for i in range(count)], [neuron], {"f": 2 + count})
