"""The one table of formats. A format's module is imported only when it is used.

A reader is `read(data, origin, options) -> Specification`, where `origin` names the file in
messages. A writer is `write(specification) -> bytes`.
"""

from __future__ import annotations

import re
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple, cast

from threshlogic.errors import InputError

if TYPE_CHECKING:
    from threshlogic.formats.options import ReadOptions
    from threshlogic.network.specification import Specification

_COMMENTS = rb"(?:\s|#.*+)*+"
_BLIF = _COMMENTS + rb"\.(?:model|inputs|outputs)\s"
_TH = rb"(?s:.*?)^[ \t]*\.threshold\s"
_KISS = _COMMENTS + rb"(?:\.\w+\b.*+" + _COMMENTS + rb")*?\.(?:start_kiss|s|r)\s"
_PLA = _COMMENTS + rb"\.(?:i|o|type|ilb|ob|mv)\s"
_BENCH = _COMMENTS + rb"(?i:INPUT|OUTPUT)[ \t]*\([^(),\r\n]*\)[ \t]*(?:#|\r|$)"
_VERILOG = rb"(?:\s|//.*+|`.*+|(?s:/\*.*?\*/|\(\*.*?\*\)))*+module\s+[^\s(;]+\s*[(;#]"


class Format(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    module: str
    reader: str | None = "read"
    writer: str | None = "write"
    header: bytes | None = None  # a pattern that only this format's files start with
    netlist: bool = True  # it holds gates, so `load` applies the options that choose its ports
    dont_cares: bool = False  # its writer keeps them
    names: bool = True  # it holds the names of ports
    variants: bool = False  # it holds sigma-pi and radial neurons; the others get them lowered
    physical: bool = False  # its writer keeps physical thresholds
    needs: tuple[str, ...] = ()  # the packages that its writer takes from the extra of the same name

    def read(self, data: bytes, origin: str, options: ReadOptions) -> Specification:
        if self.reader is None:
            raise InputError(f"{origin}: {self.name} can be written, but not read")
        reader = getattr(import_module(f"threshlogic.formats.{self.module}"), self.reader)
        return cast("Specification", reader(data, origin, options))

    def write(self, specification: Specification) -> bytes:
        assert self.writer is not None
        writer = getattr(import_module(f"threshlogic.formats.{self.module}"), self.writer)
        try:
            return cast(bytes, writer(specification))
        except UnicodeEncodeError:
            raise InputError(f"{self.name} cannot hold a name that is not valid Unicode") from None


FORMATS = (
    Format(
        "json",
        (".json",),
        "native",
        header=rb'\s*\{\s*"\w+"\s*:',
        dont_cares=True,
        variants=True,
        physical=True,
    ),
    Format("aig", (".aig",), "aiger", header=rb"aig \d+ \d+ \d"),
    Format("aag", (".aag",), "aiger", writer="write_ascii", header=rb"aag \d+ \d+ \d"),
    Format("npz", (".npz",), "npz", header=rb"PK\x03\x04(?s:.{26})[^\0]{1,200}\.npy"),
    Format("th", (".th",), "th", header=_TH),
    Format("kiss2", (".kiss2", ".kiss"), "kiss", writer=None, header=_KISS),
    Format("blif", (".blif", ".eblif"), "blif", header=_BLIF, dont_cares=True),
    Format("bench", (".bench",), "bench", writer=None, header=_BENCH),
    Format("verilog", (".v", ".sv"), "verilog", header=_VERILOG),
    Format("onnx", (".onnx",), "onnx", reader=None, needs=("onnx",)),
    Format("graphml", (".graphml",), "graphml", reader=None, physical=True),
    Format("dot", (".dot", ".gv"), "dot", reader=None),
    Format("svg", (".svg",), "picture", reader=None, variants=True),
    Format("png", (".png",), "picture", None, "write_png", variants=True, needs=("resvg_py", "ttf_opensans")),
    Format("html", (".html", ".htm"), "picture", reader=None, writer="write_html", variants=True),
    Format("pla", (".pla",), "tables.pla", header=_PLA, netlist=False, dont_cares=True),
    Format("truth", (".truth",), "tables.truth", netlist=False, dont_cares=True, names=False),
    Format("csv", (".csv",), "tables.delimited", netlist=False, dont_cares=True),
    Format("tsv", (".tsv",), "tables.delimited", writer="write_tsv", netlist=False, dont_cares=True),
    Format("markdown", (".md", ".markdown"), "tables.boxes", netlist=False, dont_cares=True),
    Format("eqn", (".eqn",), "expressions", writer=None, netlist=False),
    Format("text", (".txt",), "tables.plain", writer=None, netlist=False),
)


def by_name(name: str) -> Format:
    """The format with this name or extension."""
    for form in FORMATS:
        if name.lower() == form.name or f".{name.lower().lstrip('.')}" in form.extensions:
            return form
    raise InputError(f"no format is named {name!r}; there are {', '.join(form.name for form in FORMATS)}")


def by_extension(path: str) -> Format | None:
    suffix = PurePath(path).suffix.lower()
    return next((form for form in FORMATS if suffix in form.extensions), None)


def recognise(path: str, data: bytes) -> Format:
    """The format by a telling extension, else by an unmistakable header, else plain text."""
    text = by_name("text")
    form = by_extension(path) or text
    if form is not text:
        return form
    start = data[: 1 << 20].removeprefix(b"\xef\xbb\xbf")
    return next((f for f in FORMATS if f.header and re.match(f.header, start, re.MULTILINE)), text)
