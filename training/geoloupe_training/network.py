"""A backbone, a slim feature pyramid, and one 1x1 convolution a head."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from .backbones import pretrained
from .device import DEVICE
from .spec import STRIDE, NetSpec
from .targets import SIZE_UNIT_PX

RARE_LOGIT = -4.0
"""Heads start by saying no, so that the background does not swamp the first steps."""


@dataclass(frozen=True)
class Answer:
    logits: dict[str, Tensor]
    """By category."""
    deep: Tensor
    """The backbone's last output."""


def block(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _lateral(inputs: int, outputs: int, is_normalised: bool) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 1)
    return convolution if is_normalised else nn.Sequential(nn.BatchNorm2d(inputs), convolution)


class Network(nn.Module):
    def __init__(self, spec: NetSpec) -> None:
        super().__init__()
        self.spec = spec
        self._build()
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

    def _build(self) -> None:
        backbone = pretrained(self.spec.shape.backbone)
        self.stem, self.stages = backbone.stem, nn.ModuleList(backbone.stages)
        # Filters for edges and colours need no tuning, and their gradients are slow.
        self.stem.requires_grad_(False)
        self.deep_channels = backbone.channels[-1]
        fine, coarse = self.spec.shape.pyramid
        self.laterals = nn.ModuleList(
            _lateral(channels, width, backbone.has_batch_norms)
            for channels, width in zip(backbone.channels, (fine, coarse, coarse), strict=True)
        )
        self.middle = block(coarse, fine)
        self.last = block(fine, self.spec.shape.width)

    def features(self, normalised: Tensor) -> tuple[Tensor, Tensor]:
        """What the heads share, at stride 4, and the backbone's last output."""
        deep, levels = self.stem(normalised), []
        for stage, lateral in zip(self.stages, self.laterals, strict=True):
            deep = stage(deep)
            levels.append(lateral(deep))
        middle = self.middle(levels[1] + functional.interpolate(levels[2], scale_factor=2.0))
        return self.last(levels[0] + functional.interpolate(middle, scale_factor=2.0)), deep

    def answer(self, image: Tensor) -> Answer:
        shared, deep = self.features((image - self.mean) * self.gain)
        logits = {}
        for head in self.spec.heads:
            output = self.heads[head.category](shared)
            is_mask = head.kind == "mask"
            logits[head.category] = functional.pixel_shuffle(output, STRIDE) if is_mask else output
        return Answer(logits, deep)

    def start_learning(self) -> None:
        """The stem does not learn, so its norms keep their statistics."""
        self.train()
        self.stem.eval()

    def mosaic_side(self, crops: int) -> int:
        """Crops go in as mosaics, or a net would lean on padding that a whole scene lacks."""
        return 2 if crops % 16 else 4

    def pace_of(self, parameter: str) -> float:
        """Its share of the learning rate."""
        return self.spec.shape.backbone_pace if parameter.startswith("stages.") else 1.0

    def forward(self, image: Tensor) -> list[Tensor]:
        """One output for each head, in the form that the app decodes."""
        outputs = []
        for head, raw in zip(self.spec.heads, self.answer(image).logits.values(), strict=True):
            if head.kind == "mask":
                outputs.append(raw.sigmoid())
            else:
                parts = [raw[:, :1].sigmoid(), raw[:, 1:3], raw[:, 3:].exp() * SIZE_UNIT_PX]
                outputs.append(torch.cat(parts, 1))
        return outputs
