"""Writes the ONNX graph of DINOv2-small that "find by example" runs. It holds no weights.

Each weight is external data that points into the `model.safetensors` published as
`facebook/dinov2-small`, so a runtime reads the tensors straight from that file. The file's
layout is worked out from the tensors' names and shapes: building the graph needs no download.
"""

import argparse
import math
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

OPSET = 17
IR_VERSION = 8

GRID = 24
"""Patches along a side of the input."""

PATCH = 14
WIDTH = 384
HEADS = 6
EPSILON = 1e-6
MEAN = (0.485, 0.456, 0.406)
DEVIATION = (0.229, 0.224, 0.225)
PUBLISHED_GRID = 37
BLOCKS = 12

WEIGHTS_FILE = "safetensors.data"
"""What the graph calls that file. `rten` takes external data only under such a name."""
WEIGHTS_START = 23_656
"""Bytes of header before the first tensor."""
WEIGHTS_END = 88_249_960

Shape = tuple[int, ...]


def published_shapes() -> dict[str, Shape]:
    shapes: dict[str, Shape] = {
        "embeddings.cls_token": (1, 1, WIDTH),
        "embeddings.mask_token": (1, WIDTH),
        "embeddings.position_embeddings": (1, 1 + PUBLISHED_GRID**2, WIDTH),
    }
    layers: dict[str, Shape] = {
        "embeddings.patch_embeddings.projection": (WIDTH, 3, PATCH, PATCH),
        "layernorm": (WIDTH,),
    }
    for index in range(BLOCKS):
        block = f"encoder.layer.{index}"
        for part in ("attention.query", "attention.key", "attention.value", "output.dense"):
            layers[f"{block}.attention.{part}"] = (WIDTH, WIDTH)
        layers[f"{block}.mlp.fc1"] = (4 * WIDTH, WIDTH)
        layers[f"{block}.mlp.fc2"] = (WIDTH, 4 * WIDTH)
        for half in (1, 2):
            layers[f"{block}.norm{half}"] = (WIDTH,)
            shapes[f"{block}.layer_scale{half}.lambda1"] = (WIDTH,)
    for name, shape in layers.items():
        shapes[f"{name}.weight"] = shape
        shapes[f"{name}.bias"] = shape[:1]
    return shapes


def published_tensors() -> dict[str, TensorProto]:
    """References to the file's tensors, which are float32, packed in the order of their names."""
    tensors = {}
    offset = WEIGHTS_START
    for name, shape in sorted(published_shapes().items()):
        length = 4 * math.prod(shape)
        tensor = TensorProto(name=name, dims=shape, data_type=TensorProto.FLOAT)
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in (("location", WEIGHTS_FILE), ("offset", offset), ("length", length)):
            tensor.external_data.add(key=key, value=str(value))
        tensors[name] = tensor
        offset += length
    assert offset == WEIGHTS_END
    return tensors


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
        self._published = published_tensors()

    def op(self, kind: str, *inputs: str, output: str = "", **attributes: object) -> str:
        output = output or f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], name=output, **attributes))
        return output

    def weight(self, name: str) -> str:
        self.initializers[name] = self._published[name]
        return name

    def floats(self, name: str, values: object) -> str:
        self.initializers[name] = numpy_helper.from_array(np.array(values, np.float32), name)
        return name

    def integers(self, *values: int) -> str:
        name = f"integers{list(values)}"
        self.initializers[name] = numpy_helper.from_array(np.array(values, np.int64), name)
        return name

    def parameters(self, layer: str) -> tuple[str, str]:
        return self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, self.integers(*shape))

    def tokens(self, x: str, start: int, end: int) -> str:
        return self.op("Slice", x, self.integers(start), self.integers(end), self.integers(1))

    def linear(self, x: str, layer: str) -> str:
        weight, bias = self.parameters(layer)
        return self.op("Add", self.op("MatMul", x, self.op("Transpose", weight, perm=[1, 0])), bias)

    def norm(self, x: str, layer: str, output: str = "") -> str:
        inputs = (x, *self.parameters(layer))
        return self.op("LayerNormalization", *inputs, output=output, axis=-1, epsilon=EPSILON)


