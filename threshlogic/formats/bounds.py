"""Limits on what a netlist file may ask for. They lie well above real use."""

from __future__ import annotations

from threshlogic.errors import InputError
from threshlogic.network.network import Network

MAX_PORTS = 1_000_000
MAX_GATES = 20_000_000  # in AIGER
MAX_NAMED_GATES = 5_000_000  # in BLIF, bench and Verilog, once the hierarchy is flattened
MAX_MATRIX_CELLS = 1 << 26  # in all the layers of .npz and ONNX
MAX_DIGITS = 4_000  # decimal text converts in quadratic time, and Python itself stops at 4,300 digits


def check_size(count: int, most: int, what: str, place: str) -> None:
    if count > most:
        raise InputError(f"{place}: {count:,} {what} are more than the limit of {most:,}")


def check_decimal(network: Network, form: str) -> None:
    """Refuse to write weights in decimal that could not be read back."""
    thresholds = max((abs(neuron.threshold) for neuron in network.neurons), default=0)
    if max(network.metrics.max_weight, thresholds) >= 10**MAX_DIGITS:
        raise InputError(f"{form} holds weights of up to {MAX_DIGITS:,} digits; .json holds any")
