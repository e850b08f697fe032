"""Turning and moving positions. A matrix is 2x3, and its last column is the shift."""

import numpy as np

from .arrays import Plane, Polygon


def turn(angle: float) -> Plane:
    """The 2x2 part of a matrix that turns by `angle`, in radians."""
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def moved(points: Polygon, matrix: Plane) -> Polygon:
    result: Polygon = points @ matrix[:, :2].T + matrix[:, 2]
    return result


def from_centres(matrix: Plane) -> Plane:
    """The same move for OpenCV, which counts from pixel centres. Labels count from corners."""
    return np.column_stack([matrix[:, :2], matrix[:, 2] + matrix[:, :2].sum(1) / 2 - 0.5])
