"""The page and the pictures in headless Chromium, against the library's own evaluation."""

import itertools
import random

import numpy as np
import pytest
from helpers import random_network, tool
from picture_helpers import ADDER, counter, heavy_network, hostile_network

import threshlogic as tl
from threshlogic.pictures.svg import visible

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
STATE = """() => {
  const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
  const bits = (id) => all(`#${id} b`, (b) => Number(b.textContent));
  return {
    inputs: bits("inputs"), outputs: bits("outputs"), delays: bits("delays"),
    firing: all("svg .node.on", (node) => Number(node.dataset.signal)).sort((a, b) => a - b),
    sums: Object.fromEntries(all("svg .sum", (sum) => [sum.parentNode.dataset.signal, sum.textContent])),
    table: all("tbody tr", (row) => row.textContent),
    current: all("tr[aria-current]", (row) => row.textContent),
  };
}"""
# Labels that meet, labels outside the picture, and wires through a label that does not stand on them.
CLASHES = """() => {
  const texts = [...document.querySelectorAll("svg text")].map((text) => [text, text.getBBox()]);
  const meet = (a, b) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  const { width, height } = document.querySelector("svg").viewBox.baseVal;
  const points = [...document.querySelectorAll("svg .wire")].flatMap((wire) =>
    Array.from({ length: 16 }, (_, i) => [wire, wire.getPointAtLength(i * wire.getTotalLength() / 15)]));
  const hidden = (wire, text) =>
    wire.parentNode === text.parentNode || text.getAttribute("font-size") === "14";
  return texts.filter(([text, box], i) =>
    box.x < 0 || box.y < 0 || box.x + box.width > width || box.y + box.height > height ||
    texts.slice(0, i).some(([, other]) => meet(box, other)) ||
    points.some(([wire, { x, y }]) => !hidden(wire, text) && meet(box, { x, y, width: 0, height: 0 }))
  ).map(([text]) => text.textContent);
}"""


@pytest.fixture(scope="module")
def tab():
    from playwright.sync_api import sync_playwright

    chromium = tool("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser.new_context(offline=True, reduced_motion="reduce").new_page()
        browser.close()


@pytest.fixture
def opened(tab, tmp_path):
    """Opens a source's page. Afterwards nothing else was asked for, and nothing went wrong."""
    path, requests, faults = tmp_path / "page.html", [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "pageerror": lambda error: faults.append(error.message),
        "console": lambda message: faults.append(message.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_page(source, **options):
        tl.draw(source, path, **options)
        tab.goto(path.as_uri())
        return tab

    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (set(requests), faults) == ({path.as_uri()}, [])


def every_row(page, network):
    """Step through the table by keyboard, checking each state. Returns the states."""
    rows = list(itertools.product((0, 1), repeat=len(network.inputs)))
    outputs = network.evaluate_batch(rows).tolist()
    table, states = ["".join(map(str, [*row, *values])) for row, values in zip(rows, outputs)], []
    page.focus("#rows")
    for row, values, line in zip(rows, outputs, table):
        states.append(state := page.evaluate(STATE))
        assert (state["inputs"], state["outputs"]) == (list(row), values)
        assert (state["table"], state["current"]) == (table, [line])
        page.keyboard.press("ArrowDown")
    return zip(rows, states)


def test_hostile_names_stay_text_and_every_sum_is_right(opened):
    network = hostile_network()
    page = opened(network)
    assert page.evaluate("[window.injected ?? 0, document.images.length, document.scripts.length]") == [
        0,
        0,
        2,
    ]
    names = [visible(name) for name in (*network.inputs, *network.outputs)]
    assert page.locator("bdi").all_text_contents() == page.locator("th").all_text_contents() == names
    for row, state in every_row(page, network):
        values = [0, 1, *row]
        for signal, neuron in enumerate(network.neurons, network.first_neuron):
            total = sum(weight * values[fanin] for fanin, weight in zip(neuron.fanins, neuron.weights))
            assert state["sums"][str(signal)] == f"Σ = {total}".replace("-", "−")
            values.append(neuron.fires(values))
        assert [s for s in state["firing"] if s > 1] == [s for s, on in enumerate(values) if on and s > 1]
    assert page.evaluate(CLASHES) == []


def test_weights_beyond_doubles(opened):
    states = dict(every_row(opened(heavy_network()), heavy_network()))
    assert states[1, 0, 0]["sums"] == {"5": "Σ = 9007199254740992", "6": "Σ = ≈1.000e5000"}
    assert states[1, 1, 0]["sums"] == {"5": "Σ = 9007199254740993", "6": "Σ = 0"}


@pytest.mark.parametrize("kind", ["sigma-pi", "radial"])
def test_other_neurons(opened, kind):
    network = tl.compile(ADDER, neuron=kind).network
    page = opened(network)
    for row, state in every_row(page, network):
        if kind == "radial":
            first = network.neurons[0]
            distance = sum((row[fanin - 2] - c) ** 2 for fanin, c in zip(first.fanins, first.centre))
            assert state["sums"]["5"] == f"d² {distance}"
    assert page.evaluate(CLASHES) == []


def test_keyboard_and_mouse(opened):
    page = opened("f = a & !b")
    for key, inputs in (("Tab", [0, 0]), ("Space", [1, 0]), ("Tab", [1, 0]), ("Enter", [1, 1])):
        page.keyboard.press(key)
        assert page.evaluate(STATE)["inputs"] == inputs
    assert page.get_by_role("button", pressed=True).count() == 2
    page.keyboard.press("Tab")
    page.keyboard.press("Home")
    page.click("svg .input[data-signal='2']")
    assert page.evaluate(STATE)["current"] == ["101"]
    page.click("tbody tr:nth-child(2)")
    assert page.evaluate(STATE)["current"] == ["010"]


def test_ticks(opened):
    page, rows = opened(counter()), [[1], [1], [0], [1], [1], [1]]
    expected = tl.simulate(counter(), np.array(rows))
    for row, outputs, delays in zip(rows, expected.values.tolist(), expected.states.tolist()):
        if page.evaluate(STATE)["inputs"] != row:
            page.press("#inputs button", "Space")
        state = page.evaluate(STATE)
        assert (state["outputs"], state["delays"]) == (outputs, delays)
        page.press("#tick", "Enter")
    page.press("#reset", "Enter")
    assert page.evaluate(STATE)["delays"] == [0, 1, 0]
    assert page.evaluate(CLASHES) == []


def test_a_large_network_runs_behind_its_summary(opened):
    network = random_network(random.Random(1), inputs=12, neurons=300, outputs=20)
    page = opened(network)
    for position in (0, 5, 11):
        page.locator("#inputs button").nth(position).press("Space")
    state = page.evaluate(STATE)
    assert state["inputs"] == [int(position in (0, 5, 11)) for position in range(12)]
    assert [state["outputs"]] == network.evaluate_batch([state["inputs"]]).tolist()
    assert len(state["table"]) == 16 and page.evaluate(CLASHES) == []


def test_no_label_is_covered(tab):
    tangle = random_network(random.Random(2), inputs=6, neurons=20, outputs=5, weight=3000)
    for drawing in (tl.draw(tangle), tl.draw(heavy_network()), tl.draw(ADDER, view="cube")):
        tab.set_content(drawing.data.decode())
        assert tab.evaluate(CLASHES) == []
    tab.set_content('<svg viewBox="0 0 99 99"><text y="20">one</text><text x="5" y="25">two</text></svg>')
    assert tab.evaluate(CLASHES) == ["two"]
