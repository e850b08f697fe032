"""Cuts batches of turned, scaled and recoloured crops, with each head's target."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from .atlas import Atlas
from .device import DEVICE
from .photometric import vary
from .places import Places
from .planes import KNOWN, SEAMS, TRUTH
from .spec import TREE, Head
from .stage import Stage
from .targets import centres_target, mask_target

SCALE_SPREAD = 0.25
MOST_OBJECTS = 128
"""In a crop. Those farthest from its middle are left out."""


@dataclass
class Batch:
    places: Tensor
    images: Tensor
    targets: dict[str, Tensor]


@dataclass
class Frames:
    """Where each crop lies: its tile, its middle, and its axes in the tile's pixels."""

    tiles: Tensor
    middles: Tensor
    axes: Tensor
    is_upright: Tensor


class Batches:
    def __init__(self, stage: Stage, atlas: Atlas) -> None:
        self.stage, self.atlas = stage, atlas
        self.places = Places(atlas, stage.feeds, stage.crop_px * stage.net.gsd_m)
        steps = torch.arange(stage.crop_px, device=DEVICE) + 0.5 - stage.crop_px / 2
        self._across, self._down = steps[:, None], steps[:, None, None]
        boxed = [head.category for head in stage.net.heads if head.kind == "centres"]
        # The GPU's compiler cannot view a word as bytes.
        self._sample = torch.compile(atlas.sample, dynamic=False, disable=DEVICE == "cuda")
        self._objects = {category: self._padded(category) for category in boxed}

    def draw(self) -> Batch:
        places = self.places.draw(self.stage.crops)
        frames = self._frames(places)
        axes, middles = frames.axes[:, None, None], frames.middles[:, None, None]
        positions = middles + axes[..., 0] * self._across + axes[..., 1] * self._down
        planes = self._sample(frames.tiles, positions)
        targets = {h.category: self._target(h, planes, frames) for h in self.stage.net.heads}
        return Batch(places, vary(planes[:, :3].float().contiguous()), targets)

    def _padded(self, category: str) -> Tensor:
        objects = self.atlas.objects[category]
        table = np.zeros((len(objects), max(1, *map(len, objects)), 4), np.float32)
        table[..., :2] = -1e4
        for row, some in zip(table, objects, strict=True):
            row[: len(some)] = some
        return torch.from_numpy(table).to(DEVICE)

    def _frames(self, places: Tensor) -> Frames:
        rolls = torch.rand(8, len(places), device=DEVICE)
        tiles = self.places.tiles[places]
        is_upright = rolls[0] >= self.stage.slanted
        quarters = torch.where(is_upright, (rolls[1] * 4).floor(), rolls[1] * 4)
        cos, sin = (quarters * torch.pi / 2).cos(), (quarters * torch.pi / 2).sin()
        scale = self.stage.net.gsd_m / self.atlas.gsd_m[tiles]
        scale = scale * ((rolls[2] * 2 - 1) * SCALE_SPREAD).exp()
        across = scale * (0.93 + 0.14 * rolls[3]) * torch.where(rolls[4] < 0.5, -1, 1)
        down = scale * (0.93 + 0.14 * rolls[5])
        axes = torch.stack([cos * across, -sin * down, sin * across, cos * down], 1).view(-1, 2, 2)

        reach = scale[:, None] * self.stage.crop_px / 2
        sizes = self.atlas.sizes[tiles]
        margin = (reach * 0.7).minimum(sizes / 2)
        middles = self.places.points[places] + (rolls[6:].T * 2 - 1) * 0.75 * reach
        return Frames(tiles, middles.clamp(margin, sizes - margin), axes, is_upright)

    def _target(self, head: Head, planes: Tensor, frames: Frames) -> Tensor:
        known = self.atlas.pick(planes, KNOWN[head.category])
        if head.kind == "mask":
            seams = self.atlas.pick(planes, SEAMS[head.category]) if head.category in SEAMS else 0.0
            truth = self.atlas.pick(planes, TRUTH[head.category]).contiguous()
            return mask_target(truth, known, seams)
        objects = self._objects[head.category][frames.tiles]
        apart = (objects[..., :2] - frames.middles[:, None]).abs().amax(2)
        nearest = apart.topk(min(MOST_OBJECTS, apart.shape[1]), largest=False).indices
        objects = objects.gather(1, nearest[..., None].expand(-1, -1, 4))
        # The axes are at right angles, so their inverse is their transpose, rescaled.
        to_crop = frames.axes / frames.axes.square().sum(1, keepdim=True)
        points = (objects[..., :2] - frames.middles[:, None]) @ to_crop + self.stage.crop_px / 2
        sides = (objects[..., 2:4].square() @ to_crop.square()).sqrt()
        # An upright box says little about a slanted one, unless the thing is round.
        sides = sides * (frames.is_upright | (head.category == TREE))[:, None, None]
        least_spread = head.vagueness_m / self.stage.net.gsd_m
        return centres_target(points, sides, known, least_spread)
