"""The options that settle how a source is read. Every verb takes them as keywords."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypedDict


class ReadOptions(TypedDict, total=False):
    format: str | None  # a format's name, where the extension does not tell it; "expr" for an expression
    inputs: Sequence[str] | None  # the inputs, in order
    outputs: Sequence[str] | None  # the outputs, in order
    missing: Literal["0", "1", "dont-care", 0, 1] | None  # the value of rows that a table leaves out
    cut_latches: bool  # turn delays into ports
    init: Literal[0, 1] | None  # the initial value of latches that state none
    encoding: Literal["binary", "gray", "one-hot"] | None  # the codes of a state machine's states
    top: str | None  # the top module of a hierarchy
    coding: Literal["01", "pm1"] | None  # a trained network's activations: 0 and 1, or -1 and +1
    input_coding: Literal["01", "pm1"] | None  # that of its inputs, where it differs
    at_zero: Literal[0, 1] | None  # whether its units fire on a sum of exactly 0
    layout: Literal["in-out", "out-in"] | None  # the axes of its matrices, where their shapes don't tell


CHOICES: dict[str, tuple[str | int, ...]] = {
    "missing": ("0", "1", "dont-care", 0, 1),
    "init": (0, 1),
    "encoding": ("binary", "gray", "one-hot"),
    "at_zero": (0, 1),
    "coding": ("01", "pm1"),
    "input_coding": ("01", "pm1"),
    "layout": ("in-out", "out-in"),
}
