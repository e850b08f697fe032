"""Draws crops for one feed."""

import numpy as np

from .arrays import Polygon, Random
from .crops import Crop, cut
from .photometric import vary
from .spec import TURBINE, NetSpec
from .stage import Feed
from .tiles import Labels, Tile

SCALE_SPREAD = 0.25
COARSEST = 2.4
"""The coarsest imagery that is imitated, as a multiple of the net's resolution."""


class Sampler:
    def __init__(self, feed: Feed, tiles: list[Tile], net: NetSpec, rng: Random) -> None:
        self.feed, self.tiles, self.net, self.rng = feed, tiles, net, rng
        labelled = [(tile, tile.labels.get(feed.category, Labels())) for tile in tiles]
        self.objects = [(tile, shape) for tile, known in labelled for shape in known.objects]
        self.decoys = [(tile, shape) for tile, known in labelled for shape in known.decoys]
        self.has_boxes = any(h.kind == "centres" and h.category == feed.category for h in net.heads)
        self.source_gsd_m = float(np.median([tile.gsd_m for tile in tiles]))

    def draw(self) -> Crop:
        tile, focus = self._place()
        gsd_m = self.net.gsd_m / self.feed.zoom * np.exp(self.rng.uniform(-1, 1) * SCALE_SPREAD)
        # A turbine has only an upright box, which no longer fits it once turned.
        any_angle = self.feed.category != TURBINE and self.rng.random() < 0.6
        return cut(tile, focus, gsd_m, any_angle, self.rng)

    def finish(self, crop: Crop, hue_spread: float) -> None:
        already = max(1.0, self.source_gsd_m * self.feed.zoom / self.net.gsd_m)
        crop.image = vary(crop.image, self.rng, COARSEST / already, hue_spread)

    def _place(self) -> tuple[Tile, Polygon]:
        roll = self.rng.random()
        shapes = []
        if roll < self.feed.on_objects:
            shapes = self.objects
        elif roll < self.feed.on_objects + self.feed.on_decoys:
            shapes = self.decoys
        if shapes:
            tile, shape = shapes[self.rng.integers(len(shapes))]
            return tile, self.rng.uniform(shape.min(0), shape.max(0))
        tile = self.tiles[self.rng.integers(len(self.tiles))]
        return tile, self.rng.random(2) * tile.image.shape[1::-1]
