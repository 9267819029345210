"""Names for formats that cannot hold every name.

A character that the format forbids becomes its bytes in percent-encoding, as in a URL, and a port
whose name is reserved or taken gets the suffix `%in` or `%out`. A file with such names says so in
its first comment, and only then do our readers restore them.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from threshlogic.logic.names import check_names, fresh_names
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT
from threshlogic.network.specification import Specification

_CREDIT = "Written by threshlogic"
_ENCODED = f"{_CREDIT}, with percent-encoded names"


class Spelling(NamedTuple):
    signals: list[str]  # distinct names; those of the two constants are not to be written
    outputs: list[str]
    comment: str  # the file must carry it


def spell(
    network: Network, forbidden: str, reserved: Collection[str] = (), sharing: range = range(0)
) -> Spelling:
    """Spell every name without the characters that the pattern `forbidden` matches.

    A signal in the range `sharing` may have the name of an output that reads it. No other may.
    """
    names, first_state = network.names, FIRST_INPUT + len(network.inputs)
    shared = {name: s for name, s in network.outputs.items() if s in sharing and names[s] == name}
    taken = {*network.inputs} - shared.keys()
    ports = [*names[FIRST_INPUT : network.first_neuron], *network.outputs]
    clash = not (taken.isdisjoint(network.outputs) and set(reserved).isdisjoint(ports))
    encode = clash or any(map(re.compile(forbidden).search, ports))
    pattern = re.compile(f"%|{forbidden}" if encode else forbidden)
    outputs = [
        pattern.sub(_percent, name) + "%out" * (name in taken or name in reserved) for name in network.outputs
    ]
    signals = list(names)
    if any(map(pattern.search, names)):
        signals = [pattern.sub(_percent, name) for name in names]
    for signal in range(FIRST_INPUT, network.first_neuron):
        signals[signal] += "%in" * (names[signal] in reserved)
    used, keeps = {*reserved, *signals[FIRST_INPUT:first_state], *outputs}, set(shared.values())
    fresh = fresh_names("n", used.union(signals))
    for signal in range(first_state, len(signals)):
        if signals[signal] in used and (signal not in keeps or signals[signal] in reserved):
            signals[signal] = next(fresh)
        used.add(signals[signal])
    return Spelling(signals, outputs, _ENCODED if encode else _CREDIT)


def _percent(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="surrogatepass"))


def restore(specification: Specification, comment: str) -> Specification:
    """The ports' real names, if the file's comment says that they are encoded."""
    if _ENCODED not in comment:
        return specification
    exdc = specification.exdc
    return replace(specification, logic=_decoded(specification.network), exdc=exdc and _decoded(exdc))


def _decoded(network: Network) -> Network:
    def real(name: str) -> str:
        return unquote(re.sub("%(in|out)$", "", name))

    outputs = [*map(real, network.outputs)]
    check_names(outputs, "output")
    delays = [delay._replace(name=real(delay.name)) for delay in network.delays]
    return Network(
        map(real, network.inputs), network.neurons, dict(zip(outputs, network.outputs.values())), delays
    )
