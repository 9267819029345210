"""Physical thresholds are kept, or else their loss is noted."""

import json

import pytest
from helpers import run

import threshlogic as tl


@pytest.fixture(scope="module")
def network():
    return tl.compile("f = a ^ b; next(q) = q | a", tolerance="5%").network


def test_they_survive_whatever_keeps_the_neurons(network):
    assert len(network.physical) == len(network.neurons) == 3
    assert tl.Network.from_networkx(network.graph) == network
    assert tl.rename(network, {"a": "x"}).physical == tl.cut_delays(network).physical == network.physical
    assert tl.cone(network, "q").physical == (
        network.physical[network.delays[0].source - network.first_neuron],
    )


@pytest.mark.parametrize("options", [{"neuron": "radial"}, {"neuron": "sigma-pi"}, {"inputs": ["b", "a"]}])
def test_their_loss_is_noted(network, options, tmp_path):
    [note] = tl.convert(network, path := tmp_path / "new.json", **options).notes
    assert "physical thresholds" in note and tl.verify(network, path)


def test_a_batch_notes_it_too(tmp_path):
    (source := tmp_path / "and.eqn").write_text("f = a & b")
    [item] = tl.batch(str(source), tmp_path, to="verilog", tolerance="5%")
    assert item and "physical thresholds" in item.notes[0]


def test_radial_neurons_have_none():
    facts = json.loads(run("compile", "a ^ b", "--neuron", "radial", "--layered", "--json").stdout)
    assert facts["latency"] == 2 and "physical_thresholds" not in facts


def test_an_edited_neuron_cannot_keep_its_old_one(network):
    graph = network.graph.copy()
    graph.nodes["f"]["threshold"] += 1
    with pytest.raises(tl.InputError, match="does not suit 'f'"):
        tl.Network.from_networkx(graph)
