"""Write .npz: integer layers `W0, b0, W1, b1…`, each of which is `x = x @ W + b >= 0`."""

from __future__ import annotations

import io
from itertools import pairwise
from typing import Any

import numpy as np

from threshlogic.errors import InputError
from threshlogic.formats.layers import check_cells, layered
from threshlogic.network.specification import Specification


def write(specification: Specification) -> bytes:
    network = specification.network
    layers, outputs = layered(network, ".npz")
    widths = [len(network.inputs)] + [len(layer.kept) + len(layer.thresholds) for layer in layers]
    check_cells(sum(a * b for a, b in pairwise(widths)) + widths[-2] * len(outputs), ".npz")
    arrays: dict[str, Any] = {}
    for index, (kept, reads, weights, thresholds) in enumerate(layers):
        matrix = np.zeros(widths[index : index + 2], np.int64)
        matrix[kept, range(len(kept))] = 1
        matrix[reads, len(kept) :] = weights
        bias = -np.concatenate([np.ones(len(kept), np.int64), thresholds])
        units = outputs if index == len(layers) - 1 else slice(None)
        arrays[f"W{index}"], arrays[f"b{index}"] = matrix[:, units], bias[units]
    if specification.named:
        if any(name.endswith("\0") for name in (*network.inputs, *network.outputs)):
            raise InputError(".npz cannot hold a name that ends in a NUL character")
        arrays |= {"inputs": list(network.inputs), "outputs": list(network.outputs)}
    file = io.BytesIO()
    np.savez_compressed(file, **arrays, coding="01", at_zero=1, layout="in-out")
    return file.getvalue()
