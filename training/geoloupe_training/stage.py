"""The description of one training run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from .spec import TEACHER, NetSpec
from .tiles import Tile


@dataclass(frozen=True)
class Feed:
    """One stream of crops."""

    source: str
    share: float
    category: str | None = None
    """Whose objects and decoys the crops are centred on. With none, a tile needs no labels."""
    on_objects: float = 0.0
    on_decoys: float = 0.0
    """The shares of crops centred on each. The rest fall anywhere."""

    def draws_on(self, tile: Tile) -> bool:
        return tile.source == self.source and self.category in (None, *tile.labels)

    def indices_among(self, tiles: Sequence[Tile]) -> list[int]:
        indices = [index for index, tile in enumerate(tiles) if self.draws_on(tile)]
        if not indices and self.category is None:
            raise ValueError(f"{self.source} is fed, but is empty")
        if not indices:
            raise ValueError(f"{self.source} is fed for {self.category}, but has no such labels")
        return indices


@dataclass(frozen=True)
class Stage:
    nets: tuple[NetSpec, ...]
    """They learn from the same crops, at the scale of the first, which has every head."""
    feeds: tuple[Feed, ...]
    steps: int
    teacher_steps: int = 0
    """With any, a teacher learns from the labels first, and the nets then learn from both."""
    earlier: tuple[NetSpec, ...] = ()
    """Nets in the `--start` folder, whose answers are mixed with the teacher's."""
    crops: int = 16
    """In a batch. A multiple of 4, since they are joined into mosaics."""
    crop_px: int = 96
    slanted: float = 0.5
    """The share of crops that are turned by any angle, rather than by quarter turns."""
    finest_m: float = 0.18
    """Finer tiles are reduced to this."""

    @property
    def net(self) -> NetSpec:
        return self.nets[0]

    def for_teacher(self) -> "Stage":
        heads = self.net.heads
        teacher = NetSpec(f"{self.net.name}_teacher", self.net.gsd_m, heads, TEACHER)
        labelled = tuple(feed for feed in self.feeds if feed.category)
        return replace(
            self, nets=(teacher,), feeds=labelled, steps=self.teacher_steps, teacher_steps=0
        )

    def is_fed(self, tile: Tile) -> bool:
        return any(feed.draws_on(tile) for feed in self.feeds)
