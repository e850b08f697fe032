"""Follows a net's modules, and writes the layer for each."""

from pathlib import Path

import onnx
from timm.layers import BatchNormAct2d, ConvNormAct
from timm.models._efficientnet_blocks import ConvBnAct, UniversalInvertedResidual
from timm.models.convnext import ConvNeXtBlock, ConvNeXtStage
from timm.models.resnet import BasicBlock
from torch import nn

from ..graphs.builder import value
from ..network import Network
from ..spec import STRIDE, Head
from ..targets import SIZE_UNIT_PX
from .depthwise_steps import metadata
from .layers import Features, Layers, Scaling
from .pixel_indices import INPUT, Window

CHAINS = (nn.Sequential, ConvNormAct, ConvBnAct, ConvNeXtStage)
"""Modules that only run their children in turn."""


def export(network: Network, path: Path) -> None:
    writer = _Writer(network)
    shared = writer.features()
    outputs = [writer.head(shared, head) for head in network.spec.heads]
    layers = writer.layers
    model = layers.model(network.spec.name, [value(INPUT, 1, 3, "height", "width")], outputs)
    onnx.helper.set_model_props(model, metadata(layers.nodes, layers.depthwise_steps))
    onnx.checker.check_model(model)
    onnx.save(model, path)


class _Writer:
    """Its methods mirror those of `Network`, and of the blocks of `timm`."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.names = {module: name for name, module in network.named_modules()}
        weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
        self.layers = Layers(weights, in_integers=network.spec.shape.in_integers)

    def features(self) -> Features:
        network, layers = self.network, self.layers
        centred = layers.apply("Sub", Features(INPUT, 1), layers.weight("mean"))
        deep = self._chain(layers.apply("Mul", centred, layers.weight("gain")), network.stem)
        levels = []
        for stage, lateral in zip(network.stages, network.laterals, strict=True):
            deep = self._chain(deep, stage)
            levels.append(self._chain(deep, lateral))
        merged = levels.pop()
        for block in (network.middle, network.last):
            both = layers.apply("Add", layers.doubled(merged), levels.pop().name)
            merged = self._chain(both, block)
        return merged

    def head(self, shared: Features, head: Head) -> onnx.ValueInfoProto:
        layers, name = self.layers, head.category
        raw = layers.channels_first(self._chain(shared, self.network.heads[name]).name)
        if head.kind == "mask":
            pixels = layers.op("DepthToSpace", raw, blocksize=STRIDE, mode="CRD")
            layers.op("Sigmoid", pixels, output=name)
        else:
            score, centre, size = (layers.slice(raw, *span, 1) for span in ((0, 1), (1, 3), (3, 5)))
            size = layers.op("Mul", layers.op("Exp", size), layers.number(SIZE_UNIT_PX))
            layers.op("Concat", layers.op("Sigmoid", score), centre, size, axis=1, output=name)
        return value(name, 1, head.channels, f"{name}_rows", f"{name}_columns")

    def _chain(self, x: Features, *modules: nn.Module) -> Features:
        pending = [part for module in modules for part in _unchained(module)]
        while pending:
            module = pending.pop(0)
            if isinstance(module, nn.Conv2d):
                is_normed = bool(pending) and isinstance(pending[0], nn.BatchNorm2d)
                then = self._batch_norm(pending.pop(0)) if is_normed else None
                window = Window(module.kernel_size[0], module.stride[0], module.padding[0])
                x = self.layers.convolution(x, self.names[module], window, then)
            else:
                x = self._module(x, module)
        return x

    def _module(self, x: Features, module: nn.Module) -> Features:
        layers = self.layers
        match module:
            case nn.ReLU():
                return layers.apply("Relu", x)
            case nn.MaxPool2d():
                return layers.max_pool(x, Window(module.kernel_size, module.stride, module.padding))
            case nn.LayerNorm():
                return layers.layer_norm(x, self.names[module], module.eps)
            case nn.BatchNorm2d():
                norm = self._batch_norm(module)
                return layers.apply("Add", layers.apply("Mul", x, norm.gain), norm.shift)
            case BasicBlock():
                first = self._chain(x, module.conv1, module.bn1, module.act1)
                branch = self._chain(first, module.conv2, module.bn2)
                shortcut = self._chain(x, module.downsample or nn.Identity())
                return layers.apply("Relu", layers.apply("Add", branch, shortcut.name))
            case UniversalInvertedResidual():
                branch = self._chain(x, *module.children())
                return layers.apply("Add", branch, x.name) if module.has_skip else branch
            case ConvNeXtBlock():
                name = self.names[module]
                mixed = self._chain(x, module.conv_dw, module.norm)
                widened = layers.convolution(mixed, f"{name}.mlp.fc1")
                hidden = Features(layers.gelu(widened.name), widened.stride)
                gamma = Scaling(layers.weight(f"{name}.gamma"), layers.number(0.0))
                branch = layers.convolution(hidden, f"{name}.mlp.fc2", then=gamma)
                return layers.apply("Add", branch, x.name)
        raise ValueError(f"{self.names[module]} is a {type(module).__name__}, which has no export")

    def _batch_norm(self, norm: nn.Module) -> Scaling:
        return self.layers.batch_norm(self.names[norm], norm.eps)


def _unchained(module: nn.Module) -> list[nn.Module]:
    if isinstance(module, CHAINS):
        return [part for child in module.children() for part in _unchained(child)]
    if isinstance(module, BatchNormAct2d):
        return [module, *_unchained(module.act)]
    return [] if isinstance(module, nn.Identity) else [module]
