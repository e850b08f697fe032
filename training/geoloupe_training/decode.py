"""Turns a head's output into objects, exactly as the app does."""

from dataclasses import astuple, dataclass

import cv2
import numpy as np
from scipy import ndimage

from .arrays import Boxes, Plane, Vector
from .boxes import iou
from .spec import STRIDE, Calibration, Head

LOWEST_CENTRE = 0.1
"""No threshold under this is ever tried."""
SUPPRESSION_IOU = 0.5
LARGEST_FITTED_M2 = 100.0
LEAST_PASSED_PX = 12


@dataclass
class Found:
    boxes: Boxes
    scores: Vector
    areas_m2: Vector

    def evidence(self) -> Plane:
        """[find, 3]: what a `Calibration` weighs, in its order."""
        scores, areas = self.scores.clip(0.001, 0.999), self.areas_m2.clip(1, LARGEST_FITTED_M2)
        return np.column_stack([np.log(scores / (1 - scores)), np.log(areas), np.ones(len(areas))])

    def confidences(self, calibration: Calibration | None) -> Vector:
        if calibration is None:
            return self.scores
        confidences: Vector = 1 / (1 + np.exp(-self.evidence() @ astuple(calibration)))
        return confidences


def decode(head: Head, output: Plane, gsd_m: float) -> Found:
    """Every candidate, whatever its confidence, in the net's input pixels."""
    if head.kind == "centres":
        return _centres(output, gsd_m)
    owners = components(head, output, gsd_m)
    areas = np.bincount(owners.ravel())[1:]
    scores = np.bincount(owners.ravel(), output[0].ravel())[1:] / np.maximum(areas, 1)
    spans = ndimage.find_objects(owners)
    boxes = np.array([[x.start, y.start, x.stop, y.stop] for y, x in spans], float).reshape(-1, 4)
    boxes += np.array([-1, -1, 1, 1]) * head.box_margin_m / gsd_m
    large = areas * gsd_m**2 >= head.min_area_m2
    return Found(boxes[large], scores[large], areas[large] * gsd_m**2)


def screened(head: Head, output: Plane, passed: Plane) -> Plane:
    """Without the objects that a screen did not pass. The app also keeps their near neighbours."""
    owners, count = ndimage.label(output[0] >= head.mask_threshold)
    is_kept = np.bincount(owners[passed], minlength=count + 1) >= LEAST_PASSED_PX
    kept: Plane = output * is_kept[owners]
    return kept


def components(head: Head, output: Plane, gsd_m: float) -> Plane:
    """Each pixel's object number, or 0."""
    allowed = output[0] >= head.mask_threshold
    if head.split is None:
        return _grown(allowed & (output[-1] >= head.mask_threshold), allowed)
    sure = ndimage.label(allowed & (output[-1] >= head.split.threshold))[0]
    is_large = np.bincount(sure.ravel()) * gsd_m**2 >= head.split.min_area_m2
    owners = _grown((sure > 0) & is_large[sure], allowed)
    others = ndimage.label(allowed & (owners == 0))[0]
    return np.where(others > 0, others + owners.max(), owners)


def _grown(cores: Plane, allowed: Plane) -> Plane:
    """Numbers the cores, and grows them all at the same pace."""
    owners: Plane = ndimage.label(cores)[0]
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    while True:
        neighbour = cv2.dilate(owners.astype(np.float32), cross)
        reached = allowed & (owners == 0) & (neighbour > 0)
        if not reached.any():
            return owners
        owners[reached] = neighbour[reached]


def _centres(output: Plane, gsd_m: float) -> Found:
    heat = output[0]
    peaks = (heat >= LOWEST_CENTRE) & (heat == ndimage.maximum_filter(heat, 3))
    rows, columns = np.nonzero(peaks)
    cells = output[:, rows, columns].T
    middles = (np.column_stack([columns, rows]) + cells[:, 1:3]) * STRIDE
    boxes = np.hstack([middles - cells[:, 3:] / 2, middles + cells[:, 3:] / 2])
    kept = np.zeros(len(boxes), bool)
    for index in np.argsort(-cells[:, 0]):
        kept[index] = not (iou(boxes[[index]], boxes[kept]) > SUPPRESSION_IOU).any()
    return Found(boxes[kept], cells[kept, 0], cells[kept, 3:].prod(1) * gsd_m**2)
