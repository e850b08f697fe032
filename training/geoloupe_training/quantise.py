"""Symmetric int8 storage for matrices."""

import numpy as np

from .arrays import Plane, Vector

HIGHEST_LEVEL = 63
"""Without VNNI, an x86 processor overflows on larger ones in an integer product."""


def quantise(kernel: Plane) -> tuple[Plane, Vector]:
    """Int8 values, and the float32 scale of each output channel (axis 0)."""
    largest = np.abs(kernel).max(tuple(range(1, kernel.ndim)), keepdims=True)
    scales = np.maximum(largest, 1e-12) / HIGHEST_LEVEL
    return np.round(kernel / scales).astype(np.int8), scales.ravel().astype(np.float32)
