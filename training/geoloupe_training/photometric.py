"""Makes each crop look as if another camera, day and provider had produced it."""

import math
import random

import torch
from torch import Tensor
from torch.nn import functional

COARSEST = 3.0
"""The coarsest imagery that is imitated, as a multiple of the net's resolution."""
HUE_SPREAD = 0.2
"""In radians."""


def vary(images: Tensor) -> Tensor:
    """[crop, RGB, y, x] from 0 to 1."""
    images = _relit(_recoloured(images))
    images = images + _some(images, 0.3) * _uniform(images, 0, 0.025) * (
        torch.randn_like(images[:, :1]) + 0.4 * torch.randn_like(images)
    )
    return _resharpened(_coarsened(images)).clamp(0, 1)


def _uniform(images: Tensor, low: float, high: float) -> Tensor:
    return low + (high - low) * torch.rand(len(images), 1, 1, 1, device=images.device)


def _normal(images: Tensor, spread: float, bands: int = 1) -> Tensor:
    return spread * torch.randn(len(images), bands, 1, 1, device=images.device)


def _some(images: Tensor, share: float) -> Tensor:
    return _uniform(images, 0, 1) < share


def _recoloured(images: Tensor) -> Tensor:
    strength = _some(images, 0.85)
    grey = images.mean(1, keepdim=True)
    hue = _normal(images, HUE_SPREAD) * strength
    across = (images.roll(1, 1) - images.roll(2, 1)) / math.sqrt(3)
    chroma = hue.cos() * (images - grey) + hue.sin() * across
    images = grey + (_normal(images, 0.35) * strength).exp() * chroma
    pivot = grey.mean((2, 3), keepdim=True)
    images = ((images - pivot) * (_normal(images, 0.2) * strength).exp() + pivot).clamp(1e-3, 1)
    gamma = (_normal(images, 0.22) + _normal(images, 0.05, 3)) * strength
    gain = (_normal(images, 0.13) + _normal(images, 0.04, 3)) * strength
    return images ** gamma.exp() * gain.exp()


def _relit(images: Tensor) -> Tensor:
    """Haze over some crops, and patches of shade over others."""
    haze = _some(images, 0.15) * _uniform(images, 0, 0.35)
    images = images + haze * (0.65 + _normal(images, 0.08, 3) - images)
    clouds = torch.randn(len(images), 1, 5, 5, device=images.device)
    clouds = functional.interpolate(clouds, images.shape[2:], mode="bilinear")
    shade = ((clouds - 0.3) * _uniform(images, 3, 25)).sigmoid()
    return images * (1 - _some(images, 0.12) * _uniform(images, 0.2, 0.6) * shade)


def _coarsened(images: Tensor) -> Tensor:
    count, size = len(images) // 4, images.shape[2:]
    small = [round(side / random.uniform(1.15, COARSEST)) for side in size[:1]] * 2
    reduced = functional.interpolate(images[:count], small, mode="area")
    images[:count] = functional.interpolate(reduced, size, mode="bilinear")
    return images


def _resharpened(images: Tensor) -> Tensor:
    """Mixing a blurred copy in softens, and taking it away sharpens."""
    soft = functional.pad(images, (1, 1, 1, 1), mode="replicate")
    soft = soft[..., :-2] + soft[..., 1:-1] + soft[..., 2:]
    soft = (soft[..., :-2, :] + soft[..., 1:-1, :] + soft[..., 2:, :]) / 9
    return images + _some(images, 0.5) * _uniform(images, -1.8, 1) * (soft - images)
