"""Change between two dates, on synthetic pairs.

Usage: two_dates.py DATA [SPLIT]. The later date is a labelled image. The earlier is a copy with a
third of its objects painted out, shifted by up to 3 m, recoloured, blurred and resampled.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from harness import BINARY, ENVIRONMENT

IMAGES = 40
SETS = {
    "pool-cannes": "swimming_pool",
    "solar-california-usgs": "solar_panel",
    "inria-buildings": "building",
}
Label = dict[str, Any]
Image = NDArray[Any]


def painted_out(image: Image, labels: list[Label]) -> Image:
    mask = np.zeros(image.shape[:2], np.uint8)
    for label in labels:
        left, top, width, height = map(round, label["bbox"])
        rings = [
            np.reshape(ring, (-1, 2)).astype(np.int32) for ring in label.get("segmentation", [])
        ]
        if rings:
            cv2.fillPoly(mask, rings, (255,))
        else:
            mask[max(top, 0) : top + height, max(left, 0) : left + width] = 255
    return cv2.inpaint(image, cv2.dilate(mask, np.ones((7, 7), np.uint8)), 5, cv2.INPAINT_TELEA)


def aged(image: Image, random: np.random.Generator) -> Image:
    tones = (image / 255) ** random.uniform(0.8, 1.25) * random.uniform(0.85, 1.15, 3) * 255
    blurred = cv2.GaussianBlur(tones, (0, 0), random.uniform(0.3, 1.0))
    scale = random.uniform(0.7, 1.0)
    smaller = cv2.resize(blurred, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    noisy: Image = smaller + random.normal(0, 2, smaller.shape)
    return noisy.clip(0, 255).astype(np.uint8)


def save(path: Path, image: Image, width_m: float, shift: tuple[float, float]) -> Path:
    step = width_m / image.shape[1]
    cv2.imwrite(str(path), image)
    world = (step, 0, 0, -step, 1000 + shift[0] + step / 2, 1000 + shift[1] - step / 2)
    path.with_suffix(".pgw").write_text("\n".join(map(str, world)))
    return path


def search(category: str, *flags: str | Path) -> tuple[list[Label], float]:
    command = [BINARY, "search", category.replace("_", " "), "--crs=EPSG:3857", *flags]
    started = time.perf_counter()
    run = subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=False)
    if not run.stdout:
        raise SystemExit(run.stderr.decode())
    finds = [find["properties"] for find in json.loads(run.stdout)["features"]]
    return finds, time.perf_counter() - started


def overlaps(find: Label, label: Label) -> bool:
    """Whether the middle of either box is in the other."""
    boxes = find["pixel_box"], label["bbox"]
    return any(
        abs(a[0] + a[2] / 2 - b[0] - b[2] / 2) <= b[2] / 2
        and abs(a[1] + a[3] / 2 - b[1] - b[3] / 2) <= b[3] / 2
        for a, b in (boxes, boxes[::-1])
    )


def score(finds: list[Label], new: list[Label], old: list[Label]) -> Counter[str]:
    called_new = [find for find in finds if find["change"] == "new"]
    changed = [find for find in finds if find["change"] in ("new", "gone")]
    wrong = [find for find in changed if not any(overlaps(find, label) for label in new)]
    return Counter(
        new=len(new),
        old=len(old),
        hits=sum(any(overlaps(find, label) for find in called_new) for label in new),
        seen=sum(any(overlaps(find, label) for find in finds) for label in new),
        false=sum(find["change"] == "new" for find in wrong),
        accused=sum(any(overlaps(find, label) for find in wrong) for label in old),
        uncertain=sum(find["change"] == "uncertain" for find in finds),
    )


def measure(folder: Path, category: str, split: str, scratch: Path) -> None:
    coco = json.loads((folder / "labels.json").read_text())
    random = np.random.default_rng(1)
    labels: dict[object, list[Label]] = {}
    for label in coco["annotations"]:
        labels.setdefault(label["image_id"], []).append(label)
    images = [one for one in coco["images"] if one["split"] == split and one["id"] in labels]
    total: Counter[str] = Counter()
    seconds = np.zeros(2)
    for one in images[:: max(len(images) // IMAGES, 1)][:IMAGES]:
        image = cv2.imread(str(folder / "images" / Path(one["file_name"]).name))
        if image is None:
            raise SystemExit(f"cannot read {one['file_name']}")
        new = [label for label in labels[one["id"]] if random.random() < 1 / 3]
        old = [label for label in labels[one["id"]] if label not in new]
        width_m = image.shape[1] * one["gsd_m"]
        east, north = random.uniform(-2.1, 2.1, 2)
        later = save(scratch / "later.png", image, width_m, (0, 0))
        earlier = save(
            scratch / "earlier.png", aged(painted_out(image, new), random), width_m, (east, north)
        )
        finds, both = search(category, "--imagery", later, "--before", earlier)
        seconds += (both, search(category, "--imagery", later)[1])
        total.update(score(finds, new, old))
    f1 = 2 * total["hits"] / (total["hits"] + total["new"] + total["false"])
    accused, cost = total["accused"] / total["old"], seconds[0] / seconds[1]
    print(
        f"{category}: F1 {f1:.2f}, {accused:.1%} accused, {cost:.1f} times one date",
        dict(total),
        flush=True,
    )


if __name__ == "__main__":
    for name, sought in SETS.items():
        with tempfile.TemporaryDirectory() as temporary:
            part = sys.argv[2] if sys.argv[2:] else "test"
            measure(Path(sys.argv[1], "labelled", name), sought, part, Path(temporary))
