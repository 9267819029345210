"""Find the layers among the arrays of an .npz file, however a framework named and turned them."""

from __future__ import annotations

import io
import re
import zipfile
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from threshlogic.errors import InputError
from threshlogic.formats.bounds import MAX_MATRIX_CELLS, check_size
from threshlogic.logic.names import listing, natural_key

Array = NDArray[Any]

_WEIGHT = re.compile(r"weights?|kernels?|coefs?|(?<![a-z])w(?![a-z])")
_BIAS = re.compile(r"bias(?:es)?|intercepts?|(?<![a-z])b(?![a-z])")


class Dense(NamedTuple):
    name: str
    matrix: Array
    bias: Array | None


def unzip(data: bytes, origin: str) -> dict[str, Array]:
    """The arrays, in the file's order. Pickles are never loaded."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = archive.infolist()
            check_size(sum(entry.file_size for entry in entries), 9 * MAX_MATRIX_CELLS, "bytes", origin)
            arrays = {
                entry.filename.removesuffix(".npy"): np.lib.format.read_array(archive.open(entry))
                for entry in entries
            }
    except InputError:
        raise
    except Exception as error:  # zipfile, its codecs and numpy's header parser each raise their own
        raise InputError(
            f"{origin}: expected an .npz file of plain arrays, as np.savez writes ({error})"
        ) from None
    check_size(sum(array.size for array in arrays.values()), MAX_MATRIX_CELLS, "numbers", origin)
    return arrays


def find_layers(arrays: dict[str, Array], layout: str | None) -> list[Dense]:
    """The layers in order, each with an (inputs, units) matrix."""
    for name, array in arrays.items():
        if array.dtype.kind not in "biuf" or array.ndim > 2 or not array.size:
            raise InputError(
                f"{name} must be a matrix or a vector of numbers, got {array.dtype} {array.shape}"
            )
        if not np.isfinite(array).all():
            raise InputError(f"{name} holds NaN or an infinity")
    layers = _paired(arrays)
    ways = {
        way: [_turned(layer, way) for layer in layers]
        for way in ([layout] if layout else ["in-out", "out-in"])
    }
    fitting = [turned for turned in ways.values() if _fits(turned)]
    if not fitting:
        shapes = listing((f"{name} {array.shape}" for name, array in arrays.items()), 12)
        raise InputError(
            f"these arrays do not form a chain of layers{f' laid {layout}' if layout else ''}: {shapes}"
        )
    if not all(np.array_equal(a.matrix, b.matrix) for a, b in zip(fitting[0], fitting[-1])):
        raise InputError(
            "the shapes fit both ways; give --layout in-out for x @ W (Keras, scikit-learn) "
            "or --layout out-in for W @ x (PyTorch)"
        )
    return fitting[0]


def _paired(arrays: dict[str, Array]) -> list[Dense]:
    """Give each matrix its bias: the one named like it, or in a file of `arr_0`… the next array."""
    matrices: dict[str, str] = {}
    biases: dict[str, str] = {}
    for name in _in_order(list(arrays)):
        lower, is_matrix = name.lower(), arrays[name].ndim == 2
        if _BIAS.search(lower) and not _WEIGHT.search(lower):
            group, key = biases, _BIAS.sub("", lower)
        elif is_matrix or _WEIGHT.search(lower):
            group, key = matrices, _WEIGHT.sub("", lower)
        elif re.fullmatch(r"arr_\d+", name) and matrices:
            group, key = biases, next(reversed(matrices))
        else:
            raise InputError(f"{name} is no weight matrix or bias; fold anything else into those first")
        if group.setdefault(key, name) != name:
            raise InputError(f"cannot tell {group[key]} from {name}; name the arrays W0, b0, W1, b1…")
    if stray := [name for key, name in biases.items() if key not in matrices]:
        raise InputError(f"no weight matrix goes with {listing(stray)}; name the arrays W0, b0, W1, b1…")
    if not matrices:
        raise InputError("there is no weight matrix")
    return [
        Dense(name, arrays[name], arrays[biases[key]] if key in biases else None)
        for key, name in matrices.items()
    ]


def _in_order(names: list[str]) -> list[str]:
    """By number where the layers' names differ in nothing else, and otherwise as saved."""
    stems = {re.sub(r"[\d_]+", "", _BIAS.sub("", _WEIGHT.sub("", name.lower()))) for name in names}
    return (
        sorted(names, key=lambda name: natural_key(" ".join(re.findall(r"\d+", name))))
        if len(stems) == 1
        else names
    )


def _turned(layer: Dense, layout: str) -> Dense:
    if layer.matrix.ndim < 2:  # the weights of a single unit
        return layer._replace(matrix=layer.matrix.reshape(-1, 1))
    return layer._replace(matrix=layer.matrix.T) if layout == "out-in" else layer


def _fits(layers: list[Dense]) -> bool:
    return all(a.matrix.shape[1] == b.matrix.shape[0] for a, b in pairwise(layers)) and all(
        bias is None or bias.size == matrix.shape[1] == max(bias.shape, default=1)
        for _, matrix, bias in layers
    )
