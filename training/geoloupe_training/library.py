"""Finds a source by name and gives its tiles with all that is known about them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from . import model_labels
from .coco import read_set
from .pool_outlines import outlined
from .resample import no_finer_than
from .scenes import SCENE_GSD_M, read_scene
from .spec import POOL, VEHICLE
from .splits import Part
from .stage import Feed, Stage
from .tiles import Labels, Tile
from .vehicle_outlines import turned

DRAWN = "drawn-town"
JIANGSU_ROOFS = "solar-jiangsu"
JIANGSU_FARMS = "solar-jiangsu-farms"
JIANGSU_GSD_M = {JIANGSU_ROOFS: (0.0, 0.5), JIANGSU_FARMS: (0.5, 2.0)}


class Library:
    def __init__(self, data: Path, drawn: Path) -> None:
        self.data, self.drawn = data, drawn
        self._read: dict[tuple[str, Part], list[Tile]] = {}

    def tiles(self, source: str, part: Part) -> list[Tile]:
        """A source as published."""
        if (source, part) not in self._read:
            self._read[source, part] = self._load(source, part)
        return [replace(tile, labels=dict(tile.labels)) for tile in self._read[source, part]]

    def training(self, feed: Feed, stage: Stage, label_files: Sequence[Path]) -> list[Tile]:
        tiles = [t for t in self.tiles(feed.source, "train") if feed.group in (None, t.group)]
        needs_outlines = feed.source == "pool-cannes" and POOL in stage.net.categories
        for tile in tiles:
            if feed.source == "aerial-cars":
                boxes = tile.labels[VEHICLE].boxes
                tile.labels[VEHICLE] = Labels([turned(tile.image, box) for box in boxes])
            if needs_outlines:
                tile.labels[POOL] = outlined(tile.image, tile.labels[POOL])
            for category in feed.free_of:
                tile.labels.setdefault(category, Labels())
        for path in label_files:
            model_labels.overlay(path, feed.source, tiles)
        useful = [tile for tile in tiles if stage.net.categories & tile.labels.keys()]
        # Crops are warped without antialiasing, so the big reduction happens here, once.
        return [no_finer_than(tile, 0.8 * stage.net.gsd_m / feed.zoom) for tile in useful]

    def _load(self, source: str, part: Part) -> list[Tile]:
        if source == DRAWN:
            return read_set(self.drawn, part)
        if source in SCENE_GSD_M:
            return [read_scene(self.data, source)] if part == "train" else []
        if source in JIANGSU_GSD_M:
            finest, coarsest = JIANGSU_GSD_M[source]
            tiles = read_set(self.data / "labelled" / JIANGSU_ROOFS, part)
            return [tile for tile in tiles if finest < tile.gsd_m < coarsest]
        return read_set(self.data / "labelled" / source, part)
