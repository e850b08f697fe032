"""The command line: train every stage that has no checkpoint yet, score, and export."""

import argparse
import logging
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import torch

from .atlas import Atlas
from .batches import Batches
from .calibrate import calibrated
from .evaluate import Searcher
from .export import export
from .fit import fit
from .library import Library
from .manifest import manifest
from .network import Network
from .recipes import SEARCHING, STAGES
from .stage import Stage
from .start import read_weights, unfold_norms

log = logging.getLogger("geoloupe_training")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m geoloupe_training", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="folder that holds labelled/ and scenes/")
    add("--drawn", type=Path, required=True, help="COCO folder of the drawn sample town")
    add("--out", type=Path, required=True, help="folder for the ONNX files and manifest.json")
    add("--start", type=Path, help="folder of exported nets to go on from")
    add("--net", nargs="+", choices=STAGES, default=STAGES, help="train only these")
    add("--work", type=Path, default=Path("checkpoints"), help="folder for checkpoints")
    add("--minutes", type=float, help="shorten any stage that would take longer than this")
    add("--leave-out", metavar="SET", help="train nothing on this set, and score on it")
    arguments = parser.parse_args()
    if arguments.start is None and set(arguments.net) != set(STAGES):
        parser.error("--net needs --start, which gives the other nets")
    return arguments


def trained(library: Library, stage: Stage, start: Path | None, minutes: float | None) -> Network:
    network, checkpoint = Network(stage.net), library.work / f"{stage.net.name}.pt"
    if not checkpoint.exists():
        stage = replace(stage, feeds=tuple(f for f in stage.feeds if f.source != library.left_out))
        tiles = library.training((feed.source for feed in stage.feeds), stage.finest_m)
        categories = [head.category for head in stage.net.heads]
        batches = Batches(stage, Atlas([tile for tile in tiles if stage.is_fed(tile)], categories))
        if start and (start / stage.net.file).exists():
            read_weights(network, start / stage.net.file)
            if network.is_folded:
                unfold_norms(network, torch.cat([batches.draw().images for _ in range(8)]))
        else:
            log.info("%s starts from ImageNet", stage.net.name)
        fit(network, batches, checkpoint, minutes)
    network.load_state_dict(torch.load(checkpoint, map_location="cpu"))
    return network


def main() -> None:
    arguments = parse_arguments()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    # Its threads would not survive the fork of the painting processes.
    cv2.setNumThreads(0)
    library = Library(arguments.data, arguments.drawn, arguments.work, arguments.leave_out)
    library.work.mkdir(parents=True, exist_ok=True)
    arguments.out.mkdir(parents=True, exist_ok=True)
    exported = {}
    for name, stage in STAGES.items():
        path = arguments.out / stage.net.file
        if name in arguments.net:
            export(trained(library, stage, arguments.start, arguments.minutes).cpu(), path)
        else:
            shutil.copyfile(arguments.start / stage.net.file, path)
        # Calibrated as exported, since that rounds the weights.
        exported[path.name] = Network(stage.net)
        read_weights(exported[path.name], path)
    nets = []
    for net in SEARCHING:
        screen = exported[net.screen.file] if net.screen else None
        searcher = Searcher(exported[net.file], screen, exported.get(net.partner or ""))
        heads = tuple(calibrated(searcher, head, library) for head in net.heads)
        nets.append(replace(net, heads=heads))
    (arguments.out / "manifest.json").write_text(manifest(nets))


if __name__ == "__main__":
    main()
