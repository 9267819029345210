"""Python objects that stand for logic: functions, arrays, data frames and sympy expressions."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from threshlogic.errors import InputError
from threshlogic.formats import expressions
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.ports import choose_ports
from threshlogic.formats.tables import delimited
from threshlogic.formats.tables.columns import Columns
from threshlogic.formats.tables.ports import unnamed
from threshlogic.formats.tables.rows import from_columns
from threshlogic.logic.bits import as_bits
from threshlogic.logic.expression.symbols import COMPARISONS, FUNCTIONS
from threshlogic.logic.names import check_names, default_outputs, listing, natural_key
from threshlogic.logic.table import DONT_CARE, TruthTable, check_table_size
from threshlogic.network.network import Network
from threshlogic.network.specification import Specification

_VALUES: dict[object, int] = {0: 0, 1: 1, "-": DONT_CARE}
_SYMPY_ARITHMETIC = {"Add": " + ", "Mul": " * "}


def read_object(thing: Any, options: ReadOptions) -> Specification:
    if hasattr(thing, "free_symbols"):  # before the next test, since a symbol is callable
        return _read_sympy(thing, options)
    if callable(thing):
        return _read_function(thing, options)
    if hasattr(thing, "to_csv") and hasattr(thing, "columns"):
        return delimited.read(thing.to_csv(index=False).encode(), "the data frame", options)
    if isinstance(thing, np.ndarray | list | tuple):
        return _read_array(thing, options)
    raise InputError(
        f"cannot read a {type(thing).__name__}: expected an expression, a path, a network, a table, "
        "a function, an array or a sympy expression"
    )


def _keeping_bits(operation: Callable[[int, Any], Any]) -> Any:
    def method(self: int, other: Any) -> Any:
        result = operation(int(self), int(other) if type(other) is _Bit else other)
        return _BITS[result] if isinstance(result, int) and result in (0, 1) else result

    return method


class _Bit(int):
    """0 or 1 on which `~` is NOT. With plain integers `~a` is -1 or -2, and with numpy's `a + b` is OR."""

    __and__ = __rand__ = _keeping_bits(operator.and_)
    __or__ = __ror__ = _keeping_bits(operator.or_)
    __xor__ = __rxor__ = _keeping_bits(operator.xor)
    __eq__, __ne__ = _keeping_bits(operator.eq), _keeping_bits(operator.ne)
    __hash__ = int.__hash__

    def __invert__(self) -> int:
        return _BITS[1 - self]


_BITS = (_Bit(0), _Bit(1))


def _read_function(function: Callable[..., Any], options: ReadOptions) -> Specification:
    """Call it on every row. It returns a value, or a tuple or a mapping of them."""
    inputs, by_keyword = _parameters(function, options.get("inputs") or ())
    check_table_size(len(inputs))
    positional = len(inputs) - by_keyword
    names: tuple[str, ...] | None = None
    values = bytearray()
    for row in product(_BITS, repeat=len(inputs)):
        keywords = dict(zip(inputs[positional:], row[positional:])) if by_keyword else {}
        result = _by_name(function(*row[:positional], **keywords))
        if names is None:
            names = tuple(result)
            check_table_size(len(inputs), len(names))
        try:
            values.extend([_VALUES[result[name]] for name in names])
        except (KeyError, TypeError):
            names = ()
        if not 0 < len(names) == len(result):
            place = listing(f"{name}={bit}" for name, bit in zip(inputs, row))
            raise InputError(
                f"for {place} the function returned {repr(result)[:80]}; expected the same outputs on "
                "every row, each 0, 1, or '-' for a don't-care"
            )
    assert names
    chosen = tuple(options.get("outputs") or ())
    if names == default_outputs(len(chosen)) and not set(chosen) <= set(names):
        names = chosen
    table = TruthTable(inputs, names, np.frombuffer(values, np.uint8).reshape(-1, len(names)).T)
    return choose_ports(Specification(table), options)


