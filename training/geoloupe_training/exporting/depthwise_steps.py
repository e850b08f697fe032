"""Tells the app where it may run a depthwise convolution of its own, in place of the graph's."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import onnx

from .pixel_indices import INPUT

METADATA_KEY = "geoloupe.depthwise"
"""`crates/detector/src/stepped_model.rs` reads it."""


@dataclass(frozen=True)
class Depthwise:
    """Names in the graph. The features, padded at the sides, and the result are [y, x, channel]."""

    features: str
    kernel: str
    result: str


def metadata(nodes: Sequence[onnx.NodeProto], steps: Sequence[Depthwise]) -> dict[str, str]:
    listed = [asdict(step) | {"kept": _kept(nodes, step)} for step in steps]
    return {METADATA_KEY: json.dumps(listed)}


def _kept(nodes: Sequence[onnx.NodeProto], step: Depthwise) -> list[str]:
    """The maps from before this step that are used after it. Indices are cheap to make again."""
    places = {output: place for place, node in enumerate(nodes) for output in node.output}
    maps = {INPUT}
    for node in nodes[: places[step.features]]:
        if node.op_type != "Shape" and maps.intersection(node.input):
            maps.update(node.output)
    used = {name for node in nodes[places[step.result] + 1 :] for name in node.input}
    return sorted(maps & used - {INPUT})
