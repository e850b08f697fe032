"""Cuts labelled things out of their imagery, so that they can be laid on other ground."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from .affine import from_centres, moved
from .arrays import Image, Plane, Polygon
from .canvas import SIZE
from .tiles import Tile

LEAST_FILL = 0.8
"""The share of its own rectangle that a thing must fill."""


@dataclass(frozen=True)
class Cutout:
    """Turned upright, and cut to its bounds."""

    image: Image
    outline: Polygon

    def image_at(self, matrix: Plane) -> Image:
        """Fills a tile of `SIZE`: past its bounds, its edge is repeated."""
        matrix = from_centres(matrix)
        return np.asarray(
            cv2.warpAffine(self.image, matrix, (SIZE, SIZE), borderMode=cv2.BORDER_REPLICATE)
        )


def cutouts(
    tile: Tile, outlines: Sequence[Polygon], gsd_m: float, areas_m2: tuple[float, float]
) -> Iterator[Cutout]:
    """At `gsd_m`, those that are whole, nearly rectangles, and within these areas."""
    factor, size = tile.gsd_m / gsd_m, np.array(tile.image.shape[1::-1])
    for outline in outlines:
        ring = outline.astype(np.float32)
        middle, sides, degrees = cv2.minAreaRect(ring)
        area = cv2.contourArea(ring)
        is_whole = (outline > 2).all() and (outline < size - 2).all()
        is_sized = areas_m2[0] <= area * tile.gsd_m**2 <= areas_m2[1]
        if is_whole and is_sized and area >= LEAST_FILL * np.prod(sides):
            matrix = np.asarray(cv2.getRotationMatrix2D(middle, degrees, factor))
            upright = moved(outline, matrix)
            matrix[:, 2] -= upright.min(0)
            upright -= upright.min(0)
            bounds = np.ceil(upright.max(0)).astype(int).tolist()
            image = cv2.warpAffine(tile.image, from_centres(matrix), bounds, flags=cv2.INTER_CUBIC)
            yield Cutout(np.asarray(image), upright)


def stocks_by_source(
    tiles: Iterable[Tile], category: str, gsd_m: float, areas_m2: tuple[float, float]
) -> list[list[Cutout]]:
    """A category's cutouts, in one list for each source that has any."""
    by_source: dict[str, list[Cutout]] = {}
    for tile in tiles:
        if category in tile.labels:
            found = cutouts(tile, tile.labels[category].objects, gsd_m, areas_m2)
            by_source.setdefault(tile.source, []).extend(found)
    return [stock for stock in by_source.values() if stock]
