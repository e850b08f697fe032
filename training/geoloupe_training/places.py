"""Chooses where crops are cut, and returns more often to where the net saw what is not there."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from .arrays import Plane, Polygon
from .atlas import Atlas
from .device import DEVICE
from .stage import Feed

MISTAKEN_WEIGHT = 25.0
"""There are tens of thousands of places, so with less a mistake is seldom seen again."""
FORGETTING = 0.6
"""What is left of a place's extra weight after each visit without a mistake."""


class Places:
    def __init__(self, atlas: Atlas, feeds: Sequence[Feed], spacing_m: float) -> None:
        rows = [places for feed in feeds for places in _of_feed(atlas, feed, spacing_m)]
        table = torch.from_numpy(np.vstack(rows)).to(DEVICE)
        self.tiles = table[:, 0].long()
        self.points = table[:, 1:3].float()
        self._weights = table[:, 3]
        self._extra = torch.zeros_like(self._weights)

    def draw(self, count: int) -> Tensor:
        bounds = (self._weights * (1 + self._extra)).cumsum(0)
        rolls = torch.rand(count, device=DEVICE, dtype=bounds.dtype) * bounds[-1]
        return torch.searchsorted(bounds, rolls)

    def note(self, places: Tensor, is_mistaken: Tensor) -> None:
        self._extra[places] = (self._extra[places] * FORGETTING).maximum(
            is_mistaken * (MISTAKEN_WEIGHT - 1)
        )


def _of_feed(atlas: Atlas, feed: Feed, spacing_m: float) -> list[Plane]:
    """Rows of tile, x, y and weight. A kind of place that it lacks yields to the others."""
    indices = feed.indices_among(atlas.tiles)
    anywhere = [_grid(atlas, index, spacing_m) for index in indices]
    kinds = [(1 - feed.on_objects - feed.on_decoys, anywhere)]
    if feed.category:
        objects = atlas.objects[feed.category]
        kinds += [
            (feed.on_objects, [objects[index][:, :2] for index in indices]),
            (feed.on_decoys, [atlas.decoys(feed.category, index) for index in indices]),
        ]
    kinds = [(share, points) for share, points in kinds if share > 0 and any(map(np.size, points))]
    total, tables = sum(share for share, _ in kinds), []
    for share, points in kinds:
        counts = np.array([len(some) for some in points])
        # A crowded tile counts for more than a bare one, but not in proportion.
        weights = np.repeat(np.maximum(counts, 1) ** -0.5, counts)
        weights *= feed.share * share / total / weights.sum()
        tables.append(np.column_stack([np.repeat(indices, counts), np.vstack(points), weights]))
    return tables


def _grid(atlas: Atlas, index: int, spacing_m: float) -> Polygon:
    tile = atlas.tiles[index]
    size = np.array(tile.image.shape[1::-1])
    counts = np.ceil(size * tile.gsd_m / spacing_m).astype(int)
    points: Polygon = (np.indices(counts).reshape(2, -1).T + 0.5) * size / counts
    return points
