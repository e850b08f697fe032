"""Paints solar arrays, module by module."""

from collections.abc import Iterator

import numpy as np

from .arrays import Polygon, Random, Vector
from .canvas import SIZE, Canvas
from .raster import coverage, outlines

MODULE_M = np.array([1.0, 1.65])


def paint_arrays(canvas: Canvas, in_rows: bool) -> list[Polygon]:
    rng = canvas.rng
    module = rng.permutation(MODULE_M) * rng.uniform(0.85, 1.1)
    level = rng.uniform(25, 85) if rng.random() < 0.75 else rng.uniform(85, 150)
    glass = level + rng.uniform(0.1, 1) * np.array([-8, 2, 42]) + rng.normal(0, 3, 3)
    frame = glass + rng.uniform(20 if level < 70 else 45, 120)
    joint = rng.uniform(0.07, 0.17, 2)
    arrays = []
    for cells in _tables(module, rng) if in_rows else _banks(module, rng):
        modules = [canvas.rectangle(low, module, frame) for low in cells]
        for low in cells:
            canvas.rectangle(low + joint / 2, module - joint - 0.05, glass + rng.normal(0, 2))
        arrays += outlines(coverage(modules, (SIZE, SIZE)) > 127)
    return arrays


def _banks(module: Vector, rng: Random) -> Iterator[list[Vector]]:
    """The modules' corners for each array of a house's roof."""
    rows, columns = rng.integers(1, 5), rng.integers(3, 12)
    stepped = rng.random() < 0.35
    banks = rng.choice([1, 1, 1, 2, 3])
    pitch = rows * module[1] + rng.uniform(0.7, 2.2)
    for bank in range(banks):
        start, cells = np.array([0, (bank - banks / 2) * pitch]), []
        for row in range(rows):
            first, last = rng.integers(0, row + 1, 2) * stepped
            cells += [start + module * [c - columns / 2, row] for c in range(first, columns - last)]
        yield cells


def _tables(module: Vector, rng: Random) -> Iterator[list[Vector]]:
    """The same for a farm or a large roof, where only a narrow gap parts one from the next."""
    shape = np.array([rng.integers(5, 16), rng.integers(2, 5)])
    pitch = shape * module + [rng.uniform(0.35, 0.9), rng.choice([0.4, 0.7, 1.5, 3.0])]
    counts = rng.integers([2, 1], [4, 5])
    for place in np.ndindex(*counts):
        yield [(place - counts / 2) * pitch + module * cell for cell in np.ndindex(*shape)]
