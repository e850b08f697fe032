"""Finds a source by name and gives its tiles with all that is known about them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from . import model_labels
from .coco import read_set
from .corrections import correct
from .resample import no_finer_than
from .scenes import SCENE_GSD_M, read_scene
from .sources import DRAWN, JIANGSU, JIANGSU_FARMS
from .splits import Part
from .stage import Feed, Stage
from .tiles import Labels, Tile

JIANGSU_GSD_M = {JIANGSU: (0.0, 0.5), JIANGSU_FARMS: (0.5, 2.0)}


class Library:
    def __init__(self, data: Path, drawn: Path) -> None:
        self.data, self.drawn = data, drawn
        self._read: dict[tuple[str, Part], list[Tile]] = {}

    def tiles(self, source: str, part: Part) -> list[Tile]:
        """A source as published."""
        if (source, part) not in self._read:
            self._read[source, part] = self._load(source, part)
        return [replace(tile, labels=dict(tile.labels)) for tile in self._read[source, part]]

    def training(self, feed: Feed, stage: Stage, lesson_files: Sequence[Path]) -> list[Tile]:
        """Public labels come first, then `labels/`, then the feed's `free_of`, then lessons."""
        tiles = [t for t in self.tiles(feed.source, "train") if feed.group in (None, t.group)]
        for tile in tiles:
            correct(feed.source, tile)
        for path in sorted(model_labels.FOLDER.glob("*.json")) if stage.model_labels else ():
            model_labels.overlay(path, feed.source, tiles)
        if feed.outlined_only:
            tiles = [tile for tile in tiles if feed.category in tile.labels]
        for tile in tiles:
            tile.labels = {category: Labels() for category in feed.free_of} | tile.labels
        for path in lesson_files:
            model_labels.overlay(path, feed.source, tiles)
        useful = [tile for tile in tiles if stage.net.categories & tile.labels.keys()]
        # Crops are warped without antialiasing, so the big reduction happens here, once.
        return [no_finer_than(tile, 0.8 * stage.net.gsd_m / feed.zoom) for tile in useful]

    def _load(self, source: str, part: Part) -> list[Tile]:
        if source == DRAWN:
            return read_set(self.drawn, part)
        if source in SCENE_GSD_M:
            return read_scene(self.data, source) if part == "train" else []
        if source in JIANGSU_GSD_M:
            finest, coarsest = JIANGSU_GSD_M[source]
            tiles = read_set(self.data / "labelled" / JIANGSU, part)
            return [tile for tile in tiles if finest < tile.gsd_m < coarsest]
        return read_set(self.data / "labelled" / source, part)
