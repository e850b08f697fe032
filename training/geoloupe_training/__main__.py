"""The command line: train every stage that has no checkpoint yet, export, and score."""

import argparse
import logging
from pathlib import Path

from .batches import Batches
from .evaluate import report
from .export import export
from .fit import fit, load
from .library import Library
from .manifest import manifest
from .recipes import STAGES, final_stages
from .teach import teach

log = logging.getLogger("geoloupe_training")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m geoloupe_training", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="folder that holds labelled/ and scenes/")
    add("--drawn", type=Path, required=True, help="COCO folder of the drawn sample town")
    add("--out", type=Path, required=True, help="folder for the ONNX files and manifest.json")
    add("--work", type=Path, default=Path("checkpoints"), help="folder for checkpoints")
    add("--stage", choices=[s.name for s in STAGES], help="train only this stage, and stop")
    add("--minutes", type=float, help="shorten any stage that would take longer than this")
    add("--score", choices=["validation", "test"], default="validation", help="part to score")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    library = Library(arguments.data, arguments.drawn)
    work, out = arguments.work, arguments.out
    work.mkdir(parents=True, exist_ok=True)

    for stage in STAGES:
        missing = not (work / f"{stage.name}.pt").exists()
        if stage.name == arguments.stage or (missing and not arguments.stage):
            lesson_files = [teach(lesson, library, work) for lesson in stage.lessons]
            fit(stage, Batches(stage, library, lesson_files), work, arguments.minutes)
    if arguments.stage:
        return

    out.mkdir(parents=True, exist_ok=True)
    last_stages = final_stages()
    (out / "manifest.json").write_text(manifest([stage.net for stage in last_stages]))
    for stage in last_stages:
        export(load(stage.net, work / f"{stage.name}.pt"), out / f"{stage.net.name}.onnx")
    for stage in last_stages:
        for line in report(stage.net, out, library, arguments.score):
            log.info(line)


if __name__ == "__main__":
    main()
