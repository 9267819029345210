"""The public names of the library."""

from threshlogic.errors import InputError, ProofError, ThreshlogicError
from threshlogic.logic.table import DONT_CARE, CubeTable, TruthTable
from threshlogic.network.builder import Builder
from threshlogic.network.composition import compose, cone, cut_delays, fix, rename
from threshlogic.network.limits import Limits
from threshlogic.network.metrics import Metrics
from threshlogic.network.network import Network
from threshlogic.network.neuron import Delay, Neuron
from threshlogic.network.specification import Specification

__all__ = [
    "DONT_CARE",
    "Builder",
    "CubeTable",
    "Delay",
    "InputError",
    "Limits",
    "Metrics",
    "Network",
    "Neuron",
    "ProofError",
    "Specification",
    "ThreshlogicError",
    "TruthTable",
    "compose",
    "cone",
    "cut_delays",
    "fix",
    "rename",
]
