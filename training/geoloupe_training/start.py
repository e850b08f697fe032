"""Turns an exported net back into one that can be trained on."""

import logging
from pathlib import Path

import onnx
import torch

from .exporting.stored import read_weights
from .network import Network
from .spec import NetSpec

log = logging.getLogger(__name__)


def read_network(net: NetSpec, folder: Path) -> Network:
    """It answers as the net's file in `folder` does, but for the rounding of its features."""
    network, path = Network(net), folder / net.file
    state = network.state_dict()
    shapes = {name: tuple(part.shape) for name, part in state.items() if part.is_floating_point()}
    weights = read_weights(onnx.load(path), shapes)
    missing = sorted(shapes.keys() - weights.keys())
    if not all(name.startswith("heads.") for name in missing):
        raise ValueError(
            f"{path} is not built on {net.shape.backbone}, or an earlier version exported it"
        )
    if missing:
        log.warning("%s lacks %s, which stay untrained", net.file, " and ".join(missing))
    for name, values in weights.items():
        state[name].copy_(torch.tensor(values))
    return network
