"""Packs crops into batches of 2x2 mosaics.

A lone small crop is all border, so a net would lean on padding that a whole scene lacks.
A mosaic also puts several providers side by side, so that none comes to mean "nothing here".
"""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .arrays import Image, Plane
from .crops import Crop
from .library import Library
from .painting import paint
from .paste import paste
from .sampler import Sampler
from .stage import Feed, Stage
from .targets import target

MOSAICS = 4


class Batches:
    def __init__(self, stage: Stage, library: Library, lesson_files: Sequence[Path]) -> None:
        self.stage = stage
        self.rng = np.random.default_rng(zlib.crc32(stage.name.encode()))

        def samplers(feeds: Sequence[Feed]) -> list[Sampler]:
            tiles = [library.training(feed, stage, lesson_files) for feed in feeds]
            return [Sampler(f, t, stage.net, self.rng) for f, t in zip(feeds, tiles, strict=True)]

        self.samplers, self.donors = samplers(stage.feeds), samplers(stage.donors)

    def draw(self) -> tuple[Image, list[Plane]]:
        """Images as [mosaic, y, x, RGB], and for each head targets as [mosaic, plane, y, x]."""
        net = self.stage.net
        crops = [self._crop() for _ in range(4 * MOSAICS)]
        images = _mosaics([crop.image.transpose(2, 0, 1) for crop in crops])
        targets = [_mosaics([target(c, head, net.gsd_m) for c in crops]) for head in net.heads]
        return np.ascontiguousarray(images.transpose(0, 2, 3, 1)), targets

    def _crop(self) -> Crop:
        sampler = self._pick(self.samplers)
        crop = sampler.draw()
        if sampler.feed.pasted and self.rng.random() < sampler.feed.pasted:
            self._add_object(crop)
        sampler.finish(crop, self.stage.hue_spread)
        return crop

    def _add_object(self, crop: Crop) -> None:
        donor = self._pick(self.donors)
        category = donor.feed.category
        known = crop.labels.get(category)
        if known is None:
            return
        if not donor.has_boxes and not known.objects and self.rng.random() < self.stage.painted:
            paint(crop, category, self.stage.net.gsd_m, self.rng)
        else:
            paste(crop, donor.draw(), category, donor.has_boxes, self.rng)

    def _pick(self, samplers: Sequence[Sampler]) -> Sampler:
        shares = np.array([sampler.feed.share for sampler in samplers])
        return samplers[self.rng.choice(len(samplers), p=shares / shares.sum())]


def _mosaics(planes: list[Plane]) -> Plane:
    fours = (planes[start : start + 4] for start in range(0, len(planes), 4))
    return np.stack([np.block([four[:2], four[2:]]) for four in fours])