def _parameters(function: Callable[..., Any], declared: Sequence[str]) -> tuple[tuple[str, ...], int]:
    """The inputs, and how many of the last are passed by keyword. A parameter with a default is no input."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = [inspect.Parameter("bits", inspect.Parameter.VAR_POSITIONAL)]
    needed = [
        p for p in parameters if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    names = tuple(parameter.name for parameter in needed)
    by_keyword = sum(parameter.kind is parameter.KEYWORD_ONLY for parameter in needed)
    kinds = {parameter.kind for parameter in parameters}
    if inspect.Parameter.VAR_POSITIONAL in kinds or (inspect.Parameter.VAR_KEYWORD in kinds and not names):
        if len(declared) < max(len(names), 1) or by_keyword:
            raise InputError("the function takes any number of arguments; name them with inputs=[...]")
        return tuple(declared), 0 if inspect.Parameter.VAR_POSITIONAL in kinds else len(declared)
    if len(declared) == len(names) and not by_keyword and set(declared).isdisjoint(names):
        return tuple(declared), 0
    return names, by_keyword


def _by_name(result: Any) -> Mapping[str, Any]:
    if isinstance(result, int):
        return {"f": int(result)}
    if isinstance(result, Mapping):
        return result
    if isinstance(result, tuple | list) or np.ndim(result) == 1:
        return dict(zip(getattr(result, "_fields", default_outputs(len(result))), result))
    return {"f": result}


def _read_array(thing: Any, options: ReadOptions) -> Specification:
    """The values of one output or of several, in row order; or rows of inputs and then outputs."""
    array = as_bits(thing, "an array's values (2 is a don't-care)", DONT_CARE)
    shape = array.shape
    if array.ndim == 1 or (array.ndim > 2 and set(shape) == {2}):
        if array.size.bit_count() != 1:
            raise InputError(f"the array has {array.size} values, which is not a power of two")
        return unnamed(array.reshape(1, -1), options)
    if array.ndim != 2 or not array.size or shape == (2, 2):
        raise InputError(
            f"an array of shape {shape} has no single reading; pass each row's value in a flat array"
        )
    by_output = shape[0] < shape[1] and shape[1].bit_count() == 1 and options.get("missing") is None
    if by_output:
        note = f"the array was read as the {shape[1]} rows of each of {shape[0]} outputs"
        return replace(unnamed(array, options), notes=(note,))
    rows = np.arange(len(array), dtype=np.uint32)
    return from_columns(Columns(None, list(array.T)), rows, "the array", options, "rows")


def _read_sympy(expression: Any, options: ReadOptions) -> Specification:
    """Spell it as equations, one for each distinct part, since sympy's printer recurses and repeats parts."""
    symbols: dict[str, str] = {}
    spelt: dict[int, str] = {}
    statements, stack = [], [expression]
    seen = []  # keeps each part alive, so that its id stays its own
    while stack:
        part = stack[-1]
        arguments = part.args
        if waiting := [argument for argument in arguments if id(argument) not in spelt]:
            stack += waiting
            continue
        seen.append(stack.pop())
        if id(part) in spelt:
            continue
        text = _spell(part, [spelt[id(argument)] for argument in arguments], symbols)
        if arguments and type(part).__name__ not in _SYMPY_ARITHMETIC:
            statements.append(f"_{len(spelt)} = {text}")
            text = f"_{len(spelt)}"
        spelt[id(part)] = text
    if type(expression).__name__ in _SYMPY_ARITHMETIC:
        raise InputError("the sympy expression is a number, not a truth value; compare it, as in a + b >= 1")
    inputs = list(options.get("inputs") or sorted(symbols, key=natural_key))
    check_names(inputs, "input")
    if undeclared := sorted(symbols.keys() - set(inputs)):
        raise InputError(f"inputs must list every symbol, but leaves out {listing(undeclared)}")
    stand_ins = [symbols.setdefault(name, f"v{len(symbols)}") for name in inputs]
    network = expressions.parse(";".join([*statements, spelt[id(expression)]]), {"inputs": stand_ins}).network
    if len(outputs := options.get("outputs") or ["f"]) != 1:
        raise InputError(f"a sympy expression has one output, but {len(outputs)} are named")
    return Specification(Network(inputs, network.neurons, {outputs[0]: network.outputs["f"]}))


def _spell(part: Any, arguments: list[str], symbols: dict[str, str]) -> str:
    kind = type(part).__name__
    if getattr(part, "is_Symbol", False) and not arguments:
        return symbols.setdefault(str(part), f"v{len(symbols)}")
    if kind in ("BooleanTrue", "BooleanFalse") or getattr(part, "is_Integer", False):
        return f"({part})"
    if kind in _SYMPY_ARITHMETIC:
        return f"({_SYMPY_ARITHMETIC[kind].join(arguments)})"
    if getattr(part, "rel_op", None) in COMPARISONS:
        return f" {part.rel_op} ".join(arguments)
    if kind.lower() in FUNCTIONS:
        return f"{kind}({', '.join(arguments)})"
    raise InputError(f"sympy's {kind} is not Boolean logic, nor a linear comparison with whole weights")
