"""All that one thread of the engine works with, besides the network and the LP."""

from __future__ import annotations

from threshlogic.evidence.steps.flat import Integers
from threshlogic.kernels import Record, zeros
from threshlogic.synthesis.engine.chance import Dice
from threshlogic.synthesis.engine.patterns import Patterns
from threshlogic.synthesis.engine.prover import Prover
from threshlogic.synthesis.engine.rules import Rules
from threshlogic.synthesis.engine.window import Window
from threshlogic.synthesis.engine.work import WIDEST, Definition, Log

MAX_READERS = 32


class Settings(Record):
    """The job's limits, and then the fields of a `Move` and of a `Reach`."""

    max_fanin: int = 0
    max_weight: int = 0
    kind: int = 0
    core_price: float = 0.0
    evict_price: float = 0.0
    noise: float = 0.0
    lonely_price: float = 0.0
    threshold_price: float = 0.0
    strangers: int = 0
    guesses: int = 0
    pulls: int = 0
    helpers: int = 0
    readers: int = 0
    levels: int = 0
    wires: int = 0
    weight_sum: int = 0
    window: int = 0
    affected: int = 0
    blocks: int = 0
    rounds: int = 0
    conflicts: int = 0
    pivots: int = 0
    bans: int = 0
    cost: float = 0.0


class History(Record):
    """The definitions that the present move has replaced."""

    length: int = 0
    signal: Integers = zeros(2 * MAX_READERS)
    fanin_count: Integers = zeros(2 * MAX_READERS)
    threshold: Integers = zeros(2 * MAX_READERS)
    source: Integers = zeros(2 * MAX_READERS, WIDEST)
    weight: Integers = zeros(2 * MAX_READERS, WIDEST)


class Engine(Record):
    spare: int = 0  # a signal that is not in use
    wires_left: int = 0  # by how much the present move may still add to the wires
    weight_left: int = 0
    reader: Integers = zeros(MAX_READERS)
    settings: Settings = Settings()
    rules: Rules = Rules()
    dice: Dice = Dice()
    found: Definition = Definition()
    history: History = History()
    win: Window = Window()
    sat: Prover = Prover()
    sample: Patterns = Patterns()
    log: Log = Log()
