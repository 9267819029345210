"""Write Graphviz's DOT. Nodes have made-up identifiers, so that a name is only ever a label."""

from __future__ import annotations

from threshlogic.formats.bounds import check_decimal
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.network.specification import Specification

# Graphviz reads backslash escapes and HTML entities in a label; control characters become their symbols.
_ESCAPES = str.maketrans(
    {chr(code): chr(0x2400 + code) for code in range(32)} | {"\\": "\\\\", '"': '\\"', "&": "&amp;"}
)


def write(specification: Specification) -> bytes:
    network = specification.network
    check_decimal(network, "DOT")
    names = [name.translate(_ESCAPES) for name in network.names]
    first_delay = FIRST_INPUT + len(network.inputs)
    ports = [*sorted({*network.sinks} & {0, 1}), *range(FIRST_INPUT, first_delay)]
    text = ["digraph network {", "  rankdir=LR;", "  { rank=source; node [shape=plaintext];"]
    text += [f'    s{signal} [label="{names[signal]}"];' for signal in ports]
    text += ["  }", "  { rank=sink; node [shape=plaintext];"]
    text += [f'    o{at} [label="{name.translate(_ESCAPES)}"];' for at, name in enumerate(network.outputs)]
    text.append("  }")
    for signal, delay in enumerate(network.delays, first_delay):
        text.append(f'  s{signal} [shape=box, label="{names[signal]}\\ndelay, starts at {delay.initial}"];')
        text.append(f"  s{delay.source} -> s{signal} [style=dashed, constraint=false];")
    for signal, (fanins, weights, threshold) in enumerate(network.neurons, network.first_neuron):
        text.append(f'  s{signal} [label="{names[signal]}\\n≥ {threshold}"];')
        text += [
            f'  s{fanin} -> s{signal} [label="{weight}"{", arrowhead=odot" if weight < 0 else ""}];'
            for fanin, weight in zip(fanins, weights)
        ]
    text += [f"  s{signal} -> o{at};" for at, signal in enumerate(network.outputs.values())]
    return "\n".join([*text, "}", ""]).encode()
