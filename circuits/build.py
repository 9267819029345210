"""Make the networks of this folder again, and the index in its README: python circuits/build.py [NAME…]"""

import re
import sys
from pathlib import Path

import threshlogic as tl
from threshlogic.constructions.turing import turing_equations
from threshlogic.network.composition import restore_delays

HERE = Path(__file__).parent
BUSY_BEAVER = "1RB1LB_1LA0LC_1RH1LD_1RD0RA", 14, 10
SEARCH_INPUTS, SEARCH_SECONDS = 9, 20


def row(source):
    """Compile a source, let exact search improve or prove the result, and save it."""
    specification = tl.load(source)
    result = tl.compile(specification, effort="high", jobs=1)
    network, optimal, tick = result.network, result.optimal, specification.without_delays()
    if not optimal and len(tick.inputs) <= SEARCH_INPUTS:
        found = tl.search(tick, time_limit=SEARCH_SECONDS, jobs=1)
        if found.network.metrics[:2] < network.metrics[:2]:
            network = restore_delays(found.network, network.delays)
        optimal = found.optimal
    target = f"networks/{source.stem}.json"
    tl.save(network, HERE / target)
    cells = [
        f"[{source.stem}]({source.name})",
        source.read_text("utf-8").partition("\n")[0].removeprefix("# "),
        f"[{network.metrics.neurons}]({target})",
        network.metrics.depth,
        len(network.delays) or "",
        "yes" if optimal else "not proved",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main(names):
    title = f"# The four-state busy beaver, from the rule table {BUSY_BEAVER[0]}\n"
    (HERE / "busy_beaver.eqn").write_text(title + turing_equations(*BUSY_BEAVER), "utf-8")
    index = HERE / "README.md"
    for line in index.read_text("utf-8").splitlines():
        if (match := re.match(r"\| \[(\w+)\]\((.+?)\)", line)) and (not names or match[1] in names):
            print(new := row(HERE / match[2]), flush=True)
            index.write_text(index.read_text("utf-8").replace(line, new), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
