"""threABC's list of threshold gates.

The first line is free text. A gate is `.threshold FANINS… NAME`, then a line of weights with the
threshold last. threABC wants a one-input gate for each output, first and in order; we write those
as buffers or inverters, and read a buffer as a plain wire.
"""

from __future__ import annotations

from itertools import chain

from threshlogic.errors import InputError
from threshlogic.formats.bounds import MAX_DIGITS, check_decimal, check_size
from threshlogic.formats.direct import merged
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.spelling import restore, spell
from threshlogic.formats.text import decode, excerpt, lines
from threshlogic.logic.names import check_names
from threshlogic.network.network import Network
from threshlogic.network.neuron import FALSE, FIRST_INPUT, TRUE, Neuron
from threshlogic.network.ordering import LoopError, topological_order
from threshlogic.network.specification import Specification

_ONE = "CONST1"
_BUFFER = (1,), 1

_Gate = tuple[list[str], tuple[tuple[int, ...], int], int]  # fan-ins, (weights, threshold), line


def read(data: bytes, origin: str, options: ReadOptions) -> Specification:
    text = lines(decode(data, origin))
    inputs, outputs, gates = _parse(text, origin)
    _check_ending(text, gates, origin)
    signal = {_ONE: TRUE} | {name: number for number, name in enumerate(inputs, FIRST_INPUT)}
    for name in gates.keys() & signal.keys():
        raise InputError(f"{origin}:{gates[name][2]}: {name} is an input or a constant, yet a gate drives it")
    neurons: list[Neuron] = []
    labels: list[str | None] = []
    for name in _order(gates, outputs, set(signal), origin):
        reads, (weights, threshold), line = gates[name]
        try:
            fanins = tuple([signal[fanin] for fanin in reads])
        except KeyError as error:
            raise InputError(f"{origin}:{line}: nothing drives {error.args[0]}, which {name} reads") from None
        if name in outputs and (weights, threshold) == _BUFFER:
            signal[name] = fanins[0]
        elif name in outputs and fanins == (TRUE,):
            signal[name] = int(weights[0] >= threshold)
        else:
            signal[name] = FIRST_INPUT + len(inputs) + len(neurons)
            irregular = TRUE in fanins or FALSE in fanins or len(set(fanins)) < len(fanins)
            neurons.append((merged if irregular else Neuron)(fanins, weights, threshold))
            labels.append(
                f"n{name}"
                if name.isdigit() and f"n{name}" not in signal and f"n{name}" not in gates
                else name
            )
    for name, line in outputs.items():
        if name not in signal:
            raise InputError(f"{origin}:{line}: nothing drives the output {name}")
    network = Network(inputs, neurons, {name: signal[name] for name in outputs}, (), labels)
    return restore(Specification(network), text[0])


def _parse(text: list[str], origin: str) -> tuple[list[str], dict[str, int], dict[str, _Gate]]:
    inputs: list[str] = []
    outputs: list[tuple[str, int]] = []
    gates: dict[str, _Gate] = {}
    known: dict[str, tuple[tuple[int, ...], int]] = {}  # most gates repeat another's line of weights
    rows = ((line, row) for line, row in enumerate(text, 1) if row and not row.isspace())
    first = 0
    for line, row in rows:
        keyword, *words = row.split()
        first = first or line
        if keyword == ".threshold" and words:
            name = words.pop()
            at, row = next(rows, (line, ""))
            numbers = known.get(row) or known.setdefault(row, _numbers(row, name, f"{origin}:{at}"))
            if len(numbers[0]) != len(words):
                got = f"{len(numbers[0]) + 1} numbers"
                raise InputError(
                    f"{origin}:{at}: {name} needs {len(words)} weights and a threshold, got {got}"
                )
            if name in gates:
                raise InputError(f"{origin}:{line}: {name} has two drivers; see also line {gates[name][2]}")
            gates[name] = words, numbers, line
        elif keyword in (".input", ".inputs"):
            inputs += words
        elif keyword in (".output", ".outputs"):
            outputs += [(name, line) for name in words]
        elif keyword not in (".model", ".end") and line != first and keyword[0] != "#":
            raise InputError(f"{origin}:{line}: expected .input, .output or .threshold, got {excerpt(row)}")
    if not outputs:
        raise InputError(f"{origin}: there is no .output line")
    check_names(inputs, "input")
    check_names([name for name, _ in outputs], "output")
    return inputs, dict(outputs), gates


