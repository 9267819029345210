"""Write GraphML: the graph of `network.graph`.

GraphML's attributes are scalars, so the outputs are JSON text in the graph's `output_nodes`.
"""

from __future__ import annotations

import io
import json
import re

import networkx as nx

from threshlogic.errors import InputError
from threshlogic.network.specification import Specification

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write(specification: Specification) -> bytes:
    network = specification.network
    thresholds = [abs(neuron.threshold) for neuron in network.neurons]
    if max([network.metrics.max_weight, *thresholds]) >= 1 << 63:
        raise InputError("GraphML cannot hold this network exactly: its integers have 64 bits")
    for name in filter(_NOT_XML.search, network.names):
        raise InputError(f"GraphML cannot hold the name {name!r}")
    graph = network.graph.copy()
    graph.graph["output_nodes"] = json.dumps(graph.graph.pop("outputs"))
    file = io.BytesIO()
    nx.write_graphml_xml(graph, file, named_key_ids=True)
    return file.getvalue()
