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
    add("--score", choices=["validation", "test"], help="only score the files that are in --out")
    return parser.parse_args()


def train(library: Library, work: Path, only: str | None, minutes: float | None) -> None:
    work.mkdir(parents=True, exist_ok=True)
    for stage in STAGES:
        missing = not (work / f"{stage.name}.pt").exists()
        if stage.name == only or (missing and not only):
            lesson_files = [teach(lesson, library, work) for lesson in stage.lessons]
            fit(stage, Batches(stage, library, lesson_files), work, minutes)


def write_weights(work: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    (out / "manifest.json").write_text(manifest([stage.net for stage in final_stages()]))
    for stage in final_stages():
        export(load(stage.net, work / f"{stage.name}.pt"), out / f"{stage.net.name}.onnx")


def main() -> None:
    arguments = parse_arguments()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    library = Library(arguments.data, arguments.drawn)
    if not arguments.score:
        train(library, arguments.work, arguments.stage, arguments.minutes)
        if arguments.stage:
            return
        write_weights(arguments.work, arguments.out)
    for stage in final_stages():
        for line in report(stage.net, arguments.out, library, arguments.score or "validation"):
            log.info(line)


if __name__ == "__main__":
    main()
