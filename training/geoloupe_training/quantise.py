"""Symmetric int8 storage for kernels and matrices."""

import numpy as np

from .arrays import Plane, Vector

HIGHEST_FACTOR = 63
"""In an integer product. Without VNNI, an x86 processor overflows on larger ones."""


def quantise(kernel: Plane, highest: int = 127) -> tuple[Plane, Vector]:
    """Int8 values, and the float32 scale of each output channel (axis 0)."""
    largest = np.abs(kernel).max(tuple(range(1, kernel.ndim)), keepdims=True)
    scales = np.maximum(largest, 1e-12) / highest
    return np.round(kernel / scales).astype(np.int8), scales.ravel().astype(np.float32)
