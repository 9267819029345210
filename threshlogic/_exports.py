"""The public names of the library."""

from threshlogic.api.analog import AnalogResult, analog
from threshlogic.api.batch import BatchItem, batch
from threshlogic.api.catalogue import Catalogue, catalogue
from threshlogic.api.census import Census, census
from threshlogic.api.check import CheckResult, check
from threshlogic.api.compile import CompileResult, Outcome, Proof, compile
from threshlogic.api.convert import Conversion, convert
from threshlogic.api.draw import Drawing, draw
from threshlogic.api.generate import generate
from threshlogic.api.info import Info, info
from threshlogic.api.search import ParetoResult, SearchResult, fit_weights, pareto, search, smallest_networks
from threshlogic.api.separable import separable, separable_batch
from threshlogic.api.separable_results import OutputSeparability, Separability
from threshlogic.api.simulate import Simulation, simulate
from threshlogic.api.table import table
from threshlogic.api.train import TrainResult, train
from threshlogic.api.train_response import ResponseResult, train_response
from threshlogic.api.variants import VariantAnswer, VariantSeparability
from threshlogic.api.verify import Difference, Verdict, VerifyResult, verify
from threshlogic.continuous.files import load_waveforms
from threshlogic.continuous.timed import TimedCell, TimedNetwork
from threshlogic.continuous.waveforms import Waveforms
from threshlogic.errors import InputError, ProofError, ThreshlogicError
from threshlogic.evidence.separability import Witness
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.sources import Source, load
from threshlogic.formats.targets import save
from threshlogic.logic.table import DONT_CARE, CubeTable, TruthTable
from threshlogic.network.builder import Builder
from threshlogic.network.composition import compose, cone, cut_delays, fix, rename
from threshlogic.network.limits import LimitOptions, Limits
from threshlogic.network.margins import Hardware
from threshlogic.network.metrics import Metrics
from threshlogic.network.network import Network
from threshlogic.network.neuron import Delay, Neuron
from threshlogic.network.rails import single_rail
from threshlogic.network.specification import Specification
from threshlogic.network.variants import Radial, SigmaPi, VariantNetwork
from threshlogic.threshold.batch import Separations
from threshlogic.threshold.single import Separable

__all__ = [
    "DONT_CARE",
    "AnalogResult",
    "BatchItem",
    "Builder",
    "Catalogue",
    "Census",
    "CheckResult",
    "CompileResult",
    "Conversion",
    "CubeTable",
    "Delay",
    "Difference",
    "Drawing",
    "Hardware",
    "Info",
    "InputError",
    "LimitOptions",
    "Limits",
    "Metrics",
    "Network",
    "Neuron",
    "Outcome",
    "OutputSeparability",
    "ParetoResult",
    "Proof",
    "ProofError",
    "Radial",
    "ReadOptions",
    "ResponseResult",
    "SearchResult",
    "Separability",
    "Separable",
    "Separations",
    "SigmaPi",
    "Simulation",
    "Source",
    "Specification",
    "ThreshlogicError",
    "TimedCell",
    "TimedNetwork",
    "TrainResult",
    "TruthTable",
    "VariantAnswer",
    "VariantNetwork",
    "VariantSeparability",
    "Verdict",
    "VerifyResult",
    "Waveforms",
    "Witness",
    "analog",
    "batch",
    "catalogue",
    "census",
    "check",
    "compile",
    "compose",
    "cone",
    "convert",
    "cut_delays",
    "draw",
    "fit_weights",
    "fix",
    "generate",
    "info",
    "load",
    "load_waveforms",
    "pareto",
    "rename",
    "save",
    "search",
    "separable",
    "separable_batch",
    "simulate",
    "single_rail",
    "smallest_networks",
    "table",
    "train",
    "train_response",
    "verify",
]
