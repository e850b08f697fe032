"""Writes every graph, and the rivals' embeddings, into `crates/detector/graphs`."""

import argparse
from pathlib import Path

from . import dinov2, rivals, sam, siglip

parser = argparse.ArgumentParser(prog="python -m geoloupe_training.graphs", description=__doc__)
parser.add_argument("folder", type=Path)
folder = parser.parse_args().folder
encoder, decoder = sam.encoder_and_decoder()
graphs = {
    "dinov2": dinov2.build(),
    "siglip-image": siglip.image_tower(),
    "siglip-text": siglip.text_tower(),
    "sam-encoder": encoder,
    "sam-decoder": decoder,
}
for name, graph in graphs.items():
    (folder / f"{name}.onnx").write_bytes(graph.SerializeToString())
(folder / "rivals.bin").write_bytes(rivals.embeddings(folder / "rivals.toml"))
