"""Symmetric int8 storage for convolution kernels."""

import numpy as np

from .arrays import Plane, Vector


def quantise(kernel: Plane) -> tuple[Plane, Vector]:
    """Int8 values, and the float32 scale of each output channel (axis 0)."""
    scales = np.maximum(np.abs(kernel).max((1, 2, 3)), 1e-12) / 127
    values = np.round(kernel / scales[:, None, None, None])
    return values.astype(np.int8), scales.astype(np.float32)
