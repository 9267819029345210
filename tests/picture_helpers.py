"""Networks that are awkward to draw."""

import random

from helpers import random_network

import threshlogic as tl

ADDER = "carry = maj(a, b, c); sum = a ^ b ^ c"
HOSTILE = [
    "</script><script>window.injected = 1</script>",
    '"><img src=x onerror="window.injected = 1">',
    "<!--<script>",
    "]]>&amp; $data ${x} `'\\",
    "__proto__",
    "tab\tnul\0\u202e\ud800\uffff",
    "输入信号 WWWMMM",
    "W" * 300,
]


def hostile_network():
    """Every port and some neurons have names that would break careless markup."""
    plain = random_network(random.Random(3), inputs=4, neurons=6, outputs=4)
    labels = [f"{name}!" for name in HOSTILE[:6]]
    return tl.Network(HOSTILE[:4], plain.neurons, dict(zip(HOSTILE[4:], plain.outputs.values())), (), labels)


def heavy_network():
    """Doubles cannot tell its sums from their neighbours."""
    big, huge = 2**53, 10**5000
    neurons = [
        tl.Neuron((2, 3, 4), (big, 1, big + 1), big + 1),
        tl.Neuron((2, 3, 5), (huge + 1, -huge, -1), 1),
    ]
    return tl.Network("abc", neurons, {"f": 5, "g": 6})


def counter():
    """Two loops, a delay that is in none, and a constant output."""
    builder = tl.Builder()
    enable, low, high, late = builder.input("enable"), *map(builder.delay, ("low", "high", "late"), (0, 1, 0))
    builder.feed(low, builder.xor(low, enable))
    builder.feed(high, builder.xor(high, builder.and_(low, enable)))
    builder.feed(late, builder.and_(low, high, enable))
    for name, literal in (("wrap", late), ("top", high), ("one", 1)):
        builder.output(name, literal)
    return builder.build()
