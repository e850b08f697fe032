"""Fits the two `WEIGHTS` of the `text` analyst, to UC Merced's train part and to Pardubice.

Usage: fit_words.py DATA LOG. It searches and writes LOG, unless that exists. The outlines that are
tried depend on the weights, so after a large change build, delete LOG and fit again. Needs NumPy.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from harness import serving
from words_labels import LABELS, SCENES, Box, boxes, chips, query

SCALE_ERRORS = (1.0, 0.55, 1.0, 1.8, 0.75, 1.35)
"""Stated resolutions are often wrong, so the chips are given these errors in turn."""
PARDUBICE = (
    ("pardubice-suburb-refinery", [2850, 100, 1150, 1200], ["storage_tank"]),
    ("pardubice-airport", [3700, 1450, 768, 512], ["helicopter", "aircraft"]),
    ("pardubice-centre", [3300, 500, 700, 600], ["tennis_court", "bridge"]),
    ("pardubice-centre", [1700, 500, 900, 600], ["football_pitch", "bridge", "tennis_court"]),
    ("pardubice-centre", [2750, 0, 800, 400], ["bridge"]),
    ("pardubice-centre", [3600, 3350, 496, 746], ["football_pitch", "helicopter"]),
)
LEAST_IOU = {"outline": 0.5, "candidate": 0.3}
RIDGE = 1.0
GENEROSITY = 0.4
"""Log-odds that are added at the end. F1 is best a little under even odds."""

Line = dict[str, Any]


def search(data: Path, log: Path) -> None:
    scenes = {f"--imagery={data}/scenes/{name}.tif" for name, _, _ in PARDUBICE}
    with log.open("wb") as file, serving(*scenes, "--analyst=text", log=file) as server:
        for name, window, categories in PARDUBICE:
            server.search({"query": query(categories), "source": name, "window": window})
        train = chips(data, "train")
        labelled = [chip for chip in train if chip[0].name in LABELS]
        chosen = [chip for index, chip in enumerate(labelled) if index % 4 != 3]
        chosen += [chip for chip in train if chip[1] not in SCENES][::8]
        for index, (path, scene) in enumerate(chosen):
            source = server.upload(path, 0.3 * SCALE_ERRORS[index % len(SCALE_ERRORS)])
            asks_all = scene not in SCENES or index % 7 == 0
            words = query(SCENES.values() if asks_all else [SCENES[scene]])
            server.search({"query": words, "source": source})


def best_iou(box: Box, others: list[Box]) -> float:
    def iou(other: Box) -> float:
        across = max(0.0, min(box[2], other[2]) - max(box[0], other[0]))
        shared = across * max(0.0, min(box[3], other[3]) - max(box[1], other[1]))
        return shared / (sum((b[2] - b[0]) * (b[3] - b[1]) for b in (box, other)) - shared)

    return max(map(iou, others), default=0.0)


def fitted(lines: list[Line], stage: str) -> list[float]:
    """A logistic regression in which every category weighs about the same."""
    rows, truths, categories = [], [], []
    for line in (one for one in lines if one["stage"] == stage):
        x, y, width, height = json.loads(line["bounds"])
        box, where = (x, y, x + width, y + height), (line["image"], line["category"])
        is_right = best_iou(box, boxes(*where)) >= LEAST_IOU[stage]
        if is_right or best_iou(box, boxes(*where, "doubtful")) < 0.1:
            rows.append([*line["measures"], 1.0])
            truths.append(is_right)
            categories.append(line["category"])
    counts = Counter(categories)
    shares = np.array([min(len(rows) / len(counts) / counts[one], 3.0) for one in categories])
    measures, weights = np.array(rows), np.zeros(len(rows[0]))
    for _ in range(30):
        chances = 1 / (1 + np.exp(-measures @ weights))
        slope = measures.T @ (shares * (chances - np.array(truths))) + RIDGE * weights
        curve = measures.T * (shares * chances * (1 - chances)) @ measures
        weights -= np.linalg.solve(curve + RIDGE * np.eye(len(weights)), slope)
    return [round(float(weight), 2) for weight in weights]


def both_fitted(log: Path) -> tuple[list[float], list[float]]:
    """A candidate's first measure is its outline's score, so the new one is put in its place."""
    lines = [json.loads(text) for text in log.read_text().splitlines() if '"stage"' in text]
    lines = [line | {"measures": json.loads(line["measures"])} for line in lines]
    first = fitted(lines, "outline")
    scores: dict[tuple[str, ...], float] = {}
    for line in lines:
        key = (line["image"], line["category"], line["bounds"])
        if line["stage"] == "outline":
            score = float(np.dot([*line["measures"], 1.0], first))
            scores[key] = max(score, scores.get(key, score))
        else:
            line["measures"][0] = scores[key]
    *second, bias = fitted(lines, "candidate")
    return first, [*second, round(bias + GENEROSITY, 2)]


if __name__ == "__main__":
    data_folder, log_file = map(Path, sys.argv[1:])
    if not log_file.exists():
        search(data_folder, log_file)
    print("candidate.rs: {}\njudging.rs: {}".format(*both_fitted(log_file)))
