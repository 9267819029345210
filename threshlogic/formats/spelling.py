"""Names for formats that cannot hold every name.

A character that the format forbids becomes its bytes in percent-encoding, as in a URL, and a port
whose name is reserved or taken gets the suffix `%in` or `%out`. A file with such names says so in a
comment, and only then do our readers restore them.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import unquote

from threshlogic.logic.names import fresh_names
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT

_CREDIT = "Written by threshlogic"
_ENCODED = f"{_CREDIT}, with percent-encoded names"


class Spelling(NamedTuple):
    signals: list[str]  # a name for each signal, all distinct from each other and from the outputs
    outputs: list[str]
    comment: str  # the file must carry it


def spell(
    network: Network, forbidden: str, reserved: Collection[str] = (), *, share: bool = False
) -> Spelling:
    """Spell every name without the characters that the pattern `forbidden` matches.

    With `share`, a signal and an output that reads it may have the same name.
    """
    names = network.names
    inputs, states = network.inputs, [delay.name for delay in network.delays]
    own = {name for name, signal in network.outputs.items() if share and names[signal] == name and signal > 1}
    taken = {*inputs, *reserved} - own
    ports = [*inputs, *network.outputs, *states]
    encode = (
        any(map(re.compile(forbidden).search, ports))
        or not taken.isdisjoint(network.outputs)
        or not set(reserved).isdisjoint(ports)
    )
    pattern = re.compile(f"%|{forbidden}" if encode else forbidden)

    def spelt(name: str, clashes: Collection[str], suffix: str) -> str:
        return pattern.sub(_percent, name) + suffix * (name in clashes)

    taken.update(reserved)
    outputs = [spelt(name, taken, "%out") for name in network.outputs]
    signals = [*names[:FIRST_INPUT], *(spelt(name, reserved, "%in") for name in inputs)]
    inner = [spelt(name, reserved, "%in") for name in states] + list(names[network.first_neuron :])
    if pattern.search("".join(names[network.first_neuron :])):
        inner[len(states) :] = [pattern.sub(_percent, name) for name in names[network.first_neuron :]]
    used = {*reserved, *signals[FIRST_INPUT:], *outputs}
    fresh = fresh_names("n", used.union(inner))
    shared = {signal for name, signal in network.outputs.items() if name in own and name not in reserved}
    for signal, name in enumerate(inner, len(signals)):
        signals.append(next(fresh) if name in used and signal not in shared else name)
        used.add(name)
    return Spelling(signals, outputs, _ENCODED if encode else _CREDIT)


def _percent(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="surrogatepass"))


def restore(network: Network, comment: str) -> Network:
    """The network with its ports' real names, if the file's comment says that they are encoded."""
    if _ENCODED not in comment:
        return network

    def real(name: str) -> str:
        return unquote(re.sub("%(in|out)$", "", name))

    return Network(
        map(real, network.inputs),
        network.neurons,
        {real(name): signal for name, signal in network.outputs.items()},
        [delay._replace(name=real(delay.name)) for delay in network.delays],
    )
