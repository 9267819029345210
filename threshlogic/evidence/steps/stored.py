"""A stepwise proof as a whole: how it is stored in a proof folder, and rechecked from there."""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np

from threshlogic.errors import ProofError
from threshlogic.evidence.folder import Item, ProofWriter, file_in, read_network, read_text
from threshlogic.evidence.steps.flat import Flat
from threshlogic.evidence.steps.local import LocalStage
from threshlogic.evidence.steps.retuning import RetuningStage
from threshlogic.evidence.steps.structure import StructuralStage
from threshlogic.evidence.steps.sums import Block, Cone, Identity, SumStage
from threshlogic.network.network import Network
from threshlogic.network.neuron import Neuron


class Stage(Protocol):
    """A dataclass whose fields are arrays of integers, or else integers in tuples and lists."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def apply(self, flat: Flat) -> Flat: ...


_STAGES: dict[str, Any] = {
    kind.__name__: kind for kind in (LocalStage, RetuningStage, StructuralStage, SumStage)
}
_TUPLES: dict[str, Any] = {kind.__name__: kind for kind in (Neuron, Block, Cone, Identity)}


@dataclass(frozen=True, eq=False)
class Steps:
    start: Network
    stages: Sequence[Stage]
    end: Network

    def check(self) -> None:
        if self.start.delays:
            raise ProofError("a stepwise proof is about networks with no delays")
        flat = Flat.of(self.start)
        for stage in self.stages:
            flat = stage.apply(flat)
        reached, end = flat.network(self.start), self.end
        if (reached.inputs, reached.neurons, reached.outputs, ()) != (
            end.inputs,
            end.neurons,
            end.outputs,
            end.delays,
        ):
            raise ProofError("the steps do not lead to the network that the proof names")

    def store(self, writer: ProofWriter) -> None:
        arrays: dict[str, Any] = {}
        stages = [
            {"stage": type(stage).__name__}
            | {f.name: _encoded(getattr(stage, f.name), arrays) for f in fields(stage)}
            for stage in self.stages
        ]
        packed = io.BytesIO()
        np.savez_compressed(packed, **arrays)
        writer.add_item(
            "stepwise",
            start=writer.name_of(self.start) or writer.add_network("start", self.start),
            end=writer.add_network("result", self.end),
            stages=writer.add_file("stages.json", json.dumps(stages)),
            arrays=writer.add_file("stages.npz", packed.getvalue()),
        )


def recheck(item: Item, folder: Path) -> str:
    try:
        with np.load(file_in(folder, item["arrays"])) as arrays:
            stages = [
                _STAGES[stage.pop("stage")](
                    **{name: _decoded(value, arrays) for name, value in stage.items()}
                )
                for stage in json.loads(read_text(folder, item["stages"]))
            ]
    except (EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ProofError(f"{item['arrays']} is damaged: {error}") from None
    Steps(read_network(folder, item["start"]), stages, read_network(folder, item["end"])).check()
    return f"{item['start']} and {item['end']} are equivalent, by {len(stages)} checked stages"


def _encoded(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name := f"array{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, int) or value is None:
        return value
    parts = [part if type(part) is int else _encoded(part, arrays) for part in value]
    return {type(value).__name__: parts} if hasattr(value, "_fields") else parts


def _decoded(value: Any, arrays: Any) -> Any:
    if isinstance(value, int) or value is None:
        return value
    if isinstance(value, list):
        return tuple([part if type(part) is int else _decoded(part, arrays) for part in value])
    [(kind, content)] = value.items()
    return arrays[content] if kind == "array" else _TUPLES[kind](*_decoded(content, arrays))
