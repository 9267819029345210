import base64
import itertools
import json
import random
import re
import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import random_network, run
from picture_helpers import ADDER, HOSTILE, counter, heavy_network, hostile_network

import threshlogic as tl
from threshlogic.pictures.crossings import untangled
from threshlogic.pictures.layout import Layout
from threshlogic.pictures.scene import Scene

DOCS = Path(__file__).parents[2] / "docs"


def elements(svg, name):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{name}"))


def texts(svg):
    return [element.text for element in elements(svg, "text")]


def test_the_manuals_pictures_are_what_draw_gives():
    assert (DOCS / "xor.svg").read_bytes() == tl.draw(tl.compile("a ^ b").network).data
    assert (DOCS / "cube.svg").read_bytes() == tl.draw(ADDER, view="cube").data


def test_weights_thresholds_and_inhibition():
    svg = tl.draw("a ^ b").data
    assert sorted(texts(svg)[:-3]) == sorted(["1"] * 4 + ["−2", "a", "b", "n1", "≥ 2", "≥ 1", "f"])
    assert len([path for path in elements(svg, "path") if path.get("stroke-dasharray")]) == 2  # with the key
    assert {"delay", "starts at 1", "low"} <= set(texts(tl.draw(counter()).data))
    assert {"9007199254740993", "≈1.000e5000"} <= set(texts(tl.draw(heavy_network()).data))


def test_every_wire_leads_from_its_source_to_its_reader():
    network = random_network(random.Random(5), inputs=5, neurons=14, weight=9)
    root = ElementTree.fromstring(
        re.search("<svg.*</svg>", tl.draw(network, to="html").data.decode(), re.S)[0]
    )
    boxes, drawn = {}, []
    for group in root:
        if "node" in group.get("class", ""):
            x, y, width, height = (float(group[1].get(key)) for key in ("x", "y", "width", "height"))
            boxes[int(group.get("data-signal"))] = x, y, width, height
    for group in root:
        if group.get("class") == "wires" and group[-1].text:
            _, _, start, *_, end, _, x = group[0].get("d").split()
            source = int(group.get("data-signal"))
            assert float(start) == pytest.approx(boxes[source][1] + boxes[source][3] / 2, abs=0.2)
            [reader] = [
                s for s, b in boxes.items() if -9 < float(x) - b[0] < b[2] and 0 < float(end) - b[1] < b[3]
            ]
            drawn.append((reader, source, int(group[-1].text.replace("−", "-"))))
    readers = enumerate(network.neurons, network.first_neuron)
    assert sorted(drawn) == sorted((s, *wire) for s, neuron in readers for wire in zip(*neuron[:2]))


def crossings(order, gaps):
    place = {item: at for at, item in enumerate(order)}
    pairs = (pair for gap in gaps for pair in itertools.combinations(gap, 2))
    return sum((place[a] - place[c]) * (place[b] - place[d]) < 0 for (a, b), (c, d) in pairs)


def test_small_orders_have_the_fewest_crossings():
    rng = random.Random(0)
    for _ in range(8):
        first = [
            (0, 0),
            (1, 1),
            *((source, reader) for reader in (3, 4) for source in rng.sample(range(3), 2)),
        ]
        gaps = [first, [(3, 3), *((source, 5) for source in (0, 1, 3, 4))]]
        least = min(crossings(order, gaps) for order in itertools.permutations(range(6)))
        assert crossings(untangled([range(6)], gaps, []), gaps) == least


def test_a_shuffled_tree_is_drawn_without_crossings():
    builder, rng = tl.Builder(), random.Random(0)
    level = [builder.input(f"x{i}") for i in range(16)]
    while len(level) > 1:
        rng.shuffle(level)
        level = [builder.and_(a, b ^ 1) for a, b in zip(level[::2], level[1::2])]
    builder.output("f", level[0])
    layout = Layout(Scene.of(tl.load(builder.build())), lambda signal: (20, 20))
    gaps = [
        [(s, r) for r in layout.order for s in layout.reads[r] if layout.column[r] == c] for c in range(5)
    ]
    assert crossings(sorted(layout.y, key=layout.y.get), gaps) == 0


