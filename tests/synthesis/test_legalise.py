import random

import numpy as np
import pytest
from helpers import direct_table, random_network

from threshlogic.errors import InputError
from threshlogic.network.limits import Limits
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron
from threshlogic.synthesis.draft import Draft, Job
from threshlogic.synthesis.legalise import legalised

LIMITS = [
    (2, 1),
    (2, None),
    (3, 1),
    (3, 2),
    (4, 2),
    (5, 3),
    (6, 4),
    (8, 255),
    (None, 1),
    (None, 2),
    (None, 7),
]


def legal(network, fanin, weight):
    limits = Limits(fanin, weight)
    result = legalised(Draft.of(network, Job(limits, use_numba=False))).network
    assert not limits.violations(result.metrics)
    return result


def single(weights, threshold):
    fanins = tuple(range(2, 2 + len(weights)))
    neuron = Neuron(fanins, tuple(weights), threshold)
    return Network([f"x{i}" for i in fanins], [neuron], {"f": 2 + len(weights)})


def assert_agrees_near_the_threshold(result, weights, threshold):
    """Walks back and forth across the threshold, where a wrong network would show."""
    rng, row, total, rows, expected = random.Random(0), [0] * len(weights), 0, [], []
    for _ in range(3 * len(weights) + 200):
        moves = [i for i, w in enumerate(weights) if (row[i] == (w > 0)) == (total >= threshold)]
        at = rng.choice(moves)
        row[at] ^= 1
        total += weights[at] if row[at] else -weights[at]
        rows.append(list(row))
        expected.append([int(total >= threshold)])
    assert result.evaluate_batch(np.array(rows)).tolist() == expected


@pytest.mark.parametrize(("fanin", "weight"), LIMITS)
def test_random_networks_keep_their_function(fanin, weight):
    rng = random.Random(f"{fanin} {weight}")
    for largest in (1, 3, 20, 1 << 100):
        network = random_network(rng, inputs=6, neurons=6, fanin=9, weight=largest)
        assert direct_table(legal(network, fanin, weight)) == direct_table(network)


@pytest.mark.parametrize(("fanin", "weight"), LIMITS)
def test_wide_neurons_keep_their_function(fanin, weight):
    rng = random.Random(f"{fanin} {weight}")
    for count, largest in ((40, 1), (50, 12), (14, 1 << 33)):
        weights = [rng.choice((-1, 1)) * rng.randint(1, largest) for _ in range(count)]
        threshold = sum(weights) // 2 + rng.randint(-largest, largest)
        assert_agrees_near_the_threshold(legal(single(weights, threshold), fanin, weight), weights, threshold)


@pytest.mark.parametrize(
    ("weights", "threshold", "neurons", "depth"),
    [
        ([1] * 1000, 1, 143, 4),
        ([-3] * 512, 0, 73, 3),
        ([1] * 101, 51, 93, 18),
        ([sign << place for place in range(100) for sign in (1, -1)], 0, 33, 33),
        ([1 << 100, (1 << 100) + 1, (1 << 100) - 1], 3 << 99, 1, 1),
        ([300] + [1] * 300, 301, 44, 4),
    ],
    ids=["or", "nor", "majority", "comparison", "needless weights", "and of or"],
)
def test_known_neurons_get_small_networks(weights, threshold, neurons, depth):
    result = legal(single(weights, threshold), 8, 255)
    assert result.metrics.neurons <= neurons
    assert result.metrics.depth <= depth
    assert_agrees_near_the_threshold(result, weights, threshold)


def test_a_legal_draft_is_untouched():
    draft = Draft.of(single([1 << 50, 1, 1], 2), Job(Limits(3, 1 << 50), use_numba=False))
    assert legalised(draft) is draft


def test_a_fanin_of_one_is_refused():
    with pytest.raises(InputError, match="at least 2"):
        legal(single([1, 1], 2), 1, None)
