"""Adds solar arrays and their look-alikes to real ground, in kinds that the labelled sets lack."""

import numpy as np

from . import look_alikes
from .arrays import Image, Plane, Polygon, Random
from .canvas import SHADE, SIZE, Canvas, blend
from .painted_arrays import paint_arrays
from .spec import SOLAR
from .tiles import Labels, Tile


def paint(tile: Tile, rng: Random) -> None:
    """Adds arrays, or one of their look-alikes, to a tile of `SIZE`."""
    canvas, objects, opacity, mottle = Canvas(tile.gsd_m, rng), [], 1.0, 0.03
    roll = rng.random()
    if roll < 0.12:
        objects = paint_arrays(canvas, in_rows=True)
    elif roll < 0.5:
        if rng.random() < 0.8:
            look_alikes.roof(canvas)
        objects = paint_arrays(canvas, in_rows=False)
    elif roll < 0.58:
        look_alikes.roof(canvas)
    elif roll < 0.66:
        look_alikes.sheds(canvas)
    elif roll < 0.75:
        look_alikes.mulched_beds(canvas)
        mottle = rng.uniform(0.04, 0.2)
    elif roll < 0.83:
        look_alikes.tarpaulins(canvas)
        mottle = rng.uniform(0.05, 0.16)
    elif roll < 0.94:
        look_alikes.greenhouses(canvas)
        opacity, mottle = rng.uniform(0.55, 0.95), rng.uniform(0.03, 0.12)
    else:
        look_alikes.blossom(tile, rng)
        return
    image, alpha = canvas.finish(mottle)
    reach = round(canvas.height_m / tile.gsd_m)
    shadow = np.roll(alpha, rng.integers(-reach, reach + 1, 2), (0, 1)) * rng.uniform(0.2, 0.9)
    tile.image = blend(tile.image, np.full_like(tile.image, SHADE), shadow)
    _lay_over(tile, image, alpha * opacity)
    tile.labels[SOLAR].objects.extend(objects)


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
