import json

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from scipy.signal import correlate

from geoloupe_training.exporting.depthwise_steps import METADATA_KEY, metadata
from geoloupe_training.exporting.layers import Features, Layers
from geoloupe_training.exporting.pixel_indices import INPUT, Window
from geoloupe_training.exporting.stored import read_weights
from geoloupe_training.graphs.builder import value

RANDOM = np.random.default_rng(0)
ROWS, COLUMNS = 6, 10


def random(*shape: int) -> np.ndarray:
    return RANDOM.uniform(-1, 1, shape).astype(np.float32)


def model_of(layers: Layers, output: Features) -> onnx.ModelProto:
    inputs = [value(INPUT, 1, 3, "height", "width"), value("x", "rows", "columns", "channels")]
    return layers.model("test", inputs, [value(output.name)])


def run(layers: Layers, output: Features, x: np.ndarray) -> np.ndarray:
    """`x` is a map at stride 8."""
    image = random(1, 3, 8 * ROWS, 8 * COLUMNS)
    evaluator = ReferenceEvaluator(model_of(layers, output))
    return np.array(evaluator.run(None, {INPUT: image, "x": x})[0])


def convolved(x: np.ndarray, kernel: np.ndarray, window: Window) -> np.ndarray:
    planes = np.pad(np.moveaxis(x, -1, 0), [(0, 0), *[(window.padding,) * 2] * 2])
    sums = [
        correlate(planes[index][None] if len(one) == 1 else planes, one, "valid")[0]
        for index, one in enumerate(kernel)
    ]
    return np.stack(sums, -1)[:: window.step, :: window.step]


@pytest.mark.parametrize(
    ("shape", "window", "tolerance"),
    [
        ((8, 32, 1, 1), Window(1, 1, 0), 1e-5),
        ((8, 32, 1, 1), Window(1, 2, 0), 1e-5),
        ((8, 32, 3, 3), Window(3, 1, 1), 1e-5),
        ((32, 1, 7, 7), Window(7, 1, 3), 1e-5),
        ((32, 1, 5, 5), Window(5, 2, 2), 1e-5),
        ((300, 32, 1, 1), Window(1, 1, 0), 0.02),
        ((40, 32, 3, 3), Window(3, 1, 1), 0.02),
        ((40, 32, 3, 3), Window(3, 2, 1), 0.02),
        ((80, 32, 2, 2), Window(2, 2, 0), 0.02),
    ],
)
def test_a_convolution_and_its_norm_give_the_right_values(
    shape: tuple[int, ...], window: Window, tolerance: float
) -> None:
    kernel, x = random(*shape), random(ROWS, COLUMNS, 32)
    bias, gain, shift, mean, variance = random(5, len(kernel))
    norm = {"weight": gain, "bias": shift, "running_mean": mean, "running_var": variance + 1}
    layers = Layers({"a.weight": kernel, "a.bias": bias} | {f"n.{k}": v for k, v in norm.items()})
    output = layers.convolution(Features("x", 8), "a", window, layers.batch_norm("n", 0.5))
    wanted = (convolved(x, kernel, window) + bias - mean) / np.sqrt(variance + 1.5) * gain + shift
    assert output.stride == 8 * window.step
    assert np.abs(run(layers, output, x) - wanted).max() < tolerance * np.abs(wanted).max()


def test_a_large_linear_layer_can_be_left_unrounded() -> None:
    matrix, x = random(300, 32), random(ROWS, COLUMNS, 32)
    layers = Layers({"a.weight": matrix}, in_integers=False)
    output = layers.convolution(Features("x", 8), "a")
    assert np.abs(run(layers, output, x) - x @ matrix.T).max() < 1e-4


def test_a_doubled_map_repeats_each_cell() -> None:
    layers, x = Layers({}), random(ROWS, COLUMNS, 2)
    assert (run(layers, layers.doubled(Features("x", 8)), x) == x.repeat(2, 0).repeat(2, 1)).all()


@pytest.mark.parametrize("shape", [(8, 32, 3, 3), (40, 32, 3, 3), (300, 32)])
def test_a_kernel_is_read_back_in_its_own_shape(shape: tuple[int, ...]) -> None:
    layers = Layers({"a.weight": random(*shape)})
    model = model_of(layers, layers.convolution(Features("x", 8), "a"))
    weights = read_weights(model, {"a.weight": shape, "absent.weight": (1,)})
    assert list(weights) == ["a.weight"]
    assert np.abs(weights["a.weight"] - layers.weights["a.weight"]).max() < 0.01


def test_a_step_keeps_only_the_maps_that_are_used_after_it() -> None:
    layers = Layers({"a.weight": random(16, 1, 3, 3)})
    spent = layers.apply("Relu", Features(INPUT, 8))
    shortcut = layers.apply("Relu", spent)
    branch = layers.convolution(shortcut, "a", Window(3, 1, 1))
    layers.doubled(layers.apply("Add", branch, shortcut.name))
    (step,) = json.loads(metadata(layers.nodes, layers.depthwise_steps)[METADATA_KEY])
    assert (step["kernel"], step["kept"]) == ("a.weight", [shortcut.name])
