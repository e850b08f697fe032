"""A net's layers as ONNX nodes.

From stride 4 on, the channels come last. A convolution is then a product of patches and a matrix,
which `rten` works out in integers about twice as fast as it runs `Conv`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..arrays import Plane
from ..graphs.builder import Graph
from ..spec import STRIDE
from .depthwise_steps import Depthwise
from .pixel_indices import COLUMNS, ROWS, PixelIndices, Window
from .stored import as_integers

SMALLEST_IN_INTEGERS = 9_000
"""Kernels of fewer values, such as those of the heads, gain no time and are the most sensitive."""
POINTWISE = Window(side=1, step=1, padding=0)


@dataclass(frozen=True)
class Features:
    """A map of [y, x, channel]. Under stride 4, where that is slower, it is [1, channel, y, x]."""

    name: str
    stride: int


@dataclass(frozen=True)
class Scaling:
    """A gain and then a shift for each channel, by name. Each is a vector or one number."""

    gain: str
    shift: str


class Layers(Graph):
    """A `layer` is the name of a module, and `weights` holds the net's whole state."""

    def __init__(self, weights: Mapping[str, Plane], *, in_integers: bool = True) -> None:
        super().__init__()
        self.weights, self.in_integers = weights, in_integers
        self.indices = PixelIndices(self)
        self.depthwise_steps: list[Depthwise] = []

    def weight(self, name: str) -> str:
        return self.floats(name, self.weights[name])

    def apply(self, kind: str, x: Features, *others: str) -> Features:
        """An operator that keeps the shape."""
        return replace(x, name=self.op(kind, x.name, *others))

    def batch_norm(self, layer: str, epsilon: float) -> Scaling:
        weight, bias, mean, variance = (
            self.weight(f"{layer}.{part}")
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        spread = self.op("Sqrt", self.op("Add", variance, self.number(epsilon)))
        gain = self.op("Div", weight, spread)
        return Scaling(gain, self.op("Sub", bias, self.op("Mul", mean, gain)))

    def layer_norm(self, x: Features, layer: str, epsilon: float) -> Features:
        gain, shift = self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")
        return replace(x, name=self.op("LayerNormalization", x.name, gain, shift, epsilon=epsilon))

    def doubled(self, x: Features) -> Features:
        """Twice as high and wide, by the nearest cell."""
        wide = self.op("Gather", x.name, self.indices.doubled(COLUMNS, x.stride), axis=COLUMNS)
        high = self.op("Gather", wide, self.indices.doubled(ROWS, x.stride), axis=ROWS)
        return Features(high, x.stride // 2)

    def channels_first(self, x: str) -> str:
        return self.op("Unsqueeze", self.op("Transpose", x, perm=[2, 0, 1]), self.integers(0))

    def max_pool(self, x: Features, window: Window) -> Features:
        """Only under stride 4."""
        return self._early("MaxPool", x, window)

    def convolution(
        self, x: Features, layer: str, window: Window = POINTWISE, then: Scaling | None = None
    ) -> Features:
        """Or a linear layer. `rten` folds `then` into the weights when it loads them."""
        kernel = self.weights[f"{layer}.weight"]
        scaling = self._with_bias(layer, then)
        if x.stride < STRIDE:
            return self._early("Conv", x, window, self._scaled(layer, scaling), scaling.shift)
        if kernel.shape[1] == 1:
            result = self._depthwise(x, layer, window, scaling)
        elif self.in_integers and kernel.size >= SMALLEST_IN_INTEGERS:
            result = self._integer_product(x, layer, window, scaling)
        else:
            result = self._float_product(x, layer, window, scaling)
        return Features(self.op("Add", result, scaling.shift), x.stride * window.step)

    def _with_bias(self, layer: str, then: Scaling | None) -> Scaling:
        then = then or Scaling(self.number(1.0), self.number(0.0))
        if f"{layer}.bias" not in self.weights:
            return then
        bias = self.op("Mul", self.weight(f"{layer}.bias"), then.gain)
        return replace(then, shift=self.op("Add", bias, then.shift))

    def _scaled(self, layer: str, scaling: Scaling) -> str:
        gain = self.reshape(scaling.gain, -1, *[1] * (self.weights[f"{layer}.weight"].ndim - 1))
        return self.op("Mul", self.weight(f"{layer}.weight"), gain)

    def _early(self, kind: str, x: Features, window: Window, *weights: str) -> Features:
        result, stride = self._sliding(kind, x.name, window, *weights), x.stride * window.step
        return Features(result if stride < STRIDE else self._channels_last(result), stride)

    def _sliding(self, kind: str, planes: str, window: Window, *weights: str) -> str:
        side, step, padding = window
        return self.op(
            kind, planes, *weights, kernel_shape=[side] * 2, strides=[step] * 2, pads=[padding] * 4
        )

    def _channels_last(self, x: str) -> str:
        return self.op("Transpose", self.op("Squeeze", x, self.integers(0)), perm=[1, 2, 0])

    def _patches(self, x: Features, channels: int, window: Window, fill: str) -> str:
        if window == POINTWISE:
            return x.name
        all_round = self.integers(*[window.padding, window.padding, 0] * 2)
        cells = self.reshape(self.op("Pad", x.name, all_round, fill), -1, channels)
        patches = self.op("Gather", cells, self.indices.patches(window, x.stride))
        return self.reshape(patches, 0, 0, -1)

    def _float_product(self, x: Features, layer: str, window: Window, scaling: Scaling) -> str:
        """Patches of floats would take too much memory, so a wider window uses `Conv`."""
        kernel = self._scaled(layer, scaling)
        if window == POINTWISE:
            return self.op("MatMul", x.name, self.op("Transpose", self.reshape(kernel, 0, -1)))
        planes = self.channels_first(x.name)
        return self._channels_last(self._sliding("Conv", planes, window, kernel))

    def _integer_product(self, x: Features, layer: str, window: Window, scaling: Scaling) -> str:
        kernel = self.weights[f"{layer}.weight"]
        matrix, scales = map(self.constant, as_integers(f"{layer}.weight", kernel))
        bytes_, step, zero = self.as_bytes(x.name, layer)
        patches = self._patches(replace(x, name=bytes_), kernel.shape[1], window, zero)
        scale = self.op("Mul", step, self.op("Mul", scales, scaling.gain))
        return self.op("Mul", self.integer_product(patches, zero, matrix), scale)

    def _depthwise(self, x: Features, layer: str, window: Window, scaling: Scaling) -> str:
        channels, kernel = len(self.weights[f"{layer}.weight"]), self.weight(f"{layer}.weight")
        padded = self.op("Pad", x.name, self.integers(*[0, window.padding, 0] * 2))
        sides, above_and_below = [window.side] * 2, [window.padding, 0] * 2
        planes = self.channels_first(padded)
        convolved = self.op(
            "Conv", planes, kernel, group=channels, kernel_shape=sides, pads=above_and_below
        )
        result = self._channels_last(convolved)
        self.depthwise_steps.append(Depthwise(padded, kernel, result))
        for axis in (ROWS, COLUMNS) if window.step > 1 else ():
            kept = self.indices.every(window.step, axis, x.stride)
            result = self.op("Gather", result, kept, axis=axis)
        return self.op("Mul", result, scaling.gain)
