"""Indices for `Gather`, which the graph works out from the size of its input."""

from typing import NamedTuple

from ..graphs.builder import Graph

INPUT = "image"
ROWS, COLUMNS = 0, 1
"""The axes of a map whose channels come last."""


class Window(NamedTuple):
    """How a square kernel moves over a map, in its cells."""

    side: int
    step: int
    padding: int


class PixelIndices:
    """A map's `stride` is the input's pixels to each of its cells."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._patches: dict[tuple[int, Window], str] = {}

    def every(self, step: int, axis: int, stride: int) -> str:
        """0, `step`, twice `step` and so on, along one axis of a map."""
        graph = self.graph
        return graph.op("Range", graph.integer(0), self._length(axis, stride), graph.integer(step))

    def doubled(self, axis: int, stride: int) -> str:
        """0, 0, 1, 1 and so on, along one axis of a map."""
        return self.graph.op("Div", self.every(1, axis, stride // 2), self.graph.integer(2))

    def patches(self, window: Window, stride: int) -> str:
        """[y, x, cell of the window]. It counts the cells of the padded map, row by row."""
        if (stride, window) in self._patches:
            return self._patches[stride, window]
        graph = self.graph
        width = graph.op("Add", self._length(COLUMNS, stride), graph.integer(2 * window.padding))

        def cells(rows: str, columns: str) -> str:
            return graph.op("Add", graph.reshape(graph.op("Mul", rows, width), -1, 1), columns)

        corners = cells(*(self.every(window.step, axis, stride) for axis in (ROWS, COLUMNS)))
        inside = graph.integers(*range(window.side))
        offsets = graph.reshape(cells(inside, inside), -1)
        self._patches[stride, window] = graph.op("Add", graph.reshape(corners, 0, 0, 1), offsets)
        return self._patches[stride, window]

    def _length(self, axis: int, stride: int) -> str:
        graph = self.graph
        pixels = graph.op("Gather", graph.op("Shape", INPUT), graph.integer(2 + axis))
        return graph.op("Div", pixels, graph.integer(stride))
