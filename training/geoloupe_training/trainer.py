"""Trains a stage: its teacher first if it has one, and then its nets."""

import logging
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import torch

from .atlas import Atlas
from .batches import Batches
from .fit import checkpoint, fit
from .library import Library
from .network import Network
from .spec import NetSpec
from .stage import Stage
from .start import read_network
from .teacher import Teacher
from .teaching import Teaching

log = logging.getLogger(__name__)


class Trainer:
    """Whatever has a checkpoint is read from it, and is not trained again."""

    def __init__(self, library: Library, stage: Stage, start: Path | None) -> None:
        feeds = tuple(feed for feed in stage.feeds if feed.source != library.left_out)
        self.library, self.stage, self.start = library, replace(stage, feeds=feeds), start

    @cached_property
    def atlas(self) -> Atlas:
        stage = self.stage
        tiles = self.library.training((feed.source for feed in stage.feeds), stage.finest_m)
        categories = [head.category for head in stage.net.heads]
        return Atlas([tile for tile in tiles if stage.is_fed(tile)], categories)

    def teacher(self, minutes: float | None) -> Network:
        stage, work = self.stage.for_teacher(), self.library.work
        if not checkpoint(work, stage.net).exists():
            batches = Batches(stage, self.atlas)
            fit([Teacher(stage.net, stage.crop_px)], batches, None, work, minutes)
        return self._restored(Teacher(stage.net, stage.crop_px))

    def networks(self, minutes: float | None) -> list[Network]:
        stage, work = self.stage, self.library.work
        if not all(checkpoint(work, net).exists() for net in stage.nets):
            teaching = (
                Teaching(self.teacher(minutes), self.earlier()) if stage.teacher_steps else None
            )
            started = [self._read(net) or Network(net) for net in stage.nets]
            fit(started, Batches(stage, self.atlas), teaching, work, minutes)
        return [self._restored(Network(net)) for net in stage.nets]

    def earlier(self) -> list[Network]:
        found = (self._read(net) for net in self.stage.earlier)
        return [network for network in found if network is not None]

    def _read(self, net: NetSpec) -> Network | None:
        if self.start is None or not (self.start / net.file).exists():
            log.info("there is no earlier %s to go on from", net.file)
            return None
        return read_network(net, self.start)

    def _restored(self, network: Network) -> Network:
        path = checkpoint(self.library.work, network.spec)
        network.load_state_dict(torch.load(path, map_location="cpu"))
        return network
