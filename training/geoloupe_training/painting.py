"""Paints solar arrays and their look-alikes, in kinds that the labelled sets lack."""

from collections.abc import Iterator

import cv2
import numpy as np

from .affine import turn
from .arrays import Image, Plane, Polygon, Random, Vector
from .boxes import corners
from .raster import coverage, outlines
from .spec import SOLAR
from .tiles import Labels, Tile

SIZE = 192
"""The side of a painted tile, in pixels."""
OVERSAMPLE = 3
SHADE = (12, 20, 30)
MODULE_M = np.array([1.0, 1.65])


class Canvas:
    """A turned drawing surface in metres, with its origin near the tile's middle."""

    def __init__(self, gsd_m: float, rng: Random) -> None:
        self.rng = rng
        self.height_m = 0.4
        """Of the tallest thing drawn, which sets the length of the shadow."""
        angle = rng.uniform(0, 2 * np.pi)
        self.linear = turn(angle) * [1, rng.uniform(0.8, 1)] * rng.uniform(0.8, 1.25) / gsd_m
        self.origin = rng.uniform(0.2, 0.8, 2) * SIZE
        self.pixels = np.zeros((SIZE * OVERSAMPLE, SIZE * OVERSAMPLE, 4), np.uint8)

    def rectangle(self, low: Vector, size: Vector, colour: Vector) -> Polygon:
        shape: Polygon = corners(*low, *(low + size)) @ self.linear.T + self.origin
        ring = np.round((shape * OVERSAMPLE - 0.5) * 16).astype(np.int32)
        cv2.fillConvexPoly(self.pixels, ring, (*colour.clip(0, 255).tolist(), 255), shift=4)
        return shape

    def ribs(self, low: Vector, size: Vector, pitch: float, colour: Vector) -> None:
        for x in np.arange(0, size[0], pitch):
            self.rectangle(low + np.array([x, 0]), np.array([0.03, size[1]]), colour)

    def finish(self, mottle: float) -> tuple[Image, Plane]:
        small = cv2.resize(self.pixels, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
        soft = cv2.GaussianBlur(small.astype(np.float32), (0, 0), self.rng.uniform(0.45, 0.9))
        alpha = soft[..., 3] / 255
        light = 1 + mottle * clouds(self.rng, 48) + 0.08 * clouds(self.rng, 6)
        grain = self.rng.normal(0, 1.5, (SIZE, SIZE, 1))
        return soft[..., :3] * (light / np.maximum(alpha, 0.01))[..., None] + grain, alpha


def paint(tile: Tile, rng: Random) -> None:
    """Adds arrays, or one of their look-alikes, to a tile of `SIZE`."""
    canvas, objects, opacity, mottle = Canvas(tile.gsd_m, rng), [], 1.0, 0.03
    roll = rng.random()
    if roll < 0.12:
        objects = _arrays(canvas, in_rows=True)
    elif roll < 0.58:
        if rng.random() < 0.8:
            _roof(canvas)
        objects = _arrays(canvas, in_rows=False)
    elif roll < 0.67:
        _roof(canvas)
    elif roll < 0.8:
        _tarpaulins(canvas)
        mottle = rng.uniform(0.05, 0.16)
    elif roll < 0.92:
        _greenhouses(canvas)
        opacity, mottle = rng.uniform(0.55, 0.95), rng.uniform(0.03, 0.12)
    else:
        _blossom(tile, rng)
        return
    image, alpha = canvas.finish(mottle)
    reach = round(canvas.height_m / tile.gsd_m)
    shadow = np.roll(alpha, rng.integers(-reach, reach + 1, 2), (0, 1)) * rng.uniform(0.2, 0.9)
    tile.image = blend(tile.image, np.full_like(tile.image, SHADE), shadow)
    _lay_over(tile, image, alpha * opacity)
    tile.labels[SOLAR].objects.extend(objects)


def blend(under: Image, over: Image, alpha: Plane) -> Image:
    mixed: Image = under + (over.astype(np.float32) - under) * alpha[..., None]
    return mixed.clip(0, 255).astype(np.uint8)


def _lay_over(tile: Tile, image: Image, alpha: Plane) -> None:
    """Hidden objects are dropped, and half-hidden ones become doubtful."""
    tile.image = blend(tile.image, image, alpha)
    for name, known in tile.labels.items():
        hidden = [(shape, _share_under(shape, alpha)) for shape in known.objects]
        objects = [shape for shape, share in hidden if share < 0.2]
        doubtful = known.doubtful + [shape for shape, share in hidden if 0.2 <= share < 0.9]
        tile.labels[name] = Labels(objects, doubtful)


def _share_under(shape: Polygon, alpha: Plane) -> float:
    points = np.vstack([shape, (shape + shape.mean(0)) / 2, shape.mean(0)])
    x, y = points.clip(0, SIZE - 1).astype(int).T
    return float(alpha[y, x].mean())


def clouds(rng: Random, cells: int) -> Plane:
    noise = rng.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(noise, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC))


