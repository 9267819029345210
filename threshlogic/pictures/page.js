"use strict";
// Runs the network of the page. Sums are BigInt, and names reach the page only as textContent.

const network = JSON.parse(document.getElementById("network").textContent);
const whole = (text) => (text[0] === "-" ? -BigInt(text.slice(1)) : BigInt(text));
const neurons = network.neurons.map((n) => ({ ...n, weights: n.weights.map(whole), threshold: whole(n.threshold) }));
const FIRST_INPUT = 2;
const firstNeuron = FIRST_INPUT + network.inputs.length + network.delays.length;
// The table lists every value of the last few inputs, and holds the others.
const varied = Math.min(network.inputs.length, network.inputs.length > 6 ? 4 : 6);
const held = network.inputs.length - varied;
const EXACT_DIGITS = 20;

const byId = (id) => document.getElementById(id);
const initialState = () => network.delays.map(([, , initial]) => initial);
let inputs = network.inputs.map(() => 0);
let state = initialState();
let tick = 0;

function evaluate(row) {
  const values = [0, 1].concat(row, state);
  const sums = [];
  for (const { reads, weights, threshold } of neurons) {
    const sum = reads.reduce((total, signal, i) => (values[signal] ? total + weights[i] : total), 0n);
    sums.push(sum);
    values.push(sum >= threshold ? 1 : 0);
  }
  return { values, sums };
}

function numeral(value) {
  const sign = value < 0n ? "−" : "";
  const digits = String(value < 0n ? -value : value);
  if (digits.length <= EXACT_DIGITS) return sign + digits;
  return `≈${sign}${digits[0]}.${digits.slice(1, 4)}e${digits.length - 1}`;
}

function reading(neuron, sum) {
  if (!neuron.distance) return `Σ = ${numeral(sum)}`;
  const top = whole(neuron.distance.start) - sum * whole(neuron.distance.unit);
  const over = whole(neuron.distance.over);
  let [divisor, rest] = [over, top];
  while (rest) [divisor, rest] = [rest, divisor % rest];
  return `d² ${numeral(top / divisor)}${over === divisor ? "" : `/${numeral(over / divisor)}`}`;
}

function add(parent, kind, text = "") {
  const element = parent.appendChild(document.createElement(kind));
  element.textContent = text;
  return element;
}

function addPorts(id, kind, names) {
  return names.map((name) => {
    const port = add(byId(id), kind);
    port.className = "port";
    add(port, "bdi", name);
    port.append(" = ");
    add(port, "b");
    return port;
  });
}

const inputPorts = addPorts("inputs", "button", network.inputs);
const delayPorts = addPorts("delays", "span", network.delays.map(([name]) => name));
const outputPorts = addPorts("outputs", "span", network.outputs.map(([name]) => name));
const parts = [...document.querySelectorAll("svg [data-signal]")];
const body = document.querySelector("tbody");

function showPorts(ports, bits) {
  ports.forEach((port, i) => {
    port.classList.toggle("on", bits[i] === 1);
    port.lastChild.textContent = bits[i];
    if (port.tagName === "BUTTON") port.setAttribute("aria-pressed", bits[i] === 1);
  });
}

function showPicture({ values, sums }) {
  for (const part of parts) {
    const signal = Number(part.dataset.signal);
    const [value, sum] = [part.querySelector(".value"), part.querySelector(".sum")];
    part.classList.toggle("on", values[signal] === 1);
    if (value) value.textContent = values[signal];
    if (sum) sum.textContent = reading(neurons[signal - firstNeuron], sums[signal - firstNeuron]);
  }
}

const rowOf = (number) => inputs.map((bit, i) => (i < held ? bit : (number >> (inputs.length - 1 - i)) & 1));
const currentRow = () => inputs.slice(held).reduce((number, bit) => 2 * number + bit, 0);

function addCells(line, kind, left, right) {
  [...left, ...right].forEach((text, i) => add(line, kind, text).classList.toggle("first", i === left.length));
}

function showTable() {
  body.replaceChildren();
  for (let number = 0; number < 2 ** varied; number++) {
    const row = rowOf(number);
    const { values } = evaluate(row);
    const line = add(body, "tr");
    addCells(line, "td", row.slice(held), network.outputs.map(([, signal]) => values[signal]));
    if (number === currentRow()) line.setAttribute("aria-current", "true");
    line.addEventListener("click", () => show(row));
  }
}

function show(row) {
  inputs = row;
  const result = evaluate(inputs);
  showPorts(inputPorts, inputs);
  showPorts(delayPorts, state);
  showPorts(outputPorts, network.outputs.map(([, signal]) => result.values[signal]));
  showPicture(result);
  showTable();
  byId("clock").textContent = `tick ${tick}`;
}

const flip = (position) => show(inputs.map((bit, i) => (i === position ? 1 - bit : bit)));

inputPorts.forEach((port, position) => port.addEventListener("click", () => flip(position)));
for (const node of document.querySelectorAll("svg .input")) {
  node.addEventListener("click", () => flip(node.dataset.signal - FIRST_INPUT));
}
byId("rows").addEventListener("keydown", (event) => {
  const last = 2 ** varied - 1;
  const number = { ArrowUp: currentRow() - 1, ArrowDown: currentRow() + 1, Home: 0, End: last }[event.key];
  if (number === undefined) return;
  event.preventDefault();
  show(rowOf(Math.max(0, Math.min(number, last))));
  body.querySelector("[aria-current]").scrollIntoView({ block: "nearest" });
});
byId("tick").addEventListener("click", () => {
  const { values } = evaluate(inputs);
  [state, tick] = [network.delays.map(([, source]) => values[source]), tick + 1];
  show(inputs);
});
byId("reset").addEventListener("click", () => {
  [state, tick] = [initialState(), 0];
  show(inputs);
});

byId("time").hidden = byId("state").hidden = network.delays.length === 0;
const fixed = [held && "the other inputs", network.delays.length && "the delays"].filter(Boolean);
const caption = document.querySelector("caption");
caption.textContent = `With ${fixed.join(" and ")} as they are now`;
caption.hidden = fixed.length === 0;
const header = add(document.querySelector("thead"), "tr");
addCells(header, "th", network.inputs.slice(held), network.outputs.map(([name]) => name));
// Firing spreads a column at a time, and crosses even a deep network within a second or so.
const columns = parts.reduce((most, part) => Math.max(most, part.style.getPropertyValue("--column")), 1);
document.body.style.setProperty("--step", `${Math.min(0.2, 1.2 / columns)}s`);
show(inputs);
