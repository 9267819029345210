"""HTML for Jupyter. A picture is an image of its own, which notebook viewers leave as it is."""

from __future__ import annotations

import base64
import html
from collections.abc import Mapping, Sequence

import numpy as np

from threshlogic.logic.bits import Bits, rows_of
from threshlogic.logic.table import CubeTable, TruthTable
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron
from threshlogic.network.specification import Specification
from threshlogic.network.variants import Variant, VariantNetwork
from threshlogic.pictures.scene import Scene
from threshlogic.pictures.svg import escaped, shortened, tag
from threshlogic.pictures.views import picture

MOST_ROWS = 64
_MOST_COLUMNS = 32  # on each side
_SYMBOLS = "01- "
_DIVIDER = "border-left: 2px solid #8888"


def paragraph(words: str) -> str:
    return f"<p>{escaped(words)}</p>"


def image(svg: str, description: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return tag("img", src=source, alt=description)


def network_svg(network: Network | VariantNetwork) -> str:
    variant = network if isinstance(network, VariantNetwork) else None
    lowered = network.lowered if isinstance(network, VariantNetwork) else network
    return picture(Scene.of(Specification(lowered, variant=variant)))


def frame(page: str) -> str:
    """A page that runs apart from the notebook."""
    style = "width: 100%; height: 560px; border: 0; resize: vertical"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def result_html(network: Network | VariantNetwork | None, remark: str | None, optimal: bool) -> str:
    """The network that `compile` or `search` found, if any, with its figures and what is proved."""
    if network is None:
        return paragraph(remark or "no network was found")
    neurons, depth, *_ = network.metrics
    figures = f"{neurons:,} neuron{'s' * (neurons != 1)}, depth {depth}{', optimal' * optimal}"
    return image(network_svg(network), figures) + paragraph("; ".join(filter(None, [figures, remark])))


def front_html(networks: Sequence[Network], stopped: str | None) -> str:
    """The best trade-offs that `pareto` found."""
    shown = [result_html(each, f"largest weight {each.metrics.max_weight}", False) for each in networks]
    end = f"There may be others: {stopped}" if stopped else "No other network beats these."
    return "".join(shown) + paragraph(end if networks or stopped else "No network is within the limits.")


def counts_html(counts: Mapping[int, int], total: int) -> str:
    """How many of a catalogue's entries need each number of neurons."""
    lines = [[str(neurons), f"{count:,}"] for neurons, count in counts.items()]
    done = f"{sum(counts.values()):,} of {total:,} are proved smallest"
    return _table(["neurons", "entries"], lines, len(lines)) + paragraph(done)


def answers_html(
    inputs: Sequence[str], answers: Sequence[tuple[str, str, Neuron | Variant | None, Sequence[str]]]
) -> str:
    """What `separable` found for each output: its name, verdict, neuron and what was proved."""
    names = ["0", "1", *inputs]
    lines = [
        (name, verdict, f"[{neuron.inequality(names)}]" if neuron else "; ".join(proved))
        for name, verdict, neuron, proved in answers[:MOST_ROWS]
    ]
    return _table(("output", "separable", "neuron or proof"), lines, len(answers))


def verdict_html(verdict: str, reason: str | None, differences: Sequence[Sequence[Mapping[str, int]]]) -> str:
    """The answer of `verify`. A difference is a row's inputs, and the outputs of each side."""
    lines = [
        [", ".join(f"{name}={value}" for name, value in part.items()) for part in difference]
        for difference in differences[:MOST_ROWS]
    ]
    listed = _table(("inputs", "first", "second"), lines, len(differences)) if lines else ""
    return paragraph(f"{verdict}: {reason}" if reason else verdict) + listed


def _table(header: Sequence[str], lines: Sequence[Sequence[str]], rows: int, divider: int = -1) -> str:
    """The first of so many rows, with a rule before one column."""

    def line(kind: str, cells: Sequence[str]) -> str:
        starts = (
            f'<{kind} style="{_DIVIDER}">' if at == divider else f"<{kind}>" for at in range(len(cells))
        )
        return f"<tr>{''.join(f'{start}{escaped(cell)}</{kind}>' for start, cell in zip(starts, cells))}</tr>"

    body = "".join(line("td", cells) for cells in lines)
    more = paragraph(f"The first {len(lines)} of {rows:,} rows") if rows > len(lines) else ""
    return f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>{more}"


def rows_html(inputs: Sequence[str], outputs: Sequence[str], left: Bits, right: Bits, rows: int) -> str:
    """The first of so many rows, given their (rows, inputs) and (rows, outputs) values."""

    def cut(cells: Sequence[str]) -> list[str]:
        return [*map(shortened, cells[:_MOST_COLUMNS]), *["…"] * (len(cells) > _MOST_COLUMNS)]

    pairs = zip(*(side[:MOST_ROWS, : _MOST_COLUMNS + 1].tolist() for side in (left, right)))
    lines = [[cell for side in pair for cell in cut([_SYMBOLS[value] for value in side])] for pair in pairs]
    return _table(cut(inputs) + cut(outputs), lines, rows, divider=len(cut(inputs)))


def table_html(table: TruthTable | CubeTable) -> str:
    if isinstance(table, CubeTable):
        listed = rows_html(table.inputs, table.outputs, table.cubes, table.values, len(table.cubes))
        return listed + paragraph(f"Elsewhere: {_SYMBOLS[table.default]}")
    rows = table.values.shape[1]
    first = rows_of(np.arange(min(rows, MOST_ROWS)), len(table.inputs))
    return rows_html(table.inputs, table.outputs, first, table.values.T, rows)
