"""Finds a source by name and gives its tiles with all that is known about them."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import model_labels, sources
from .box_outlines import write_outlines
from .coco import read_set
from .corrections import correct
from .crowded_tiles import crowded_tiles
from .fitted_tiles import fitted_tiles
from .painted_tiles import painted_tiles
from .resample import no_finer_than
from .scenes import SCENE_GSD_M, read_scene
from .spec import BUILDING, SOLAR
from .splits import Part
from .tiles import Tile

BOXES_ONLY = {sources.KOREA: SOLAR, sources.ESTONIA: BUILDING}
MADE_FROM_OTHERS = {
    sources.PAINTED: painted_tiles,
    sources.CROWDED: crowded_tiles,
    sources.FITTED: fitted_tiles,
}
COARSEST_ROOFTOPS_M = 0.5
"""Jiangsu's coarser tiles outline whole farms, where the other sets outline each row."""


@dataclass(frozen=True)
class Library:
    data: Path
    drawn: Path
    work: Path
    left_out: str | None = None
    """A source that nothing may be trained on."""

    def tiles(self, source: str, part: Part) -> list[Tile]:
        """A source as published."""
        if source == sources.DRAWN:
            return read_set(self.drawn, part, source)
        if source in SCENE_GSD_M:
            return read_scene(self.data, source) if part == "train" else []
        tiles = read_set(self.data / "labelled" / source, part, source)
        return [t for t in tiles if source != sources.JIANGSU or t.gsd_m < COARSEST_ROOFTOPS_M]

    def validation(self, source: str, category: str) -> list[Tile]:
        """With the published labels, or with the model-made ones if none were published."""
        tiles = self.tiles(source, "validation")
        if not any(category in tile.labels for tile in tiles):
            model_labels.overlay(model_labels.FOLDER / f"{category}.json", tiles)
        return [tile for tile in tiles if category in tile.labels]

    def training(self, names: Iterable[str], finest_m: float) -> list[Tile]:
        """Crops are cut without antialiasing, so finer tiles are reduced to `finest_m` here."""
        wanted = set(names) - {self.left_out}
        with ThreadPoolExecutor() as pool:
            sets = pool.map(self._labelled, sorted(wanted - MADE_FROM_OTHERS.keys()))
            tiles = [tile for tiles in sets for tile in tiles]
            tiles = list(pool.map(lambda tile: no_finer_than(tile, finest_m), tiles))
        makers = [make for source, make in MADE_FROM_OTHERS.items() if source in wanted]
        return tiles + [tile for make in makers for tile in make(tiles)]

    def _labelled(self, source: str) -> list[Tile]:
        tiles = self.tiles(source, "train")
        files = sorted(model_labels.FOLDER.glob("*.json"))
        files += sorted(model_labels.FOLDER.glob("spots/*.json"))
        if source in BOXES_ONLY:
            files.insert(0, self.work / f"outlines.{source}.json")
            if not files[0].exists():
                write_outlines(files[0], BOXES_ONLY[source], source, tiles)
        for tile in tiles:
            correct(tile)
        for path in files:
            model_labels.overlay(path, tiles)
        return tiles
