import itertools
import json
import math
import pickle
import random
from decimal import Context
from fractions import Fraction

import pytest
from helpers import random_network, run
from picture_helpers import ADDER, counter, heavy_network, hostile_network

import threshlogic as tl


def by_distances(network):
    """Each output as a string of 0 and 1, straight from the definition of a radial neuron."""
    rows = []
    for row in itertools.product((0, 1), repeat=len(network.inputs)):
        rows.append(values := [0, 1, *row])
        for fanins, centre, radius in network.neurons:
            values.append(int(sum((values[s] - c) ** 2 for s, c in zip(fanins, centre)) <= radius))
    return {name: "".join(str(row[signal]) for row in rows) for name, signal in network.outputs.items()}


def file_of(folder, **neuron):
    document = {"format": "threshlogic-network", "version": 1, "inputs": ["a", "b"]}
    document |= {"neurons": [{"name": "f", **neuron}], "outputs": [{"name": "f", "source": "f"}]}
    (folder / "n.json").write_text(json.dumps(document))
    return folder / "n.json"


def test_threshold_to_radial_and_back(tmp_path):
    rng, path = random.Random(0), tmp_path / "radial.json"
    networks = [random_network(rng, weight=10**size) for size in range(0, 40, 4)]
    for network in [*networks, heavy_network(), hostile_network()]:
        tl.convert(network, path, neuron="radial")
        assert by_distances(tl.load(path).variant) == tl.table(network).strings()
        assert tl.convert(path, to="json", neuron="threshold").data == tl.convert(network, to="json").data


def test_any_radial_neuron_has_a_threshold_twin():
    rng = random.Random(1)
    for _ in range(200):
        centre = tuple(Fraction(rng.randint(-6, 12), rng.randint(1, 7)) for _ in range(4))
        on_a_row = sum((rng.randint(0, 1) - c) ** 2 for c in centre)
        radius = on_a_row + rng.choice((0, 0, -1, 1)) * Fraction(1, 10**30)
        network = tl.VariantNetwork("abcd", [tl.Radial((2, 3, 4, 5), centre, radius)], {"f": 6})
        assert tl.table(network).strings() == by_distances(network)


def test_beta_and_level(tmp_path):
    rng = random.Random(2)
    for _ in range(30):
        x, y, beta, level = (rng.randint(1, 199) / scale for scale in (100, 100, 50, 200))
        path = file_of(tmp_path, centre={"a": x, "b": y}, beta=beta, level=level)
        rows = itertools.product((0, 1), repeat=2)
        wanted = [math.exp(-beta * ((a - x) ** 2 + (b - y) ** 2)) >= level for a, b in rows]
        assert tl.table(path).values[0].tolist() == wanted
    nearly = Fraction(Context(100).exp(-1))
    for off, column in ((-1, "1110"), (1, "1000")):
        path = file_of(tmp_path, centre={"a": 0, "b": 0}, beta=1, level=str(nearly + Fraction(off, 10**90)))
        assert tl.table(path).strings() == {"f": column}


@pytest.mark.parametrize("kind", ["sigma-pi", "radial"])
def test_every_command_takes_them(tmp_path, kind):
    path = tmp_path / "adder.json"
    assert run("compile", ADDER, "--neuron", kind, "-o", path).exit_code == 0
    network = tl.load(path).variant
    assert network == tl.compile(ADDER, neuron=kind).network == pickle.loads(pickle.dumps(network))
    assert run("verify", path, ADDER).exit_code == 0
    assert run("verify", path, "carry = a & b; sum = a ^ b ^ c").exit_code == 1
    assert run("table", path).stdout == run("table", ADDER).stdout
    assert run("simulate", path, "110").stdout == run("simulate", ADDER, "110").stdout
    assert [json.loads(run("info", path, "--json").stdout)[key] for key in ("neuron", "neurons")] == [kind, 2]
    assert run("convert", path, "--to", "json").stdout == path.read_text()
    assert "lowered" in run("convert", path, "-o", tmp_path / "a.blif").stderr
    assert "lowered" in run("compile", ADDER, "--neuron", kind, "-o", tmp_path / "a.v").stderr
    assert tl.verify(tmp_path / "a.blif", ADDER)
    assert "lowered" in tl.load(path, outputs=["sum"]).notes[0]
    assert isinstance(tl.compile(path).network, tl.Network)


@pytest.mark.parametrize("kind", ["sigma-pi", "radial"])
def test_delays_are_kept(tmp_path, kind):
    tl.save(tl.compile(counter(), neuron=kind).network, tmp_path / "c.json")
    assert tl.load(tmp_path / "c.json").variant.kind == kind and tl.verify(tmp_path / "c.json", counter())


def test_one_radial_neuron():
    assert str(tl.separable("a & b", neuron="radial").network) == "f = [|(a, b) - (1, 1)|^2 <= 1/2]"
    result = run("separable", "a ^ b", "--neuron", "radial")
    assert result.exit_code == 1 and "true row" in result.stdout
    with pytest.raises(tl.InputError, match="verilog cannot hold radial neurons"):
        tl.convert("a & b", to="verilog", neuron="radial")


@pytest.mark.parametrize(
    ("neuron", "message"),
    [
        ({"centre": {"a": "1/0"}, "squared_radius": 1}, "a coordinate of f must be a number"),
        ({"centre": {"a": math.nan}, "squared_radius": 1}, "a coordinate of f must be a number"),
        ({"centre": {"z": 1}, "squared_radius": 1}, "f reads 'z'"),
        ({"centre": {"a": 1}}, 'needs either "squared_radius"'),
        ({"centre": {"a": 1}, "beta": 0, "level": 0.5}, "must be more than 0"),
        ({"centre": {}, "weights": {}}, "only one of"),
        ({"products": [{"of": ["a", "a"], "weight": 1}], "threshold": 1}, "none twice"),
        ({"products": [{"of": list(of), "weight": 1} for of in ("ab", "ba")], "threshold": 1}, "distinct"),
        ({"products": [{"of": ["f"], "weight": 1}], "threshold": 1}, "may read only"),
        ({"products": [{"of": ["a"], "weight": 0.5}], "threshold": 1}, "must be a whole number"),
        ({"products": [["a"]], "threshold": 1}, 'needs "of"'),
    ],
)
def test_bad_files(tmp_path, neuron, message):
    with pytest.raises(tl.InputError, match=message):
        tl.load(file_of(tmp_path, **neuron))
