"""Makes the fitted source: each provider's real arrays, laid on the others' real roofs."""

from collections.abc import Sequence

import cv2
import numpy as np

from . import sources
from .affine import moved, turn
from .arrays import Plane, Polygon, Random
from .canvas import blend
from .cutouts import Cutout, cutouts, stocks_by_source
from .raster import coverage
from .spec import BUILDING, POOL, SOLAR
from .squares import squares
from .tiles import Tile

SQUARES = 3500
GSD_M = 0.2
ARRAY_AREAS_M2 = (4.0, 70.0)
ROOF_AREAS_M2 = (40.0, 400.0)
TRIES_A_ROOF = 6
DECOY_SHARE = 0.3
"""Bare roofing is laid too, or the net would learn to find the joins."""
DARKEST_DECOY = 120
"""A piece of a darker roof looks just like black panels."""


def fitted_tiles(tiles: Sequence[Tile]) -> list[Tile]:
    rng = np.random.default_rng(0)
    real = [t for t in tiles if SOLAR in t.labels and t.source != sources.DRAWN]
    stocks = stocks_by_source(real, SOLAR, GSD_M, ARRAY_AREAS_M2)
    shares = np.cbrt([len(arrays) for arrays in stocks])
    roofed = [t for t in real if BUILDING in t.labels and t.labels[BUILDING].objects]
    bare = [
        roof
        for tile in roofed
        if not tile.labels[SOLAR].is_partial and not tile.labels[SOLAR].objects
        for roof in cutouts(tile, tile.labels[BUILDING].objects, GSD_M, ROOF_AREAS_M2)
        if roof.image.mean() >= DARKEST_DECOY
    ]
    return [
        tile
        for tile in squares(roofed, sources.FITTED, (SOLAR, POOL, BUILDING), GSD_M, SQUARES)
        if fit_out(tile, stocks[rng.choice(len(stocks), p=shares / shares.sum())], bare, rng)
    ]


def fit_out(tile: Tile, arrays: Sequence[Cutout], bare: Sequence[Cutout], rng: Random) -> bool:
    """Lays arrays and pieces of `bare` roofs on a tile's roofs. Says whether any found room."""
    panels, shape, is_changed = tile.labels[SOLAR], tile.image.shape, False
    for roof in tile.labels[BUILDING].objects:
        room = coverage([roof], shape, inset_px=1.5) > 127
        if not room.any():
            continue
        room &= _grown(coverage(panels.objects + panels.doubtful, shape)) == 0
        wanted = rng.choice([0, 1, 1, 2, 3])
        for _ in range(TRIES_A_ROOF):
            if not wanted or not room.any():
                break
            piece = arrays[int(rng.integers(len(arrays)))]
            if is_decoy := rng.random() < DECOY_SHARE:
                piece = _in_roofing(piece, bare[int(rng.integers(len(bare)))])
            matrix = _along(roof, piece, rng.choice(np.argwhere(room))[::-1], rng)
            outline = moved(piece.outline, matrix)
            alpha = coverage([outline], shape) / np.float32(255)
            if alpha[~room].sum() > 0.03 * alpha.sum():
                continue
            light = (tile.image.mean() / 115) ** 0.7 * rng.uniform(0.6, 1.15)
            soft = cv2.GaussianBlur(alpha, (0, 0), rng.uniform(0.3, 0.7))
            tile.image = blend(tile.image, piece.image_at(matrix) * light, soft)
            (panels.decoys if is_decoy else panels.objects).append(outline)
            room &= _grown(alpha) == 0
            wanted, is_changed = wanted - 1, True
    return is_changed


def _grown(plane: Plane) -> Plane:
    return np.asarray(cv2.dilate(plane, np.ones((7, 7), np.uint8)))


def _in_roofing(array: Cutout, roof: Cutout) -> Cutout:
    """The array's shape, cut from the middle of the roof."""
    middle = (roof.outline.max(0) / 2).tolist()
    image = cv2.getRectSubPix(roof.image, array.image.shape[1::-1], middle)
    return Cutout(np.asarray(image), array.outline)


def _along(roof: Polygon, piece: Cutout, middle: Polygon, rng: Random) -> Plane:
    """The matrix that puts the piece at `middle`, square with the roof's walls."""
    degrees = cv2.minAreaRect(roof.astype(np.float32))[2] + 90 * rng.integers(4)
    linear = turn(np.radians(degrees)) * rng.uniform(0.8, 1.1)
    return np.column_stack([linear, middle - linear @ piece.outline.max(0) / 2])
