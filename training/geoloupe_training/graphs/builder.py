"""Builds an ONNX graph. Its weights may be external data."""

import math
from collections.abc import Sequence

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

OPSET = 17
IR_VERSION = 8

Shape = tuple[int, ...]


def external(
    name: str, shape: Shape, kind: int = TensorProto.FLOAT, *, file: str = "", offset: int = 0
) -> TensorProto:
    """A reference to a tensor's bytes. Without `file`, it has one to itself: `NAME.data`."""
    length = math.prod(shape) * helper.tensor_dtype_to_np_dtype(kind).itemsize
    tensor = TensorProto(name=name, dims=shape, data_type=kind)
    tensor.data_location = TensorProto.EXTERNAL
    place = {"location": file or f"{name}.data", "offset": offset, "length": length}
    for key, value in place.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def bicubic(source: int, target: int) -> NDArray[np.float64]:
    """The matrix that resamples `source` values to `target`, as PyTorch's bicubic mode does."""
    a = -0.75
    matrix = np.zeros((target, source))
    for row in range(target):
        centre = (row + 0.5) * source / target - 0.5
        for tap in range(math.floor(centre) - 1, math.floor(centre) + 3):
            d = abs(tap - centre)
            weight = ((a + 2) * d - (a + 3)) * d * d + 1 if d <= 1 else a * (d - 1) * (d - 2) ** 2
            matrix[row, min(max(tap, 0), source - 1)] += weight
    return matrix


class Graph:
    """Collects nodes and initializers. Each method returns the name of the value it adds."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: dict[str, TensorProto] = {}

    def op(self, kind: str, *inputs: str, output: str = "", **attributes: object) -> str:
        output = output or f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], name=output, **attributes))
        return output

    def constant(self, tensor: TensorProto) -> str:
        self.initializers[tensor.name] = tensor
        return str(tensor.name)

    def floats(self, name: str, values: object) -> str:
        return self.constant(numpy_helper.from_array(np.array(values, np.float32), name))

    def number(self, value: float) -> str:
        return self.floats(f"number{value}", value)

    def integer(self, value: int) -> str:
        return self.constant(numpy_helper.from_array(np.array(value, np.int64), f"integer{value}"))

    def integers(self, *values: int) -> str:
        name = f"integers{list(values)}"
        return self.constant(numpy_helper.from_array(np.array(values, np.int64), name))

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, self.integers(*shape))

    def slice(self, x: str, start: int, end: int, axis: int) -> str:
        return self.op("Slice", x, self.integers(start), self.integers(end), self.integers(axis))

    def gelu(self, x: str) -> str:
        """Spelled as PyTorch exports it, so that runtimes fuse it."""
        erf = self.op("Erf", self.op("Div", x, self.floats("root_two", math.sqrt(2))))
        x = self.op("Mul", x, self.op("Add", erf, self.floats("one", 1)))
        return self.op("Mul", x, self.floats("half", 0.5))

    def as_bytes(self, x: str, name: str) -> list[str]:
        """Bytes, their step and their zero, whose names start with `name`."""
        outputs = [f"{name}_{part}" for part in ("bytes", "step", "zero")]
        self.nodes.append(helper.make_node("DynamicQuantizeLinear", [x], outputs))
        return outputs

    def integer_product(self, bytes_: str, zero: str, matrix: str) -> str:
        """As floats, not yet scaled. `rten` fuses it only if the matrix has a zero point too."""
        no_offset = self.constant(helper.make_tensor("no_offset", TensorProto.INT8, [], [0]))
        product = self.op("MatMulInteger", bytes_, matrix, zero, no_offset)
        return self.op("Cast", product, to=TensorProto.FLOAT)

    def model(
        self,
        name: str,
        inputs: Sequence[onnx.ValueInfoProto],
        outputs: Sequence[onnx.ValueInfoProto],
    ) -> onnx.ModelProto:
        initializers = list(self.initializers.values())
        return helper.make_model(
            helper.make_graph(self.nodes, name, inputs, outputs, initializers),
            opset_imports=[helper.make_opsetid("", OPSET)],
            ir_version=IR_VERSION,
        )


def value(name: str, *shape: int | str, kind: int = TensorProto.FLOAT) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, kind, shape)
