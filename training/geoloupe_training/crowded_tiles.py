"""Makes the crowded source: real roofs, recoloured and set wall to wall on real ground.

The labelled sets have few dense settlements, where the hard part is to tell one roof from the next.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from . import sources
from .affine import moved, turn
from .arrays import Image, Plane, Random
from .canvas import SHADE, SIZE, blend, clouds
from .cutouts import Cutout, stocks_by_source
from .raster import coverage
from .spec import BUILDING
from .squares import squares
from .tiles import Tile

TILES = 1500
GSD_M = 0.25
ROOF_AREAS_M2 = (12.0, 250.0)
LOOSE_OUTLINES = {sources.INRIA, sources.ESTONIA, sources.DRAWN}
"""Their roofs would bring ground along, or are not real."""
SHEET_COLOURS = np.array(
    [
        [140, 90, 65],
        [115, 85, 75],
        [165, 130, 110],
        [175, 80, 75],
        [85, 145, 200],
        [85, 135, 115],
        [125, 125, 125],
        [175, 178, 185],
        [230, 232, 236],
    ]
)
"""Three of rust, three of paint and three of bare metal."""


def crowded_tiles(tiles: Sequence[Tile]) -> list[Tile]:
    rng = np.random.default_rng(0)
    outlined = (tile for tile in tiles if tile.source not in LOOSE_OUTLINES)
    stocks = stocks_by_source(outlined, BUILDING, GSD_M, ROOF_AREAS_M2)
    shares = np.sqrt([len(roofs) for roofs in stocks])
    grounds = squares(tiles, sources.CROWDED, (BUILDING,), GSD_M, TILES)
    for ground in grounds:
        crowd(ground, stocks[rng.choice(len(stocks), p=shares / shares.sum())], rng)
    return grounds


def crowd(tile: Tile, roofs: Sequence[Cutout], rng: Random) -> None:
    """Adds rows of roofs to a tile of `SIZE`, around the buildings that it has."""
    labels = tile.labels[BUILDING]
    taken = coverage(labels.objects + labels.doubtful, tile.image.shape) / np.float32(255)
    layer, cover = np.zeros(tile.image.shape, np.float32), np.zeros_like(taken)
    shadow, sun = np.zeros_like(taken), rng.normal(0, 2, 2)
    recoloured = rng.choice([0.0, 0.5, 1.0])
    # With few colours, neighbours are often alike.
    palette = rng.permutation(SHEET_COLOURS)[: rng.integers(2, 7)]
    for roof, matrix in _rows(roofs, rng):
        outline = moved(roof.outline, matrix)
        if (outline.max(0) < 2).any() or (outline.min(0) > SIZE - 2).any():
            continue
        alpha = coverage([outline], taken.shape) / np.float32(255)
        if (alpha * taken).sum() >= 0.04 * alpha.sum():
            continue
        if rng.random() < recoloured:
            roof = Cutout(_sheeted(roof.image, palette, rng), roof.outline)
        layer += roof.image_at(matrix) * alpha[..., None]
        cover += alpha
        taken = np.maximum(taken, alpha)
        cast = np.roll(alpha, np.round(sun * rng.uniform(0.3, 1.5)).astype(int), (1, 0))
        # A lower neighbour takes some of the shadow.
        shadow = np.maximum(shadow * (1 - alpha), cast * (1 - alpha))
        labels.objects.append(outline)
    softness = rng.uniform(0.3, 0.7)
    layer, cover, shadow = (cv2.GaussianBlur(p, (0, 0), softness) for p in (layer, cover, shadow))
    image = blend(tile.image, layer / np.maximum(cover, 0.01)[..., None], cover.clip(0, 1))
    tile.image = blend(image, np.full_like(image, SHADE), shadow * rng.uniform(0.15, 0.75))


def _rows(roofs: Sequence[Cutout], rng: Random) -> Iterator[tuple[Cutout, Plane]]:
    """Roofs side by side in turned rows, each with the matrix from its pixels to the tile's."""
    heading, scale = rng.uniform(0, 2 * np.pi), rng.uniform(0.55, 1.0)
    gap_px, untidiness = rng.choice([0.5, 1.5, 4.0]), rng.choice([0.0, 0.03, 0.1])
    y = -0.6 * SIZE
    while y < 0.6 * SIZE:
        x, depths = -0.7 * SIZE, []
        while x < 0.7 * SIZE:
            roof = roofs[int(rng.integers(len(roofs)))]
            width, depth = roof.outline.max(0) * scale
            if rng.random() < 0.85:
                corner = turn(heading) @ [x, y + rng.normal(0, 1.5)] + SIZE / 2
                linear = turn(heading + rng.normal(0, untidiness)) * scale
                yield roof, np.column_stack([linear, corner])
            x += width + rng.exponential(gap_px)
            depths.append(depth)
        y += float(np.quantile(depths, 0.75)) + rng.exponential(2 * gap_px)


def _sheeted(image: Image, palette: Plane, rng: Random) -> Image:
    """Keeps a roof's shading, and gives it the colours of metal sheets, some of them patched."""
    grey = image.mean(2, keepdims=True) + 20
    shading = (grey / np.median(grey)) ** rng.uniform(0.4, 1)
    first, second = rng.choice(palette, 2) + rng.normal(0, 5, 3)
    height, width = image.shape[:2]
    streaks = cv2.resize(clouds(rng, 24)[: SIZE // 6], (width, height))
    patches = (streaks[..., None] * 2 - rng.uniform(0, 4)).clip(0, 1) * rng.random()
    colours = first + (second - first) * patches
    sheeted: Image = (colours * shading * rng.uniform(0.85, 1.1)).clip(0, 255).astype(np.uint8)
    return sheeted
