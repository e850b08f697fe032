"""Paints the things that a net takes for solar panels or pools."""

import numpy as np

from .arrays import Random
from .canvas import Canvas, blend, clouds
from .raster import coverage
from .tiles import Tile


def roof(canvas: Canvas) -> None:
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


def sheds(canvas: Canvas) -> None:
    """A works roof of long ribbed or saw-toothed bays, whose stripes look like rows of panels."""
    rng = canvas.rng
    half, canvas.height_m = rng.uniform([8, 8], [22, 22]), rng.uniform(2, 6)
    colour = rng.uniform(90, 245) + rng.uniform(0, 1) * np.array([-10, 0, 14])
    pitch, shade = rng.uniform(0.8, 5), rng.uniform(0.4, 0.9)
    width = min(rng.uniform(0.15, 0.7), pitch / 3)
    canvas.rectangle(-half, 2 * half, colour)
    for top in np.arange(-half[1], half[1] - width, pitch):
        canvas.rectangle(np.array([-half[0], top]), np.array([2 * half[0], width]), colour * shade)


def mulched_beds(canvas: Canvas) -> None:
    """Strips of white or black film on a field, with plants growing through them."""
    rng = canvas.rng
    half, canvas.height_m = rng.uniform([10, 6], [26, 22]), 0.1
    width, gap = rng.uniform(0.6, 1.6), rng.uniform(0.3, 1.1)
    film = np.full(3, rng.uniform(170, 255) if rng.random() < 0.65 else rng.uniform(35, 110))
    soil = np.array([150, 125, 105]) * rng.uniform(0.5, 1.3)
    plant = soil * 0.7 if rng.random() < 0.5 else np.array([70, 100, 60])
    spacing, crown = rng.uniform(0.5, 1.5), rng.choice([0.0, 0.2, 0.4])
    canvas.rectangle(-half, 2 * half, soil)
    for top in np.arange(-half[1], half[1] - width, width + gap):
        canvas.rectangle(np.array([-half[0], top]), np.array([2 * half[0], width]), film)
        for left in np.arange(-half[0], half[0], spacing) if crown else ():
            low = np.array([left, top + width / 2]) + rng.normal(0, 0.15, 2)
            canvas.rectangle(low, crown * rng.uniform(0.5, 1.5, 2), plant)


def tarpaulins(canvas: Canvas) -> None:
    rng = canvas.rng
    if rng.random() < 0.6:
        roof(canvas)
    colour = np.array([rng.uniform(20, 120), 0, rng.uniform(190, 255)])
    colour[1] = colour[0] + (colour[2] - colour[0]) * rng.uniform(0.3, 0.62)
    for _ in range(rng.integers(1, 5)):
        low, size = rng.uniform(-5, 1, 2), rng.uniform(1.5, 7, 2)
        canvas.rectangle(low, size, colour * rng.uniform(0.75, 1.1))
        for _ in range(rng.integers(0, 7)):
            sandbag = np.full(3, rng.uniform(40, 240))
            canvas.rectangle(low + size * rng.random(2), np.array([0.35, 0.35]), sandbag)


def greenhouses(canvas: Canvas) -> None:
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


def blossom(tile: Tile, rng: Random) -> None:
    """Turn foliage pink, mauve or bare grey, and keep its texture."""
    red, green, blue = tile.image.astype(np.float32).transpose(2, 0, 1)
    foliage = np.clip((2 * green - red - blue - 5) / 15, 0, 1)
    objects = [shape for known in tile.labels.values() for shape in known.objects]
    foliage *= 1 - coverage(objects, foliage.shape) / 255
    tint = np.array([rng.uniform(0.95, 1.15), 0.95, rng.uniform(1, 1.2)]) * rng.uniform(1, 1.7)
    petals = green * (1 + 0.12 * clouds(rng, 96))
    tile.image = blend(tile.image, petals[..., None] * tint, foliage)
