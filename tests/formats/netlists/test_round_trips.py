"""What we write, we read back; and damaged files give a result or our own error."""

import contextlib
import random
from pathlib import Path

import pytest
from helpers import direct_table
from netlist_helpers import awkward, networks, oddly_named, read, sequential, wide, written

from threshlogic.api.simulate import simulate
from threshlogic.errors import InputError
from threshlogic.formats import registry
from threshlogic.formats.sources import load
from threshlogic.logic.table import TruthTable
from threshlogic.network.network import Network
from threshlogic.network.neuron import Delay, Neuron

FORMS = ["json", "th", "aig", "aag", "blif", "verilog", "npz"]
HERE = Path(__file__).parent


@pytest.mark.parametrize("form", FORMS)
def test_function_names_and_order_survive(form):
    cases = [
        *networks(30),
        *networks(5, inputs=8, fanin=8, weight=999),
        awkward(),
        *map(oddly_named, range(40)),
    ]
    for network in cases:
        data = written(network, form)
        back = read(data, form).network
        assert back.inputs == network.inputs
        assert list(direct_table(back).items()) == list(direct_table(network).items())
        assert registry.recognise("<stdin>", data).name == form


@pytest.mark.parametrize("form", ["json", "aig", "aag", "blif", "verilog"])
def test_delays_survive(form):
    rng = random.Random(0)
    ticks = [[rng.randrange(2), rng.randrange(2)] for _ in range(30)]
    for network in map(sequential, range(30)):
        back = read(written(network, form), form).network
        assert [(d.name, d.initial) for d in back.delays] == [(d.name, d.initial) for d in network.delays]
        assert simulate(back, ticks).strings() == simulate(network, ticks).strings()


@pytest.mark.parametrize("form", ["th", "npz", "onnx"])
def test_formats_without_delays_refuse_them(form):
    with pytest.raises(InputError, match="--cut-latches"):
        written(sequential(0), form)


def test_json_is_exact():
    unpaired = Network(["\ud800"], [], {"f": 2})
    for network in [*networks(20), awkward(), oddly_named(1), sequential(1), wide(3, 40_000), unpaired]:
        assert read(written(network, "json"), "json").network == network


def test_json_version_1_stays_as_it_is():
    neurons = [Neuron((2, 3), (1, 1), 2), Neuron((2, 4, 5), (1, 1, -(2**64)), 1)]
    network = Network("ab", neurons, {"f": 6, "on": 1, "echo": 2}, [Delay("q", 6, 1)], ["both", "f"])
    assert load(HERE / "version1.json").network == network
    assert written(network, "json").decode() == (HERE / "version1.json").read_text()


@pytest.mark.parametrize("form", ["th", "verilog"])
def test_a_neuron_stays_one_neuron(form):
    for network in wide(40, 3), wide(40, 29), wide(5, 200):
        assert read(written(network, form), form).network.neurons == network.neurons


def test_th_has_output_buffers_first_with_inverters_folded_in():
    network = Network(
        "ab", [Neuron((2, 3), (1, 1), 2), Neuron((4,), (-1,), 0)], {"nand": 5, "a": 2, "and": 4}
    )
    assert written(network, "th").decode().splitlines()[2:] == [
        *(".input a b", ".output nand a%out and"),
        *(".threshold n1 nand", "-1 0", ".threshold a a%out", "1 1", ".threshold n1 and", "1 1"),
        *(".threshold a b n1", "1 1 2"),
    ]


@pytest.mark.parametrize("form", ["json", "blif"])
def test_dont_cares_survive(form):
    table = TruthTable.from_strings(["a b", "c"], {"c": "0-10", "g": "1001", "h": "----"})
    assert read(written(table, form), form).table == table


@pytest.mark.parametrize("form", ["json", "aig", "npz"])
def test_made_up_names_stay_made_up(form):
    assert not read(written(read("aag 1 1 0 1 0\n2\n3\n", "aag"), form), form).named


@pytest.mark.parametrize("form", ["th", "npz", "onnx", "graphml", "dot", "verilog"])
def test_weights_that_a_format_cannot_hold_are_refused(form):
    with pytest.raises(InputError, match=r"bits|digits"):
        written(wide(3, 70_000), form)


def mutated(data, rng):
    at, size = rng.randrange(len(data)), rng.choice((1, 1, 2, 8, 30))
    other = rng.randrange(len(data))
    patch = rng.choice((b"", rng.randbytes(1), data[other : other + size], b"9" * 12, b"\n", b"0", b"-"))
    return rng.choice((data[:at], *[data[:at] + patch + data[at + skip :] for skip in (0, 1, size)]))


@pytest.mark.parametrize("form", [*FORMS, "bench"])
def test_mutations_give_a_result_or_our_error(form, monkeypatch):
    monkeypatch.setattr("threshlogic.extras.find_spec", lambda name: None)
    format_, rng = registry.by_name(form), random.Random(form)
    seeds = [path.read_bytes() for path in sorted(HERE.parent.glob(f"forms/*{format_.extensions[0]}"))]
    if format_.writer:
        seeds += [
            written(awkward(), form),
            written(awkward() if form in ("th", "npz") else sequential(0), form),
        ]
    accepted = 0
    for _ in range(1200):
        with contextlib.suppress(InputError):
            accepted += bool(read(mutated(rng.choice(seeds), rng), form).outputs)
    assert 0 < accepted < 1200
