"""Lays objects from one provider over another's ground, so that every source has positives."""

import cv2
import numpy as np

from .arrays import Image, Plane, Polygon, Random
from .crops import SIZE, Crop
from .raster import coverage
from .tiles import Labels


def blend(under: Image, over: Image, alpha: Plane) -> Image:
    mixed: Image = under + (over.astype(np.float32) - under) * alpha[..., None]
    return mixed.clip(0, 255).astype(np.uint8)


def lay_over(crop: Crop, image: Image, alpha: Plane, category: str, added: Labels) -> None:
    """Cover part of a crop. Hidden objects are dropped, and half-hidden ones become doubtful."""
    crop.image = blend(crop.image, image, alpha)
    for name, known in crop.labels.items():
        hidden = [(shape, _share_under(shape, alpha)) for shape in known.objects]
        objects = [shape for shape, share in hidden if share < 0.2]
        doubtful = known.doubtful + [shape for shape, share in hidden if 0.2 <= share < 0.9]
        if name == category:
            objects += added.objects
        crop.labels[name] = Labels(objects, doubtful, known.decoys)


def _share_under(shape: Polygon, alpha: Plane) -> float:
    points = np.vstack([shape, (shape + shape.mean(0)) / 2, shape.mean(0)])
    x, y = points.clip(0, SIZE - 1).astype(int).T
    return float(alpha[y, x].mean())


def paste(crop: Crop, donor: Crop, category: str, is_box: bool, rng: Random) -> None:
    """One paste in four holds only the donor's ground, so that a seam alone means nothing."""
    labels = donor.labels[category]
    reach = 1 + 2 * int(rng.integers(1, 3 if is_box else 7))
    shape = coverage(labels.objects, SIZE)
    alpha = cv2.GaussianBlur(cv2.dilate(shape, np.ones((reach, reach))), (0, 0), 0.8)
    image = donor.image
    if is_box and alpha.any():
        # A box holds the donor's ground too. Move that towards the colour of the new ground.
        rim = (alpha > 0.1) & (alpha < 0.9)
        if rim.any():
            image = image + 0.6 * (crop.image[rim].mean(0) - image[rim].mean(0))
    if rng.random() < 0.25:
        taken = np.maximum(alpha, coverage(labels.doubtful, SIZE))
        moved = np.roll(alpha, rng.integers(20, SIZE - 20, 2), (0, 1))
        lay_over(crop, image, moved * (taken < 0.05), category, Labels())
    else:
        lay_over(crop, image, alpha, category, Labels(labels.objects))
