"""What each head should output for a batch, followed by the weights of its loss."""

import torch
from torch import Tensor
from torch.nn import functional

from .spec import STRIDE

SIZE_UNIT_PX = 16.0
"""Box sides are learned as the logarithm of their ratio to this."""

SMALL_OBJECT_PX = 400.0
"""Masks under this area weigh more, since a missed object costs the same whatever its size."""
SEAM_WEIGHT = 3.0
"""One wrong pixel in the seam between two objects joins them."""


def mask_target(truth: Tensor, known: Tensor, seams: Tensor | float) -> Tensor:
    """The masks, then one weight."""
    cells = functional.avg_pool2d(truth[:, :1], STRIDE)
    area = functional.avg_pool2d(cells, 9, 1, 4) * (9 * STRIDE) ** 2
    is_near = functional.max_pool2d(cells, 3, 1, 1) > 0.4
    emphasis = torch.where(is_near, (SMALL_OBJECT_PX / (area + 1)).sqrt().clamp(1, 3), 1)
    emphasis = functional.interpolate(emphasis, scale_factor=STRIDE) + SEAM_WEIGHT * seams
    return torch.cat([truth, known * emphasis], 1)


def centres_target(points: Tensor, sides: Tensor, known: Tensor, least_spread_px: float) -> Tensor:
    """Heat, offset x and y, log width and height, then a weight for heat, offsets and sizes.

    `points` and `sides` are [crop, object, 2] in pixels. A side of 0 is unknown.
    """
    known = known[:, 0, STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    crops, cells = known.shape[:2]
    steps = torch.arange(cells, device=known.device)
    points = points / STRIDE
    spreads = (sides.amin(2) / 7).clamp(min=least_spread_px) / STRIDE
    # Measured from the middle of the object's own cell, so that one cell reaches the full height.
    apart = (steps + 0.5 - points[..., None]).square() - (points % 1 - 0.5).square()[..., None]
    bumps = (-apart / (2 * spreads[..., None, None] ** 2)).exp()
    heat, owners = (bumps[:, :, 1, :, None] * bumps[:, :, 0, None, :]).max(1)
    owned = torch.cat([points, sides], 2).gather(1, owners.view(crops, -1, 1).expand(-1, -1, 4))
    x, y, width, height = owned.view(crops, cells, cells, 4).unbind(3)
    near = heat * known * (heat > 0.2)
    logs = [(side.clamp(min=1) / SIZE_UNIT_PX).log() for side in (width, height)]
    offsets = [x - steps, y - steps[:, None]]
    return torch.stack([heat, *offsets, *logs, known, near, near * (width > 0)], 1)
