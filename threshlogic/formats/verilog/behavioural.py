"""Behavioural Verilog, through Yosys and its BLIF.

Yosys ends its process on any error, so it gets one of its own. It is not asked to optimise, since
it would then choose values for whatever the source leaves undefined.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from threshlogic.errors import InputError
from threshlogic.extras import require
from threshlogic.formats import blif
from threshlogic.formats.options import ReadOptions
from threshlogic.formats.verilog.tokens import IDENTIFIER, without_comments
from threshlogic.logic.names import listing
from threshlogic.network.specification import Specification

MAX_SECONDS = 600  # a loop in the source may never end

_RUNNER = """
import sys
from pyosys import libyosys
design = libyosys.Design()
for command in sys.argv[1:]:
    libyosys.run_pass(command, design)
"""
_UNDEFINED = re.compile(r"'[sS]?[bodhBODH]?\s*+[0-9a-fA-F_?]*+[xzXZ]|`include|\b(?:buf|not)if[01]\b")


def synthesise(text: str, origin: str, options: ReadOptions, reason: str) -> Specification:
    """`reason` says where and why the text is not structural."""
    require("pyosys", "verilog", f"{reason}. Behavioural Verilog")
    top = options.get("top")
    if top is not None and not IDENTIFIER.fullmatch(top):
        raise InputError(f"--top must be a plain Verilog name, got {top!r}")
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "source.v"), Path(folder, "result.blif")
        source.write_text(text, encoding="utf-8")
        has_undefined = bool(_UNDEFINED.search(without_comments(text)))
        log = _run(_script(source, result, top, origin, has_undefined), source, origin)
        netlist = result.read_bytes()
    roots = re.search(r"^\d+ modules:\n((?:  .*\n)+)", log, re.MULTILINE)
    if top is None and roots and len(names := roots[1].split()) > 1:
        raise InputError(f"{origin}: any of {listing(names)} could be the top module; choose one with --top")
    try:
        specification = blif.read(netlist, origin, options)
    except InputError as error:  # its line is one of the BLIF, which the user never sees
        raise InputError(re.sub(rf"^{re.escape(origin)}:\d+", lambda _: origin, str(error))) from None
    for name in sorted({*specification.inputs} & {*specification.outputs}):
        raise InputError(f"{origin}: {name} is an inout port, which a network cannot have")
    return specification


def _script(source: Path, result: Path, top: str | None, origin: str, has_undefined: bool) -> list[str]:
    return [
        'logger -werror "out of bounds"',
        f'read_verilog -icells {"" if origin.lower().endswith(".v") else "-sv"} "{source}"',
        "ls * */c:* %M %d",  # the modules that no other uses
        f"hierarchy -check -top {top}" if top else "hierarchy -check -auto-top",
        "proc -norom",
        "flatten",
        "check -assert",
        "opt_muxtree",
        # Yosys puts x on branches that cannot be taken. If the source has no x, all are of that kind.
        "opt_expr -keepdc" if has_undefined else "opt_expr -keepdc -mux_undef",
        "memory_collect",
        "memory_map",
        "techmap",
        "opt_clean",
        "rename -enumerate",  # Yosys's own names hold the path of our temporary folder
        f'write_blif "{result}"',
    ]


def _run(script: list[str], source: Path, origin: str) -> str:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _RUNNER, *script],
            cwd=Path(origin).parent,  # where the source's includes are
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=MAX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"{origin}: Yosys did not finish within {MAX_SECONDS} seconds") from None
    log = done.stdout.decode(errors="replace").replace(os.fspath(source), origin)
    if done.returncode:
        raise InputError(_complaint(log, origin))
    return log


def _complaint(log: str, origin: str) -> str:
    problem = re.search(r"Warning: (.*(?:\n {4}.*){0,4})", log.rpartition("Executing CHECK pass")[2])
    if problem and "'check -assert'" in log:
        return f"{origin}: " + " ".join(problem[1].replace("\\", "").split())
    errors = [row.replace("ERROR: ", "") for row in log.splitlines() if "ERROR: " in row]
    return errors[0] if errors else f"{origin}: Yosys stopped without saying why"
