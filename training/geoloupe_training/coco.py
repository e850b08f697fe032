"""Reads a labelled set: `images/` beside a COCO `labels.json`, or a list of images."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from .arrays import Image, Polygon
from .boxes import corners, ellipse
from .splits import Part, part_of
from .tiles import Labels, Tile


def read_image(path: Path) -> Image:
    pixels = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    if pixels is None:
        raise FileNotFoundError(f"{path} is missing or is not an image")
    return np.asarray(pixels)


def read_set(folder: Path, part: Part, source: str) -> list[Tile]:
    index = json.loads(next(folder.glob("*.json")).read_text())
    # Image-level labels do not say where anything is, so such images count as unlabelled.
    is_labelled = (folder / "labels.json").exists()
    categories = {c["id"]: c["name"] for c in index["categories"]} if is_labelled else {}
    annotations = defaultdict(list)
    for annotation in index.get("annotations", []):
        annotations[annotation["image_id"]].append(annotation)

    tiles = []
    for entry in index["images"]:
        if part_of(source, entry["split"], entry["group"]) != part:
            continue
        labels = {name: Labels() for name in categories.values()}
        for annotation in annotations[entry["id"]]:
            labels[categories[annotation["category_id"]]].objects.append(_outline(annotation))
        image = read_image(folder / "images" / entry["file_name"])
        name, gsd_m = entry["file_name"], entry["gsd_m"]
        tiles.append(Tile(source, name, image, gsd_m, entry["group"], labels))
    return tiles


def _outline(annotation: dict[str, Any]) -> Polygon:
    if rings := annotation.get("segmentation"):
        return np.array(max(rings, key=len), np.float32).reshape(-1, 2)
    x, y, width, height = annotation["bbox"]
    if "point" in annotation:
        x, y = annotation["point"][0] - width / 2, annotation["point"][1] - height / 2
        return ellipse(x, y, x + width, y + height)
    return corners(x, y, x + width, y + height)
