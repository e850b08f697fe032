"""The accuracy of the `text` analyst, at its own threshold and with no size given.

Usage: words.py DATA [chips] [absent] [scenes]. DATA holds `labelled/` and `scenes/`.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import BINARY, ENVIRONMENT, serving
from words_labels import SCENES, boxes, chips, query

PARDUBICE = (
    ("pardubice-suburb-refinery", [2850, 100, 1150, 1200], "storage_tank"),
    ("pardubice-centre", [2048, 400, 1024, 1024], "football_pitch"),
    ("pardubice-centre", [3300, 500, 700, 600], "tennis_court"),
    ("pardubice-airport", [3700, 1450, 1024, 512], "helicopter"),
)


def coco(images: list[Path], category: str) -> dict[str, object]:
    return {
        "images": [{"id": one.name, "file_name": str(one), "gsd_m": 0.3} for one in images],
        "categories": [{"id": 1, "name": category}],
        "annotations": [
            {
                "image_id": image.name,
                "category_id": 1,
                "bbox": [left, top, right - left, bottom - top],
                "iscrowd": kind == "doubtful",
            }
            for image in images
            for kind in ("objects", "doubtful")
            for left, top, right, bottom in boxes(image.name, category, kind)
        ],
    }


def on_chips(data: Path) -> None:
    """F1 on each scene of UC Merced's test part, by `geoloupe eval`."""
    for scene, category in SCENES.items():
        images = [path for path, its_scene in chips(data, "test") if its_scene == scene]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "labels.json").write_text(json.dumps(coco(images, category)))
            command = [BINARY, "eval", folder, "--analyst=text", "--match=point", "--json"]
            scores = json.loads(subprocess.check_output(command, env=ENVIRONMENT))
        print(category, {name: scores[name] for name in ("precision", "recall", "f1")}, flush=True)


def where_absent(data: Path) -> None:
    """How many give a find, of every second test chip of the scenes that are not labelled."""
    others = [(path, scene) for path, scene in chips(data, "test") if scene not in SCENES][::2]
    wrong: Counter[str] = Counter()
    with serving("--analyst=text") as server:
        for path, _ in others:
            request = {"query": query(SCENES.values()), "source": server.upload(path, 0.3)}
            found = {one["properties"]["category"] for one in server.features({**request})[1]}
            wrong.update(found | {"any"} if found else found)
    print(f"chips with a find, of {len(others)}:", dict(wrong), flush=True)


def on_scenes(data: Path) -> None:
    """Objects that hold a find's middle, and finds that are repeats or on no labelled object."""
    for name, window, category in PARDUBICE:
        with serving(f"--imagery={data}/scenes/{name}.tif", "--analyst=text") as server:
            _, finds = server.features(
                {"query": query([category]), "source": name, "window": window}
            )
        left, top, width, height = window
        objects = boxes(f"{name}.tif", category)
        free = [b for b in objects if left <= b[0] < left + width and top <= b[1] < top + height]
        total, false = len(free), 0
        for x, y, across, down in (find["properties"]["pixel_box"] for find in finds):
            near = free + boxes(f"{name}.tif", category, "doubtful")
            held = [
                b for b in near if b[0] <= x + across / 2 <= b[2] and b[1] <= y + down / 2 <= b[3]
            ]
            false += not held
            free = [box for box in free if not held or box is not held[0]]
        missed = sorted(round(box[2] - box[0]) for box in free)
        print(f"{category}: the missed are {missed} px wide")
        print(f"{category}: {total - len(free)} of {total}, and {false} false", flush=True)


if __name__ == "__main__":
    parts = {"chips": on_chips, "absent": where_absent, "scenes": on_scenes}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]).resolve())
