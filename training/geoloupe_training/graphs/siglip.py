"""The two towers of `google/siglip-base-patch16-224`, which the `text` analyst runs.

The matrices of the linear layers are integers. The program makes them from the published floats
when it loads the net: `NAME.int8` is the transposed matrix, and `NAME.scale` has a factor for each
of its columns.
"""

import onnx
from onnx import TensorProto

from .builder import Graph, external, value

WIDTH = 768
HIDDEN = 3072
HEADS = 12
DEPTH = WIDTH // HEADS
BLOCKS = 12
PATCH = 16
PUBLISHED_GRID = 14
TOKENS = 64
VOCABULARY = 32_000
EPSILON = 1e-6


class Tower(Graph):
    """Values are rows of tokens, with no batch."""

    def weight(self, name: str, *shape: int) -> str:
        return self.constant(external(name, shape))

    def norm(self, x: str, layer: str) -> str:
        parameters = self.weight(f"{layer}.weight", WIDTH), self.weight(f"{layer}.bias", WIDTH)
        return self.op("LayerNormalization", x, *parameters, axis=-1, epsilon=EPSILON)

    def quantised(self, x: str) -> list[str]:
        """Bytes, their step and their zero, and a factor for each row.

        Each row is scaled alone, since a few tokens are a hundred times larger than the rest.
        """
        largest = self.op("ReduceMax", self.op("Abs", x), axes=[-1])
        largest = self.op("Add", largest, self.floats("tiny", 1e-6))
        scaled = self.op("Mul", x, self.op("Reciprocal", largest))
        return [*self.as_bytes(scaled, scaled), largest]

    def linear(self, x: list[str], layer: str, rows: int = WIDTH, columns: int = WIDTH) -> str:
        bytes_, step, zero, largest = x
        matrix = self.constant(external(f"{layer}.weight.int8", (rows, columns), TensorProto.INT8))
        product = self.integer_product(bytes_, zero, matrix)
        product = self.op("Mul", product, self.weight(f"{layer}.weight.scale", columns))
        product = self.op("Mul", product, self.op("Mul", largest, step))
        return self.op("Add", product, self.weight(f"{layer}.bias", columns))

    def heads(self, x: str, order: list[int]) -> str:
        return self.op("Transpose", self.reshape(x, -1, HEADS, DEPTH), perm=order)

    def scores(self, queries: str, keys: str) -> str:
        scores = self.op("MatMul", self.heads(queries, [1, 0, 2]), self.heads(keys, [1, 2, 0]))
        return self.op("Mul", scores, self.floats("attention_scale", DEPTH**-0.5))

    def mixed(self, scores: str, values: str) -> str:
        mixed = self.op(
            "MatMul", self.op("Softmax", scores, axis=-1), self.heads(values, [1, 0, 2])
        )
        return self.reshape(self.op("Transpose", mixed, perm=[1, 0, 2]), -1, WIDTH)

    def attention(self, x: str, layer: str) -> str:
        source = self.quantised(x)
        queries, keys, values = (self.linear(source, f"{layer}.{part}_proj") for part in "qkv")
        mixed = self.mixed(self.scores(queries, keys), values)
        return self.linear(self.quantised(mixed), f"{layer}.out_proj")

    def perceptron(self, x: str, layer: str) -> str:
        x = self.gelu(self.linear(self.quantised(x), f"{layer}.fc1", columns=HIDDEN))
        return self.linear(self.quantised(x), f"{layer}.fc2", rows=HIDDEN)

    def encoder(self, x: str, tower: str) -> str:
        for index in range(BLOCKS):
            block = f"{tower}.encoder.layers.{index}"
            normed = self.norm(x, f"{block}.layer_norm1")
            x = self.op("Add", x, self.attention(normed, f"{block}.self_attn"))
            normed = self.norm(x, f"{block}.layer_norm2")
            x = self.op("Add", x, self.perceptron(normed, f"{block}.mlp"))
        return x


def patch_tokens(tower: Tower, image: str) -> str:
    """The patches, each with the position embedding resampled to their grid."""
    layer = "vision_model.embeddings"
    x = tower.op("Sub", tower.op("Mul", image, tower.floats("two", 2)), tower.floats("one", 1))
    kernel = tower.weight(f"{layer}.patch_embedding.weight", WIDTH, 3, PATCH, PATCH)
    bias = tower.weight(f"{layer}.patch_embedding.bias", WIDTH)
    x = tower.op("Conv", x, kernel, bias, kernel_shape=[PATCH] * 2, strides=[PATCH] * 2)
    places = tower.weight(f"{layer}.position_embedding.weight", PUBLISHED_GRID**2, WIDTH)
    places = tower.op("Transpose", places, perm=[1, 0])
    places = tower.reshape(places, 1, WIDTH, PUBLISHED_GRID, PUBLISHED_GRID)
    places = tower.op("Resize", places, "", "", tower.op("Shape", x), mode="linear")
    return tower.op("Transpose", tower.reshape(tower.op("Add", x, places), WIDTH, -1), perm=[1, 0])


def image_tower() -> onnx.ModelProto:
    """From an image of any size to an embedding for each weighting of its patches.

    A row of `focus` is added to the scores of the pooling attention. Zeros give SigLIP's own
    embedding of the image.
    """
    tower = Tower()
    x = tower.encoder(patch_tokens(tower, "image"), "vision_model")
    x = tower.norm(x, "vision_model.post_layernorm")
    head = "vision_model.head"

    def projected(rows: str, part: int) -> str:
        span = (part * WIDTH, (part + 1) * WIDTH, 0)
        matrix = tower.slice(
            tower.weight(f"{head}.attention.in_proj_weight", 3 * WIDTH, WIDTH), *span
        )
        bias = tower.slice(tower.weight(f"{head}.attention.in_proj_bias", 3 * WIDTH), *span)
        product = tower.op("MatMul", rows, tower.op("Transpose", matrix, perm=[1, 0]))
        return tower.op("Add", product, bias)

    probe = tower.reshape(tower.weight(f"{head}.probe", 1, 1, WIDTH), 1, WIDTH)
    scores = tower.op("Add", tower.scores(projected(probe, 0), projected(x, 1)), "focus")
    x = tower.mixed(scores, projected(x, 2))
    x = tower.linear(tower.quantised(x), f"{head}.attention.out_proj")
    change = tower.perceptron(tower.norm(x, f"{head}.layernorm"), f"{head}.mlp")
    tower.op("LpNormalization", tower.op("Add", x, change), output="pooled", axis=-1)
    inputs = [value("image", 1, 3, "height", "width"), value("focus", "views", "patches")]
    return tower.model("siglip-image", inputs, [value("pooled", "views", WIDTH)])


def text_tower() -> onnx.ModelProto:
    """From one padded text to its embedding."""
    tower = Tower()
    layer = "text_model.embeddings"
    x = tower.op(
        "Gather", tower.weight(f"{layer}.token_embedding.weight", VOCABULARY, WIDTH), "ids"
    )
    x = tower.op("Add", x, tower.weight(f"{layer}.position_embedding.weight", TOKENS, WIDTH))
    x = tower.slice(tower.encoder(x, "text_model"), TOKENS - 1, TOKENS, 0)
    x = tower.linear(
        tower.quantised(tower.norm(x, "text_model.final_layer_norm")), "text_model.head"
    )
    tower.op("LpNormalization", x, output="embedding", axis=-1)
    inputs = [value("ids", TOKENS, kind=TensorProto.INT32)]
    return tower.model("siglip-text", inputs, [value("embedding", 1, WIDTH)])
