"""Expressions and files of equations. The notations are in `logic.expression`; this gives them ports."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from threshlogic.formats.expressions_lowering import lower
from threshlogic.formats.expressions_tables import lower_table, own_inputs
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.tables.truth import from_lines
from threshlogic.formats.text import decode
from threshlogic.logic.expression.adjacency import resolve_adjacency
from threshlogic.logic.expression.faults import Fault
from threshlogic.logic.expression.statements import Statement, read_program
from threshlogic.logic.expression.tree import Node, bracketed
from threshlogic.logic.names import check_names, default_outputs, listing, natural_key
from threshlogic.network.builder import Builder
from threshlogic.network.network import Network
from threshlogic.network.ordering import LoopError, topological_order
from threshlogic.network.specification import Specification

_READINGS_SHOWN = 8
_READING_LENGTH = 300


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    return parse(decode(data, origin), options, origin)


def parse(text: str, options: ReadOptions, origin: str | None = None) -> Specification:
    """The function of one expression, or of several statements."""
    if text.lstrip()[:1] == "0" and re.fullmatch(r"\s*0[xXbB]\w+\s*", text):
        return from_lines([(text.strip()[:20], text.strip())], options)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if origin is not None:
        text = _without_titles(text)
    try:
        return _specification(text, options)
    except Fault as fault:
        raise fault.placed(text, origin) from None


def _without_titles(text: str) -> str:
    """A file's text, less its markdown fences and any lines of plain words above its first equation."""
    text = re.sub(r"(?m)^```\w*$", "", text)
    title = re.match(r"(?:[-\w \t:.,;/]*+\n|#.*+\n)++(?=[ \t]*+[^=\s][^=\n]*+(?<![<>!])=(?![=>]))", text)
    return "\n" * title[0].count("\n") + text[title.end() :] if title else text


@dataclass
class _Definition:
    name: str | None
    parameters: tuple[str, ...] | None
    start: int
    nodes: list[Node]  # the walked tree
    is_delay: bool  # the tree gives its value on the next tick
    names: list[Node] = field(init=False)
    tables: list[Node] = field(init=False)

    def __post_init__(self) -> None:
        self.names = [node for node in self.nodes if node.operation == "name"]
        self.tables = [node for node in self.nodes if node.operation == "table"]


def _specification(text: str, options: ReadOptions) -> Specification:
    program = read_program(text, options.get("inputs") or ())
    if not program.statements:
        raise Fault(len(text.rstrip()), "expected an expression")
    declared = options.get("inputs") or program.inputs
    has_adjacency = resolve_adjacency(program, text, declared)
    definitions = [_parsed(statement, text) for statement in program.statements]
    signals = _signals(definitions)
    ports = program.inputs or declared  # what a list of rows counts over
    for definition in definitions:
        if definition.tables and definition.parameters is None:
            own = ports or max((own_inputs(table) for table in definition.tables), key=len)
            definition.parameters = tuple(own)
    inputs = _inputs(definitions, signals, declared)
    outputs = _outputs(definitions, signals, options.get("outputs") or program.outputs, inputs)
    initial = {
        d.name: program.initial.get(d.name, options.get("init") or 0)
        for d in definitions
        if d.name and d.is_delay
    }
    network, dont_cares = _networks(definitions, signals, inputs, outputs, initial)
    notes = list(_readings(definitions, text))
    if has_adjacency:
        notes.append(f"operands side by side were read as AND; the inputs are {listing(inputs, 64)}")
    named = bool(declared or any(s.parameters or s.name for s in program.statements))
    named = named or any(d.names or not d.tables for d in definitions)
    specification = Specification(network, dont_cares, named, tuple(notes))
    return specification.without_delays() if options.get("cut_latches") else specification


def _parsed(statement: Statement, text: str) -> _Definition:
    from threshlogic.logic.expression.grammar import parse_tokens  # lark is slow to import

    nodes = parse_tokens(statement.body, text).walk()
    statement.body = []
    return _Definition(statement.name, statement.parameters, statement.start, nodes, statement.is_delay)


def _signals(definitions: Sequence[_Definition]) -> dict[str, int]:
    """The number of the definition of each assigned name."""
    signals: dict[str, int] = {}
    for number, definition in enumerate(definitions):
        if definition.name is not None and signals.setdefault(definition.name, number) != number:
            raise Fault(definition.start, f"{definition.name} is defined twice")
    return signals


