"""Turns an exported net back into one that can be trained on."""

import logging
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from .network import Network
from .spec import NetSpec

log = logging.getLogger(__name__)

HEADS = "heads."
KERNEL_SPREAD = 0.1
"""Batch norm hides a kernel's scale, but that scale decides how far a step moves it."""


def read_network(net: NetSpec, folder: Path) -> Network:
    """It answers as the net's file in `folder` does."""
    network, path = Network(net), folder / net.file
    graph = onnx.load(path).graph
    if network.is_folded:
        _read_folded(network, graph, path.name)
    else:
        values, state = _values(graph), network.state_dict()
        names = {name for name, tensor in state.items() if tensor.is_floating_point()}
        if not names <= values.keys():
            raise ValueError(f"{path} is not built on {network.spec.shape.backbone}")
        for name in names:
            state[name].copy_(values[name])
    return network


@torch.no_grad()
def _read_folded(network: Network, graph: onnx.GraphProto, file: str) -> None:
    """The network's batch norms are left adding only a bias."""
    modules = (module for name, module in network.named_modules() if not name.startswith(HEADS))
    convolutions = [module for module in modules if isinstance(module, nn.Conv2d)]
    called: list[nn.Conv2d] = []
    hooks = [c.register_forward_pre_hook(lambda c, _: called.append(c)) for c in convolutions]
    network.eval().answer(torch.zeros(1, 3, 32, 32, device=network.mean.device))
    for hook in hooks:
        hook.remove()
    norms = _norms(network)
    stored = _convolutions(graph)
    for category, layer in network.heads.items():
        if given := stored.get(f"{HEADS}{category}.weight"):
            layer.weight.copy_(given[0])
            layer.bias.copy_(given[1])
        else:
            log.warning("%s has no head for %s, so that one is untrained", file, category)
    shared = [values for name, values in stored.items() if not name.startswith(HEADS)]
    for layer, (kernel, bias) in zip(called, shared, strict=True):
        layer.weight.copy_(kernel)
        if norm := norms.get(layer):
            norm.reset_parameters()
            norm.running_var -= norm.eps
        (norm or layer).bias.copy_(bias)


@torch.no_grad()
def unfold_norms(network: Network, images: Tensor) -> None:
    """Gives each batch norm the statistics of `images`, and leaves every answer as it was."""
    norms, moments = _norms(network), {}

    def note(layer: nn.Module, _inputs: object, output: Tensor) -> None:
        moments[layer] = torch.var_mean(output, (0, 2, 3))

    hooks = [layer.register_forward_hook(note) for layer in norms]
    network.eval().answer(images)
    for hook in hooks:
        hook.remove()
    for layer, norm in norms.items():
        variance, mean = moments[layer]
        gain = KERNEL_SPREAD / layer.weight.square().mean((1, 2, 3)).sqrt().clamp(min=1e-6)
        layer.weight *= gain[:, None, None, None]
        norm.running_mean.copy_(mean * gain)
        norm.running_var.copy_(variance * gain**2)
        norm.weight.copy_((norm.running_var + norm.eps).sqrt() / gain)
        norm.bias += mean


def _norms(network: Network) -> dict[nn.Conv2d, nn.BatchNorm2d]:
    """Each batch norm, by the convolution that feeds it."""
    norms = {}
    for module in network.modules():
        if isinstance(module, nn.Conv2d):
            latest = module
        elif isinstance(module, nn.BatchNorm2d):
            norms[latest] = module
    return norms


def _values(graph: onnx.GraphProto) -> dict[str, Tensor]:
    values = {t.name: torch.tensor(numpy_helper.to_array(t)) for t in graph.initializer}
    for node in graph.node:
        if node.op_type == "DequantizeLinear":
            levels, scales = (values[name] for name in node.input)
            values[node.output[0]] = levels * scales.view(-1, *[1] * (levels.ndim - 1))
        elif node.op_type == "MatMulInteger":
            name = node.input[1].removesuffix(".int8")
            values[name] = (values[node.input[1]] * values[f"{name}.scale"]).T
    return values


def _convolutions(graph: onnx.GraphProto) -> dict[str, tuple[Tensor, Tensor]]:
    """Each kernel and bias by the kernel's name, in the order of their use."""
    values = _values(graph)
    nodes = (node for node in graph.node if node.op_type == "Conv")
    return {node.input[1]: (values[node.input[1]], values[node.input[2]]) for node in nodes}
