"""A backbone, a slim feature pyramid, and one 1x1 convolution a head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .backbones import pretrained
from .device import DEVICE
from .spec import STRIDE, NetSpec
from .targets import SIZE_UNIT_PX

RARE_LOGIT = -4.0
"""Heads start by saying no, so that the background does not swamp the first steps."""


def _block(inputs: int, outputs: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _lateral(inputs: int, outputs: int, is_normalised: bool) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 1)
    return convolution if is_normalised else nn.Sequential(nn.BatchNorm2d(inputs), convolution)


class Network(nn.Module):
    def __init__(self, spec: NetSpec) -> None:
        super().__init__()
        self.spec = spec
        backbone = pretrained(spec.shape.backbone)
        self.stem, self.stages = backbone.stem, nn.ModuleList(backbone.stages)
        self.is_folded = backbone.has_batch_norms
        """Whether its export folds the norms into the kernels, which loses the weights' names."""
        # Filters for edges and colours need no tuning, and their gradients are slow.
        self.stem.requires_grad_(False)
        fine, coarse = spec.shape.pyramid
        self.laterals = nn.ModuleList(
            _lateral(channels, width, backbone.has_batch_norms)
            for channels, width in zip(backbone.channels, (fine, coarse, coarse), strict=True)
        )
        self.middle = _block(coarse, fine)
        self.last = _block(fine, spec.shape.width)
        self.heads = nn.ModuleDict()
        for head in spec.heads:
            is_mask = head.kind == "mask"
            layer = nn.Conv2d(spec.shape.width, head.channels * (STRIDE**2 if is_mask else 1), 1)
            nn.init.normal_(layer.weight, std=0.01)
            nn.init.zeros_(layer.bias)
            nn.init.constant_(layer.bias if is_mask else layer.bias[:1], RARE_LOGIT)
            self.heads[head.category] = layer
        self.mean = nn.Buffer(torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1))
        self.gain = nn.Buffer(1 / torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1))
        self.to(DEVICE, memory_format=torch.channels_last).eval()

    def logits(self, image: Tensor) -> list[Tensor]:
        normalised = (image - self.mean) * self.gain
        features = self.stem(normalised)
        levels = []
        for stage, lateral in zip(self.stages, self.laterals, strict=True):
            features = stage(features)
            levels.append(lateral(features))
        features = self.middle(levels[1] + functional.interpolate(levels[2], scale_factor=2.0))
        features = self.last(levels[0] + functional.interpolate(features, scale_factor=2.0))
        outputs = []
        for head in self.spec.heads:
            output = self.heads[head.category](features)
            is_mask = head.kind == "mask"
            outputs.append(functional.pixel_shuffle(output, STRIDE) if is_mask else output)
        return outputs

    def forward(self, image: Tensor) -> list[Tensor]:
        """One output for each head, in the form that the app decodes."""
        outputs = []
        for head, raw in zip(self.spec.heads, self.logits(image), strict=True):
            if head.kind == "mask":
                outputs.append(raw.sigmoid())
            else:
                parts = [raw[:, :1].sigmoid(), raw[:, 1:3], raw[:, 3:].exp() * SIZE_UNIT_PX]
                outputs.append(torch.cat(parts, 1))
        return outputs
