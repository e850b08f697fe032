"""Derives a pool's outline from its box, by how much bluer the water is than its surround."""

import cv2
import numpy as np

from .arrays import Boxes, Image, Polygon
from .boxes import bounds, iou
from .tiles import Labels

RIM_PX = 1
"""The water's edge is in shade, or mixed with the coping, so it is not blue enough to count."""
MIN_FIT = 0.33
"""An outline whose box overlaps the given one less than this is a shaded or covered pool."""


def outlined(image: Image, boxes: Labels) -> Labels:
    labels = Labels()
    for frame, box in zip(boxes.objects, boxes.boxes, strict=True):
        outline = _water(image, box)
        if outline is None or iou(bounds([outline]), box[None])[0, 0] < MIN_FIT:
            labels.doubtful.append(frame)
            outline = frame.mean(0) + 0.5 * (frame - frame.mean(0))
        labels.objects.append(outline)
    return labels


def _water(image: Image, box: Boxes) -> Polygon | None:
    left, top, right, bottom = np.maximum(box, 0).astype(int)
    red, green, blue = image[top:bottom, left:right].astype(np.float32).transpose(2, 0, 1)
    # Any shadow is a little blue, so dark pixels have to be bluer to count.
    blueness = 0.7 * blue + 0.3 * green - red - 24 * np.clip((140 - green) / 70, 0, 1)
    level, _ = cv2.threshold((blueness + 128).clip(0, 255).astype(np.uint8), 0, 1, cv2.THRESH_OTSU)
    water = (blueness > np.clip(level - 134, 2, 26)).astype(np.uint8)
    fine = cv2.resize(np.pad(water, RIM_PX), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
    rim = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (4 * RIM_PX + 1,) * 2)
    fine = cv2.dilate(cv2.morphologyEx(fine, cv2.MORPH_OPEN, disc), rim)
    rings, _ = cv2.findContours(fine, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not rings:
        return None
    ring = cv2.approxPolyDP(max(rings, key=cv2.contourArea), 1.0, True)
    outline: Polygon = (ring[:, 0] + 0.5) / 2 + np.array([left, top]) - RIM_PX
    return outline
