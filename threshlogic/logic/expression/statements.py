"""Cut a text into statements, and take the `name(inputs) =` off the front of each."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from threshlogic.logic.expression.faults import Fault
from threshlogic.logic.expression.tokens import BARS, DECLARATION, OPERAND_ENDS, Token, scan

MAX_NESTING = 100_000
MAX_CHARACTERS = 1 << 25
NAMES = ("NAME", "QUOTED")


@dataclass
class Statement:
    name: str | None
    parameters: tuple[str, ...] | None
    body: list[Token]
    start: int
    is_delay: bool = False  # `next(name) = body`


@dataclass
class Program:
    statements: list[Statement] = field(default_factory=list)
    inputs: list[str] | None = None  # from INORDER
    outputs: list[str] | None = None  # from OUTORDER
    initial: dict[str, int] = field(default_factory=dict)  # from `init(name) = 1`

    @property
    def defined(self) -> set[str]:
        return {statement.name for statement in self.statements if statement.name is not None}


def read_program(text: str, inputs: Sequence[str]) -> Program:
    """The statements of a text, given the inputs that were declared outside it."""
    if len(text) > MAX_CHARACTERS:
        raise Fault(MAX_CHARACTERS, f"equations may have {MAX_CHARACTERS:,} characters")
    program = Program()
    previous: Statement | None = None
    for tokens, ending in _split(scan(text, [*inputs, *_eqn_names(text)])):
        if tokens[0].type in ("INORDER", "OUTORDER"):
            _declare(program, tokens)
            continue
        statement = _statement(tokens)
        if statement.name is None and previous and previous.name and not previous.name.startswith("_"):
            cause = f"this line may continue {previous.name} or be a new output"
            raise Fault(statement.start, f"{cause}; start it with an operator, or give it a name")
        program.statements.append(statement)
        previous = statement if ending == "NEWLINE" else None
    _take_delays(program)
    _refuse_stray_words(program)
    return program


def _take_delays(program: Program) -> None:
    """Make `next(q) = …` the definition of q, and `init(q) = …` its initial value."""
    starts: list[Statement] = []
    statements, program.statements = program.statements, []
    for statement in statements:
        word = (statement.name or "").lower()
        if word in ("next", "init") and statement.parameters and len(statement.parameters) == 1:
            statement.name, statement.parameters, statement.is_delay = statement.parameters[0], None, True
        (starts if statement.is_delay and word == "init" else program.statements).append(statement)
    delays = {statement.name for statement in program.statements if statement.is_delay}
    for statement in starts:
        name = str(statement.name)
        if name not in delays:
            raise Fault(statement.start, f"{name} has an initial value, but no next({name}) = ...")
        if name in program.initial:
            raise Fault(statement.start, f"{name} has two initial values")
        if [token[:2] for token in statement.body] not in ([("NUMBER", "0")], [("NUMBER", "1")]):
            raise Fault(statement.body[0].start, "an initial value must be 0 or 1")
        program.initial[name] = int(statement.body[0].value)


def _refuse_stray_words(program: Program) -> None:
    """Among equations, words with no operator are more likely a caption than an AND of new inputs."""
    defined = program.defined
    for statement in program.statements if defined else ():
        if statement.name is None and all(
            t.type == "NAME" and t.value not in defined for t in statement.body
        ):
            raise Fault(statement.start, "expected name = ...; start a comment with #")


def _eqn_names(text: str) -> list[str]:
    """The signals of an ABC or SIS file, which may hold almost any character."""
    if "INORDER" not in text:
        return []
    declared = [name for _, names in re.findall(DECLARATION, text) for name in _listed(names)]
    return declared + re.findall(r"(?m)^[ \t]*+([^\s=;#]++)[ \t]*=", text)


def _listed(names: str) -> list[str]:
    return re.sub("#.*", "", names).replace(",", " ").split()


def _declare(program: Program, tokens: list[Token]) -> None:
    if len(tokens) > 1:
        raise Fault(tokens[1].start, f"expected ; after the names of {tokens[0].type}")
    if tokens[0].type == "INORDER":
        program.inputs = [*(program.inputs or ()), *_listed(tokens[0].value)]
    else:
        program.outputs = [*(program.outputs or ()), *_listed(tokens[0].value)]


def _split(tokens: Iterable[Token]) -> Iterator[tuple[list[Token], str]]:
    """Each statement's tokens, with balanced brackets, and the type of the token that ended it.

    A new line ends a statement, unless a bracket is open or an operator stands on either side of it.
    """
    body: list[Token] = []
    opened: list[Token] = []
    line_ended = False
    for token in tokens:
        kind = token.type
        if kind == "NEWLINE":
            line_ended = bool(body) and not opened and body[-1].type in _STATEMENT_ENDS
            continue
        if kind == "END" or (line_ended and kind not in ("OPERATOR", "QUERY", "COLON", "ASSIGN")):
            _check_closed(opened)
            if body:
                yield body, "END" if kind == "END" else "NEWLINE"
            body = []
        line_ended = False
        if kind in ("OPEN", "CLOSE"):
            _match_bracket(opened, token)
        if kind != "END":
            body.append(token)
    _check_closed(opened)
    if body:
        yield body, "END"


_STATEMENT_ENDS = OPERAND_ENDS | {"INORDER", "OUTORDER"}
_OPENERS = {")": "(", "]": "[", "}": "{"}


def _match_bracket(opened: list[Token], token: Token) -> None:
    if token.type == "OPEN":
        opened.append(token)
        if len(opened) > MAX_NESTING:
            raise Fault(token.start, f"brackets may nest {MAX_NESTING:,} deep")
    elif not opened:
        raise Fault(token.start, f"this '{token.value}' closes nothing")
    elif (wanted := opened.pop().value) != token.value:
        raise Fault(token.start, f"expected '{wanted}' to close the '{_OPENERS[wanted]}'")


def _check_closed(opened: list[Token]) -> None:
    if opened:
        raise Fault(opened[-1].start, f"this '{_OPENERS[opened[-1].value]}' is never closed")


def _statement(tokens: list[Token]) -> Statement:
    signs = [at for at, token in enumerate(tokens) if token.type == "ASSIGN"]
    if not signs:
        return Statement(None, None, tokens, tokens[0].start)
    head, sign, body = tokens[: signs[0]], tokens[signs[0]], tokens[signs[0] + 1 :]
    if len(signs) > 1:
        raise Fault(tokens[signs[1]].start, "a second =; put ; between statements, or write == to compare")
    if len(head) > 1 and head[0].value == "assign" and head[1].type in NAMES:
        head = head[1:]
    shape = "".join("n" if token.type in NAMES else token.type[:2] for token in head)
    if not re.fullmatch("n(OP(n(COn)*)?CL)?", shape):
        raise Fault(sign.start, "expected a name or name(inputs) before =; write == to compare")
    for token in head:
        if token.type == "NAME" and any(bar in token.value for bar in BARS):
            raise Fault(token.start, "a name before = cannot have a bar; negate the right side instead")
    if not body:
        raise Fault(sign.end, "expected an expression after =")
    parameters: dict[str, None] = {}
    for token in head[2:-1:2]:
        if token.value in parameters:
            raise Fault(token.start, f"the input {token.value} is declared twice")
        parameters[token.value] = None
    return Statement(head[0].value, tuple(parameters) if head[1:] else None, body, head[0].start)