def _inputs(
    definitions: Sequence[_Definition], signals: dict[str, int], declared: Sequence[str] | None
) -> list[str]:
    """The inputs in order: as declared, and then any others in natural order."""
    check_names(declared or (), "input")
    allowed = dict.fromkeys(declared or ())
    parameters: dict[str, None] = {}
    others: set[str] = set()
    for definition in definitions:
        if definition.name in allowed:
            raise Fault(definition.start, f"{definition.name} is an input, so it cannot be defined")
        own = dict.fromkeys(definition.parameters or ())
        for name in own:
            if declared is not None and name not in allowed and name not in signals:
                raise Fault(definition.start, f"{name} is not among the inputs {listing(allowed)}")
        parameters |= own
        scope = own if definition.parameters is not None else allowed if declared is not None else None
        for node in definition.names:
            if node.text in signals:
                continue
            if scope is not None and node.text not in scope:
                raise Fault(node.start, f"{node.text} is not defined, nor among the inputs {listing(scope)}")
            if scope is None and node.text.startswith("_"):
                raise Fault(
                    node.start, f"the inner signal {node.text} is not defined; declare it if it is an input"
                )
            others.add(node.text)
    if declared is not None:
        return list(declared)
    listed = [name for name in parameters if name not in signals]
    return listed + sorted(others.difference(listed), key=natural_key)


def _outputs(
    definitions: Sequence[_Definition],
    signals: dict[str, int],
    chosen: Sequence[str] | None,
    inputs: list[str],
) -> dict[str, int | None]:
    """The number of each output's definition, or None where the output is the input of that name."""
    unnamed = [number for number, definition in enumerate(definitions) if definition.name is None]
    check_names(chosen or (), "output")
    new = [name for name in chosen or () if name not in signals]
    given = dict(zip(new if len(new) == len(unnamed) else default_outputs(len(unnamed)), unnamed))
    for name in given.keys() & signals.keys():
        raise Fault(definitions[given[name]].start, f"this output needs a name, since {name} is taken")
    every = dict(sorted((signals | given).items(), key=lambda item: item[1]))
    if not chosen:
        chosen = [name for name in every if not name.startswith("_")]
    if unknown := sorted(set(chosen).difference(every, inputs)):
        raise Fault(0, f"nothing defines the output {listing(unknown)}; there are {listing(every)}")
    if not chosen:
        raise Fault(definitions[-1].start, "there is no output: every name starts with _")
    return {name: every.get(name) for name in chosen}


def _networks(
    definitions: Sequence[_Definition],
    signals: dict[str, int],
    inputs: list[str],
    outputs: dict[str, int | None],
    initial: dict[str, int],
) -> tuple[Network, Network | None]:
    """The network of the outputs, and that of their don't-cares if they have any."""
    builder = Builder()
    literals = {name: builder.input(name) for name in inputs}
    literals |= {name: builder.delay(name, value) for name, value in initial.items()}
    values: dict[int, int] = {}
    free: dict[int, int] = {}
    for number in _in_order(definitions, signals):
        definition = definitions[number]
        leaves = {node: literals[node.text] for node in definition.names}
        for node in definition.names if free else ():
            if signals.get(node.text) in free and node.text not in initial:
                raise Fault(node.start, f"{node.text} has don't-cares, so nothing can be computed from it")
        for node in definition.tables:
            over = [literals[name] for name in definition.parameters or ()]
            leaves[node], unspecified = lower_table(builder, node, over)
            if unspecified and len(definition.nodes) > 1:
                raise Fault(node.start, "a list with don't-cares must be the whole right side")
            if unspecified:
                free[number] = unspecified
        values[number] = lower(builder, definition.nodes, leaves)
        if definition.name is not None and not definition.is_delay:
            literals[definition.name] = values[number]
    numbers = [None if name in initial else number for name, number in outputs.items()]
    numbers += [signals[name] for name in initial]
    sinks = [literals[name] if n is None else values[n] for name, n in zip([*outputs, *initial], numbers)]
    holes = [0 if n is None else free.get(n, 0) for n in numbers]
    return builder.variant([*outputs], sinks), builder.variant([*outputs], holes) if any(holes) else None


def _in_order(definitions: Sequence[_Definition], signals: dict[str, int]) -> list[int]:
    reads, delays = {}, {d.name for d in definitions if d.is_delay}
    for number, definition in enumerate(definitions):
        names = [node.text for node in definition.names]
        names += definition.parameters or () if definition.tables else ()
        reads[number] = [signals[name] for name in names if name in signals and name not in delays]
    try:
        return topological_order(reads, lambda number: str(definitions[number].name))
    except LoopError as error:
        raise Fault(definitions[signals[error.loop[0]]].start, str(error)) from None


def _readings(definitions: Sequence[_Definition], text: str) -> Iterator[str]:
    """The bracketed reading of each statement in which precedence decided something."""
    decided = [d for d in definitions if any(node.by_precedence for node in d.nodes)]
    for definition in decided[:_READINGS_SHOWN]:
        reading = bracketed(definition.nodes, text)
        cut = reading[:_READING_LENGTH] + " ..." * (len(reading) > _READING_LENGTH)
        name = f"next({definition.name})" if definition.is_delay else definition.name
        yield f"read as {name} = {cut}" if name else f"read as {cut}"
    if len(decided) > _READINGS_SHOWN:
        yield f"precedence also grouped {len(decided) - _READINGS_SHOWN:,} more statements"
