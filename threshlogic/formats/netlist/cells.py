"""Yosys's built-in cells, which its netlists use without defining them.

Pins and functions are those of `simcells.v` and `simlib.v`, which come with Yosys.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from threshlogic.errors import InputError
from threshlogic.formats.netlist.functions import GATES, MAX_LUT_INPUTS, cover, lut, mux
from threshlogic.formats.netlist.model import ONE, ZERO, Latch, Make, Model
from threshlogic.network.builder import Builder


def _tree_of_muxes(builder: Builder, literals: Sequence[int]) -> int:
    """2^n data inputs, then n selectors with the low bit first."""
    count = 1 << len(literals).bit_length() - 1
    values = literals[:count]
    for selector in literals[count:]:
        values = [builder.ite(selector, on, off) for off, on in zip(values[::2], values[1::2])]
    return values[0]


_CELLS: dict[str, tuple[str, Make]] = {
    **{f"$_{name.upper()}_": ("A" if name in ("buf", "not") else "AB", make) for name, make in GATES.items()},
    "$_ANDNOT_": ("AB", cover(["10"])),
    "$_ORNOT_": ("AB", cover(["1-", "-0"])),
    "$_MUX_": ("ABS", _tree_of_muxes),
    "$_MUX4_": ("ABCDST", _tree_of_muxes),
    "$_MUX8_": ("ABCDEFGHSTU", _tree_of_muxes),
    "$_MUX16_": ("ABCDEFGHIJKLMNOPSTUV", _tree_of_muxes),
    "$_NMUX_": ("ABS", cover(["0-0", "-01"])),
    "$_AOI3_": ("ABC", cover(["11-", "--1"], False)),
    "$_OAI3_": ("ABC", cover(["00-", "--0"])),
    "$_AOI4_": ("ABCD", cover(["11--", "--11"], False)),
    "$_OAI4_": ("ABCD", cover(["00--", "--00"])),
}
# After the kind come the clock's edge, then a reset's level and value, then an enable's level.
_FLIP_FLOP = re.compile(r"\$_(?:DFF_[NP]|DFFE_[NP]{2}|SDFF_[NP]{2}[01]|SDFFC?E_[NP]{2}[01][NP])_")
_ASYNCHRONOUS = re.compile(r"\$_?(?:DFFE?_[NP]{2}[01]|DFFSR|ALDFF|SR_|adff|aldff|dffsr)")
_TRANSPARENT = re.compile(r"\$_?(?:DLATCH|a?dlatch)")


def builtin(name: str, parameters: Mapping[str, str], origin: str, line: int) -> Model:
    """The model of a cell. Its parts have line 0, and so take that of their instance."""
    model = Model(name, origin)
    if name in _CELLS:
        _one_gate(model, *_CELLS[name])
    elif name in ("$lut", "$sop"):
        _one_gate(model, *_programmed(name, parameters, f"{origin}:{line}"))
    elif name == "$_FF_" or _FLIP_FLOP.fullmatch(name):
        _flip_flop(model)
    elif _ASYNCHRONOUS.match(name):
        raise model.error(line, f"{name} has an asynchronous reset, which a unit delay cannot express")
    elif _TRANSPARENT.match(name):
        raise model.error(line, f"{name} is a level-sensitive latch, which a unit delay cannot express")
    else:
        hint = "; run techmap in Yosys first" if name.startswith("$") else ""
        raise model.error(line, f"the file does not define the function of {name}{hint}")
    return model


def _one_gate(model: Model, pins: Sequence[str], make: Make) -> None:
    model.inputs, model.outputs = dict.fromkeys(pins, 0), {"Y": 0}
    model.add_gate("Y", list(pins), make, 0)


def _programmed(name: str, parameters: Mapping[str, str], place: str) -> tuple[list[str], Make]:
    def bits(key: str) -> str:
        if not re.fullmatch("[01]+", parameters.get(key, "")):
            raise InputError(f"{place}: {name} needs its {key} in binary; give write_blif -param in Yosys")
        return parameters[key]

    width, table = int(bits("WIDTH"), 2), bits("LUT" if name == "$lut" else "TABLE")
    if name == "$lut" and width <= MAX_LUT_INPUTS and len(table) == 1 << width:
        make = lut(int(table, 2))
    elif name == "$sop" and width and len(table) == 2 * width * int(bits("DEPTH"), 2) > 0:
        pairs = re.findall("..", table[::-1])  # for each input: must it be 0, and must it be 1
        cubes = [
            "".join("-10x"[int(pair, 2)] for pair in pairs[at : at + width])
            for at in range(0, len(pairs), width)
        ]
        make = cover([cube for cube in cubes if "x" not in cube])
    else:
        raise InputError(f"{place}: the table of this {name} does not fit its WIDTH")
    return ["A"] if width == 1 else [f"A[{bit}]" for bit in range(width)], make


def _flip_flop(model: Model) -> None:
    kind, _, code = model.name[2:-1].partition("_")
    model.inputs, model.outputs = dict.fromkeys("DC" if code else "D", 0), {"Q": 0}
    controls = [("R", code[1], ONE if code[2] == "1" else ZERO)] if kind[0] == "S" else []
    if kind[-1] == "E":  # the reset wins over the enable, except in SDFFCE
        controls.insert(kind == "SDFFCE", ("E", "N" if code[-1] == "P" else "P", "Q"))
    source = "D"
    for pin, level, value in controls:
        model.inputs[pin] = 0
        model.add_gate(f" {pin}", [pin, value, source] if level == "P" else [pin, source, value], mux, 0)
        source = f" {pin}"
    model.add_latch("Q", Latch(source, None, 0, "C" if code else None, code[:1] == "N"))
