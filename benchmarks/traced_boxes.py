"""`--trace` from true boxes, which a mock model gives. Needs Shapely.

Usage: traced_boxes.py FOLDER [SPLIT]. FOLDER has `images/` and a COCO `labels.json` with outlines.
"""

import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from shapely import MultiPolygon, Polygon, make_valid, transform
from shapely.geometry import shape

from harness import MockModel, Server, serving

DEGREES_A_METRE = 1 / 111_319.5
CATEGORIES = ("building", "solar_panel")


def traced(server: Server, folder: Path, image: dict[str, Any]) -> dict[str, Polygon]:
    """Each find's outline in pixels, by its name. The image is placed at 0°, 0° to get them."""
    path, step = folder / "images" / image["file_name"], image["gsd_m"] * DEGREES_A_METRE
    source = server.upload(path, image["gsd_m"])
    east, south = image["width"] * step, -image["height"] * step
    corners = [[0, 0], [east, 0], [east, south], [0, south]]
    server.call(f"/api/sources/{source}", {"corners": corners}, "PATCH")
    _, finds = server.features({"query": "things", "source": source, "trace": True})
    return {
        find["properties"]["name"]: transform(shape(find["outline"]), lambda at: at / (step, -step))
        for find in finds
    }


def as_find(label: dict[str, Any], image: dict[str, Any], category: str) -> dict[str, object]:
    sides = (image["width"], image["height"]) * 2
    box = [value / side for value, side in zip(label["bbox"], sides, strict=True)]
    named = dict(zip(("x", "y", "width", "height"), box, strict=True))
    return {"name": str(label["id"]), "category": category, "box": named}


def main(folder: Path, split: str = "test") -> None:
    coco = json.loads((folder / "labels.json").read_text())
    names = {one["id"]: one["name"] for one in coco["categories"] if one["name"] in CATEGORIES}
    reply: dict[str, object] = {"isComplete": True}
    scores = defaultdict(list)
    with serving(*MockModel(lambda _: reply, 0).flags, "--analyst=vision") as server:
        for image in [one for one in coco["images"] if one["split"] == split][:44]:
            labels = [one for one in coco["annotations"] if one["image_id"] == image["id"]]
            labels = [one for one in labels if one["category_id"] in names]
            reply["features"] = [as_find(one, image, names[one["category_id"]]) for one in labels]
            outlines = traced(server, folder, image) if labels else {}
            for label in (one for one in labels if str(one["id"]) in outlines):
                rings = [zip(ring[::2], ring[1::2], strict=True) for ring in label["segmentation"]]
                truth = make_valid(MultiPolygon([Polygon(ring) for ring in rings]))
                found = make_valid(outlines[str(label["id"])])
                iou = (truth & found).area / (truth | found).area
                scores[names[label["category_id"]]].append((iou, abs(found.area / truth.area - 1)))
    for category, pairs in scores.items():
        ious, errors = zip(*pairs, strict=True)
        print(
            f"{category}: {len(pairs)} objects, mean IoU {statistics.mean(ious):.3f}, "
            f"median error of area {statistics.median(errors):.1%}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
