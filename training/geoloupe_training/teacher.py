"""A net that is too slow to ship, and whose answers the shipped ones learn from."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from .network import Network, block
from .spec import NetSpec

ENLARGEMENT = 14 / 8
"""A token covers 14 px of DINOv2's input, and so 8 px of the image."""
READ_BLOCKS = (5, 8, 11)
PACE_DECAY = 0.85
"""Each block learns this much more slowly than the next."""


class Teacher(Network):
    """It takes only single crops of `crop_px`."""

    def __init__(self, spec: NetSpec, crop_px: int) -> None:
        self.crop_px = crop_px
        super().__init__(spec)

    def _build(self) -> None:
        shape, side = self.spec.shape, round(self.crop_px * ENLARGEMENT)
        self.vit = timm.create_model(shape.backbone, pretrained=True, img_size=side)
        self.vit.requires_grad_(False)
        self.vit.blocks.requires_grad_(True)
        self.deep_channels = self.vit.embed_dim
        fine, coarse = shape.pyramid
        self.middle = nn.Sequential(
            nn.Conv2d(self.deep_channels * len(READ_BLOCKS), coarse, 1), block(coarse, 4 * fine)
        )
        # Tokens are too coarse for an outline, so a few convolutions add the edges.
        self.edges = nn.Sequential(block(3, 32, stride=2), block(32, fine, stride=2))
        self.last = nn.Sequential(block(fine, fine), block(fine, shape.width))

    def features(self, normalised: Tensor) -> tuple[Tensor, Tensor]:
        enlarged = functional.interpolate(normalised, scale_factor=ENLARGEMENT, mode="bilinear")
        tokens = self.vit.forward_intermediates(
            enlarged, list(READ_BLOCKS), norm=True, intermediates_only=True
        )
        middle = functional.pixel_shuffle(self.middle(torch.cat(tokens, 1)), 2)
        return self.last(middle + self.edges(normalised)), tokens[-1]

    def start_learning(self) -> None:
        self.train()

    def mosaic_side(self, crops: int) -> int:
        return 1

    def pace_of(self, parameter: str) -> float:
        if not parameter.startswith("vit.blocks."):
            return 1.0
        below_last = len(self.vit.blocks) - 1 - int(parameter.split(".")[2])
        return self.spec.shape.backbone_pace * PACE_DECAY**below_last