def _arrays(canvas: Canvas, in_rows: bool) -> list[Polygon]:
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


def _roof(canvas: Canvas) -> None:
    rng = canvas.rng
    half, canvas.height_m = rng.uniform([4, 2.5], [9, 6]), rng.uniform(1, 5)
    tints = np.array([[0, 0, 0], [-4, 0, 10], [45, -5, -20], [18, 2, -10], [-30, 0, 55]])
    colour = rng.uniform(55, 170) + tints[rng.integers(len(tints))] * rng.uniform(0.5, 1.3)
    pitch, contrast = rng.uniform(0.3, 0.9), rng.normal(0, 0.15)
    canvas.rectangle(-half, 2 * half, colour)
    for top, light in ((-half[1], rng.uniform(0.6, 0.95)), (0, 1.0)):
        low, size = np.array([-half[0], top]), half * [2, 1]
        canvas.rectangle(low, size, colour * light)
        canvas.ribs(low, size, pitch, colour * light * (1 + contrast))


def _tarpaulins(canvas: Canvas) -> None:
    rng = canvas.rng
    if rng.random() < 0.6:
        _roof(canvas)
    colour = np.array([rng.uniform(20, 120), 0, rng.uniform(190, 255)])
    colour[1] = colour[0] + (colour[2] - colour[0]) * rng.uniform(0.3, 0.62)
    for _ in range(rng.integers(1, 5)):
        low, size = rng.uniform(-5, 1, 2), rng.uniform(1.5, 7, 2)
        canvas.rectangle(low, size, colour * rng.uniform(0.75, 1.1))
        for _ in range(rng.integers(0, 7)):
            sandbag = np.full(3, rng.uniform(40, 240))
            canvas.rectangle(low + size * rng.random(2), np.array([0.35, 0.35]), sandbag)


def _greenhouses(canvas: Canvas) -> None:
    rng = canvas.rng
    size, gap = rng.uniform([12, 3.5], [40, 7]), rng.uniform(0.1, 1.2)
    film = rng.uniform(125, 230) + rng.uniform(0, 1) * np.array([-10, 2, 12])
    pitch, hoop = rng.uniform(0.5, 2.5), film + rng.normal(15, 25)
    strips, sheen = 6, rng.uniform(0.05, 0.3)
    for tunnel in range(-rng.integers(0, 3), rng.integers(1, 3)):
        low = np.array([-size[0] / 2, tunnel * (size[1] + gap) - size[1] / 2])
        for strip in range(strips):
            light = 1 - sheen * abs(strip - 2) / 3
            offset = np.array([0, size[1] * strip / strips])
            canvas.rectangle(low + offset, size / [1, strips], film * light)
        canvas.ribs(low, size, pitch, hoop)


def _blossom(tile: Tile, rng: Random) -> None:
    """Turn foliage pink, mauve or bare grey, and keep its texture."""
    red, green, blue = tile.image.astype(np.float32).transpose(2, 0, 1)
    foliage = np.clip((2 * green - red - blue - 5) / 15, 0, 1)
    objects = [shape for known in tile.labels.values() for shape in known.objects]
    foliage *= 1 - coverage(objects, foliage.shape) / 255
    tint = np.array([rng.uniform(0.95, 1.15), 0.95, rng.uniform(1, 1.2)]) * rng.uniform(1, 1.7)
    petals = green * (1 + 0.12 * clouds(rng, 96))
    tile.image = blend(tile.image, petals[..., None] * tint, foliage)
