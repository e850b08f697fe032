"""How weights are kept in an ONNX file. They keep PyTorch's names, so they can be read back."""

import numpy as np
import onnx
from onnx import numpy_helper

from ..arrays import Plane
from ..quantise import quantise


def as_integers(name: str, kernel: Plane) -> tuple[onnx.TensorProto, onnx.TensorProto]:
    """A matrix with a column for each output channel, and the scale of each column.

    Its rows are in the order of a patch: by y, then x, then input channel.
    """
    levels, scales = quantise(np.moveaxis(kernel, 1, -1).reshape(len(kernel), -1))
    return (
        numpy_helper.from_array(levels.T, f"{name}.int8"),
        numpy_helper.from_array(scales, f"{name}.scale"),
    )


def read_weights(model: onnx.ModelProto, shapes: dict[str, tuple[int, ...]]) -> dict[str, Plane]:
    """Those of these weights that the model has, as floats."""
    tensors = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    weights = {name: tensors[name] for name in shapes if name in tensors}
    for name, shape in shapes.items():
        if f"{name}.int8" in tensors:
            outputs, inputs, *sides = shape
            rows = (tensors[f"{name}.int8"] * tensors[f"{name}.scale"]).T
            weights[name] = np.moveaxis(rows.reshape(outputs, *sides, inputs), -1, 1)
    return weights
