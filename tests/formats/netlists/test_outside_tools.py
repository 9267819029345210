"""Each writer against the program that reads its format, and each reader against one that writes it."""

import io
import json
import random
import re
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from helpers import direct_outputs, direct_table
from netlist_helpers import (
    NAMES,
    all_rows,
    awkward,
    networks,
    oddly_named,
    outside,
    sequential,
    wide,
    written,
)

from threshlogic.api.simulate import simulate
from threshlogic.formats.sources import load
from threshlogic.formats.targets import save
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron

EVERY_NAME = Network(NAMES, wide(len(NAMES), 4).neurons, {name: 2 + len(NAMES) for name in NAMES})
SMALL = [*networks(3), awkward(), oddly_named(0), wide(13, 5), wide(11, 70)]


def random_rows(network, count=200):
    return np.random.default_rng(0).integers(0, 2, (count, len(network.inputs)), np.uint8)


def expected(network, rows):
    return [direct_outputs(network, row) for row in rows]


def reference_pla(network):
    rows = all_rows(len(network.inputs))
    cubes = [f"{''.join(map(str, a))} {''.join(map(str, b))}" for a, b in zip(rows, expected(network, rows))]
    return "\n".join([f".i {len(network.inputs)}", f".o {len(network.outputs)}", *cubes, ".e", ""])


@pytest.mark.parametrize("extension", ["blif", "aig"])
def test_abc_finds_what_we_write_equivalent(extension, tmp_path):
    for at, network in enumerate(SMALL):
        (tmp_path / f"{at}.pla").write_text(reference_pla(network))
        save(network, tmp_path / f"{at}.{extension}")
    script = "; ".join(f"cec -n {at}.pla {at}.{extension}" for at in range(len(SMALL)))
    assert outside("berkeley-abc", "-q", script, cwd=tmp_path).count("are equivalent") == len(SMALL)


def test_abc_agrees_on_latches(tmp_path):
    for extension in ("blif", "aig"):
        save(sequential(3), tmp_path / f"s.{extension}")
    assert "are equivalent" in outside("berkeley-abc", "-q", "dsec s.blif s.aig", cwd=tmp_path)


@pytest.mark.parametrize("form", ["blif", "aig"])
def test_a_wide_neuron_stays_small(form):
    assert len(written(wide(300, 16), form)) < 300 * 16 * 5 * 30  # five gates for a bit of a weight


def test_we_read_what_abc_writes(tmp_path):
    network = networks(1, inputs=6, neurons=12)[0]
    save(network, tmp_path / "n.blif")
    script = (
        "read n.blif; strash; write_aiger -s o.aig; write_bench -l o1.bench; write_verilog o1.v; "
        "if -K 4; write_bench o2.bench; write_verilog o2.v; write_blif o.blif"
    )
    outside("berkeley-abc", "-q", script, cwd=tmp_path)
    assert [load(path).table.strings() for path in tmp_path.glob("o*")] == [direct_table(network)] * 6


def run_in_iverilog(network, rows, folder):
    save(network, folder / "network.v")
    inputs, outputs = range(len(network.inputs)), range(len(network.outputs))
    bits = iter(["clk"] * bool(network.delays) + [f"x[{i}]" for i in inputs] + [f"y[{i}]" for i in outputs])
    ranges = re.findall(r"(?m)^  (?:in|out)put wire (?:\[(\d+):(\d+)])?", (folder / "network.v").read_text())
    buses = [[next(bits) for _ in range(int(low or 0), int(high or 0) + 1)] for high, low in ranges]
    ports = [f"{{{', '.join(reversed(bus))}}}" for bus in buses]
    steps = [f'x = \'b0{"".join(map(str, row))}; #1 $display("%b", y); clk = 1; #1 clk = 0;' for row in rows]
    (folder / "bench.v").write_text(
        f"module bench; reg clk = 0; reg [0:{max(inputs, default=0)}] x; wire [0:{outputs[-1]}] y;\n"
        f"network n({', '.join(ports)}); initial begin {chr(10).join(steps)} end endmodule\n"
    )
    outside("iverilog", "-g2012", "-o", "bench", "bench.v", "network.v", cwd=folder)
    return [[int(bit) for bit in row] for row in outside("vvp", "bench", cwd=folder).split()]