def embed(graph: Graph, image: str) -> str:
    shift = graph.floats("shift", -np.reshape(MEAN, (1, 3, 1, 1)))
    deviation = graph.floats("deviation", np.reshape(DEVIATION, (1, 3, 1, 1)))
    x = graph.op("Div", graph.op("Add", image, shift), deviation)
    projection = graph.parameters("embeddings.patch_embeddings.projection")
    x = graph.op("Conv", x, *projection, kernel_shape=[PATCH] * 2, strides=[PATCH] * 2)
    x = graph.op("Transpose", graph.reshape(x, 1, WIDTH, GRID**2), perm=[0, 2, 1])
    x = graph.op("Concat", graph.weight("embeddings.cls_token"), x, axis=1)
    return graph.op("Add", x, positions(graph))


def positions(graph: Graph) -> str:
    """The position embedding, resampled to `GRID` first down its rows and then along them."""
    published = graph.weight("embeddings.position_embeddings")
    resample = graph.floats("bicubic", bicubic(PUBLISHED_GRID, GRID))
    x = graph.tokens(published, 1, 1 + PUBLISHED_GRID**2)
    x = graph.op("MatMul", resample, graph.reshape(x, PUBLISHED_GRID, PUBLISHED_GRID * WIDTH))
    x = graph.op("MatMul", resample, graph.reshape(x, GRID, PUBLISHED_GRID, WIDTH))
    x = graph.reshape(x, 1, GRID**2, WIDTH)
    return graph.op("Concat", graph.tokens(published, 0, 1), x, axis=1)


def attention(graph: Graph, x: str, block: str) -> str:
    depth = WIDTH // HEADS

    def heads(part: str, order: list[int]) -> str:
        projected = graph.linear(x, f"{block}.attention.attention.{part}")
        return graph.op("Transpose", graph.reshape(projected, 1, -1, HEADS, depth), perm=order)

    scores = graph.op("MatMul", heads("query", [0, 2, 1, 3]), heads("key", [0, 2, 3, 1]))
    scores = graph.op("Mul", scores, graph.floats("attention_scale", depth**-0.5))
    mixed = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), heads("value", [0, 2, 1, 3]))
    mixed = graph.reshape(graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), 1, -1, WIDTH)
    return graph.linear(mixed, f"{block}.attention.output.dense")


def perceptron(graph: Graph, x: str, block: str) -> str:
    x = graph.linear(x, f"{block}.mlp.fc1")
    # GELU, spelled as PyTorch exports it, so that runtimes fuse it.
    erf = graph.op("Erf", graph.op("Div", x, graph.floats("root_two", math.sqrt(2))))
    x = graph.op("Mul", x, graph.op("Add", erf, graph.floats("one", 1)))
    return graph.linear(graph.op("Mul", x, graph.floats("half", 0.5)), f"{block}.mlp.fc2")


def build() -> onnx.ModelProto:
    graph = Graph()
    x = embed(graph, "image")
    for index in range(BLOCKS):
        block = f"encoder.layer.{index}"
        for half, branch in enumerate((attention, perceptron), start=1):
            change = branch(graph, graph.norm(x, f"{block}.norm{half}"), block)
            scale = graph.weight(f"{block}.layer_scale{half}.lambda1")
            x = graph.op("Add", x, graph.op("Mul", change, scale))
    graph.norm(graph.tokens(x, 1, 1 + GRID**2), "layernorm", output="patches")

    side = GRID * PATCH
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, side, side])
    patches = helper.make_tensor_value_info("patches", TensorProto.FLOAT, [1, GRID**2, WIDTH])
    initializers = list(graph.initializers.values())
    return helper.make_model(
        helper.make_graph(graph.nodes, "dinov2-small", [image], [patches], initializers),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m geoloupe_training.example_graph", description=__doc__
    )
    parser.add_argument("out", type=Path, help="the ONNX file to write")
    parser.parse_args().out.write_bytes(build().SerializeToString())


if __name__ == "__main__":
    main()
