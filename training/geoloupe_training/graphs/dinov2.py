"""The graph of DINOv2-small, which "find by example" runs.

Each weight is external data that points into the `model.safetensors` published as
`facebook/dinov2-small`, so a runtime reads the tensors straight from that file. The file's
layout is worked out from the tensors' names and shapes: building the graph needs no download.
"""

import math

import numpy as np
import onnx
from onnx import TensorProto

from .builder import Graph, Shape, bicubic, external, value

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
        tensors[name] = external(name, shape, file=WEIGHTS_FILE, offset=offset)
        offset += 4 * math.prod(shape)
    assert offset == WEIGHTS_END
    return tensors


class Dinov2(Graph):
    def __init__(self) -> None:
        super().__init__()
        self._published = published_tensors()

    def weight(self, name: str) -> str:
        return self.constant(self._published[name])

    def parameters(self, layer: str) -> tuple[str, str]:
        return self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")

    def tokens(self, x: str, start: int, end: int) -> str:
        return self.slice(x, start, end, 1)

    def linear(self, x: str, layer: str) -> str:
        weight, bias = self.parameters(layer)
        return self.op("Add", self.op("MatMul", x, self.op("Transpose", weight, perm=[1, 0])), bias)

    def norm(self, x: str, layer: str, output: str = "") -> str:
        inputs = (x, *self.parameters(layer))
        return self.op("LayerNormalization", *inputs, output=output, axis=-1, epsilon=EPSILON)


def embed(graph: Dinov2, image: str) -> str:
    shift = graph.floats("shift", -np.reshape(MEAN, (1, 3, 1, 1)))
    deviation = graph.floats("deviation", np.reshape(DEVIATION, (1, 3, 1, 1)))
    x = graph.op("Div", graph.op("Add", image, shift), deviation)
    projection = graph.parameters("embeddings.patch_embeddings.projection")
    x = graph.op("Conv", x, *projection, kernel_shape=[PATCH] * 2, strides=[PATCH] * 2)
    x = graph.op("Transpose", graph.reshape(x, 1, WIDTH, GRID**2), perm=[0, 2, 1])
    x = graph.op("Concat", graph.weight("embeddings.cls_token"), x, axis=1)
    return graph.op("Add", x, positions(graph))


def positions(graph: Dinov2) -> str:
    """The position embedding, resampled to `GRID` first down its rows and then along them."""
    published = graph.weight("embeddings.position_embeddings")
    resample = graph.floats("bicubic", bicubic(PUBLISHED_GRID, GRID))
    x = graph.tokens(published, 1, 1 + PUBLISHED_GRID**2)
    x = graph.op("MatMul", resample, graph.reshape(x, PUBLISHED_GRID, PUBLISHED_GRID * WIDTH))
    x = graph.op("MatMul", resample, graph.reshape(x, GRID, PUBLISHED_GRID, WIDTH))
    x = graph.reshape(x, 1, GRID**2, WIDTH)
    return graph.op("Concat", graph.tokens(published, 0, 1), x, axis=1)


def attention(graph: Dinov2, x: str, block: str) -> str:
    depth = WIDTH // HEADS

    def heads(part: str, order: list[int]) -> str:
        projected = graph.linear(x, f"{block}.attention.attention.{part}")
        return graph.op("Transpose", graph.reshape(projected, 1, -1, HEADS, depth), perm=order)

    scores = graph.op("MatMul", heads("query", [0, 2, 1, 3]), heads("key", [0, 2, 3, 1]))
    scores = graph.op("Mul", scores, graph.floats("attention_scale", depth**-0.5))
    mixed = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), heads("value", [0, 2, 1, 3]))
    mixed = graph.reshape(graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), 1, -1, WIDTH)
    return graph.linear(mixed, f"{block}.attention.output.dense")


def perceptron(graph: Dinov2, x: str, block: str) -> str:
    x = graph.linear(x, f"{block}.mlp.fc1")
    return graph.linear(graph.gelu(x), f"{block}.mlp.fc2")


def build() -> onnx.ModelProto:
    graph = Dinov2()
    x = embed(graph, "image")
    for index in range(BLOCKS):
        block = f"encoder.layer.{index}"
        for half, branch in enumerate((attention, perceptron), start=1):
            change = branch(graph, graph.norm(x, f"{block}.norm{half}"), block)
            scale = graph.weight(f"{block}.layer_scale{half}.lambda1")
            x = graph.op("Add", x, graph.op("Mul", change, scale))
    graph.norm(graph.tokens(x, 1, 1 + GRID**2), "layernorm", output="patches")

    side = GRID * PATCH
    inputs = [value("image", 1, 3, side, side)]
    return graph.model("dinov2-small", inputs, [value("patches", 1, GRID**2, WIDTH)])
