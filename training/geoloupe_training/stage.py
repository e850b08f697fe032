"""The description of one training run."""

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


@dataclass(frozen=True)
class Stage:
    net: NetSpec
    feeds: tuple[Feed, ...]
    steps: int
    learning_rate: float
    crops: int = 16
    """In a batch. A multiple of 16, since they are joined into mosaics."""
    crop_px: int = 96
    slanted: float = 0.5
    """The share of crops that are turned by any angle, rather than by quarter turns."""
    finest_m: float = 0.18
    """Finer tiles are reduced to this."""

    def is_fed(self, tile: Tile) -> bool:
        return any(feed.draws_on(tile) for feed in self.feeds)
