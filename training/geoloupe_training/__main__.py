"""The command line: train every stage that has no checkpoint yet, score, and export."""

import argparse
import logging
import shutil
from dataclasses import replace
from pathlib import Path

import cv2

from .calibrate import calibrated
from .evaluate import Searcher
from .exporting.export import export
from .library import Library
from .manifest import manifest
from .recipes import OTHER_STAGES, SEARCHING, STAGES
from .start import read_network
from .trainer import Trainer

log = logging.getLogger("geoloupe_training")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m geoloupe_training", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="folder that holds labelled/ and scenes/")
    add("--drawn", type=Path, required=True, help="COCO folder of the drawn sample town")
    add("--out", type=Path, required=True, help="folder for the ONNX files and manifest.json")
    add("--start", type=Path, help="folder of exported nets to go on from")
    add("--net", nargs="+", choices=STAGES | OTHER_STAGES, default=STAGES, help="train only these")
    add("--work", type=Path, default=Path("checkpoints"), help="folder for checkpoints")
    add("--minutes", type=float, help="shorten any stage that would take longer than this")
    add("--leave-out", metavar="SET", help="train nothing on this set, and score on it")
    arguments = parser.parse_args()
    if arguments.start is None and set(arguments.net) != set(STAGES):
        parser.error("--net needs --start, which gives the other nets")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    # Its threads would not survive the fork of the painting processes.
    cv2.setNumThreads(0)
    library = Library(arguments.data, arguments.drawn, arguments.work, arguments.leave_out)
    library.work.mkdir(parents=True, exist_ok=True)
    arguments.out.mkdir(parents=True, exist_ok=True)
    trained = set()
    for name in arguments.net:
        trainer = Trainer(library, (STAGES | OTHER_STAGES)[name], arguments.start)
        for network in trainer.networks(arguments.minutes):
            export(network.cpu(), arguments.out / network.spec.file)
            trained.add(network.spec.file)
    exported = {}
    for net in (net for stage in STAGES.values() for net in stage.nets):
        if net.file not in trained:
            shutil.copyfile(arguments.start / net.file, arguments.out / net.file)
        # Calibrated as exported, since that rounds the weights.
        exported[net.file] = read_network(net, arguments.out)
    nets = []
    for net in SEARCHING:
        screen = exported[net.screen.file] if net.screen else None
        searcher = Searcher(exported[net.file], screen, exported.get(net.partner or ""))
        heads = tuple(calibrated(searcher, head, library) for head in net.heads)
        nets.append(replace(net, heads=heads))
    (arguments.out / "manifest.json").write_text(manifest(nets))


if __name__ == "__main__":
    main()
