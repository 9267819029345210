"""Write ONNX: a graph from a float32 (rows, inputs) tensor of 0 and 1 to a (rows, outputs) one.

Sums are worked out in the narrowest type that holds all of them exactly.
"""

from __future__ import annotations

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from threshlogic.extras import require
from threshlogic.formats.layers import greatest_sum, layered
from threshlogic.network.specification import Specification

_OPSET, _IR_VERSION = 13, 7


def write(specification: Specification) -> bytes:
    require("onnx", "onnx", "writing ONNX")
    from onnx import TensorProto, helper, numpy_helper

    network = specification.network
    layers, outputs = layered(network, "ONNX")
    bound = greatest_sum(network)
    exact = np.dtype(np.float32 if bound <= 1 << 24 else np.float64 if bound <= 1 << 53 else np.int64)
    exact_type = helper.np_dtype_to_tensor_dtype(exact)
    nodes: list[Any] = []
    constants: list[Any] = []

    def node(operator: str, *operands: str, name: str = "", **attributes: Any) -> str:
        name = name or f"{operator}_{len(nodes)}"
        nodes.append(helper.make_node(operator, operands, [name], **attributes))
        return name

    def constant(values: ArrayLike, dtype: Any) -> str:
        constants.append(numpy_helper.from_array(np.asarray(values, dtype), f"constant_{len(constants)}"))
        return str(constants[-1].name)

    def columns(tensor: str, chosen: list[int]) -> str:
        return node("Gather", tensor, constant(chosen, np.int64), axis=1)

    state = node("Cast", "inputs", to=exact_type)
    for kept, reads, weights, thresholds in layers:
        if len(thresholds):
            sums = node("MatMul", columns(state, reads), constant(weights, exact))
            fired = node("Cast", node("GreaterOrEqual", sums, constant(thresholds, exact)), to=exact_type)
            state = node("Concat", columns(state, kept), fired, axis=1) if kept else fired
        else:
            state = columns(state, kept)
    node("Cast", columns(state, outputs), name="outputs", to=TensorProto.FLOAT)
    ports = {"inputs": list(network.inputs), "outputs": list(network.outputs)}
    first, last = (
        helper.make_tensor_value_info(k, TensorProto.FLOAT, ["rows", len(v)]) for k, v in ports.items()
    )
    model = helper.make_model(
        helper.make_graph(nodes, "network", [first], [last], constants),
        producer_name="threshlogic",
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET)],
    )
    helper.set_model_props(model, {kind: json.dumps(names) for kind, names in ports.items()})
    return bytes(model.SerializeToString())