def _numbers(row: str, gate: str, place: str) -> tuple[tuple[int, ...], int]:
    words = row.split()
    if len(row) > MAX_DIGITS:
        check_size(max(len(word.lstrip("-")) for word in words), MAX_DIGITS, "digits", place)
    try:
        *weights, threshold = map(int, words)
    except ValueError:
        got = excerpt(row) if row else "the end of the file"
        raise InputError(f"{place}: expected the whole-number weights of {gate}, got {got}") from None
    return tuple(weights), threshold


def _check_ending(text: list[str], gates: dict[str, _Gate], origin: str) -> None:
    """Refuse a file that stops at a threshold which would still make sense with another digit."""
    if gates and text[-1][-1:].isdigit():
        name, (_, (weights, threshold), line) = next(reversed(gates.items()))
        least, greatest = Neuron((), weights, threshold).sum_range()
        if line + 1 == len(text) and threshold and least < 10 * threshold <= greatest:
            raise InputError(
                f"{origin}:{len(text)}: the file may be cut short in the threshold of {name}; "
                "if it is whole, end its last line"
            )


def _order(gates: dict[str, _Gate], outputs: dict[str, int], given: set[str], origin: str) -> list[str]:
    """The file's order, with the output gates last, unless a gate then comes before its fan-in."""
    last = [name for name in outputs if name in gates and len(gates[name][0]) == 1]
    moved = set(last)
    order = [name for name in gates if name not in moved] + last
    for name in order:
        if not given.issuperset(gates[name][0]):
            break
        given.add(name)
    else:
        return order
    try:
        return topological_order({name: gates[name][0] for name in order})
    except LoopError as error:
        raise InputError(f"{origin}:{gates[error.loop[0]][2]}: {error}") from None


def write(specification: Specification) -> bytes:
    network = specification.network
    if network.delays:
        raise InputError(".th cannot hold delays; --cut-latches turns them into ports")
    check_decimal(network, ".th")
    names, outputs, comment = spell(network, r"[\s\0]|\A\.", (_ONE,))
    text = [comment, ".model network", " ".join([".input", *names[FIRST_INPUT : network.first_neuron]])]
    text.append(" ".join([".output", *outputs]))
    folded = _output_inverters(network)
    for name, signal in zip(outputs, network.outputs.values()):
        if signal < FIRST_INPUT:
            text.append(f".threshold {_ONE} {name}\n{'1 1' if signal else '-1 0'}")
        elif signal in folded:
            text.append(f".threshold {names[folded[signal]]} {name}\n-1 0")
        else:
            text.append(f".threshold {names[signal]} {name}\n1 1")
    name_of = names.__getitem__
    for signal, (fanins, weights, threshold) in enumerate(network.neurons, network.first_neuron):
        if not fanins:
            text.append(f".threshold {_ONE} {names[signal]}\n0 {threshold}")
        elif signal not in folded:
            reads, numbers = " ".join(map(name_of, fanins)), " ".join(map(str, weights))
            text.append(f".threshold {reads} {names[signal]}\n{numbers} {threshold}")
    return "\n".join([*text, ""]).encode()


def _output_inverters(network: Network) -> dict[int, int]:
    """The inverters that only outputs read, each with its fan-in."""
    inverters = {}
    for signal in network.outputs.values():
        if signal >= network.first_neuron:
            fanins, weights, threshold = network.neurons[signal - network.first_neuron]
            if len(fanins) == 1 and weights[0] < threshold <= 0:
                inverters[signal] = fanins[0]
    if inverters:
        for signal in inverters.keys() & chain.from_iterable(neuron.fanins for neuron in network.neurons):
            del inverters[signal]
    return inverters