def test_odd_networks_are_well_formed():
    rng = random.Random(0)
    odd = [tl.Network([], [], {}), tl.Network("a", [], {"f": 2, "g": 2, "h": 0}), hostile_network()]
    for _ in range(15):
        plain = random_network(rng, inputs=5, neurons=rng.randint(1, 6))
        delays = [tl.Delay(name, rng.randrange(plain.signal_count)) for name in plain.inputs[1:]]
        odd.append(tl.Network(plain.inputs[:1], plain.neurons, plain.outputs, delays))
    for network in odd:
        assert texts(tl.draw(network).data).count("delay") == len(network.delays)
        assert elements(tl.draw(network, view="summary").data, "script") == []
    table = tl.TruthTable.from_strings(HOSTILE[:2], {HOSTILE[5]: "0001"})
    assert len(elements(tl.draw(table, view="cube").data, "polygon")) == 1


def test_a_large_network_gets_a_summary_or_a_cone():
    network = random_network(random.Random(0), inputs=900, neurons=2000, outputs=30, fanin=2)
    drawing = tl.draw(network)
    assert drawing.view == "summary" and "--cone" in drawing.notes[0]
    assert sum(int(bar.text.replace(",", "")) for bar in elements(drawing.data, "title")) == 2 * 2000
    part = tl.draw(network, cone="y0")
    assert part.view == "network" and "y1" not in texts(part.data)
    shown = {title.text for title in elements(part.data, "title")}
    assert len(shown) == tl.cone(network, "y0").signal_count - 2 and shown <= set(network.names)
    with pytest.raises(tl.InputError, match="a diagram may have 1,000"):
        tl.draw(network, view="network")


@pytest.mark.parametrize("column", [f"{number:04b}" for number in range(1, 15)])
def test_the_line_or_the_witness_is_where_it_belongs(column):
    svg = tl.draw(tl.TruthTable.from_strings("ab", {"f": column}), view="cube").data
    true = np.array([[float(c.get("cx")), float(c.get("cy"))] for c in elements(svg, "circle")[:-1]])
    false = np.array([[float(r.get("x")) + 7, float(r.get("y")) + 7] for r in elements(svg, "rect")[1:-1]])
    thick = [p.get("d") for p in elements(svg, "path") if p.get("stroke-width") == "2.5"]
    lines = np.array([re.findall(r"[\d.]+", steps) for steps in thick], float).reshape(-1, 2, 2)
    assert len(true) == column.count("1")
    if column in ("0110", "1001"):
        assert np.allclose(lines[:, 0], true.mean(axis=0)) and np.allclose(lines[:, 0], false.mean(axis=0))
    else:
        [[start, end]] = lines
        sides = [set(np.sign((points - start) @ ((end - start)[::-1] * (1, -1)))) for points in (true, false)]
        assert sides in ([{1}, {-1}], [{-1}, {1}])


def test_files_from_each_command(tmp_path):
    for command, name in (
        ("compile", "c.svg"),
        ("search", "s.html"),
        ("draw", "d.PNG"),
        ("convert", "v.svg"),
    ):
        assert run(command, "a ^ b", "-o", tmp_path / name).exit_code == 0
    assert (tmp_path / "c.svg").read_bytes() == tl.draw(tl.compile("a ^ b").network).data
    assert (tmp_path / "v.svg").read_text("utf-8") == run("draw", "a ^ b", "--to", "svg").stdout
    assert (tmp_path / "s.html").read_text("utf-8").startswith("<!DOCTYPE html>")
    root, png = ElementTree.fromstring(tl.draw("a ^ b").data), (tmp_path / "d.PNG").read_bytes()
    assert struct.unpack(">II", png[16:24]) == (2 * int(root.get("width")), 2 * int(root.get("height")))
    printed = json.loads(run("draw", ADDER, "--view", "cube", "-o", tmp_path / "x.svg", "--json").stdout)
    assert (printed["view"], printed["bytes"]) == ("cube", (tmp_path / "x.svg").stat().st_size)


