"""All the training tiles in one tensor, so that a whole batch is cut from it in one step."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from . import planes
from .arrays import Plane, Polygon
from .boxes import centres
from .device import DEVICE
from .sources import NAIP_TREES
from .spec import TREE
from .tiles import Labels, Tile

WORD_BYTES = 8
"""A pixel's planes are fetched as whole words, which is fastest."""


def _objects(tile: Tile, category: str) -> Plane:
    boxes = tile.labels.get(category, Labels()).boxes
    sides = boxes[:, 2:] - boxes[:, :2]
    if (tile.source, category) == (NAIP_TREES, TREE):
        sides *= 0
    return np.column_stack([centres(boxes), sides]).astype(np.float32)


class Atlas:
    def __init__(self, tiles: Sequence[Tile], categories: Collection[str]) -> None:
        """It keeps only the planes that `categories` need."""
        self.tiles, self._kept = tiles, planes.needed_for(categories)
        self.objects = {name: [_objects(t, name) for t in self.tiles] for name in planes.KNOWN}
        """For each category and tile: x, y, width and height (0 if unknown)."""
        sizes = np.array([tile.image.shape[1::-1] for tile in self.tiles])
        self._starts = np.concatenate([[0], sizes.prod(1).cumsum()])
        self.sizes = torch.tensor(sizes, device=DEVICE)
        self.starts = torch.tensor(self._starts, device=DEVICE)
        self.gsd_m = torch.tensor([tile.gsd_m for tile in self.tiles], device=DEVICE).float()
        depth = len(self._kept) + -len(self._kept) % WORD_BYTES
        self.pixels = torch.zeros(self._starts[-1], depth, dtype=torch.uint8, device=DEVICE)
        with ThreadPoolExecutor() as pool:
            list(pool.map(self._fill, range(len(self.tiles))))

    def _fill(self, index: int) -> None:
        values = torch.from_numpy(planes.planes_of(self.tiles[index])[..., self._kept])
        rows = slice(self._starts[index], self._starts[index + 1])
        self.pixels[rows, : len(self._kept)] = values.flatten(0, 1)

    def pick(self, sampled: Tensor, wanted: int | slice) -> Tensor:
        """Some planes of a sample, by their numbers in `planes`."""
        numbers = [wanted] if isinstance(wanted, int) else range(planes.COUNT)[wanted]
        return sampled[:, [self._kept.index(number) for number in numbers]].float()

    def decoys(self, category: str, index: int) -> Polygon:
        shapes = self.tiles[index].labels.get(category, Labels()).decoys
        return np.array([shape.mean(0) for shape in shapes]).reshape(-1, 2)

    def sample(self, tiles: Tensor, positions: Tensor) -> Tensor:
        """Bilinear values from 0 to 1 at [crop, y, x, 2], as [crop, plane, y, x].

        Past its edges a tile is mirrored, and nothing is known.
        """
        sizes = self.sizes[tiles][:, None, None]
        low = (positions - 0.5).floor()
        kind = torch.half if DEVICE == "cuda" else torch.float
        shares = (positions - 0.5 - low).to(kind)
        near, far = (mirrored(low.int() + step, sizes.int()) for step in (0, 1))
        words = self.pixels.view(torch.int64)

        def row(y: Tensor) -> Tensor:
            start = self.starts[tiles][:, None, None] + y * sizes[..., 0]
            left, right = (words[start + x[..., 0]].view(torch.uint8).to(kind) for x in (near, far))
            return left.lerp_(right, shares[..., :1])

        values = row(near[..., 1]).lerp_(row(far[..., 1]), shares[..., 1:]).div_(255)
        inside = ((positions >= 0) & (positions < sizes)).all(-1, keepdim=True)
        first_known = sum(number < min(planes.KNOWN.values()) for number in self._kept)
        values[..., first_known:] *= inside
        return values.permute(0, 3, 1, 2)


def mirrored(index: Tensor, size: Tensor | int) -> Tensor:
    folded = index % (2 * size)
    return torch.minimum(folded, 2 * size - 1 - folded)
