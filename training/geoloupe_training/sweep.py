"""Runs a net over images of any size and resolution."""

import torch
from torch import Tensor
from torch.nn import functional

from .atlas import mirrored
from .device import DEVICE
from .network import Network

MULTIPLE = 32


@torch.no_grad()
def sweep(network: Network, images: Tensor, factor: float) -> dict[str, Tensor]:
    """Each category's output for bytes of [image, y, x, RGB], once enlarged by `factor`."""
    size = [max(1, round(side * factor)) for side in images.shape[1:3]]
    pixels = images.to(DEVICE).permute(0, 3, 1, 2) / 255
    pixels = functional.interpolate(pixels, size, mode="bilinear", antialias=factor < 1)
    outputs = network(_padded(pixels, [side + -side % MULTIPLE for side in size]))
    return {
        head.category: output[..., : -(-size[0] // head.stride), : -(-size[1] // head.stride)]
        for head, output in zip(network.spec.heads, outputs, strict=True)
    }


def _padded(pixels: Tensor, size: list[int]) -> Tensor:
    rows, columns = (
        mirrored(torch.arange(wanted, device=DEVICE), side)
        for wanted, side in zip(size, pixels.shape[2:], strict=True)
    )
    return pixels[:, :, rows][..., columns].contiguous(memory_format=torch.channels_last)