def test_png_has_text_on_a_machine_without_fonts(monkeypatch):
    import resvg_py

    render = resvg_py.svg_to_bytes
    monkeypatch.setattr(resvg_py, "svg_to_bytes", lambda *a, **k: render(*a, **k, skip_system_fonts=True))
    assert tl.draw("a & b", to="png").data != tl.draw("a & c", to="png").data


def test_a_table_is_compiled_first():
    drawing = tl.draw(tl.table(ADDER))
    assert sum(text.startswith("≥ ") for text in texts(drawing.data)[:-1]) == 2
    assert drawing.notes == ("a table has no neurons, so it was compiled first",)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("x.json", ["a ^ b"], "the format must be .svg, .png or .html"),
        ("x.svg", ["a ^ b", "--cone", "g"], "no output is named g; there are f"),
        ("x.svg", ["a & b & c & d", "--view", "cube"], "a cube shows 2 or 3 inputs, and this source has 4"),
        ("x.html", ["a ^ b", "--view", "cube"], "write it as .svg or .png"),
        ("x.png", ["a ^ b"], 'pip install ".[png]"'),
    ],
)
def test_refusals_keep_the_old_file(tmp_path, monkeypatch, name, arguments, message):
    monkeypatch.setattr("threshlogic.extras.find_spec", lambda package: None)
    (tmp_path / name).write_text("old")
    result = run("draw", *arguments, "-o", tmp_path / name)
    assert (result.exit_code, (tmp_path / name).read_text()) == (2, "old") and message in result.stderr


def test_things_display_themselves_in_a_notebook():
    def shown(html):
        return texts(base64.b64decode(re.search('base64,([^"]*)', html)[1]))

    def cells(html):
        return ["".join(row.itertext()) for row in ElementTree.fromstring(f"<div>{html}</div>").iter("tr")]

    assert tl.load("a ^ b").network._repr_svg_() == tl.draw("a ^ b").data.decode().rstrip()
    assert "×" in texts(tl.compile("a ^ b", neuron="sigma-pi").network._repr_svg_())
    assert {"carry", "sum"} <= set(shown(tl.compile(ADDER)._repr_html_()))
    assert "2 neurons, depth 2, optimal" in tl.search("a ^ b")._repr_html_()
    assert "no network within the limits exists" in tl.compile("a ^ b", max_depth=1)._repr_html_()
    assert tl.pareto("a ^ b")._repr_html_().count("<img") == 2
    assert "right on all 4 rows" in tl.train("a & b")._repr_html_()
    assert re.search("wrong on [1-3] of 4 rows", tl.train("a ^ b")._repr_html_())
    assert cells(tl.catalogue(2)._repr_html_()) == ["neuronsentries", "01", "12", "21"]
    assert "No neuron computes f" in shown(tl.separable("a ^ b")._repr_html_())
    assert cells(tl.separable("a & b & c & d")._repr_html_())[1] == "fyes[a + b + c + d >= 4]"
    assert cells(tl.verify("a ^ b", "a | b")._repr_html_())[1] == "a=1, b=1f=0f=1"
    assert cells(tl.simulate("a ^ b", ["10"])._repr_html_()) == ["abf", "101"]
    table = tl.TruthTable.from_strings(["<b>"], {"&": "1-"})
    assert cells(table._repr_html_()) == ["<b>&", "01", "1-"]
    assert "The first 64 of 1,024 rows" in tl.table("a&b&c&d&e&g&h&i&j&k")._repr_html_()
    frame = tl.draw(hostile_network(), to="html")._repr_mimebundle_(include=None, exclude=None)["text/html"]
    assert frame.count("<") == 2 and 'sandbox="allow-scripts"' in frame
