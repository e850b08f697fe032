"""The ImageNet nets that a detector is built on, cut into the stages that its pyramid reads."""

from dataclasses import dataclass

import timm
import torch
from torch import Tensor, nn

from .device import DEVICE


@dataclass(frozen=True)
class Backbone:
    stem: nn.Module
    stages: list[nn.Module]
    """They end at strides 4, 8 and 16."""
    channels: list[int]
    has_batch_norms: bool = True
    """Without them, a stage's output may be of any size."""


def pretrained(name: str) -> Backbone:
    net = timm.create_model(name, pretrained=True)
    if isinstance(net, timm.models.ConvNeXt):
        return _convnext(net)
    if isinstance(net, timm.models.ResNet):
        stem = nn.Sequential(net.conv1, net.bn1, net.act1, net.maxpool)
        layers = [net.layer1, net.layer2, net.layer3]
    else:
        stem, layers = nn.Sequential(net.conv_stem, net.bn1), list(net.blocks[:3])
    for layer in net.modules():
        if _is_slow_in_half_precision(layer):
            layer.__class__ = _FullPrecisionConv
    norms = [[m for m in layer.modules() if isinstance(m, nn.BatchNorm2d)] for layer in layers]
    return Backbone(stem, layers, [some[-1].num_features for some in norms])


def compile_blocks(network: nn.Module) -> None:
    """Speeds up a GPU on inputs of one size. Blocks repeat, so they compile fast."""
    kinds = (timm.models.convnext.ConvNeXtBlock, timm.models.vision_transformer.Block)
    torch._dynamo.config.recompile_limit = 32
    for block in network.modules():
        if DEVICE == "cuda" and isinstance(block, kinds):
            block.compile(dynamic=False)


def _convnext(net: nn.Module) -> Backbone:
    """On a CPU, the first stage and the depthwise kernels are left as they are, to save time."""
    for layer in (net.stages[0], *filter(_is_slow_in_half_precision, net.modules())):
        layer.requires_grad_(DEVICE != "cpu")
    channels = [level["num_chs"] for level in net.feature_info[:3]]
    return Backbone(net.stem, list(net.stages[:3]), channels, has_batch_norms=False)


def _is_slow_in_half_precision(layer: nn.Module) -> bool:
    """On a CPU, the gradient of a strided or large depthwise kernel is ten times slower."""
    is_depthwise = isinstance(layer, nn.Conv2d) and layer.groups > 1
    return is_depthwise and (layer.kernel_size, layer.stride) != ((3, 3), (1, 1))


class _FullPrecisionConv(nn.Conv2d):
    def forward(self, features: Tensor) -> Tensor:
        if not torch.is_autocast_enabled("cpu"):
            return super().forward(features)
        with torch.autocast("cpu", enabled=False):
            return super().forward(features.float()).to(features.dtype)
