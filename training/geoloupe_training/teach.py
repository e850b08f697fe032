"""Lets an earlier stage label imagery for a later one."""

import json
import logging
from pathlib import Path

import cv2
import numpy as np
import torch
from scipy import ndimage

from .arrays import Image, Plane, Polygon
from .boxes import corners, ellipse
from .decode import components, decode
from .fit import load
from .library import Library
from .model_labels import Entry, to_entry
from .network import Network
from .predict import Runner, swept
from .recipes import STAGES
from .resample import resize
from .spec import POOL, SOLAR, TURBINE, VEHICLE, Head
from .stage import Lesson
from .tiles import Labels
from .vehicle_outlines import turned

log = logging.getLogger(__name__)

CERTAINTY = {
    SOLAR: (0.6, 0.85),
    POOL: (0.7, 0.93),
    VEHICLE: (0.35, 0.62),
    TURBINE: (0.15, 0.5),
}
"""Finds under the first figure are background, and those up to the second count neither way."""
FAINT = 0.25
"""Wide areas that score above this, yet belong to no object, count neither way."""


def teach(lesson: Lesson, library: Library, work: Path) -> Path:
    """The lesson's label file, which is made again only if its teacher is newer."""
    teacher = work / f"{lesson.teacher}.pt"
    parts = [lesson.teacher, lesson.source, *lesson.categories, str(lesson.images or "all")]
    path = work / f"{'.'.join(parts)}.json"
    if path.exists() and path.stat().st_mtime > teacher.stat().st_mtime:
        return path
    net = next(stage.net for stage in STAGES if stage.name == lesson.teacher)
    run = torch_runner(load(net, teacher))
    tiles = library.tiles(lesson.source, "train")
    entries: dict[str, dict[str, Entry]] = {category: {} for category in lesson.categories}
    for tile in tiles[:: -(-len(tiles) // (lesson.images or len(tiles)))]:
        factor = tile.gsd_m / net.gsd_m
        image = resize(tile.image, factor)
        outputs = swept(run, net, image)
        for category in lesson.categories:
            head = net.head(category)
            if head.kind == "mask":
                labels = _mask_labels(head, outputs[category], net.gsd_m)
            else:
                labels = _box_labels(head, outputs[category], image)
            entries[category][tile.name] = to_entry(labels.warped(np.eye(2, 3) / factor))
    path.write_text(json.dumps({c: {lesson.source: images} for c, images in entries.items()}))
    log.info("wrote %s", path.name)
    return path


def torch_runner(network: Network) -> Runner:
    def run(batch: Plane) -> list[Plane]:
        image = torch.from_numpy(batch).contiguous(memory_format=torch.channels_last)
        with torch.inference_mode():
            return [output.numpy() for output in network(image)]

    return run


def _mask_labels(head: Head, output: Plane, gsd_m: float) -> Labels:
    unsure, sure = CERTAINTY[head.category]
    labels, owners = Labels(), components(head, output)
    for number, span in enumerate(ndimage.find_objects(owners), 1):
        own = owners[span] == number
        confidence, large = output[0][span][own].mean(), own.sum() * gsd_m**2 >= head.min_area_m2
        if confidence >= unsure:
            shapes = labels.objects if confidence >= sure and large else labels.doubtful
            shapes += [ring + np.array([span[1].start, span[0].start]) for ring in _outlines(own)]
    faint = ((output[0] > FAINT) & (owners == 0)).astype(np.uint8)
    labels.doubtful += _outlines(cv2.morphologyEx(faint, cv2.MORPH_OPEN, np.ones((4, 4), np.uint8)))
    return labels


def _outlines(mask: Plane) -> list[Polygon]:
    # Contours run through pixel centres. Tracing at twice the size halves what that shaves off.
    fine = mask.astype(np.uint8).repeat(2, 0).repeat(2, 1)
    rings, _ = cv2.findContours(fine, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    simple = [cv2.approxPolyDP(ring, 1.5, True)[:, 0] for ring in rings]
    return [(ring + 0.5) / 2 for ring in simple if len(ring) > 2]


def _box_labels(head: Head, output: Plane, image: Image) -> Labels:
    unsure, sure = CERTAINTY[head.category]
    labels, found = Labels(), decode(head, output, 1.0)
    for box, confidence in zip(found.boxes, found.confidences, strict=True):
        if confidence >= sure:
            labels.objects.append(turned(image, box) if head.category == VEHICLE else ellipse(*box))
        elif confidence >= unsure:
            labels.doubtful.append(corners(*box))
    return labels
