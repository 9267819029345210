"""One HTML page that runs a network. It needs no other file, and its policy lets it load none."""

from __future__ import annotations

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

from threshlogic.errors import InputError
from threshlogic.pictures import svg
from threshlogic.pictures.scene import Scene
from threshlogic.pictures.views import View, picture

_MOST_PORTS = 10_000
_MOST_WIRES = 1_000_000


def page(scene: Scene, view: View | None = None) -> str:
    network = scene.network
    if (
        max(len(network.inputs), len(network.outputs), len(network.delays)) > _MOST_PORTS
        or network.metrics.wires > _MOST_WIRES
    ):
        raise InputError(
            f"a page may have {_MOST_PORTS:,} inputs, outputs or delays, and {_MOST_WIRES:,} wires; "
            f"this has {scene.caption}. --cone OUTPUT draws a part"
        )
    data = {
        "inputs": [svg.visible(name) for name in network.inputs],
        "outputs": [(svg.visible(name), signal) for name, signal in network.outputs.items()],
        "delays": [(svg.visible(name), source, int(initial)) for name, source, initial in network.delays],
        "neurons": [_neuron(scene, signal) for signal in range(network.first_neuron, network.signal_count)],
    }
    script, template = ((files(__package__) / name).read_text("utf-8") for name in ("page.js", "page.html"))
    return Template(template).substitute(
        caption=svg.escaped(scene.caption),
        picture=picture(scene, view, live=True),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _neuron(scene: Scene, signal: int) -> dict[str, Any]:
    """Numbers are hexadecimal text, since JavaScript would round them. A radial neuron's squared distance
    is `(start - sum * unit) / over`, where the sum is its twin's.
    """
    fanins, weights, threshold = scene.network.neurons[signal - scene.network.first_neuron]
    fields: dict[str, Any] = {
        "reads": fanins,
        "weights": list(map(hex, weights)),
        "threshold": hex(threshold),
    }
    if radial := scene.radials.get(scene.network.names[signal]):
        start, _, unit, over = radial.nearness()
        fields["distance"] = {"start": hex(start), "unit": hex(unit), "over": hex(over)}
    return fields