@pytest.mark.parametrize("network", [*SMALL, wide(200, 30), EVERY_NAME], ids=repr)
def test_iverilog_simulates_our_verilog(network, tmp_path):
    rows = [*random_rows(network), [0] * len(network.inputs), [1] * len(network.inputs)]
    assert run_in_iverilog(network, rows, tmp_path) == expected(network, rows)


def test_our_verilog_stands_in_for_a_module_with_buses(tmp_path):
    (tmp_path / "m.v").write_text("module m(input [2:0] a, b, output [4:1] y); assign y = a + b; endmodule")
    network = load(tmp_path / "m.v").network
    assert "source.v" not in "".join(network.names)
    save(network, tmp_path / "n.v")
    (tmp_path / "bench.v").write_text(
        "module bench; reg [5:0] x; wire [3:0] y; network n(.a(x[5:3]), .b(x[2:0]), .y(y));\n"
        'initial for (int i = 0; i < 64; i++) begin x = i; #1 $display("%d", y); end endmodule\n'
    )
    outside("iverilog", "-g2012", "-o", "bench", "bench.v", "n.v", cwd=tmp_path)
    assert [*map(int, outside("vvp", "bench", cwd=tmp_path).split())] == [i // 8 + i % 8 for i in range(64)]


def test_names_that_only_resemble_a_bus_survive_verilog(tmp_path):
    rng, with_buses = random.Random(0), 0
    runs = [
        "k[0] k[1]",
        "k[2]",
        "k[4]",
        "k",
        "k[01]",
        "clk[0] clk[1]",
        "wire[0]",
        "j[1] j[0]",
        "m[0]",
        "m[1]",
    ]
    for seed in range(150):
        names = " ".join(rng.sample(runs, 4)).split() + [f"p{i}" for i in range(16)]
        names = names[:16][-(turn := rng.randrange(16)) :] + names[:16][:-turn]
        plain = sequential(seed)
        delays = [delay._replace(name=name) for delay, name in zip(plain.delays, names[5:])]
        outputs = dict(zip(names[2:5], plain.outputs.values()))
        network = Network(names[:2], plain.neurons, outputs, delays, names[8:])
        save(network, tmp_path / "n.v")
        again, rows = load(tmp_path / "n.v").network, random_rows(network, 12)
        assert (again.inputs, [*again.outputs]) == (network.inputs, [*outputs])
        assert simulate(again, rows).values.tolist() == simulate(network, rows).values.tolist()
        if "wire [" in (tmp_path / "n.v").read_text():
            with_buses += 1
            assert run_in_iverilog(network, rows, tmp_path) == simulate(network, rows).values.tolist()
    assert with_buses >= 10


def test_iverilog_ticks_as_we_do(tmp_path):
    examples = Path(__file__).parents[3] / "circuits" / "networks"
    machines = [load(examples / f"{name}.json").network for name in ("counter4", "serial_adder", "detector")]
    beaver = load(examples / "busy_beaver.json").network
    assert run_in_iverilog(beaver, [[]] * 110, tmp_path) == simulate(beaver, ticks=110).values.tolist()
    for network in (*map(sequential, range(3)), *machines):
        rows = random_rows(network, 40)
        assert run_in_iverilog(network, rows, tmp_path) == simulate(network, rows).values.tolist()


@pytest.mark.parametrize("network", [networks(1)[0], awkward(), EVERY_NAME], ids=repr)
def test_yosys_reads_our_verilog(network, tmp_path):
    save(network, tmp_path / "n.v")
    outside("yosys", "-qp", "read_verilog n.v; techmap; aigmap; write_blif n.blif", cwd=tmp_path)
    rows = random_rows(network)
    assert load(tmp_path / "n.blif").evaluate_batch(rows).tolist() == expected(network, rows)


COUNTER = """
module m(input clk, en, rst, input [1:0] k, output reg [2:0] q, output y);
  always @(posedge clk) if (rst) q <= 5; else if (en) q <= q + k;
  assign y = k[0] ? q[1] ^ en : q[2];
endmodule
"""


@pytest.mark.parametrize(
    "commands",
    [
        "write_blif -icells -conn -cname -attr -param out.blif",
        "abc -g NAND,NOR,AOI3,OAI3,AOI4,OAI4,NMUX,ORNOT,XNOR; write_blif -icells -impltf out.blif",
        "abc -lut 3; write_blif -icells -param out.blif",
        "abc -sop; write_blif -icells -param out.blif",
        "write_verilog -noexpr out.v",
        "dffunmap; write_verilog out.v",
    ],
)
def test_we_read_what_yosys_writes(commands, tmp_path):
    (tmp_path / "m.v").write_text(COUNTER)
    outside("yosys", "-qp", f"read_verilog m.v; proc; opt; techmap; opt; {commands}", cwd=tmp_path)
    rng, q, rows, wanted = random.Random(0), 0, [], []
    for _ in range(100):
        en, rst, k = rng.randrange(2), int(rng.random() < 0.1), rng.randrange(4)
        rows.append({"en": en, "rst": rst, "k[0]": k & 1, "k[1]": k >> 1})
        wanted.append([q & 1, q >> 1 & 1, q >> 2, (q >> 1 & 1) ^ en if k & 1 else q >> 2])
        q = 5 if rst else (q + en * k) % 8
    assert simulate(next(tmp_path.glob("out.*")), rows, init=0).values.tolist() == wanted


@pytest.mark.parametrize(
    "network", [*SMALL[:-1], Network("a", [], {"f": 2}), wide(50, 22), wide(9, 58)], ids=repr
)
def test_onnxruntime_and_numpy_run_our_layers(network):
    import onnx
    import onnxruntime

    rows, model = random_rows(network), written(network, "onnx")
    onnx.checker.check_model(model, full_check=True)
    session = onnxruntime.InferenceSession(model)
    assert session.run(None, {"inputs": rows.astype(np.float32)})[0].tolist() == expected(network, rows)
    assert json.loads(session.get_modelmeta().custom_metadata_map["inputs"]) == list(network.inputs)
    arrays, x = np.load(io.BytesIO(written(network, "npz"))), rows
    for layer in range(sum(name.startswith("W") for name in arrays)):
        x = x @ arrays[f"W{layer}"] + arrays[f"b{layer}"] >= 0
    assert x.tolist() == expected(network, rows)


@pytest.mark.parametrize("bits", [24, 53])
def test_onnx_does_not_round_where_floats_would(bits):
    import onnxruntime

    network = Network("ab", [Neuron((2, 3), (2**bits, 1), 2**bits + 1)], {"f": 4})
    session = onnxruntime.InferenceSession(written(network, "onnx"))
    assert session.run(None, {"inputs": all_rows(2).astype(np.float32)})[0].ravel().tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("network", [awkward(), sequential(0), EVERY_NAME, wide(4, 60)], ids=repr)
def test_networkx_reads_our_graphml(network):
    graph = nx.read_graphml(io.BytesIO(written(network, "graphml")))
    graph.graph["outputs"] = json.loads(graph.graph["output_nodes"])
    back = Network.from_networkx(graph)
    assert (back.names, back.outputs, back.delays) == (network.names, network.outputs, network.delays)
    terms = [[(dict(zip(f, w)), t) for f, w, t in each.neurons] for each in (back, network)]
    assert terms[0] == terms[1]


def test_graphviz_shows_every_name_as_it_is(tmp_path):
    save(EVERY_NAME, tmp_path / "n.dot")
    drawing = json.loads(outside("dot", "-Tjson", "n.dot", cwd=tmp_path))
    shown = [op["text"] for node in drawing["objects"] for op in node.get("_ldraw_", ()) if op["op"] == "T"]
    assert all(shown.count(name.replace("\n", "␊")) >= 2 for name in NAMES)
    assert len(drawing["edges"]) == 2 * len(NAMES)
    save(sequential(0), tmp_path / "s.dot")
    assert outside("dot", "-Tsvg", "s.dot", cwd=tmp_path).count("delay, starts at") == 3
