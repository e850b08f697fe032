"""Frozen DINOv2 features. Too slow to ship, but they carry a teacher over to unseen places."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

MODEL = "facebook/dinov2-small"
BLOCKS = 9
CHANNELS = 384
PATCH_PX = 14
STRIDE = 12
"""Input pixels for each patch: the image is enlarged a little first."""


@cache
def _model() -> nn.Module:
    from transformers import Dinov2Model  # Takes seconds, and only teachers need it.

    return Dinov2Model.from_pretrained(MODEL, num_hidden_layers=BLOCKS).eval().requires_grad_(False)


def dino_features(normalised: Tensor) -> Tensor:
    """[image, CHANNELS, y, x] at about `STRIDE`."""
    rows, columns = (round(side / STRIDE) for side in normalised.shape[2:])
    size = (rows * PATCH_PX, columns * PATCH_PX)
    with torch.no_grad():
        tokens = _model()(functional.interpolate(normalised, size, mode="bilinear"))[0][:, 1:]
    return tokens.unflatten(1, (rows, columns)).permute(0, 3, 1, 2)
