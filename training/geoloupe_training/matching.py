"""Matches finds to labels one to one, most confident first, and counts the outcome."""

from dataclasses import dataclass, field

import numpy as np

from .arrays import Boxes, Plane, Vector
from .boxes import centres, iou, thickness
from .spec import CATEGORIES

THINNEST_PX = 4
"""Thinner objects count neither way."""


def affinity(category: str, found: Boxes, truth: Boxes, gsd_m: float) -> Plane:
    """[found, truth]: higher is closer, and under zero is no match."""
    measure, limit = CATEGORIES.get(category, {}).get("match_rule", "iou:0.5").split(":")
    if measure == "metres":
        apart: Plane = np.linalg.norm(centres(found)[:, None] - centres(truth)[None], axis=2)
        return float(limit) - apart * gsd_m
    return iou(found, truth) - float(limit)


def match(affinities: Plane, confidences: Vector) -> Vector:
    """For each find, the index of its label or -1."""
    matched = np.full(len(confidences), -1)
    free = affinities.copy()
    for index in np.argsort(-confidences, kind="stable"):
        if free.shape[1] and free[index].max() >= 0:
            matched[index] = free[index].argmax()
            free[:, matched[index]] = -1
    return matched


def verdicts(
    found: Boxes, confidences: Vector, truth: Boxes, affinities: Plane
) -> tuple[Vector, Vector]:
    """Which finds are hits, and which are false. Some are neither."""
    labels = match(affinities, confidences)
    is_counted = np.append(thickness(truth) >= THINNEST_PX, False)
    return is_counted[labels], (labels < 0) & (thickness(found) >= THINNEST_PX)


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / max(self.precision + self.recall, 1e-9)


@dataclass
class Tally:
    """Outcomes over many images, kept by confidence so that any threshold can be scored."""

    hits: list[float] = field(default_factory=list)
    false_alarms: list[float] = field(default_factory=list)
    best_by_image: list[float] = field(default_factory=list)
    objects: int = 0

    def add(self, found: Boxes, confidences: Vector, truth: Boxes, affinities: Plane) -> None:
        self.objects += int((thickness(truth) >= THINNEST_PX).sum())
        self.best_by_image.append(float(confidences.max(initial=0)))
        is_hit, is_false = verdicts(found, confidences, truth, affinities)
        self.hits += confidences[is_hit].tolist()
        self.false_alarms += confidences[is_false].tolist()

    def score(self, threshold: float) -> Score:
        hits = sum(c >= threshold for c in self.hits)
        false_alarms = sum(c >= threshold for c in self.false_alarms)
        return Score(hits / max(hits + false_alarms, 1), hits / max(self.objects, 1))

    def share_with_a_find(self, threshold: float) -> float:
        return sum(c >= threshold for c in self.best_by_image) / max(len(self.best_by_image), 1)
