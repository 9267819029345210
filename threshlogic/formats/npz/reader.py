"""Read a trained network. Its function is that of exact arithmetic on the stored numbers.

Every float is a fraction with a power of two below, so a unit's weights and bias become integers
when multiplied by the greatest of those powers. Nothing is rounded.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from threshlogic.errors import InputError
from threshlogic.formats.direct import merged
from threshlogic.formats.npz.arrays import Array, find_layers, unzip
from threshlogic.formats.options import CHOICES, ReadOptions
from threshlogic.logic.names import check_names, default_inputs, default_outputs, listing
from threshlogic.network.network import Network
from threshlogic.network.neuron import FIRST_INPUT, Neuron
from threshlogic.network.specification import Specification

_NEEDED = {
    "coding": "--coding 01 (step units) or --coding pm1 (sign units)",
    "at_zero": "--at-zero 1 or 0 (whether a unit fires on a sum of exactly 0)",
}


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    arrays = unzip(data, origin)
    settings = {
        key: _setting(key, arrays, options) for key in ("coding", "input_coding", "at_zero", "layout")
    }
    if unsettled := [hint for key, hint in _NEEDED.items() if settings[key] is None]:
        raise InputError(f"frameworks disagree, so give {' and '.join(unsettled)}")
    stated_inputs, stated_outputs = arrays.pop("inputs", None), arrays.pop("outputs", None)
    layers = find_layers(arrays, settings["layout"])
    inputs = _names(stated_inputs, default_inputs(len(layers[0].matrix)), "input")
    outputs = _names(stated_outputs, default_outputs(layers[-1].matrix.shape[1]), "output")
    signals = list(range(FIRST_INPUT, FIRST_INPUT + len(inputs)))
    neurons: list[Neuron] = []
    coding = settings["input_coding"] or settings["coding"]
    for _, matrix, bias in layers:
        fanins, signals = signals, []
        for unit, column in enumerate(matrix.T):
            used = column.nonzero()[0].tolist()
            numbers = [*column[used].tolist(), 0 if bias is None else bias.item(unit)]
            neuron = _neuron([fanins[at] for at in used], numbers, coding == "pm1", settings["at_zero"])
            if neuron[1:] == ((1,), 1):  # it only carries a signal past this layer
                signals.append(neuron.fanins[0])
            else:
                signals.append(FIRST_INPUT + len(inputs) + len(neurons))
                neurons.append(neuron)
        coding = settings["coding"]
    chain = listing(f"{name} ({len(matrix)} to {matrix.shape[1]})" for name, matrix, _ in layers)
    network = Network(inputs, neurons, dict(zip(outputs, signals)))
    return Specification(network, named=stated_inputs is not None, notes=(f"the layers are {chain}",))


def _setting(key: str, arrays: dict[str, Array], options: ReadOptions) -> Any:
    """A setting from the options, or from the file, which must then agree."""
    given = options.get(key)
    if key not in arrays:
        return given
    stated = arrays.pop(key).tolist()
    if stated not in CHOICES[key]:
        raise InputError(f"the array {key} must be one of {CHOICES[key]}")
    if given not in (None, stated):
        raise InputError(f"the file says that its {key} is {stated}, not {given}")
    return stated


def _names(stated: Array | None, default: Sequence[str], kind: str) -> Sequence[str]:
    if stated is None:
        return default
    if stated.dtype.kind != "U" or stated.shape != (len(default),):
        raise InputError(f"the array {kind}s must hold {len(default)} names")
    names: list[str] = stated.tolist()
    check_names(names, kind)
    return names


def _neuron(fanins: list[int], numbers: list[Any], signed: bool, at_zero: int) -> Neuron:
    """`numbers` are the weights, then the bias. With `signed`, a fan-in's 0 stands for -1."""
    ratios = [number.as_integer_ratio() for number in numbers]
    scale = max(below for _, below in ratios)
    *weights, bias = [above * (scale // below) for above, below in ratios]
    threshold = -bias + (not at_zero)
    if signed:  # the sum of w * (2x - 1) reaches t where the sum of w * x reaches half of t + sum(w)
        threshold = -(-(threshold + sum(weights)) // 2)
    return merged(fanins, weights, threshold)
