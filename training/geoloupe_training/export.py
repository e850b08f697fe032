"""Writes a net as ONNX opset 17, with large kernels stored as int8."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from .network import Network
from .quantise import HIGHEST_FACTOR, quantise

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
    _multiply_as_integers(model.graph)
    _shrink(model.graph)
    onnx.checker.check_model(model)
    onnx.save(model, path)


def _is_worth_quantising(tensor: onnx.TensorProto) -> bool:
    is_float = tensor.data_type == onnx.TensorProto.FLOAT
    return bool(is_float and np.prod(tensor.dims) >= SMALLEST_QUANTISED)


def _multiply_as_integers(graph: onnx.GraphProto) -> None:
    """Large linear layers then stay int8 in the app's memory, and load faster."""
    large = {t.name: t for t in graph.initializer if _is_worth_quantising(t)}
    matrices, nodes = {}, []
    for node in graph.node:
        if node.op_type == "Transpose" and node.input[0] in large:
            matrices[node.output[0]] = large[node.input[0]]
        elif node.op_type == "MatMul" and (matrix := matrices.get(node.input[1])):
            levels, scales = quantise(numpy_helper.to_array(matrix), HIGHEST_FACTOR)
            names = [f"{matrix.name}.int8", f"{matrix.name}.scale"]
            graph.initializer.extend(map(numpy_helper.from_array, (levels.T, scales), names))
            graph.initializer.remove(matrix)
            nodes += _integer_product(node.input[0], matrix.name, node.output[0])
        else:
            nodes.append(node)
    graph.ClearField("node")
    graph.node.extend(nodes)


def _integer_product(features: str, matrix: str, output: str) -> list[onnx.NodeProto]:
    """The pattern that `rten` fuses into one step."""
    levels, step, zero, sums, floats, scale = (
        f"{output}.{part}" for part in ("levels", "step", "zero", "sums", "floats", "scale")
    )
    return [
        helper.make_node("DynamicQuantizeLinear", [features], [levels, step, zero]),
        helper.make_node("MatMulInteger", [levels, f"{matrix}.int8", zero], [sums]),
        helper.make_node("Cast", [sums], [floats], to=onnx.TensorProto.FLOAT),
        helper.make_node("Mul", [step, f"{matrix}.scale"], [scale]),
        helper.make_node("Mul", [floats, scale], [output]),
    ]


def _shrink(graph: onnx.GraphProto) -> None:
    for tensor in list(filter(_is_worth_quantising, graph.initializer)):
        names = [f"{tensor.name}.int8", f"{tensor.name}.scale"]
        parts = quantise(numpy_helper.to_array(tensor))
        graph.initializer.extend(map(numpy_helper.from_array, parts, names))
        graph.node.insert(0, helper.make_node("DequantizeLinear", names, [tensor.name], axis=0))
        graph.initializer.remove(tensor)
