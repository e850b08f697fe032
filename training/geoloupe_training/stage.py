"""The description of one training run."""

from collections.abc import Sequence
from dataclasses import dataclass

from .spec import NetSpec
from .tiles import Tile


@dataclass(frozen=True)
class Feed:
    """One stream of crops."""

    source: str
    share: float
    category: str
    """Whose objects and decoys the crops are centred on."""
    on_objects: float = 0.0
    on_decoys: float = 0.0
    """The shares of crops centred on each. The rest fall anywhere."""

    def draws_on(self, tile: Tile) -> bool:
        return tile.source == self.source and self.category in tile.labels

    def indices_among(self, tiles: Sequence[Tile]) -> list[int]:
        indices = [index for index, tile in enumerate(tiles) if self.draws_on(tile)]
        if not indices:
            raise ValueError(f"{self.source} is fed for {self.category}, but has no such labels")
        return indices


@dataclass(frozen=True)
class Stage:
    net: NetSpec
    feeds: tuple[Feed, ...]
    steps: int
    learning_rate: float
    backbone_pace: float = 1.0
    """The backbone's share of that rate. At the full rate, a large one forgets what it knew."""
    crops: int = 16
    """In a batch. A multiple of 4, since they are joined into mosaics."""
    crop_px: int = 96
    slanted: float = 0.5
    """The share of crops that are turned by any angle, rather than by quarter turns."""
    finest_m: float = 0.18
    """Finer tiles are reduced to this."""

    def is_fed(self, tile: Tile) -> bool:
        return any(feed.draws_on(tile) for feed in self.feeds)
