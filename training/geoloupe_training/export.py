"""Writes a net as ONNX opset 17, with large kernels stored as int8."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from .network import Network
from .quantise import quantise

OPSET = 17
SMALLEST_QUANTISED = 50_000
"""Smaller kernels stay float32: they cost few bytes, and the early ones are the most sensitive."""


def export(network: Network, path: Path) -> None:
    heads = network.spec.heads
    axes = {"image": {2: "height", 3: "width"}}
    for head in heads:
        axes[head.category] = {2: f"{head.category}_rows", 3: f"{head.category}_columns"}
    traced = io.BytesIO()
    torch.onnx.export(
        network.eval().to(memory_format=torch.contiguous_format),
        (torch.zeros(1, 3, 64, 64),),
        traced,
        input_names=["image"],
        output_names=[head.category for head in heads],
        dynamic_axes=axes,
        opset_version=OPSET,
        do_constant_folding=network.is_folded,
        dynamo=False,
    )
    model = onnx.load_from_string(traced.getvalue())
    _shrink(model.graph)
    onnx.checker.check_model(model)
    onnx.save(model, path)


def _shrink(graph: onnx.GraphProto) -> None:
    for tensor in list(graph.initializer):
        if np.prod(tensor.dims) < SMALLEST_QUANTISED:
            continue
        names = [f"{tensor.name}.int8", f"{tensor.name}.scale"]
        parts = quantise(numpy_helper.to_array(tensor))
        graph.initializer.extend(map(numpy_helper.from_array, parts, names))
        graph.node.insert(0, helper.make_node("DequantizeLinear", names, [tensor.name], axis=0))
        graph.initializer.remove(tensor)
