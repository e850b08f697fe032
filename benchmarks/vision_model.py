"""The accuracy of a vision model in the loop, on 30 test images each of three sets.

Usage: vision_model.py DATA WAY [SET...] -- FLAGS. WAY is vision, hybrid, marks or one-pass, SET is
solar, pools or uc-merced, and FLAGS name the model, as in `--model NAME --base-url URL`.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import BINARY, ENVIRONMENT
from words import coco
from words_labels import SCENES, chips

IMAGES = 30
FOLDERS = {"solar": "solar-california-usgs", "pools": "pool-cannes"}
WAYS = {
    "vision": ["--analyst=vision", "--max-calls=6"],
    "hybrid": ["--analyst=hybrid", "--max-calls=6"],
    "marks": ["--analyst=vision", "--max-calls=6", "--grounding=marks"],
    "one-pass": ["--analyst=vision", "--max-calls=1"],
}


def scored(*arguments: str | Path) -> Counter[str]:
    command = [BINARY, "eval", "--json", "--concurrency=8", *arguments]
    scores = json.loads(subprocess.check_output(command, env=ENVIRONMENT))
    return Counter({name: scores[name] for name in ("hits", "false_alarms", "misses", "calls")})


def on_merced(data: Path, flags: list[str]) -> Counter[str]:
    """The first test chips of each labelled scene, pooled. A find is right if it is in a box."""
    counts: Counter[str] = Counter()
    for scene, category in SCENES.items():
        images = [path for path, its_scene in chips(data, "test") if its_scene == scene]
        with tempfile.TemporaryDirectory() as folder:
            labels = coco(images[: IMAGES // len(SCENES)], category)
            Path(folder, "labels.json").write_text(json.dumps(labels))
            counts += scored(folder, "--match=point", *flags)
    return counts


def main(data: Path, way: str, sets: list[str], model_flags: list[str]) -> None:
    flags = WAYS[way] + model_flags
    for name in sets or [*FOLDERS, "uc-merced"]:
        if name in FOLDERS:
            counts = scored(data / "labelled" / FOLDERS[name], f"--limit={IMAGES}", *flags)
        else:
            counts = on_merced(data, flags)
        f1 = 2 * counts["hits"] / (2 * counts["hits"] + counts["false_alarms"] + counts["misses"])
        print(way, name, f"F1 {f1:.2f}", dict(counts), flush=True)


if __name__ == "__main__":
    split = sys.argv.index("--")
    main(Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3:split], sys.argv[split + 1 :])
